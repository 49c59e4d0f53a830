--- Puts the load of the bystanders on the nodes of an excerpt, each in its turn, so that ties fall as in the whole.
local dispatch = require("roost.pacemaker.placement.dispatch")
local turns = require("roost.pacemaker.recovery.turns")

local loads = {}

---@param plan roost.pacemaker.Plan  of the excerpt
---@param primitive roost.pacemaker.Resource  at rest
local function add_load(plan, primitive)
  local node = plan.space_nodes[primitive.node.index]
  if plan.journal then
    plan.choices:pass(primitive, node, false)
  end
  plan.capacity:take(node, primitive.needs)
end

--- Adds the load of the bases that the whole would place along with a resource: those that it follows, or itself.
--- That load is the same on every node and breaks no tie, so only a plan with the journal needs it, for its reasons.
---@param loss roost.NodeLoss
---@param plan roost.pacemaker.Plan  of the excerpt
---@param resource roost.pacemaker.Resource  at rest
local function add_bases(loss, plan, resource)
  if loss.is_counted[resource] then
    return
  end
  loss.is_counted[resource] = true
  local family_with = loss.survey.family_with
  for _, colocation in ipairs(resource.constraints.primaries) do
    if family_with[colocation.primary.top.id].is_base then
      add_bases(loss, plan, colocation.primary)
    end
  end
  if resource.parent then
    add_bases(loss, plan, resource.parent)
  elseif loss.is_kept[resource] then
    dispatch.place(plan, plan.by_id[resource.id])
  elseif family_with[resource.id].is_base then
    for _, instance in ipairs(resource.children) do
      if instance.node then
        add_load(plan, instance)
      end
    end
  end
end

--- Gives a bystander its turn.
---@param loss roost.NodeLoss
---@param plan roost.pacemaker.Plan  of the excerpt
---@param top roost.pacemaker.Resource  at rest
local function take_turn(loss, plan, top)
  local placed = loss.survey.placed_for[top]
  for _, primitive in ipairs(placed) do
    add_load(plan, primitive)
  end
  if plan.journal then
    add_bases(loss, plan, top)
    for _, primitive in ipairs(placed) do
      add_bases(loss, plan, primitive)
    end
  end
end

--- Lets the bystanders have their turns, up to the one given.
---@param loss roost.NodeLoss
---@param plan roost.pacemaker.Plan  of the excerpt
---@param last integer
local function advance(loss, plan, last)
  for turn = loss.turns_taken + 1, last do
    local top = loss.order[turn]
    if not loss.is_kept[top] then
      take_turn(loss, plan, top)
    end
    loss.turns_taken = turn
  end
end

--- For the plans of an excerpt.
---@param loss roost.NodeLoss
---@return roost.Observer
function loads.observer(loss)
  local turn_of = {} ---@type table<string, integer>
  return {
    sorted = loss.survey.room and turns.sorter(loss),
    begin = function()
      loss.turns_taken, loss.is_counted = 0, {}
      for turn, top in ipairs(loss.order) do
        if loss.is_kept[top] then
          turn_of[top.id] = turn
        end
      end
    end,
    assigned = function(plan, primitive) -- the excerpt may lack the lower clones of a base
      local top = plan.journal and primitive.top
      if top and loss.survey.family_with[top.id].is_base then
        add_bases(loss, plan --[[@as roost.pacemaker.Plan]], loss.survey.rest.plan.by_id[top.id])
      end
    end,
    reached = function(plan, top)
      advance(loss, plan --[[@as roost.pacemaker.Plan]], turn_of[top.id] - 1)
    end,
  }
end

--- Adds the bystanders whose turns come after all of the excerpt's.
---@param loss roost.NodeLoss
---@param plan roost.pacemaker.Plan
function loads.finish(loss, plan)
  advance(loss, plan, #loss.order)
end

return loads
