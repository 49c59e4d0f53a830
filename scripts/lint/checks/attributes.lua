--- Constraints on node attributes that no node has.
local list = require("roost.list")
local probes = require("roost.lint.probes")
local range = require("roost.lint.range")
local wording = require("roost.lint.wording")

--- The values of each attribute on the nodes, and under 1, 2, ... the names, sorted.
---@param survey roost.Survey
---@return table
local function present(survey)
  local attributes = {}
  for _, node in ipairs(survey.plan.nodes) do
    for name, value in pairs(node.attributes) do
      attributes[#attributes + 1] = not attributes[name] and name or nil
      attributes[name] = attributes[name] or {}
      table.insert(attributes[name], value:lower())
    end
  end
  table.sort(attributes)
  return attributes
end

--- An agent may be told by any of its parameters which attribute to set.
---@param survey roost.Survey
---@return table<string, true>
local function parameter_values(survey)
  local given = {}
  for _, pair in ipairs(survey:all("nvpair")) do
    given[pair.value or ""] = survey.parents[pair].tag == "instance_attributes" or given[pair.value or ""]
  end
  return given
end

--- Whether it is one that Pacemaker or an agent may yet set, or is made from an `rsc-pattern`.
---@param survey roost.Survey
---@param name string
---@return boolean
local function may_appear(survey, name)
  return (survey:once(probes)[name] or 0) > 0
    or name:find("^#health") ~= nil
    or name:find("^master%-") ~= nil
    or name:find("^opa%-") ~= nil
    or name:find("%%%d") ~= nil
    or survey:once(parameter_values)[name]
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

---@type roost.Check[]
return {
  {
    name = "unknown-attribute",
    level = "warning",
    problem = 'no node has the attribute "{name}"{hint}',
    consequence = "the constraint treats all nodes alike",
    mend = "correct the name, or set the attribute on the nodes",
    find = function(survey, found)
      local attributes, hints = survey:once(present), {}
      each_attribute(survey, function(constraint, name, test)
        if name and survey.members[1] and not (attributes[name] or may_appear(survey, name)) then
          hints[name] = hints[name] or wording.hint(name, attributes)
          -- A test for a flag that is raised only now and then is as it should be.
          local is_flag = test and test.operation == "defined" and hints[name] == ""
          found(constraint, { name = name, hint = hints[name], level = is_flag and "note" or nil })
        end
      end)
    end,
  },
  {
    name = "unknown-value",
    level = "note",
    problem = 'no node has {name}="{value}"; the values are {values}',
    consequence = "the test gives the same answer on every node",
    mend = "correct the value, or set it on a node",
    find = function(survey, found)
      local attributes, permanent = survey:once(present), survey:once(range.permanent)
      each_attribute(survey, function(constraint, name, test)
        local held = test and rawget(permanent, name) and attributes[name]
        if test and held and test.value and not test["value-source"] and (test.type or "string") == "string" then
          if (test.operation == "eq" or test.operation == "ne") and not list.find(held, test.value:lower()) then
            found(constraint, { name = name, value = test.value, values = held })
          end
        end
      end)
    end,
  },
}
