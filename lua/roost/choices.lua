--- With the journal on, a record of each choice of a node: its turn, what settled it, and how full the nodes were.
local list = require("roost.list")

---@class roost.Choice
---@field turn integer  its place in the order of placing
---@field mark integer  of the primitive's row
---@field cause roost.Cause  what settled it, other than the scores
---@field ties? table<string, roost.Set>  the nodes with the same score, by the rule that each lost by

--- How full a node is.
---@class roost.Fill
---@field left roost.Amounts
---@field load integer

--- A primitive's coming to a node or leaving it, and how full the node was just before.
---@class roost.Passage: roost.Fill
---@field turn integer
---@field primitive roost.Resource
---@field leaves boolean

---@class roost.Choices
---@field turn integer  that of the next choice
---@field private plan roost.Plan
---@field private passages table<roost.Node, roost.Passage[]>
local Choices = {}
Choices.__index = Choices

---@param plan roost.Plan
---@return roost.Choices
function Choices.new(plan)
  return setmetatable({ plan = plan, turn = 1, passages = {} }, Choices)
end

--- Takes a turn, in which a primitive comes to a node or leaves it. Call it before the room changes hands.
---@param primitive roost.Resource
---@param node roost.Node?
---@param leaves boolean
function Choices:pass(primitive, node, leaves)
  local capacity = self.plan.capacity
  if node then
    local passage = {
      turn = self.turn,
      primitive = primitive,
      leaves = leaves,
      left = capacity:left(node),
      load = capacity:load(node),
    }
    self.passages[node] = self.passages[node] or {}
    table.insert(self.passages[node], passage)
  end
  self.turn = self.turn + 1
end

--- Records that a primitive has got its `node`, or none. Call it before the room is taken.
---@param primitive roost.Resource
---@param cause? roost.Cause
---@param ties? table<string, roost.Set>
function Choices:add(primitive, cause, ties)
  primitive.choice = { turn = self.turn, mark = primitive.row:mark(), cause = cause, ties = ties }
  self:pass(primitive, primitive.node, false)
end

--- Records that a primitive is about to lose its `node` again. Call it before the room is given back.
---@param primitive roost.Resource
function Choices:undo(primitive)
  self:pass(primitive, primitive.node, true)
end

--- How full a node was when a turn began.
---@param node roost.Node
---@param turn integer
---@return roost.Fill
function Choices:fill(node, turn)
  local next_passage = list.first(self.passages[node] or list.NONE, function(passage)
    return passage.turn >= turn
  end)
  return next_passage or { left = self.plan.capacity:left(node), load = self.plan.capacity:load(node) }
end

--- The primitives that a node had when a turn began.
---@param node roost.Node
---@param turn integer
---@return roost.Resource[]
function Choices:occupants(node, turn)
  local occupants = {}
  for _, passage in ipairs(self.passages[node] or list.NONE) do
    if passage.turn >= turn then
      break
    elseif passage.leaves then
      table.remove(occupants, list.find(occupants, passage.primitive))
    else
      table.insert(occupants, passage.primitive)
    end
  end
  return occupants
end

return Choices
