--- How a plan becomes a graph of actions, from top to bottom. The order shows in the reasons that Pacemaker gives.
local Graph = require("roost.pacemaker.actions.graph")
local resources = require("roost.pacemaker.actions.resources")
local review = require("roost.pacemaker.actions.review")
local spread = require("roost.pacemaker.actions.spread")
local transition = require("roost.pacemaker.actions.transition")

---@type { [1]: string, [2]: fun(graph: roost.ActionGraph) }[]
return {
  -- What is to be done, and in which order.
  { "status", require("roost.pacemaker.actions.notes") },
  { "histories", review.find_histories },
  { "rest", require("roost.pacemaker.actions.rest") },
  { "constraints", require("roost.pacemaker.actions.constraints") },
  { "implied-orderings", require("roost.pacemaker.actions.implied") },
  { "changed-parameters", review.histories },
  { "placement", Graph.follow_placement },
  { "unplaced", resources.leave_unplaced },
  { "changed-addresses", review.late_entries },
  { "probes", require("roost.pacemaker.actions.probes").add_actions },
  { "resources", resources.add_actions },
  { "remote-nodes", require("roost.pacemaker.actions.remote").order },
  { "fencing", require("roost.pacemaker.actions.fencing") },
  -- What follows from that order.
  { "edges", require("roost.pacemaker.actions.edges").make },
  { "colocations", spread.along_colocations },
  { "probe-edges", require("roost.pacemaker.actions.probe_edges") },
  { "spread", spread.along_edges },
  { "loops", transition.break_loops },
  -- What the cluster is told, and what comes of it.
  { "summary", require("roost.pacemaker.actions.summary") },
  { "notices", transition.finish_clones },
  { "maintenance", transition.record_maintenance },
  { "transition", transition.select },
  { "run", require("roost.pacemaker.actions.run") },
}
