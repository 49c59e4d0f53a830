--- From the words of a command line and a verb's tables to checked arguments.
local fault = require("roost.fault")
local list = require("roost.list")
local options_of = require("roost.cli.options").of
local system = require("roost.cli.system")

local arguments = {}

--- An option as it was given, or an operand, which has no name.
---@class roost.Given
---@field name? string
---@field value? string

--- Each option is under its name, and each operand under its name in lower case.
---@class roost.Arguments
---@field events roost.Event[]  in the order of the command line
---@field event_options roost.Given[]  the same, as they were typed
---@field chosen? roost.Profile  what --profile comes to
---@field [string] any

---@param word string  what getopt stopped at
---@param options roost.Option[]
---@return string
local function complaint(word, options)
  local typed = word:match("^[^=]*")
  local names, completions = {}, {}
  for i, option in ipairs(options) do
    names[i] = "--" .. option.name
    if names[i] == typed then
      return option.value and ("%s needs a value: %s"):format(typed, option.value) or typed .. " takes no value"
    elseif names[i]:sub(1, #typed) == typed then
      table.insert(completions, names[i])
    end
  end
  if #completions > 1 then
    return ("%s could be %s"):format(typed, table.concat(completions, " or "))
  elseif #typed == 2 then
    return ('unknown option "%s" (see --help)'):format(typed)
  end
  return fault.unknown("option", typed, names)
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
  end
  local choices = option.choices
  if choices and not list.find(choices, text) then
    local all_but_last = table.concat(choices, ", ", 1, #choices - 1)
    fault.raise("usage", ('--%s takes %s or %s, not "%s"'):format(option.name, all_but_last, choices[#choices], text))
  end
  return text or true
end

---@param parsed roost.Arguments
---@param option roost.Option
---@param text? string
local function take_option(parsed, option, text)
  local event, value = option.event, checked(option, text)
  if event then
    table.insert(parsed.event_options, { name = option.name, value = text })
  end
  if event == "then" then
    table.insert(parsed.events, event)
  elseif event then
    table.insert(parsed.events, require("roost.events").parse(event --[[@as roost.EventKind]], value))
  elseif option.repeatable then
    table.insert(parsed[option.name], value)
  else
    parsed[option.alias_of or option.name] = value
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
        parsed[name:lower()] = operands
        return nil
      end
      parsed[name:lower()] = table.remove(operands, 1)
    end
  end
  if operands[1] then
    return ('"%s" is one argument too many'):format(operands[1])
  end
end

---@param name string
---@param verb roost.Verb
---@return string
function arguments.synopsis(name, verb)
  return table.concat({ "roost", name, "[options]", table.unpack(verb.operands or {}) }, " ")
end

---@param verb roost.Verb
---@param words string[]  from the verb's name on
---@param chosen? roost.Profile  what the words choose with --profile
---@return roost.Arguments
function arguments.parse(verb, words, chosen)
  local options = options_of(verb, chosen)
  local given, stopped_at = system.getopt(words, options, verb.verbatim)
  if not given then
    if chosen then
      require("roost.cli.rules").refuse_missing_event(stopped_at, verb, chosen)
    end
    error(fault.new("usage", complaint(stopped_at, options)))
  end

  local parsed = { events = {}, event_options = {}, chosen = chosen }
  local by_name = {}
  for _, option in ipairs(options) do
    by_name[option.name] = option
    if not option.event then
      parsed[option.name] = option.repeatable and {} or option.default
    end
  end

  local operands, replaced = {}, {}
  for _, item in ipairs(given) do
    local option = by_name[item.name]
    if option then
      take_option(parsed, option, item.value)
      if option.replaces then
        replaced[option.replaces] = true
      end
    else
      table.insert(operands, item.value)
    end
  end

  local wrong = take_operands(parsed, verb.operands or {}, operands, replaced)
  if wrong and not (parsed.help or parsed.version) then
    fault.raise("usage", ("%s (usage: %s)"):format(wrong, arguments.synopsis(words[1], verb)))
  end
  return parsed
end

return arguments
