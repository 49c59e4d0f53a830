--- The step `attributes`: warns of those that a constraint reads and nodes lack, since that is mostly a slip.
local kinds = require("roost.simple.kinds")

--- A node has these only while they are set.
local PASSING = { standby = true, maintenance = true }

---@param plan roost.Plan
---@param name string
---@return roost.Node[]
local function nodes_without(plan, name)
  local nodes = {}
  for _, node in ipairs(plan.nodes) do
    if not node.attributes[name] then
      table.insert(nodes, node)
    end
  end
  return nodes
end

--- A rule may well read an attribute that only some nodes have.
---@param plan roost.Plan
---@param constraint roost.Constraint
---@param name string
---@param lacking roost.Node[]
---@return string?
local function complaint(plan, constraint, name, lacking)
  local is_colocation = constraint.kind == kinds.colocate
  local consequence = is_colocation and ", and a node without it is a domain of its own" or ""
  if #lacking == #plan.nodes then
    return ('no node has the attribute "%s"%s'):format(name, consequence)
  elseif is_colocation and lacking[1] then
    local others = lacking[2] and (" and %d more"):format(#lacking - 1) or ""
    return ('the attribute "%s" is missing on %s%s%s'):format(name, lacking[1].name, others, consequence)
  end
end

---@param plan roost.Plan
return function(plan)
  local lacking, is_told = {}, {}

  local function look_at(constraint, name)
    lacking[name] = lacking[name] or nodes_without(plan, name)
    local message = complaint(plan, constraint, name, lacking[name])
    if message and not (is_told[name] or PASSING[name]) then
      is_told[name] = true
      plan:warn(("%s: %s"):format(constraint.id, message), { kind = "unknown-attribute", id = constraint.id })
    end
  end

  for _, constraint in ipairs(plan.model.constraints) do
    local kind, values = constraint.kind, constraint.values
    if kind == kinds.colocate and values.attribute then
      look_at(constraint, values.attribute)
    elseif (kind == kinds.location or kind == kinds.ban) and values.rule then
      for _, name in ipairs(values.attributes) do
        look_at(constraint, name)
      end
    end
  end
end
