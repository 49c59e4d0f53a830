--- What differs between two plans: of two files, two releases, or two sets of policies.
local core = require("roost.core")
local list = require("roost.list")
local services = require("roost.analysis.services")

local diff = {}

---@alias roost.Spot { node: string, role: string }

---@class roost.Difference
---@field resource string  the service
---@field from? roost.Spot[]  nothing if that side has no such resource
---@field to? roost.Spot[]
---@field scores { node: string, kind: "allocation"|"promotion", from?: roost.Score, to?: roost.Score }[]
---@field reason? string  why it runs less on one side
---@field reason_side? "from"|"to"

--- Where a service ends up, by node name. The numbers of its instances make no difference.
---@param service roost.Service?
---@return roost.Spot[]?
local function spots_of(service)
  local spots = {}
  for _, fate in ipairs(service and service.fates or list.NONE) do
    for _, copy in ipairs(fate.after) do
      spots[#spots + 1] = { node = copy.node.name, role = copy.unknown and "Unknown" or copy.role }
    end
  end
  table.sort(spots, function(a, b)
    return a.node < b.node or (a.node == b.node and a.role < b.role)
  end)
  return service and spots
end

--- The nodes on which two lists of spots disagree, and for each whether it is only about the role.
---@param from roost.Spot[]
---@param to roost.Spot[]
---@return string[]
---@return table<string, boolean>
local function disputed(from, to)
  local roles, names, only_role = { {}, {} }, {}, {}
  for side, spots in ipairs({ from, to }) do
    for _, spot in ipairs(spots) do
      names[#names + 1] = not (roles[1][spot.node] or roles[2][spot.node]) and spot.node or nil
      roles[side][spot.node] = (roles[side][spot.node] or "") .. spot.role
    end
  end
  table.sort(names)
  return list.filter(names, function(name)
    local was, is = roles[1][name], roles[2][name]
    only_role[name] = was and is and (was == "Promoted") ~= (is == "Promoted")
    return was ~= is
  end),
    only_role
end

--- The best score that any instance has on a node. A later member of a group goes by the first.
---@param service roost.Service
---@param name string
---@param plan roost.pacemaker.Plan
---@return roost.Score?
local function allocation_score(service, name, plan)
  local node, best = plan.status.nodes_by_name[name:lower()], nil
  for _, fate in ipairs(node and service.fates or list.NONE) do
    local group = fate.resource.parent
    local score = (group and group.definition.collocated and group.children[1] or fate.resource).row:get(node)
    best = score and math.max(score, best or score) or best
  end
  return best
end

---@param service roost.Service
---@param name string
---@return roost.Score?
local function promotion_score(service, name)
  for _, fate in ipairs(service.fates) do
    local primitive = fate.resource
    local score = primitive.placement.promotion_score or primitive.parent and primitive.parent.placement.promotion_score
    if score and fate.node and fate.node.name == name then
      return core.add(score, 0)
    end
  end
end

--- The reason for the side on which a service runs less, or is promoted less.
---@param difference roost.Difference
---@param side "from"|"to"
---@param result roost.pacemaker.Result
---@param less roost.Service
---@param more roost.Service
local function add_reason(difference, side, result, less, more)
  local runs_less = less.running < more.running
  for _, fate in ipairs(result.plan.journal and (runs_less or less.promoted < more.promoted) and less.fates or {}) do
    if not difference.reason and services.works(fate) ~= runs_less and fate.role ~= "Promoted" then
      difference.reason, difference.reason_side = require("roost.explain").reason(result, fate.resource), side
    end
  end
end

---@param results roost.pacemaker.Result[]
---@param was roost.Service?
---@param is roost.Service?
---@return roost.Difference?
local function compare(results, was, is)
  local difference = {
    resource = (was or is --[[@as roost.Service]]).name,
    from = spots_of(was),
    to = spots_of(is),
  }
  local names, only_role = disputed(difference.from or {}, difference.to or {})
  if not names[1] then
    return nil
  end
  difference.scores = {}
  if was and is then
    for i, name in ipairs(names) do
      local score = only_role[name] and promotion_score or allocation_score
      local from, to = score(was, name, results[1].plan), score(is, name, results[2].plan)
      difference.scores[i] =
        { node = name, kind = only_role[name] and "promotion" or "allocation", from = from, to = to }
    end
    add_reason(difference, "to", results[2], is, was)
    add_reason(difference, "from", results[1], was, is)
  end
  return difference
end

--- The resources that end up elsewhere, or in another role. There are reasons only if the plans have a journal.
---@param from roost.pacemaker.Plan
---@param to roost.pacemaker.Plan
---@return roost.Difference[]
function diff.plans(from, to)
  local results, found = { from:outcome(), to:outcome() }, {}
  local before, before_named = services.of(results[1])
  local after, after_named = services.of(results[2])
  for _, service in ipairs(before) do
    found[#found + 1] = compare(results, service, after_named[service.name])
  end
  for _, service in ipairs(after) do
    found[#found + 1] = not before_named[service.name] and compare(results, nil, service) or nil
  end
  return found
end

---@class roost.FailureDifference
---@field from? roost.Failure  nothing if that side has no such node, or does not run the resource
---@field to? roost.Failure

--- The failures that two sweeps survive differently. A resource's failure is the same one on whichever node it runs.
---@param from roost.Sweep
---@param to roost.Sweep
---@return roost.FailureDifference[]
function diff.sweeps(from, to)
  local signature, matches, by_key = require("roost.analysis.sweep").signature, {}, {}
  for side, sweep in ipairs({ from, to }) do
    for _, failure in ipairs(sweep.failures) do
      local key = failure.kind .. " " .. (failure.resource or failure.name)
      if not by_key[key] then
        matches[#matches + 1] = {}
        by_key[key] = matches[#matches]
      end
      by_key[key][side == 1 and "from" or "to"] = failure
    end
  end
  return list.filter(matches, function(match)
    return (match.from and signature(match.from) or "") ~= (match.to and signature(match.to) or "")
  end)
end

return diff
