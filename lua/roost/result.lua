--- A result says what runs where once the cluster has acted on a plan.
local result = {}

--- A primitive on one node.
---@class roost.Copy
---@field node roost.Node
---@field role string
---@field unknown? true  its node is out of reach, so it may or may not run there

---@class roost.Fate
---@field resource roost.Resource
---@field before roost.Copy[]
---@field after roost.Copy[]
---@field node? roost.Node  of the first copy afterwards whose state is known
---@field role string  of that copy. Without one, Stopped or Unknown
---@field change? "start"|"stop"|"move"|"migrate"|"restart"|"recover"|"promote"|"demote"

---@class roost.Result
---@field plan roost.Plan
---@field resources roost.Fate[]  one for each primitive or instance
---@field fates table<roost.Resource, roost.Fate>
---@field fenced { node: roost.Node, action: string }[]

---@param active roost.Node[]
---@param node roost.Node?
---@return "start"|"stop"|"move"|nil
local function change_of(active, node)
  if not active[1] then
    return node and "start"
  elseif not node then
    return "stop"
  elseif active[1] ~= node then
    return "move"
  end
end

---@param primitive roost.Resource
---@return roost.Fate
local function fate_of(primitive)
  local active = primitive.active or {} -- a profile need not know what runs now
  local change = change_of(active, primitive.node)
  local fate = { resource = primitive, before = {}, after = {}, role = "Stopped", change = change }
  for i, node in ipairs(active) do
    fate.before[i] = { node = node, role = "Started" }
  end
  if primitive.node then
    fate.node, fate.role = primitive.node, "Started"
    fate.after[1] = { node = primitive.node, role = "Started" }
  end
  return fate
end

--- The result under a profile that has no outcome of its own: each primitive runs where it was put.
---@param plan roost.Plan
---@return roost.Result
function result.as_assigned(plan)
  local resources, fates = {}, {}
  for i, primitive in ipairs(plan:primitives()) do
    resources[i] = fate_of(primitive)
    fates[primitive] = resources[i]
  end
  return { plan = plan, resources = resources, fates = fates, fenced = {}, unfenced = {} }
end

return result
