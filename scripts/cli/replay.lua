--- The command line that plans a cluster as this run did, with other events.
local list = require("roost.list")
local options_of = require("roost.cli.options").of
local shell = require("roost.text.shell")

local IS_OUTPUT = { format = true, output = true, help = true, version = true }

--- The value of an event's option, as `roost.events.parse` takes it.
---@param kind roost.EventKind
---@param event table
---@return string?  nothing if the option cannot say it all
local function value_of(kind, event)
  local subject = tostring(event[kind.name])
  local value = event.value == nil and "" or tostring(event.value)
  if event.role then
    return nil
  elseif kind.form == "NODE:NAME=VALUE" then
    return ("%s:%s=%s"):format(event.node, subject, value)
  elseif kind.form == "NAME=VALUE" then
    return subject .. "=" .. value
  elseif event.node then
    return subject .. "@" .. event.node
  end
  return subject
end

---@param event roost.Event
---@param options roost.Option[]
---@return string[]?  nothing for one that only Lua can state
local function words_of(event, options)
  if event == "then" then
    return { "--then" }
  end
  for _, option in ipairs(options) do
    local kind = option.event
    if type(kind) == "table" and event[kind.name] ~= nil then
      local value = value_of(kind, event --[[@as table]])
      return value and { "--" .. option.name, value }
    end
  end
end

---@param option roost.Option
---@param given any
---@return string[]
local function words_of_option(option, given)
  local name, words = "--" .. option.name, {}
  if given == true then
    return { name }
  elseif not option.repeatable then
    return { name, given }
  end
  for _, value in ipairs(given) do
    list.append(words, { name, value })
  end
  return words
end

---@param name string  of the verb
---@param arguments roost.Arguments  of this run
---@param events roost.Event[]
---@param path? string  none with --live
---@return string?  nothing if an event has no option
return function(name, arguments, events, path)
  local options = options_of(require("roost.cli").verb(name), arguments.chosen)
  local words = { "roost", name }
  for _, option in ipairs(options) do
    if not (option.event or IS_OUTPUT[option.name]) and arguments[option.name] then
      list.append(words, words_of_option(option, arguments[option.name]))
    end
  end
  for _, event in ipairs(events) do
    local spelled = words_of(event, options)
    if not spelled then
      return nil
    end
    list.append(words, spelled)
  end
  if path and path:find("^%-.") then
    table.insert(words, "--")
  end
  list.append(words, { path })
  return shell.line(words)
end
