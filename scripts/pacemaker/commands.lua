--- The commands that make edits to the cluster of a plan.
local tree = require("roost.tree")
local upgrade = require("roost.pacemaker.config.upgrade")
local writer = require("roost.text.commands")

local commands = {}

--- Whether both the release and the CIB's schema know the roles Promoted and Unpromoted.
---@param plan roost.pacemaker.Plan
---@return boolean
function commands.has_new_roles(plan)
  return plan.switches.promoted_role_names == true and not upgrade.is_before(plan.cluster.root["validate-with"], "3.7")
end

---@param plan roost.pacemaker.Plan
---@return roost.CommandCluster
local function cluster_of(plan)
  return {
    root = plan.cluster.root,
    has_new_roles = commands.has_new_roles(plan),
    has_new_pcs = plan.switches.modern_schema == true,
  }
end

--- For `pcs` and for `crm`, one line that makes all the edits.
---@param plan roost.pacemaker.Plan
---@param edits roost.Edit[]
---@return { tool: string, line: string }[]
function commands.lines(plan, edits)
  return writer.lines(edits, cluster_of(plan))
end

--- The same, with a line for each step.
---@param plan roost.pacemaker.Plan
---@param edits roost.Edit[]
---@param root roost.Element  the CIB to edit, of which the plan may have left something out
---@return { pcs: string[], crm: string[] }
function commands.scripts(plan, edits, root)
  return writer.scripts(edits, tree.with(cluster_of(plan), { root = root }))
end

--- The command of Pacemaker's own tools that gives the CIB the newest schema.
---@param plan roost.pacemaker.Plan
---@return string
function commands.upgrade(plan)
  return writer.plain({ kind = "upgrade" }, cluster_of(plan))
end

return commands
