--- What differs between two clusters once they rest: of two files, two releases, or two sets of policies.
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local services = require("roost.analysis.services")
local tree = require("roost.tree")
local words = require("roost.words")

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

---@param service? roost.Service  none if a side does not have it
---@return roost.Fate[]
local function fates_of(service)
  return service and service.fates or list.NONE
end

--- Where a service ends up, by node name. The numbers of its instances make no difference.
---@param service? roost.Service
---@param moment? "before"  where it is as the transition begins
---@return roost.Spot[]
local function spots_of(service, moment)
  local spots = {}
  for _, fate in ipairs(fates_of(service)) do
    for _, copy in ipairs(fate[moment or "after"]) do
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

--- One transition of one side.
---@class roost.DiffStage
---@field result roost.Result
---@field services roost.Service[]
---@field named table<string, roost.Service>
---@field nodes table<string, roost.Node>  by their names in lower case

---@class roost.DiffSide
---@field name "from"|"to"
---@field run roost.Start
---@field stages roost.DiffStage[]
---@field last roost.DiffStage

---@param result roost.Result
---@return roost.DiffStage
local function stage_of(result)
  local stage = { result = result, nodes = {} }
  stage.services, stage.named = services.of(result)
  for _, node in ipairs(list.reversed(result.plan.nodes)) do -- of two with the same name, the first counts
    stage.nodes[node.name:lower()] = node
  end
  return stage
end

--- Of a cluster that never rests, no later transition says more than the first.
---@param name "from"|"to"
---@param run roost.Start
---@return roost.DiffSide
local function side_of(name, run)
  local stages = list.map(run.settled and run.results or { run.first }, stage_of)
  return { name = name, run = run, stages = stages, last = stages[#stages] }
end

--- The number of the transition that gives a service its final place.
---@param side roost.DiffSide
---@param service string
---@return integer
local function arrival_of(side, service)
  local final = spots_of(side.last.named[service])
  for number = #side.stages - 1, 1, -1 do
    local earlier = side.stages[number].named[service]
    if not earlier or disputes(spots_of(earlier), final)[1] then
      return number + 1
    end
  end
  return 1
end

--- The best score that any instance has on a node.
---@param stage roost.DiffStage
---@param service string
---@param node_name string
---@return roost.Score?
local function allocation_score(stage, service, node_name)
  local node = stage.nodes[node_name:lower()]
  if not node then
    return nil
  end
  local best
  for _, fate in ipairs(stage.named[service].fates) do
    local score = (fate.leader or fate.resource).row:get(node)
    if score and (not best or score > best) then
      best = score
    end
  end
  return best
end

---@param stage roost.DiffStage
---@param service string
---@param node_name string
---@return roost.Score?
local function promotion_score(stage, service, node_name)
  for _, fate in ipairs(stage.named[service].fates) do
    if fate.promotion_score and fate.node and fate.node.name == node_name then
      return fate.promotion_score
    end
  end
end

local SCORES = { allocation = allocation_score, promotion = promotion_score }

---@param difference roost.Difference
---@param side roost.DiffSide
---@param other roost.DiffSide
local function add_reason(difference, side, other)
  local name = difference.resource
  local short = services.shortfall(side.last.named[name], other.last.named[name])
  local fate = short and short[1]
  if fate and not difference.reason then
    local result = follow.with_journal(side.run, { result = side.last.result } --[[@as any]])
    difference.reason = require("roost.explain").reason(result, result.plan.by_id[fate.resource.id])
    difference.reason_side = side.name
  end
end

--- The scores are those that decide. At rest, stickiness would have been added to them.
---@param difference roost.Difference
---@param from roost.DiffSide
---@param to roost.DiffSide
local function add_scores(difference, from, to)
  local name = difference.resource
  local number = math.max(arrival_of(from, name), arrival_of(to, name))
  local before, after = from.stages[number] or from.last, to.stages[number] or to.last
  for i, dispute in ipairs(disputes(assert(difference.from), assert(difference.to))) do
    local score, node = SCORES[dispute.kind], dispute.node
    difference.scores[i] =
      { node = node, kind = dispute.kind, from = score(before, name, node), to = score(after, name, node) }
  end
end

--- The nodes that a service leaves in one transition, and comes back to in a later one.
---@param side roost.DiffSide
---@param service string
---@return string[]
local function returns_of(side, service)
  local final = roles_by_node(spots_of(side.last.named[service]))
  return list.distinct(spots_of(side.stages[1].named[service], "before"), function(spot)
    local has_left = list.any(side.stages, function(stage)
      return not roles_by_node(spots_of(stage.named[service]))[spot.node]
    end)
    return has_left and final[spot.node] and spot.node
  end)
end

--- The nodes on which one transition stops an instance of a service and starts another in its place.
---@param stage roost.DiffStage
---@param service string
---@return string[]
local function replacements_in(stage, service)
  local fates, is_left = fates_of(stage.named[service]), {}
  for _, fate in ipairs(fates) do
    if fate.change == "stop" or fate.change == "move" then
      for _, copy in ipairs(fate.before) do
        is_left[copy.node] = copy.node ~= fate.node
      end
    end
  end
  return list.distinct(fates, function(fate)
    local arrives = fate.change == "start" or fate.change == "move"
    return arrives and is_left[fate.node] and fate.node.name
  end)
end

---@param side roost.DiffSide
---@param service string
---@return roost.Restart[]
local function restarts_of(side, service)
  local restarts = list.map(returns_of(side, service), function(node)
    return { side = side.name, node = node, change = "restart", reason = "over several transitions" }
  end)
  for _, stage in ipairs(side.stages) do
    for _, node in ipairs(replacements_in(stage, service)) do
      table.insert(restarts, { side = side.name, node = node, change = "restart", reason = "as another instance" })
    end
    local profile = stage.result.plan.profile
    for _, fate in ipairs(fates_of(stage.named[service])) do
      if IN_PLACE[fate.change] and fate.node then
        local reason = fate.trigger and profile:part("outcome_words").restart(fate.trigger)
        table.insert(restarts, { side = side.name, node = fate.node.name, change = fate.change, reason = reason })
      end
    end
  end
  return restarts
end

--- How the two configurations differ in what an instance of the second side is, if their profile can tell.
---@param from roost.Result
---@param to roost.Result
---@param fate roost.Fate
---@return roost.Redefinition?
local function redefinition_of(from, to, fate)
  local part = to.plan.profile:find("review") ---@type roost.Reviewer?
  if part and part.redefinition and from.plan.profile:find("review") == part then
    return part.redefinition(from.plan, to.plan, fate.resource)
  end
end

---@param edit roost.Redefinition
---@return string?
local function restart_reason(edit)
  if edit.has_other_agent then
    return "as its agent differs"
  elseif edit.is_renumbered then
    return "as it is a globally unique instance on one side only"
  elseif edit.parameters[2] then
    return ("as its parameters %s differ"):format(words.list(edit.parameters))
  elseif edit.parameters[1] then
    return ("as its parameter %s differs"):format(edit.parameters[1])
  end
end

--- What stays on its node with another agent, other parameters or another id has to restart, even without a status.
---@param from roost.DiffSide
---@param to roost.DiffSide
---@param difference roost.Difference
---@return roost.Restart[]
local function implied_restarts(from, to, difference)
  local stays = roles_by_node(difference.from or list.NONE)
  for _, restart in ipairs(difference.restarts) do
    stays[restart.node] = nil
  end
  return list.map(fates_of(to.last.named[difference.resource]), function(fate)
    if fate.node and stays[fate.node.name] and not fate.unmanaged then
      local edit = redefinition_of(from.last.result, to.last.result, fate)
      local reason = edit and restart_reason(edit)
      return reason and { side = to.name, node = fate.node.name, change = "restart", reason = reason }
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
  local was, is = from.last.named[service], to.last.named[service]
  local difference = { resource = service, from = was and spots_of(was), to = is and spots_of(is), scores = {} }
  local disputed = disputes(difference.from or list.NONE, difference.to or list.NONE)
  local earlier, later = restarts_of(from, service), restarts_of(to, service)
  difference.restarts = list.join(unmatched(earlier, later), unmatched(later, earlier))
  list.append(difference.restarts, implied_restarts(from, to, difference))
  if not (disputed[1] or difference.restarts[1]) then
    return nil
  end
  if was and is then
    add_scores(difference, from, to)
    add_reason(difference, to, from)
    add_reason(difference, from, to)
  end
  return difference
end

--- The resources that end up elsewhere or in another role, or that restart on one side only.
---@param from roost.Start
---@param to roost.Start
---@return roost.Difference[]
function diff.runs(from, to)
  local before, after = side_of("from", from), side_of("to", to)
  local names = list.distinct(list.join(before.last.services, after.last.services), function(service)
    return service.name
  end)
  return list.map(names, function(name)
    return compare(before, after, name)
  end)
end

--- The running resources whose parameters cannot all be compared between two inputs.
---@param from roost.Start
---@param to roost.Start
---@return string[]
function diff.masked(from, to)
  return list.distinct(to.result.resources, function(fate)
    local edit = redefinition_of(from.result, to.result, fate)
    return edit and edit.is_masked and services.label(fate)
  end)
end

--- What only one side has, each under `key` beside its side.
---@param key string
---@param earlier string[]
---@param later string[]
---@return table[]
local function on_one_side(key, earlier, later)
  local function only_in(side, own, others)
    return list.map(own, function(value)
      return not list.find(others, value) and { side = side, [key] = value }
    end)
  end
  return list.join(only_in("from", earlier, later), only_in("to", later, earlier))
end

--- Why one side is stuck where the other is not. That need not move any resource, but it holds up the next recovery.
---@param from roost.Start
---@param to roost.Start
---@return { side: "from"|"to", reason: string }[]
function diff.stalls(from, to)
  return on_one_side("reason", follow.stalls(from), follow.stalls(to))
end

--- The names of the nodes that a side fences. That a node is lost which the other side has up is no reaction of the
--- cluster, but was given.
---@param run roost.Start
---@param other roost.Start
---@return string[]
local function fenced_in(run, other)
  local is_up_there, names = {}, {}
  for _, node in ipairs(other.first.plan.nodes) do
    is_up_there[node.name] = other.first.nodes[node].up
  end
  for _, result in ipairs(run.results) do
    for _, fencing in ipairs(result.fenced) do
      local node = fencing.node
      if result.nodes[node].up or not is_up_there[node.name] then
        table.insert(names, node.name)
      end
    end
  end
  return list.distinct(names)
end

--- The nodes that only one side fences. They need not run anything.
---@param from roost.Start
---@param to roost.Start
---@return { side: "from"|"to", node: string }[]
function diff.fencings(from, to)
  return on_one_side("node", fenced_in(from, to), fenced_in(to, from))
end

return diff
