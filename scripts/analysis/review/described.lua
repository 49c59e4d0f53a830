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
---@return roost.description.Record
local function managed(settings)
  return updated(without(settings, "managed", false), {
    meta = without(without(settings.meta, "is-managed", false), "maintenance", true),
    members = settings.members and tree.map(settings.members, managed),
  })
end

---@param node roost.DescribedNode
---@return roost.DescribedNode
local function in_service(node)
  return updated(without(node, "maintenance", true), { attributes = without(node.attributes, "maintenance", true) })
end

---@param cluster roost.Cluster
---@param ends table<roost.MaintenanceLevel, true>
---@return roost.Cluster?
function review.after_maintenance(cluster, ends)
  local description, changes = cluster.description, {}
  if ends.cluster and description.defaults then
    changes.defaults = managed(description.defaults)
  end
  if ends.nodes then
    changes.nodes = tree.map(description.nodes, in_service)
  end
  if ends.resources then
    changes.resources = tree.map(description.resources, managed)
  end
  local released = updated(description, changes)
  if released ~= description then
    return cluster:redescribed(released)
  end
end

return review
