--- The end of what tells the cluster to keep its hands off: maintenance of the cluster, of nodes and of resources,
--- and `is-managed=false`.
local tree = require("roost.tree")
local values = require("roost.cib.values")

local maintenance = {}

--- By the tag of a set, the names that hold the cluster back, each with the value that does.
local HOLDING = {
  cluster_property_set = { ["maintenance-mode"] = true, ["is-managed-default"] = false },
  meta_attributes = { maintenance = true, ["is-managed"] = false },
  instance_attributes = { maintenance = true },
}

local RESOURCE = { level = "resource", set = "meta_attributes", name = "id" }
local NODE = { level = "node", set = "instance_attributes", name = "uname" }

--- The elements that can have holds: in which kind of set, and under which attribute they have their name.
---@type table<string, { level: roost.MaintenanceLevel, set: string, name?: string }>
local HOLDERS = {
  crm_config = { level = "cluster", set = "cluster_property_set" },
  rsc_defaults = { level = "cluster", set = "meta_attributes" },
  node = NODE,
  node_state = NODE,
  primitive = RESOURCE,
  template = RESOURCE,
  group = RESOURCE,
  clone = RESOURCE,
  master = RESOURCE,
  bundle = RESOURCE,
}

--- The pairs are turned round and not removed, since others may refer to them.
---@param set roost.Element
---@param hold roost.Hold
---@param ends roost.MaintenanceTest
---@return roost.Element
local function without_holds(set, hold, ends)
  local holding = HOLDING[set.tag]
  return tree.map(set, function(pair)
    if pair.value and holding[pair.name] == values.is_true(pair.value) and ends(hold) then
      return tree.with(pair, { value = tostring(not holding[pair.name]) })
    end
    return pair
  end)
end

---@type roost.MaintenanceEnder
function maintenance.ended(cluster, ends)
  ---@param element roost.Element
  ---@param owner? roost.Element  the nearest holder around it
  local function released(element, owner)
    local holder = owner and HOLDERS[owner.tag]
    if element.tag == "lrm" then
      return element
    elseif owner and holder and element.tag == holder.set then
      return without_holds(element, { level = holder.level, name = owner[holder.name] }, ends)
    end
    return tree.map(element, function(child)
      return released(child, HOLDERS[element.tag] and element or owner)
    end)
  end
  local root = released(cluster.root)
  if root ~= cluster.root then
    return cluster:edited(root)
  end
end

return maintenance
