--- Names that stand for nothing, or for two things.
local Survey = require("roost.pacemaker.lint.survey")
local edits = require("roost.pacemaker.lint.edits")
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local outermost = require("roost.resource").outermost
local schema = require("roost.cib.schema")
local spelling = require("roost.pacemaker.lint.spelling")
local tree = require("roost.tree")

--- Elements whose id refers to something else, or is in a name space of its own.
-- stylua: ignore
local NOT_IDENTIFIED = {
  resource_ref = true, obj_ref = true, role = true, role_ref = true, node = true, acl_target = true,
}

--- Calls `visit` on each name of a node in a location or a fencing level.
---@param survey roost.Survey
---@param visit fun(element: roost.Element, name: string?)
local function each_node_name(survey, visit)
  for _, constraint in ipairs(survey:all("rsc_location")) do
    visit(constraint, constraint.node)
    for _, test in ipairs(survey:within(constraint, "expression")) do
      local is_literal = (test["value-source"] or "literal") == "literal"
      if test.attribute == "#uname" and is_literal and (test.operation == "eq" or test.operation == "ne") then
        visit(constraint, test.value)
      end
    end
  end
  for _, level in ipairs(survey:all("fencing-level")) do
    visit(level, level.target)
  end
end

--- The names of resources that a constraint, or an element in it, holds.
---@param element roost.Element
---@return string[]
local function resource_names(element)
  if element.tag == "resource_ref" then
    return { element.id }
  end
  return list.map(schema.RESOURCE_KEYS, function(key)
    return element[key]
  end)
end

--- Nothing if the name is in a set, where it is the id of its element.
---@param constraint roost.Element
---@param old string
---@param new string
---@return roost.Edit[]?
local function renaming(constraint, old, new)
  local key = list.first(schema.RESOURCE_KEYS, function(key)
    return constraint[key] == old
  end)
  return key and edits.amend(constraint, { [key] = new })
end

---@type roost.pacemaker.Check[]
return {
  {
    name = "duplicate-id",
    level = "error",
    problem = "this {tag} has the same id as {first}",
    consequence = "Pacemaker refuses the whole configuration",
    mend = "rename one of them",
    find = function(survey, found)
      local owners = {}
      tree.walk(survey.configuration, function(element)
        local id = not NOT_IDENTIFIED[element.tag] and element.id
        local first = owners[id]
        if first then
          local where = first.line and ("the %s on line %d"):format(first.tag, first.line) or "an earlier " .. first.tag
          found(element, { tag = element.tag, first = where })
        elseif id then
          owners[id] = element
        end
      end)
    end,
  },
  {
    name = "ignored",
    level = "error",
    problem = "{reason}",
    consequence = "Pacemaker {effect}",
    mend = "correct it, or delete it",
    warnings = Survey.IGNORED,
    find = function(survey, found)
      local refused = {}
      for _, flaw in ipairs(survey:once(survey.flaws)) do
        refused[flaw.element.line or 0] = true -- what an event has added has no line
      end
      for _, warning in ipairs(survey:once(survey.ignored)) do
        local about, effect = warning.about, "passes over it, and says so only in its log"
        if refused[warning.line] then
          effect = "refuses the whole configuration"
        end
        local place = { id = about.id or about.kind, line = warning.line }
        found(place, { reason = about.reason or warning.message, effect = effect })
      end
    end,
  },
  {
    name = "name-inside-clone",
    level = "warning",
    problem = "it names {name}, which is inside the clone {clone}",
    consequence = "it works only while the status has a history of {name}, and not after a cleanup or a cold start",
    mend = "name {clone} instead",
    find = function(survey, found)
      local plan = survey.plan
      for _, constraint in ipairs(tree.child(survey.configuration, "constraints") or list.NONE) do
        tree.walk(constraint, function(part)
          for _, name in ipairs(resource_names(part)) do
            local resource = plan:find(name) --[[@as roost.pacemaker.Resource?]]
            if resource and resource.id ~= name and plan.status.history_names[name] then
              local clone = outermost(resource)
              found(constraint, { name = name, clone = clone, edits = renaming(constraint, name, clone.id) })
            end
          end
        end)
      end
    end,
  },
  {
    name = "unknown-node",
    level = "warning",
    problem = 'there is no node "{node}"{hint}',
    consequence = "what it says of that node has no effect",
    mend = "correct the name, or delete it if the node is gone",
    find = function(survey, found)
      local known = {}
      for i, node in ipairs(survey.plan.nodes) do
        known[i] = node.name
      end
      local hint_for = spelling.hints(known)
      each_node_name(survey, function(element, name)
        if name and survey.members[1] and not nodes.find(survey.plan, name) then
          local hint, meant = hint_for(name)
          local correction = meant and element.node and edits.amend(element, { node = meant })
          found(element, { node = name, hint = hint, edits = correction })
        end
      end)
    end,
  },
  {
    name = "idle-pattern",
    level = "warning",
    problem = 'its rsc-pattern "{pattern}" matches nothing',
    consequence = "it has no effect: a pattern sees only top-level ids, not what is in a group or a clone",
    mend = "correct the pattern, or delete the constraint",
    find = function(survey, found)
      for _, constraint in ipairs(survey.plan.constraints.idle_patterns) do
        found(constraint, { pattern = constraint["rsc-pattern"], edits = edits.remove(constraint), is_harmless = true })
      end
    end,
  },
}
