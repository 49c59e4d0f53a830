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
    return monitors.unnoticed(plan, primitive)
  elseif primitive.described and primitive.described.rest.monitor == false then
    return "it has no monitor, so its failure goes unnoticed"
  end
end

---@param unnoticed roost.Unnoticed
---@param fate roost.Fate
---@param reason string
local function add(unnoticed, fate, reason)
  if fate.service then
    unnoticed[fate.service] = unnoticed[fate.service] or { count = 0, reason = reason }
    unnoticed[fate.service].count = unnoticed[fate.service].count + 1
  end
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
  local reason = primitive and why_unnoticed(plan, primitive)
  if reason then
    add(unnoticed, result.fates[primitive], reason)
  end
  return reason ~= nil
end

--- Only the monitor of its connection tells that a remote node is gone.
---@param result roost.Result
---@param name string  of a node
---@param unnoticed roost.Unnoticed
---@return boolean is_missed
local function miss_crash(result, name, unnoticed)
  local connection = result.fates[result.plan.by_id[name]]
  if not (connection and connection.connects == "remote" and connection.node) then
    return false
  end
  local reason = why_unnoticed(result.plan, connection.resource)
  if not reason then
    return false
  end
  add(unnoticed, connection, reason)
  for _, fate in ipairs(result.resources) do
    if services.works(fate) and fate.node.name == name then
      add(unnoticed, fate, ("the cluster does not react to the loss of its node %s"):format(name))
    end
  end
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
