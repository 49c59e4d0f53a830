--- A lot is the primitives that one choice of a node places: one, or the members of a group.
local lots = {}

--- What this profile keeps on a plan and its resources.
---@class roost.simple.Plan: roost.Plan
---@field lowest_priority? integer  of any resource
---@field put_out roost.simple.Resource[]  the top-level ones that the latest turn has put out

---@class roost.simple.Resource: roost.Resource
---@field parent? roost.simple.Resource
---@field children roost.simple.Resource[]
---@field fixed? string  why no turn may change a primitive's node, or give it one
---@field unseated? string  why a primitive has lost the node where it runs
---@field put_out? string  the same, if it was for a higher priority
---@field taken? { node: roost.Node, cause: string }  where it has put others out
---@field last_node? roost.Node  the node that a primitive had when its turn began
---@field first_row? roost.Row|false  a primitive's row before its first turn, or false if it had none

---@param part roost.Resource
---@return roost.simple.Resource
function lots.top_of(part)
  if part.parent then
    return lots.top_of(part.parent)
  end
  return part --[[@as roost.simple.Resource]]
end

--- The primitive itself, or the group that it is in.
---@param primitive roost.Resource
---@return roost.simple.Resource
function lots.owner_of(primitive)
  local parent = primitive.parent
  if parent and parent.kind == "group" then
    return parent --[[@as roost.simple.Resource]]
  end
  return primitive --[[@as roost.simple.Resource]]
end

--- The primitives of a resource that are free to be placed.
---@param plan roost.Plan
---@param part roost.Resource
---@return roost.simple.Resource[] lot
---@return roost.Node? anchor  where one of the others is held
function lots.of(plan, part)
  local lot, anchor = {}, nil
  for _, primitive in ipairs(plan:primitives(part)) do
    ---@cast primitive roost.simple.Resource
    if primitive.fixed then
      anchor = anchor or primitive.node
    else
      table.insert(lot, primitive)
    end
  end
  return lot, anchor
end

--- Those of some primitives that a finite score is added to: the first of each group, so that it counts once.
---@param primitives roost.simple.Resource[]
---@return table<roost.Resource, true>
function lots.first_of_each_group(primitives)
  local firsts, seen = {}, {}
  for _, primitive in ipairs(primitives) do
    local owner = lots.owner_of(primitive)
    if not seen[owner] then
      seen[owner] = true
      firsts[primitive] = true
    end
  end
  return firsts
end

--- The sum of two amounts, or nothing if that is more than any node can have.
---@param first roost.Amounts
---@param second roost.Amounts
---@return roost.Amounts?
function lots.sum(first, second)
  local sum = {}
  for name, amount in pairs(first) do
    sum[name] = amount
  end
  for name, amount in pairs(second) do
    if (sum[name] or 0) > math.maxinteger - amount then
      return nil
    end
    sum[name] = (sum[name] or 0) + amount
  end
  return sum
end

---@param lot roost.Resource[]
---@return roost.Amounts
function lots.needs(lot)
  local needs = lot[1].needs
  for i = 2, #lot do
    needs = assert(lots.sum(needs, lot[i].needs)) -- the model has refused a group that needs too much
  end
  return needs
end

--- Whether a constraint with a filter concerns two members of a lot. A colocation does not count within a group.
---@param plan roost.Plan
---@param lot roost.Resource[]
---@return boolean
function lots.can_clash(plan, lot)
  if not (plan.hooks and lot[2]) then
    return false
  end
  local colocation, seen = require("roost.simple.colocation").kind, {}
  for _, member in ipairs(lot) do
    for _, constraint in ipairs(plan:constraints_of(member)) do
      if seen[constraint] then
        return true
      end
      seen[constraint] = constraint.kind ~= colocation and constraint.kind.filter ~= nil
    end
  end
  return false
end

--- The constraint that refuses a node to a member of a lot once the others are there. The lot must have been lifted.
---@param plan roost.Plan
---@param lot roost.Resource[]
---@param node roost.Node
---@return roost.Advice?
function lots.clash_on(plan, lot, node)
  local clash
  for _, member in ipairs(lot) do
    for _, other in ipairs(lot) do
      other.node = node
    end
    member.node = nil
    local _, refusal = plan.hooks.filter({ member }, plan.space:set({ node }))
    if refusal and refusal.kind then
      clash = refusal
      break
    end
  end
  for _, member in ipairs(lot) do
    member.node = nil
  end
  return clash
end

--- How many instances of a clone one node may have.
---@param clone roost.Resource
---@return number
function lots.per_node(clone)
  return tonumber(clone.meta["clone-node-max"]) or 1
end

--- Takes a resource off its node, and gives it back the rows that it had before any turn.
---@param plan roost.Plan
---@param part roost.Resource
function lots.lift(plan, part)
  for _, primitive in ipairs((lots.of(plan, part))) do
    if primitive.first_row == nil then
      local row = rawget(primitive, "row")
      primitive.first_row = row and row:copy() or false
    elseif primitive.placed then
      rawset(primitive, "row", primitive.first_row and primitive.first_row:copy() or nil)
    end
    if primitive.placed then
      primitive.last_node = primitive.node
      plan:unassign(primitive)
    end
  end
end

return lots
