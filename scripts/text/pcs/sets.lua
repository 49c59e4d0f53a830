--- The rules of pcs, and its lists of names and values.
local element = require("roost.text.element")
local outline = require("roost.text.pcs.outline")
local values = require("roost.cib.values")

local sets = {}

local MASK = "********"

local unless_empty = outline.unless_empty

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
    local _, closing_quote = text:find('[^\\]"%f[%s\0]', start)
    return closing_quote or #text
  end
  local next_name = text:find("%s[^%s=]+=", start)
  return next_name and next_name - 1 or #text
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
    if not name then
      element.refuse(line, "expected NAME=VALUE")
    end
    local last = end_of_value(text, start)
    at = last + 1
    if text:sub(start, start + #MASK) == MASK .. " " then -- the rest of a password that was unquoted, or wrapped
      return name, MASK
    end
    return name, unquote(outline.trim(text:sub(start, last)))
  end
end

---@param target roost.Element
---@param name string
---@param value string?
---@param line? integer
function sets.option(target, name, value, line)
  if name:find("role$") then
    -- Newer pcs prints the new names of roles whatever the CIB has, and only the old ones suit every release.
    value = values.OLD_ROLES[value] or value
  end
  element.set(target, name, value, line)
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

--- `[START] to [END|duration]`, or an END alone.
---@param text string
---@return table
local function date_range(text)
  local start, finish = (" %s "):format(text):match("^ ?(.-) to (.*)$")
  finish = (finish or text):match("^.*%S")
  local range = { operation = "in_range", start = unless_empty(start) }
  if finish ~= "duration" then
    range["end"] = finish
  end
  return range
end

--- The expressions that one pattern can read. `captures` names the attribute that each capture becomes.
local EXPRESSIONS = {
  { pattern = "^$", tag = "date_expression", operation = "date_spec", captures = {} },
  { pattern = "^date gt (.+)$", tag = "date_expression", operation = "gt", captures = { "start" } },
  { pattern = "^date lt (.+)$", tag = "date_expression", operation = "lt", captures = { "end" } },
  { pattern = "^defined (.+)$", tag = "expression", operation = "defined", captures = { "attribute" } },
  { pattern = "^not_defined (.+)$", tag = "expression", operation = "not_defined", captures = { "attribute" } },
  {
    pattern = "^resource ([^:%s]*):([^:%s]*):(%S*)$",
    tag = "rsc_expression",
    captures = { "class", "provider", "type" },
  },
  { pattern = "^op (%S+) interval=(%S+)$", tag = "op_expression", captures = { "name", "interval" } },
  { pattern = "^op (%S+)$", tag = "op_expression", captures = { "name" } },
}

--- `[TYPE] VALUE`
---@param text string
---@return string value
---@return string? type
local function typed_value(text)
  local first, rest = text:match("^(%l+) (.+)$")
  local value_type = first and element.value_type(first)
  if value_type then
    return unquote(rest), value_type
  end
  return unquote(text)
end

---@param rule roost.Element
---@param text string
---@param line integer
---@return roost.Element
local function add_expression(rule, text, line)
  for _, form in ipairs(EXPRESSIONS) do
    local captures = { text:match(form.pattern) }
    if captures[1] then
      local added = element.add(rule, form.tag, line, { operation = form.operation })
      for i, name in ipairs(form.captures) do
        added[name] = unless_empty(unquote(captures[i]))
      end
      return added
    end
  end
  local attribute, operation, operand = text:match("^(%S+) ?(%S*) ?(.*)$")
  if attribute == "date" and operation == "in_range" then
    return element.add(rule, "date_expression", line, date_range(operand))
  end
  local value, value_type = typed_value(operand)
  return element.compare(rule, line, { attribute = attribute, operation = operation, type = value_type, value = value })
end

local DATE_PARTS = { ["Date Spec"] = sets.leaf("date_spec"), Duration = sets.leaf("duration") }

---@type roost.text.Reader
local function expression(entry, rule)
  local added = add_expression(rule, (entry.rest:gsub("%s+", " ")), entry.line)
  added.id = entry.id
  local parts = added.tag == "date_expression" and DATE_PARTS or {}
  outline.read(entry, parts, added)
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
function sets.add_nvpairs(set, text, entry)
  for name, value in sets.pairs(text, entry.line) do
    element.add(set, "nvpair", entry.line, { id = entry.id, name = name, value = value })
  end
end

--- A line of a set: `NAME=VALUE`, or in old text `NAME: VALUE`.
---@type roost.text.Reader
function sets.nvpair(entry, set)
  if entry.label and not entry.label:find("%s") then
    element.add(set, "nvpair", entry.line, { name = entry.label, value = entry.rest })
  else
    sets.add_nvpairs(set, entry.text, entry)
  end
end

--- The names of the parameters that cibsecret keeps. The CIB has a placeholder for each.
local secrets = outline.list({}, function(entry, set)
  local name = entry.text:match("^[^%s=]+$") or element.refuse(entry.line, "expected the name of a parameter")
  element.add(set, "nvpair", entry.line, { id = entry.id, name = name, value = "lrm://" })
end)

--- The reader of a set: `LABEL: NAME=VALUE...` in old text, and `LABEL: [ID] [score=SCORE]` over nvpairs in new.
---@param tag string
---@param usual_id? string
---@return roost.text.Reader
function sets.reader(tag, usual_id)
  return function(entry, owner)
    local id, rest = (entry.rest .. " "):match("^([^%s=]+) (.*)$")
    local set = element.add(owner, tag, entry.line, { id = id or usual_id })
    if id then
      sets.options(set, rest)
    elseif entry.rest:find("^score=%S*$") and #entry > 0 then -- new text, for a set without an id
      sets.options(set, entry.rest)
    else
      sets.add_nvpairs(set, entry.rest, entry)
    end
    outline.read(entry, { Rule = sets.rule, ["Secret Attributes"] = secrets }, set, sets.nvpair)
  end
end

return sets
