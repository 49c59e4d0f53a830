--- The part `review` for a profile that plans descriptions. Their status is what runs where, and the nodes' states.
local core = require("roost.core")
local list = require("roost.list")
local running = require("roost.model.running")
local tree = require("roost.tree")

local review = {}

---@param resources roost.DescribedResource[]
---@return boolean
local function runs_any(resources)
  return list.any(resources, function(resource)
    return resource.running or resource.numbered or runs_any(resource.members)
  end)
end

---@param cluster roost.Cluster
---@return boolean
function review.has_status(cluster)
  return runs_any(cluster.description.resources)
end

--- A cluster in which everything is as a plan found it.
---@param cluster roost.Cluster
---@param plan roost.Plan
---@return roost.Cluster
local function with_status(cluster, plan)
  local description, states, is_configured, names = cluster.description, {}, {}, {}
  for _, node in ipairs(plan.cluster.description.nodes) do
    states[node.name] = node.state
  end
  local nodes = tree.map(description.nodes, function(node)
    is_configured[node.name] = true
    return tree.with(node, { state = states[node.name] or false })
  end)
  for _, primitive in ipairs(plan:primitives()) do
    for _, node in ipairs(primitive.active or list.NONE) do
      if is_configured[node.name] then
        names[primitive.name] = names[primitive.name] or {}
        table.insert(names[primitive.name], node.name)
      end
    end
  end
  local resources = tree.map(description.resources, function(top)
    return running.on(top, names)
  end)
  return cluster:redescribed(tree.with(description, { nodes = nodes, resources = resources }))
end

--- Both sides are written anew, so that their instances have the same numbers.
---@param present roost.Cluster
---@param changed roost.Cluster
---@param options roost.PlanOptions
---@return roost.Sides
function review.sides(present, changed, options)
  local plan = present:plan(options)
  return { running = with_status(present, plan), edited = with_status(changed, plan), notes = {}, uncompared = {} }
end

--- A table without a key, if that has a certain truth. Else the table itself.
---@generic T: table?
---@param holder T
---@param key string
---@param truth boolean
---@return T
local function without(holder, key, truth)
  if holder and holder[key] ~= nil and core.parse_boolean(tostring(holder[key])) == truth then
    return tree.with(holder, { [key] = false })
  end
  return holder
end

--- A record with some values, or the record itself if it has them already.
---@generic T: table
---@param record T
---@param changes table
---@return T
local function updated(record, changes)
  local is_changed = list.any(list.sorted_keys(changes), function(key)
    return record[key] ~= changes[key]
  end)
  return is_changed and tree.with(record, changes) or record
end

---@param settings roost.description.Record  a resource, or the defaults
---@param hold roost.Hold
---@param ends roost.MaintenanceTest
---@return roost.description.Record
local function managed(settings, hold, ends)
  local meta = without(without(settings.meta, "is-managed", false), "maintenance", true)
  local freed = updated(without(settings, "managed", false), { meta = meta })
  return freed ~= settings and ends(hold) and freed or settings
end

---@param resources roost.DescribedResource[]
---@param ends roost.MaintenanceTest
---@return roost.DescribedResource[]
local function all_managed(resources, ends)
  return tree.map(resources, function(resource)
    local freed = managed(resource, { level = "resource", name = resource.id }, ends)
    return updated(freed, { members = all_managed(resource.members, ends) })
  end)
end

---@param node roost.DescribedNode
---@param ends roost.MaintenanceTest
---@return roost.DescribedNode
local function in_service(node, ends)
  local attributes = without(node.attributes, "maintenance", true)
  local freed = updated(without(node, "maintenance", true), { attributes = attributes })
  return freed ~= node and ends({ level = "node", name = node.name }) and freed or node
end

---@type roost.MaintenanceEnder
function review.after_maintenance(cluster, ends)
  local description = cluster.description
  local released = updated(description, {
    defaults = description.defaults and managed(description.defaults, { level = "cluster" }, ends),
    nodes = tree.map(description.nodes, function(node)
      return in_service(node, ends)
    end),
    resources = all_managed(description.resources, ends),
  })
  if released ~= description then
    return cluster:redescribed(released)
  end
end

return review
