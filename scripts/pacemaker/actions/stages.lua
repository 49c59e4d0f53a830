--- How a plan becomes a graph of actions, from top to bottom. The order matters: an action keeps the first reason
--- that it is given, and Pacemaker prints that one.
local Graph = require("roost.pacemaker.actions.graph")
local propagation = require("roost.pacemaker.actions.propagation")
local reconfiguration = require("roost.pacemaker.actions.reconfiguration")
local resources = require("roost.pacemaker.actions.resources")
local transition = require("roost.pacemaker.actions.transition")

---@type { [1]: string, [2]: fun(graph: roost.ActionGraph) }[]
return {
  -- What is to be done, and in which order.
  { "status", require("roost.pacemaker.actions.from_status") },
  { "histories", require("roost.pacemaker.actions.relevant_histories") },
  { "rest", require("roost.pacemaker.actions.rest") },
  { "constraints", require("roost.pacemaker.actions.constraints") },
  { "implicit-orderings", require("roost.pacemaker.actions.implicit_orderings") },
  { "changed-parameters", reconfiguration.add_actions },
  { "placement", Graph.follow_placement },
  { "unplaced", resources.leave_unplaced },
  { "changed-addresses", reconfiguration.add_late_actions },
  { "probes", require("roost.pacemaker.actions.probes").add_actions },
  { "resources", resources.add_actions },
  { "remote-nodes", require("roost.pacemaker.actions.remote").order },
  { "fencing-and-shutdown", require("roost.pacemaker.actions.node_actions") },
  -- What follows from that order.
  { "edges", require("roost.pacemaker.actions.edges").make },
  { "colocations", propagation.along_colocations },
  { "probe-edges", require("roost.pacemaker.actions.probe_edges") },
  { "propagation", propagation.along_edges },
  { "loops", transition.break_loops },
  -- What the cluster is told, and what comes of it.
  { "summary", require("roost.pacemaker.actions.summary") },
  { "notices", transition.finish_clones },
  { "maintenance", transition.record_maintenance },
  { "transition", transition.select },
  { "run", require("roost.pacemaker.actions.run") },
}
