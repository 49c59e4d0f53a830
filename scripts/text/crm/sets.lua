--- crmsh's rules, and its sets of names and values.
local element = require("roost.text.element")

local sets = {}

local NAMED_SCORES = { mandatory = "INFINITY", advisory = "0" }
local DATE_BOUNDS = { gt = "start", lt = "end" }
local DATE_OPERATIONS = {
  gt = "gt",
  lt = "lt",
  ["in"] = "in_range",
  in_range = "in_range",
  spec = "date_spec",
  date_spec = "date_spec",
}

--- The CIB's spelling of what stands before a colon, if that is a score.
---@param word string
---@return string?
function sets.score(word)
  return NAMED_SCORES[word:lower()] or element.score(word)
end

--- Takes `$id=ID` or `$id-ref=ID`.
---@param words roost.text.Words
---@param target roost.Element
function sets.identity(words, target)
  target.id = words:accept("^%$id=(.+)$") or target.id
  target["id-ref"] = words:accept("^%$id%-ref=(.+)$")
end

---@param words roost.text.Words
---@param rule roost.Element
local function date(words, rule)
  local operation = DATE_OPERATIONS[words:expect("a date operation")]
  local expression = words:add(rule, "date_expression", { operation = operation })
  local bound = DATE_BOUNDS[operation]
  if bound then
    expression[bound] = words:accept("^" .. bound .. "=(.*)$") or words:expect("a date")
    return
  end
  words:options(expression)
  if operation == "date_spec" then
    words:options(words:add(expression, "date_spec"))
  elseif element.has_option("duration", words:peek_name()) then
    words:options(words:add(expression, "duration"))
  end
end

--- `[TYPE:]OPERATION VALUE`, after the name of a node attribute. The value may be `param{NAME}` or `meta{NAME}`.
---@param words roost.text.Words
---@param attribute string
---@return table
local function comparison(words, attribute)
  local value_type, operation = words:accept("^(%a+):(%a+)$")
  local parts = { attribute = attribute, type = value_type, operation = operation or words:expect("a comparison") }
  parts.value = words:expect("a value to compare with")
  local source, name = parts.value:match("^(%a+){(.*)}$")
  if source == "param" or source == "meta" then
    parts["value-source"] = source
    parts.value = name
  end
  return parts
end

---@param words roost.text.Words
---@param rule roost.Element
local function expression(words, rule)
  local line = words:line()
  local first = words:expect("an expression")
  if first == "defined" or first == "not_defined" then
    words:add(rule, "expression", { operation = first, attribute = words:expect("a node attribute") })
  elseif first == "date" and DATE_OPERATIONS[words:peek()] then
    date(words, rule)
  else
    element.compare(rule, line, comparison(words, first))
  end
end

--- `[$id=ID] [$role=ROLE] [SCORE:|ATTRIBUTE:] EXPRESSION [and|or EXPRESSION]...`, after the word `rule`.
---@type roost.text.Clause
function sets.rule(words, owner)
  local rule = words:add(owner, "rule")
  sets.identity(words, rule)
  if rule["id-ref"] then
    return
  end
  element.set(rule, "role", words:accept("^%$?role=(.*)$"))
  local weight = words:accept("^(.+):$") or "inf"
  rule.score = sets.score(weight)
  if not rule.score then
    rule["score-attribute"] = weight
  end
  expression(words, rule)
  while words:peek() == "and" or words:peek() == "or" do
    local operator = words:expect("an operator")
    if rule["boolean-op"] and rule["boolean-op"] ~= operator then
      element.refuse(words:line(), 'a rule cannot have both "and" and "or"')
    end
    rule["boolean-op"] = operator
    expression(words, rule)
  end
end

--- Takes `[$ID:]NAME=VALUE`, a NAME alone, or a reference `@ID[:NAME]`, and gives the attributes of its nvpair.
---@param words roost.text.Words
---@return table?
local function accept_nvpair(words)
  local reference, new_name = words:accept("^@([^:]+):?(.*)$")
  if reference and new_name == "" then
    return { ["id-ref"] = reference }
  elseif reference then
    return { ["id-ref"] = reference, name = new_name }
  end

  local name, value = words:accept("^([^=]+)=(.*)$")
  if name then
    local id, bare = name:match("^%$([^:]+):(.+)$")
    return { id = id, name = bare or name:gsub("^%$", ""), value = value }
  end

  if words:starts_line() then
    return nil -- more likely a misspelt keyword than a name without a value
  end
  name = words:accept_id()
  return name and { name = name }
end

--- `[$id=ID] [SCORE:] [rule ...] PAIR...`
---@param words roost.text.Words
---@param set roost.Element
function sets.fill(words, set)
  sets.identity(words, set)
  element.set(set, "score", words:accept("^([^=]+):$"))
  while words:accept("^rule$") do
    sets.rule(words, set, "rule")
  end
  local attributes = accept_nvpair(words)
  while attributes do
    words:add(set, "nvpair", attributes)
    attributes = accept_nvpair(words)
  end
end

--- The clause that adds a set with this tag.
---@param tag string
---@return roost.text.Clause
function sets.clause(tag)
  return function(words, owner)
    sets.fill(words, words:add(owner, tag))
  end
end

return sets
