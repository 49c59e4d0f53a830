--- The part `review`: a changed configuration with the status of a running cluster, and what the edit sets off.
local Draft = require("roost.pacemaker.events.draft")
local actions = require("roost.pacemaker.actions")
local agent_of = require("roost.pacemaker.status.history_facts").agent_of
local cib = require("roost.pacemaker.cib")
local digests = require("roost.pacemaker.status.digests")
local expiries = require("roost.pacemaker.review.expiries")
local has_status = require("roost.pacemaker.status.is_given")
local holdups = require("roost.pacemaker.review.holdups")
local implied_monitors = require("roost.pacemaker.implied_monitors")
local list = require("roost.list")
local locks = require("roost.pacemaker.review.locks")
local maintenance = require("roost.pacemaker.review.maintenance")
local masks = require("roost.pacemaker.review.masks")
local operations = require("roost.pacemaker.operations")
local roles = require("roost.pacemaker.roles")
local roots = require("roost.pacemaker.explain.roots")
local safeguards = require("roost.pacemaker.review.safeguards")
local tree = require("roost.tree")
local twins = require("roost.pacemaker.review.twins")
local unsaid = require("roost.pacemaker.review.unsaid")
local values = require("roost.cib.values")
local without_number = require("roost.resource").without_number

local review = {
  after_maintenance = maintenance.ended,
  expiries = expiries,
  has_status = has_status,
  holdups = holdups,
  locks = locks.of,
  standstill = safeguards.standstill,
  twins = twins.find,
  unshown = unsaid.unshown,
  weakenings = safeguards.weakenings,
  with_twins = twins.record,
}

--- A tree in which a cluster finds just the monitors that are written. One from a description would imply more.
---@param cluster roost.Cluster
---@param root roost.Element
---@return roost.Cluster
local function with_written_monitors(cluster, root)
  return cluster:edited(cluster.is_described and implied_monitors.denied(root) or root)
end

--- A status from a description has no digests, and without them no change of a parameter would show.
---@param cluster roost.Cluster
---@return roost.Cluster
function review.completed(cluster)
  return with_written_monitors(cluster, cib.completed(cluster))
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

---@param cluster roost.Cluster
---@return boolean?  nothing if it does not say
local function has_watchdog(cluster)
  local section = tree.find(cluster.root, "configuration", "crm_config")
  return values.boolean(Draft.value(section, "cluster_property_set", "have-watchdog"))
end

--- The cluster itself finds out whether SBD runs, and no edit of the configuration starts it.
---@param edited roost.Cluster
---@param options roost.PlanOptions
---@param notes string[]  is added to
---@return roost.Cluster
local function without_watchdog(edited, options, notes)
  if has_watchdog(edited) then
    table.insert(notes, "have-watchdog stays false: the cluster sets it, once it has been restarted with SBD.")
  end
  local draft = Draft.new(edited, options)
  draft:set(draft:section("crm_config"), "cluster_property_set", "have-watchdog", "false", "cib-bootstrap-options")
  return draft:finish()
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
  if changed.is_described then
    changed = changed:edited(implied_monitors.spelt_out(changed))
  end
  local present = assert(tree.child(running.root, "configuration"))
  local meant = unsaid.borrow(present, changed, notes)
  local unmasked = masks.resolve(present, meant)
  if unmasked.present ~= present then
    running = masks.signed(running:edited(with_configuration(running.root, unmasked.present)), options)
  end

  local root = with_configuration(running.root, unmasked.meant)
  if not unsaid.is_text(changed) then
    -- A root with a line is held against its schema as written XML, which a description is not.
    root = tree.with(root, { ["validate-with"] = changed.root["validate-with"], line = changed.root.line or false })
  end
  local edited = with_written_monitors(running, root)
  if has_watchdog(running) == false and has_watchdog(edited) ~= false then
    edited = without_watchdog(edited, options, notes)
  end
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
  local old = earlier:find(primitive.id)
    or earlier:find(without_number(primitive.id))
    or earlier:find(primitive.id .. ":0")
  if old and old.kind == "primitive" then
    return old --[[@as roost.pacemaker.Resource]]
  end
end

--- The parameters of a primitive, with those of the operation that has brought it into its role.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param role integer
---@return table<string, string>
local function parameters_of(plan, primitive, node, role)
  local operation = { action = role == roles.PROMOTED and "promote" or "start", interval = 0 }
  local own = operations.parameters(plan.config, primitive.definition, node)
  return tree.with(own, (digests.parameters(plan, primitive, node, operation)))
end

--- Whether a primitive's history is kept under an id with a number, as that of a globally unique instance is.
---@param primitive roost.pacemaker.Resource
---@return boolean
local function is_numbered(primitive)
  return primitive.unique and primitive.id ~= primitive.name
end

--- How the edit changes what a primitive's agent is given, where it runs.
---@param earlier roost.pacemaker.Plan
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return roost.Redefinition
function review.redefinition(earlier, plan, primitive)
  local found = { parameters = {} }
  local old = counterpart_of(earlier, primitive)
  local node = primitive.active[1]
  if not (old and node) or primitive.orphan then
    return found
  end
  local old_node = list.first(earlier.nodes, function(other)
    return other.name == node.name
  end)
  local was = parameters_of(earlier, old, old_node or node, primitive.status.role)
  local is = parameters_of(plan, primitive, node, primitive.status.role)
  for _, name in ipairs(list.sorted_keys(tree.with(was, is))) do
    if was[name] and is[name] and (values.is_masked(was[name]) or values.is_masked(is[name])) then
      found.is_masked = true
    elseif was[name] ~= is[name] then
      table.insert(found.parameters, name)
    end
  end
  found.has_other_agent = agent_of(old.definition.element) ~= agent_of(primitive.definition.element)
  -- An anonymous clone takes over numbered histories, and a plain primitive does not.
  found.is_renumbered = primitive.unique and is_numbered(primitive) ~= is_numbered(old)
  return found
end

--- A digest seldom tells which parameter has changed, but the two configurations do.
---@param earlier roost.pacemaker.Plan
---@param result roost.pacemaker.Result
---@param trigger roost.pacemaker.Cause
---@return string
---@return string[] parameters
function review.restart(earlier, result, trigger)
  local root, names = trigger.root or trigger, {}
  local edit = review.redefinition(earlier, result.plan, root.resource --[[@as roost.pacemaker.Resource]])
  if root.kind == "parameters-changed" or root.kind == "no-digest" then
    names = edit.parameters
  end
  if names[1] then
    root = tree.with(root, { kind = "parameters-changed", detail = names })
  elseif edit.has_other_agent then
    root = tree.with(root, { kind = "agent-changed" })
  end
  return roots.of_cause(result.plan, trigger, root), names
end

---@param result roost.pacemaker.Result
---@return roost.Outage[]
function review.outages(result)
  return actions.outages(result.graph)
end

return review
