--- Folding: before a primary is placed, the wishes of its dependents, and of theirs, are added to its scores.
--- A resource that is reached by two routes counts twice, and a step depends on the row so far, so none can be cached.
local core = require("roost.core")
local limits = require("roost.pacemaker.limits")
local list = require("roost.list")
local lists = require("roost.pacemaker.placement.lists")
local pairing = require("roost.pacemaker.constraints.pairing")
local places = require("roost.pacemaker.placement.places")

local fold = {}

--- One row that things are being folded into.
---@class roost.Walk
---@field plan roost.Plan
---@field row roost.Row
---@field target roost.Resource  whose row it stands for
---@field gentle? boolean  a score of 0 or more is not made negative
---@field backward? boolean  go on to primaries, not to dependents

---@class (partial) roost.Plan
---@field fold_steps integer  how many more are allowed
---@field walk roost.Walk  used again for each draw

--- A later member has only 0s of its group's locations, so a constraint on it sees the real ones this way.
---@param member roost.Resource
---@return roost.Row
local function with_group_locations(member)
  local group, row = member.parent, member.row
  if group and group.kind == "group" and group.children[1] ~= member and group.locations[1] then
    row = row:copy()
    for _, entry in ipairs(group.locations) do
      if not entry.role or entry.role == member.next_role then
        row:add_row(entry.scores, entry)
      end
    end
  end
  return row
end

--- Adds one resource's own scores to the row, and returns whether the result has a node left.
---@param walk roost.Walk
---@param source roost.Resource
---@param pair roost.Pair
---@param factor number
---@param tentative boolean
---@return boolean
local function blend(walk, source, pair, factor, tentative)
  local plan = walk.plan
  local on, scores, from = plan.switches, source.row, plan.partitions[pair.attribute]
  local to = from
  if not from or plan.has_guests then
    from, to = places.of(plan, pair.attribute, source), places.of(plan, pair.attribute, walk.target)
  end
  if source.parent and on.members_carry_locations and pair.element and pair.dependent == source then
    scores = with_group_locations(source)
  end
  -- A dependent that must keep away, and has just one node, turns its bans into reasons for the primary to move.
  local limit = factor < 0
    and on.double_negatives
    and pair.pulls
    and pair.dependent.row:nodes(0):count() == 1
    and pair.primary.stickiness
  local cause = plan.journal and plan:cause("dependent", source, pair)
  return walk.row:blend(scores, factor, plan.usable, from, to, tentative, walk.gentle, limit, cause)
end

---@param plan roost.Plan
---@param source roost.Resource
---@param depth integer
local function refuse(plan, source, depth)
  limits.check(plan.config, depth, limits.chain, "colocations in one chain", source.element)
  limits.check(plan.config, math.huge, limits.fold_steps, "steps along routes through the colocations", source.element)
end

--- Folds `source`, reached through `pair`, into the walk's row. If that leaves no node, a tentative fold is given up.
---@param walk roost.Walk
---@param source roost.Resource
---@param pair roost.Pair
---@param factor number
---@param tentative boolean
---@param depth integer
local function step(walk, source, pair, factor, tentative, depth)
  if source.on_path then
    return
  end
  local plan, onward, viable = walk.plan, source, false
  local on, backward = plan.switches, walk.backward
  plan.fold_steps = plan.fold_steps - 1
  if plan.fold_steps < 0 or depth > limits.chain then
    refuse(plan, source, depth)
  end
  source.on_path = true
  if source.kind ~= "group" or not (source.children[1] or on.groups_pull_plainly) then
    viable = blend(walk, source, pair, factor, tentative)
  elseif source.children[1] then
    step(walk, source.children[1], pair, factor, tentative, depth + 1)
    if not on.effective_lists then -- the last member's dependents, which the chain of members has reached already
      viable, onward = walk.row:viable(plan.usable), backward and source or source.children[#source.children]
      if viable or not tentative then
        walk.row:rehash()
      end
    end
  end
  if viable then
    local further = onward.dependents
    if backward or onward.parent or onward.kind ~= "primitive" then
      further = lists.of(plan, onward, backward and "primaries" or "dependents")
    end
    for i = 1, #further do
      local link = further[i]
      if backward or link.pulls then
        local share = link.factor
        if factor ~= 1 then
          share = on.factors_multiply and core.factor(link.score, factor) or factor < 0 and -share or share
        end
        step(walk, backward and link.primary or link.dependent, link, share, true, depth + 1)
      end
    end
  end
  if walk.gentle and (viable or not tentative) then
    walk.row:release()
  end
  source.on_path = false
end

--- Folds one end of a pair into a row of the caller's.
---@param walk roost.Walk
---@param source roost.Resource
---@param pair roost.Pair
---@param tentative boolean
function fold.into(walk, source, pair, tentative)
  walk.plan.fold_steps = walk.plan.fold_steps + limits.fold_steps_per_pull
  step(walk, source, pair, pair.factor, tentative, 1)
end

--- The oldest releases treat a group at the near end differently: its first member, and then its own dependents.
---@param walk roost.Walk
---@param group roost.Resource
---@param pair roost.Pair
---@param tentative boolean
local function draw_group(walk, group, pair, tentative)
  if group.children[1] and not group.on_path then
    group.on_path = true
    fold.into(walk, group.children[1], pair, tentative)
    for _, link in ipairs(group.dependents) do
      fold.into(walk, link.dependent, link, tentative)
    end
    group.on_path = false
  end
end

--- Folds one end of a pair into a resource's own row. A loop that leads back to it sees the row as it was.
---@param plan roost.Plan
---@param target roost.Resource
---@param source roost.Resource
---@param pair roost.Pair
---@param tentative boolean
---@param gentle? boolean
function fold.draw(plan, target, source, pair, tentative, gentle)
  local walk = plan.walk
  walk.target, walk.gentle = target, gentle
  walk.row:assign(target.row)
  if source.kind == "group" and not plan.switches.groups_pull_plainly then
    draw_group(walk, source, pair, tentative)
  else
    fold.into(walk, source, pair, tentative)
  end
  target.row:assign(walk.row)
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
  local walk = { plan = plan, row = plan.space:row(), target = instance }
  walk.row:put(node, node.base)
  for _, pair in ipairs(pairs_of("primaries")) do
    fold.into(walk, pair.primary, pair, false)
  end
  walk.gentle = true
  for _, pair in ipairs(pairs_of("dependents")) do
    if pairing.has_influence(plan.switches, pair, instance) then
      fold.into(walk, pair.dependent, pair, false)
    end
  end
  return walk.row:get(node) --[[@as roost.Score]]
end

return fold
