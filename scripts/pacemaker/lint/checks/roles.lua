--- Roles that are not read, that no instance can have, or that were left out.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")
local roles = require("roost.pacemaker.roles")
local tree = require("roost.tree")

---@param resource roost.pacemaker.Resource
---@return boolean?
local function is_promotable(resource)
  return (resource.inner or resource.top).definition.promotable
end

---@type roost.pacemaker.Check[]
return {
  {
    name = "role-not-read",
    level = "warning",
    problem = "role={role} {where}",
    consequence = "the constraint holds for every role, so a ban stops the instance altogether",
    mend = "{instead}",
    find = function(survey, found)
      for _, constraint in ipairs(survey:all("rsc_location")) do
        local role = roles.parse(survey.plan.switches, constraint.role)
        local rule = tree.child(constraint, "rule")
        local facts = { role = constraint.role }
        if role == roles.PROMOTED and rule and not (rule.role or rule["id-ref"]) then
          facts.where = "is not read on a constraint that has a rule"
          facts.instead = "put the role on the rule"
        elseif role == roles.UNPROMOTED and survey.plan.config:score(constraint.score) < 0 then
          facts.where = "is the same as no role"
          facts.instead = "say where it may be promoted instead"
        end
        if facts.where then
          found(constraint, facts)
        end
      end
    end,
  },
  {
    name = "role-drops-rule",
    level = "warning",
    problem = "Pacemaker {release} does not apply a rule with role={role}",
    consequence = "the rule has no effect",
    mend = "{instead}",
    find = function(survey, found)
      local on = survey.plan.switches
      for _, rule in ipairs(survey:all("rule")) do
        local constraint = survey.parents[rule]
        local role = roles.parse(on, rule.role)
        local is_idle = not role or (role == roles.STARTED and not on.started_rules_apply)
        if constraint.tag == "rsc_location" and rule.role and is_idle then
          local instead = role and "remove the role" or "write Master or Slave, which every release knows"
          found(constraint, { release = survey.plan.profile.name, role = rule.role, instead = instead })
        end
      end
    end,
  },
  {
    name = "not-promotable",
    level = "warning",
    problem = "it is about the promotion of {resource}, which is not promotable{why}",
    consequence = "it does not do what it says",
    mend = "{instead}",
    find = function(survey, found)
      local function expect_promotable(resource, element, instead, why)
        if not is_promotable(resource) then
          found(element, { resource = resource, instead = instead, why = why or "" })
        end
      end
      local remove_role = "name the promotable clone, or remove the role"
      for _, location in ipairs(survey.plan.constraints.locations) do
        if location.role == roles.PROMOTED and not location.element["rsc-pattern"] then
          expect_promotable(location.resource, location.element, remove_role)
        end
      end
      for _, colocation in ipairs(survey.plan.constraints.colocations) do
        if colocation.dependent_role == roles.PROMOTED then
          expect_promotable(colocation.dependent, colocation.element, remove_role)
        end
        if colocation.primary_role == roles.PROMOTED then
          expect_promotable(colocation.primary, colocation.element, remove_role)
        end
      end
      for _, edge in ipairs(survey:once(survey.orderings)) do
        if edge.first_action == "promote" then
          expect_promotable(edge.first, edge.element, "set first-action=start")
        end
        if edge.after_action == "promote" then
          local is_default = edge.element.first and not edge.element["then-action"]
          local why = is_default and " (then-action is first-action by default)" or ""
          expect_promotable(edge.after, edge.element, "set then-action=start", why)
        end
      end
    end,
  },
  {
    name = "missing-role",
    level = "warning",
    problem = "{dependent} waits for the promotion of {clone} ({ordering}), but may run with any of its instances",
    consequence = "it can be started beside a replica",
    mend = "set with-rsc-role to Master (or Promoted)",
    find = function(survey, found)
      for _, edge in ipairs(survey:once(survey.orderings)) do
        if edge.first_action == "promote" and is_promotable(edge.first) and not survey.is_multiple(edge.after) then
          local colocations = list.filter(edge.after.placement.primaries, function(colocation)
            return colocation.primary == edge.first
          end)
          local only = #colocations == 1 and colocations[1]
          if only and only.score == INFINITY and not only.primary_role then
            found(only.element, { dependent = edge.after, clone = edge.first, ordering = edge.element })
          end
        end
      end
    end,
  },
}
