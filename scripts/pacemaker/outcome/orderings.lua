--- The links that the orderings make: plain ones, counting gates, and one for each instance where clones interleave.
local instances = require("roost.pacemaker.placement.instances")
local links = require("roost.pacemaker.outcome.links")
local list = require("roost.list")
local marks = require("roost.pacemaker.outcome.marks")
local ordering = require("roost.pacemaker.constraints.ordering")
local resources = require("roost.pacemaker.resources")
local values = require("roost.cib.values")

local orderings = {}

---@class (partial) roost.Transition
---@field partnerless table<roost.pacemaker.Resource, roost.Edge>  their node lacks the interleaved clone

local FALLS = { stop = true, demote = true }
local CHANGES_ROLE = { promote = true, demote = true }
local REPLICATED = { clone = true, bundle = true }

--- A group always counts, even one that will never start.
---@param transition roost.Transition
---@param gate roost.Link
local function count(transition, gate)
  local able, telling = 0, nil
  for _, input in ipairs(gate.inputs) do
    local blocked, cause = links.is_blocked(transition, input, gate.first_action)
    if blocked and input.kind ~= "group" then
      telling = links.more_telling(telling, cause)
    else
      able = able + 1
    end
    if able >= gate.minimum then
      return
    end
  end
  gate.detail = { needed = gate.minimum, have = able }
  links.close(transition, gate, telling)
end

---@param transition roost.Transition
---@param edge roost.Edge
local function add_gate(transition, edge)
  local gate = edge --[[@as roost.Link]]
  gate.kind, gate.apply = "too-few", count
  for _, input in ipairs(gate.inputs == gate.first.children and { gate.first } or gate.inputs) do
    marks.watch(transition, input, gate)
  end
  gate.first = gate.inputs == gate.first.children and gate.first or nil
  marks.wake(transition, gate)
end

---@param edge roost.Edge
---@return boolean
local function is_interleaved(edge)
  local first, after = edge.first, edge.after
  return REPLICATED[first.kind]
    and REPLICATED[after.kind]
    and first ~= after
    and values.is_true((FALLS[edge.after_action] and first or after).meta.interleave)
end

--- The one node where an instance runs or, for an edge from a start or a promotion, is to run.
---@param transition roost.Transition
---@param edge roost.Edge
---@param unit roost.pacemaker.Resource
---@return roost.pacemaker.Node?
local function node_of(transition, edge, unit)
  if not FALLS[edge.first_action] then
    return not transition.partnerless[unit] and (unit.node or transition.plan:node_of(unit)) or nil
  end
  local only = unit.kind == "primitive" and unit.active[1] or nil
  for _, primitive in ipairs(unit.kind == "primitive" and { unit } or unit.children) do
    only = only or primitive.active[1]
    if primitive.active[2] or (primitive.active[1] or only) ~= only then
      return nil
    end
  end
  return only
end

---@param transition roost.Transition
---@param edge roost.Edge
---@return table<roost.pacemaker.Node, roost.pacemaker.Resource>
local function partners_of(transition, edge)
  local partners = {}
  for _, unit in ipairs(instances.of(edge.first)) do
    local node = node_of(transition, edge, unit)
    if node and not partners[node] and not resources.any(unit, "blocked") then
      partners[node] = unit
    end
  end
  return partners
end

--- Takes the node from each instance that needs a partner and has none, and then from those that needed that one.
---@param transition roost.Transition
---@param edges roost.Edge[]
local function drop_partnerless(transition, edges)
  local work, onward = {}, {}
  for _, edge in ipairs(edges) do
    if not FALLS[edge.first_action] and (edge.gates or edge.forces) then
      work[#work + 1], onward[edge.first] = edge, onward[edge.first] or {}
      table.insert(onward[edge.first], edge)
    end
  end
  for _, edge in ipairs(work) do
    local partners, dropped = partners_of(transition, edge), false
    for _, unit in ipairs(instances.of(edge.after)) do
      local node = node_of(transition, edge, unit)
      if node and not partners[node] then
        transition.partnerless[unit], dropped = edge, true
        for _, member in ipairs(unit.children) do
          transition.partnerless[member] = edge
        end
      end
    end
    local affected = dropped and onward[edge.after] or list.NONE
    table.move(affected, 1, #affected, #work + 1, work)
  end
end

--- What does an action for an instance or a container. A container cannot change its role.
---@param plan roost.pacemaker.Plan
---@param unit roost.pacemaker.Resource
---@param action roost.Action
---@param is_inside boolean  the action is that of the instance in a container, where the release looks inside
---@return roost.pacemaker.Resource?
local function doer(plan, unit, action, is_inside)
  if not unit.replica then
    return unit
  end
  return is_inside and plan.switches.interleaves_bundled_instances and unit.replica.instance
    or not CHANGES_ROLE[action] and unit
    or nil
end

---@param transition roost.Transition
---@param edge roost.Edge
local function interleave(transition, edge)
  local plan, partners, like_edge = transition.plan, partners_of(transition, edge), { __index = edge }
  for _, unit in ipairs(instances.of(edge.after)) do
    local partner = partners[node_of(transition, edge, unit)]
    local first = partner and doer(plan, partner, edge.first_action, edge.first_action ~= "stop")
    local after = doer(plan, unit, edge.after_action, CHANGES_ROLE[edge.after_action])
    if first and after then
      links.add(transition, setmetatable({ first = first, after = after, interleaved = true }, like_edge))
    end
  end
end

--- Of several edges between the same two actions only the first counts, even if it is optional.
---@return fun(edge: roost.Edge): boolean
local function first_of_its_kind()
  local seen, numbers, last = {}, { start = 0, stop = 1, promote = 2, demote = 3 }, 0 ---@type table, table, integer
  local function number(resource, action)
    if not numbers[resource] then
      numbers[resource], last = last, last + 4
    end
    return numbers[resource] + numbers[action]
  end
  return function(edge)
    local key = number(edge.first, edge.first_action) << 32 | number(edge.after, edge.after_action)
    local is_new = not seen[key]
    seen[key] = true
    return is_new
  end
end

---@param transition roost.Transition
function orderings.link(transition)
  local is_first, interleaved = first_of_its_kind(), {}
  for _, edge in ipairs(ordering.edges(transition.plan)) do
    if edge.inputs then
      add_gate(transition, edge)
    elseif is_first(edge) then
      if is_interleaved(edge) then
        local matters = links.matters(edge) or edge.backward and instances.of(edge.first)[1].status.may_migrate
        interleaved[#interleaved + 1] = matters and edge or nil
      elseif links.matters(edge) then
        links.add(transition, edge)
      end
    end
  end
  transition.partnerless = {}
  drop_partnerless(transition, interleaved)
  for _, edge in ipairs(interleaved) do
    interleave(transition, edge)
  end
end

return orderings
