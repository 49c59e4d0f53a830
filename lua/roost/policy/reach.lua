--- What a sandboxed policy can call: the methods that only read, and any method of the row that it was handed.
local Plan = require("roost.plan")
local core = require("roost.core")
local roost = require("roost")

local reach = {}

--- The rows that hooks have been handed. The engine has no other use for them.
---@type table<roost.Row, true>
reach.scratch = setmetatable({}, { __mode = "k" })

local space = core.space({ "node" })

--- By the metatable of the object.
local READERS = {
  [Plan] = " node node_of nodes_of partition primitives resource scores_of warn ",
  [getmetatable(space)] = " set ",
  [getmetatable(space:row())] = " compare get nodes viable ",
  [getmetatable(space:set())] = " count has nodes ",
  [getmetatable(space:partition({ 0 }))] = " class_of peers_of ",
  [getmetatable(space:capacity({}))] = " fitting left load ",
}

---@type roost.SandboxOptions
reach.sandbox = {
  modules = { roost = { INFINITY = core.INFINITY, units = roost.units, stranded = roost.stranded } },
  may_call = function(object, name)
    local readers = READERS[getmetatable(object)]
    return reach.scratch[object] or (readers ~= nil and readers:find((" %s "):format(name), 1, true) ~= nil)
  end,
}

return reach
