--- The links that nobody writes: in groups and bundles, and between a remote or guest node and what runs on it.
local fencing = require("roost.pacemaker.outcome.fencing")
local links = require("roost.pacemaker.outcome.links")
local list = require("roost.list")
local marks = require("roost.pacemaker.outcome.marks")
local nodes = require("roost.pacemaker.nodes")
local resources = require("roost.pacemaker.resources")
local steps = require("roost.pacemaker.outcome.steps")

local NONE = list.NONE

local implicit = {}

---@param transition roost.Transition
---@param kind string
---@param first roost.pacemaker.Resource
---@param first_action roost.Action
---@param after roost.pacemaker.Resource
---@param after_action roost.Action
---@param link table  its effects, and whatever else it has
local function join(transition, kind, first, first_action, after, after_action, link)
  link.kind, link.first, link.first_action, link.after, link.after_action =
    kind, first, first_action, after, after_action
  if link.holds or links.matters(link) then
    links.add(transition, link)
  end
end

--- A group starts from its beginning and stops from its end.
---@param transition roost.Transition
---@param group roost.pacemaker.Resource
local function link_members(transition, group)
  local members, element = group.children, group.definition.element
  for i = 2, #members do
    local earlier, later = members[i - 1], members[i]
    join(transition, "group", earlier, "start", later, "start", { gates = true, forces = true, element = element })
    join(transition, "group", later, "stop", earlier, "stop", { holds = true, element = element })
    if later.active[1] and not earlier.active[1] and transition.plan.switches.blocked_member_bars_earlier then
      join(transition, "group", later, "stop", earlier, "start", { gates = true, element = element })
    end
  end
end

---@param transition roost.Transition
---@param bundle roost.pacemaker.Resource
local function link_addresses(transition, bundle)
  for _, replica in ipairs(bundle.replicas) do
    local address, container = replica.address, replica.container
    if address then
      join(
        transition,
        "address",
        address,
        "start",
        container,
        "start",
        { gates = true, element = bundle.definition.element }
      )
      join(
        transition,
        "address",
        container,
        "stop",
        address,
        "stop",
        { backward = true, element = bundle.definition.element }
      )
    end
  end
end

--- A container that provides a node only pins an ordinary primitive to that node.
---@param transition roost.Transition
---@param primitive roost.pacemaker.Resource
---@param container roost.pacemaker.Resource
local function link_container(transition, primitive, container)
  local provides_node = container.definition.is_connection
  for _, filler in ipairs(container.fillers or NONE) do
    provides_node = provides_node or filler.definition.is_connection
  end
  if primitive.definition.is_connection or not provides_node then
    join(transition, "container", container, "start", primitive, "start", { gates = true, forces = true })
    join(transition, "container", primitive, "stop", container, "stop", { backward = true })
  end
end

---@param transition roost.Transition
---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
local function link_start(transition, primitive, node)
  local container = nodes.container_of(node)
  for _, action in ipairs({ "start", primitive.top.definition.promotable and "promote" or nil }) do
    if container then
      join(transition, "container", container, "start", primitive, action, { gates = true, forces = true, node = node })
    end
    join(transition, "connection", node.connection, "start", primitive, action, { gates = true, node = node })
  end
end

--- Whether a connection has to be started before anything can be done through it.
---@param connection roost.pacemaker.Resource
---@return boolean
local function is_away(connection)
  local host = resources.current_node(connection)
  local resumes = connection.status.partial_target and connection.status.partial_target == connection.node
  return fencing.is_to_run(connection)
    and (not host or not host.placement.online or host.placement.unclean or resumes or false)
end

---@param transition roost.Transition
---@param primitive roost.pacemaker.Resource
---@param stops roost.pacemaker.Node[]?
local function link_stops(transition, primitive, stops)
  for i = 1, stops and #stops or 0 do
    ---@cast stops -nil
    local node, connection = stops[i], stops[i].connection
    if connection and not connection.container then
      if is_away(connection) then
        join(transition, "connection", connection, "start", primitive, "stop", { gates = true, node = node })
      elseif not fencing.is_lost(node) then
        join(transition, "connection", primitive, "stop", connection, "stop", { backward = true })
      end
    end
  end
end

--- While a guest cannot be reset, whatever might be running in it unseen starts nowhere.
---@param transition roost.Transition
---@param link roost.Link
local function await_reset(transition, link)
  local blocked, cause = links.is_blocked(transition, link.first, "stop")
  for _, primitive in ipairs(blocked and transition.primitives or NONE) do
    local is_suspect = primitive.definition.requires == "quorum"
      and primitive.row:get(link.guest)
      and not link.guest.status.known[primitive]
    if is_suspect and primitive.placement.managed then
      links.block(transition, link, steps.of(transition, primitive).start[1], cause)
    end
  end
end

---@param transition roost.Transition
---@param resource roost.pacemaker.Resource
local function link_parts(transition, resource)
  if resource.kind == "bundle" then
    link_addresses(transition, resource)
  elseif resource.kind == "clone" and resource.definition.parts[1].kind == "group" then
    for _, instance in ipairs(resource.children) do
      link_parts(transition, instance)
    end
  elseif resource.definition.ordered then
    link_members(transition, resource)
  end
end

---@param transition roost.Transition
function implicit.link(transition)
  local plan, has_remote_nodes = transition.plan, false
  for _, resource in ipairs(plan.resources) do
    link_parts(transition, resource)
  end
  for _, node in ipairs(plan.nodes) do
    local container = nodes.container_of(node)
    has_remote_nodes = has_remote_nodes or node.connection ~= nil
    if container and transition.fenced[node] then
      local link = { kind = "guest-unfenced", first = container, guest = node, apply = await_reset }
      marks.watch(transition, container, link --[[@as roost.Link]])
    end
  end
  for _, primitive in ipairs(transition.primitives) do
    if primitive.container and primitive.placement.managed then
      link_container(transition, primitive, primitive.container)
    end
    if has_remote_nodes then
      if primitive.node and primitive.node.connection then
        link_start(transition, primitive, primitive.node)
      end
      link_stops(transition, primitive, primitive.active)
      link_stops(transition, primitive, primitive.status.required_stops)
      link_stops(transition, primitive, primitive.status.dangling)
    end
  end
end

return implicit
