--- What differs between two plans: of two files, two releases, or two sets of policies.
local list = require("roost.list")
local services = require("roost.analysis.services")
local tree = require("roost.tree")

local diff = {}

---@alias roost.Spot { node: string, role: string }

--- A change that leaves a copy where it is.
---@class roost.Restart
---@field side "from"|"to"
---@field node string
---@field change "restart"|"reload"|"recover"
---@field reason? string  such as "after db"

local IN_PLACE = { restart = true, reload = true, recover = true }

---@class roost.Difference
---@field resource string  the service
---@field from? roost.Spot[]  nothing if that side has no such resource
---@field to? roost.Spot[]
---@field scores { node: string, kind: "allocation"|"promotion", from?: roost.Score, to?: roost.Score }[]
---@field restarts roost.Restart[]  those that only one side has
---@field reason? string  why it runs less on one side
---@field reason_side? "from"|"to"

--- Where a service ends up, by node name. The numbers of its instances make no difference.
---@param service roost.Service
---@return roost.Spot[]
local function spots_of(service)
  local spots = {}
  for _, fate in ipairs(service.fates) do
    for _, copy in ipairs(fate.after) do
      local role = copy.unknown and "Unknown" or copy.role
      table.insert(spots, { node = copy.node.name, role = role })
    end
  end
  table.sort(spots, function(a, b)
    if a.node ~= b.node then
      return a.node < b.node
    end
    return a.role < b.role
  end)
  return spots
end

--- For each node, the roles of a service's copies there, as one text.
---@param spots roost.Spot[]
---@return table<string, string>
local function roles_by_node(spots)
  local roles = {}
  for _, spot in ipairs(spots) do
    roles[spot.node] = (roles[spot.node] or "") .. spot.role
  end
  return roles
end

--- The nodes on which two lists of spots disagree, each with the kind of score that decides there.
---@param from roost.Spot[]
---@param to roost.Spot[]
---@return { node: string, kind: "allocation"|"promotion" }[]
local function disputes(from, to)
  local before, after = roles_by_node(from), roles_by_node(to)
  return list.map(list.sorted_keys(tree.with(before, after)), function(node)
    local was, is = before[node], after[node]
    if was and is and (was == "Promoted") ~= (is == "Promoted") then
      return { node = node, kind = "promotion" }
    elseif was ~= is then
      return { node = node, kind = "allocation" }
    end
  end)
end

--- One of the two plans.
---@class roost.DiffSide
---@field name "from"|"to"
---@field result roost.Result
---@field services roost.Service[]
---@field named table<string, roost.Service>
---@field nodes table<string, roost.Node>  by their names in lower case

---@param name "from"|"to"
---@param plan roost.Plan
---@return roost.DiffSide
local function side_of(name, plan)
  local side = { name = name, result = plan:outcome(), nodes = {} }
  side.services, side.named = services.of(side.result)
  for _, node in ipairs(list.reversed(plan.nodes)) do -- of two with the same name, the first counts
    side.nodes[node.name:lower()] = node
  end
  return side
end

--- The best score that any instance has on a node.
---@param side roost.DiffSide
---@param service string
---@param node_name string
---@return roost.Score?
local function allocation_score(side, service, node_name)
  local node = side.nodes[node_name:lower()]
  if not node then
    return nil
  end
  local best
  for _, fate in ipairs(side.named[service].fates) do
    local score = (fate.leader or fate.resource).row:get(node)
    if score and (not best or score > best) then
      best = score
    end
  end
  return best
end

---@param side roost.DiffSide
---@param service string
---@param node_name string
---@return roost.Score?
local function promotion_score(side, service, node_name)
  for _, fate in ipairs(side.named[service].fates) do
    if fate.promotion_score and fate.node and fate.node.name == node_name then
      return fate.promotion_score
    end
  end
end

local SCORES = { allocation = allocation_score, promotion = promotion_score }

--- An instance that shows why a service runs less than another, or is promoted less. Nothing if neither is so.
---@param service roost.Service
---@param other roost.Service
---@return roost.Fate?
local function shortfall(service, other)
  if service.running < other.running then
    return list.first(service.fates, function(fate)
      return not services.works(fate) and fate.role ~= "Promoted"
    end)
  elseif service.promoted < other.promoted then
    return list.first(service.fates, function(fate)
      return services.works(fate) and fate.role ~= "Promoted"
    end)
  end
end

---@param difference roost.Difference
---@param side roost.DiffSide
---@param other roost.DiffSide
local function add_reason(difference, side, other)
  local fate = shortfall(side.named[difference.resource], other.named[difference.resource])
  if fate and side.result.plan.journal and not difference.reason then
    difference.reason = require("roost.explain").reason(side.result, fate.resource)
    difference.reason_side = side.name
  end
end

---@param side roost.DiffSide
---@param service string
---@return roost.Restart[]
local function restarts_of(side, service)
  local fates = side.named[service] and side.named[service].fates or list.NONE
  return list.map(fates, function(fate)
    if IN_PLACE[fate.change] and fate.node then
      local reason = fate.trigger and side.result.plan.profile:part("outcome_words").restart(fate.trigger)
      return { side = side.name, node = fate.node.name, change = fate.change, reason = reason }
    end
  end)
end

---@param restarts roost.Restart[]
---@param others roost.Restart[]
---@return roost.Restart[]
local function unmatched(restarts, others)
  return list.filter(restarts, function(restart)
    return not list.any(others, function(other)
      return other.node == restart.node and other.change == restart.change
    end)
  end)
end

---@param from roost.DiffSide
---@param to roost.DiffSide
---@param service string
---@return roost.Difference?
local function compare(from, to, service)
  local was, is = from.named[service], to.named[service]
  local difference = { resource = service, from = was and spots_of(was), to = is and spots_of(is), scores = {} }
  local disputed = disputes(difference.from or list.NONE, difference.to or list.NONE)
  local earlier, later = restarts_of(from, service), restarts_of(to, service)
  difference.restarts = list.join(unmatched(earlier, later), unmatched(later, earlier))
  if not (disputed[1] or difference.restarts[1]) then
    return nil
  end
  if was and is then
    for i, dispute in ipairs(disputed) do
      local score, node = SCORES[dispute.kind], dispute.node
      difference.scores[i] =
        { node = node, kind = dispute.kind, from = score(from, service, node), to = score(to, service, node) }
    end
    add_reason(difference, to, from)
    add_reason(difference, from, to)
  end
  return difference
end

--- The resources that end up elsewhere or in another role, or that restart on one side only.
--- There are reasons for a placement only if the plans have a journal.
---@param from roost.Plan
---@param to roost.Plan
---@return roost.Difference[]
function diff.plans(from, to)
  local before, after = side_of("from", from), side_of("to", to)
  local names = list.distinct(list.join(before.services, after.services), function(service)
    return service.name
  end)
  return list.map(names, function(name)
    return compare(before, after, name)
  end)
end

---@class roost.FailureDifference
---@field from? roost.Failure  nothing if that side has no such node, or does not run the resource
---@field to? roost.Failure

--- The failures that two sweeps survive differently. A resource's failure is the same one on whichever node it runs.
---@param from roost.Sweep
---@param to roost.Sweep
---@return roost.FailureDifference[]
function diff.sweeps(from, to)
  local matches, by_key = {}, {}
  local function add(side, failures)
    for _, failure in ipairs(failures) do
      local key = failure.kind .. " " .. (failure.resource or failure.name)
      if not by_key[key] then
        by_key[key] = {}
        table.insert(matches, by_key[key])
      end
      by_key[key][side] = failure
    end
  end
  add("from", from.failures)
  add("to", to.failures)

  local function losses_of(failure)
    return failure and require("roost.analysis.sweep").signature(failure) or ""
  end
  return list.filter(matches, function(match)
    return losses_of(match.from) ~= losses_of(match.to)
  end)
end

return diff
