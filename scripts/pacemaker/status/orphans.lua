--- Orphans: resources and instances that only the status knows.
local effects = require("roost.pacemaker.status.effects")
local limits = require("roost.pacemaker.limits")
local membership = require("roost.pacemaker.status.membership")
local nodes = require("roost.pacemaker.nodes")
local resources = require("roost.pacemaker.resources")
local rows = require("roost.pacemaker.rows")
local tree = require("roost.tree")

local orphans = {}

---@param plan roost.pacemaker.Plan
---@param element? roost.Element
local function count_orphan(plan, element)
  plan.status.orphans = plan.status.orphans + 1
  local size = plan.config.size + plan.status.orphans
  limits.check(plan.config, size, limits.resources, "resources and instances", element)
  limits.check(plan.config, size * #plan.space_nodes, limits.scores, "scores (nodes times resources)", element)
end

--- Gives a clone one more instance than it is configured to have.
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
---@return roost.pacemaker.Resource
function orphans.add_instance(plan, clone)
  count_orphan(plan)
  return resources.add_instance(plan, clone)
end

--- Makes a primitive for a history whose resource is no longer configured.
---@param plan roost.pacemaker.Plan
---@param history roost.Element
---@return roost.pacemaker.Resource
function orphans.add_primitive(plan, history)
  count_orphan(plan, history)
  local element = tree.with(tree.attributes(history), { tag = "primitive", line = history.line, template = false })
  local definition = require("roost.pacemaker.config.resources").define(plan.config, element)
  local orphan = resources.new(plan, definition --[[@as roost.Definition]])
  orphan.orphan = true
  orphan.status.troubled = true
  table.insert(plan.resources, orphan)
  if orphan.definition.is_connection then
    local node = plan.status.nodes_by_name[orphan.id:lower()]
    nodes.admit(plan, node)
    resources.connect(orphan, node)
    membership.presume(plan, node)
    node.status.shutting_down = true
  end
  if plan.config.options.stop_orphans then
    rows.ban_everywhere(plan, orphan, plan:cause("orphan", orphan))
  else
    effects.unmanage(orphan.status, "stop-orphan-resources")
  end
  return orphan
end

return orphans
