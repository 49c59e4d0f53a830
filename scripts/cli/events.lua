--- The what-if events as options of a command line.
local fault = require("roost.fault")

local events = {}

--- The first ten are spelled as `crm_simulate` spells them.
---@type roost.Option[]
-- stylua: ignore
events.options = {
  { name = "node-fail", short = "f", value = "NODE", help = "the node crashes" },
  { name = "node-down", short = "d", value = "NODE", help = "the node has been fenced or shut down" },
  { name = "node-up", short = "u", value = "NODE", help = "the node joins" },
  { name = "quorum", short = "q", value = "BOOLEAN", help = "whether there is quorum" },
  { name = "watchdog", short = "w", value = "BOOLEAN", help = "whether there is a watchdog" },
  { name = "ticket-grant", short = "g", value = "TICKET", help = "grant the ticket" },
  { name = "ticket-revoke", short = "r", value = "TICKET", help = "revoke the ticket" },
  { name = "ticket-standby", short = "b", value = "TICKET", help = "put the ticket in standby" },
  { name = "ticket-activate", short = "e", value = "TICKET", help = "take the ticket out of standby" },
  { name = "op-inject", short = "i", value = "SPEC", help = "an operation ends: RSC_ACTION_MILLISECONDS@NODE=RESULT" },
  { name = "fail", value = "RSC[@NODE]", help = "the resource's monitor finds it dead" },
  { name = "cleanup", value = "RSC[@NODE]", help = "forget the resource's failures" },
  { name = "standby", value = "NODE", help = "put the node in standby" },
  { name = "unstandby", value = "NODE", help = "take the node out of standby" },
  { name = "maintenance", value = "NAME", help = "put the node or resource in maintenance" },
  { name = "ban", value = "RSC[@NODE]", help = "ban the resource from the node, or from where it runs" },
  { name = "move", value = "RSC[@NODE]", help = "move the resource to the node, or away from where it runs" },
  { name = "clear", value = "RSC[@NODE]", help = "remove the resource's bans and moves" },
  { name = "disable", value = "RSC", help = "set the resource's target-role to Stopped" },
  { name = "attribute", value = "NODE:NAME=VALUE", help = "set a node attribute" },
  { name = "option", value = "NAME=VALUE", help = "set a cluster option" },
  { name = "without", value = "CONSTRAINT", help = "remove the constraint with this id" },
  { name = "then", help = "let the cluster react to the events so far before the next ones" },
}

local named = {}
for _, option in ipairs(events.options) do
  option.repeatable, named[option.name] = true, option
end

---@param option roost.Option
---@param text string
---@return roost.Event
local function event_of(option, text)
  local subject, node, value = text, nil, nil
  if option.value == "RSC[@NODE]" and text:find("@") then
    subject, node = text:match("^([^@]+)@(.+)$")
  elseif option.value == "NODE:NAME=VALUE" then
    node, subject, value = text:match("^([^:=]+):([^=]+)=(.*)$")
  elseif option.value == "NAME=VALUE" then
    subject, value = text:match("^([^=]+)=(.*)$")
  end
  if (subject or "") == "" then
    fault.raise("usage", ('--%s takes %s, not "%s"'):format(option.name, option.value, text))
  end
  return { [option.name:gsub("%-", "_")] = subject, node = node, value = value ~= "" and value or nil }
end

---@param arguments roost.Arguments
---@return roost.Event[]?
function events.from(arguments)
  local found = {}
  for _, given in ipairs(arguments.given) do
    local option = named[given.name]
    found[#found + 1] = option and (option.value and event_of(option, given.value) or "then")
  end
  return found[1] and found
end

return events
