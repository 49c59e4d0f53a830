--- The nodes of a plan: their attributes, whether they can take resources, and whether they can be fenced.
local list = require("roost.list")
local definitions = require("roost.pacemaker.config.nodes")
local histories = require("roost.pacemaker.status.histories")
local limits = require("roost.pacemaker.limits")
local settings = require("roost.pacemaker.settings")
local tree = require("roost.tree")
local values = require("roost.pacemaker.values")

local nodes = {}

---@class (partial) roost.Node
---@field id string
---@field element? roost.Element  its `node`
---@field state? roost.Element  its `node_state`
---@field remote boolean  also true of a guest or bundle node
---@field ping? boolean
---@field exists? boolean
---@field base roost.Score  the score that it starts with in a row
---@field connection? roost.Resource
---@field replica? roost.Replica  of a bundle node
---@field online boolean
---@field unclean? boolean  it is to be fenced
---@field unclean_by? any  a phrase, a failure or a ticket dependency
---@field unseen? boolean  it is unclean only for lack of news
---@field pending? boolean
---@field standby? boolean
---@field standby_by? roost.Entry  the failure with `on-fail=standby`
---@field maintenance? boolean
---@field shutting_down? boolean
---@field needs_reset? boolean
---@field was_fenced? boolean
---@field history_read? boolean
---@field active roost.Resource[]  the primitives that run on it
---@field known table<roost.Resource, true>  those of which its history says whether they run
---@field failures? table<string, roost.FailCount>
---@field gained? table<string, true>  capacities that it lacked until something was put on it

---@class (partial) roost.Plan
---@field existing roost.Set
---@field ordinary roost.Set  the existing nodes that are no bundle's
---@field base roost.Row  the base score of each existing node
---@field nodes_by_name table<string, roost.Node>  in lower case
---@field nodes_by_id table<string, roost.Node>  in lower case

---@param plan roost.Plan
---@param name string?
---@return roost.Node?
function nodes.find(plan, name)
  local node = name and plan.nodes_by_name[name:lower()]
  return node and node.exists and node or nil
end

---@param plan roost.Plan
---@param node roost.Node
---@param score roost.Score
function nodes.set_base(plan, node, score)
  node.base = score
  plan.base:put(node, score)
end

--- Brings into being a node for which room was reserved.
---@param plan roost.Plan
---@param node roost.Node
function nodes.admit(plan, node)
  if not node.exists then
    node.exists = true
    plan.existing:add(node)
    plan.ordinary:add(node)
    plan.base:put(node, node.base)
    local position = #plan.nodes + 1
    while position > 1 and plan.nodes[position - 1].index > node.index do
      position = position - 1
    end
    table.insert(plan.nodes, position, node)
  end
end

--- Sets the built-in attributes, and reads those of the `node` element or else the transient ones.
---@param plan roost.Plan
---@param node roost.Node
---@param transient? roost.Element|false  false if the `node_state` has none
function nodes.read_attributes(plan, node, transient)
  local config, attributes = plan.config, node.attributes
  attributes["#uname"], attributes["#id"] = node.name, node.id
  attributes["#is_dc"] = tostring(node.id:lower() == (plan.cluster.root["dc-uuid"] or ""):lower())
  attributes["#cluster-name"] = config.options.written["cluster-name"] or attributes["#cluster-name"]
  if transient == nil then
    settings.fill(config, attributes, node.element, "instance_attributes")
  elseif transient then
    settings.override(config, attributes, transient, "instance_attributes")
  end
  attributes["#site-name"] = attributes["#site-name"] or attributes["site-name"] or attributes["#cluster-name"]
end

---@param node roost.Node
---@return roost.Resource?  the container of a guest or bundle node
function nodes.container_of(node)
  return node.connection and node.connection.container
end

---@param node roost.Node
---@return boolean
function nodes.is_usable(node)
  return node.online and not (node.unclean or node.standby or node.maintenance or node.shutting_down)
end

---@param plan roost.Plan
---@param node roost.Node
---@param asked? table<roost.Node, true>  guards against a guest that hosts its own container
---@return boolean
function nodes.can_fence(plan, node, asked)
  local container = nodes.container_of(node)
  if not container then
    local may_act = plan.has_quorum or plan.quorum_policy == "ignore" or node.online
    return plan.config.options.fencing and plan.has_fence_device and may_act
  end
  asked = asked or {}
  asked[node] = true
  for _, host in ipairs(container.active) do
    if not (host.online or (not asked[host] and nodes.can_fence(plan, host, asked))) then
      return false
    end
  end
  return true
end

--- Rows have a fixed size, so room is reserved for the nodes that the status may turn out to imply.
---@param plan roost.Plan
---@return roost.NodeDefinition[]  sorted by name
local function possible_nodes(plan)
  local config, reserved = plan.config, {}
  local possible = list.reversed(config.nodes)
  for _, state in ipairs(tree.children(tree.child(plan.cluster.root, "status"), "node_state")) do
    for _, name in ipairs(histories.of(config, state).connections) do
      if not (config.node_names[name:lower()] or reserved[name:lower()]) then
        possible[#possible + 1], reserved[name:lower()] = definitions.implied(name, true), true
      end
    end
    if config.switches.transient_utilization then
      settings.amounts(config, tree.child(state, "transient_attributes"))
    end
  end
  limits.check(config, #possible, limits.nodes, "nodes")
  limits.check(config, #possible * config.size, limits.scores, "scores (nodes times resources)")
  return list.sort(possible, function(a, b)
    return a.key > b.key and 1 or 0
  end)
end

--- Pacemaker keeps a row in a hash table, whose order breaks some ties when the strategy is not the default.
---@param plan roost.Plan
function nodes.create(plan)
  local config, possible = plan.config, possible_nodes(plan)
  local all, dimensions, hashes = {}, {}, config.options.strategy ~= "default" and {} or nil
  plan.nodes_by_name, plan.nodes_by_id = {}, {}
  for index = #possible, 1, -1 do
    local definition = possible[index]
    all[index] = {
      name = definition.name,
      id = definition.id,
      element = definition.element,
      remote = definition.remote,
      ping = definition.ping,
      base = definition.score,
      capacity = definition.capacity,
      attributes = { ["#kind"] = definition.remote and "remote" or "cluster" },
      online = false,
      active = {},
      known = {},
    }
    plan.nodes_by_name[definition.name:lower()], plan.nodes_by_id[definition.id:lower()] = all[index], all[index]
    if hashes then
      hashes[index] = values.hash(definition.id)
    end
  end
  for name in pairs(config.dimensions) do
    dimensions[#dimensions + 1] = name
  end
  limits.check(config, #dimensions, limits.capacities, "names of utilization")
  plan:use_nodes(all, dimensions, hashes)
  plan.existing, plan.ordinary, plan.base = plan.space:set(), plan.space:set(), plan.space:row()
  for index, node in ipairs(all) do
    if not possible[index].late then
      nodes.admit(plan, node)
    end
    if node.element then
      nodes.read_attributes(plan, node)
    end
  end
end

return nodes
