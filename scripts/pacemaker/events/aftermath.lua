--- The status that a transition leaves, if every action in it succeeds.
local Draft = require("roost.pacemaker.events.draft")
local histories = require("roost.pacemaker.status.histories")
local list = require("roost.list")
local membership = require("roost.pacemaker.events.membership")
local nodes = require("roost.pacemaker.nodes")
local records = require("roost.pacemaker.events.records")

local NOT_RUNNING = 7

---@param copies roost.Copy[]
---@param node roost.Node
---@return roost.Copy?
local function copy_on(copies, node)
  for _, copy in ipairs(copies) do
    if copy.node == node then
      return copy
    end
  end
end

--- A fenced node forgets all. A guest comes back with its container, where agents set its attributes again.
---@param draft roost.Draft
---@param result roost.Result
---@param node roost.Node
local function fence(draft, result, node)
  if nodes.container_of(node) then
    Draft.remove(draft:state(node), function(child)
      return child.tag == "lrm"
    end)
    return
  end
  membership.node_down(draft, node.name)
  if node.connection and not result.fates[node.connection].node then
    draft:state(node).node_fenced = tostring(result.plan.now) -- or its failed connection would have it fenced again
  end
end

--- Whether a primitive is probed on a node that has no history of it.
---@param primitive roost.Resource
---@param node roost.Node
---@return boolean
local function is_discovered(primitive, node)
  if primitive.orphan or (primitive.bundled and primitive.top.kind == "clone") then
    return false
  elseif node.remote and (primitive.is_fence_device or primitive.is_connection or primitive.fillers) then
    return false
  elseif primitive.exclusive or primitive.top.exclusive then
    return primitive.exclusive_on ~= nil and primitive.exclusive_on:has(node)
  end
  return not (primitive.never_on and primitive.never_on:has(node))
end

--- Records the probes, which find nothing running. All nodes share the element for a primitive.
---@param draft roost.Draft
---@param result roost.Result
---@param node roost.Node
---@param probes table<string, roost.Element>
local function probe(draft, result, node, probes)
  local plan, section, has_history = result.plan, nil, {}
  for _, name in ipairs(node.state and histories.of(plan.config, node.state).names or list.NONE) do
    has_history[name] = true
  end
  for _, fate in ipairs(result.resources) do
    local primitive = fate.resource
    local name = not node.known[primitive] and (primitive.unique and primitive.id or primitive.name)
    if name and not has_history[name] and is_discovered(primitive, node) then
      if not probes[name] then
        probes[name] = records.blank(primitive, name)
        records.add(probes[name], nil, { action = "monitor", result = NOT_RUNNING, expected = NOT_RUNNING, time = 0 })
      end
      section, has_history[name] = section or records.section(draft, node), true
      section[#section + 1] = probes[name]
    end
  end
end

---@param entry roost.Element
---@return boolean
local function is_pending(entry)
  return entry["call-id"] == "-1"
end

---@param draft roost.Draft
---@param primitive roost.Resource
---@param node roost.Node
---@param action string
---@return roost.Element history
local function record(draft, primitive, node, action)
  local history = records.open(draft, node, primitive)
  Draft.remove(history, is_pending)
  records.add(history, node.name, { action = action, time = records.moment(history, draft.cluster.read_at) })
  return history
end

---@param draft roost.Draft
---@param fate roost.Fate
---@param fenced table<roost.Node, true>
local function record_stops(draft, fate, fenced)
  local primitive = fate.resource
  for _, copy in ipairs(fate.before) do
    if not (fenced[copy.node] or copy_on(fate.after, copy.node)) then
      local history = record(draft, primitive, copy.node, "stop")
      history["shutdown-lock"] = primitive.lock_node == copy.node and tostring(draft:survey().now) or nil
    end
  end
  for _, node in ipairs(primitive.managed and primitive.dangling or list.NONE) do
    if node.online and not (fenced[node] or copy_on(fate.after, node)) then
      record(draft, primitive, node, "stop")
    end
  end
end

---@param draft roost.Draft
---@param fate roost.Fate
---@param fenced table<roost.Node, true>
local function record_starts(draft, fate, fenced)
  local primitive = fate.resource
  for _, copy in ipairs(fate.after) do
    if not copy.unknown and (fate.change or fenced[copy.node] or primitive.start_pending) then
      local action = copy.role == "Promoted" and "promote" or fate.change == "demote" and "demote" or "start"
      record(draft, primitive, copy.node, action)
      if primitive.remote_node and primitive.remote_node.was_fenced then
        draft:state(primitive.remote_node).node_fenced = "0"
      end
    end
  end
end

---@param result roost.Result
---@return roost.Cluster
return function(result)
  local plan, fenced, probes = result.plan, {}, {}
  local draft = Draft.new(plan.cluster, plan.options)
  for _, fencing in ipairs(result.fenced) do
    fenced[fencing.node] = true
    fence(draft, result, fencing.node)
  end
  for _, node in ipairs(plan.config.options.startup_probes and plan.nodes or list.NONE) do
    if node.online and not (node.unclean or node.pending or fenced[node] or nodes.container_of(node)) then
      probe(draft, result, node, probes)
    end
  end
  -- Instances share a history, and one may start on the node that another leaves.
  for _, fate in ipairs(result.resources) do
    record_stops(draft, fate, fenced)
  end
  for _, fate in ipairs(result.resources) do
    record_starts(draft, fate, fenced)
  end
  return draft:finish()
end
