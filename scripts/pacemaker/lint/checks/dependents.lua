--- Dependencies that reach further than they seem to.
local INFINITY = require("roost.core").INFINITY
local edits = require("roost.pacemaker.lint.edits")
local failcounts = require("roost.pacemaker.status.failcounts")
local list = require("roost.list")
local operations = require("roost.pacemaker.operations")
local range = require("roost.pacemaker.lint.range")
local tree = require("roost.tree")
local upgrade = require("roost.pacemaker.config.upgrade")

--- The mandatory colocations between different top-level resources.
---@param survey roost.Survey
---@return roost.Colocation[]
local function mandatory(survey)
  return list.filter(survey.plan.constraints.colocations, function(colocation)
    return colocation.score == INFINITY and colocation.dependent.top ~= colocation.primary.top
  end)
end

--- How a dependent's failures can drive its primary from a node, if they can.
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
    local threshold = primitive.definition.threshold
    if threshold > 0 and threshold < plan:primitives(colocation.primary)[1].definition.threshold then
      return ("%s has the lower migration-threshold, %d"):format(primitive.name, threshold), "note"
    end
  end
end

--- A location of the dependent that is strong enough to move its primary.
---@param survey roost.Survey
---@param colocation roost.Colocation
---@return string? reason
---@return roost.Level? level
local function location_influence(survey, colocation)
  local dependent, primary = colocation.dependent.top, colocation.primary.top
  local ranges = survey:once(range.all)
  local own, other = ranges[dependent], ranges[primary]
  if not (own and other and survey.options.symmetric) then
    return nil
  end
  local stickiness = range.stickiness(survey.plan, primary) + range.stickiness(survey.plan, dependent)
  for _, location in ipairs(own.locations) do
    local banned = ((location.scores:nodes() - own.allowed) & other.allowed):nodes()[1]
    if banned then
      return ("%s bans it from %s"):format(location.element.id, banned.name), "note"
    elseif stickiness > 0 then
      local not_preferred = other.allowed - other.row:nodes(1)
      local wanted = (location.scores:nodes(stickiness + 1) & not_preferred):nodes()[1]
      if wanted then
        return ("%s draws it to %s"):format(location.element.id, wanted.name), "note"
      end
    end
  end
end

--- Whether the dependent is a single resource, and has a say in where its primary runs or is promoted.
---@param survey roost.Survey
---@param colocation roost.Colocation
---@return boolean
local function can_move_primary(survey, colocation)
  if not colocation.influence or survey.is_multiple(colocation.dependent) then
    return false
  elseif survey.is_multiple(colocation.primary) and not colocation.primary_role then
    return false
  end
  return #survey.plan:primitives(colocation.primary) > 0
end

---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@return roost.Edit[]?
local function without_influence(plan, constraint)
  local changes = plan.switches.influence and edits.amend(constraint, { influence = "false" })
  if changes and upgrade.is_before(plan.cluster.root["validate-with"], "3.6") then
    table.insert(changes, 1, { kind = "upgrade" })
  end
  return changes or nil
end

--- The orderings of one start after another, by the first resource and then by the second.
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
  return list.any(survey.plan:primitives(resource), function(primitive)
    return not survey.is_disabled(primitive)
  end)
end

--- What has target-role Stopped and so keeps a resource from running: the resource itself, or a primitive in it.
---@param survey roost.Survey
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Resource?
local function disabled_part(survey, resource)
  if survey.is_multiple(resource) and is_enabled(survey, resource) then
    return nil
  end
  local primitive = list.first(survey.plan:primitives(resource), survey.is_disabled)
  if primitive and survey.is_disabled(resource) then
    return resource
  end
  return primitive
end

--- The operations whose failure takes the whole node down. A failed stop does that by default, so it is left out.
---@param survey roost.Survey
---@param primitive roost.pacemaker.Resource
---@return table[]
local function drastic_operations(survey, primitive)
  return list.filter(operations.all(survey.plan.config, primitive.definition), function(operation)
    local response = operation["on-fail"]
    return operation.name ~= "stop" and (response == "fence" or response == "standby")
  end)
end

---@type roost.pacemaker.Check[]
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
        if can_move_primary(survey, colocation) then
          local reason, level = failure_influence(plan, colocation)
          if not reason then
            reason, level = location_influence(survey, colocation)
          end
          if reason then
            found(colocation.element, {
              dependent = colocation.dependent,
              primary = colocation.primary,
              reason = reason,
              instead = instead,
              level = level,
              edits = without_influence(plan, colocation.element),
            })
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
        if not survey.is_multiple(colocation.dependent) then
          for _, primitive in ipairs(survey.plan:primitives(colocation.dependent)) do
            for _, operation in ipairs(drastic_operations(survey, primitive)) do
              found(colocation.element, {
                dependent = primitive,
                primary = colocation.primary,
                action = operation.name or "operation",
                response = operation["on-fail"],
                edits = edits.amend(operation, { ["on-fail"] = "restart" }),
              })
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
        local ordering = (later[colocation.dependent] or list.NONE)[colocation.primary]
        if ordering then
          local facts =
            { dependent = colocation.dependent, primary = colocation.primary, ordering = ordering, how = "" }
          if not colocation.element.rsc then
            facts.how = " (in a set each member needs the one before it, and each set the one after it)"
            facts.level = "warning"
          end
          found(colocation.element, facts)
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
        local disabled = disabled_part(survey, needed)
        if disabled and is_enabled(survey, resource) then
          found(element, {
            resource = resource,
            how = how,
            needed = needed,
            disabled = disabled,
            edits = edits.unset(survey, survey.plan:primitives(disabled), "target-role"),
          })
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
        if group.definition.ordered or group.definition.collocated then
          for i = 2, #group.children do
            need(group.definition.element, group.children[i], "follow", group.children[i - 1])
          end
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
          found(
            edge.element,
            { first = edge.first, after = edge.after, edits = edits.meta(edge.after, "interleave", "true") }
          )
        end
      end
    end,
  },
}
