--- What runs, counted as an administrator counts it: the instances of a clone are one service, whatever their numbers.
local list = require("roost.list")

local services = {}

---@class roost.Service
---@field name string
---@field fates roost.Fate[]
---@field wanted integer  how many instances the configuration asks for
---@field instances roost.Instance[]  those that work afterwards
---@field running integer  their number
---@field promoted integer
---@field active integer  how many have a node, whether they work or have failed

--- One that runs, as far as a later result is measured by it.
---@class roost.Instance
---@field id string
---@field host string  its node, or in a bundle that of its container
---@field is_promoted boolean
---@field is_interchangeable boolean

--- One that has failed, and that the cluster leaves as it is, has a node but does not work.
---@param fate roost.Fate
---@return boolean
function services.works(fate)
  return fate.node ~= nil and not fate.failed
end

--- Whether any other instance does the same work: it is in an anonymous clone, or is a container of a bundle.
---@param fate roost.Fate
---@return boolean
function services.is_interchangeable(fate)
  local parent = fate.resource.parent
  return fate.anonymous or (parent and parent.kind == "bundle") or false
end

--- What to call a primitive. The number of an anonymous instance would mean nothing.
---@param fate roost.Fate
---@return string
function services.label(fate)
  return fate.anonymous and fate.resource.name or fate.resource.id
end

--- The clone that a primitive is in, or else the primitive itself.
---@param primitive roost.Resource
---@return roost.Resource
function services.clone_of(primitive)
  local outer = primitive.parent
  while outer and outer.kind ~= "clone" do
    outer = outer.parent
  end
  return outer or primitive
end

---@param result roost.Result
---@param fate roost.Fate
---@param node roost.Node
---@param role string
---@return roost.Instance
local function instance_of(result, fate, node, role)
  local host = result.nodes[node] and result.nodes[node].host or node
  return {
    id = fate.resource.id,
    host = host.name,
    is_promoted = role == "Promoted",
    is_interchangeable = services.is_interchangeable(fate),
  }
end

---@param result roost.Result
---@param service roost.Service
---@param fate roost.Fate
local function add(result, service, fate)
  service.fates[#service.fates + 1] = fate
  if not fate.surplus then
    service.wanted = service.wanted + 1
  end
  if fate.node then
    service.active = service.active + 1
  end
  if services.works(fate) then
    table.insert(service.instances, instance_of(result, fate, assert(fate.node), fate.role))
    service.running = service.running + 1
    if fate.role == "Promoted" then
      service.promoted = service.promoted + 1
    end
  end
end

---@param result roost.Result
---@return roost.Service[]  in the order of the resources
---@return table<string, roost.Service>
function services.of(result)
  local all, named = {}, {}
  for _, fate in ipairs(result.resources) do
    local name = fate.service
    if name then
      if not named[name] then
        named[name] = { name = name, fates = {}, wanted = 0, active = 0, instances = {}, running = 0, promoted = 0 }
        all[#all + 1] = named[name]
      end
      add(result, named[name], fate)
    end
  end
  return all, named
end

--- The instances that show why a service runs less than another, or else is promoted less. Nothing if neither is so.
---@param service roost.Service
---@param other roost.Service
---@return roost.Fate[]?
function services.shortfall(service, other)
  if service.running < other.running then
    return list.filter(service.fates, function(fate)
      return not services.works(fate)
    end)
  elseif service.promoted < other.promoted then
    return list.filter(service.fates, function(fate)
      return services.works(fate) and fate.role ~= "Promoted"
    end)
  end
end

--- For each service, the instances that are active as a transition begins.
---@param result roost.Result
---@return table<string, roost.Instance[]>
function services.before(result)
  local instances = {}
  for _, fate in ipairs(result.resources) do
    local name, copy = fate.service, fate.before[1]
    if name and copy and not copy.unknown then
      instances[name] = instances[name] or {}
      table.insert(instances[name], instance_of(result, fate, copy.node, copy.role))
    end
  end
  return instances
end

return services
