--- Constraints as a description has them. The friendly form is built again, and kept only if it is the same.
local Reader = require("roost.cib.describe.reader")
local builder = require("roost.cib.build.constraints")
local keys = require("roost.cib.build.keys")
local rules = require("roost.cib.build.rules")
local tree = require("roost.tree")
local xml = require("roost.cib.xml")

local constraints = {}

local FORMS = { rsc_location = "location", rsc_colocation = "colocate", rsc_order = "order", rsc_ticket = "ticket" }
local DATE_SHAPES = { gt = keys.after, lt = keys.before, in_range = keys.period }

--- Removes from a raw element what makes no difference.
---@param raw table
---@param nested? boolean  whether it is inside a rule
---@return table raw
local function normalize(raw, nested)
  local function drop(name, default)
    if raw[name] == default then
      raw[name] = nil
    end
  end
  drop("boolean-op", "and")
  drop("operation", "in_range")
  drop("first-action", "start")
  if not raw["first-action"] then
    drop("then-action", "start")
  end
  for _, name in ipairs({ "role", "rsc-role", "with-rsc-role" }) do
    raw[name] = raw[name] and raw[name]:lower():gsub("^%l", string.upper)
  end
  if nested and raw.tag == "rule" and not (raw.id or raw["id-ref"]) then
    raw.score = "0"
    raw["score-attribute"] = nil
    raw.role = nil
  end
  for _, child in ipairs(raw) do
    normalize(child, raw.tag == "rule")
  end
  return raw
end

---@param reader roost.cib.Reader
---@param raw table
---@param make fun(): roost.Element
---@return boolean
local function gives(reader, raw, make)
  local made, element = pcall(make)
  return made and xml.encode(normalize(reader:raw(element))) == xml.encode(raw)
end

---@param reader roost.cib.Reader
---@param raw table  a rule or an expression
---@return any
local function condition(reader, raw)
  local rest = tree.with(raw)
  if raw.tag == "rule" then
    local parts = {}
    for i, child in ipairs(raw) do
      local part = condition(reader, child)
      local exact = gives(reader, { tag = "rule", score = "0", child }, function()
        return rules.make({ part }, "", reader.scope)
      end)
      parts[i] = exact and part or child
    end
    return { [raw["boolean-op"] == "or" and "any" or "all"] = parts }
  elseif raw.tag == "expression" then
    local words = raw.value and { raw.attribute, raw.operation, raw.value } or { raw.operation, raw.attribute }
    local result = reader:fields(keys.test, rest)
    local test = words[1] and words[2] and table.concat(words, " ")
    return next(result) and tree.with(result, { test = test }) or test
  end
  local inner = tree.with(raw[1] or {})
  if raw.operation == "date_spec" then
    return { during = reader:fields(keys.during, inner) }
  end
  local result = reader:fields(DATE_SHAPES[raw.operation] or keys.period, rest)
  result.lasting = raw[1] and reader:fields(keys.lasting, inner)
  return result
end

--- Moves the first rule's score and role up to the constraint, where a description has them.
---@param reader roost.cib.Reader
---@param rest table
---@return any
local function take_rule(reader, rest)
  local rule = Reader.take(rest, "rule")[1]
  if not rule then
    return nil
  end
  for _, name in ipairs({ "score", "score-attribute", "role" }) do
    rest[name] = rule[name]
  end
  local whole = condition(reader, rule)
  if not whole.all then
    return whole
  elseif #whole.all == 1 and rule[1].tag ~= "rule" then
    return whole.all[1]
  end
  return whole.all
end

---@param reader roost.cib.Reader
---@param rest table
---@return table?
local function take_sets(reader, rest)
  local sets = {}
  for i, given in ipairs(Reader.take(rest, "resource_set")) do
    local set = tree.with(given)
    local members = Reader.take(set, "resource_ref")
    sets[i] = Reader.finish(reader:fields(keys.set, set), set)
    for j, member in ipairs(members) do
      sets[i][j] = member.id
    end
  end
  return sets[2] and sets or sets[1]
end

---@param reader roost.cib.Reader
---@param rest table
---@param form string
---@return table
local function candidate(reader, rest, form)
  local rule = take_rule(reader, rest)
  if form == "location" and rest.score == "-INFINITY" then
    form = "ban"
  end
  if form == "ban" or (form ~= "order" and rest.score == "INFINITY") then
    rest.score = nil
  end
  local kind, result = builder.KINDS[form], reader:fields(keys[form], rest)
  result.rule = rule
  result.pattern = rest["rsc-pattern"] and true
  result[kind.key] = take_sets(reader, rest) or rest[kind.attribute] or rest["rsc-pattern"]
  rest[kind.attribute] = nil
  rest["rsc-pattern"] = nil
  if result.action == "promote" and result.then_action == "start" then
    result.then_action = nil
  end
  return Reader.finish(result, rest)
end

---@param reader roost.cib.Reader
---@param element roost.Element
---@return table
function constraints.describe(reader, element)
  local raw = normalize(reader:raw(element))
  local result = FORMS[raw.tag] and candidate(reader, tree.with(raw), FORMS[raw.tag])
  local exact = result and gives(reader, raw, function()
    return builder.make(result, "", reader.scope)
  end)
  return exact and result or reader:raw(element)
end

return constraints
