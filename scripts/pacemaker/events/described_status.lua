--- Completes the histories of a description, so that Pacemaker finds the cluster at rest. It would restart what has no
--- digest of its parameters, forget its failures, and begin each monitor that is not on record.
local effects = require("roost.pacemaker.status.effects")
local list = require("roost.list")
local recorder = require("roost.pacemaker.events.recorder")
local records = require("roost.cib.records")
local recurring = require("roost.pacemaker.actions.recurring")
local roles = require("roost.pacemaker.roles")
local tree = require("roost.tree")
local without_number = require("roost.resource").without_number

--- The primitive that a history is about: of several instances, the one that runs on the node.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@param name string
---@return roost.pacemaker.Resource?
local function owner_of(plan, node, name)
  local active = list.first(node.status.active, function(primitive)
    return primitive.id == name or primitive.status.history_name == name
  end)
  return active or plan.by_id[name] or plan:find(without_number(name)) --[[@as roost.pacemaker.Resource?]]
end

---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return integer
local function role_on(primitive, node)
  if not list.find(primitive.active, node) then
    return roles.STOPPED
  elseif primitive.status.role == roles.STARTED then
    return effects.running_role(primitive)
  end
  return primitive.status.role
end

---@param history roost.Element  open
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
local function add_recurring(history, plan, primitive, node)
  local role = role_on(primitive, node)
  local code = records.RESULTS.ok
  if role == roles.STOPPED then
    code = records.RESULTS["not running"]
  elseif role == roles.PROMOTED then
    code = records.RESULTS.promoted
  end
  for _, operation in ipairs(recurring.operations(plan, primitive.definition)) do
    local is_wanted = operation.role == role or (not operation.role and code == records.RESULTS.ok)
    if is_wanted and (role ~= roles.STOPPED or primitive.unique) then
      local result = operation.task == "monitor" and code or records.RESULTS.ok
      recorder.add(history, node.name, {
        action = operation.task,
        interval = operation.interval,
        result = result,
        expected = result,
        time = recorder.moment(history, 0),
      })
    end
  end
end

--- Whether a history says no more than where a primitive runs. One that came from a CIB is complete as it is.
---@param history roost.Element
---@return boolean
local function is_bare(history)
  return not list.any(history, function(entry)
    return entry["op-digest"] or entry.id ~= records.last_id(history.id) or entry["call-id"] == "-1"
  end)
end

---@param written roost.Element
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return roost.Element
local function completed(written, plan, primitive, node)
  local history = tree.with(written)
  if history[1] and is_bare(history) and not primitive.status.failed then
    add_recurring(history, plan, primitive, node)
  end
  for i, entry in ipairs(history) do
    if not entry["op-digest"] then
      history[i] = tree.with(entry)
      recorder.sign(history[i], plan, primitive, node)
    end
  end
  return history
end

---@param cluster roost.Cluster
---@return roost.Element root
return function(cluster)
  local plan = cluster:plan({}) --[[@as roost.pacemaker.Plan]]
  local nodes = {}
  for _, node in ipairs(plan.nodes) do
    nodes[node.name] = node
  end
  local function visit(element, node)
    if element.tag == "node_state" then
      node = nodes[element.uname]
    elseif element.tag == "lrm_resource" then
      local primitive = node and element.id and owner_of(plan, node, element.id)
      return primitive and completed(element, plan, primitive, node) or element
    end
    return tree.map(element, function(child)
      return visit(child, node)
    end)
  end
  return visit(cluster.root)
end
