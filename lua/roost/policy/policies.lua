--- The policies of one plan, and how their hooks are called. No hook is handed a row that the plan uses.
local INFINITY = require("roost.core").INFINITY
local fault = require("roost.fault")
local list = require("roost.list")
local outermost = require("roost.resource").outermost
local policy = require("roost.policy")
local reach = require("roost.policy.reach")
local sandbox = require("roost.sandbox")
local tree = require("roost.tree")

--- One policy, or one constraint, in one plan.
---@class roost.Adviser
---@field name string
---@field file? string
---@field given? roost.Policy  as the options of the plan have it
---@field hooks roost.Policy|roost.ConstraintKind
---@field constraint? roost.Constraint
---@field ready boolean  it has been prepared, or does not need to be

--- What one hook has said about one resource.
---@class roost.Advice
---@field policy string  its name, or the id of a constraint
---@field kind? string  of a constraint
---@field resource roost.Resource
---@field scores roost.Row
---@field refused roost.Set

---@class roost.Policies
---@field plan roost.Plan
---@field together roost.Together
---@field advisers roost.Adviser[]  the policies
---@field constraints table<roost.Constraint, roost.Adviser>
---@field constrained table<roost.Resource, roost.Adviser[]>  for each primitive, its constraints
---@field unprepared roost.Adviser[]  constraints
---@field named table<roost.Resource, true>  the top-level resources that some `prepare` has given
---@field advised table<roost.Resource, true>  those whose scores some policy has changed
---@field tie_breakers table<roost.Resource, string>  the policy that broke a primitive's tie
---@field zeros? roost.Row
---@field is_prepared? true
local Policies = {}
Policies.__index = Policies

---@param given any
---@param number integer
---@return roost.Adviser
local function new_adviser(given, number)
  local hooks = given
  if type(given) == "table" and given.new then
    hooks = given.new()
  end
  local flaw = policy.flaw(hooks)
  if flaw then
    fault.raise("usage", ("policy %d: %s"):format(number, flaw))
  end
  local name = given.name or hooks.name or "#" .. number
  return { name = name, file = given.file, given = given, hooks = hooks, ready = not hooks.prepare }
end

---@param plan roost.Plan
---@param given roost.Policy[]
---@return roost.Policies
function Policies.new(plan, given)
  local advisers = {}
  for number, one in ipairs(given) do
    advisers[number] = new_adviser(one, number)
  end
  return setmetatable({
    plan = plan,
    together = tree.with(require("roost.policy.together"), plan.profile:find("together")),
    advisers = advisers,
    constraints = {},
    constrained = {},
    unprepared = {},
    named = {},
    advised = setmetatable({}, { __mode = "k" }), -- weak, since a kept plan outlives its resources
    tie_breakers = setmetatable({}, { __mode = "k" }),
  }, Policies)
end

---@param constraint roost.Constraint
function Policies:add_constraint(constraint)
  local kind = constraint.kind
  local adviser = { name = constraint.id, hooks = kind, constraint = constraint, ready = not kind.prepare }
  self.constraints[constraint] = adviser
  if kind.prepare then
    table.insert(self.unprepared, adviser)
  end
  for _, primitive in ipairs(constraint.primitives) do
    self.constrained[primitive] = self.constrained[primitive] or {}
    table.insert(self.constrained[primitive], adviser)
    if rawget(primitive, "row") then
      self:locate(primitive, { adviser })
    end
  end
end

--- Moves the constraint that was added last to its place among those of each of its primitives.
---@param constraint roost.Constraint
---@param positions table<roost.Constraint, integer>
function Policies:put_in_order(constraint, positions)
  for _, primitive in ipairs(constraint.primitives) do
    local own = self.constrained[primitive]
    local at = #own
    while at > 1 and positions[own[at - 1].constraint] > positions[constraint] do
      own[at - 1], own[at] = own[at], own[at - 1]
      at = at - 1
    end
  end
end

--- Adds to a primitive's row what its constraints say once and for all, whatever is placed where.
---@param primitive roost.Resource
---@param advisers? roost.Adviser[]  by default all its constraints
function Policies:locate(primitive, advisers)
  for _, adviser in ipairs(advisers or self.constrained[primitive] or list.NONE) do
    if adviser.hooks.locate then
      local scores, addend = self:all_zeros():copy(), self.plan.space:row()
      reach.scratch[scores] = true
      self:call(adviser, "locate", primitive, scores)
      reach.scratch[scores] = nil
      addend:extend((scores:nodes(1) | (scores:nodes() - scores:nodes(0))) & primitive.row:nodes(), scores)
      primitive.row:add_row(addend, { kind = adviser.constraint.name, id = adviser.name })
    end
  end
end

---@return roost.Row
function Policies:all_zeros()
  if not self.zeros then
    self.zeros = self.plan.space:row()
    for _, node in ipairs(self.plan.space_nodes) do
      self.zeros:put(node, 0)
    end
  end
  return self.zeros
end

---@param constraint roost.Constraint
---@return boolean was_there
function Policies:remove_constraint(constraint)
  local adviser = self.constraints[constraint]
  if not adviser then
    return false
  end
  self.constraints[constraint] = nil
  for _, primitive in ipairs(constraint.primitives) do
    local own = self.constrained[primitive]
    table.remove(own, list.find(own, adviser))
    if not own[1] then
      self.constrained[primitive] = nil
    end
  end
  return true
end

---@param primitive roost.Resource
---@return roost.Constraint[]
function Policies:constraints_of(primitive)
  return list.map(self.constrained[primitive] or list.NONE, function(adviser)
    return adviser.constraint
  end)
end

---@param adviser roost.Adviser
---@param hook string
---@param resource roost.Resource?
---@param problem roost.Fault|string
local function blame(adviser, hook, resource, problem)
  local cause = fault.is(problem) and problem --[[@as roost.Fault]] or { message = problem }
  local subject = resource and ", placing " .. resource.id or ""
  local sort = adviser.constraint and "constraint" or "policy"
  local message = ('%s %s, hook "%s"%s: %s'):format(sort, adviser.name, hook, subject, cause.message)
  fault.raise("script", message, cause.line and cause.file or adviser.file, cause.line)
end

---@param adviser roost.Adviser
---@param hook string
---@param resource? roost.Resource
---@return any
function Policies:call(adviser, hook, resource, ...)
  local arguments = resource and { resource, ... } or {}
  if adviser.constraint then
    table.insert(arguments, adviser.constraint.values)
  end
  local ok, result = pcall(sandbox.call, adviser.hooks[hook], self.plan, table.unpack(arguments))
  if not ok then
    blame(adviser, hook, resource, result)
  end
  return result
end

--- Moves some resources, or the top-level ones that they are in, to the front of the plan's.
---@param plan roost.Plan
---@param first (roost.Resource|string)[]
local function put_first(plan, first)
  if type(first) ~= "table" then
    error(("it gave a %s, not a list of resources"):format(type(first)), 0)
  end
  local order = list.distinct(list.join(first, plan.resources), function(named)
    local resource = type(named) == "table" and named or plan:resource(named)
    if not rawequal(resource, plan.by_id[resource.id]) and not list.find(plan.resources, resource) then
      error("it gave a list with something that is no resource", 0)
    end
    return outermost(resource)
  end)
  table.move(order, 1, #order, 1, plan.resources)
end

--- Prepares those that are not yet ready.
function Policies:prepare()
  self.is_prepared = true
  local advisers = list.join(self.unprepared, self.advisers)
  self.unprepared = {}
  for _, adviser in ipairs(advisers) do
    local first = not adviser.ready and self:call(adviser, "prepare")
    if first then
      local ok, problem = pcall(put_first, self.plan, first)
      if not ok then
        blame(adviser, "prepare", nil, problem --[[@as string]])
      end
      for _, named in ipairs(first) do
        self.named[outermost(self.plan:resource(named))] = true
      end
    end
    adviser.ready = true
  end
end

--- What one hook says about one subject. Nothing if it leaves every score at 0.
---@param adviser roost.Adviser
---@param hook "filter"|"score"
---@param subject roost.Resource
---@param open roost.Set
---@param role "Started"|"Promoted"
---@return roost.Advice?
function Policies:advice_of(adviser, hook, subject, open, role)
  local scores = self.plan.space:row()
  scores:extend(open, self:all_zeros())
  reach.scratch[scores] = true
  local returned = self:call(adviser, hook, subject, scores, role)
  reach.scratch[scores] = nil
  if returned ~= nil then
    blame(adviser, hook, subject, ("it gave a %s, but counts only by changing `scores`"):format(type(returned)))
  end
  if scores:nodes(1):count() > 0 or (open - scores:nodes(0)):count() > 0 then
    return {
      policy = adviser.name,
      kind = adviser.constraint and adviser.constraint.name,
      resource = subject,
      scores = scores,
      refused = open - scores:nodes(1 - INFINITY),
    }
  end
end

--- Calls one hook of each subject's constraints, and then of every policy, and adds what they say to `all_advice`.
---@param hook "filter"|"score"
---@param subjects roost.Resource[]
---@param open roost.Set
---@param role "Started"|"Promoted"
---@param all_advice roost.Advice[]
---@return roost.Set open  less what was refused
function Policies:ask(hook, subjects, open, role, all_advice)
  local function consult(adviser, subject)
    if adviser.ready and adviser.hooks[hook] and open:count() > 0 then
      local advice = self:advice_of(adviser, hook, subject, open, role)
      if advice then
        table.insert(all_advice, advice)
        open = open - advice.refused
      end
    end
  end
  for _, subject in ipairs(subjects) do
    for _, adviser in ipairs(self.constrained[subject] or list.NONE) do
      consult(adviser, subject)
    end
  end
  for _, adviser in ipairs(self.advisers) do
    for _, subject in ipairs(subjects) do
      consult(adviser, subject)
    end
  end
  return open
end

--- The tied node that one policy prefers for one subject, if any.
---@param adviser roost.Adviser
---@param subject roost.Resource
---@param tied roost.Set
---@param role "Started"|"Promoted"
---@return roost.Node?
function Policies:wish_of(adviser, subject, tied, role)
  local wish = self:call(adviser, "prefer", subject, tied:copy(), role)
  if wish and not pcall(tied.has, tied, wish) then
    local given = type(wish) == "string" and ('"%s"'):format(wish) or "a " .. type(wish)
    blame(adviser, "prefer", subject, ("it gave %s, which is no node"):format(given))
  elseif wish and tied:has(wish) then
    return self.plan.space:set({ wish }):nodes()[1] -- the wish may be a name
  end
end

--- The first of the tied nodes that some policy prefers, and that policy's name.
---@param subjects roost.Resource[]
---@param tied roost.Set
---@param role "Started"|"Promoted"
---@return roost.Node?, string?
function Policies:prefer(subjects, tied, role)
  if tied:count() < 2 then
    return nil
  end
  for _, subject in ipairs(subjects) do
    for _, adviser in ipairs(self.constrained[subject] or list.NONE) do
      local node = adviser.hooks.prefer and self:wish_of(adviser, subject, tied, role)
      if node then
        return node, adviser.name
      end
    end
  end
  for _, adviser in ipairs(self.advisers) do
    if adviser.hooks.prefer then
      for _, subject in ipairs(subjects) do
        local node = self:wish_of(adviser, subject, tied, role)
        if node then
          return node, adviser.name
        end
      end
    end
  end
end

---@param resource roost.Resource
---@param node roost.Node
function Policies:placed(resource, node)
  for _, adviser in ipairs(list.join(self.constrained[resource] or list.NONE, self.advisers)) do
    if adviser.hooks.placed then
      self:call(adviser, "placed", resource, node)
    end
  end
end

return Policies
