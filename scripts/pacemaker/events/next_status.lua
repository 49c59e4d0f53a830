--- The status that a transition leaves, if every action in it succeeds.
local Draft = require("roost.pacemaker.events.draft")
local histories = require("roost.pacemaker.status.histories")
local list = require("roost.list")
local membership = require("roost.pacemaker.events.membership")
local nodes = require("roost.pacemaker.nodes")
local probes = require("roost.pacemaker.outcome.probes")
local recorder = require("roost.pacemaker.events.recorder")
local records = require("roost.cib.records")

local NOT_RUNNING = records.RESULTS["not running"]

---@param copies roost.pacemaker.Copy[]
---@param node roost.pacemaker.Node
---@return roost.pacemaker.Copy?
local function copy_on(copies, node)
  for _, copy in ipairs(copies) do
    if copy.node == node then
      return copy
    end
  end
end

--- The time of a transition's actions, which is to be later than all that the status records.
---@param plan roost.pacemaker.Plan
---@return integer
local function clock(plan)
  return math.max(plan.config.now.seconds, plan.cluster.read_at)
end

--- A fenced node forgets all. A guest comes back with its container, where agents set its attributes again.
---@param draft roost.Draft
---@param result roost.pacemaker.Result
---@param node roost.pacemaker.Node
local function fence(draft, result, node)
  if nodes.container_of(node) then
    Draft.remove(draft:state(node), function(child)
      return child.tag == "lrm"
    end)
    return
  end
  membership.node_down(draft, node.name)
  if node.connection and not result.fates[node.connection].node then
    -- Without this, its failed connection would have it fenced again.
    draft:state(node).node_fenced = tostring(result.plan.config.now.seconds)
  end
end

--- A guest is not probed in the transition that starts or moves it, and a bundle's node never is.
---@param result roost.pacemaker.Result
---@param node roost.pacemaker.Node
---@return boolean
local function answers_probes(result, node)
  local container = result.fates[nodes.container_of(node)]
  if container and (not container.node or container.change or node.replica) then
    return false
  end
  return node.placement.online and not (node.placement.unclean or node.status.pending)
end

--- Records the probes, which find nothing running. All nodes share the element for a primitive.
---@param draft roost.Draft
---@param result roost.pacemaker.Result
---@param node roost.pacemaker.Node
---@param absences table<string, roost.Element>
local function probe(draft, result, node, absences)
  local probed = probes.on(result.transition, node)
  local has_history = {}
  if probed[1] and node.status.state then
    for _, name in ipairs(histories.of(result.plan.config, node.status.state).names) do
      has_history[name] = true
    end
  end
  local section
  for _, primitive in ipairs(probed) do
    local name = recorder.name(primitive)
    if not has_history[name] then
      if not absences[name] then
        absences[name] = recorder.blank(primitive, name)
        local absence = { action = "monitor", result = NOT_RUNNING, expected = NOT_RUNNING, time = clock(result.plan) }
        recorder.add(absences[name], nil, absence)
      end
      section = section or recorder.section(draft, node)
      section[#section + 1] = absences[name]
    end
  end
end

---@param entry roost.Element
---@return boolean
local function is_pending(entry)
  return entry["call-id"] == "-1"
end

---@param draft roost.Draft
---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param action string
---@return roost.Element history
local function record(draft, primitive, node, action)
  local history = recorder.open(draft, node, primitive)
  Draft.remove(history, is_pending)
  recorder.add(history, node.name, { action = action, time = recorder.moment(history, draft.cluster.read_at) })
  return history
end

---@param draft roost.Draft
---@param fate roost.pacemaker.Fate
---@param fenced table<roost.pacemaker.Node, true>
---@param now integer
local function record_stops(draft, fate, fenced, now)
  local primitive = fate.resource
  for _, copy in ipairs(fate.before) do
    if not (fenced[copy.node] or copy_on(fate.after, copy.node)) then
      local history = record(draft, primitive, copy.node, "stop")
      if primitive.placement.lock_node == copy.node then
        history["shutdown-lock"] = tostring(now)
      else
        history["shutdown-lock"] = nil
      end
    end
  end
  if not primitive.placement.managed then
    return
  end
  for _, node in ipairs(primitive.status.dangling or list.NONE) do
    if node.placement.online and not (fenced[node] or copy_on(fate.after, node)) then
      record(draft, primitive, node, "stop")
    end
  end
end

---@param draft roost.Draft
---@param fate roost.pacemaker.Fate
---@param fenced table<roost.pacemaker.Node, true>
local function record_starts(draft, fate, fenced)
  local primitive = fate.resource
  for _, copy in ipairs(fate.after) do
    if not copy.unknown and (fate.change or fenced[copy.node] or primitive.status.start_pending) then
      local action = "start"
      if copy.role == "Promoted" then
        action = "promote"
      elseif fate.change == "demote" then
        action = "demote"
      end
      record(draft, primitive, copy.node, action)
      if primitive.remote_node and primitive.remote_node.status.was_fenced then
        draft:state(primitive.remote_node).node_fenced = "0"
      end
    end
  end
end

---@param result roost.pacemaker.Result
---@return roost.Cluster
return function(result)
  local plan, fenced, absences = result.plan, {}, {}
  local draft = Draft.new(plan.cluster, plan.options)
  for _, fencing in ipairs(result.fenced) do
    fenced[fencing.node] = true
    fence(draft, result, fencing.node)
  end
  for _, node in ipairs(plan.nodes) do
    if answers_probes(result, node) and not fenced[node] then
      probe(draft, result, node, absences)
    end
  end
  for _, node in ipairs(result.unfenced) do
    draft:set_transient(node, "#node-unfenced", tostring(plan.config.now.seconds))
  end
  -- Instances share a history, and one may start on the node that another leaves.
  for _, fate in ipairs(result.resources) do
    record_stops(draft, fate, fenced, plan.config.now.seconds)
  end
  for _, fate in ipairs(result.resources) do
    record_starts(draft, fate, fenced)
  end
  return draft:finish()
end
