--- The real actions of a graph as plain data. Pseudo-actions are left out, and what they wait for is passed on.
local list = require("roost.list")
local timeout_of = require("roost.pacemaker.actions.timeout")

---@param graph roost.ActionGraph
---@param action roost.pacemaker.Action
---@return roost.ShownAction
local function show(graph, action)
  return {
    task = action.task,
    operation = action.operation,
    resource = action.resource and action.resource.id,
    node = action.node and action.node.name,
    interval_ms = action.interval > 0 and action.interval or nil,
    timeout_ms = timeout_of(graph, action),
  }
end

---@param found table<integer, true>
---@param action roost.pacemaker.Action
---@param numbers table<roost.pacemaker.Action, integer>
---@param behind table<roost.pacemaker.Action, table<integer, true>>
local function add_awaited(found, action, numbers, behind)
  for _, wait in ipairs(action.waits) do
    if numbers[wait.first] then
      found[numbers[wait.first]] = true
    else
      for number in pairs(behind[wait.first]) do
        found[number] = true
      end
    end
  end
end

---@param graph roost.ActionGraph
---@return roost.ActionsDocument
return function(graph)
  local document = { actions = {}, stalled = {}, blocked = {}, unverified = {} }
  local numbers, behind = {}, {}
  for _, action in ipairs(graph.run) do
    behind[action] = {}
    add_awaited(behind[action], action, numbers, behind)
    if not action.pseudo then
      local shown = show(graph, action)
      shown.number = #document.actions + 1
      shown.after = list.sorted_keys(behind[action])
      numbers[action] = shown.number
      table.insert(document.actions, shown)
    end
  end
  for _, action in ipairs(graph.actions) do
    if action.stalled_by and not action.pseudo then
      local shown = show(graph, action)
      shown.waits_for = show(graph, action.stalled_by.first)
      table.insert(document.stalled, shown)
    end
  end
  for _, line in ipairs(graph.summary.lines) do
    if line.blocked then
      table.insert(
        document.blocked,
        { resource = line.state.resource.id, change = line.word:lower(), reason = line.reason }
      )
    end
  end
  for resource in pairs(graph.unverified) do
    table.insert(document.unverified, resource.id)
  end
  table.sort(document.unverified)
  return document
end
