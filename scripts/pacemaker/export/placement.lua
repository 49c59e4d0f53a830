--- Where a plan puts the resources that a constraint can move, in a form that two plans can be compared by.
local list = require("roost.list")
local roles = require("roost.pacemaker.roles")

local placement = {}

--- The resources that a constraint can name and move: the top-level ones, or the members of a group that is not
--- collocated. A guest's connection follows its container.
---@param plan roost.pacemaker.Plan
---@return roost.pacemaker.Resource[]  in the order of the CIB
function placement.movable(plan)
  local found = {}
  for _, definition in ipairs(plan.config.resources) do
    local top = plan.by_id[definition.name]
    if top.definition.collocated == false then
      list.append(found, top.children)
    else
      table.insert(found, top)
    end
  end
  return list.filter(found, function(resource)
    return not (resource.definition.is_connection and resource.container)
  end)
end

--- Of a bundle, only the containers choose their nodes.
---@param primitive roost.pacemaker.Resource
---@return boolean
local function chooses_node(primitive)
  return primitive.replica ~= nil or not primitive.definition.bundled
end

---@param primitive roost.pacemaker.Resource
---@return boolean
local function is_to_be_promoted(primitive)
  return primitive.placement.next_role == roles.PROMOTED
end

--- The nodes that a resource is given, and those on which it is to be promoted.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Node[] hosts
---@return roost.pacemaker.Node[] promoted
function placement.nodes(plan, resource)
  local hosts, promoted = plan.space:set(), plan.space:set()
  for _, primitive in ipairs(plan:primitives(resource)) do
    if primitive.node and chooses_node(primitive) then
      hosts:add(primitive.node)
    end
    if primitive.node and is_to_be_promoted(primitive) then
      promoted:add(primitive.node)
    end
  end
  return hosts:nodes(), promoted:nodes()
end

--- Where a resource's primitives are, in words. It does not matter which instance is where.
---@param plan roost.pacemaker.Plan
---@param id string
---@param with_roles boolean
---@return string
function placement.in_words(plan, id, with_roles)
  local phrases, resource = {}, plan.by_id[id]
  for _, primitive in ipairs(plan:primitives(resource)) do
    local node, is_promoted = primitive.node, with_roles and is_to_be_promoted(primitive)
    if node and (chooses_node(primitive) or is_promoted) then
      local host = node.replica and node.replica.container.node
      local phrase = "on " .. (host or node).name
      if is_promoted then
        phrase = "promoted " .. phrase
      end
      if primitive ~= resource and not primitive.replica then
        phrase = primitive.name .. " " .. phrase
      end
      table.insert(phrases, phrase)
    end
  end
  table.sort(phrases)
  return phrases[1] and table.concat(phrases, ", ") or "stopped"
end

return placement
