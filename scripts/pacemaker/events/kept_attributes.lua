--- Records the node attributes that `ping` and its like set and remove, as a transition starts and stops them.
local agents = require("roost.pacemaker.agents")
local list = require("roost.list")
local values = require("roost.cib.values")

--- Patterns for the attributes of Pacemaker itself, and the promotion scores.
local NOT_KEPT = {
  "^#",
  "^fail%-count%-",
  "^last%-failure%-",
  "^master%-",
  "^standby$",
  "^maintenance$",
  "^shutdown$",
  "^terminate$",
}

--- Where the agents that keep one attribute run, before and after a transition.
---@class roost.AttributeKeepers
---@field attribute roost.AgentAttribute
---@field before table<roost.pacemaker.Node, true>
---@field after table<roost.pacemaker.Node, true>
---@field redefined table<roost.pacemaker.Node, true>  where one ran with other parameters than it has now
---@field removed table<roost.pacemaker.Node, true>  where one ran that is no longer configured

---@param result roost.pacemaker.Result
---@return table<string, roost.AttributeKeepers>  by the attribute's name
local function keepers_of(result)
  local by_name = {}
  for _, fate in ipairs(result.resources) do
    local attribute = agents.attribute(result.plan, fate.resource)
    if attribute then
      local keepers = by_name[attribute.name] or { before = {}, after = {}, redefined = {}, removed = {} }
      if not (keepers.attribute and fate.resource.orphan) then -- an orphan has no parameters
        keepers.attribute = attribute
      end
      by_name[attribute.name] = keepers
      for _, copy in ipairs(fate.before) do
        keepers.before[copy.node] = true
        if fate.change and fate.resource.orphan then
          keepers.removed[copy.node] = true
        elseif fate.change and result.graph.states[fate.resource].has_new_parameters then
          keepers.redefined[copy.node] = true
        end
      end
      for _, copy in ipairs(fate.after) do
        keepers.after[copy.node] = true
      end
    end
  end
  return by_name
end

--- Whether an agent with its present parameters could give a value, be it that it reaches few hosts or none.
---@param attribute roost.AgentAttribute
---@param value string?
---@return boolean
local function could_give(attribute, value)
  local number, highest = values.integer(value), values.integer(attribute.running)
  if not (number and highest and attribute.step and attribute.step > 0) then
    return false
  end
  return number % attribute.step == 0 and number <= highest
end

--- A value that the input gives is kept if it can be, since it may say that a node has lost the network.
---@param keepers roost.AttributeKeepers
---@param node roost.pacemaker.Node  where one of them runs afterwards
---@return boolean
local function is_set_anew(keepers, node)
  local attribute = keepers.attribute
  local value = node.attributes[attribute.name]
  if keepers.redefined[node] then
    return not could_give(attribute, value)
  end
  return not keepers.before[node] and (not value or value == attribute.stopped)
end

---@param draft roost.Draft
---@param keepers roost.AttributeKeepers
---@param node roost.pacemaker.Node
local function update(draft, keepers, node)
  local attribute = keepers.attribute
  if keepers.after[node] and is_set_anew(keepers, node) then
    draft:set_transient(node, attribute.name, attribute.running)
  elseif keepers.before[node] and not keepers.after[node] and draft:transient(node, attribute.name) then
    draft:set_transient(node, attribute.name, attribute.stopped)
  end
end

--- An agent that was renamed or removed takes back an attribute whose name is no longer known. It is taken to be any
--- number in the node's status that nothing else is known to set.
---@param draft roost.Draft
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
local function take_back_unclaimed(draft, plan, node)
  local claimed = list.join(NOT_KEPT, list.NONE)
  for _, primitive in ipairs(plan:primitives()) do
    if not primitive.orphan then
      list.append(claimed, agents.name_patterns(plan, primitive))
    end
  end
  for _, name in ipairs(list.sorted_keys(node.attributes)) do
    local is_claimed = list.any(claimed, function(pattern)
      return name:find(pattern)
    end)
    if not is_claimed and values.integer(draft:transient(node, name)) then
      draft:set_transient(node, name, nil)
    end
  end
end

--- Whether an agent kept its attribute under another name than it would now. The status has no old parameters, but
--- it shows if no attribute has the present name, or if that one is another agent's.
---@param keepers roost.AttributeKeepers
---@param node roost.pacemaker.Node
---@return boolean?
local function had_another_name(keepers, node)
  local has_value = node.attributes[keepers.attribute.name] ~= nil
  if keepers.removed[node] then
    return not has_value or keepers.after[node]
  end
  return keepers.redefined[node] and not has_value
end

---@param draft roost.Draft
---@param result roost.pacemaker.Result
return function(draft, result)
  local by_name = keepers_of(result)
  for _, name in ipairs(list.sorted_keys(by_name)) do
    for _, node in ipairs(result.plan.nodes) do
      if had_another_name(by_name[name], node) then
        take_back_unclaimed(draft, result.plan, node)
      end
      update(draft, by_name[name], node)
    end
  end
end
