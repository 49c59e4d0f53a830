--- The names of Pacemaker's settings, and what each takes where a wrong value is silently replaced.
local core = require("roost.core")
local list = require("roost.list")
local options = require("roost.cib.options")
local schema = require("roost.cib.schema")
local values = require("roost.cib.values")

---@class roost.ValueKind
---@field wanted string
---@field accepts fun(text: string): any

---@class roost.Vocabulary
---@field names string[]
---@field kinds table<string, roost.ValueKind>

---@param known string[]
---@return roost.ValueKind
local function one_of(known)
  return {
    wanted = "one of " .. table.concat(known, ", "),
    accepts = function(text)
      return list.find(known, text:lower())
    end,
  }
end

---@type table<string, roost.ValueKind>
local TYPES = {
  text = { wanted = "anything", accepts = tostring },
  score = { wanted = "an integer or INFINITY", accepts = core.parse_score },
  count = { wanted = "an integer", accepts = values.integer },
  role = { wanted = "one of started, stopped, promoted, unpromoted, master, slave", accepts = values.role },
  boolean = {
    wanted = "true or false",
    accepts = function(text)
      return values.boolean(text) ~= nil
    end,
  },
  duration = {
    wanted = "a number with ms, s, min or h (there is no unit for days)",
    accepts = function(text)
      return values.timespan(text) or text:find("^P")
    end,
  },
}

---@param settings table<string, roost.cib.Option|roost.cib.MetaAttribute>
---@return roost.Vocabulary
local function vocabulary(settings)
  local kinds = {}
  for name, setting in pairs(settings) do
    if not setting.is_rare then
      kinds[name] = TYPES[setting.type] or one_of(setting)
    end
  end
  return { names = list.sorted_keys(kinds), kinds = kinds }
end

--- The vocabularies, by the tag of the set that holds them.
return { TYPES = TYPES, cluster_property_set = vocabulary(options), meta_attributes = vocabulary(schema.meta) }
