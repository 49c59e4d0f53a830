--- The end of what tells the cluster to keep its hands off: maintenance of the cluster, of nodes and of resources,
--- and `is-managed=false`.
local tree = require("roost.tree")
local values = require("roost.cib.values")

local maintenance = {}

local IN_META = { meta_attributes = { maintenance = true, ["is-managed"] = false } }
local ON_NODE = { instance_attributes = { maintenance = true } }

--- The elements that have holds, and whose those are. `sets` has, by the tag of a set, the names that hold the cluster
--- back, each with the value that does.
---@type table<string, { level: roost.MaintenanceLevel, sets: table<string, table<string, boolean>> }>
local HOLDERS = {
  crm_config = {
    level = "cluster",
    sets = { cluster_property_set = { ["maintenance-mode"] = true, ["is-managed-default"] = false } },
  },
  rsc_defaults = { level = "cluster", sets = IN_META },
  node = { level = "nodes", sets = ON_NODE },
  transient_attributes = { level = "nodes", sets = ON_NODE },
  resources = { level = "resources", sets = IN_META },
}

--- The pairs are turned round and not removed, since others may refer to them.
---@param element roost.Element
---@param sets table<string, table<string, boolean>>
---@return roost.Element
local function without_holds(element, sets)
  local holding = sets[element.tag]
  return tree.map(element, function(child)
    if not (holding and child.value) then
      return without_holds(child, sets)
    elseif holding[child.name] == values.is_true(child.value) then
      return tree.with(child, { value = tostring(not holding[child.name]) })
    end
    return child
  end)
end

---@param cluster roost.Cluster
---@param ends table<roost.MaintenanceLevel, true>
---@return roost.Cluster?  nothing if there is none at those levels
function maintenance.ended(cluster, ends)
  local function released(element)
    local holder = HOLDERS[element.tag]
    if holder and ends[holder.level] then
      return without_holds(element, holder.sets)
    elseif holder or element.tag == "lrm" then
      return element
    end
    return tree.map(element, released)
  end
  local root = released(cluster.root)
  if root ~= cluster.root then
    return cluster:edited(root)
  end
end

return maintenance
