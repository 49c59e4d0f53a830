--- Finds the histories that have to be compared with the configuration, in the order in which Pacemaker compares them.
local histories = require("roost.pacemaker.status.histories")
local history_facts = require("roost.pacemaker.status.history_facts")
local parts = require("roost.pacemaker.actions.parts")
local tree = require("roost.tree")

--- A history that may call for something: its primitive is active there, is an orphan, or has another agent now.
---@class roost.RelevantHistory
---@field state roost.ResourceState
---@field node roost.pacemaker.Node
---@field history roost.History
---@field has_new_agent boolean

--- Definitions never change, and many plans share them.
---@type table<roost.Definition, string>
local agent_by_definition = setmetatable({}, { __mode = "k" })

---@param definition roost.Definition
---@return string
local function agent_of(definition)
  agent_by_definition[definition] = agent_by_definition[definition] or history_facts.agent_of(definition.element)
  return agent_by_definition[definition]
end

--- The primitives that go by one name in the histories.
---@class roost.Namesakes
---@field [integer] roost.ResourceState  the last first
---@field agent string|false  theirs, unless one is an orphan or they differ

---@param owners table<string, roost.Namesakes>
---@param name string
---@param state roost.ResourceState
local function add_owner(owners, name, state)
  local agent = not state.resource.orphan and agent_of(state.resource.definition)
  local namesakes = owners[name]
  if not namesakes then
    owners[name] = { state, agent = agent }
  else
    namesakes[#namesakes + 1] = state
    if namesakes.agent ~= agent then
      namesakes.agent = false
    end
  end
end

---@param owners table<string, roost.Namesakes>
---@param state roost.ResourceState
local function add_owners(owners, state)
  local resource = state.resource
  if resource.orphan and resource.top.kind == "clone" and not resource.top.unique then
    return -- its history is that of the other instances too, and stays
  elseif state.kind == "primitive" then
    add_owner(owners, resource.id, state)
    if resource.status.history_name and resource.status.history_name ~= resource.id then
      add_owner(owners, resource.status.history_name, state)
    end
  end
  local children = state.kind == "clone" and parts.by_number(state) or state.parts
  for i = #children, 1, -1 do
    add_owners(owners, children[i])
  end
end

---@param active table<string, roost.pacemaker.Resource|false>  by name: the active primitive, or false for several
---@param name string
---@param resource roost.pacemaker.Resource
local function add_active(active, name, resource)
  if active[name] == nil then
    active[name] = resource
  elseif active[name] ~= resource then
    active[name] = false
  end
end

---@param graph roost.ActionGraph
---@param node roost.pacemaker.Node
---@param owners table<string, roost.Namesakes>
local function find_on_node(graph, node, owners)
  local config = graph.plan.config
  local listing = histories.of(config, node.status.state)
  local names, agents = listing.names, history_facts.agents(listing)
  local is_active, active = {}, {}
  for _, resource in ipairs(node.status.active) do
    is_active[resource] = true
    add_active(active, resource.id, resource)
    add_active(active, resource.status.history_name or resource.id, resource)
  end
  local function add(state, position, has_new_agent)
    local history = histories.at(config, listing, position)
    table.insert(graph.histories, { state = state, node = node, history = history, has_new_agent = has_new_agent })
  end
  for i = 1, #names do
    local namesakes, only_active = owners[names[i]], active[names[i]]
    if namesakes and only_active and not only_active.orphan and namesakes.agent == agents[i] then
      add(graph.states[only_active], i, false) -- which saves looking at each instance on each node
    elseif namesakes and (only_active ~= nil or namesakes.agent ~= agents[i]) then
      for _, state in ipairs(namesakes) do
        local resource = state.resource
        local has_new_agent = agents[i] ~= (namesakes.agent or agent_of(resource.definition))
        if has_new_agent or resource.orphan or is_active[resource] then
          add(state, i, has_new_agent)
        end
      end
    end
  end
end

---@param graph roost.ActionGraph
---@return roost.pacemaker.Node[]
local function nodes_in_order(graph)
  local plan = graph.plan
  if graph.switches.plainer_digests then
    return plan.nodes
  end
  local found = {}
  for _, element in ipairs(tree.children(tree.child(plan.cluster.root, "status"), "node_state")) do
    local node = plan.status.nodes_by_id[(element.id or ""):lower()]
    if node and node.status.state == element then
      table.insert(found, node)
    end
  end
  return found
end

---@param graph roost.ActionGraph
return function(graph)
  local owners, tops = {}, graph.plan.placement.unsorted or graph.plan.resources
  for i = #tops, 1, -1 do
    add_owners(owners, graph.states[tops[i]])
  end
  for _, node in ipairs(nodes_in_order(graph)) do
    local status = node.status
    local is_working = graph:is_sound(node) and not (status.unclean or status.standby or status.shutting_down)
    if status.state and (status.maintenance or is_working) then
      find_on_node(graph, node, owners)
    end
  end
end
