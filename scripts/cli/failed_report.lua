--- The JUnit report of a run that has failed. A CI server collects the report whatever the exit status, and would
--- else show the last one, which may be green.
local junit = require("roost.format.junit")
local options_of = require("roost.cli.options").of
local output = require("roost.cli.output")
local rules = require("roost.cli.rules")
local system = require("roost.cli.system")

--- The run may have failed before it read its inputs, so any file that is no report could be one of them.
---@param path? string
---@return boolean
local function may_write(path)
  local status = path and path ~= "-" and system.stat(path)
  if not status or status.kind ~= "file" then
    return true
  end
  local file <close> = io.open(path --[[@as string]], "rb")
  if not file then
    return false
  end
  local beginning = file:read(#junit.BEGINNING)
  return beginning == nil or beginning == junit.BEGINNING
end

--- Writes it if the words ask for JUnit. They need not be right in any other way.
---@param verb roost.Verb
---@param words string[]
---@param message string
return function(verb, words, message)
  local given = {}
  for _, item in ipairs(rules.first_look(words, options_of(verb))) do
    given[item.name or ""] = item.value
  end
  if given.format ~= "junit" or not may_write(given.output) then
    return
  end
  local case = { name = "roost " .. verb.name, error = message }
  local to = output.open(given.output)
  to:write(junit.text({ { name = verb.name, cases = { case }, remarks = {} } }))
  to:finish()
end
