--- Rules. Each is compiled once into a function that says whether it holds in a view.
local limits = require("roost.pacemaker.limits")
local references = require("roost.pacemaker.references")
local values = require("roost.cib.values")

local rules = {}

--- What a rule can see. An expression about something that is not in view is false.
---@class roost.View
---@field attributes? table<string, string>  of a node
---@field agent? { class?: string, provider?: string, type?: string }
---@field action? string  of an operation
---@field interval? integer
---@field copy? roost.Element  the private copy that the rule is in
---@field captures? string[]  of an `rsc-pattern`
---@field source? fun(kind: string, name: string): string?  looks up a `value-source`, in a location rule

---@alias roost.Test fun(view: roost.View): boolean

local function never()
  return false
end

local function always()
  return true
end

---@return integer
local function order(a, b)
  if a == b then
    return 0
  end
  return a < b and -1 or 1
end

local function compare_strings(a, b)
  return order(a:lower(), b:lower())
end

local function compare_as(parse)
  return function(a, b)
    local number_a, number_b = parse(a), parse(b)
    if number_a and number_b then
      return order(number_a, number_b)
    end
    return compare_strings(a, b)
  end
end

local COMPARISONS = {
  string = compare_strings,
  integer = compare_as(values.integer),
  number = compare_as(values.number),
  version = values.compare_versions,
}

--- For each operation, whether it holds when the attribute is below, equal to and above the reference.
local HOLDS = {
  eq = { false, true, false },
  ne = { true, false, true },
  lt = { true, false, false },
  lte = { true, true, false },
  gt = { false, false, true },
  gte = { false, true, true },
}

---@param operation string
---@param type string?
---@param value string?  the attribute's
---@param reference string?
---@return boolean
local function satisfies(operation, type, value, reference)
  if operation == "defined" or operation == "not_defined" then
    return (value ~= nil) == (operation == "defined")
  elseif not (value and reference) then
    return operation == (value == reference and "eq" or "ne")
  end
  if not type and operation ~= "eq" and operation ~= "ne" then
    type = (value .. reference):find(".", 1, true) and "number" or "integer"
  end
  local lead = (COMPARISONS[type] or compare_strings)(value, reference)
  return HOLDS[operation] ~= nil and HOLDS[operation][order(lead, 0) + 2]
end

--- Replaces %0 to %9 by what an `rsc-pattern` matched.
---@param name string
---@param captures string[]?
---@return string
function rules.substitute(name, captures)
  if not captures then
    return name
  end
  local replaced = name:gsub("%%(%d)", function(digit)
    return captures[tonumber(digit)]
  end)
  return replaced
end

local compilers = {}

function compilers.expression(config, element)
  local on = config.switches
  local attribute, literal = element.attribute, element.value
  local operation = (element.operation or ""):lower()
  local type = element.type and element.type:lower()
  local source = element["value-source"] and element["value-source"]:lower()
  local takes_value = operation ~= "defined" and operation ~= "not_defined"
  if not attribute or (on.strict_rules and takes_value ~= (literal ~= nil)) then
    return never
  elseif attribute == "#role" and not on.nodeless_expressions then
    return never
  end
  local empty_is_absent = literal == "" and on.value_source_everywhere and not on.strict_rules
  local is_equality = (operation == "eq" or operation == "ne") and (not type or type == "string")
  local lower_literal = is_equality and literal and literal:lower()
  return function(view)
    local attributes, reference = view.attributes, literal
    if not attributes and not on.nodeless_expressions then
      return false
    elseif view.source and empty_is_absent then
      reference = nil
    elseif view.source and literal and (source == "param" or source == "meta") then
      reference = view.source(source, literal)
    end
    local name = attribute
    if view.captures then
      name = rules.substitute(attribute, view.captures)
    end
    local value = attributes and attributes[name]
    if lower_literal and value and reference == literal then -- by far the commonest case
      return (value:lower() == lower_literal) == (operation == "eq")
    end
    return satisfies(operation, type, value, reference)
  end
end

function compilers.date_expression(config, element)
  return require("roost.pacemaker.dates").holds(element, config.now, config.switches.strict_rules) and always or never
end

function compilers.rsc_expression(config, element)
  local any_provider = config.switches.any_provider and not element.provider
  return function(view)
    local agent = view.agent
    return agent ~= nil
      and (not element.class or element.class == agent.class)
      and (not element.type or element.type == agent.type)
      and (any_provider or element.provider == agent.provider)
  end
end

function compilers.op_expression(_, element)
  local interval = element.interval and values.duration(element.interval)
  return function(view)
    return view.action ~= nil and view.action == element.name and (not interval or interval == view.interval)
  end
end

function compilers.rule(config, element, job, depth)
  limits.check(config, depth, limits.rule_depth, "nested rules (does an id-ref lead back to itself?)", job.rule)
  local rule = references.resolve(config, element)
  if not rule or (rule ~= element and references.is_outside(job.copy, rule)) then
    return config.switches.references_stay_in_copy and never or always
  end
  local tests = {}
  local decisive = rules.is_or(rule) -- one true expression decides an "or", and one false one an "and"
  for _, child in ipairs(rule) do
    job.size = job.size + 1
    limits.check(config, job.size, limits.rule_size, "expressions in a rule", job.rule)
    local compile = compilers[child.tag]
    if compile then
      table.insert(tests, compile(config, child, job, depth + 1))
    else
      table.insert(tests, never)
    end
  end
  return function(view)
    for i = 1, #tests do
      if tests[i](view) == decisive then
        return decisive
      end
    end
    return not decisive
  end
end

---@param rule roost.Element
---@return boolean
function rules.is_or(rule)
  return (rule["boolean-op"] or ""):lower() == "or"
end

---@param config roost.Config
---@param rule roost.Element
---@param copy? roost.Element
---@return roost.Test
function rules.compile(config, rule, copy)
  if copy then -- what its references can see depends on the copy, so this test is not kept
    return compilers.rule(config, rule, { rule = rule, copy = copy, size = 0 }, 1)
  elseif not config.tests[rule] then
    config.tests[rule] = compilers.rule(config, rule, { rule = rule, size = 0 }, 1)
  end
  return config.tests[rule]
end

return rules
