--- Reads the notation of `elements.lua`: the forms that an element may take under one schema.
local elements = require("roost.cib.grammar.elements")
local list = require("roost.list")
local values = require("roost.cib.values")

--- An attribute or a child, as a form has it.
---@class roost.cib.Slot
---@field name string
---@field kind string  the attribute's type, or the child's entry
---@field is_child boolean
---@field is_required boolean
---@field is_repeatable boolean
---@field position integer

---@class roost.cib.Form
---@field attributes table<string, roost.cib.Slot>
---@field children table<string, roost.cib.Slot>
---@field required roost.cib.Slot[]
---@field references string[]  the attributes that hold the id of another element

local forms = {}

--- Whether a schema is within a limit such as "3.7", "-4.0" or "3.0-4.0". "" is no limit.
---@param limit string
---@param schema string  its number
---@return boolean
function forms.is_within(limit, schema)
  local first, after_last = limit:match("^([^-]*)%-?(.*)")
  if first ~= "" and values.compare_versions(schema, first) < 0 then
    return false
  end
  return after_last == "" or values.compare_versions(schema, after_last) < 0
end

--- Every way to choose one text from each part, each as one text.
---@param entry table
---@param schema string
---@return string[]
local function choices(entry, schema)
  local chosen = { "" }
  for _, part in ipairs(entry) do
    local longer = {}
    local alternatives = part
    if type(part) == "string" then
      alternatives = { part }
    end
    for _, text in ipairs(alternatives) do
      local limit, words = text:match("^@(%S+)(.*)")
      if not limit or forms.is_within(limit, schema) then
        for _, start in ipairs(chosen) do
          table.insert(longer, start .. " " .. (words or text))
        end
      end
    end
    if longer[1] then
      chosen = longer
    end
  end
  return chosen
end

---@param text string
---@param schema string
---@return roost.cib.Form
local function read(text, schema)
  local form, position = { attributes = {}, children = {}, required = {}, references = {} }, 0
  for bracket, name, kind, count, limit in text:gmatch("(<?)([%w_-]+)=?([%w_-]*)>?([?*+]?)@?(%S*)") do
    if forms.is_within(limit, schema) then
      position = position + 1
      local slot = {
        name = name,
        kind = kind ~= "" and kind or name,
        is_child = bracket == "<",
        is_required = count == "" or count == "+",
        is_repeatable = count == "*" or count == "+",
        position = position,
      }
      form[slot.is_child and "children" or "attributes"][name] = slot
      if slot.is_required then
        table.insert(form.required, slot)
      end
      if slot.kind == "reference" or slot.kind == "id-ref" then
        table.insert(form.references, name)
      end
    end
  end
  return form
end

---@type table<string, table<string, roost.cib.Form[]>>
local known = {}

---@param kind string  the name of an entry
---@param schema string
---@return roost.cib.Form[]
function forms.of(kind, schema)
  known[schema] = known[schema] or {}
  local by_kind = known[schema]
  by_kind[kind] = by_kind[kind]
    or list.map(choices(elements[kind], schema), function(text)
      return read(text, schema)
    end)
  return by_kind[kind]
end

return forms
