--- From the words of a command line and a verb's tables to checked arguments.
local fault = require("roost.fault")
local shared = require("roost.cli.shared")

local arguments = {}

---@class roost.Option
---@field name string  the long name, without dashes
---@field help? string  an option with none is left out of help and completion
---@field short? string  one letter
---@field value? string  what its value is called; an option with none is a flag
---@field choices? string[]
---@field least? integer  the value is a whole number, and at least this
---@field default? any
---@field repeatable? boolean  the values are gathered in a list
---@field replaces? string  an operand that is not given when this option is

---@class roost.Given
---@field name? string
---@field value? any

--- Each option is under its name, and each operand under its name in lower case.
---@class roost.Arguments
---@field given roost.Given[]  the options in the order of the command line
---@field [string] any

local ALWAYS = { { name = "help", short = "h", help = "show this help" }, { name = "version" } }

--- A verb's own options, then the shared ones.
---@param verb roost.Verb
---@return roost.Option[]
function arguments.options_of(verb)
  local options = {}
  local function add(list)
    table.move(list, 1, #list, #options + 1, options)
  end
  add(verb.options or {})
  for _, group in ipairs(verb.shared or {}) do
    add(shared.options(group))
  end
  add(ALWAYS)
  return options
end

---@param word string  what getopt stopped at
---@param options roost.Option[]
---@return string
local function complaint(word, options)
  local typed, names, begun = word:match("^[^=]*"), {}, {}
  for i, option in ipairs(options) do
    names[i] = "--" .. option.name
    if names[i] == typed then
      return option.value and ("%s needs a value: %s"):format(typed, option.value) or typed .. " takes no value"
    end
    begun[#begun + 1] = names[i]:sub(1, #typed) == typed and names[i] or nil
  end
  if #begun > 1 then
    return ("%s could be %s"):format(typed, table.concat(begun, " or "))
  end
  return #typed == 2 and ('unknown option "%s" (see --help)'):format(typed) or fault.unknown("option", typed, names)
end

---@param option roost.Option
---@param text? string
---@return any
local function checked(option, text)
  if option.least then
    local number = math.tointeger(tonumber(text))
    if not number or number < option.least then
      fault.raise("usage", ('--%s takes a whole number from %d up, not "%s"'):format(option.name, option.least, text))
    end
    return number
  elseif option.choices then
    for _, choice in ipairs(option.choices) do
      if choice == text then
        return text
      end
    end
    fault.raise("usage", ('--%s takes %s, not "%s"'):format(option.name, table.concat(option.choices, " or "), text))
  end
  return text or true
end

---@param parsed roost.Arguments
---@param option roost.Option
---@param text? string
local function take_option(parsed, option, text)
  local name, value = option.name, checked(option, text)
  table.insert(parsed.given, { name = name, value = value })
  if option.repeatable then
    table.insert(parsed[name], value)
  else
    parsed[name] = value
  end
end

---@param parsed roost.Arguments
---@param expected string[]
---@param operands string[]
---@param replaced table<string, true>
---@return string? complaint
local function take_operands(parsed, expected, operands, replaced)
  for _, form in ipairs(expected) do
    local name = form:match("%u[%u_]*")
    if not replaced[name] then
      if #operands == 0 and not form:find("^%[") then
        return name .. " is missing"
      elseif form:find("...", 1, true) then
        parsed[name:lower()], operands = operands, {}
      else
        parsed[name:lower()] = table.remove(operands, 1)
      end
    end
  end
  return operands[1] and ('"%s" is one argument too many'):format(operands[1])
end

---@param name string
---@param verb roost.Verb
---@return string
function arguments.synopsis(name, verb)
  return table.concat({ "roost", name, "[options]", table.unpack(verb.operands or {}) }, " ")
end

---@param verb roost.Verb
---@param words string[]  from the verb's name on
---@return roost.Arguments
function arguments.parse(verb, words)
  local options = arguments.options_of(verb)
  local items, stopped_at = require("roost.cli.system").getopt(words, options, verb.verbatim)
  if not items then
    error(fault.new("usage", complaint(stopped_at, options)))
  end

  local parsed, named, operands, replaced = { given = {} }, {}, {}, {}
  for _, option in ipairs(options) do
    named[option.name], parsed[option.name] = option, option.repeatable and {} or option.default
  end
  for _, item in ipairs(items) do
    local option = named[item.name]
    if option then
      take_option(parsed, option, item.value)
      replaced[option.replaces or ""] = true
    else
      operands[#operands + 1] = item.value
    end
  end

  local wrong = take_operands(parsed, verb.operands or {}, operands, replaced)
  if wrong and not (parsed.help or parsed.version) then
    fault.raise("usage", ("%s (usage: %s)"):format(wrong, arguments.synopsis(words[1], verb)))
  end
  return parsed
end

return arguments
