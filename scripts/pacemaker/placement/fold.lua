--- Folding: before a primary is placed, the wishes of its dependents, and of theirs, are added to its scores.
--- A resource that is reached by two routes counts twice, and a step depends on the row so far, so none can be cached.
local core = require("roost.core")
local limits = require("roost.pacemaker.limits")
local list = require("roost.list")
local lists = require("roost.pacemaker.placement.lists")
local pairing = require("roost.pacemaker.constraints.pairing")
local places = require("roost.pacemaker.placement.places")

local fold = {}

---@class (partial) roost.Plan
---@field fold function  from `fold.for_plan`

--- A later member has only 0s of its group's locations, so a constraint on it sees the real ones this way.
---@param member roost.Resource
---@param pair roost.Pair
---@return roost.Row
local function with_group_locations(member, pair)
  local group, row = member.parent, member.row
  local is_named = pair.element and pair.dependent == member
  if is_named and group and group.kind == "group" and group.children[1] ~= member and group.locations[1] then
    row = row:copy()
    for _, entry in ipairs(group.locations) do
      if not entry.role or entry.role == member.next_role then
        row:add_row(entry.scores, entry)
      end
    end
  end
  return row
end

--- A dependent that must keep away, and has just one node, turns its bans into reasons for the primary to move.
---@param pair roost.Pair
---@return roost.Score|false  what such a reason has to beat
local function eviction_limit(pair)
  return pair.pulls and pair.dependent.row:nodes(0):count() == 1 and pair.primary.stickiness
end

---@param plan roost.Plan
---@param source roost.Resource
---@param depth integer
local function refuse(plan, source, depth)
  limits.check(plan.config, depth, limits.chain, "colocations in one chain", source.element)
  limits.check(plan.config, math.huge, limits.fold_steps, "steps along routes through the colocations", source.element)
end

--- Makes a plan's function for folding. It is the hottest code of a plan, so what it needs is kept in upvalues.
---@param plan roost.Plan
function fold.for_plan(plan)
  local on, usable, partitions, journal = plan.switches, plan.usable, plan.partitions, plan.journal
  local multiplies, carries_locations = on.factors_multiply, on.members_carry_locations
  local sees_hosts = on.host_values and plan.has_guests
  local blend, steps_left, deepest = plan.spare.blend, limits.fold_steps, limits.chain
  local row, target, gentle, backward ---@type roost.Row, roost.Resource, boolean?, boolean?

  ---@param source roost.Resource
  ---@param pair roost.Pair
  ---@param factor number
  ---@param tentative boolean
  ---@param depth integer
  local function step(source, pair, factor, tentative, depth)
    if source.on_path then
      return
    end
    steps_left = steps_left - 1
    if steps_left < 0 or depth > deepest then
      refuse(plan, source, depth)
    end
    source.on_path = true
    local kind, onward, viable = source.kind, source, false
    if kind ~= "group" or not (source.children[1] or on.plain_group_dependents) then
      local from = partitions[pair.attribute]
      local to = from
      if sees_hosts or not from then
        from, to = places.of(plan, pair.attribute, source), places.of(plan, pair.attribute, target)
      end
      local scores = carries_locations and source.parent and with_group_locations(source, pair) or source.row
      local limit = factor < 0 and on.double_negatives and eviction_limit(pair)
      local cause = journal and plan:cause("dependent", source, pair)
      viable = blend(row, scores, factor, usable, from, to, tentative, gentle, limit, cause)
    elseif source.children[1] then
      step(source.children[1], pair, factor, tentative, depth + 1)
      if not on.effective_lists then -- on to the last member's dependents, for a second time
        viable, onward = row:viable(usable), backward and source or source.children[#source.children]
        if viable or not tentative then
          row:rehash()
        end
      end
    end
    if viable then
      local side = backward and "primaries" or "dependents"
      local further = kind == "primitive" and not source.parent and source[side] or lists.of(plan, onward, side)
      for i = 1, #further do
        local link = further[i]
        if backward or link.pulls then
          local share = link.factor
          if factor ~= 1 then
            share = multiplies and core.factor(link.score, factor) or factor < 0 and -share or share
          end
          step(backward and link.primary or link.dependent, link, share, true, depth + 1)
        end
      end
    end
    if gentle and (viable or not tentative) then
      row:release()
    end
    source.on_path = false
  end

  local allowance = limits.fold_steps_per_pull
  --- Folds `source`, reached through `pair`, into a row that stands for that of `owner`.
  ---@param into roost.Row
  ---@param owner roost.Resource
  ---@param source roost.Resource
  ---@param pair roost.Pair
  ---@param tentative boolean  give up if that leaves no node
  ---@param is_gentle? boolean  make no score of 0 or more negative
  ---@param is_backward? boolean  go on to primaries, not to dependents
  return function(into, owner, source, pair, tentative, is_gentle, is_backward)
    row, target, gentle, backward, steps_left = into, owner, is_gentle, is_backward, steps_left + allowance
    step(source, pair, pair.factor, tentative, 1)
  end
end

--- Folds one end of a pair into a resource's own row. A loop that leads back to it sees the row as it was.
--- The oldest releases treat a group at this near end differently: its first member, and then its own dependents.
---@param plan roost.Plan
---@param target roost.Resource
---@param source roost.Resource
---@param pair roost.Pair
---@param tentative boolean
---@param gentle? boolean
function fold.draw(plan, target, source, pair, tentative, gentle)
  local row = plan.spare
  row:assign(target.row)
  if source.kind ~= "group" or plan.switches.plain_group_dependents then
    plan.fold(row, target, source, pair, tentative, gentle)
  elseif source.children[1] and not source.on_path then
    source.on_path = true
    plan.fold(row, target, source.children[1], pair, tentative, gentle)
    for _, link in ipairs(source.dependents) do
      plan.fold(row, target, link.dependent, link, tentative, gentle)
    end
    source.on_path = false
  end
  target.row:assign(row)
end

--- Gives a pair's dependent its say, if it has one. It never takes a node from a clone.
---@param plan roost.Plan
---@param target roost.Resource
---@param pair roost.Pair
function fold.pull(plan, target, pair)
  if pair.pulls then
    fold.draw(plan, target, pair.dependent, pair, true, target.kind == "clone")
  end
end

--- How much an instance's colocations make its current node worth.
---@param plan roost.Plan
---@param instance roost.Resource
---@param node roost.Node
---@param with_zero boolean  count the pairs of score 0
---@return roost.Score
function fold.attraction(plan, instance, node, with_zero)
  local function pairs_of(side)
    if plan.switches.whole_inheritance then
      return lists.of(plan, instance, side)
    end
    return with_zero and (instance.parent.with_zero or list.NONE)[side] or instance.parent[side]
  end
  local row, dependents, on = plan.space:row(), pairs_of("dependents"), plan.switches
  row:put(node, node.base)
  for _, pair in ipairs(pairs_of("primaries")) do
    plan.fold(row, instance, pair.primary, pair, false)
  end
  for i = 1, #dependents do
    local pair = dependents[i]
    if pairing.has_influence(on, pair, instance) then
      plan.fold(row, instance, pair.dependent, pair, false, true)
    end
  end
  return row:get(node) --[[@as roost.Score]]
end

return fold
