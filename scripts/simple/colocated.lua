--- A mandatory colocation makes one top-level resource follow another, its leader. All that are tied in this way are
--- placed together, in one turn. The ties are read from the constraints each time, so nothing can go stale.
local INFINITY = require("roost").INFINITY
local binds = require("roost.simple.colocation").binds
local lots = require("roost.simple.lots")

local colocated = {}

---@class roost.simple.Tie
---@field top roost.simple.Resource  at the other end
---@field colocation table

--- The mandatory colocations that have a resource under one key, each with what it has under the other.
---@param plan roost.Plan
---@param top roost.Resource
---@param own string
---@param other string
---@return roost.simple.Tie[]
local function ties_of(plan, top, own, other)
  local ties, seen = {}, {}
  if not plan.hooks then
    return ties
  end
  for _, primitive in ipairs(plan:primitives(top)) do
    for _, constraint in ipairs(plan:constraints_of(primitive)) do
      local colocation = constraint.values
      if binds(constraint) and colocation.has[own][primitive] and not seen[colocation] then
        seen[colocation] = true
        local listed = { [top] = true }
        for _, partner in ipairs(colocation[other]) do
          local partner_top = lots.top_of(partner)
          if not listed[partner_top] then
            listed[partner_top] = true
            table.insert(ties, { top = partner_top, colocation = colocation })
          end
        end
      end
    end
  end
  return ties
end

---@type fun(plan: roost.Plan, top: roost.Resource): roost.simple.Tie[]
function colocated.leaders(plan, top)
  return ties_of(plan, top, "colocate", "with")
end

---@type fun(plan: roost.Plan, top: roost.Resource): roost.simple.Tie[]
function colocated.followers(plan, top)
  return ties_of(plan, top, "with", "colocate")
end

--- A resource, and all that some functions lead to from it.
---@param plan roost.Plan
---@param top roost.simple.Resource
---@param ... fun(plan: roost.Plan, top: roost.Resource): roost.simple.Tie[]
---@return roost.simple.Resource[]
function colocated.reach(plan, top, ...)
  if not plan.hooks then
    return { top }
  end
  local found, seen = { top }, { [top] = true }
  for _, member in ipairs(found) do
    for _, ties in ipairs({ ... }) do
      for _, tie in ipairs(ties(plan, member)) do
        if not seen[tie.top] then
          seen[tie.top] = true
          table.insert(found, tie.top)
        end
      end
    end
  end
  return found
end

--- The order among what is placed together. Unlike in that of the turns, what runs goes before a higher priority.
---@param a roost.Resource
---@param b roost.Resource
---@return boolean
function colocated.is_weighed_before(a, b)
  if (a.active[1] == nil) ~= (b.active[1] == nil) then
    return a.active[1] ~= nil
  elseif a.priority ~= b.priority then
    return a.priority > b.priority
  end
  return a.position < b.position
end

--- A resource and all that are placed together with it, each leader before its followers.
---@param plan roost.Plan
---@param top roost.simple.Resource
---@return roost.simple.Resource[]
function colocated.placed_together(plan, top)
  local members = colocated.reach(plan, top, colocated.leaders, colocated.followers)
  if not members[2] then
    return members
  end
  table.sort(members, colocated.is_weighed_before)
  local ordered, seen = {}, {}
  local function visit(member)
    if not seen[member] then
      seen[member] = true
      for _, tie in ipairs(colocated.leaders(plan, member)) do
        visit(tie.top)
      end
      table.insert(ordered, member)
    end
  end
  for _, member in ipairs(members) do
    visit(member)
  end
  return ordered
end

--- A leader is worth as much as any that cannot run without it.
---@param plan roost.Plan
---@param top roost.simple.Resource
---@return integer
function colocated.priority(plan, top)
  local highest = -INFINITY
  for _, member in ipairs(colocated.reach(plan, top, colocated.followers)) do
    highest = math.max(highest, member.priority)
  end
  return highest
end

--- Whether a resource is worth more than each one that runs and is placed together with it.
---@param plan roost.simple.Plan
---@param top roost.simple.Resource
---@return boolean
function colocated.outranks_what_runs(plan, top)
  local priority = colocated.priority(plan, top)
  if priority <= plan.lowest_priority then
    return false
  end
  for _, member in ipairs(colocated.reach(plan, top, colocated.leaders, colocated.followers)) do
    if member.active[1] and member.priority >= priority then
      return false
    end
  end
  return true
end

return colocated
