--- What the locations of a resource add up to.
local core = require("roost.core")
local list = require("roost.list")
local range = require("roost.lint.range")

--- Calls `visit` on each resource that is meant to run, with its range.
---@param survey roost.Survey
---@param visit fun(resource: roost.pacemaker.Resource, own: roost.Range)
local function each_range(survey, visit)
  local ranges = survey:once(range.all)
  for _, resource in ipairs(survey.plan.resources) do
    if ranges[resource] and survey.members[1] and not survey.is_disabled(resource) then
      visit(resource, ranges[resource])
    end
  end
end

--- What narrows a range to so few nodes, unless that is one of its primaries, which has a finding of its own.
---@param survey roost.Survey
---@param resource roost.pacemaker.Resource
---@param own roost.Range
---@return any[]?
local function causes_of(survey, resource, own)
  local causes, ranges = {}, survey:once(range.all)
  for _, entry in ipairs(own.locations) do
    causes[#causes + 1] = (entry.scores:nodes() - entry.scores:nodes(0) - own.own):count() > 0 and entry.element or nil
  end
  for _, colocation in ipairs(own.ties) do
    if ranges[colocation.primary.top].nodes:count() == own.nodes:count() then
      return nil
    end
    causes[#causes + 1] = colocation.element
  end
  causes[#causes + 1] = resource.placement.exclusive and "resource-discovery=exclusive"
    or not survey.options.symmetric and "symmetric-cluster=false"
    or nil
  return causes[1] and causes
end

--- A negative score that is not -INFINITY is usually meant as a mere dislike.
---@param own roost.Range
---@return string
local function negative_hint(own)
  local has_dislike = (own.row:nodes(1 - core.INFINITY) - own.row:nodes(0)):count() > 0
  return has_dislike and "; any negative total closes a node, so give the others a positive score instead" or ""
end

--- Signs that a resource belongs to its one node.
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return boolean
local function looks_pinned(resource, node)
  return resource.placement.exclusive
    or node.definition.remote
    or resource.id:lower():find(node.name:lower(), 1, true) ~= nil
end

--- The best node of a range, and its lead over the worst.
---@param own roost.Range
---@return roost.pacemaker.Node?, integer
local function favourite(own)
  local best, high, low = nil, 0, core.INFINITY
  for _, node in ipairs(own.locations[1] and own.nodes:nodes() or list.NONE) do
    local score = own.row:get(node) or 0
    best, high, low = score > high and node or best, math.max(high, score), math.min(low, score)
  end
  return best, high < core.INFINITY and high - low or 0
end

---@type roost.Check[]
return {
  {
    name = "no-node",
    level = "error",
    problem = "{resource} is allowed on no node, because of {causes}",
    consequence = "it never starts, nor does anything that needs it",
    mend = "allow it on some nodes{hint}",
    find = function(survey, found)
      each_range(survey, function(resource, own)
        local causes = own.nodes:count() == 0 and causes_of(survey, resource, own)
        if causes then
          -- A fence device is used even if it is started nowhere, unless it is banned.
          local level = resource.is_fence_device and not own.locations[1] and "note" or nil
          found(
            resource.definition.element,
            { resource = resource, causes = causes, hint = negative_hint(own), level = level }
          )
        end
      end)
    end,
  },
  {
    name = "one-node",
    level = "warning",
    problem = "{resource} is allowed on {node} only, because of {causes}",
    consequence = "if that node fails, it stops, with all that needs it",
    mend = "allow it on a second node{hint}",
    find = function(survey, found)
      each_range(survey, function(resource, own)
        local is_alone = own.nodes:count() == 1 and survey.members[2] and not resource.is_fence_device
        local causes = is_alone and causes_of(survey, resource, own)
        if causes then
          local node = own.nodes:nodes()[1]
          local facts = { resource = resource, node = node, causes = causes, hint = negative_hint(own) }
          facts.level = looks_pinned(resource, node) and "note" or nil
          found(resource.definition.element, facts)
        end
      end)
    end,
  },
  {
    name = "preference-outweighed",
    level = "note",
    problem = "{resource} prefers {node} by {lead}, but its resource-stickiness is {stickiness}{sum}",
    consequence = "the preference counts only when it starts: once it runs elsewhere, it never moves back",
    mend = "if it should move back, make the preference more than {stickiness}",
    find = function(survey, found)
      each_range(survey, function(resource, own)
        local node, lead = favourite(own)
        local stickiness = not survey.is_multiple(resource) and range.stickiness(survey.plan, resource) or 0
        if node and lead > 0 and lead <= stickiness and not resource.is_fence_device then
          -- A preference above each member's stickiness was surely meant to win.
          local is_surprise = lead > survey.plan:primitives(resource)[1].definition.stickiness
          local entry = list.filter(own.locations, function(location)
            return (location.scores:get(node) or 0) > 0
          end)[1]
          found(entry and entry.element or resource.definition.element, {
            resource = resource,
            node = node,
            lead = lead,
            stickiness = core.format_score(stickiness),
            sum = resource.children[2] and (", summed over %d members"):format(#resource.children) or "",
            level = is_surprise and "warning" or nil,
          })
        end
      end)
    end,
  },
}
