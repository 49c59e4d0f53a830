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
        local role, rule = roles.parse(survey.plan.switches, constraint.role), tree.child(constraint, "rule")
        local facts = { role = constraint.role }
        if role == roles.PROMOTED and rule and not (rule.role or rule["id-ref"]) then
          facts.where, facts.instead = "is not read on a constraint that has a rule", "put the role on the rule"
        elseif role == roles.UNPROMOTED and survey.plan.config:score(constraint.score) < 0 then
          facts.where, facts.instead = "is the same as no role", "say where it may be promoted instead"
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
        local constraint, role = survey.parents[rule], roles.parse(on, rule.role)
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
      local function expect(is_asked, element, resource, why, instead)
        if is_asked and not is_promotable(resource) then
          instead = instead or "name the promotable clone, or remove the role"
          found(element, { resource = resource, why = why or "", instead = instead })
        end
      end
      for _, entry in ipairs(survey.plan.constraints.locations) do
        expect(entry.role == roles.PROMOTED and not entry.element["rsc-pattern"], entry.element, entry.resource)
      end
      for _, colocation in ipairs(survey.plan.constraints.colocations) do
        expect(colocation.dependent_role == roles.PROMOTED, colocation.element, colocation.dependent)
        expect(colocation.primary_role == roles.PROMOTED, colocation.element, colocation.primary)
      end
      for _, edge in ipairs(survey:once(survey.orderings)) do
        local why = edge.element.first
          and not edge.element["then-action"]
          and " (then-action is first-action by default)"
        expect(edge.first_action == "promote", edge.element, edge.first, nil, "set first-action=start")
        expect(edge.after_action == "promote", edge.element, edge.after, why, "set then-action=start")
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
        local waits = edge.first_action == "promote" and not survey.is_multiple(edge.after)
        local ties = list.filter(waits and edge.after.placement.primaries or list.NONE, function(colocation)
          return colocation.primary == edge.first and is_promotable(colocation.primary)
        end)
        if #ties == 1 and ties[1].score == INFINITY and not ties[1].primary_role then
          found(ties[1].element, { dependent = edge.after, clone = edge.first, ordering = edge.element })
        end
      end
    end,
  },
}
