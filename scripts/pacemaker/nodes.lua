--- The nodes of a plan: their attributes, whether they can take resources, and whether they can be fenced.
local definitions = require("roost.pacemaker.config.nodes")
local histories = require("roost.pacemaker.status.histories")
local limits = require("roost.pacemaker.limits")
local list = require("roost.list")
local record = require("roost.pacemaker.status.record")
local settings = require("roost.pacemaker.settings")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local nodes = {}

---@class roost.pacemaker.Node: roost.Node
---@field id string
---@field definition roost.NodeDefinition
---@field status roost.pacemaker.NodeStatus
---@field placement roost.pacemaker.NodePlacement  from the first step of placement on
--- What it is part of. These are final when the status has been read:
---@field exists? boolean
---@field connection? roost.pacemaker.Resource
---@field replica? roost.Replica  of a bundle node

---@param plan roost.pacemaker.Plan
---@param name string?
---@return roost.pacemaker.Node?
function nodes.find(plan, name)
  local node = name and plan.status.nodes_by_name[name:lower()]
  if node and node.exists then
    return node
  end
end

---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@param score roost.Score
function nodes.set_base(plan, node, score)
  node.status.base = score
  plan.status.base:put(node, score)
end

--- Makes a node exist. Until then it only has room in the rows.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
function nodes.admit(plan, node)
  if not node.exists then
    node.exists = true
    plan.status.existing:add(node)
    plan.status.ordinary:add(node)
    plan.status.base:put(node, node.status.base)
    local position = #plan.nodes + 1
    while position > 1 and plan.nodes[position - 1].index > node.index do
      position = position - 1
    end
    table.insert(plan.nodes, position, node)
  end
end

--- Sets the built-in attributes, and reads those of the `node` element or else the transient ones.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@param transient? roost.Element|false  false if the `node_state` has none
function nodes.read_attributes(plan, node, transient)
  local config, attributes = plan.config, node.attributes
  attributes["#uname"], attributes["#id"] = node.name, node.id
  attributes["#is_dc"] = tostring(node.id:lower() == (plan.cluster.root["dc-uuid"] or ""):lower())
  attributes["#cluster-name"] = config.options.written["cluster-name"] or attributes["#cluster-name"]
  if transient == nil then
    settings.fill(config, attributes, node.definition.element, "instance_attributes")
  elseif transient then
    settings.override(config, attributes, transient, "instance_attributes")
  end
  attributes["#site-name"] = attributes["#site-name"] or attributes["site-name"] or attributes["#cluster-name"]
end

---@param node roost.pacemaker.Node
---@return roost.pacemaker.Resource?  the container of a guest or bundle node
function nodes.container_of(node)
  return node.connection and node.connection.container
end

--- A node's placement record, or its status if placement has not begun. Some rules are used in both stages.
---@param node roost.pacemaker.Node
---@return roost.pacemaker.NodePlacement|roost.pacemaker.NodeStatus
local function latest(node)
  return node.placement or node.status
end

--- Whether a node is online, and is not to be fenced.
---@param node roost.pacemaker.Node
---@return boolean
function nodes.is_sound(node)
  local state = latest(node)
  return state.online and not state.unclean
end

--- Whether a remote node is spared because a node of the other partition could take over its connection.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@return boolean
local function is_spared(plan, node)
  local row = plan.config.options.spares_remote_nodes and node.connection and node.connection.row
  if not row then
    return false
  end
  return list.any(plan.nodes, function(host)
    return row:get(host) and not latest(host).online
  end)
end

---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@param asked? table<roost.pacemaker.Node, true>  guards against a guest that hosts its own container
---@return boolean
function nodes.can_fence(plan, node, asked)
  local container = nodes.container_of(node)
  if not container then
    local may_act = plan.status.has_quorum or plan.status.quorum_policy == "ignore"
    may_act = may_act or (latest(node).online and not is_spared(plan, node))
    return plan.config.options.fencing and plan.status.has_fence_device and may_act
  end
  asked = asked or {}
  asked[node] = true
  for _, host in ipairs(container.active) do
    if not (latest(host).online or (not asked[host] and nodes.can_fence(plan, host, asked))) then
      return false
    end
  end
  return true
end

--- Rows have a fixed size, so room is reserved for the nodes that the status may turn out to imply.
---@param plan roost.pacemaker.Plan
---@return roost.NodeDefinition[]  sorted by name
local function possible_nodes(plan)
  local config, reserved = plan.config, {}
  local possible = list.reversed(config.nodes)
  for _, state in ipairs(tree.children(tree.child(plan.cluster.root, "status"), "node_state")) do
    for _, name in ipairs(histories.of(config, state).connections) do
      if not (config.node_names[name:lower()] or reserved[name:lower()]) then
        reserved[name:lower()] = true
        table.insert(possible, definitions.implied(name, true))
      end
    end
    if config.switches.transient_utilization then
      settings.amounts(config, tree.child(state, "transient_attributes")) -- only to collect the names of capacities
    end
  end
  limits.check(config, #possible, limits.nodes, "nodes")
  limits.check(config, #possible * config.size, limits.scores, "scores (nodes times resources)")
  return list.sort(possible, function(a, b)
    return a.key > b.key and 1 or 0
  end)
end

---@param plan roost.pacemaker.Plan
function nodes.create(plan)
  local config, possible = plan.config, possible_nodes(plan)
  local all, dimensions = {}, {}
  -- Pacemaker keeps a row in a hash table, whose order breaks some ties when the strategy is not the default.
  local hashes
  if config.options.strategy ~= "default" then
    hashes = {}
  end
  for index, definition in ipairs(possible) do
    all[index] = {
      name = definition.name,
      id = definition.id,
      capacity = definition.capacity,
      attributes = { ["#kind"] = definition.remote and "remote" or "cluster" },
      definition = definition,
      status = record.for_node(definition),
    }
    if hashes then
      hashes[index] = values.hash(definition.id)
    end
  end
  for name in pairs(config.dimensions) do
    dimensions[#dimensions + 1] = name
  end
  limits.check(config, #dimensions, limits.capacities, "names of utilization")
  plan:use_nodes(all, dimensions, hashes)
  plan.status = record.for_plan(plan)
  for index = #all, 1, -1 do -- of two with the same name or id, the first counts
    plan.status.nodes_by_name[all[index].name:lower()] = all[index]
    plan.status.nodes_by_id[all[index].id:lower()] = all[index]
  end
  for _, node in ipairs(all) do
    if not node.definition.late then
      nodes.admit(plan, node)
    end
    if node.definition.element then
      nodes.read_attributes(plan, node)
    end
  end
end

--- Whether an event has cut a node off while fencing is off. It is alive, and the scheduler takes it for dead.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@return boolean?
function nodes.is_cut_off(plan, node)
  local memory = (plan.cluster --[[@as roost.pacemaker.Cluster]]).quorum_memory
  return memory and memory.rivals[node.name] and not plan.config.options.fencing
end

return nodes
