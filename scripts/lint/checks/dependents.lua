--- Dependencies that reach further than they seem to.
local INFINITY = require("roost.core").INFINITY
local failcounts = require("roost.pacemaker.status.failcounts")
local list = require("roost.list")
local operations = require("roost.pacemaker.operations")
local range = require("roost.lint.range")
local tree = require("roost.tree")

--- The mandatory colocations between two resources that are placed apart.
---@param survey roost.Survey
---@return roost.Colocation[]
local function mandatory(survey)
  return list.filter(survey.plan.constraints.colocations, function(colocation)
    return colocation.score == INFINITY and colocation.dependent.top ~= colocation.primary.top
  end)
end

--- What in a dependent's failures can drive it, and so its primary, from a node.
---@param plan roost.pacemaker.Plan
---@param colocation roost.Colocation
---@return string? reason
---@return roost.Level? level
local function failure_influence(plan, colocation)
  local primitives = plan:primitives(colocation.dependent)
  local lasting = tree.with(plan.placement.lasting_failures) -- a copy, since counting adds to it
  for _, primitive in ipairs(primitives) do
    for _, node in ipairs(plan.nodes) do
      if node.status.failures and failcounts.over_threshold(plan, primitive, node, lasting) then
        return ("%s is banned from %s by its failures"):format(primitive.name, node.name)
      end
    end
  end
  for _, primitive in ipairs(primitives) do
    if
      primitive.definition.threshold > 0
      and primitive.definition.threshold < plan:primitives(colocation.primary)[1].definition.threshold
    then
      return ("%s has the lower migration-threshold, %d"):format(primitive.name, primitive.definition.threshold), "note"
    end
  end
end

--- A location of the dependent that is strong enough to move its primary.
---@param survey roost.Survey
---@param colocation roost.Colocation
---@return string? reason
---@return roost.Level? level
local function location_influence(survey, colocation)
  local plan, ranges = survey.plan, survey:once(range.all)
  local own, other = ranges[colocation.dependent.top], ranges[colocation.primary.top]
  for _, entry in ipairs(own and other and survey.options.symmetric and own.locations or list.NONE) do
    local hold = range.stickiness(plan, colocation.primary.top) + range.stickiness(plan, colocation.dependent.top)
    local banned = ((entry.scores:nodes() - own.own) & other.own):nodes()[1]
    local wanted = hold > 0 and (entry.scores:nodes(hold + 1) & (other.own - other.row:nodes(1))):nodes()[1]
    if banned or wanted then
      local what = banned and "bans it from " .. banned.name or "draws it to " .. wanted.name
      return ("%s %s"):format(entry.element.id, what), "note"
    end
  end
end

--- For each resource, the orderings that it is first in, by what starts after it.
---@param survey roost.Survey
---@return table<roost.pacemaker.Resource, table<roost.pacemaker.Resource, roost.Element>>
local function starts_before(survey)
  local later = {}
  for _, edge in ipairs(survey:once(survey.orderings)) do
    if edge.first_action == "start" and edge.after_action == "start" then
      later[edge.first] = later[edge.first] or {}
      later[edge.first][edge.after] = edge.element
    end
  end
  return later
end

--- Whether a resource has something that is meant to run.
---@param survey roost.Survey
---@param resource roost.pacemaker.Resource
---@return boolean
local function is_enabled(survey, resource)
  return #list.filter(survey.plan:primitives(resource), survey.is_disabled) < #survey.plan:primitives(resource)
end

---@type roost.Check[]
return {
  {
    name = "dependent-pulls-primary",
    level = "warning",
    problem = "{dependent} has a say in where {primary} runs, and {reason}",
    consequence = "{primary} is moved for the sake of {dependent}, though nothing is wrong with it",
    mend = "if {dependent} matters less, {instead}",
    find = function(survey, found)
      local plan = survey.plan
      local instead = plan.switches.influence and "set influence=false on the colocation"
        or "give the colocation a finite score"
      for _, colocation in ipairs(survey:once(mandatory)) do
        local can_move = not survey.is_multiple(colocation.primary) or colocation.primary_role
        if
          colocation.influence
          and can_move
          and not survey.is_multiple(colocation.dependent)
          and plan:primitives(colocation.primary)[1]
        then
          local reason, level = failure_influence(plan, colocation)
          if not reason then
            reason, level = location_influence(survey, colocation)
          end
          if reason then
            local facts =
              { dependent = colocation.dependent, primary = colocation.primary, reason = reason, instead = instead }
            facts.level = level
            found(colocation.element, facts)
          end
        end
      end
    end,
  },
  {
    name = "dependent-stops-primary",
    level = "note",
    problem = "{dependent} runs with {primary}, and its {action} has on-fail={response}",
    consequence = "one failure of {dependent} takes down the whole node, and {primary} with it",
    mend = "if {dependent} matters less, use on-fail=restart",
    find = function(survey, found)
      for _, colocation in ipairs(survey:once(mandatory)) do
        local primitives = survey.is_multiple(colocation.dependent) and list.NONE
          or survey.plan:primitives(colocation.dependent)
        for _, primitive in ipairs(primitives) do
          for _, operation in ipairs(operations.all(survey.plan.config, primitive.definition)) do
            local response = operation["on-fail"]
            if operation.name ~= "stop" and (response == "fence" or response == "standby") then
              local facts = { dependent = primitive, primary = colocation.primary, response = response }
              facts.action = operation.name or "operation"
              found(colocation.element, facts)
            end
          end
        end
      end
    end,
  },
  {
    name = "backward-colocation",
    level = "note",
    problem = "{dependent} depends on {primary}{how}, yet has to start before it ({ordering})",
    consequence = "each needs the other: if {primary} is disabled or cannot run, {dependent} stops too",
    mend = "if {dependent} is the foundation, turn the colocation round",
    find = function(survey, found)
      local later = survey:once(starts_before)
      for _, colocation in ipairs(survey:once(mandatory)) do
        local ordering, is_set =
          (later[colocation.dependent] or list.NONE)[colocation.primary], not colocation.element.rsc
        if ordering then
          found(colocation.element, {
            dependent = colocation.dependent,
            primary = colocation.primary,
            ordering = ordering,
            how = is_set and " (in a set each member needs the one before it, and each set the one after it)" or "",
            level = is_set and "warning" or nil,
          })
        end
      end
    end,
  },
  {
    name = "needs-disabled",
    level = "warning",
    problem = "{resource} must {how} {needed}, and {disabled} has target-role Stopped",
    consequence = "{resource} cannot run, though it is enabled",
    mend = "enable {disabled}; or, if both are to be down, disable {resource} too",
    find = function(survey, found)
      local function need(element, resource, how, needed)
        local parts = survey.plan:primitives(needed)
        local off = survey.is_multiple(needed) and is_enabled(survey, needed) and {}
          or list.filter(parts, survey.is_disabled)
        if off[1] and is_enabled(survey, resource) then
          local disabled = survey.is_disabled(needed) and needed or off[1]
          found(element, { resource = resource, how = how, needed = needed, disabled = disabled })
        end
      end
      for _, colocation in ipairs(survey:once(mandatory)) do
        if not colocation.dependent_role then
          need(colocation.element, colocation.dependent, "run with", colocation.primary)
        end
      end
      for _, edge in ipairs(survey:once(survey.orderings)) do
        if edge.after_action == "start" and (edge.first_action == "start" or edge.first_action == "promote") then
          need(edge.element, edge.after, "start after", edge.first)
        end
      end
      for _, group in ipairs(survey.plan.resources) do
        for i = 2, (group.definition.ordered or group.definition.collocated) and #group.children or 0 do
          need(group.definition.element, group.children[i], "follow", group.children[i - 1])
        end
      end
    end,
  },
  {
    name = "not-interleaved",
    level = "note",
    problem = "the clone {after} starts after the clone {first}, and does not have interleave=true",
    consequence = "when {first} stops or restarts on one node, {after} may be restarted on all",
    mend = "set interleave=true on {after}",
    find = function(survey, found)
      for _, edge in ipairs(survey:once(survey.orderings)) do
        local are_clones = edge.first.kind == "clone" and edge.after.kind == "clone" and edge.first_action == "start"
        if are_clones and not edge.after.meta.interleave then
          found(edge.element, { first = edge.first, after = edge.after })
        end
      end
    end,
  },
}
