--- The text of --help, and the catalogue of verbs from which the man page and the completions are made too.
local arguments = require("roost.cli.arguments")
local cli = require("roost.cli")
local list = require("roost.list")
local options = require("roost.cli.options")

local help = {}

help.TAGLINE = "place the resources of a high-availability cluster, and say why"
help.INPUT = "FILE is a CIB (plain or compressed; - for standard input), the text of `crm configure show` or "
  .. "`pcs config`, a support archive (packed or as a folder), or a cluster description in Lua or JSON."
help.OUTPUT = "Every command but run takes --format, and -o FILE to write its answer there and not to standard output. "
  .. "All else goes to standard error."
help.STATUSES = {
  { "0", "done" },
  { "1", "the answer is bad news (check, sweep, diff, review, lint, export, timeline)" },
  { "2", "a wrong call" },
  { "3", "input that cannot be read, or output that cannot be written" },
  { "4", "a user's script failed" },
  { "70", "a defect in Roost; ROOST_TRACEBACK=1 shows where" },
}

local WIDTH = 100

---@class roost.HelpEntry
---@field name string
---@field verb roost.Verb
---@field synopsis string
---@field options roost.Option[]  those that are not hidden

---@param name string
---@param chosen? roost.Profile
---@return roost.HelpEntry
local function entry_of(name, chosen)
  local verb = cli.verb(name)
  local shown = list.filter(options.of(verb, chosen), function(option)
    return option.help
  end)
  return { name = name, verb = verb, synopsis = arguments.synopsis(name, verb), options = shown }
end

---@return roost.HelpEntry[]
function help.catalogue()
  local entries = {}
  for i, name in ipairs(cli.VERBS) do
    entries[i] = entry_of(name)
  end
  return entries
end

--- An option as it is typed, such as `-o, --output FILE`.
---@param option roost.Option
---@return string
function help.spelling(option)
  local value = option.choices and table.concat(option.choices, "|") or option.value
  local spelling = "--" .. option.name
  if option.short then
    spelling = ("-%s, %s"):format(option.short, spelling)
  end
  if value then
    spelling = spelling .. " " .. value
  end
  return spelling
end

---@param text string
---@param indent integer  the column at which it starts
---@return string
local function wrapped(text, indent)
  local column = indent
  local lines = text:gsub("( *)(%S+)", function(gap, word)
    column = column + #gap + #word
    if column > WIDTH and gap ~= "" then
      column = indent + #word
      return "\n" .. (" "):rep(indent) .. word
    end
  end)
  return lines .. "\n"
end

---@param heading string
---@param rows string[][]  a term and its meaning
---@return string
local function section(heading, rows)
  local lines = { heading, ":\n" }
  local width = 0
  for _, row in ipairs(rows) do
    width = math.max(width, #row[1])
  end
  for _, row in ipairs(rows) do
    lines[#lines + 1] = "  " .. row[1] .. (" "):rep(width - #row[1] + 2) .. wrapped(row[2], width + 4)
  end
  return table.concat(lines)
end

---@return string
function help.overview()
  local width = 0
  for _, name in ipairs(cli.VERBS) do
    width = math.max(width, #name)
  end
  local groups = list.map(cli.GROUPS, function(group)
    local rows = list.map(group, function(name)
      return { name .. (" "):rep(width - #name), cli.verb(name).summary }
    end)
    return section(group.title, rows)
  end)
  return table.concat({
    ("roost: %s\n"):format(help.TAGLINE),
    "Usage: roost COMMAND [options] FILE\n       roost COMMAND --help\n       roost --version\n",
    wrapped(help.INPUT, 0),
    wrapped(help.OUTPUT, 0),
    table.concat(groups, "\n"),
    section("Exit status", help.STATUSES),
  }, "\n")
end

---@param name string
---@param chosen? roost.Profile
---@return string
function help.verb(name, chosen)
  local entry = entry_of(name, chosen)
  local rows = {}
  for i, option in ipairs(entry.options) do
    rows[i] = { (option.short and "" or "    ") .. help.spelling(option), option.help }
  end
  local parts = { ("roost %s: %s\n"):format(name, entry.verb.summary), ("Usage: %s\n"):format(entry.synopsis) }
  if entry.verb.description then
    table.insert(parts, wrapped(entry.verb.description, 0))
  end
  table.insert(parts, section("Options", rows))
  return table.concat(parts, "\n")
end

return help
