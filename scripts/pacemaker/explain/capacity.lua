--- How full the nodes were when a resource had its turn: why it did not fit, and how a tie was broken.
local INFINITY = require("roost.core").INFINITY
local cite = require("roost.pacemaker.explain.cite")
local list = require("roost.list")
local resources = require("roost.pacemaker.resources")
local words = require("roost.explain.words")

local capacity = {}

--- For each plan, the primitives that each node was given.
local given = setmetatable({}, { __mode = "k" })

--- The primitives that were put on a node before a resource was placed.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Resource[]
local function earlier(plan, node, resource)
  if not given[plan] then
    local by_node = {}
    for _, primitive in ipairs(plan:primitives()) do
      local index = primitive.node and primitive.node.index or 0
      by_node[index] = by_node[index] or {}
      table.insert(by_node[index], primitive)
    end
    given[plan] = by_node
  end
  return list.filter(given[plan][node.index] or list.NONE, function(other)
    return other.placement.turn < (resource.placement.turn or math.huge)
  end)
end

---@param node roost.pacemaker.Node
---@param occupants roost.pacemaker.Resource[]
---@param name string
---@return integer
local function left(node, occupants, name)
  local amount = node.capacity[name] or 0
  for _, occupant in ipairs(occupants) do
    amount = amount - (occupant.needs[name] or 0)
  end
  return amount
end

--- "n1 has 2 of 8 left after vm1 and vm2"
---@param node roost.pacemaker.Node
---@param occupants roost.pacemaker.Resource[]
---@param name string
---@param resource roost.pacemaker.Resource
---@return string
local function shortage(node, occupants, name, resource)
  local users = words.distinct(occupants, function(occupant)
    local priority = occupant.top.priority > resource.top.priority and " with priority=" .. occupant.top.priority or ""
    return (occupant.needs[name] or 0) > 0 and occupant.name .. priority or nil
  end)
  if not users[1] then
    return ("%s has only %s=%d"):format(node.name, name, node.capacity[name])
  end
  local text = "%s has %s=%d left after %s"
  return text:format(node.name, name, left(node, occupants, name), words.list(users, 4))
end

--- The constraints and the group that make others share a resource's node.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return string
local function company(plan, resource)
  local top = resource.top
  local ties = words.distinct(plan.constraints.colocations, function(colocation)
    return colocation.score == INFINITY
        and (colocation.primary.top == top or colocation.dependent.top == top)
        and cite.colocation(colocation)
      or nil
  end)
  local holder = top.parent or top.kind ~= "primitive" and top
  return words.list(list.join({ holder and holder.kind .. " " .. holder.name or nil }, ties))
end

---@type roost.Phraser
function capacity.phrase(scene, cause, where, mention)
  local plan, resource, needs = scene.plan, cause.resource, cause.detail
  local wanted, short, unknown, missing, offered, remedies, is_joint = {}, {}, {}, {}, {}, {}, false
  for _, node in ipairs(mention.nodes) do
    local occupants = earlier(plan, node, resource)
    for _, name in ipairs(words.sorted_keys(needs)) do
      local lack = needs[name] - left(node, occupants, name)
      if lack > 0 then
        wanted[#wanted + 1], is_joint = name .. "=" .. needs[name], is_joint or needs[name] ~= resource.needs[name]
        short[#short + 1] = node.capacity[name] and shortage(node, occupants, name, resource) or nil
        unknown[#unknown + 1] = not node.capacity[name] and node or nil
        missing[#missing + 1] = not node.capacity[name] and name or nil
        offered = not node.capacity[name] and list.join(offered, words.sorted_keys(node.capacity)) or offered
        remedies[#remedies + 1] = { "enlarge", node, name, (node.capacity[name] or 0) + lack }
      end
    end
  end
  local instead = offered[1] and ", only " .. words.list(words.distinct(offered, tostring)) or ""
  local lacking = unknown[1]
    and ("%s %s no %s%s"):format(
      words.names(unknown),
      words.names(unknown):find(" ") and "have" or "has",
      words.list(words.distinct(missing, tostring)),
      instead
    )
  return {
    "does not fit on " .. where,
    cite.option(plan, "placement-strategy"),
    after = words.join(
      "",
      ": it needs " .. words.list(words.distinct(wanted, tostring)),
      is_joint and " together with what must run with it",
      is_joint and company(plan, resource) ~= "" and " (" .. company(plan, resource) .. ")",
      ", and " .. words.join(", and ", lacking, words.list(short, 4))
    ),
    remedies = remedies,
  }
end

--- The capacities of which `here` had more left than `there`, if it had more of most.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param here roost.pacemaker.Node
---@param there roost.pacemaker.Node
---@return string?
local function more_room(plan, resource, here, there)
  local on_here, on_there, lead, more = earlier(plan, here, resource), earlier(plan, there, resource), 0, {}
  for _, name in ipairs(words.sorted_keys(plan.config.dimensions)) do
    local mine, theirs = left(here, on_here, name), left(there, on_there, name)
    lead = lead + (mine > theirs and 1 or mine < theirs and -1 or 0)
    more[#more + 1] = mine > theirs and ("%s %d against %d"):format(name, mine, theirs) or nil
  end
  return lead > 0 and words.list(more) or nil
end

--- Why a primitive got its node rather than another with the same score.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param there roost.pacemaker.Node
---@return string
function capacity.tie(plan, resource, there)
  local here, strategy, decision = resource.node, plan.config.options.strategy, resource.placement.decision
  ---@cast here -nil
  local is_current, cited = here == resources.current_node(resource), cite.option(plan, "placement-strategy", "default")
  local room = (strategy == "balanced" or strategy ~= "default" and decision == "preferred")
    and more_room(plan, resource, here, there)
  local mine, theirs = #earlier(plan, here, resource), #earlier(plan, there, resource)
  if decision == "policy" then
    return ("policy %s gave the tie to %s"):format(plan.hooks.policies.tie_breakers[resource], here.name)
  elseif decision == "preferred" and resource.status.partial_target == here then
    return "the tie goes to the node that it is migrating to"
  elseif is_current and decision ~= "best" then
    return "the tie goes to the node where it runs already"
  elseif room then
    return ("the tie goes to %s, which had more room left (%s; %s)"):format(here.name, room, cited)
  elseif strategy ~= "minimal" and mine < theirs then
    local text = "the tie goes to %s, which had been given fewer resources by then (%d against %d; %s)"
    return text:format(here.name, mine, theirs, cited)
  elseif strategy ~= "minimal" and is_current then
    return "the tie goes to the node where it runs already"
  elseif decision == "preferred" or here.name > there.name then
    return ("the tie goes to %s, as the best fit for what is placed with it (%s)"):format(here.name, cited)
  end
  return ("the tie goes to %s, whose name comes first (%s)"):format(here.name, cited)
end

return capacity
