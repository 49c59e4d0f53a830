--- What each kind of expectation asks of a cluster that has come to rest.
local cut_off = require("roost.analysis.cut_off")
local expectations = require("roost.analysis.check.expectations")
local follow = require("roost.analysis.check.follow")
local is_promotable = require("roost.analysis.check.subjects").is_promotable
local list = require("roost.list")
local services = require("roost.analysis.services")
local survival = require("roost.analysis.check.survival")
local tree = require("roost.tree")
local words = require("roost.words")

local claims = {}

local NO_SIDE_LEFT = "no node is left if both sides fence each other at once, and no delay of fencing holds one back"

--- Why an expectation does not hold in one ending.
---@class roost.Breach
---@field verdict "broken"|"untested"
---@field tell fun(): string  it may cost a plan, so only a counterexample is put into words
---@field sides roost.ClusterSide[]  where it shows
---@field service? string  the one to look at
---@field verb? "actions"|"sweep"  that shows it, if "place" does not

-- Where things run

---@param verdict "broken"|"untested"
---@param sides roost.ClusterSide[]
---@param service string?
---@param text string
---@return roost.Breach
local function breach(verdict, sides, service, text)
  return {
    verdict = verdict,
    sides = sides,
    service = service,
    tell = function()
      return text
    end,
  }
end

---@param found roost.Breach
---@return roost.Breach
local function as_doubt(found)
  return tree.with(found, { verdict = "untested" }) --[[@as roost.Breach]]
end

--- The nodes of one side where a service is. What is in a bundle is on its container's node.
---@param side roost.ClusterSide
---@param name string
---@param promoted? boolean
---@param doubtful? boolean  also where it has failed, or is out of reach on a node that may be alive
---@return roost.Node[]
local function nodes_of(side, name, promoted, doubtful)
  local run, found = side.run, {}
  for _, fate in ipairs(run.services[name].fates) do
    for _, copy in ipairs(fate.after) do
      local node = run.result.nodes[copy.node].host or copy.node
      local is_here = not (run.dead[node.name] or (side.beyond and side.beyond[node.name]))
      local is_sure = services.works(fate) and not copy.unknown
      local has_role = copy.role == "Promoted" or not promoted
      if is_here and has_role and (is_sure or doubtful) then
        table.insert(found, node)
      end
    end
  end
  return found
end

--- The first subject that is nowhere to begin with, or has a member that should run and does not. Nothing can be said
--- of where that goes.
---@param claiming roost.Claiming
---@param side roost.ClusterSide
---@return roost.Breach?
local function idle_subject(claiming, side)
  if side.run ~= claiming.start then
    return nil
  end
  for _, subject in ipairs(claiming.subjects) do
    local is_anywhere = list.any(subject.services, function(name)
      return nodes_of(side, name, subject.promoted, true)[1]
    end)
    if not is_anywhere then
      local text = subject.promoted and "%s is not promoted to begin with" or "%s does not run to begin with"
      return breach("untested", { side }, subject.services[1], text:format(subject.id))
    end
    for _, name in ipairs(subject.services) do
      if survival.is_wanted(claiming.start, name) and not nodes_of(side, name, false, true)[1] then
        return breach("untested", { side }, name, name .. " does not run to begin with")
      end
    end
  end
end

-- The claims

--- Each gives nothing if it holds on one side.
---@type table<string, fun(claiming: roost.Claiming, side: roost.ClusterSide): roost.Breach?>
local on_each_side = {}

function on_each_side.apart(claiming, side)
  local holders = {}
  for _, subject in ipairs(claiming.subjects) do
    for _, name in ipairs(subject.services) do
      for _, node in ipairs(nodes_of(side, name, subject.promoted, true)) do
        local other = holders[node] or subject
        if other ~= subject then
          local text = ("%s and %s are both on %s"):format(
            expectations.label(other),
            expectations.label(subject),
            node.name
          )
          return breach("broken", { side }, name, text)
        end
        holders[node] = subject
      end
    end
  end
  return idle_subject(claiming, side)
end

--- The one that is on the fewest nodes must have all the others beside it. So a clone may be on more nodes.
function on_each_side.together(claiming, side)
  local members = {}
  for _, subject in ipairs(claiming.subjects) do
    for _, name in ipairs(subject.services) do
      local label = expectations.label({ id = name, promoted = subject.promoted, path = subject.path })
      table.insert(members, { name = name, label = label, nodes = nodes_of(side, name, subject.promoted) })
    end
  end
  local running = list.filter(members, function(member)
    return member.nodes[1]
  end)
  local narrowest = list.sort(running, function(a, b)
    return #a.nodes - #b.nodes
  end)[1]
  if not narrowest then
    return idle_subject(claiming, side)
  end
  for _, node in ipairs(narrowest.nodes) do
    for _, member in ipairs(members) do
      if not list.find(member.nodes, node) then
        local where = member.nodes[1] and "on " .. words.names(member.nodes) or "nowhere"
        local text = ("%s is on %s, but %s is %s"):format(narrowest.label, node.name, member.label, where)
        return breach("broken", { side }, member.name, text)
      end
    end
  end
end

function on_each_side.holds(claiming, side)
  local why = require("roost.analysis.check.own")(claiming.expectation, side)
  return why and breach("broken", { side }, nil, why)
end

--- A remote node is one machine, whichever side reaches it. A guest that both sides start is two.
---@param ending roost.Ending
---@param name string
---@param promoted? boolean
---@return string[]
local function places_of(ending, name, promoted)
  local places = {}
  for _, side in ipairs(ending) do
    for _, node in ipairs(nodes_of(side, name, promoted, true)) do
      if not (side.run.result.nodes[node].kind == "remote" and list.find(places, node.name)) then
        table.insert(places, node.name)
      end
    end
  end
  return places
end

--- A remote node takes one connection. What the side without it does instead is not planned.
---@param ending roost.Ending
---@param name string
---@param promoted? boolean
---@return roost.Breach?
local function contested_remote(ending, name, promoted)
  local is_claimed = {}
  for _, side in ipairs(ending) do
    for _, node in ipairs(list.distinct(nodes_of(side, name, promoted))) do
      if is_claimed[node.name] then
        local text = "both sides want %s on the remote node %s, and the one that does not get it may use another node"
        return breach("untested", ending, name, text:format(name, node.name))
      end
      is_claimed[node.name] = true
    end
  end
end

--- A node that an event cuts off lives on, and what it runs then is not planned.
---@param claiming roost.Claiming
---@param side roost.ClusterSide
---@return roost.Breach?
local function unplanned_side(claiming, side)
  local events = claiming.start.first.plan.options.events or list.NONE
  if not side.beyond then -- of a split, both sides are planned
    events = list.join(events, side.events)
  end
  for _, event in ipairs(events) do
    if type(event) == "table" and event.cut_off then
      local text = "%s is cut off, and what it does then is not planned (after.splits plans both sides)"
      return breach("untested", { side }, nil, text:format(event.cut_off))
    end
  end
end

---@param claiming roost.Claiming
---@param ending roost.Ending
---@return roost.Breach?
local function single(claiming, ending)
  local doubt
  for _, subject in ipairs(claiming.subjects) do
    for _, name in ipairs(subject.services) do
      local is_promoted = subject.promoted and is_promotable(claiming.start.services[name])
      local places = places_of(ending, name, is_promoted)
      if places[2] then
        local text = ("%s is %s on %s"):format(name, is_promoted and "promoted" or "active", words.list(places))
        return breach("broken", ending, name, text)
      end
      doubt = doubt or contested_remote(ending, name, is_promoted)
    end
  end
  if doubt or not ending[1] then
    return doubt
  end
  return idle_subject(claiming, ending[1]) or unplanned_side(claiming, ending[1])
end

---@param claiming roost.Claiming
---@param side roost.ClusterSide
---@param loss roost.Loss
---@return roost.Breach
local function loss_breach(claiming, side, loss)
  local found = { verdict = "broken", sides = { side }, service = loss.resource }
  local state = "does not run"
  if loss.state == "untested" then
    found.verdict = "untested"
    state = "could not be tested"
  elseif loss.state == "unpromoted" then
    state = loss.after > 0 and "has fewer promoted instances" or "is not promoted"
  elseif loss.after > 0 then
    state = "has lost an instance"
  end
  if loss.state == "untested" or side.run.unnoticed[loss.resource] then
    found.verb = "sweep" -- no plan shows what the cluster does not know
  end
  function found.tell()
    return ("%s %s: %s"):format(loss.resource, state, survival.reason(claiming.start, side.run, loss))
  end
  return found
end

--- That a service's fate hangs on what the input cannot show. A loss in one scenario must not hide that.
---@param claiming roost.Claiming
---@param side roost.ClusterSide
---@param name string
---@return roost.Breach?
local function blind_spot(claiming, side, name)
  local doubt = survival.doubt(claiming.start, name)
  if doubt and doubt.state == "untested" then
    return loss_breach(claiming, side, doubt)
  end
end

--- A sweep counts it as a loss if a clone has fewer instances, or fewer promoted ones. But the clone still runs.
---@param side roost.ClusterSide
---@param loss roost.Loss
---@return boolean
local function is_still_running(side, loss)
  if loss.state == "unpromoted" then
    return true
  elseif loss.state == "untested" or side.run.unnoticed[loss.resource] then
    return false
  end
  return loss.after > 0 and services.is_interchangeable(side.run.services[loss.resource].fates[1])
end

--- That the configuration switches off what an expectation asks for, and the cluster has not yet been able to follow.
---@param claiming roost.Claiming
---@param side roost.ClusterSide
---@param name string
---@return roost.Breach?
local function switched_off(claiming, side, name)
  local start, service = claiming.start, side.run.services[name]
  if side.run ~= start then
    return nil
  end
  local reprieve
  if not survival.is_wanted(start, name) then
    reprieve = survival.reprieve(start, service)
  elseif claiming.expectation.claim == "promoted" and service.fates[1].promoted_max == 0 then
    reprieve = survival.reprieve(start, service, true)
  end
  return reprieve and breach("broken", { side }, name, ("%s %s"):format(name, reprieve))
end

---@param claiming roost.Claiming
---@param side roost.ClusterSide
---@param name string
---@return roost.Breach?
local function loss_of(claiming, side, name)
  local claim, service = claiming.expectation.claim, side.run.services[name]
  local verdict, loss = survival.of(claiming.start, side.run, name)
  if loss and claim == "survives" and verdict == "untested" then -- as in a sweep, what never ran is not lost
    return as_doubt(loss_breach(claiming, side, loss))
  elseif loss and (claim == "survives" or not is_still_running(side, loss)) then
    return loss_breach(claiming, side, loss)
  elseif claim == "promoted" and not is_promotable(service) then
    return breach("broken", { side }, name, name .. " is not promotable")
  elseif claim == "promoted" and service.promoted == 0 then
    return loss_breach(claiming, side, { resource = name, state = "unpromoted", before = 1, after = 0 })
  elseif claim == "runs" and service.running == 0 then -- a sweep does not miss a fence device that nobody could use
    return loss_breach(claiming, side, { resource = name, state = "stopped", before = 1, after = 0 })
  end
  return blind_spot(claiming, side, name)
end

---@param claiming roost.Claiming
---@param side roost.ClusterSide
---@param name string
---@return roost.Breach?
local function lateness_of(claiming, side, name)
  local expectation = claiming.expectation
  if not expectation.within_ms or side.run == claiming.start then
    return nil
  end
  local down = require("roost.analysis.check.downtime")(side, name, expectation.claim ~= "runs")
  if not down or down.bound_ms <= expectation.within_ms then
    return nil
  end
  local state = down.promoted and "without a promoted instance" or "down"
  local text = ("%s can be %s for %s"):format(down.name, state, words.span(down.bound_ms))
  local late = breach("broken", { side }, name, text)
  late.verb = "actions"
  return late
end

--- With `within`, a service that is lost may still return in time, when a failure expires.
---@param claiming roost.Claiming
---@param side roost.ClusterSide
---@param name string
---@param loss roost.Breach
---@return roost.Breach?
local function unless_back_in_time(claiming, side, name, loss)
  local expectation = claiming.expectation
  if not expectation.within_ms or loss.verdict ~= "broken" then
    return loss
  end
  local function is_back(later)
    return later.run.services[name] ~= nil and not loss_of(claiming, later, name)
  end
  local later = require("roost.analysis.check.waiting")(claiming.start, side, is_back)
  if not later then
    return loss
  end
  local down = require("roost.analysis.check.downtime")(later, name, expectation.claim ~= "runs")
  local bound_ms = later.waited_ms + (down and down.bound_ms or 0)
  if bound_ms <= expectation.within_ms then
    return nil
  end
  local late = tree.with(loss) --[[@as roost.Breach]]
  function late.tell()
    return ("%s; its return after the failure has expired can take %s"):format(loss.tell(), words.span(bound_ms))
  end
  return late
end

---@param claiming roost.Claiming
---@param side roost.ClusterSide
---@param name string
---@return roost.Breach?
local function absence_of(claiming, side, name)
  local loss = switched_off(claiming, side, name) or loss_of(claiming, side, name)
  if loss then
    return unless_back_in_time(claiming, side, name, loss)
  end
  return lateness_of(claiming, side, name)
end

--- After a split it is enough that one side has a service. If none has, the one that comes nearest tells why.
---@param claiming roost.Claiming
---@param ending roost.Ending
---@param name string
---@return roost.Breach?
local function missing(claiming, ending, name)
  local nearest
  for _, side in ipairs(ending) do
    local found = absence_of(claiming, side, name)
    if not found then
      return nil
    elseif not nearest or found.verb == "actions" then
      nearest = found
    end
  end
  return nearest or breach("broken", ending, name, NO_SIDE_LEFT)
end

--- The first breach that is certain, or else the first doubt.
---@generic T
---@param items T[]
---@param breach_of fun(item: T): roost.Breach?
---@return roost.Breach?
local function worst(items, breach_of)
  local doubt
  for _, item in ipairs(items) do
    local found = breach_of(item)
    if found and found.verdict == "broken" then
      return found
    end
    doubt = doubt or found
  end
  return doubt
end

--- Without quorum a cluster is meant to wait. But a sweep passes no failure that leaves it stuck, and so neither does
--- `survives`, unless another side carries on.
---@param claiming roost.Claiming
---@param side roost.ClusterSide
---@return boolean
local function may_wait(claiming, side)
  if side.run == claiming.start or (claiming.expectation.claim == "survives" and not side.beyond) then
    return false
  end
  return follow.is_halted(side.run.result)
end

--- Why one of the fencings of a run may well fail.
---@param run roost.Run
---@return string?
local function doubtful_fencing(run)
  local blind_spots = run.result.plan.profile:find("blind_spots") ---@type roost.BlindSpots?
  if not (blind_spots and blind_spots.fencing) then
    return nil
  end
  for _, result in ipairs(run.results) do
    for _, fencing in ipairs(result.fenced) do
      local reason = blind_spots.fencing(result.plan, fencing.node)
      if reason then
        return reason
      end
    end
  end
end

--- What keeps a side's result from being trusted, though it looks right.
---@param claiming roost.Claiming
---@param side roost.ClusterSide
---@return roost.Breach?
local function doubt_of(claiming, side)
  local claim, stall = claiming.expectation.claim, follow.stalls(side.run)[1]
  local fencing = doubtful_fencing(side.run)
  if stall and not may_wait(claiming, side) then
    return breach("untested", { side }, nil, "the cluster is stuck: " .. stall)
  elseif fencing then
    return breach("untested", { side }, nil, fencing)
  elseif side.ghosts and side.ghosts[1] then
    local text = "only a watchdog fences %s, and that needs a loss of quorum that is not ignored"
    return breach("untested", { side }, nil, text:format(words.list(side.ghosts)))
  elseif claim ~= "single" and not on_each_side[claim] then
    return nil
  end
  return worst(claiming.services, function(name)
    if side.run.unnoticed[name] and (claim == "together" or claim == "holds") then -- the result shows it running
      local _, loss = survival.of(claiming.start, side.run, name)
      return loss and as_doubt(loss_breach(claiming, side, loss))
    end
    return blind_spot(claiming, side, name)
  end)
end

--- As in a sweep, a service does not survive by running twice. Of a split, that is for `single` to judge.
---@param side roost.ClusterSide
---@return roost.Breach?
local function split_brain(side)
  local other_side = not side.beyond and cut_off(side.run.result)
  if other_side and other_side.is_harmful then
    return breach("broken", { side }, nil, (other_side.text:gsub("%.$", "")))
  end
end

--- No expectation holds of a service that runs twice even before any failure.
---@param claiming roost.Claiming
---@param side roost.ClusterSide?
---@return roost.Breach?
local function double_of(claiming, side)
  local double = side
    and side.run == claiming.start
    and list.first(claiming.start.doubles, function(double)
      return not claiming.subjects[1] or list.find(claiming.services, double.service)
    end)
  return double and breach("broken", { side }, double.service, double.text) or nil
end

--- What the input shows on two nodes is not single, though the cluster will put that right.
---@param claiming roost.Claiming
---@param side roost.ClusterSide?
---@return roost.Breach?
local function ended_double_of(claiming, side)
  if not side or side.run ~= claiming.start then
    return nil
  end
  for _, double in ipairs(claiming.start.ended_doubles) do
    if list.find(claiming.services, double.service) then
      local found = breach("broken", { side }, double.service, double.text)
      found.verb = "sweep"
      return found
    end
  end
end

--- A part of a subject that the scheduler does not read.
---@param claiming roost.Claiming
---@param side roost.ClusterSide?
---@return roost.Breach?
local function discarded_of(claiming, side)
  local discarded, claim = claiming.discarded[1], claiming.expectation.claim
  if not (discarded and side and side.run == claiming.start) then
    return nil
  end
  local verdict = claim == "runs" and "broken" or "untested"
  local found = breach(verdict, { side }, nil, ("%s never starts: %s"):format(discarded.name, discarded.reason))
  found.verb = "sweep"
  return found
end

---@param claiming roost.Claiming
---@return boolean
local function has_a_service(claiming)
  return list.any(claiming.services, function(name)
    return not claiming.start.services[name].fates[1].resource.is_fence_device
  end)
end

---@param claiming roost.Claiming
---@param ending roost.Ending
---@return roost.Breach?
local function breach_in(claiming, ending)
  local claim = claiming.expectation.claim
  for _, side in ipairs(ending) do
    if not side.run.settled then
      local cause = worst(claiming.services, function(name)
        return blind_spot(claiming, side, name)
      end)
      return cause or breach("untested", { side }, nil, "the cluster does not come to rest")
    end
  end
  local found
  if claim == "single" then
    found = ended_double_of(claiming, ending[1]) or single(claiming, ending)
  elseif on_each_side[claim] then
    found = worst(ending, function(side)
      return on_each_side[claim](claiming, side)
    end)
  elseif claim == "survives" and not has_a_service(claiming) then
    found = breach("untested", ending, nil, "the cluster has no service")
  else
    found = worst(claiming.services, function(name)
      return missing(claiming, ending, name)
    end)
  end
  if claim == "survives" then
    found = worst(ending, split_brain) or found
  end
  if not found or found.verdict ~= "broken" then
    found = double_of(claiming, ending[1]) or discarded_of(claiming, ending[1]) or found
  end
  return found or worst(ending, function(side)
    return doubt_of(claiming, side)
  end)
end

--- Nothing if an expectation holds however a scenario ends.
---@param claiming roost.Claiming
---@param endings roost.Ending[]
---@return roost.Breach?
function claims.breach(claiming, endings)
  return worst(endings, function(ending)
    return breach_in(claiming, ending)
  end)
end

return claims
