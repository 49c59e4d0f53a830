--- --scripts and --profile. They take effect before the other words are parsed, since the profile has the events and
--- some of the formats.
local fault = require("roost.fault")
local list = require("roost.list")
local options_of = require("roost.cli.options").of
local roost = require("roost")
local system = require("roost.cli.system")

local rules = {}

--- The options among some words. It passes over every word that it does not know.
---@param words string[]
---@param options roost.Option[]
---@return roost.Given[]
function rules.first_look(words, options)
  local known = list.join(words, list.NONE)
  local function is_right(length) -- a word that is wrong stays wrong when a value follows it
    return system.getopt(list.join({ table.unpack(known, 1, length) }, { "value" }), options)
  end
  local given = system.getopt(known, options)
  while not given do
    local length = 2
    while length < #known and is_right(length) do
      length = length + 1
    end
    table.remove(known, length)
    given = system.getopt(known, options)
  end
  return given
end

---@param verb roost.Verb
---@param words string[]
---@return roost.Profile? chosen  nothing for the cluster's own release
function rules.choose(verb, words)
  local specs, trust, folder = {}, false, nil
  for _, item in ipairs(rules.first_look(words, options_of(verb))) do
    if item.name == "profile" then
      table.insert(specs, item.value)
    elseif item.name == "trust" then
      trust = true
    elseif item.name == "scripts" and folder then
      fault.raise("usage", "--scripts takes one folder, and is given twice")
    elseif item.name == "scripts" then
      folder = item.value
    end
  end
  if folder then
    require("roost.scripts").use(folder, "^roost%.cli%.?%l*$")
  end
  local chosen
  for _, spec in ipairs(specs) do
    chosen = roost.profile(spec, { base = chosen, trust = trust })
  end
  return chosen
end

--- Raises a fault if a word is an event of the default profile that the chosen one lacks.
---@param word string
---@param verb roost.Verb
---@param chosen roost.Profile
function rules.refuse_missing_event(word, verb, chosen)
  local typed = word:match("^[^=]*")
  local function is_typed(option)
    return typed == "--" .. option.name or (option.short ~= nil and typed == "-" .. option.short)
  end
  local option = list.first(options_of(verb), is_typed)
  if option and not list.any(options_of(verb, chosen), is_typed) then
    fault.raise("usage", ("the profile %s has no event --%s"):format(chosen.name, option.name))
  end
end

return rules
