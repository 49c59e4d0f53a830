--- The part `review`: a changed configuration with the status of a running cluster, and what the edit sets off.
local actions = require("roost.pacemaker.actions")
local agent_of = require("roost.pacemaker.status.history_facts").agent_of
local cib = require("roost.pacemaker.cib")
local explain_nodes = require("roost.pacemaker.explain.nodes")
local input = require("roost.cib.input")
local list = require("roost.list")
local masks = require("roost.pacemaker.review.masks")
local operations = require("roost.pacemaker.operations")
local roots = require("roost.pacemaker.explain.roots")
local tree = require("roost.tree")
local twins = require("roost.pacemaker.review.twins")
local unsaid = require("roost.pacemaker.review.unsaid")
local values = require("roost.cib.values")
local without_number = require("roost.resource").without_number

local review = { twins = twins.find, with_twins = twins.record }

--- A description always has a status. But if that tells of no resource, its author has left it out.
---@param cluster roost.Cluster
---@return boolean
function review.has_status(cluster)
  if not cluster.is_described then
    return not list.find(cluster.notes, input.NO_STATUS)
  end
  return list.any(tree.children(tree.child(cluster.root, "status"), "node_state"), function(state)
    return tree.child(state, "lrm")
  end)
end

--- A status from a description has no digests, and without them no change of a parameter would show.
---@param cluster roost.Cluster
---@return roost.Cluster
function review.completed(cluster)
  return cluster:edited(cib.completed(cluster))
end

---@param root roost.Element
---@param configuration roost.Element
---@return roost.Element
local function with_configuration(root, configuration)
  return tree.map(root, function(section)
    return section.tag == "configuration" and configuration or section
  end)
end

--- Whether the changed CIB was saved before the running one's last edit.
---@param running roost.Cluster
---@param changed roost.Cluster
---@return boolean
local function is_stale(running, changed)
  if running.format ~= "xml" or changed.format ~= "xml" or running.root.admin_epoch ~= changed.root.admin_epoch then
    return false
  end
  local epoch = values.integer(changed.root.epoch) or 0
  return epoch > 1 and epoch < (values.integer(running.root.epoch) or 0) -- a CIB that was made anew has 0 or 1
end

---@param running roost.Cluster
---@param changed roost.Cluster
---@param options roost.PlanOptions
---@return roost.Sides
function review.sides(running, changed, options)
  local notes = {}
  if is_stale(running, changed) then
    local note = "%s has an older epoch (%s) than %s (%s), so to push it undoes any edit in between."
    table.insert(notes, note:format(changed.name, changed.root.epoch, running.name, running.root.epoch))
  end
  local present = assert(tree.child(running.root, "configuration"))
  local meant = unsaid.borrow(present, changed, notes)
  local unmasked = masks.resolve(present, meant)
  if unmasked.present ~= present then
    running = masks.signed(running:edited(with_configuration(running.root, unmasked.present)), options)
  end

  local root = with_configuration(running.root, unmasked.meant)
  if changed.root["validate-with"] and not unsaid.is_text(changed) then
    root = tree.with(root, { ["validate-with"] = changed.root["validate-with"] })
  end
  local edited = running:edited(root)
  edited.name = changed.name
  edited.own_constraints = changed.own_constraints
  return {
    running = running,
    edited = edited,
    notes = notes,
    uncompared = unmasked.uncompared,
    revealed = unmasked.revealed,
  }
end

--- A primitive as it was before the edit. That may have made an instance of it, or the reverse.
---@param earlier roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return roost.pacemaker.Resource?
local function counterpart_of(earlier, primitive)
  local old = earlier:find(primitive.id) or earlier:find(without_number(primitive.id))
  if old and old.kind == "primitive" then
    return old --[[@as roost.pacemaker.Resource]]
  end
end

--- The names of the parameters that the edit adds, removes or changes for a primitive, where it runs.
---@param earlier roost.pacemaker.Plan
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return string[]
function review.edited_parameters(earlier, plan, primitive)
  local old = counterpart_of(earlier, primitive)
  local node = primitive.active[1]
  if not (old and node) or primitive.orphan then
    return {}
  end
  local old_node = list.first(earlier.nodes, function(other)
    return other.name == node.name
  end)
  local was = operations.parameters(earlier.config, old.definition, old_node)
  local is = operations.parameters(plan.config, primitive.definition, node)
  return list.filter(list.sorted_keys(tree.with(was, is)), function(name)
    return was[name] ~= is[name] and not (was[name] and is[name] and values.is_masked(was[name]))
  end)
end

--- A digest seldom tells which parameter has changed, but the two configurations do.
---@param earlier roost.pacemaker.Plan
---@param result roost.pacemaker.Result
---@param trigger roost.pacemaker.Cause
---@return string
---@return string[] parameters
function review.restart(earlier, result, trigger)
  local root, names = trigger.root or trigger, {}
  local primitive = root.resource --[[@as roost.pacemaker.Resource]]
  local old = counterpart_of(earlier, primitive)
  if root.kind == "parameters-changed" or root.kind == "no-digest" then
    names = review.edited_parameters(earlier, result.plan, primitive)
  end
  if names[1] then
    root = tree.with(root, { kind = "parameters-changed", detail = names })
  elseif old and primitive.active[1] and agent_of(old.definition.element) ~= agent_of(primitive.definition.element) then
    root = tree.with(root, { kind = "agent-changed" })
  end
  return roots.of_cause(result.plan, trigger, root), names
end

---@param result roost.pacemaker.Result
---@return roost.Outage[]
function review.outages(result)
  return actions.outages(result.graph)
end

--- With fencing on and no device, the cluster gives up on all resources, though nothing asks it to.
---@param plan roost.pacemaker.Plan
---@return string?
function review.standstill(plan)
  for _, primitive in ipairs(plan:primitives()) do
    if primitive.placement.unmanaged_by == "stonith-enabled" then
      return ("the cluster starts, stops and recovers nothing (%s)"):format(explain_nodes.no_fencing(plan))
    end
  end
end

--- The safeguards that one plan has and another lacks. That sets off no action, and shows only when something fails.
---@param earlier roost.pacemaker.Plan
---@param plan roost.pacemaker.Plan
---@return string[]
function review.weakenings(earlier, plan)
  local was, is, found = earlier.config.options, plan.config.options, {}
  if was.fencing and not is.fencing then
    table.insert(found, "switches off fencing, so what a lost node still runs can be started a second time")
  elseif was.fencing and was.startup_fencing and not is.startup_fencing then
    table.insert(found, "switches off startup fencing, so what an unseen node runs can be started a second time")
  end
  if is.quorum_policy == "ignore" and was.quorum_policy ~= "ignore" then
    table.insert(found, "has the cluster ignore quorum, so each side of a split tries to run everything")
  end
  return found
end

return review
