--- The graph as crm_simulate writes it for Graphviz. What is in the transition is bold, and what cannot be done dashed.
local flag = require("roost.pacemaker.actions.flags")
local list = require("roost.list")
local transition = require("roost.pacemaker.actions.transition")
local words = require("roost.words")

local dot = {}

--- What Pacemaker calls an action, with its node.
---@param action roost.pacemaker.Action
---@return string
function dot.label(action)
  local label, resource = action.task, action.resource
  if resource then
    local history_name = resource.status.history_name
    label = ("%s_%s"):format(history_name or resource.id, history_name and action.recorded_name or action.name)
    if action.interval == 0 then
      label = label .. "_0"
    elseif action.task == "cancel" then
      label = "Cancel " .. label
    end
  elseif action.operation then
    label = ("stonith '%s'"):format(action.operation)
  end
  if action.node then
    return label .. " " .. action.node.name
  end
  return action.pseudo and label or label .. " <none>"
end

---@param action roost.pacemaker.Action
---@return string
local function quoted(action)
  return '"' .. words.printable(dot.label(action)):gsub('["\\]', "\\%0") .. '"'
end

---@param action roost.pacemaker.Action
---@return boolean
local function is_drawn(action)
  return action.in_transition or (action.required and (not action.state or action.state.managed))
end

---@param wait roost.Wait
---@return string?
local function style_of(wait)
  local fate = wait.after.in_transition and transition.fate_of(wait) or "dropped"
  if fate == "kept" then
    return "bold"
  elseif fate == "dropped" and wait.flags & flag.LOAD == 0 and is_drawn(wait.first) then
    return "dashed"
  end
end

---@param graph roost.ActionGraph
---@return string
function dot.text(graph)
  local drawn, out = list.reversed(list.filter(graph.actions, is_drawn)), { ' digraph "g" {' }
  for _, action in ipairs(drawn) do
    local look = action.in_transition and 'style=bold color="green"' or 'style=dashed color="red"'
    table.insert(out, ('%s [ %s fontcolor="%s"]'):format(quoted(action), look, action.pseudo and "orange" or "black"))
  end
  for _, action in ipairs(drawn) do
    for _, wait in ipairs(transition.merged_inputs(action)) do
      local style = style_of(wait)
      if style then
        table.insert(out, ("%s -> %s [ style = %s]"):format(quoted(wait.first), quoted(action), style))
      end
    end
  end
  return table.concat(out, "\n") .. "\n}\n"
end

return dot
