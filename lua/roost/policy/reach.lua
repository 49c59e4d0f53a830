--- What a sandboxed policy can reach: the documented fields, the methods that only read, and any method of the row
--- that it was handed.
local Draft = require("roost.policy.draft")
local Plan = require("roost.plan")
local core = require("roost.core")
local list = require("roost.list")
local roost = require("roost")

local reach = {}

--- The rows that hooks have been handed. The engine has no other use for them.
---@type table<roost.Row, true>
reach.scratch = setmetatable({}, { __mode = "k" })

local space = core.space({ "node" })

--- The methods that only read, by the metatable of the object.
local READERS = {
  [Plan] = { "find", "node", "node_of", "nodes_of", "partition", "primitives", "resource", "scores_of", "warn" },
  [Draft] = { "adopt", "choices", "move", "runs_more" },
  [getmetatable(space)] = { "set" },
  [getmetatable(space:row())] = { "compare", "get", "nodes", "viable" },
  [getmetatable(space:set())] = { "count", "has", "nodes" },
  [getmetatable(space:partition({ 0 }))] = { "class_of", "peers_of" },
  [getmetatable(space:capacity({}))] = { "fits", "fitting", "left", "load" },
}

local PLAN_FIELDS = { "nodes", "resources", "by_id", "tags", "usable", "capacity", "space", "warnings" }
local NODE_FIELDS = { "name", "attributes", "capacity" }
-- stylua: ignore
local RESOURCE_FIELDS = {
  "id", "name", "kind", "parent", "children", "siblings", "meta", "needs", "priority", "is_fence_device", "active",
  "row", "placed", "node",
}

--- Each profile makes its own nodes and resources, so they are known by what they all have.
---@param object table
---@return string[]?
local function fields_of(object)
  if getmetatable(object) == Plan then
    return PLAN_FIELDS
  elseif getmetatable(object) == Draft then
    return { "units", "targets" }
  elseif type(rawget(object, "row")) == "userdata" or rawget(object, "described") then
    return RESOURCE_FIELDS
  elseif rawget(object, "index") and type(rawget(object, "attributes")) == "table" then
    return NODE_FIELDS
  end
end

---@param object any
---@param name string
---@return boolean
local function may_call(object, name)
  return reach.scratch[object] or list.find(READERS[getmetatable(object)] or list.NONE, name) ~= nil
end

---@type roost.SandboxOptions
reach.sandbox = {
  modules = {
    roost = { INFINITY = core.INFINITY, draft = roost.draft, units = roost.units, stranded = roost.stranded },
  },
  fields_of = fields_of,
  may_call = may_call,
}

return reach
