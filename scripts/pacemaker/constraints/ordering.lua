--- `rsc_order`, as edges from an action of one resource to an action of another.
local limits = require("roost.pacemaker.limits")
local names = require("roost.pacemaker.constraints.names")
local values = require("roost.pacemaker.values")

local ordering = {}

---@alias roost.Action "start"|"stop"|"promote"|"demote"

--- An edge with none of the four effects only says what comes first in time.
---@class roost.Edge
---@field kind string  "order", or what else joins the two
---@field element? roost.Element
---@field first roost.pacemaker.Resource  of a counting gate, its first input
---@field first_action roost.Action
---@field after roost.pacemaker.Resource
---@field after_action roost.Action
---@field gates? boolean  if the first cannot be done, neither can the other
---@field forces? boolean  if the first has to be done, so has the other
---@field one_way? boolean  it gates, but leaves alone what is running already
---@field backward? boolean  the other cannot do without the first
---@field inverse? boolean  the constraint implies it, by being symmetrical
---@field inputs? roost.pacemaker.Resource[]  of a counting gate, which opens when `minimum` can do the first action
---@field minimum? integer

---@class roost.OrderReader
---@field plan roost.pacemaker.Plan
---@field edges roost.Edge[]
---@field constraint roost.Element
---@field symmetrical boolean

---@class roost.OrderedSet
---@field element table
---@field members roost.pacemaker.Resource[]
---@field action roost.Action

local INVERSE = { start = "stop", stop = "start", promote = "demote", demote = "promote" }
local RISES = { start = true, promote = true }

---@param text string?
---@param default roost.Action
---@return roost.Action
local function action_of(text, default)
  return INVERSE[text] and text or text and INVERSE[text:lower()] and text:lower() or default
end

---@param reader roost.OrderReader
---@param set? table  whose own kind comes first
---@return string
local function kind_of(reader, set)
  local kind, score = set and set.kind or reader.constraint.kind, reader.constraint.score
  kind = kind and kind:lower() or score and reader.plan.config:score(score) == 0 and "optional"
  return (kind == "optional" or kind == "serialize") and kind or "mandatory"
end

---@param reader roost.OrderReader
---@param kind string
---@param first roost.pacemaker.Resource
---@param first_action roost.Action
---@param after roost.pacemaker.Resource
---@param after_action roost.Action
---@param inverse? boolean
---@return roost.Edge
local function add(reader, kind, first, first_action, after, after_action, inverse)
  local edges, mandatory = reader.edges, kind == "mandatory"
  local edge = {
    kind = "order",
    element = reader.constraint,
    first = first,
    first_action = first_action,
    after = after,
    after_action = after_action,
  }
  if inverse then
    edge.inverse, edge.backward = true, mandatory
  elseif reader.symmetrical then
    edge.forces, edge.gates = mandatory, mandatory and RISES[first_action]
  else
    edge.one_way = mandatory
  end
  edges[#edges + 1] = edge
  limits.check(reader.plan.config, #edges, limits.relations, "pairs of ordered resources", reader.constraint)
  return edge
end

---@param edge roost.Edge
---@param inputs roost.pacemaker.Resource[]
---@param minimum integer
local function make_gate(edge, inputs, minimum)
  edge.inputs, edge.minimum, edge.gates, edge.forces = inputs, minimum, true, false
end

--- How many of a clone's instances are enough, or 0 if the ordering waits for the clone as a whole.
---@param reader roost.OrderReader
---@param first roost.pacemaker.Resource
---@return integer
local function minimum_of(reader, first)
  if first.kind ~= "clone" then
    return 0
  elseif first.meta["clone-min"] then
    return values.count(reader.plan.switches, first.meta["clone-min"], 0)
  end
  return values.boolean(reader.constraint["require-all"]) == false and 1 or 0
end

---@param reader roost.OrderReader
local function read_pair(reader)
  local plan, constraint, kind = reader.plan, reader.constraint, kind_of(reader)
  local first = names.resource(plan, constraint, constraint.first, "first")
  local after = names.resource(plan, constraint, constraint["then"], "then")
  if not (first and after) then
    return
  end
  local first_action = action_of(constraint["first-action"], "start")
  local after_action = action_of(constraint["then-action"], first_action)
  local restarts = kind == "optional" and not plan.switches.modern_schema and after.meta["restart-type"] == "restart"
  local edge, minimum = add(reader, kind, first, first_action, after, after_action), minimum_of(reader, first)
  if minimum > 0 then
    make_gate(edge, first.children, minimum)
  elseif restarts then
    edge.forces = true
  end
  if reader.symmetrical and kind ~= "serialize" then
    edge = add(reader, kind, after, INVERSE[after_action], first, INVERSE[first_action], true)
    edge.backward = edge.backward or restarts
  end
end

---@param reader roost.OrderReader
---@param set roost.OrderedSet
local function read_inside(reader, set)
  local kind, members, action = kind_of(reader, set.element), set.members, set.action
  if kind == "serialize" then
    for i = 1, #members do
      for j = i + 1, #members do
        add(reader, kind, members[i], action, members[j], action)
      end
    end
  elseif values.boolean(set.element.sequential) ~= false then
    for i = 2, #members do
      add(reader, kind, members[i - 1], action, members[i], action)
    end
    for i = 2, reader.symmetrical and #members or 0 do
      add(reader, kind, members[i], INVERSE[action], members[i - 1], INVERSE[action], true)
    end
  end
end

--- The members with which a set meets its neighbour: all of them, unless `sequential` is written out as true.
---@param set roost.OrderedSet
---@param at_its_end boolean?
---@return roost.pacemaker.Resource[]
local function facing(set, at_its_end)
  return values.is_true(set.element.sequential) and { set.members[at_its_end and #set.members or 1] } or set.members
end

---@param reader roost.OrderReader
---@param from roost.OrderedSet
---@param to roost.OrderedSet
---@param inverse? boolean
local function read_between(reader, from, to, inverse)
  local kind, first_action = kind_of(reader), inverse and INVERSE[from.action] or from.action
  local after_action = inverse and INVERSE[to.action] or to.action
  if values.boolean(from.element["require-all"]) == false and RISES[first_action] and from.members[1] then
    for _, after in ipairs(to.members) do
      make_gate(add(reader, kind, from.members[1], first_action, after, after_action, inverse), from.members, 1)
    end
    return
  end
  local gates = RISES[reader.plan.switches.set_gates_by_earlier_action and first_action or after_action]
  for _, first in ipairs(facing(from, not inverse)) do
    for _, after in ipairs(facing(to, inverse)) do
      local edge = add(reader, kind, first, first_action, after, after_action, inverse)
      edge.gates = edge.forces and gates
    end
  end
end

--- Reading ends at the first set with a name that is unknown.
---@param reader roost.OrderReader
---@param sets roost.ResourceSet[]
local function read_sets(reader, sets)
  local previous
  for _, written in ipairs(sets) do
    local set = { element = written.element, members = {}, action = action_of(written.element.action, "start") }
    for i, name in ipairs(written.names) do
      set.members[i] = names.resource(reader.plan, reader.constraint, name)
      if not set.members[i] then
        return
      end
    end
    read_inside(reader, set)
    if previous then
      read_between(reader, previous, set)
      if reader.symmetrical and kind_of(reader) ~= "serialize" then
        read_between(reader, set, previous, true)
      end
    end
    previous = set
  end
end

--- With a tag on either side, each side is read as a set that is not sequential.
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@return roost.ResourceSet[]?
local function sides_as_sets(plan, constraint)
  local firsts, afters = names.tag(plan, constraint.first), names.tag(plan, constraint["then"])
  return (firsts or afters)
    and {
      {
        element = { sequential = "false", action = constraint["first-action"] },
        names = firsts or { constraint.first },
      },
      {
        element = { sequential = "false", action = constraint["then-action"] },
        names = afters or { constraint["then"] },
      },
    }
end

--- The edges of all orderings, in document order.
---@param plan roost.pacemaker.Plan
---@return roost.Edge[]
function ordering.edges(plan)
  -- The plan has warned of unknown names already, and is not to change.
  local reader = { plan = setmetatable({ warn = function() end }, { __index = plan }), edges = {} }
  for _, constraint in ipairs(plan.constraints.orderings) do
    reader.constraint, reader.symmetrical = constraint, values.boolean(constraint.symmetrical) ~= false
    local sets = constraint[1] and names.sets(plan, constraint) or sides_as_sets(plan, constraint)
    if sets then
      read_sets(reader, sets)
    else
      read_pair(reader)
    end
  end
  return reader.edges
end

return ordering
