--- In a description, a resource with no operations counts as monitored, and in a CIB it does not. In the tree of a
--- description, an empty list of operations stands for `monitor = false`.
local tree = require("roost.tree")

local implied_monitors = {}

--- In milliseconds.
implied_monitors.INTERVAL = 10000

---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return boolean
function implied_monitors.has(plan, primitive)
  return plan.cluster.is_described == true and not tree.child(primitive.definition.element, "operations")
end

--- A copy of a CIB in which `edit` has had each primitive and template.
---@param element roost.Element
---@param edit fun(resource: roost.Element): roost.Element
---@return roost.Element
local function with_resources_edited(element, edit)
  if element.tag == "primitive" or element.tag == "template" then
    return edit(element)
  elseif element.tag == "status" then
    return element
  end
  return tree.map(element, function(child)
    return with_resources_edited(child, edit)
  end)
end

--- A monitor without a role does not watch a promoted instance, which needs one with an interval of its own.
---@param primitive roost.pacemaker.Resource
---@param promoted string  the name of that role
---@return roost.Element
local function operations_for(primitive, promoted)
  local id, seconds = primitive.name .. "-implied-monitor", implied_monitors.INTERVAL // 1000
  local operations = { tag = "operations", { tag = "op", id = id, name = "monitor", interval = seconds .. "s" } }
  if primitive.top.definition.promotable then
    operations[2] = tree.with(operations[1], { id = id .. "-promoted", interval = seconds + 1 .. "s", role = promoted })
  end
  return operations
end

--- The tree of a description as a CIB that says the same.
---@param cluster roost.Cluster
---@return roost.Element
function implied_monitors.spelt_out(cluster)
  local plan = cluster:plan({}) --[[@as roost.pacemaker.Plan]]
  local added = {}
  local has_old_roles = require("roost.cib.build.scope").new(cluster.root["validate-with"]).old_roles
  for _, primitive in ipairs(plan:primitives()) do
    if implied_monitors.has(plan, primitive) and not primitive.is_fence_device then
      added[primitive.name] = operations_for(primitive, has_old_roles and "Master" or "Promoted")
    end
  end
  return with_resources_edited(cluster.root, function(resource)
    if added[resource.id] then
      return tree.with(resource, { [#resource + 1] = added[resource.id] })
    end
    return tree.map(resource, function(child)
      if child.tag ~= "operations" or child[1] or child.id or child["id-ref"] then
        return child
      end
    end)
  end)
end

--- A CIB as the tree of a description that says the same. What uses a template leaves it to that.
---@param root roost.Element
---@return roost.Element
function implied_monitors.denied(root)
  return with_resources_edited(root, function(resource)
    if resource.template or tree.child(resource, "operations") then
      return resource
    end
    return tree.with(resource, { [#resource + 1] = { tag = "operations" } })
  end)
end

return implied_monitors
