--- The rules of pcs, and its lists of names and values.
local element = require("roost.text.element")
local outline = require("roost.text.pcs.outline")

local sets = {}

--- Newer pcs prints the new names of roles whatever the CIB has, and only the old ones suit every release.
local OLD_ROLES = { Promoted = "Master", Unpromoted = "Slave" }

---@param text string
---@return string
local function unquote(text)
  local inner = text:match('^"(.*)"$')
  return inner and inner:gsub('\\"', '"') or text
end

--- Where the value that starts at `start` ends. Older pcs does not quote blanks, so only the next name ends a value.
---@param text string
---@param start integer
---@return integer
local function end_of_value(text, start)
  if text:sub(start, start) == '"' then
    return select(2, text:find('[^\\]"%f[%s\0]', start)) or #text
  end
  return (text:find("%s[^%s=]+=", start) or #text + 1) - 1
end

--- Iterates over `NAME=VALUE...`.
---@param text string
---@param line integer
---@return fun(): string?, string
function sets.pairs(text, line)
  local at = 1
  return function()
    at = text:match("^%s*()", at)
    if at > #text then
      return nil, ""
    end
    local name, start = text:match('^"([^"]+)"=()', at)
    if not name then
      name, start = text:match("^([^%s=]+)=()", at)
    end
    at = end_of_value(text, start or element.refuse(line, "expected NAME=VALUE")) + 1
    return name, unquote(text:sub(start, at - 1):match("^.*%S") or "")
  end
end

---@param target roost.Element
---@param name string
---@param value string?
---@param line? integer
function sets.option(target, name, value, line)
  element.set(target, name, name:find("role$") and OLD_ROLES[value] or value, line)
end

--- Sets the options of an element from `NAME=VALUE...`.
---@param target roost.Element
---@param text string
---@param line? integer  if it is not the element's
---@return roost.Element target
function sets.options(target, text, line)
  for name, value in sets.pairs(text, line or assert(target.line)) do
    sets.option(target, name, value, line)
  end
  return target
end

--- The reader of an entry that is an element with this tag, and its options.
---@param tag string
---@return roost.text.Reader
function sets.leaf(tag)
  return function(entry, owner)
    sets.options(element.add(owner, tag, entry.line, { id = entry.id }), entry.rest)
  end
end

---@param text string
---@return string?
local function unless_empty(text)
  return text ~= "" and text or nil
end

--- `[START] to [END|duration]`, or an END alone.
---@param text string
---@return table
local function date_range(text)
  local start, finish = (" %s "):format(text):match("^ ?(.-) to (.*)$")
  finish = (finish or text):match("^.*%S")
  return { operation = "in_range", start = unless_empty(start or ""), ["end"] = finish ~= "duration" and finish or nil }
end

--- Forms of expression: a pattern, the element that it gives, and the attributes for its captures.
local EXPRESSIONS = {
  { "^$", "date_expression", {}, "date_spec" },
  { "^date gt (.+)$", "date_expression", { "start" }, "gt" },
  { "^date lt (.+)$", "date_expression", { "end" }, "lt" },
  { "^defined (.+)$", "expression", { "attribute" }, "defined" },
  { "^not_defined (.+)$", "expression", { "attribute" }, "not_defined" },
  { "^resource ([^:%s]*):([^:%s]*):(%S*)$", "rsc_expression", { "class", "provider", "type" } },
  { "^op (%S+) interval=(%S+)$", "op_expression", { "name", "interval" } },
  { "^op (%S+)$", "op_expression", { "name" } },
}

---@param rule roost.Element
---@param text string
---@param line integer
---@return roost.Element
local function add_expression(rule, text, line)
  for _, form in ipairs(EXPRESSIONS) do
    local captures = { text:match(form[1]) }
    if captures[1] then
      local added = element.add(rule, form[2], line, { operation = form[4] })
      for i, name in ipairs(form[3]) do
        added[name] = unless_empty(unquote(captures[i]))
      end
      return added
    end
  end
  local attribute, operation, value = text:match("^(%S+) ?(%S*) ?(.*)$")
  if attribute == "date" and operation == "in_range" then
    return element.add(rule, "date_expression", line, date_range(value))
  end
  local value_type, typed = value:match("^(%l+) (.+)$")
  value_type = value_type and element.value_type(value_type)
  value = unquote(value_type and typed or value)
  return element.compare(rule, line, { attribute = attribute, operation = operation, type = value_type, value = value })
end

local DATE_PARTS = { ["Date Spec"] = sets.leaf("date_spec"), Duration = sets.leaf("duration") }

---@type roost.text.Reader
local function expression(entry, rule)
  local added = add_expression(rule, (entry.rest:gsub("%s+", " ")), entry.line)
  added.id = entry.id
  outline.read(entry, added.tag == "date_expression" and DATE_PARTS or {}, added)
  if added.operation == "date_spec" and #added == 0 then
    element.refuse(entry.line, "expected an expression")
  end
end

---@type roost.text.Reader
function sets.rule(entry, owner)
  local rule = sets.options(element.add(owner, "rule", entry.line, { id = entry.id }), entry.rest)
  outline.read(entry, { Rule = sets.rule, Expression = expression }, rule)
  if #rule == 0 and not rule["id-ref"] then
    element.refuse(entry.line, "this rule has no expression")
  end
end

--- Adds `NAME=VALUE...` to a set.
---@param set roost.Element
---@param text string
---@param entry roost.text.Entry
function sets.add_pairs(set, text, entry)
  for name, value in sets.pairs(text, entry.line) do
    element.add(set, "nvpair", entry.line, { id = entry.id, name = name, value = value })
  end
end

--- A line of a set: `NAME=VALUE`, or in old text `NAME: VALUE`.
---@type roost.text.Reader
function sets.pair(entry, set)
  if entry.label and not entry.label:find("%s") then
    element.add(set, "nvpair", entry.line, { name = entry.label, value = entry.rest })
  else
    sets.add_pairs(set, entry.text, entry)
  end
end

--- The reader of a set: `LABEL: NAME=VALUE...` in old text, and `LABEL: [ID] [score=SCORE]` over its pairs in new.
---@param tag string
---@param usual_id? string
---@return roost.text.Reader
function sets.reader(tag, usual_id)
  return function(entry, owner)
    local id, rest = (entry.rest .. " "):match("^([^%s=]+) (.*)$")
    local set = element.add(owner, tag, entry.line, { id = id or usual_id })
    if id or entry.rest:find("^score=%S*$") and #entry > 0 then
      sets.options(set, rest or entry.rest)
    else
      sets.add_pairs(set, entry.rest, entry)
    end
    outline.read(entry, { Rule = sets.rule }, set, sets.pair)
  end
end

return sets
