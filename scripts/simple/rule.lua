--- Reads the `rule` of a location: conditions on a node's attributes.
local compare = require("roost.simple.compare")
local model = require("roost.model")

--- Whether a rule holds, or else nothing and why that cannot be told.
---@alias roost.simple.Test fun(attributes: table<string, string>): boolean?, string?

local TYPES = { string = true, integer = true, number = true, version = true }

--- For each comparison, the orders of the attribute and the value for which it holds.
local HOLDS_FOR = {
  eq = { [0] = true },
  ne = { [-1] = true, [1] = true },
  lt = { [-1] = true },
  lte = { [-1] = true, [0] = true },
  gt = { [1] = true },
  gte = { [0] = true, [1] = true },
}

---@param text string
---@param type_name string?
---@param names string[]  gets that of the attribute
---@return roost.simple.Test?
---@return string? problem
local function comparison(text, type_name, names)
  local word, subject = text:match("^%s*(%S+)%s+(%S+)%s*$")
  if word == "defined" or word == "not_defined" then
    table.insert(names, subject)
    return function(attributes)
      return (attributes[subject] ~= nil) == (word == "defined")
    end
  end
  local name, operation, value = text:match("^%s*(%S+)%s+(%S+)%s+(%S.-)%s*$")
  if not HOLDS_FOR[operation] then
    return nil,
      ('rule: "%s" is not "NAME eq VALUE" (or ne, lt, lte, gt, gte), "defined NAME" or "not_defined NAME"'):format(text)
  elseif name:find("^#") and name ~= "#uname" then
    return nil, ('rule: the profile simple has no attribute "%s"'):format(name)
  end
  table.insert(names, name)
  local order_of = compare.untyped
  if type_name then
    order_of = compare[type_name]
  elseif operation == "eq" or operation == "ne" then
    order_of = compare.string
  end
  return function(attributes)
    if not attributes[name] then
      return operation == "ne"
    end
    local order, problem = order_of(attributes[name], value)
    if not order then
      return nil, ('rule: "%s" cannot be decided for %s, since %s'):format(text, attributes["#uname"], problem)
    end
    return HOLDS_FOR[operation][order] == true
  end
end

local read

--- A text is one comparison, or several that "and" or "or" joins.
---@param plan roost.Plan
---@param text string
---@param type_name string?
---@param names string[]
---@return roost.simple.Test?
---@return string? problem
local function read_text(plan, text, type_name, names)
  local joined, problem = model.split_condition(plan, text)
  if problem then
    return nil, "rule: " .. problem
  elseif not joined then
    return comparison(text, type_name, names)
  end
  local form, parts = joined.any and "any" or "all", {}
  for i, test in ipairs(joined[form]) do
    parts[i] = { test = test, type = type_name }
  end
  return read(plan, { [form] = parts }, names)
end

---@param plan roost.Plan
---@param rule any
---@param names string[]  gets those of the attributes that it reads
---@return roost.simple.Test?
---@return string? problem
function read(plan, rule, names)
  if type(rule) == "string" then
    return read_text(plan, rule, nil, names)
  elseif type(rule) ~= "table" then
    return nil, "rule: expected a condition, or a list of them"
  end
  local keys = {}
  for key in pairs(rule) do
    if type(key) == "string" then
      table.insert(keys, key)
    end
  end
  table.sort(keys)
  local form = keys[1]
  if table.concat(keys, " ") == "test type" and type(rule.test) == "string" and not rule[1] then
    if not TYPES[rule.type] then
      return nil, 'rule: a type is "string", "integer", "number" or "version"'
    end
    return read_text(plan, rule.test, rule.type, names)
  elseif keys[2] or (form and (rule[1] or (form ~= "all" and form ~= "any" and form ~= "test"))) then
    return nil, ("rule: the profile simple does not take a condition with %s"):format(table.concat(keys, ", "))
  elseif form and type(rule[form]) ~= "table" then
    return read(plan, rule[form], names)
  end

  local tests = {}
  for i, condition in ipairs(form and rule[form] or rule) do
    local test, problem = read(plan, condition, names)
    if not test then
      return nil, problem
    end
    tests[i] = test
  end
  if not tests[1] then
    return nil, "rule: expected at least one condition"
  end
  local decisive = form == "any"
  return function(attributes)
    for _, test in ipairs(tests) do
      local holds, problem = test(attributes)
      if holds == decisive or problem then
        return holds, problem
      end
    end
    return not decisive
  end
end

return read
