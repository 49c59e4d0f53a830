--- Constraints, or parts of them, that Pacemaker drops without a word.
local edits = require("roost.pacemaker.lint.edits")
local list = require("roost.list")
local schema = require("roost.cib.schema")
local tree = require("roost.tree")
local upgrade = require("roost.pacemaker.config.upgrade")
local values = require("roost.cib.values")

---@type roost.pacemaker.Check[]
return {
  {
    name = "no-score",
    level = "warning",
    problem = "{what}",
    consequence = "it has no effect on where anything runs",
    mend = "give it a score: INFINITY for must, -INFINITY for must not",
    find = function(survey, found)
      local config = survey.plan.config
      for _, constraint in ipairs(survey:all("rsc_colocation")) do
        local has_score = config:score(constraint.score) ~= 0
        for _, set in ipairs(tree.children(constraint, "resource_set")) do
          has_score = has_score or config:score(set.score) ~= 0
        end
        if not has_score then
          found(constraint, { what = "the score of this colocation is 0, or missing" })
        end
      end
      for _, constraint in ipairs(survey:all("rsc_location")) do
        for _, rule in ipairs(tree.children(constraint, "rule")) do
          if not (rule.score or rule["score-attribute"] or rule["id-ref"]) then
            found(constraint, { what = "its rule has no score" })
          end
        end
      end
    end,
  },
  {
    name = "idle-set",
    level = "warning",
    problem = "its only resource set is not sequential",
    consequence = "such a set relates its members to other sets, not to each other, so this does nothing",
    mend = "remove sequential=false, or add a second set",
    find = function(survey, found)
      for _, set in ipairs(survey:all("resource_set")) do
        local constraint = survey.parents[set]
        local relates = constraint.tag == "rsc_colocation"
          or (constraint.tag == "rsc_order" and (set.kind or constraint.kind) ~= "Serialize")
        if relates and values.boolean(set.sequential) == false and #tree.children(constraint, "resource_set") == 1 then
          found(constraint, { edits = edits.amend(set, { sequential = "true" }) })
        end
      end
    end,
  },
  {
    name = "set-after-reference",
    level = "warning",
    problem = "a resource set follows the reference to {set}",
    consequence = "it is never read: Pacemaker goes on with the sets that follow {set} in its own constraint",
    mend = "write the set out instead of using id-ref",
    find = function(survey, found)
      for _, set in ipairs(survey:all("resource_set")) do
        local sets = set["id-ref"] and tree.children(survey.parents[set], "resource_set")
        if sets and sets[#sets] ~= set then
          found(survey.parents[set], { set = set["id-ref"] })
        end
      end
    end,
  },
  {
    name = "node-attribute-lost",
    level = "warning",
    problem = "node-attribute={attribute} is not read in a colocation with a tag, a template or a set",
    consequence = "it asks for the same node, not for the same {attribute}",
    mend = "write one colocation for each pair of resources",
    find = function(survey, found)
      for _, colocation in ipairs(survey.plan.constraints.colocations) do
        local constraint = colocation.element --[[@as roost.Element]]
        local attribute = constraint["node-attribute"]
        if attribute and attribute ~= colocation.attribute then
          found(constraint, { attribute = attribute })
        end
      end
    end,
  },
  {
    name = "backward-range",
    level = "warning",
    problem = '{field}="{range}" never matches',
    consequence = "a range does not wrap round, so the condition is always false",
    mend = "write two ranges, joined by or",
    find = function(survey, found)
      for _, spec in ipairs(survey:all("date_spec")) do
        for _, field in ipairs(schema.elements.date_spec) do
          local low, high = (spec[field] or ""):match("^(%d+)%-(%d+)$")
          if low and tonumber(low) > tonumber(high) then
            found(survey:enclosing(spec, "rsc_location") or spec, { field = field, range = spec[field] })
          end
        end
      end
    end,
  },
  {
    name = "obsolete",
    level = "note",
    problem = "Pacemaker 3 no longer has {what}",
    consequence = "there, {effect}",
    mend = "{instead}",
    find = function(survey, found)
      local level = survey.plan.switches.modern_schema and "error" or nil
      local function gone(element, what, effect, instead)
        found(element, { what = what, effect = effect, instead = instead, level = level })
      end
      for _, lifetime in ipairs(survey:all("lifetime")) do
        local constraint = survey.parents[lifetime]
        local effect = constraint.tag == "rsc_location" and "never applies" or "always applies"
        gone(constraint, "lifetime", "this constraint " .. effect, "use a location rule with a date_expression")
      end
      for _, agent in ipairs(list.join(survey:all("primitive"), survey:all("template"))) do
        if upgrade.RETIRED_CLASSES[agent.class] then
          gone(agent, agent.class .. " agents", "this resource and its constraints are dropped", "use another agent")
        end
      end
      for _, runtime in ipairs(survey:all("rkt")) do
        gone(survey.parents[runtime], "rkt", "this bundle and its constraints are dropped", "use podman or docker")
      end
    end,
  },
}
