--- The names of Pacemaker's settings, and what each takes where a wrong value is silently replaced.
local core = require("roost.core")
local list = require("roost.list")
local values = require("roost.cib.values")

---@class roost.ValueKind
---@field wanted string
---@field accepts fun(text: string): any

---@class roost.Vocabulary
---@field names string[]
---@field kinds table<string, roost.ValueKind>

---@param words string
---@return string[]
local function split(words)
  local found = {}
  for word in words:gmatch("%S+") do
    found[#found + 1] = word
  end
  return found
end

---@param words string
---@return roost.ValueKind
local function one_of(words)
  local known = split(words)
  return {
    wanted = "one of " .. table.concat(known, ", "),
    accepts = function(text)
      return list.find(known, text:lower())
    end,
  }
end

local ANY = { wanted = "anything", accepts = tostring }
local SCORE = { wanted = "an integer or INFINITY", accepts = core.parse_score }
local COUNT = { wanted = "an integer", accepts = values.integer }
local BOOLEAN = {
  wanted = "true or false",
  accepts = function(text)
    return values.boolean(text) ~= nil
  end,
}
local DURATION = {
  wanted = "a number with ms, s, min or h (there is no unit for days)",
  accepts = function(text)
    return values.timespan(text) or text:find("^P")
  end,
}

---@param groups { [1]: roost.ValueKind, [2]: string }[]
---@return roost.Vocabulary
local function vocabulary(groups)
  local names, kinds = {}, {}
  for _, group in ipairs(groups) do
    for _, name in ipairs(split(group[2])) do
      table.insert(names, name)
      kinds[name] = group[1]
    end
  end
  return { names = names, kinds = kinds }
end

--- By the tag of the set that holds them.
---@type table<string, roost.Vocabulary>
return {
  cluster_property_set = vocabulary({
    {
      BOOLEAN,
      [[stonith-enabled symmetric-cluster maintenance-mode stop-all-resources startup-fencing start-failure-is-fatal
        stop-orphan-resources stop-orphan-actions enable-startup-probes shutdown-lock concurrent-fencing]],
    },
    { DURATION, "cluster-recheck-interval stonith-timeout shutdown-lock-limit priority-fencing-delay" },
    { one_of("stop freeze ignore demote suicide fence"), "no-quorum-policy" },
    { one_of("default utilization minimal balanced"), "placement-strategy" },
    { one_of("none migrate-on-red only-green progressive custom"), "node-health-strategy" },
    { ANY, "stonith-action stonith-watchdog-timeout node-health-base node-health-red node-health-green" },
  }),
  meta_attributes = vocabulary({
    {
      BOOLEAN,
      [[is-managed maintenance critical allow-migrate allow-unhealthy-nodes globally-unique interleave promotable
        ordered collocated notify]],
    },
    { SCORE, "resource-stickiness migration-threshold priority" },
    { COUNT, "clone-max clone-min clone-node-max promoted-max promoted-node-max master-max master-node-max" },
    { DURATION, "failure-timeout" },
    { one_of("started stopped promoted unpromoted master slave"), "target-role" },
    { one_of("stop_start stop_only stop_unexpected block"), "multiple-active" },
    { one_of("nothing quorum fencing unfencing"), "requires" },
  }),
}
