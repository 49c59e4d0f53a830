--- What the locations of a resource add up to.
local core = require("roost.core")
local fencers = require("roost.pacemaker.fencers")
local list = require("roost.list")
local range = require("roost.pacemaker.lint.range")
local second_node = require("roost.pacemaker.lint.second_node")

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

--- What leaves a resource so few nodes. Nothing if that is one of its primaries, which has a finding of its own.
---@param survey roost.Survey
---@param resource roost.pacemaker.Resource
---@param own roost.Range
---@return any[]?
local function causes_of(survey, resource, own)
  local ranges = survey:once(range.all)
  local causes = {}
  for _, location in ipairs(own.locations) do
    local negative = location.scores:nodes() - location.scores:nodes(0)
    if (negative - own.allowed):count() > 0 then
      table.insert(causes, location.element)
    end
  end
  for _, colocation in ipairs(own.colocations) do
    if ranges[colocation.primary.top].nodes:count() == own.nodes:count() then
      return nil
    end
    table.insert(causes, colocation.element)
  end
  if resource.placement.exclusive then
    table.insert(causes, "resource-discovery=exclusive")
  elseif not survey.options.symmetric then
    table.insert(causes, "symmetric-cluster=false")
  end
  return causes[1] and causes
end

--- A negative score that is not -INFINITY is usually meant as a mere dislike.
---@param own roost.Range
---@return string
local function negative_hint(own)
  local has_dislike = (own.row:nodes(1 - core.INFINITY) - own.row:nodes(0)):count() > 0
  return has_dislike and "; any negative total closes a node, so give the others a positive score instead" or ""
end

--- Whether a resource seems meant to run on this node only.
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return boolean
local function looks_pinned(resource, node)
  return resource.placement.exclusive
    or node.definition.remote
    or resource.id:lower():find(node.name:lower(), 1, true) ~= nil
end

--- The best node of a range, and its lead over the worst. Nothing unless the best score is positive and finite.
---@param own roost.Range
---@return roost.pacemaker.Node?, integer
local function favourite(own)
  if not own.locations[1] then
    return nil, 0
  end
  local best
  local high, low = 0, core.INFINITY
  for _, node in ipairs(own.nodes:nodes()) do
    local score = own.row:get(node) or 0
    if score > high then
      best, high = node, score
    end
    low = math.min(low, score)
  end
  if high == core.INFINITY then
    return nil, 0
  end
  return best, high - low
end

---@type roost.pacemaker.Check[]
return {
  {
    name = "no-node",
    level = "error",
    problem = "{resource} is allowed on no node, because of {causes}",
    consequence = "it never starts, nor does anything that needs it",
    mend = "allow it on some nodes{hint}",
    find = function(survey, found)
      each_range(survey, function(resource, own)
        if own.nodes:count() > 0 then
          return
        end
        local causes = causes_of(survey, resource, own)
        if causes then
          local facts = { resource = resource, causes = causes, hint = negative_hint(own) }
          if resource.is_fence_device and fencers.users(survey.plan, resource)[1] then
            facts.level = "note" -- a device is used even if it is started nowhere, unless it is banned
          end
          found(resource.definition.element, facts)
        end
      end)
    end,
  },
  {
    name = "one-node",
    level = "warning",
    problem = "{resource} is allowed on {node} only, because of {causes}",
    consequence = "if that node fails, it stops, with all that needs it",
    mend = "allow it on a second node{example}{hint}",
    find = function(survey, found)
      each_range(survey, function(resource, own)
        if own.nodes:count() ~= 1 or #survey.members < 2 or resource.is_fence_device then
          return
        end
        local causes = causes_of(survey, resource, own)
        if causes then
          local node = own.nodes:nodes()[1]
          local facts = { resource = resource, node = node, causes = causes, hint = negative_hint(own) }
          facts.example = ""
          if looks_pinned(resource, node) then
            facts.level = "note"
          else
            local second, edits = second_node(survey, resource, own)
            if second then
              facts.example = (", such as %s if that has what it needs"):format(second.name)
              facts.edits = edits
            end
          end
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
        if survey.is_multiple(resource) or resource.is_fence_device then
          return
        end
        local node, lead = favourite(own)
        local stickiness = range.stickiness(survey.plan, resource)
        if node and lead > 0 and lead <= stickiness then
          -- A preference above each member's stickiness was surely meant to win.
          local is_surprise = lead > survey.plan:primitives(resource)[1].definition.stickiness
          local preference = list.first(own.locations, function(location)
            return (location.scores:get(node) or 0) > 0
          end)
          found(preference and preference.element or resource.definition.element, {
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
