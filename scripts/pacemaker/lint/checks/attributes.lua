--- Constraints on node attributes that no node has.
local agents = require("roost.pacemaker.agents")
local edits = require("roost.pacemaker.lint.edits")
local list = require("roost.list")
local range = require("roost.pacemaker.lint.range")
local secrets = require("roost.cib.secrets")
local spelling = require("roost.pacemaker.lint.spelling")

--- The values that each attribute has on the nodes, in lower case.
---@param survey roost.Survey
---@return table<string, string[]>
local function present(survey)
  local attributes = {}
  for _, node in ipairs(survey.plan.nodes) do
    for name, value in pairs(node.attributes) do
      attributes[name] = attributes[name] or {}
      table.insert(attributes[name], value:lower())
    end
  end
  return attributes
end

--- Any parameter may be the one that tells an agent which attribute to set.
---@param survey roost.Survey
---@return table<string, true>
local function parameter_values(survey)
  local given = {}
  for _, nvpair in ipairs(survey:all("nvpair")) do
    if survey.parents[nvpair].tag == "instance_attributes" then
      given[nvpair.value or ""] = true
    end
  end
  return given
end

---@param survey roost.Survey
---@return string[]
local function agents_patterns(survey)
  local patterns = {}
  for _, primitive in ipairs(survey.primitives) do
    list.append(patterns, agents.name_patterns(survey.plan, primitive))
  end
  return patterns
end

--- Whether Pacemaker or an agent may yet set the attribute, or its name is made from an `rsc-pattern`.
---@param survey roost.Survey
---@param name string
---@return boolean
local function may_appear(survey, name)
  return name:find("^#health") ~= nil
    or name:find("^master%-") ~= nil
    or name:find("^opa%-") ~= nil
    or name:find("%%%d") ~= nil
    or survey:once(parameter_values)[name]
    or list.any(survey:once(agents_patterns), function(pattern)
      return name:find(pattern)
    end)
end

--- Whether an expression tests with `eq` or `ne` for a string that it spells out.
---@param test roost.Element
---@return boolean
local function tests_for_string(test)
  local is_literal = test.value ~= nil and not test["value-source"]
  return is_literal and (test.type or "string") == "string" and (test.operation == "eq" or test.operation == "ne")
end

--- Calls `visit` on each attribute that a constraint reads, with the expression if there is one.
---@param survey roost.Survey
---@param visit fun(constraint: roost.Element, name: string?, test: roost.Element?)
local function each_attribute(survey, visit)
  for _, constraint in ipairs(survey:all("rsc_location")) do
    for _, rule in ipairs(survey:within(constraint, "rule")) do
      visit(constraint, rule["score-attribute"])
    end
    for _, test in ipairs(survey:within(constraint, "expression")) do
      visit(constraint, test.attribute, test)
    end
  end
  for _, constraint in ipairs(survey:all("rsc_colocation")) do
    visit(constraint, constraint["node-attribute"])
  end
end

---@type roost.pacemaker.Check[]
return {
  {
    name = "unknown-attribute",
    level = "warning",
    problem = 'no node has the attribute "{name}"{hint}',
    consequence = "the constraint treats all nodes alike",
    mend = "correct the name, or set the attribute on the nodes",
    find = function(survey, found)
      local attributes = survey:once(present)
      local hint_for = spelling.hints(list.sorted_keys(attributes))
      each_attribute(survey, function(constraint, name, test)
        if name and survey.members[1] and not (attributes[name] or may_appear(survey, name)) then
          local hint, meant = hint_for(name)
          -- `defined` may test for a flag that is set only now and then.
          local is_flag = test and test.operation == "defined" and hint == ""
          found(constraint, {
            name = name,
            hint = hint,
            level = is_flag and "note" or nil,
            edits = meant and test and edits.amend(test, { attribute = meant }),
          })
        end
      end)
    end,
  },
  {
    name = "attribute-case",
    level = "warning",
    problem = '{node} has the attribute "{name}", and {other_node} has "{other}"',
    consequence = "these are two attributes, and a rule or a colocation reads only one of them",
    mend = "spell the name alike on all nodes",
    find = function(survey, found)
      local first_spellings = {}
      for _, nvpair in ipairs(survey:all("nvpair")) do
        local name, node = nvpair.name, survey:enclosing(nvpair, "node")
        local is_attribute = name and survey.parents[nvpair].tag == "instance_attributes"
        if node and is_attribute and not name:find("^master%-") then -- those are named for resources, whose case counts
          local here = { name = name, node = node.uname or node }
          local first = first_spellings[name:lower()] or here
          first_spellings[name:lower()] = first
          if first.name ~= name then
            found(nvpair, { node = here.node, name = name, other_node = first.node, other = first.name })
          end
        end
      end
    end,
  },
  {
    name = "unknown-value",
    level = "note",
    problem = 'no node has {name}="{value}"; the values are {values}',
    consequence = "the test gives the same answer on every node",
    mend = "correct the value, or set it on a node",
    find = function(survey, found)
      local attributes = survey:once(present)
      local configured = survey:once(range.configured_attributes)
      each_attribute(survey, function(constraint, name, test)
        local held = attributes[name]
        if
          test
          and held
          and configured[name]
          and tests_for_string(test)
          and not list.find(held, test.value:lower())
        then
          local shown = list.distinct(held, function(value)
            return secrets.shown(name, value)
          end)
          found(constraint, { name = name, value = secrets.shown(name, test.value), values = shown })
        end
      end)
    end,
  },
}
