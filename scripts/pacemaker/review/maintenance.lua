--- The end of all that tells the cluster to keep its hands off: maintenance of the cluster, of nodes and of resources,
--- and `is-managed=false`.
local tree = require("roost.tree")
local values = require("roost.cib.values")

local maintenance = {}

--- By the tag of a set, the names that hold the cluster back, each with the value that does.
local HOLDS = {
  cluster_property_set = { ["maintenance-mode"] = true, ["is-managed-default"] = false },
  meta_attributes = { maintenance = true, ["is-managed"] = false },
}
local HOLDS_ON_NODES = { instance_attributes = { maintenance = true } }

--- The pairs are turned round and not removed, since others may refer to them.
---@param element roost.Element
---@param holds table<string, table<string, boolean>>
---@return roost.Element
local function without_holds(element, holds)
  if element.tag == "node" or element.tag == "transient_attributes" then
    holds = HOLDS_ON_NODES
  elseif element.tag == "lrm" then
    return element
  end
  local holding = holds[element.tag]
  return tree.map(element, function(child)
    if not (holding and child.value) then
      return without_holds(child, holds)
    elseif holding[child.name] == values.is_true(child.value) then
      return tree.with(child, { value = tostring(not holding[child.name]) })
    end
    return child
  end)
end

---@param cluster roost.Cluster
---@return roost.Cluster?  nothing if nothing holds it back
function maintenance.ended(cluster)
  local root = without_holds(cluster.root, HOLDS)
  if root ~= cluster.root then
    return cluster:edited(root)
  end
end

return maintenance
