--- `rsc_order`, as edges from an action of one resource to an action of another.
local limits = require("roost.pacemaker.limits")
local names = require("roost.pacemaker.constraints.names")
local values = require("roost.cib.values")

local ordering = {}

---@alias roost.Action "start"|"stop"|"promote"|"demote"

--- Without `gates`, `forces`, `one_way` or `backward`, an edge only says which action comes first in time.
---@class roost.Edge
---@field kind string  "order", or what else joins the two
---@field element? roost.Element
---@field first roost.pacemaker.Resource  if there are `inputs`, the one that stands for them
---@field first_action roost.Action
---@field after roost.pacemaker.Resource
---@field after_action roost.Action
---@field gates? boolean  if the first cannot be done, neither can the other
---@field forces? boolean  if the first has to be done, so has the other
---@field one_way? boolean  it gates, but leaves alone what is running already
---@field backward? boolean  the other cannot do without the first
---@field inverse? boolean  the constraint implies it, by being symmetrical
---@field inputs? roost.pacemaker.Resource[]  the other waits until `minimum` of these can do the first action
---@field minimum? integer
---@field gate_name? string  what Pacemaker calls the action that counts the inputs
---@field gate_forces? boolean  `forces`, from that action on
---@field serial? boolean  the two are only kept from being done at the same time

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
  local action = text and text:lower()
  if INVERSE[action] then
    return action --[[@as roost.Action]]
  end
  return default
end

---@param reader roost.OrderReader
---@param set? table  whose own kind comes first
---@return string
local function kind_of(reader, set)
  local constraint = reader.constraint
  local written = set and set.kind or constraint.kind
  if written then
    local kind = written:lower()
    if kind == "optional" or kind == "serialize" then
      return kind
    end
  elseif constraint.score and reader.plan.config:score(constraint.score) == 0 then
    return "optional"
  end
  return "mandatory"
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
  local edges = reader.edges
  local mandatory = kind == "mandatory"
  local edge = {
    kind = "order",
    element = reader.constraint,
    first = first,
    first_action = first_action,
    after = after,
    after_action = after_action,
  }
  if kind == "serialize" then
    edge.serial = true
  end
  if inverse then
    edge.inverse = true
    edge.backward = mandatory
  elseif reader.symmetrical then
    edge.forces = mandatory
    edge.gates = mandatory and RISES[first_action]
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
---@param name string
local function make_gate(edge, inputs, minimum, name)
  edge.gate_name = name
  edge.gate_forces = edge.forces
  edge.inputs = inputs
  edge.minimum = minimum
  edge.gates = true
  edge.forces = false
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
local function read_plain(reader)
  local plan, constraint = reader.plan, reader.constraint
  local kind = kind_of(reader)
  local first = names.find(plan, constraint, constraint.first, "first")
  local after = names.find(plan, constraint, constraint["then"], "then")
  if not (first and after) then
    return
  end
  local first_action = action_of(constraint["first-action"], "start")
  local after_action = action_of(constraint["then-action"], first_action)
  local restarts = kind == "optional" and not plan.switches.modern_schema and after.meta["restart-type"] == "restart"
  local edge = add(reader, kind, first, first_action, after, after_action)
  local minimum = minimum_of(reader, first)
  if minimum > 0 then
    make_gate(edge, first.children, minimum, "clone-one-or-more:" .. (constraint.id or ""))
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
  local kind = kind_of(reader, set.element)
  local members, action = set.members, set.action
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
    if reader.symmetrical then
      for i = 2, #members do
        add(reader, kind, members[i], INVERSE[action], members[i - 1], INVERSE[action], true)
      end
    end
  end
end

--- The members with which a set meets its neighbour: all of them, unless `sequential` is written out as true.
---@param set roost.OrderedSet
---@param at_its_end boolean?
---@return roost.pacemaker.Resource[]
local function facing(set, at_its_end)
  if not values.is_true(set.element.sequential) then
    return set.members
  elseif at_its_end then
    return { set.members[#set.members] }
  end
  return { set.members[1] }
end

---@param reader roost.OrderReader
---@param from roost.OrderedSet
---@param to roost.OrderedSet
---@param inverse? boolean
local function read_between(reader, from, to, inverse)
  local kind = kind_of(reader)
  local first_action, after_action = from.action, to.action
  if inverse then
    first_action, after_action = INVERSE[first_action], INVERSE[after_action]
  end
  if values.boolean(from.element["require-all"]) == false and RISES[first_action] and from.members[1] then
    for _, after in ipairs(to.members) do
      make_gate(
        add(reader, kind, from.members[1], first_action, after, after_action, inverse),
        from.members,
        1,
        "one-or-more:" .. (from.element.id or "")
      )
    end
    return
  end
  local gates = RISES[after_action]
  if reader.plan.switches.set_gates_by_earlier_action then
    gates = RISES[first_action]
  end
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
      set.members[i] = names.find(reader.plan, reader.constraint, name)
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
  if not (firsts or afters) then
    return nil
  end
  local function as_set(side, members)
    local element = { sequential = "false", action = constraint[side .. "-action"] }
    return { element = element, names = members or { constraint[side] } }
  end
  return { as_set("first", firsts), as_set("then", afters) }
end

--- Whether an edge that is no inverse does more than say which action comes first in time.
---@param edge roost.Edge
---@return boolean?
function ordering.is_mandatory(edge)
  return edge.gates or edge.forces or edge.one_way
end

--- The edges of all orderings, in document order. Planning has already warned of unknown names.
---@param plan roost.pacemaker.Plan
---@return roost.Edge[]
function ordering.edges(plan)
  local edges = {}
  for _, constraint in ipairs(plan.constraints.orderings) do
    local symmetrical = values.boolean(constraint.symmetrical) ~= false
    local reader = { plan = plan, edges = edges, constraint = constraint, symmetrical = symmetrical }
    local sets = names.sets(plan, constraint) or sides_as_sets(plan, constraint)
    if sets then
      read_sets(reader, sets)
    else
      read_plain(reader)
    end
  end
  return edges
end

return ordering
