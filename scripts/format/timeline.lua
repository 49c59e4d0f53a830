--- A timeline as text: one line for each input that changes something.
local list = require("roost.list")
local some_of = require("roost.format.phrases").some_of
local words = require("roost.words")

local timeline = {}

local MOST_TOLD = 8

---@param phrases string[]
---@return string
local function joined(phrases)
  return some_of(phrases, "; ", MOST_TOLD, "; and %d more")
end

--- What goes before the resource's name, and what after.
---@param reaction roost.Reaction
---@return string
---@return string
local function wording_of(reaction)
  local action = reaction.action
  local from, to = table.concat(reaction.from, ", "), table.concat(reaction.to, ", ")
  if reaction.role == "Promoted" and action ~= "promote" then
    to = to .. " (promoted)"
  end
  if action == "fence" then
    return "fence " .. from, ""
  elseif action == "blocked" then
    return "cannot act on ", ""
  elseif action == "stop" then
    return "stop ", " on " .. from
  elseif action == "move" or action == "migrate" then
    return action .. " ", (" from %s to %s"):format(from, to)
  end
  return action .. " ", " on " .. to
end

--- One phrase for all the resources to which the same is done.
---@param reactions roost.Reaction[]
---@return string[]
local function phrases_for(reactions)
  local phrases, by_wording = {}, {}
  for _, reaction in ipairs(reactions) do
    local before, after = wording_of(reaction)
    if not by_wording[before .. after] then
      phrases[#phrases + 1] = { before = before, after = after }
      by_wording[before .. after] = phrases[#phrases]
    end
    table.insert(by_wording[before .. after], reaction.resource or "")
  end
  for i, phrase in ipairs(phrases) do
    phrases[i] = phrase.before .. table.concat(phrase, ", ") .. phrase.after
  end
  return phrases
end

--- Each node numbers its own inputs, so in a support archive an input's name includes the node's folder.
---@param file string
---@return string? node
---@return string name
local function node_and_name(file)
  return file:match("([^/]+)/pengine/[^/]*$"), file:match("[^/]*$")
end

--- What the lines call a file: its name, after its node's if there are several.
---@param items { file: string }[]
---@return fun(file: string): string
local function namer(items)
  local nodes = list.distinct(items, function(item)
    return (node_and_name(item.file))
  end)
  return function(file)
    local node, name = node_and_name(file)
    if node and nodes[2] then
      return node .. "/" .. name
    end
    return name
  end
end

---@param moment roost.Moment
---@param name string
---@return string
local function moment_line(moment, name)
  local time = moment.time and os.date("!%Y-%m-%d %H:%M:%SZ", moment.time) or "(no time)"
  local happened = moment.happened[1] and joined(moment.happened) .. " " or ""
  local done = moment.reactions[1] and joined(phrases_for(moment.reactions)) or "nothing to do"
  return ("%s  %s  %s=> %s"):format(time, name, happened, done)
end

---@param lines string[]
---@param gaps roost.Gap[]
---@param name_of fun(file: string): string
---@param position? integer
local function add_gaps(lines, gaps, name_of, position)
  local where = position and "here" or "at a time that is not known"
  for _, gap in ipairs(gaps) do
    if gap.position == position then
      table.insert(lines, ("(gap)  %s  cannot be read, so something is missing %s"):format(name_of(gap.file), where))
    end
  end
end

---@param moments roost.Moment[]
---@param gaps roost.Gap[]
---@return string
function timeline.text(moments, gaps)
  local lines, name_of = {}, namer(list.join(moments, gaps))
  add_gaps(lines, gaps, name_of, 0)
  for i, moment in ipairs(moments) do
    table.insert(lines, moment_line(moment, name_of(moment.file)))
    add_gaps(lines, gaps, name_of, i)
  end
  add_gaps(lines, gaps, name_of, nil)
  if not lines[1] then
    return "Nothing changes.\n"
  end
  return table.concat(list.map(lines, words.printable), "\n") .. "\n"
end

return timeline
