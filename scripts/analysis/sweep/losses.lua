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
---@param result roost.Result
---@return table<string, boolean>
local function absent_nodes(result)
  local absent = {}
  for _, node in ipairs(result.plan.nodes) do
    absent[node.name] = result.nodes[node].absent
  end
  return absent
end

--- How many instances of a service went down with their own nodes. One in a bundle goes with its container's node.
---@param service roost.Service
---@param result roost.Result  the one that the service is from
---@param absent table<string, boolean>
---@return integer
local function gone_with_their_nodes(service, result, absent)
  local count = 0
  for _, fate in ipairs(service.fates) do
    if services.works(fate) then
      local node = result.nodes[fate.node].host or fate.node --[[@as roost.Node]]
      if absent[node.name] then
        count = count + 1
      end
    end
  end
  return count
end

--- The instance that best shows why a service is down. It is one that does not work: if possible one that was given
--- a node, and among equals one whose old node is still there.
---@param service roost.Service
---@param absent table<string, boolean>
---@return roost.Fate
local function lost_instance(service, absent)
  local chosen, best = service.fates[1], -1
  for _, fate in ipairs(service.fates) do
    local was = fate.before[1]
    local weight = fate.resource.node and 2 or 0
    if was and not absent[was.node.name] then
      weight = weight + 1
    end
    if not services.works(fate) and not fate.surplus and weight > best then
      chosen, best = fate, weight
    end
  end
  return chosen
end

--- Of the instances that work but are not promoted, the one that was meant to be, or else the first.
---@param service roost.Service
---@return roost.Fate
local function unpromoted_instance(service)
  local waiting = list.filter(service.fates, function(fate)
    return services.works(fate) and fate.role ~= "Promoted"
  end)
  local meant = list.first(waiting, function(fate)
    return fate.cause
  end)
  return meant or waiting[1]
end

---@class roost.Baseline
---@field result roost.Result
---@field services roost.Service[]  those that run

---@param result roost.Result
---@return roost.Baseline
function losses.baseline(result)
  local running = list.filter(services.of(result), function(service)
    return service.running > 0 and not (service.fates[1].surplus or service.fates[1].disabled)
  end)
  return { result = result, services = running }
end

---@param fate roost.Fate  that does not work
---@return "failed"|"unknown"|"stopped"
local function state_of(fate)
  if fate.node then
    return "failed"
  elseif fate.role == "Unknown" then
    return "unknown"
  end
  return "stopped"
end

--- An instance that is lost with its own node is no loss, unless it was the last. Nor is the connection of a remote
--- node that is itself the failure.
---@param baseline roost.Baseline
---@param result roost.Result
---@param dead table<string, true>  the nodes that were failed
---@return roost.Loss[]
---@return roost.Resource[]  for each loss, the primitive that shows it
function losses.between(baseline, result, dead)
  local absent = absent_nodes(result)
  local _, named = services.of(result)

  local function runs_too_little(was, is)
    if is.running >= was.running or (was.fates[1].connects == "remote" and dead[was.name]) then
      return false
    end
    return is.running == 0 or is.running < was.running - gone_with_their_nodes(was, baseline.result, absent)
  end

  local found, witnesses = {}, {}
  for _, was in ipairs(baseline.services) do
    local is = named[was.name]
    if runs_too_little(was, is) then
      local fate = lost_instance(is, absent)
      table.insert(found, { resource = was.name, state = state_of(fate), before = was.running, after = is.running })
      table.insert(witnesses, fate.resource)
    elseif is.promoted < math.min(was.promoted, is.running) then
      table.insert(found, { resource = was.name, state = "unpromoted", before = was.promoted, after = is.promoted })
      table.insert(witnesses, unpromoted_instance(is).resource)
    end
  end
  return found, witnesses
end

return losses
