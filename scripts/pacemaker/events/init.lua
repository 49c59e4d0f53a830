--- Pacemaker's table of what-if events. Each is an edit to the CIB, which is then planned like any other.
--- The command makes its options from this table, so it loads nothing until an event is applied.
local events = {}

---@class roost.pacemaker.EventKind: roost.EventKind
---@field file "membership"|"settings"|"failures"|"injection"|"constraints"  it has a function of the event's name
---@field changes_votes? true  quorum is counted again after it

local ANY_NODE = { node = "optional" }
local NODE_AND_ROLE = { node = "optional", role = "optional" }
local NODE_AND_VALUE = { node = "needed", value = "optional" }

--- Those with a letter are spelled as `crm_simulate` spells them.
---@type roost.pacemaker.EventKind[]
-- stylua: ignore
events.kinds = {
  { name = "quorum", file = "membership", short = "q", form = "BOOLEAN", changes_votes = true,
    help = "whether there is quorum" },
  { name = "watchdog", file = "settings", short = "w", form = "BOOLEAN", help = "whether there is a watchdog" },
  { name = "node_up", file = "membership", short = "u", form = "NODE", changes_votes = true, help = "the node joins",
    undone_by = { "node_down", "cut_off", "node_fail", "lose" } },
  { name = "node_down", file = "membership", short = "d", form = "NODE", changes_votes = true,
    help = "the node has been fenced or shut down" },
  { name = "cut_off", file = "membership", form = "NODE", changes_votes = true,
    help = "the network splits: the node is alive, but the others cannot see it" },
  { name = "node_fail", file = "membership", short = "f", form = "NODE", changes_votes = true,
    help = "the node crashes" },
  { name = "lose", file = "membership", form = "NODE", changes_votes = true,
    help = "a node of any kind fails, as in a sweep" },
  { name = "ticket_grant", file = "membership", short = "g", form = "TICKET", help = "grant the ticket",
    undone_by = { "ticket_revoke" } },
  { name = "ticket_revoke", file = "membership", short = "r", form = "TICKET", help = "revoke the ticket" },
  { name = "ticket_standby", file = "membership", short = "b", form = "TICKET", help = "put the ticket in standby",
    undone_by = { "ticket_activate" } },
  { name = "ticket_activate", file = "membership", short = "e", form = "TICKET",
    help = "take the ticket out of standby" },
  { name = "cleanup", file = "failures", details = ANY_NODE, form = "RSC[@NODE]",
    help = "forget the resource's failures" },
  { name = "op_inject", file = "injection", short = "i", form = "SPEC",
    help = "an operation ends: RSC_ACTION_MILLISECONDS@NODE=RESULT" },
  { name = "fail", file = "failures", details = ANY_NODE, form = "RSC[@NODE]",
    help = "the resource's monitor finds it dead" },
  { name = "unstandby", file = "settings", form = "NODE", help = "take the node out of standby",
    undone_by = { "standby" } },
  { name = "standby", file = "settings", form = "NODE", help = "put the node in standby" },
  { name = "maintenance", file = "settings", form = "NAME", help = "put the node or resource in maintenance" },
  { name = "attribute", file = "settings", details = NODE_AND_VALUE, form = "NODE:NAME=VALUE",
    help = "set a node attribute" },
  { name = "capacity", file = "settings", details = NODE_AND_VALUE },
  { name = "option", file = "settings", details = { value = "optional" }, form = "NAME=VALUE",
    help = "set a cluster option" },
  { name = "meta", file = "settings", details = { resource = "needed", value = "optional" } },
  { name = "monitor", file = "settings", details = { value = "needed", role = "optional" } },
  { name = "interval", file = "settings", details = { value = "needed" } },
  { name = "on_fail", file = "settings", details = { value = "needed" } },
  { name = "disable", file = "settings", form = "RSC", help = "set the resource's target-role to Stopped" },
  { name = "without", file = "constraints", form = "CONSTRAINT", help = "remove the constraint with this id" },
  { name = "clear", file = "constraints", details = ANY_NODE, form = "RSC[@NODE]",
    help = "remove the resource's bans and moves" },
  { name = "move", file = "constraints", details = NODE_AND_ROLE, form = "RSC[@NODE]",
    help = "move the resource to the node, or away from where it runs" },
  { name = "ban", file = "constraints", details = NODE_AND_ROLE, form = "RSC[@NODE]",
    help = "ban the resource from the node, or from where it runs" },
  { name = "prefer", file = "constraints", details = { node = "needed", score = "needed", role = "optional" } },
  { name = "colocate", file = "constraints", details = { resource = "needed", score = "needed", role = "optional" } },
}

function events.apply(...)
  return require("roost.pacemaker.events.apply")(...)
end

return events
