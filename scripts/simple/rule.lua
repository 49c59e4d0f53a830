--- Reads the `rule` of a location: conditions on a node's attributes.

---@alias roost.simple.Test fun(attributes: table<string, string>): boolean

--- For each comparison, the orders of the attribute and the value for which it holds.
local HOLDS_FOR = {
  eq = { [0] = true },
  ne = { [-1] = true, [1] = true },
  lt = { [-1] = true },
  lte = { [-1] = true, [0] = true },
  gt = { [1] = true },
  gte = { [0] = true, [1] = true },
}

--- Two numbers are compared as such, and all else as text, in any case.
---@param a string
---@param b string
---@param as_numbers boolean
---@return integer
local function order_of(a, b, as_numbers)
  local left, right = a:lower(), b:lower() ---@type any, any
  if as_numbers and tonumber(a) and tonumber(b) then
    left, right = tonumber(a), tonumber(b)
  end
  if left == right then
    return 0
  end
  return left < right and -1 or 1
end

---@param text string
---@return roost.simple.Test?
---@return string? problem
local function comparison(text)
  local word, subject = text:match("^%s*(%S+)%s+(%S+)%s*$")
  if word == "defined" or word == "not_defined" then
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
  return function(attributes)
    if not attributes[name] then
      return operation == "ne"
    end
    return HOLDS_FOR[operation][order_of(attributes[name], value, operation ~= "eq" and operation ~= "ne")] == true
  end
end

---@param rule any
---@return roost.simple.Test?
---@return string? problem
local function read(rule)
  if type(rule) == "string" then
    return comparison(rule)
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
  if keys[2] or (form and (rule[1] or (form ~= "all" and form ~= "any" and form ~= "test"))) then
    return nil, ("rule: the profile simple does not take a condition with %s"):format(table.concat(keys, ", "))
  elseif form and type(rule[form]) ~= "table" then
    return read(rule[form])
  end

  local tests = {}
  for i, condition in ipairs(form and rule[form] or rule) do
    local test, problem = read(condition)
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
      if test(attributes) == decisive then
        return decisive
      end
    end
    return not decisive
  end
end

return read
