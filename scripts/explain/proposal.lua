--- Changes as they are shown, in a suggestion or a repair: with their commands, and with what else they do.
local list = require("roost.list")
local parts = require("roost.explain.parts")
local side_effects = require("roost.explain.side_effects")

--- Makes a change in earnest, with one tool.
---@class roost.Command
---@field tool string
---@field line string
---@field lines? string[]  the same, with a line for each step

--- Some changes that belong together, as they are shown.
---@class roost.Proposal
---@field changes { text: string, event: roost.Event, commands: roost.Command[] }[]
---@field commands roost.Command[]  each makes all the changes at once
---@field side_effects roost.SideEffect[]
---@field also? string  the side effects in words, and what else the changes say that they do

---@param plan roost.Plan
---@param changes roost.Remedy[]
---@return roost.Command[]
local function commands_for(plan, changes)
  local remedies = parts.remedies(plan)
  if remedies and remedies.commands then
    return remedies.commands(plan, changes)
  end
  local commands = {}
  for _, change in ipairs(changes) do
    list.append(commands, change.commands or list.NONE)
  end
  return commands
end

---@param plan roost.Plan  that the changes are to be made to
---@param changes roost.Remedy[]
---@param effects roost.SideEffect[]
---@return roost.Proposal
return function(plan, changes, effects)
  local also = { side_effects.in_words(effects) }
  for _, change in ipairs(changes) do
    list.append(also, { change.also })
  end
  return {
    changes = list.map(changes, function(change)
      local commands = list.map(commands_for(plan, { change }), function(command)
        return { tool = command.tool, line = command.line }
      end)
      return { text = change.text, event = change.event, commands = commands }
    end),
    commands = commands_for(plan, changes),
    side_effects = effects,
    also = also[1] and table.concat(also, "; "),
  }
end
