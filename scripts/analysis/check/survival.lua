--- Whether a service survives a failure, is lost, or could not be tested, and why.
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local services = require("roost.analysis.services")

local survival = {}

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
---@param start roost.Start
---@param run roost.Run
---@param name string
---@return boolean
local function runs_too_little(start, run, name)
  local was, is = start.services[name], run.services[name]
  if is.running >= was.running or (was.fates[1].connects == "remote" and run.dead[name]) then
    return false
  end
  return is.running == 0
    or is.running < was.running - gone_with_their_nodes(was, start.result, absent_nodes(run.result))
end

--- Whether a service is meant to run. One that is disabled on purpose is no service to test.
---@param start roost.Start
---@param name string
---@return boolean
function survival.is_wanted(start, name)
  local fate = start.services[name].fates[1]
  return not (fate.surplus or fate.disabled)
end

--- The verdict on one service at the end of a run. The start is a run too: the one before any failure.
---@param start roost.Start
---@param run roost.Run
---@param name string
---@return "survives"|"lost"|"untested"
---@return roost.Loss?  unless it survives. It has no reason yet: `survival.reason` finds that
function survival.of(start, run, name)
  local was, is = start.services[name], run.services[name]
  if was.running == 0 then
    return "untested", { resource = name, state = "stopped", before = 0, after = is.running }
  elseif runs_too_little(start, run, name) then
    local state = state_of(lost_instance(is, absent_nodes(run.result)))
    return "lost", { resource = name, state = state, before = was.running, after = is.running }
  elseif is.promoted < math.min(was.promoted, is.running) then
    return "lost", { resource = name, state = "unpromoted", before = was.promoted, after = is.promoted }
  end
  return "survives"
end

--- Why a service did not survive, in words. This costs one more plan for each run.
---@param start roost.Start
---@param run roost.Run
---@param loss roost.Loss
---@return string
function survival.reason(start, run, loss)
  local result = follow.with_journal(start, run)
  local _, named = services.of(result)
  local service = named[loss.resource]
  local fate
  if loss.state == "unpromoted" then
    fate = unpromoted_instance(service)
  else
    fate = lost_instance(service, absent_nodes(result))
  end
  return require("roost.explain").reason(result, fate.resource)
end

return survival
