--- Compares the histories with the configuration, and asks for the restarts, reloads and cleanups that follow.
local changes = require("roost.pacemaker.actions.changes")
local fence = require("roost.pacemaker.actions.fence")
local flag = require("roost.pacemaker.actions.flags")
local histories = require("roost.pacemaker.status.histories")
local history_facts = require("roost.pacemaker.status.history_facts")
local list = require("roost.list")
local operations = require("roost.pacemaker.operations")
local parts = require("roost.pacemaker.actions.parts")
local request = require("roost.pacemaker.actions.request")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local review = {}

--- An entry of a bundle's connection, which cannot be compared before its container has a node.
---@class roost.LateEntry
---@field state roost.ResourceState
---@field node roost.pacemaker.Node
---@field entry roost.Entry
---@field only_clears? boolean  it is a failure record, whose change clears the fail count and no more

--- A history that may call for something: its primitive is active there, is an orphan, or has another agent now.
---@class roost.ReviewedHistory
---@field state roost.ResourceState
---@field node roost.pacemaker.Node
---@field history roost.History
---@field has_new_agent boolean

local RELOAD, CANCELLATION = { kind = "reload" }, { kind = "cancellation" }
local ORPHAN, MAINTENANCE = { kind = "orphan" }, { kind = "maintenance" }
local AGENT_CHANGED, OPERATION_REMOVED = { kind = "agent-changed" }, { kind = "operation-removed" }
local FAILURE_CHANGED = { kind = "failure-changed" }

local EXAMINED = { start = true, monitor = true, promote = true, migrate_from = true }

---@param graph roost.ActionGraph
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param reason? string
local function unfence(graph, resource, node, reason)
  if not (resource.is_fence_device and graph.plan.config.uses_unfencing) then
    return
  end
  local targets = fence.can_unfence(graph, node) and { node } or resource.row:nodes():nodes()
  for _, target in ipairs(targets) do
    if fence.can_unfence(graph, target) then
      fence.request(graph, target, "on", { kind = "device-changed", detail = resource }, reason)
    end
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@param entry roost.Entry
---@param cause? roost.FlagCause
local function cancel(graph, state, node, entry, cause)
  local cancellation = request.cancellation(graph, state, entry.action, node, cause, entry.interval)
  graph:order(state, "stop", cancellation, nil, flag.PLAIN, CANCELLATION)
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param entry roost.Entry
---@param cause? roost.FlagCause
local function restart(graph, state, entry, cause)
  local task = entry.interval > 0 and entry.action or "start"
  request.action(graph, state, task, nil, cause, entry.interval).reason = "resource definition change"
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@param cause? roost.FlagCause
local function reload(graph, state, node, cause)
  if not state.managed or state.resource.placement.failed then
    return
  elseif state.start_pending then
    request.action(graph, state, "stop", node, cause)
    return
  end
  state.reloading = true
  local action = request.action(graph, state, request.reload_task(graph), node, cause)
  graph:order(action, nil, state, "stop", flag.PLAIN | flag.CANCELS, RELOAD)
  graph:order(action, nil, state, "demote", flag.PLAIN | flag.CANCELS, RELOAD)
end

---@param graph roost.ActionGraph
---@param resource roost.pacemaker.Resource
---@param entry roost.Entry
---@return boolean
local function is_configured(graph, resource, entry)
  for _, operation in ipairs(operations.all(graph.plan.config, resource.definition)) do
    local name, is_enabled = operation.name or "", true
    if operation.enabled and graph.switches.operations_by_name then
      is_enabled = values.boolean(operation.enabled) ~= false
    elseif operation.enabled then
      is_enabled = values.is_true(operation.enabled)
    end
    local has_name = name == entry.action or (not graph.switches.operations_by_name and name:lower() == entry.action)
    if is_enabled and has_name and values.duration(operation.interval) == entry.interval then
      return true
    end
  end
  return false
end

--- Acts on what has changed since an operation ran, and says whether anything has.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@param entry roost.Entry
---@return boolean
local function act_on_change(graph, state, node, entry)
  local resource, is_newer = state.resource, graph.switches.newer_wording
  if entry.interval > 0 and not is_configured(graph, resource, entry) then
    if graph:option("stop-orphan-actions", true) then
      cancel(graph, state, node, entry, OPERATION_REMOVED)
    end
    return true
  end
  local result, comparison = changes.compare(graph, state, node, entry)
  if result == "same" or changes.is_masked(graph, resource, node, entry, comparison) then
    return false
  end
  local cause = { kind = "parameters-changed", detail = changes.names(graph, entry, comparison) }
  if result == "unknown" then
    cause = { kind = "no-digest" }
  elseif graph.plan.status.expired[entry] then
    cause = { kind = "failure-expired" }
  end
  local reason = "Device parameters changed"
  if result == "restart" then
    unfence(graph, resource, node, reason)
    restart(graph, state, entry, cause)
  elseif entry.interval > 0 then
    unfence(graph, resource, node, reason .. (is_newer and " (reschedule)" or " (reload)"))
    request.action(graph, state, entry.action, node, nil, entry.interval).repeated_by = cause
  elseif entry.element["op-restart-digest"] then
    unfence(graph, resource, node, reason .. " (reload)")
    reload(graph, state, node, cause)
  else
    unfence(graph, resource, node, is_newer and reason or reason .. " (reload)")
    restart(graph, state, entry, cause)
  end
  return true
end

--- Whether a resource has a fail count on a node that has not expired.
---@param graph roost.ActionGraph
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return boolean
function review.has_fail_count(graph, resource, node)
  if not node.status.failures then
    return false
  end
  local lasting = tree.with(graph.plan.placement.lasting_failures)
  return require("roost.pacemaker.status.failcounts").effective(graph.plan, resource, node, lasting) ~= 0
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@param entry roost.Entry
local function examine(graph, state, node, entry)
  if act_on_change(graph, state, node, entry) and review.has_fail_count(graph, state.resource, node) then
    request.action(graph, state, "clear_failcount", node, FAILURE_CHANGED)
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@param entries roost.Entry[]
local function review_entries(graph, state, node, entries)
  local first, last_stop = history_facts.since_start(entries)
  if last_stop >= first then
    return
  end
  local is_in_maintenance = node.status.maintenance or parts.is_in_maintenance(graph, state.resource)
  for i = first, #entries do
    local entry = entries[i]
    if entry.interval > 0 and is_in_maintenance then
      cancel(graph, state, node, entry, MAINTENANCE)
    elseif entry.interval > 0 or EXAMINED[entry.action] then
      if changes.is_late(graph, state.resource) then
        table.insert(graph.late_entries, { state = state, node = node, entry = entry })
      else
        examine(graph, state, node, entry)
      end
    end
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@param history roost.History
---@param has_new_agent boolean
local function review_history(graph, state, node, history, has_new_agent)
  local resource = state.resource
  if not history.element[1] then
    return
  elseif resource.orphan then
    request.deletion(graph, state, node, ORPHAN, flag.PLAIN)
    return
  end
  local is_active = list.find(resource.active, node)
  if has_new_agent then
    unfence(graph, resource, node, "Device definition changed")
    if is_active then
      request.action(graph, state, "stop", node, AGENT_CHANGED)
      state.start_pending = true
    end
    request.deletion(graph, state, node, AGENT_CHANGED, flag.PLAIN)
  end
  if is_active then
    review_entries(graph, state, node, history.entries)
  end
end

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
    namesakes.agent = namesakes.agent == agent and agent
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
function review.find_histories(graph)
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

---@param graph roost.ActionGraph
---@param found roost.ReviewedHistory
---@return boolean
local function is_up_to_date(graph, found)
  local resource, entries = found.state.resource, found.history.entries
  local restart_names
  for i = history_facts.since_start(entries), #entries do
    local entry = entries[i]
    local own_names = entry.element["op-force-restart"]
    restart_names = restart_names or own_names
    if own_names and own_names ~= restart_names then
      return false -- it may be compared by the other entry's names
    elseif entry.interval > 0 and not is_configured(graph, resource, entry) then
      return false
    elseif
      (entry.interval > 0 or EXAMINED[entry.action]) and not changes.is_same(graph, resource, found.node, entry)
    then
      return false
    end
  end
  return not (found.has_new_agent or resource.orphan)
end

--- The primitives for which the review may ask for something.
---@param graph roost.ActionGraph
---@return table<roost.ResourceState, true>
function review.outdated(graph)
  local outdated = {}
  for _, found in ipairs(graph.histories) do
    if not is_up_to_date(graph, found) then
      outdated[found.state] = true
    end
  end
  return outdated
end

---@param graph roost.ActionGraph
function review.histories(graph)
  for _, found in ipairs(graph.histories) do
    if not found.state.is_at_rest then
      review_history(graph, found.state, found.node, found.history, found.has_new_agent)
    end
  end
end

---@param graph roost.ActionGraph
function review.late_entries(graph)
  for _, late in ipairs(list.reversed(graph.late_entries)) do
    if late.only_clears then
      local result = changes.compare(graph, late.state, late.node, late.entry)
      if result == "restart" or result == "changed" then
        request.action(graph, late.state, "clear_failcount", late.node, FAILURE_CHANGED)
      end
    else
      examine(graph, late.state, late.node, late.entry)
    end
  end
end

return review
