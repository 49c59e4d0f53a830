--- Whether a service survives a run, is lost in it, or could not be tested, and why.
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local services = require("roost.analysis.services")

local survival = {}

---@class roost.Loss
---@field resource string  the service
---@field state "stopped"|"unknown"|"failed"|"unpromoted"|"untested"
---@field before integer  how many instances ran, or for "unpromoted" were promoted
---@field after integer
---@field reason? string

--- The primitive that shows a loss, by its id, and the run at whose end it does.
---@type table<roost.Loss, { id: string, run: roost.Run }>
local witnesses = setmetatable({}, { __mode = "k" })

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

--- The instance that best shows why a service is down. It is one that does not work: if possible one that was given
--- a node, and among equals one whose old node is still there.
---@param run roost.Run
---@param service roost.Service
---@return roost.Fate
local function lost_instance(run, service)
  local chosen, best = service.fates[1], -1
  for _, fate in ipairs(service.fates) do
    local was = fate.before[1]
    local weight = fate.resource.node and 2 or 0
    if was and not run.gone[was.node.name] then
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
  return meant or waiting[1] or service.fates[1]
end

---@param run roost.Run
---@param service roost.Service  at the end of the run
---@param before integer
---@param fate roost.Fate  that does not work
---@return roost.Loss
local function outage(run, service, before, fate)
  local loss = { resource = service.name, state = state_of(fate), before = before, after = service.running }
  witnesses[loss] = { id = fate.resource.id, run = run }
  return loss
end

---@param run roost.Run
---@param service roost.Service  at the end of the run
---@param before integer
---@return roost.Loss
local function lack_of_promotion(run, service, before)
  local loss = { resource = service.name, state = "unpromoted", before = before, after = service.promoted }
  witnesses[loss] = { id = unpromoted_instance(service).resource.id, run = run }
  return loss
end

--- How many instances have to run still. One that any other can stand in for may go with its own node, unless it is
--- the last.
---@param run roost.Run
---@param service roost.Service
---@param had roost.Instance[]
---@return integer
local function instances_due(run, service, had)
  local due = 0
  for _, instance in ipairs(had) do
    if not (instance.is_interchangeable and run.gone[instance.host]) then
      due = due + 1
    end
  end
  return math.min(math.max(due, 1), service.wanted)
end

--- An instance that had work of its own, and does not do it any more. No other can take its place.
---@param service roost.Service
---@param had roost.Instance[]
---@return roost.Fate?
local function missing_instance(service, had)
  local ran = {}
  for _, instance in ipairs(had) do
    ran[instance.id] = not instance.is_interchangeable
  end
  return list.first(service.fates, function(fate)
    return ran[fate.resource.id] and not (services.works(fate) or fate.surplus)
  end)
end

--- A fence device is not missed while no node could use it, nor is the connection to a node that is itself the failure.
---@param run roost.Run
---@param service roost.Service
---@return boolean
local function is_not_missed(run, service)
  local fate = service.fates[1]
  return fate.needless or (fate.connects == "remote" and run.dead[service.name]) or false
end

--- What a service has lost by the end of a run, of the instances that it had.
---@param run roost.Run
---@param service roost.Service  at the end of the run
---@param had roost.Instance[]
---@return roost.Loss?
local function loss_in(run, service, had)
  if not had[1] then
    return nil
  end
  local unnoticed = run.unnoticed[service.name]
  if unnoticed then
    local left = math.max(service.running - unnoticed.count, 0)
    return { resource = service.name, state = "failed", before = #had, after = left, reason = unnoticed.reason }
  elseif is_not_missed(run, service) then
    return nil
  end

  local missing = missing_instance(service, had)
  if missing or service.running < instances_due(run, service, had) then
    return outage(run, service, #had, missing or lost_instance(run, service))
  end
  local promoted = #list.filter(had, function(instance)
    return instance.is_promoted
  end)
  if service.promoted < math.min(promoted, service.running, service.fates[1].promoted_max or promoted) then
    return lack_of_promotion(run, service, promoted)
  end
end

---@param start roost.Start
---@param run roost.Run
---@param name string
---@return roost.Loss?
local function loss_of(start, run, name)
  local was, is = start.services[name], run.services[name]
  if run == start then
    return loss_in(run, is, start.given[name] or list.NONE)
  elseif not is then -- only the status knew it, and has forgotten it
    return nil
  elseif was.running == 0 and was.active > 0 and is.active == 0 then -- what was left failed may still have served
    return outage(run, is, was.active, lost_instance(run, is))
  end
  return loss_in(run, is, was.instances)
end

--- What a service has only because an action waits: all of it is to be stopped, or none is to stay promoted.
---@param start roost.Start
---@param service roost.Service
---@param promoted? boolean  to be demoted counts too
---@return string?  such as "is to be stopped" with the reason for the wait
function survival.reprieve(start, service, promoted)
  local working = list.filter(service.fates, function(fate)
    return services.works(fate) and (fate.role == "Promoted" or not promoted)
  end)
  local stays = list.any(working, function(fate)
    local is_to_end = not fate.resource.node or (promoted and fate.promoted_max == 0)
    return fate.unmanaged or not (fate.cause and is_to_end)
  end)
  if stays or not working[1] then
    return nil
  end
  local result = follow.with_journal(start, start)
  local reason = require("roost.explain").reason(result, result.plan.by_id[working[1].resource.id])
  return ("is to be %s, and that only waits: %s"):format(promoted and "demoted" or "stopped", reason)
end

--- Why no failure can show whether a service survives: it hangs on what the input cannot show, its stop is due, or
--- there is nothing of it to lose.
---@param start roost.Start
---@param service roost.Service
---@return roost.Loss?
local function doubt_about(start, service)
  for _, fate in ipairs(service.fates) do
    local reason, count = start.refusal or start.blind[fate.resource.id], service.running
    if reason then
      return { resource = service.name, state = "untested", before = count, after = count, reason = reason }
    end
  end
  local reprieve = not service.fates[1].resource.is_fence_device and survival.reprieve(start, service)
  if reprieve then
    local count = service.running
    return { resource = service.name, state = "untested", before = count, after = count, reason = "it " .. reprieve }
  end
  local idle = list.first(service.fates, function(fate)
    return not (services.works(fate) or services.is_interchangeable(fate) or fate.surplus)
  end)
  if idle or service.running == 0 then
    return outage(start, service, service.running, idle or lost_instance(start, service))
  elseif service.promoted == 0 and (service.fates[1].promoted_max or 0) > 0 then
    return lack_of_promotion(start, service, 0)
  end
end

--- The same, worked out once.
---@param start roost.Start
---@param name string
---@return roost.Loss?
function survival.doubt(start, name)
  if start.doubts[name] == nil then
    start.doubts[name] = doubt_about(start, start.services[name]) or false
  end
  return start.doubts[name] or nil
end

--- Whether a service is meant to run. One that is disabled on purpose is no service to test, unless it is
--- unmanaged, and so runs on, or it is only a rule on dates that will disable it.
---@param start roost.Start
---@param name string
---@return boolean
function survival.is_wanted(start, name)
  local service = start.services[name]
  local fate = service.fates[1]
  if service.wanted == 0 or fate.needless then
    return false
  elseif start.present and start.present.services[name] and survival.is_wanted(start.present, name) then
    return true
  end
  return not fate.disabled or (fate.unmanaged == true and service.active > 0)
end

--- The verdict on one service at the end of a run. The start is a run too: what it loses is what the pending changes
--- and the caller's events stop.
---@param start roost.Start
---@param run roost.Run
---@param name string
---@return "survives"|"lost"|"untested"
---@return roost.Loss?  unless it survives. It may have no reason yet: `survival.reason` finds that
function survival.of(start, run, name)
  local loss = loss_of(start, run, name)
  if loss then
    return "lost", loss
  end
  local doubt = survival.doubt(start, name)
  if doubt then
    return "untested", doubt
  end
  return "survives"
end

--- Why a service did not survive, in words. This may cost one more plan for each run.
---@param start roost.Start
---@param run roost.Run
---@param loss roost.Loss
---@return string
function survival.reason(start, run, loss)
  if loss.reason then
    return loss.reason
  end
  local witness = witnesses[loss]
  if not witness then -- a loss of the caller's own making
    local service = run.services[loss.resource]
    local fate = loss.state == "unpromoted" and unpromoted_instance(service) or lost_instance(run, service)
    witness = { id = fate.resource.id, run = run }
  end
  local result = follow.with_journal(start, witness.run)
  return require("roost.explain").reason(result, result.plan.by_id[witness.id])
end

return survival
