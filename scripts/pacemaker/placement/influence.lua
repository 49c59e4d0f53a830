--- Influence: before a primary is placed, the scores of its dependents, and of theirs, are added to its own.
--- A resource that is reached by two routes counts twice, and a sum depends on the row so far, so none is cached.
local colocation_lists = require("roost.pacemaker.placement.colocation_lists")
local core = require("roost.core")
local limits = require("roost.pacemaker.limits")
local same_place = require("roost.pacemaker.placement.same_place")

local influence = {}

--- A group's locations give its later members only 0. When a constraint names such a member, the real scores count.
---@param member roost.pacemaker.Resource
---@param colocation roost.Colocation
---@return roost.Row
local function with_group_locations(member, colocation)
  local group, row = member.parent, member.row
  local is_named = colocation.element and colocation.dependent == member
  if is_named and group and group.kind == "group" and group.children[1] ~= member and group.placement.locations[1] then
    row = row:copy()
    for _, location in ipairs(group.placement.locations) do
      if not location.role or location.role == member.placement.next_role then
        row:add_row(location.scores, location)
      end
    end
  end
  return row
end

--- If a dependent must keep away and has just one node, its bans count as reasons for the primary to move.
---@param colocation roost.Colocation
---@return roost.Score|false  the stickiness that such a reason has to beat
local function eviction_limit(colocation)
  return colocation.has_influence
    and colocation.dependent.row:nodes(0):count() == 1
    and colocation.primary.definition.stickiness
end

---@param plan roost.pacemaker.Plan
---@param source roost.pacemaker.Resource
---@param depth integer
local function refuse_past_limits(plan, source, depth)
  local element = source.definition.element
  limits.check(plan.config, depth, limits.chain, "colocations in one chain", element)
  limits.check(plan.config, math.huge, limits.route_visits, "steps along routes through the colocations", element)
end

--- The colocations by which a resource was reached, from the last back to the first.
---@class roost.Route
---@field colocation roost.Colocation
---@field before? roost.Route

--- Notes the route to a source, and gives the cause for adding its scores.
---@param trail table<integer, roost.Route>
---@param depth integer
---@param source roost.pacemaker.Resource
---@param colocation roost.Colocation
---@return roost.Cause
local function extend(trail, depth, source, colocation)
  trail[depth] = { colocation = colocation, before = trail[depth - 1] }
  return { kind = "dependent", resource = source, detail = colocation, route = trail[depth] }
end

--- Whether a row leaves a node or, if some nodes are taken apart, which of those it leaves.
---@param row roost.Row
---@param usable roost.Set
---@param apart? roost.Set
---@return boolean|roost.Set
local function viability(row, usable, apart)
  if not apart then
    return row:viable(usable)
  end
  local open = row:nodes(0) & usable & apart
  return open:count() > 0 and open
end

--- Makes a plan's function that adds scores. It is the hottest code of a plan, so what it needs is kept in upvalues.
---@param plan roost.pacemaker.Plan
function influence.adder(plan)
  local on, usable, partitions = plan.switches, plan.usable, plan.partitions
  local trail = plan.journal and {} or nil ---@type table<integer, roost.Route>?
  plan.placement.trail = trail
  local multiplies, carries_locations = on.factors_multiply, on.members_carry_locations
  local sees_hosts = on.host_values and plan.status.has_guests
  local blend = plan.placement.spare.blend
  local visits_left, deepest = limits.route_visits, limits.chain
  local row, target, gentle, backward ---@type roost.Row, roost.pacemaker.Resource, boolean?, boolean?
  local side ---@type roost.Side

  ---@param source roost.pacemaker.Resource
  ---@param colocation roost.Colocation
  ---@param factor number
  ---@param tentative boolean
  ---@param depth integer
  ---@param apart? roost.Set  those of the nodes taken apart that have come this far
  local function visit(source, colocation, factor, tentative, depth, apart)
    local placement = source.placement
    if placement.on_path then
      return
    end
    visits_left = visits_left - 1
    if visits_left < 0 or depth > deepest then
      refuse_past_limits(plan, source, depth)
    end
    placement.on_path = true
    local kind = source.kind
    local onward = source -- whose colocations are followed next
    local viable = false ---@type boolean|roost.Set
    if kind ~= "group" or not (source.children[1] or on.plain_group_dependents) then
      local from = partitions[colocation.attribute]
      local to = from
      if sees_hosts or not from then
        from = same_place.partition(plan, colocation.attribute, source)
        to = same_place.partition(plan, colocation.attribute, target)
      end
      local scores = source.row
      if carries_locations and source.parent then
        scores = with_group_locations(source, colocation)
      end
      local limit = factor < 0 and on.double_negatives and eviction_limit(colocation)
      if apart then
        viable = row:blend_apart(scores, factor, usable, from, to, tentative, gentle, limit, apart)
      else
        local cause = trail and extend(trail, depth, source, colocation)
        viable = blend(row, scores, factor, usable, from, to, tentative, gentle, limit, cause)
      end
    elseif source.children[1] then
      if trail then
        trail[depth] = trail[depth - 1] -- the member is reached by the group's colocation
      end
      visit(source.children[1], colocation, factor, tentative, depth + 1, apart)
      if not on.effective_lists then -- on to the last member's dependents, for a second time
        viable = viability(row, usable, apart)
        if trail then
          trail[depth] = { colocation = colocation, before = trail[depth - 1] }
        end
        if not backward then
          onward = source.children[#source.children]
        end
        if viable or not tentative then
          row:rehash()
        end
      end
    end
    if viable then
      apart = apart and viable --[[@as roost.Set?]]
      local further = placement[side]
      if kind ~= "primitive" or source.parent then
        further = colocation_lists.of(plan, onward, side)
      end
      for i = 1, #further do
        local next_one = further[i]
        if backward or next_one.has_influence then
          local share = next_one.factor
          if factor ~= 1 then
            if multiplies then
              share = core.factor(next_one.score, factor)
            elseif factor < 0 then
              share = -share
            end
          end
          visit(backward and next_one.primary or next_one.dependent, next_one, share, true, depth + 1, apart)
        end
      end
    end
    if gentle and (viable or not tentative) then
      row:release()
    end
    placement.on_path = false
  end

  local allowance = limits.route_visits_per_colocation
  --- Adds the scores of `source`, reached through `colocation`, to a row that stands for that of `owner`.
  ---@param into roost.Row
  ---@param owner roost.pacemaker.Resource
  ---@param source roost.pacemaker.Resource
  ---@param colocation roost.Colocation
  ---@param tentative boolean  give up if that leaves no node
  ---@param is_gentle? boolean  make no score of 0 or more negative
  ---@param is_backward? boolean  go on to primaries, not to dependents
  ---@param apart? roost.Set  treat each of these nodes as if the row had no other
  return function(into, owner, source, colocation, tentative, is_gentle, is_backward, apart)
    row, target, gentle, backward = into, owner, is_gentle, is_backward
    side = is_backward and "primaries" or "dependents"
    visits_left = visits_left + allowance
    visit(source, colocation, colocation.factor, tentative, 1, apart)
  end
end

--- Adds the scores of one end of a colocation to a resource's own row. A loop that leads back to the resource sees
--- the row as it was. For a group, the oldest releases add its first member's scores and then its own dependents'.
---@param plan roost.pacemaker.Plan
---@param target roost.pacemaker.Resource
---@param source roost.pacemaker.Resource
---@param colocation roost.Colocation
---@param tentative boolean
---@param gentle? boolean
function influence.add(plan, target, source, colocation, tentative, gentle)
  local placement = plan.placement
  local row, add_scores = placement.spare, placement.add_scores --[[@as function]]
  row:assign(target.row)
  if source.kind ~= "group" or plan.switches.plain_group_dependents then
    add_scores(row, target, source, colocation, tentative, gentle)
  elseif source.children[1] and not source.placement.on_path then
    source.placement.on_path = true
    add_scores(row, target, source.children[1], colocation, tentative, gentle)
    local trail = placement.trail
    if trail then
      trail[0] = { colocation = colocation } -- the routes to the group's dependents begin here
    end
    for _, next_one in ipairs(source.placement.dependents) do
      add_scores(row, target, next_one.dependent, next_one, tentative, gentle)
    end
    if trail then
      trail[0] = nil
    end
    source.placement.on_path = false
  end
  target.row:assign(row)
end

--- Adds a dependent's scores, if its colocation has influence. That never takes a node from a clone.
---@param plan roost.pacemaker.Plan
---@param target roost.pacemaker.Resource
---@param colocation roost.Colocation
function influence.add_dependent(plan, target, colocation)
  if colocation.has_influence then
    influence.add(plan, target, colocation.dependent, colocation, true, target.kind == "clone")
  end
end

return influence
