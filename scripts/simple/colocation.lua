--- The kind of constraint `colocate`. A domain is a node or, with `attribute`, all the nodes with one value of that.
--- INFINITY lets `colocate` run only in a domain of each of `with`. Any other score counts from both ends alike.
local INFINITY = require("roost").INFINITY
local lots = require("roost.simple.lots")

local kind = { name = "colocation" }
kind.keys = { colocate = "resources", with = "resources", score = "score?", attribute = "string?" }

local colocation = { kind = kind }

local OTHER_END = { colocate = "with", with = "colocate" }
local ENDS = { "colocate", "with" }

function kind.default_id(written)
  if type(written.colocate) ~= "table" and type(written.with) ~= "table" then
    return ("colocation-%s-%s"):format(written.colocate, written.with)
  end
end

function kind.check(_, constraint)
  constraint.score = constraint.score or INFINITY
  constraint.binds = constraint.score == INFINITY
  constraint.has, constraint.scored = {}, {}
  for _, key in ipairs(ENDS) do
    constraint.has[key] = {}
    constraint.scored[key] = lots.first_of_each_group(constraint[key])
    for _, primitive in ipairs(constraint[key]) do
      constraint.has[key][primitive] = true
    end
  end
  if constraint.score > -INFINITY then
    return nil
  end
  for _, primitive in ipairs(constraint.colocate) do
    for _, member in ipairs(lots.owner_of(primitive).children) do
      local is_on_both_ends = constraint.has.with[primitive] and constraint.has.colocate[member]
      if constraint.has.with[member] and not is_on_both_ends then
        return ("%s and %s are in one group, and cannot be kept apart"):format(primitive.name, member.name)
      end
    end
  end
end

--- Whether a constraint is a mandatory colocation. A user's kind may have any keys, so its values cannot tell.
---@param constraint roost.Constraint
---@return boolean
function colocation.binds(constraint)
  return constraint.kind == kind and constraint.values.binds
end

--- By the plan's own partition, which is made afresh whenever a node changes.
---@type table<roost.Partition, roost.Partition>
local known_domains = setmetatable({}, { __mode = "k" })

--- The nodes by the value of an attribute. One that lacks it is a domain of its own.
---@param plan roost.Plan
---@param attribute string
---@return roost.Partition
function colocation.domains(plan, attribute)
  local by_value = plan:partition(attribute)
  if not known_domains[by_value] then
    local classes, firsts = {}, {}
    for index, node in ipairs(plan.nodes) do
      local class = node.attributes[attribute] and by_value:class_of(node) or node
      firsts[class] = firsts[class] or index
      classes[index] = firsts[class]
    end
    known_domains[by_value] = plan.space:partition(classes)
  end
  return known_domains[by_value]
end

---@param plan roost.Plan
---@param constraint table
---@param node roost.Node
---@return roost.Set
local function domain_of(plan, constraint, node)
  if constraint.attribute then
    return colocation.domains(plan, constraint.attribute):peers_of(node)
  end
  return plan.space:set({ node })
end

--- The leaders that have had their turn, and for each the domains where it runs.
---@param plan roost.Plan
---@param follower roost.Resource
---@param constraint table
---@return { top: roost.Resource, nodes: roost.Set }[]
local function leaders_of(plan, follower, constraint)
  local leaders, by_top, decided = {}, {}, {}
  if not (constraint.binds and constraint.has.colocate[follower]) then
    return decided
  end
  for _, primitive in ipairs(constraint.with) do
    local top = lots.top_of(primitive)
    if not by_top[top] then
      by_top[top] = { top = top, nodes = plan.space:set() }
      table.insert(leaders, by_top[top])
    end
    if primitive.node then
      by_top[top].nodes = by_top[top].nodes | domain_of(plan, constraint, primitive.node)
    elseif not primitive.placed then
      by_top[top].is_undecided = true
    end
  end
  for _, leader in ipairs(leaders) do
    if not leader.is_undecided and leader.top ~= lots.top_of(follower) then
      table.insert(decided, leader)
    end
  end
  return decided
end

--- A leader that is not where a primitive has been put.
---@param plan roost.Plan
---@param primitive roost.Resource
---@return roost.Resource?
function colocation.absent_leader(plan, primitive)
  for _, constraint in ipairs(plan:constraints_of(primitive)) do
    if constraint.kind == kind then
      for _, leader in ipairs(leaders_of(plan, primitive, constraint.values)) do
        if not leader.nodes:has(primitive.node) then
          return leader.top
        end
      end
    end
  end
end

--- Adds the score in the domain of each partner, once for a group.
---@param plan roost.Plan
---@param primitive roost.Resource
---@param scores roost.Row
---@param constraint table
local function add_near_partners(plan, primitive, scores, constraint)
  local counts = constraint.scored
  if constraint.score == -INFINITY then
    counts = constraint.has
  end
  local owner, seen = lots.owner_of(primitive), {}
  for _, key in ipairs(ENDS) do
    if counts[key][primitive] then
      for _, partner in ipairs(constraint[OTHER_END[key]]) do
        if
          partner.node
          and counts[OTHER_END[key]][partner]
          and not seen[partner]
          and lots.owner_of(partner) ~= owner
        then
          seen[partner] = true
          local cause = plan.journal and partner.id .. " is there"
          scores:add_on(domain_of(plan, constraint, partner.node), constraint.score, cause)
        end
      end
    end
  end
end

function kind.filter(plan, primitive, scores, _, constraint)
  if constraint.score == -INFINITY then
    add_near_partners(plan, primitive, scores, constraint)
  end
  for _, leader in ipairs(leaders_of(plan, primitive, constraint)) do
    scores:restrict(leader.nodes, plan.journal and leader.top.id .. " is not there")
  end
end

function kind.score(plan, primitive, scores, _, constraint)
  if math.abs(constraint.score) < INFINITY then
    add_near_partners(plan, primitive, scores, constraint)
  end
end

return colocation
