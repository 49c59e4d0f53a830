--- What a failure does to the services, whether or not that is a loss.
local list = require("roost.list")

local effects = {}

--- A promoted instance that is promoted no more on its node.
---@class roost.Takeover
---@field resource string  the service
---@field from string
---@field to? string  the node that is promoted in its place, if any is

---@param fate roost.Fate
---@return string?
local function changed_service(fate)
  return fate.change and fate.service
end

--- The services that end with fewer instances than they had.
---@param start roost.Start
---@param run roost.Run
---@return string[]
function effects.shrunk(start, run)
  if run.restarted then
    return {}
  end
  return list.filter(start.names, function(name)
    local service = run.services[name]
    return service and service.running < start.services[name].running
  end)
end

--- The services that the cluster stops, starts, moves or gives another role. An instance that dies with its node is
--- not among them unless that node is fenced.
---@param run roost.Run
---@return string[]
function effects.changed(run)
  local names = list.map(run.restarted or list.NONE, changed_service)
  for _, result in ipairs(run.results) do
    list.append(names, list.map(result.resources, changed_service))
  end
  return names
end

---@param instance roost.Instance
---@return string?
local function host_if_promoted(instance)
  if instance.is_promoted then
    return instance.host
  end
end

--- The nodes where a service is promoted at one time, and is not at another.
---@param service roost.Service
---@param other roost.Service
---@return string[]
local function promoted_only_in(service, other)
  local others = list.map(other.instances, host_if_promoted)
  return list.filter(list.map(service.instances, host_if_promoted), function(host)
    return not list.find(others, host)
  end)
end

---@param start roost.Start
---@param run roost.Run
---@return roost.Takeover[]
function effects.takeovers(start, run)
  local takeovers = {}
  if run.restarted then
    return takeovers
  end
  for _, name in ipairs(start.names) do
    local was, is = start.services[name], run.services[name]
    if is and was.promoted > 0 then
      local successors = promoted_only_in(is, was)
      for i, host in ipairs(promoted_only_in(was, is)) do
        table.insert(takeovers, { resource = name, from = host, to = successors[i] })
      end
    end
  end
  return takeovers
end

return effects
