--- One choice of a node, for a primitive or a group: filter, score, choose.
local INFINITY = require("roost").INFINITY
local colocated = require("roost.simple.colocated")
local colocation = require("roost.simple.colocation")
local keys = require("roost.simple.keys")
local lots = require("roost.simple.lots")

local choice = {}

local LEAST_OPEN = 1 - INFINITY

--- How the nodes stand for a lot.
---@class roost.simple.Weighing
---@field row roost.Row
---@field needs roost.Amounts  with those of the followers that are to share its node
---@field allowed roost.Set  the nodes that it could have if others made way
---@field has_room boolean  one of those has the room
---@field homes? roost.Set  where it would be with a follower that runs

--- Closes the nodes that have their share of a clone.
---@param plan roost.Plan
---@param row roost.Row
---@param clone roost.Resource
local function limit(plan, row, clone)
  local counts, most, full = {}, lots.per_node(clone), plan.space:set()
  for _, instance in ipairs(clone.children) do
    local node = instance.node
    if not node and instance.kind == "group" then
      node = plan:node_of(instance)
    end
    if node then
      counts[node] = (counts[node] or 0) + 1
      if counts[node] >= most then
        full:add(node)
      end
    end
  end
  if most == 0 then
    full = plan.usable
  end
  row:ban(full, plan:cause("node-limit", clone))
end

--- Closes the nodes where the members of a group would break a constraint together, though none does alone.
---@param plan roost.Plan
---@param row roost.Row
---@param lot roost.Resource[]
local function ban_clashes(plan, row, lot)
  for _, node in ipairs(row:nodes(LEAST_OPEN):nodes()) do
    local clash = lots.clash_on(plan, lot, node)
    if clash then
      local cause = ("%s %s refuses the members of %s together"):format(clash.kind, clash.policy, lot[1].parent.name)
      row:ban(plan.space:set({ node }), cause)
    end
  end
end

--- Adds a follower's best scores to its leader's, unless that would leave the leader no node.
---@param plan roost.Plan
---@param leader roost.simple.Weighing
---@param follower roost.simple.Weighing
---@param tie roost.simple.Tie
local function carry(plan, leader, follower, tie)
  local row, needs, attribute = leader.row:copy(), leader.needs, tie.colocation.attribute
  local cause = { kind = "follower", id = tie.colocation.id, resource = tie.top }
  local home = tie.top.active[1]
  local homes = plan.space:set({ home })
  if attribute then
    local domains = colocation.domains(plan, attribute)
    row:blend(follower.row, 1, follower.row:nodes(), domains, domains, false, false, false, cause)
    if home then
      homes = domains:peers_of(home)
    end
  else
    local total = lots.sum(needs, follower.needs)
    if not total then
      return
    end
    needs = total
    row:add_row(follower.row, cause)
    row:restrict(plan.capacity:fitting(needs), cause)
  end
  if row:nodes(LEAST_OPEN):count() > 0 then
    leader.row:assign(row)
    leader.needs = needs
    if home and not leader.homes then
      leader.homes = homes
    end
  end
end

local weigh

--- The followers that have a say in where a leader goes. One that does not run can make a leader move only if it
--- outranks all that would have to.
---@param plan roost.simple.Plan
---@param leader roost.simple.Resource
---@param seen table<roost.Resource, true>
---@param stays boolean  the leader could stay where it runs
---@return { [1]: roost.simple.Weighing, [2]: roost.simple.Tie }[]
local function weigh_followers(plan, leader, seen, stays)
  local ties, weighed = colocated.followers(plan, leader), {}
  table.sort(ties, function(a, b)
    return colocated.is_weighed_before(a.top, b.top)
  end)
  for _, tie in ipairs(ties) do
    local follower = tie.top
    local has_say = follower.active[1] or not stays or colocated.outranks_what_runs(plan, follower)
    if has_say and follower.kind ~= "clone" and not seen[follower] then
      seen[follower] = true
      local lot, anchor = lots.of(plan, follower)
      if lot[1] and not lot[1].placed then
        table.insert(weighed, { weigh(plan, follower, lot, anchor, lot[1].row:copy(), seen), tie })
      elseif anchor then
        local row = plan.space:row()
        row:put(anchor, 0)
        for _, node in ipairs((plan.usable - plan.space:set({ anchor })):nodes()) do
          row:put(node, -INFINITY)
        end
        table.insert(weighed, 1, { { row = row, needs = {} }, tie })
      end
    end
  end
  return weighed
end

--- Brings into a row all that bears on a lot.
---@param plan roost.simple.Plan
---@param part roost.simple.Resource
---@param lot roost.simple.Resource[]
---@param anchor roost.Node?
---@param row roost.Row  that of the first in the lot, or a copy
---@param seen table<roost.Resource, true>
---@param is_free? boolean  of the ties to its clone
---@return roost.simple.Weighing
function weigh(plan, part, lot, anchor, row, seen, is_free)
  local first, needs = lot[1], lots.needs(lot)
  local stays = first.active[1] ~= nil and not first.unseated
  local followers = {}
  if plan.hooks then
    followers = weigh_followers(plan, lots.top_of(part), seen, stays)
  end

  for i = 2, #lot do
    row:add_row(lot[i].row, plan:cause("member", lot[i], lot[i].row:mark()))
  end
  local parent = first.parent
  while parent do
    if rawget(parent, "row") then
      row:add_row(parent.row, plan:cause("member", parent, parent.row:mark()))
    end
    parent = parent.parent
  end
  row:restrict(plan.usable, plan:cause("unusable", first))
  if anchor then
    row:restrict(plan.space:set({ anchor }), "the rest of its group is elsewhere")
  elseif part.parent and part.parent.kind == "clone" and not is_free then
    limit(plan, row, part.parent)
  end
  local weighing = { row = row, needs = needs, allowed = row:nodes(LEAST_OPEN) }
  row:restrict(plan.capacity:fitting(needs), plan:cause("capacity", first, needs))
  weighing.has_room = row:nodes(LEAST_OPEN):count() > 0
  if plan.hooks then
    plan.hooks.rank(lot, row)
  end
  if lots.can_clash(plan, lot) then
    ban_clashes(plan, row, lot)
  end
  for _, follower in ipairs(followers) do
    carry(plan, weighing, follower[1], follower[2])
  end
  return weighing
end

--- The best open node. A tie goes to a policy's wish, the node where it runs or that it has had, one near a follower,
--- the one with the fewest resources, and the first name.
---@param plan roost.Plan
---@param lot roost.simple.Resource[]
---@param weighing roost.simple.Weighing
---@return roost.Node?
---@return table<string, roost.Set>? ties  the nodes with the same score, by the rule that each has lost by
local function choose(plan, lot, weighing)
  local row, strategy = weighing.row, keys.placement_strategy(plan)
  local tie_breaks = { room = strategy == "balanced", load = strategy ~= "minimal" }
  local chooser = plan.space:chooser(plan.usable, plan.capacity, tie_breaks)
  local best = chooser:best(row)
  if not best or row:get(best) == -INFINITY then
    return nil
  end
  local tied = row:nodes(row:get(best))
  local wish = plan.hooks and plan.hooks.prefer(lot[1], tied)
  if wish then
    return wish, { policy = tied }
  end
  for _, primitive in ipairs(lot) do
    for _, node in ipairs(primitive.active) do
      if tied:has(node) then
        return node, { current = tied }
      end
    end
  end
  local near = weighing.homes and chooser:best(row, nil, tied & weighing.homes)
  if lot[1].last_node and tied:has(lot[1].last_node) then
    return lot[1].last_node, { ["an earlier turn has chosen it"] = tied }
  elseif near then
    return near, { ["a follower runs there"] = tied }
  elseif plan.journal then
    return best, chooser:ties(row, best)
  end
  return best
end

--- Why a primitive has no node, or not the one where it runs.
---@param primitive roost.simple.Resource
---@param weighing roost.simple.Weighing
---@return string?
local function reason_for(primitive, weighing)
  local left = primitive.active[1] and primitive.unseated
  if primitive.node and primitive.node == primitive.active[1] then
    return nil
  elseif primitive.node and primitive.active[1] then
    return left or "its scores, or those of what must run with it, are better there"
  elseif primitive.node then
    return "it is to run, and that is the best node with room"
  end
  local lack = "a constraint or a policy refuses each node that has room"
  if weighing.allowed:count() == 0 then
    lack = "no node is open to it"
  elseif not weighing.has_room then
    lack = "no node that is open to it has room"
  end
  if left then
    return left .. ", and " .. lack
  end
  return lack
end

--- Gives a lot one node, or none. The first member chooses, with the scores of all.
---@param plan roost.simple.Plan
---@param part roost.simple.Resource
---@param lot roost.simple.Resource[]
---@param anchor roost.Node?
---@param is_free? boolean  of the ties to its clone
---@return roost.Node?
local function place(plan, part, lot, anchor, is_free)
  for _, primitive in ipairs(lot) do
    plan:unassign(primitive) -- a user's step may have placed it already
  end
  local first, cause = lot[1], lot[1].put_out
  local unweighed = first.row:copy()
  local weighing = weigh(plan, part, lot, anchor, first.row, { [lots.top_of(part)] = true }, is_free)
  local node, ties = choose(plan, lot, weighing)

  if not node and colocated.priority(plan, lots.top_of(part)) > plan.lowest_priority then
    local freed, victims = require("roost.simple.preemption").make_way(plan, lot, weighing.allowed, unweighed)
    if freed then
      first.taken = { node = freed, cause = "it takes the place of " .. victims .. ", of lower priority" }
      first.row:assign(unweighed)
      weighing = weigh(plan, part, lot, anchor, first.row, { [lots.top_of(part)] = true }, is_free)
      node, ties = choose(plan, lot, weighing)
    end
  end

  if first.taken and first.taken.node == node then
    cause = first.taken.cause
  end

  for i, primitive in ipairs(lot) do
    if i > 1 then
      primitive.row:restrict(plan.space:set({ node }), plan:cause("follows", lot[i - 1]))
      plan:seat(primitive, node, cause)
    else
      plan:seat(primitive, node, cause, ties)
    end
    if not (node and cause) then
      primitive.reason = reason_for(primitive, weighing)
    end
    if node and plan.hooks then
      plan.hooks.placed(primitive, node)
    end
  end
  return node
end

--- Places a primitive or a group that has been lifted. If no node takes a whole group, the members that run go on
--- together, and each of the others joins them if it can.
---@param plan roost.simple.Plan
---@param part roost.simple.Resource
---@param is_free? boolean  of the ties to its clone
function choice.settle(plan, part, is_free)
  local lot, anchor = lots.of(plan, part)
  if not lot[1] then
    return
  end
  local running, new, rows = {}, {}, {}
  if lot[2] and part.active[1] then
    for i, member in ipairs(lot) do
      if member.active[1] then
        table.insert(running, member)
      else
        table.insert(new, member)
      end
      rows[i] = member.row:copy()
    end
  end
  if place(plan, part, lot, anchor, is_free) or not new[1] then
    return
  end
  for i, member in ipairs(lot) do
    member.row = rows[i]
  end
  if running[1] then
    anchor = place(plan, part, running, anchor, is_free)
  end
  for _, member in ipairs(new) do
    if anchor then
      place(plan, part, { member }, anchor, is_free)
    else
      plan:seat(member, nil, "no node takes its group")
    end
  end
end

return choice
