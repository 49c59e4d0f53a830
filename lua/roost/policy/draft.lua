--- A draft is a finished trial plan, made with the other policies, that a policy may rearrange. The others are asked
--- about each move, and any that ranks the new node below the old one prevents it. All the policies that rearrange one
--- plan share its draft, so each goes on from where the last has left off.
local INFINITY = require("roost.core").INFINITY
local expect = require("roost.expect")
local list = require("roost.list")
local trial = require("roost.policy.trial")
local units = require("roost.policy.units")

---@class roost.PolicyDraft
---@field units roost.Unit[]  `node`, `given` and `stopped` follow the moves
---@field targets table<roost.Resource, roost.Node>  the node of each primitive, as it was last adopted
---@field package plan roost.Plan
---@field package trial roost.Plan  which follows the moves too
---@field package others roost.Policy[]  those that take part in trials
---@field package as_usual roost.Plan?  a trial with nothing but those
---@field package complete fun(unit: roost.Unit)
---@field package has_unit table<roost.Unit, true>
---@field package moved roost.Unit[]  in the order of their moves
---@field package left_alone table<roost.Unit, true>  no target, as an untried policy wants them elsewhere
local Draft = {}
Draft.__index = Draft

---@class roost.Move
---@field unit roost.Unit
---@field node roost.Node
---@field whole? boolean  its stopped primitives are to run as well

local MOVE_FIELDS = { unit = "table", node = "table", whole = "boolean" }

---@type table<roost.Plan, roost.PolicyDraft>
local drafts = setmetatable({}, { __mode = "k" })

--- Keeps a profile from moving what it has no reason to move.
---@type roost.Policy
local STAY = { name = "stay" }

function STAY.prepare(plan)
  local position, runs = {}, {}
  for i, top in ipairs(plan.resources) do
    position[top] = i
    runs[top] = list.any(plan:primitives(top), function(primitive)
      return primitive.active[1]
    end)
  end
  local order = list.join(plan.resources, list.NONE)
  table.sort(order, function(a, b)
    if a.priority ~= b.priority then
      return a.priority > b.priority
    elseif runs[a] ~= runs[b] then
      return runs[a]
    end
    return position[a] < position[b]
  end)
  return order
end

function STAY.prefer(_, resource)
  if resource.kind == "primitive" then
    return resource.active[1]
  end
end

--- Sorts the policies of a plan, but for the one that is being prepared. A plain table of hooks that keeps notes on one
--- plan cannot serve a trial at the same time.
---@param plan roost.Plan
---@return roost.Policy[] for_trials
---@return roost.Adviser[] untried  the rest, if they have been prepared
local function other_policies(plan)
  local for_trials, untried = {}, {}
  local caller = list.first(plan.hooks.policies.advisers, function(adviser)
    return not adviser.ready
  end)
  for _, adviser in ipairs(plan.hooks.policies.advisers) do
    local given = adviser.given
    if given and adviser ~= caller and (given.new or not (given.prepare or given.placed)) then
      table.insert(for_trials, given)
    elseif given and adviser.ready then
      table.insert(untried, adviser)
    end
  end
  return for_trials, untried
end

--- All that the policies are asked about when some primitives get a node.
---@param policies roost.Policies
---@param primitives roost.Resource[]
---@return roost.Resource[]
local function subjects_of(policies, primitives)
  local subjects = {}
  for _, primitive in ipairs(primitives) do
    list.append(subjects, policies.together.subjects(primitive))
  end
  return subjects
end

--- Those of some nodes that one policy or constraint does not refuse to its subjects, nor rank below `from`.
---@param policies roost.Policies
---@param adviser roost.Adviser
---@param subjects roost.Resource[]
---@param nodes roost.Set
---@param from? roost.Node
---@return roost.Set
local function accepted_by(policies, adviser, subjects, nodes, from)
  local open = nodes | policies.plan.space:set({ from })
  for _, hook in ipairs({ "filter", "score" }) do
    for _, subject in ipairs(subjects) do
      local advice = adviser.hooks[hook] and policies:advice_of(adviser, hook, subject, open, "Started")
      if advice then
        nodes = nodes - advice.refused
      end
      if advice and from then
        nodes = nodes & advice.scores:nodes(advice.scores:get(from))
      end
    end
  end
  return nodes
end

--- Leaves a unit only the nodes that its rows, without stickiness, rank as high as the node that it has. A score of
--- INFINITY holds it there.
---@param plan roost.Plan
---@param unit roost.Unit
local function keep_to_preferences(plan, unit)
  for _, primitive in ipairs(unit.resources) do
    local score = primitive.row:get(unit.node)
    if score == INFINITY then
      unit.nodes = plan.space:set()
    elseif score and primitive.active[1] == unit.node then
      score = score - plan.hooks.policies.together.stickiness(primitive)
    end
    if score then
      unit.nodes = unit.nodes & primitive.row:nodes(score)
    end
  end
  unit.nodes:add(unit.node)
end

--- Whether a policy that takes no part in trials ranks some node above the one that a unit has, or refuses that.
---@param plan roost.Plan
---@param adviser roost.Adviser
---@param unit roost.Unit
---@return boolean
local function wants_elsewhere(plan, adviser, unit)
  local policies, here = plan.hooks.policies, plan.space:set({ unit.node })
  return list.any(unit.nodes:nodes(), function(node)
    return accepted_by(policies, adviser, subjects_of(policies, unit.resources), here, node):count() == 0
  end)
end

--- A trial with the other policies, and none that rearranges.
---@return roost.Plan
function Draft:usual()
  self.as_usual = self.as_usual or trial.with(self.plan, self.others)
  return self.as_usual
end

---@param primitive roost.Resource
---@return boolean
local function has_no_node(primitive)
  return not primitive.node
end

--- The trial to start from. What runs stays where it is, unless there is room for more if it does not.
---@param draft roost.PolicyDraft
---@return roost.Plan
local function first_trial(draft)
  local plan, others = draft.plan, draft.others
  if plan.hooks.policies.together.KEEPS_WHAT_RUNS then
    return trial.with(plan, others)
  end
  local staying = trial.with(plan, list.join({ STAY }, others))
  if list.any(staying:primitives(), has_no_node) and trial.first_lost(draft:usual(), staying) then
    return trial.with(plan, others)
  end
  return staying
end

--- Narrows the units by what a policy says of them before anything is placed.
---@param draft roost.PolicyDraft
---@param adviser roost.Adviser
local function heed_untried(draft, adviser)
  local plan = draft.plan
  local policies = plan.hooks.policies
  for _, unit in ipairs(draft.units) do
    draft.complete(unit)
    if unit.node and wants_elsewhere(plan, adviser, unit) then
      draft.left_alone[unit] = true
      unit.nodes = plan.space:set({ unit.node })
    else
      unit.nodes = accepted_by(policies, adviser, subjects_of(policies, unit.resources), unit.nodes, unit.node)
    end
  end
end

---@param plan roost.Plan
---@return roost.PolicyDraft
local function new(plan)
  local others, untried = other_policies(plan)
  local draft = setmetatable({ plan = plan, others = others, targets = {}, moved = {}, left_alone = {} }, Draft)
  draft.trial = first_trial(draft)
  draft.units, draft.complete = units.as_in(plan, draft.trial)
  draft.has_unit = {}
  for _, unit in ipairs(draft.units) do
    draft.has_unit[unit] = true
  end
  for _, adviser in ipairs(untried) do
    heed_untried(draft, adviser)
  end
  return draft
end

---@param plan roost.Plan
---@return roost.PolicyDraft?
function Draft.of(plan)
  if trial.is_trial(plan) then
    return nil
  end
  drafts[plan] = drafts[plan] or new(plan)
  return drafts[plan]
end

--- Gives a primitive of the trial a node, or takes it off the one that it has.
---@param other roost.Plan
---@param twin roost.Resource
---@param node roost.Node?
local function reseat(other, twin, node)
  if twin.node then
    other.capacity:give(twin.node, twin.needs)
  end
  twin.node = node
  if node then
    other.capacity:take(node, twin.needs)
  end
end

--- The same nodes, in another plan's space.
---@param nodes roost.Set
---@param plan roost.Plan
---@return roost.Set
local function translate(nodes, plan)
  return plan.space:set(list.map(nodes:nodes(), function(node)
    return plan.space_nodes[node.index]
  end))
end

--- Those of some nodes that every constraint and other policy finds at least as good for a unit as `from`, with all
--- else in place.
---@param unit roost.Unit
---@param nodes roost.Set
---@param from roost.Node?
---@return roost.Set
function Draft:accepted(unit, nodes, from)
  local other = self.trial
  if not other.hooks then
    return nodes
  end
  local twins, seats = {}, {}
  for i, primitive in ipairs(unit.resources) do
    twins[i] = other.by_id[primitive.id]
    seats[i] = twins[i].node
    reseat(other, twins[i], nil)
    twins[i].placed = false
  end
  local policies, left = other.hooks.policies, translate(nodes, other)
  local origin = from and other.space_nodes[from.index]
  for _, twin in ipairs(twins) do
    for _, constraint in ipairs(policies.constrained[twin] or list.NONE) do
      left = accepted_by(policies, constraint, { twin }, left, origin)
    end
  end
  for _, adviser in ipairs(policies.advisers) do
    left = accepted_by(policies, adviser, subjects_of(policies, twins), left, origin)
  end
  for i, twin in ipairs(twins) do
    reseat(other, twin, seats[i])
    twin.placed = true
  end
  return translate(left, self.plan)
end

--- The nodes to which a unit's rows, constraints and the other policies would let it go now, if nothing else moved.
---@param unit roost.Unit
---@return roost.Set
function Draft:choices(unit)
  if not self.has_unit[unit] then
    expect.refuse("the argument of draft:choices", "one of the draft's units", unit)
  end
  self.complete(unit)
  if unit.node then
    keep_to_preferences(self.plan, unit)
  end
  return self:accepted(unit, unit.nodes, unit.node) | self.plan.space:set({ unit.node })
end

--- Puts the primitives of a unit on a node of the trial, and tells the policies there.
---@param unit roost.Unit
---@param node roost.Node?
---@param whole? boolean  even those that are stopped
function Draft:seat(unit, node, whole)
  local other = self.trial
  for _, primitive in ipairs(unit.resources) do
    local twin = other.by_id[primitive.id]
    if node and (whole or not list.find(unit.stopped, primitive)) then
      reseat(other, twin, other.space_nodes[node.index])
    else
      reseat(other, twin, nil)
    end
    if twin.node and other.hooks then
      other.hooks.policies:placed(twin, twin.node)
    end
  end
end

---@param moves any
function Draft:check_moves(moves)
  expect.list(moves, "the argument of draft:move")
  for _, move in ipairs(moves) do
    expect.type(move, "table", "each move for draft:move")
    expect.options(move, MOVE_FIELDS, "draft:move")
    if not self.has_unit[move.unit] then
      expect.refuse("the unit of a move", "one of the draft's units", move.unit)
    elseif not move.node or self.plan.space_nodes[move.node.index] ~= move.node then
      expect.refuse("the node of a move", "one of the plan's nodes", move.node)
    end
  end
end

--- Makes some moves together, or none of them. The caller sees to `choices`, `unit.apart` and room.
---@param moves roost.Move[]
---@return roost.Move? refused  one that another policy objects to
function Draft:move(moves)
  self:check_moves(moves)
  for _, move in ipairs(moves) do
    self:seat(move.unit, move.node, move.whole)
  end
  local refused = list.first(moves, function(move)
    return self:accepted(move.unit, self.plan.space:set({ move.node }), move.unit.node):count() == 0
  end)
  for _, move in ipairs(moves) do
    local unit = move.unit
    if refused then
      self:seat(unit, unit.node)
    else
      unit.node = move.node
      table.insert(self.moved, unit)
    end
    if move.whole and not refused then
      unit.given = unit.needs
      unit.stopped = {}
    end
  end
  return refused
end

--- Whether the draft runs something that would be stopped if no policy rearranged.
---@return boolean
function Draft:runs_more()
  return trial.first_lost(self.trial, self:usual()) ~= nil
end

--- Whether a unit gets its node only if it is sent there.
---@param unit roost.Unit
---@return boolean
function Draft:needs_target(unit)
  local policies = self.plan.hooks.policies
  if not unit.node or self.left_alone[unit] then
    return false
  elseif self.others[1] or not policies.together.KEEPS_WHAT_RUNS then
    return true
  end
  return list.any(unit.resources, function(primitive)
    return primitive.active[1] ~= unit.node or policies.constrained[primitive]
  end)
end

--- Whether the profile is sure to follow: it keeps what runs, all has a node, and nothing but room has a say.
---@return boolean
function Draft:is_certain()
  local together = self.plan.hooks.policies.together
  return together.KEEPS_WHAT_RUNS and not self.trial.hooks and not list.any(self.trial:primitives(), has_no_node)
end

--- The units that stay come first, and the others in the order of their moves, so that each finds things as it did in
--- the draft. Those that run only in part come last, so that their stopped primitives cannot take another's room.
---@return roost.Unit[]
function Draft:order_of_units()
  local sent = list.filter(list.join(self.units, self.moved), function(unit)
    return self:needs_target(unit)
  end)
  local last_first = list.distinct(list.reversed(sent))
  local whole, partial = {}, {}
  for _, unit in ipairs(list.reversed(last_first)) do
    if unit.stopped[1] then
      table.insert(partial, unit)
    else
      table.insert(whole, unit)
    end
  end
  return list.join(whole, partial)
end

--- The id of the first primitive that would be stopped in a plan that is told to follow the draft, and need not be.
---@param order roost.Resource[]
---@param targets table<roost.Resource, roost.Node>
---@return string?
function Draft:first_stranded(order, targets)
  local arranging = trial.arranging(order, targets)
  function arranging.filter(_, twin, scores)
    local target, home = targets[self.plan.by_id[twin.id]], twin.active[1]
    if target and home and home.name ~= target.name then
      scores:add(home, -INFINITY)
    end
  end
  local arranged = trial.with(self.plan, list.join(self.others, { arranging }))
  local function usual()
    return self:usual()
  end
  return trial.first_lost(self.trial, arranged) or trial.first_unrunnable(arranged, usual)
end

--- Tries the draft out in one more plan. If that runs all that it should, `targets` is set and the order is given, for
--- `prepare` to return. Otherwise the draft is given up.
---@return roost.Resource[]? order
---@return string? stranded  the id of a primitive that it would stop
function Draft:adopt()
  local order, targets = {}, {}
  for _, unit in ipairs(self:order_of_units()) do
    for _, primitive in ipairs(unit.resources) do
      targets[primitive] = unit.node
      table.insert(order, primitive)
    end
  end
  local stranded = not self:is_certain() and self:first_stranded(order, targets)
  if stranded then
    drafts[self.plan] = nil
    return nil, stranded
  end
  self.targets = targets
  return order
end

return Draft
