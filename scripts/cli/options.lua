--- The options of a verb: its own, those that it shares with other verbs, and those of its output.
local list = require("roost.list")
local profile = require("roost.cli.profile")

local options = {}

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
---@field alias_of? string  the option that this is a second name for
---@field event? roost.EventKind|"then"  the event that it stands for

---@alias roost.SharedOption "release"|"profile"|"set-datetime"|"live"|"trust"|"policy"|"events"|"votes"

---@type table<string, roost.Option>
local SHARED = {
  release = { name = "release", value = "VERSION", help = "the Pacemaker release to imitate (default: the CIB's own)" },
  profile = {
    name = "profile",
    value = "PROFILE",
    repeatable = true,
    help = "plan with pacemaker (the default), simple, or FILE.lua, which gets the one before it as its base",
  },
  scripts = { name = "scripts", value = "DIR", help = "take the bundled scripts from this folder, where it has them" },
  ["set-datetime"] = { name = "set-datetime", short = "t", value = "TIME", help = "plan as of this ISO 8601 time" },
  live = { name = "live", replaces = "FILE", help = "ask the running cluster, through cibadmin, instead of FILE" },
  trust = { name = "trust", help = "run Lua policies, profiles and cluster descriptions outside the sandbox" },
  policy = {
    name = "policy",
    value = "POLICY",
    repeatable = true,
    help = "apply a policy: NAME[:key=value,...] or FILE.lua",
  },
}

local THEN = { name = "then", event = "then", help = "let the cluster react to the events so far before the next ones" }
local OUTPUT = { name = "output", short = "o", value = "FILE", help = "write to this file, not to standard output" }
local ALWAYS = { { name = "help", short = "h", help = "show this help" }, { name = "version" } }

---@param all roost.Option[]
---@param chosen? roost.Profile
local function add_events(all, chosen)
  for _, kind in ipairs(profile.event_kinds(chosen)) do
    if kind.form then
      local name = kind.name:gsub("_", "-")
      all[#all + 1] =
        { name = name, short = kind.short, value = kind.form, help = kind.help, repeatable = true, event = kind }
    end
  end
  all[#all + 1] = THEN
end

---@param all roost.Option[]
---@param verb roost.Verb
---@param own table<string, roost.OwnFormat>
local function add_output(all, verb, own)
  local default = verb.default_format or "json"
  if verb.formats.text then
    default = "text"
  end
  local choices = { default }
  for _, name in ipairs(list.join(list.sorted_keys(verb.formats), list.join({ "json" }, list.sorted_keys(own)))) do
    if not list.find(choices, name) then
      table.insert(choices, name)
    end
  end

  local help = ("what to write (default: %s)"):format(default)
  table.insert(all, { name = "format", value = "FORMAT", choices = choices, default = default, help = help })
  if verb.format_alias then
    local same = "the same as --format"
    table.insert(
      all,
      { name = verb.format_alias, alias_of = "format", value = "FORMAT", choices = choices, help = same }
    )
  end
  table.insert(all, OUTPUT)
end

---@param verb roost.Verb
---@param chosen? roost.Profile  it has the events, and may have further formats
---@return roost.Option[]
function options.of(verb, chosen)
  local all = {}
  list.append(all, verb.options or list.NONE)
  if verb.formats then
    add_output(all, verb, chosen and chosen:formats_for(verb.name) or list.NONE)
  end
  for _, name in ipairs(verb.shared or list.NONE) do
    if name == "events" then
      add_events(all, chosen)
    elseif name == "votes" then
      list.append(all, require("roost.cli.votes").OPTIONS)
    elseif name == "profile" then
      list.append(all, { SHARED.profile, SHARED.scripts })
    else
      table.insert(all, (assert(SHARED[name], name)))
    end
  end
  list.append(all, ALWAYS)
  return all
end

return options
