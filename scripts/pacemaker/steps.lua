--- What every release of Pacemaker does with a CIB, from top to bottom.
local initial = require("roost.pacemaker.placement.initial")
local order = require("roost.pacemaker.placement.order")

---@type roost.Step[]
return {
  { "configuration", require("roost.pacemaker.config").read },
  { "nodes", require("roost.pacemaker.nodes").create },
  { "resources", require("roost.pacemaker.resources").create },
  { "status", require("roost.pacemaker.status").read },
  { "health", require("roost.pacemaker.constraints.health").read },
  { "constraints", require("roost.pacemaker.constraints").read },
  { "shutdown-locks", initial.shutdown_locks },
  { "locations", initial.locations },
  { "stickiness", initial.stickiness },
  { "fail-counts", initial.fail_counts },
  { "exclusive-discovery", initial.exclusive_discovery },
  { "implicit-constraints", require("roost.pacemaker.placement.implicit").add },
  { "availability", require("roost.pacemaker.placement.choice").prepare },
  { "order", order.sort },
  { "place", order.place_all },
}
