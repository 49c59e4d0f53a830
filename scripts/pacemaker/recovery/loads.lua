--- Puts the load of the bystanders on the nodes of an excerpt, each in its turn, so that ties fall as in the whole.
local turns = require("roost.pacemaker.recovery.turns")

local loads = {}

--- Lets the bystanders have their turns, up to one of the excerpt's.
---@param loss roost.NodeLoss
---@param plan roost.Plan  of the excerpt
---@param last integer
local function pass(loss, plan, last)
  local order, placed_for = loss.order, loss.survey.placed_for
  for turn = loss.passed + 1, last do
    if not loss.is_kept[order[turn]] then
      for _, primitive in ipairs(placed_for[order[turn]]) do
        local node = plan.space_nodes[primitive.node.index]
        if plan.journal then
          plan.choices:pass(primitive, node, false)
        end
        plan.capacity:take(node, primitive.needs)
      end
    end
    loss.passed = turn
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
      loss.passed = 0
      for turn, top in ipairs(loss.order) do
        if loss.is_kept[top] then
          turn_of[top.id] = turn
        end
      end
    end,
    reached = function(plan, top)
      pass(loss, plan, turn_of[top.id] - 1)
    end,
  }
end

--- Adds the bystanders whose turns come after all of the excerpt's.
---@param loss roost.NodeLoss
---@param plan roost.Plan
function loads.finish(loss, plan)
  pass(loss, plan, #loss.order)
end

return loads
