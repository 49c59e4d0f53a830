--- What ran before a failure, and does not run afterwards.
local list = require("roost.list")
local services = require("roost.analysis.services")

local losses = {}

---@class roost.Loss
---@field resource string  the service
---@field state "stopped"|"unknown"|"failed"|"unpromoted"
---@field before integer  how many instances ran, or for "unpromoted" were promoted
---@field after integer
---@field reason? string

--- The names of the nodes that are out of the cluster once a transition is done.
---@param result roost.pacemaker.Result
---@return table<string, boolean?>
local function absent_nodes(result)
  local absent = {}
  for _, node in ipairs(result.plan.nodes) do
    absent[node.name] = node.connection and not result.fates[node.connection].node
      or not (node.definition.remote or node.placement.online)
  end
  for _, fence in ipairs(result.fenced) do
    absent[fence.node.name] = absent[fence.node.name] or not fence.node.definition.remote
  end
  return absent
end

--- How many instances of a service went down with their own nodes. That of a bundle's instance is its container's.
---@param service roost.Service
---@param result roost.pacemaker.Result  the one that the service is from
---@param absent table<string, boolean?>
---@return integer
local function gone_with_their_nodes(service, result, absent)
  local count = 0
  for _, fate in ipairs(service.fates) do
    local node = services.works(fate) and fate.node
    node = node and node.replica and result.fates[node.replica.container].node or node
    count = count + (node and absent[node.name] and 1 or 0)
  end
  return count
end

--- Of the instances that do not work, the one with most to tell.
---@param service roost.Service
---@param absent table<string, boolean?>
---@return roost.pacemaker.Fate
local function casualty(service, absent)
  local chosen, best = service.fates[1], -1
  for _, fate in ipairs(service.fates) do
    local was = fate.before[1]
    local weight = (fate.resource.node and 2 or 0) + (was and not absent[was.node.name] and 1 or 0)
    if not services.works(fate) and not fate.resource.orphan and weight > best then
      chosen, best = fate, weight
    end
  end
  return chosen
end

--- Of the instances that work but are not promoted, the one that was meant to be, or else the first.
---@param service roost.Service
---@return roost.pacemaker.Fate
local function heir(service)
  local waiting = list.filter(service.fates, function(fate)
    return services.works(fate) and fate.role ~= "Promoted"
  end)
  return list.filter(waiting, function(fate)
    return fate.cause
  end)[1] or waiting[1]
end

---@class roost.Baseline
---@field result roost.pacemaker.Result
---@field services roost.Service[]  those that run

---@param result roost.pacemaker.Result
---@return roost.Baseline
function losses.baseline(result)
  local running = list.filter(services.of(result), function(service)
    return service.running > 0 and not service.fates[1].resource.orphan
  end)
  return { result = result, services = running }
end

--- An instance that is lost with its own node is no loss, unless it was the last. Nor is the connection of a remote
--- node that is itself the failure.
---@param baseline roost.Baseline
---@param result roost.pacemaker.Result
---@param dead table<string, true>  the nodes that were failed
---@return roost.Loss[]
---@return roost.pacemaker.Resource[]  for each loss, the primitive that shows it
function losses.between(baseline, result, dead)
  local found, witnesses, absent, _, named = {}, {}, absent_nodes(result), services.of(result)
  for _, was in ipairs(baseline.services) do
    local is, model, fate = named[was.name], was.fates[1].resource, nil
    local loss = { resource = was.name, before = was.running, after = is.running }
    local is_expected = model.definition.is_connection and not model.container and dead[was.name]
    if is.running < was.running and not is_expected then
      if is.running == 0 or is.running < was.running - gone_with_their_nodes(was, baseline.result, absent) then
        fate = casualty(is, absent)
        loss.state = fate.node and "failed" or fate.role == "Unknown" and "unknown" or "stopped"
      end
    end
    if not fate and is.promoted < math.min(was.promoted, is.running) then
      fate, loss.state, loss.before, loss.after = heir(is), "unpromoted", was.promoted, is.promoted
    end
    if fate then
      found[#found + 1], witnesses[#found + 1] = loss, fate.resource
    end
  end
  return found, witnesses
end

return losses
