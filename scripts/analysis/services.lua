--- What runs, counted as an administrator counts it: the instances of a clone are one service, whatever their numbers,
--- and so are the containers of a bundle.
local services = {}

---@class roost.Service
---@field name string
---@field fates roost.pacemaker.Fate[]
---@field running integer
---@field promoted integer

--- Nothing for the addresses and connections of a bundle, which only serve its other parts.
---@param primitive roost.pacemaker.Resource
---@return string?
function services.name_of(primitive)
  local parent = primitive.parent
  if parent and parent.kind == "bundle" then
    return primitive.replica and parent.name
  end
  return primitive.name
end

--- One that has failed, and that the cluster leaves as it is, has a node but does not work.
---@param fate roost.pacemaker.Fate
---@return boolean
function services.works(fate)
  return fate.node ~= nil and (fate.change ~= nil or not fate.resource.placement.failed)
end

---@param result roost.pacemaker.Result
---@return roost.Service[]  in the order of the resources
---@return table<string, roost.Service>
function services.of(result)
  local all, named = {}, {}
  for _, fate in ipairs(result.resources) do
    local name = services.name_of(fate.resource)
    local service = named[name]
    if name and not service then
      service = { name = name, fates = {}, running = 0, promoted = 0 }
      all[#all + 1], named[name] = service, service
    end
    if service then
      service.fates[#service.fates + 1] = fate
      if services.works(fate) then
        service.running, service.promoted = service.running + 1, service.promoted + (fate.role == "Promoted" and 1 or 0)
      end
    end
  end
  return all, named
end

return services
