--- What runs, counted as an administrator counts it: the instances of a clone are one service, whatever their numbers.
local services = {}

---@class roost.Service
---@field name string
---@field fates roost.Fate[]
---@field running integer
---@field promoted integer

--- One that has failed, and that the cluster leaves as it is, has a node but does not work.
---@param fate roost.Fate
---@return boolean
function services.works(fate)
  return fate.node ~= nil and not fate.failed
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

---@param service roost.Service
---@param fate roost.Fate
local function add(service, fate)
  service.fates[#service.fates + 1] = fate
  if services.works(fate) then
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
        named[name] = { name = name, fates = {}, running = 0, promoted = 0 }
        all[#all + 1] = named[name]
      end
      add(named[name], fate)
    end
  end
  return all, named
end

return services
