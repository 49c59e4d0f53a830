--- Roles that are not read, or that no instance can have.
local edits = require("roost.pacemaker.lint.edits")
local roles = require("roost.pacemaker.roles")
local tree = require("roost.tree")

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
          facts.edits = edits.amend(rule, { role = "Promoted" })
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
      local function expect_promotable(resource, element, facts)
        if not survey.is_promotable(resource) then
          found(element, tree.with({ resource = resource, why = "" }, facts))
        end
      end
      local function starting(element, key)
        return {
          instead = ("set %s=start"):format(key),
          edits = element.first and edits.amend(element, { [key] = "start" }),
        }
      end
      local remove_role = { instead = "name the promotable clone, or remove the role" }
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
          expect_promotable(edge.first, edge.element, starting(edge.element, "first-action"))
        end
        if edge.after_action == "promote" then
          local facts = starting(edge.element, "then-action")
          if edge.element.first and not edge.element["then-action"] then
            facts.why = " (then-action is first-action by default)"
          end
          expect_promotable(edge.after, edge.element, facts)
        end
      end
    end,
  },
}
