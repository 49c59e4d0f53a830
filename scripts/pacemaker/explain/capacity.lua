--- The words for what `placement-strategy` governs: why a resource did not fit, and how a tie was broken.
local cite = require("roost.pacemaker.explain.cite")
local list = require("roost.list")
local resources = require("roost.pacemaker.resources")
local shortage_of = require("roost.explain.capacity").shortage
local ties = require("roost.explain.ties")
local words = require("roost.words")

local capacity = {}

--- The group and the constraints that make others share a resource's node.
---@param plan roost.pacemaker.Plan
---@param cause table
---@return string
local function bonds(plan, cause)
  local top, followed = cause.resource.top, {}
  for _, companion in ipairs(cause.together) do
    followed[cause.together[companion]] = true
  end
  local found = list.distinct(plan.constraints.colocations, function(colocation)
    if followed[colocation] then
      return cite.colocation(colocation)
    end
  end)
  local holder = top.parent or top
  if holder.kind ~= "primitive" then
    table.insert(found, 1, holder.kind .. " " .. holder.name)
  end
  return words.list(found)
end

---@type roost.Phraser
function capacity.phrase(scene, cause, where, mention)
  local plan = scene.plan
  local shortage = shortage_of(plan, cause, mention.nodes) --[[@as roost.Shortage]]
  local needs = words.cited(shortage.needs, shortage.is_joint and bonds(plan, cause))
  return {
    "does not fit on " .. where,
    cite.option(plan, "placement-strategy"),
    after = (": it needs %s, and %s"):format(needs, shortage.room),
    wishes = list.map(shortage.lacks, function(lack)
      return { "enlarge", lack.node, lack.name, (lack.node.capacity[lack.name] or 0) + lack.amount }
    end),
  }
end

--- Why a primitive got its node rather than another with the same score.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param there roost.pacemaker.Node
---@return string
function capacity.tie(plan, resource, there)
  local here = resource.node --[[@as roost.pacemaker.Node]]
  local rule, strategy = ties.rule(resource, there), cite.option(plan, "placement-strategy", "default")
  local is_favoured = rule == "preferred" or rule == "roomiest"
  if not rule then
    return ("the tie goes to %s, as %s was not up yet by then"):format(here.name, there.name)
  elseif is_favoured and resource.status.partial_target == here then
    return "the tie goes to the node that it is migrating to"
  elseif rule == "favourite" or (is_favoured and here == resources.current_node(resource)) then
    rule = "current"
  elseif rule == "preferred" then
    return ("the tie goes to %s, where its instance runs already"):format(here.name)
  elseif rule == "roomiest" or rule == "circle" then
    local more, fewer = ties.room(plan, resource, there)
    if #more <= fewer then
      return ("the tie goes to %s, as the best fit for what is placed with it (%s)"):format(here.name, strategy)
    end
    rule = "room"
  end
  return ties.text(plan, resource, there, rule, strategy)
end

return capacity
