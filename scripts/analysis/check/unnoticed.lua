--- Takes out of a scenario the failures that the cluster would not react to. What they kill stays dead.
local list = require("roost.list")
local services = require("roost.analysis.services")
local tree = require("roost.tree")

--- For each service, how many of its instances are dead without the cluster's doing anything about it, and why.
---@alias roost.Unnoticed table<string, { count: integer, reason: string }>

---@param plan roost.Plan
---@param primitive roost.Resource
---@return string?
local function why_unnoticed(plan, primitive)
  local monitors = plan.profile:find("monitors") ---@type roost.Monitors?
  if monitors then
    return monitors.unnoticed(plan, primitive, true)
  elseif primitive.described and primitive.described.rest.monitor == false then
    return "it has no monitor, so its failure goes unnoticed"
  end
end

---@param plan roost.Plan
---@param node roost.Node
---@return roost.Resource?
local function machine_of(plan, node)
  local monitors = plan.profile:find("monitors") ---@type roost.Monitors?
  return monitors and monitors.machine_of and monitors.machine_of(node)
end

--- A primitive that only serves others, as a bundle's address does, counts for its parent.
---@param unnoticed roost.Unnoticed
---@param fate roost.Fate
---@param reason string
local function add(unnoticed, fate, reason)
  local name = fate.service or (fate.resource.parent and fate.resource.parent.name)
  if name then
    unnoticed[name] = unnoticed[name] or { count = 0, reason = reason }
    unnoticed[name].count = unnoticed[name].count + 1
  end
end

--- Adds all that runs on a node.
---@param unnoticed roost.Unnoticed
---@param result roost.Result
---@param node roost.Node
local function add_node(unnoticed, result, node)
  for _, fate in ipairs(result.resources) do
    if services.works(fate) and fate.node == node then
      add(unnoticed, fate, ("the cluster does not react to the loss of its node %s"):format(node.name))
    end
  end
end

--- A guest node dies with its machine.
---@param result roost.Result
---@param primitive roost.Resource
---@param unnoticed roost.Unnoticed
---@return boolean is_missed
local function miss_death(result, primitive, unnoticed)
  local reason = why_unnoticed(result.plan, primitive)
  if not reason then
    return false
  end
  add(unnoticed, result.fates[primitive], reason)
  for _, node in ipairs(result.plan.nodes) do
    if result.nodes[node].kind and machine_of(result.plan, node) == primitive then
      add_node(unnoticed, result, node)
    end
  end
  return true
end

---@param result roost.Result
---@param event table  of the kind `fail`
---@param unnoticed roost.Unnoticed
---@return boolean is_missed
local function miss_failure(result, event, unnoticed)
  local plan = result.plan
  local node = event.node and plan:node(event.node)
  local primitive = list.first(plan:primitives(plan:resource(event.fail)), function(each)
    return each.active[1] and (not node or list.find(each.active, node))
  end)
  return primitive ~= nil and miss_death(result, primitive, unnoticed)
end

--- Only the monitor of its connection tells that a remote node is gone. A guest's machine has a monitor too.
---@param result roost.Result
---@param name string  of a node
---@param unnoticed roost.Unnoticed
---@return boolean is_missed
local function miss_crash(result, name, unnoticed)
  local plan = result.plan
  local connection = result.fates[plan.by_id[name]]
  if not (connection and connection.connects and connection.node) then
    return false
  end
  local node = plan:node(name)
  local machine = machine_of(plan, node)
  if machine then
    return miss_death(result, machine, unnoticed)
  elseif not miss_death(result, connection.resource, unnoticed) then
    return false
  end
  add_node(unnoticed, result, node)
  return true
end

---@param start roost.Start
---@param events roost.Event[]
---@return roost.Event[] noticed
---@return roost.Unnoticed
return function(start, events)
  local noticed, unnoticed = {}, {}
  local result = start.result
  for _, event in ipairs(events) do
    local is_missed = false
    if event == "then" then -- things may run elsewhere now, or in another role
      local so_far = list.join(noticed, { event })
      result = start.result.plan.cluster:plan(tree.with(start.options, { events = so_far })):outcome()
    elseif event.fail then
      is_missed = miss_failure(result, event --[[@as table]], unnoticed)
    elseif event.lose then
      is_missed = miss_crash(result, event.lose --[[@as string]], unnoticed)
    end
    if not is_missed then
      table.insert(noticed, event)
    end
  end
  return noticed, unnoticed
end
