--- The rules of location constraints.
local check = require("roost.description.check")
local element = require("roost.cib.build.element")
local keys = require("roost.cib.build.keys")
local raw = require("roost.cib.build.raw")
local split = require("roost.description.condition").split
local tree = require("roost.tree")

local rules = {}

local FORMS = { "tag", "all", "any", "test", "after", "before", "from", "to", "during" }
local DATE_OPERATIONS = { after = "gt", before = "lt" }
local comparison = check.word("eq", "ne", "lt", "lte", "gt", "gte")

--- The attribute, operation and value in `rack eq a` or `not_defined rack`.
---@param test string
---@param path string
---@return string, string, string?
local function parse(test, path)
  local first, second, value = test:match("^%s*(%S+)%s+(%S+)%s*(.*)$")
  if (first == "defined" or first == "not_defined") and value == "" then
    return second, first
  elseif not first or value == "" then
    check.fail(path, ('expected "NAME eq VALUE", "defined NAME" or "not_defined NAME", got "%s"'):format(test))
  end
  return first, comparison(second, path), value:match(".*%S")
end

--- A test that joins conditions, as the list that it stands for. Each of them gets its other keys.
---@param value table
---@param path string
---@param scope roost.cib.Scope
---@return table
local function as_list(value, path, scope)
  local joined, problem = split(value.test, scope.described_nodes or {})
  if problem then
    check.fail(path, problem)
  end
  if not joined then
    return value
  end
  local form, parts = joined.any and "any" or "all", {}
  for i, test in ipairs(joined[form]) do
    parts[i] = tree.with(value, { test = test })
  end
  return { [form] = parts }
end

---@param value any
---@param path string
---@param scope roost.cib.Scope
---@return roost.Element
local function condition(value, path, scope)
  if type(value) == "string" then
    value = { test = value }
  end
  if type(value) == "table" and type(value.test) == "string" and not value.tag then
    value = as_list(value, path, scope)
  end
  local form = check.form(value, FORMS, path)
  local made
  if form == "tag" then
    made = raw.element(value, path)
  elseif form == "all" or form == "any" then
    ---@type roost.Element
    made = { tag = "rule", score = "0" } -- old schemas want a score
    if form == "any" then
      made["boolean-op"] = "or"
    end
    local parts = check.record({ [form] = { check = check.list(check.any) } }, value, path)[form]
    if not parts[1] then
      check.fail(path, "expected at least one condition")
    end
    for i, part in ipairs(parts) do
      made[i] = condition(part, ("%s.%s[%d]"):format(path, form, i), scope)
    end
  elseif form == "test" then
    made = element.read("expression", keys.test, value, path, scope)
    made.attribute, made.operation, made.value = parse(tostring(value.test), path)
  elseif form == "during" then
    check.record({ during = { check = check.any } }, value, path)
    made = { tag = "date_expression", operation = "date_spec" }
    made[1] = element.read("date_spec", keys.during, value.during, path .. ".during", scope)
  else
    made = element.read("date_expression", keys[form] or keys.period, value, path, scope)
    made.operation = DATE_OPERATIONS[form] or "in_range"
    if value.lasting ~= nil then
      made[1] = element.read("duration", keys.lasting, value.lasting, path .. ".lasting", scope)
    end
  end
  return made
end

--- A rule that has no score yet.
---@param value any  a condition, or a list of conditions that must all hold
---@param path string
---@param scope roost.cib.Scope
---@return roost.Element
function rules.make(value, path, scope)
  if type(value) == "table" and not check.names(value)[1] then
    value = { all = value }
  end
  local made = condition(value, path, scope)
  return made.tag == "rule" and made or { tag = "rule", made }
end

return rules
