--- The what-if events of a profile that has none of its own. Each takes a cluster and gives its edited description,
--- which shares all that the event does not touch.
local Profile = require("roost.profile")
local constraint_id = require("roost.constraint").id_of
local core = require("roost.core")
local fault = require("roost.fault")
local heeding = require("roost.model.heeding")
local model = require("roost.model")
local running = require("roost.model.running")
local tree = require("roost.tree")

---@type table<string, fun(cluster: roost.Cluster, event: table, warnings: table[], options: table): roost.Description>
local edits = {}

local MODEL = Profile.new({ steps = { { "read", model.fill } } })

--- A plan in which nothing is placed. It tells what runs where, and refuses an unknown name with a suggestion.
---@param cluster roost.Cluster
---@return roost.Plan
local function survey(cluster)
  return cluster:redescribed(tree.with(cluster.description, { constraints = {} })):plan({ profile = MODEL })
end

-- Nodes

---@param cluster roost.Cluster
---@param name string  in any case
---@return roost.DescribedNode?
local function find_node(cluster, name)
  for _, node in ipairs(cluster.description.nodes) do
    if node.name:lower() == name:lower() then
      return node
    end
  end
end

---@param cluster roost.Cluster
---@param name string
---@return roost.DescribedNode
local function node_named(cluster, name)
  return find_node(cluster, name) or survey(cluster):node(name) --[[@as roost.DescribedNode]]
end

---@param description roost.Description
---@param node roost.DescribedNode
---@param changes table
---@return roost.Description
local function with_node(description, node, changes)
  local nodes = tree.map(description.nodes, function(other)
    return other == node and tree.with(node, changes) or other
  end)
  return tree.with(description, { nodes = nodes })
end

---@param cluster roost.Cluster
---@param name string
---@param state string
---@return roost.Description
local function with_state(cluster, name, state)
  local node = node_named(cluster, name)
  return with_node(cluster.description, node, { state = state, rest = tree.with(node.rest, { state = false }) })
end

function edits.node_up(cluster, event, warnings)
  if find_node(cluster, event.subject) then
    return with_state(cluster, event.subject, "online")
  end
  table.insert(warnings, { message = ('there was no node "%s", so it joins as a new one'):format(event.subject) })
  local nodes = tree.with(cluster.description.nodes)
  table.insert(nodes, { name = event.subject, path = ("nodes[%d]"):format(#nodes + 1), labels = {}, rest = {} })
  return tree.with(cluster.description, { nodes = nodes })
end

function edits.node_down(cluster, event)
  return running.without_node(with_state(cluster, event.subject, "offline"), node_named(cluster, event.subject).name)
end

function edits.node_fail(cluster, event)
  return with_state(cluster, event.subject, "lost")
end

edits.lose = edits.node_fail

---@param cluster roost.Cluster
---@param node_name string
---@param name string
---@param value string?
---@return roost.Description
local function with_attribute(cluster, node_name, name, value)
  local node = node_named(cluster, node_name)
  ---@type table<string, any>
  local changes = {
    attributes = tree.with(node.attributes or {}, { [name] = value or false }),
    labels = tree.with(node.labels, { [name] = false }),
  }
  if name == "standby" or name == "maintenance" then
    changes[name] = false -- the key would hide the attribute
  end
  return with_node(cluster.description, node, changes)
end

function edits.attribute(cluster, event, warnings, options)
  heeding.check_attribute(cluster.description, event, options, warnings)
  return with_attribute(cluster, event.node, event.subject, event.value)
end

function edits.standby(cluster, event)
  return with_attribute(cluster, event.subject, "standby", "on")
end

function edits.unstandby(cluster, event)
  return with_attribute(cluster, event.subject, "standby", nil)
end

function edits.capacity(cluster, event)
  if event.value and not event.value:find("^%-?%d+$") then
    fault.raise("usage", ('a capacity is an integer, not "%s"'):format(event.value))
  end
  local node = node_named(cluster, event.node)
  local capacity = tree.with(node.capacity or {}, { [event.subject] = event.value or false })
  return with_node(cluster.description, node, { capacity = capacity })
end

-- Resources

--- A resource with a setting, which nothing inside it has for itself any more.
---@param resource roost.DescribedResource
---@param name string
---@param value string|false
---@return roost.DescribedResource
local function with_setting(resource, name, value)
  local meta = tree.with(resource.meta or {})
  meta[name] = value
  local members = tree.map(resource.members, function(member)
    return with_setting(member, name, false)
  end)
  return tree.with(resource, { meta = meta, members = members })
end

--- What is cloned passes the setting on to its clone.
---@param cluster roost.Cluster
---@param id string
---@param name string
---@param value string?
---@return roost.Description
local function with_meta(cluster, id, name, value)
  local function edit(resource)
    if resource.id == id or (resource.kind == "clone" and resource.members[1].id == id) then
      return with_setting(resource, name, value or false)
    end
    local members = tree.map(resource.members, edit)
    return members == resource.members and resource or tree.with(resource, { members = members })
  end
  local resources = tree.map(cluster.description.resources, edit)
  if resources == cluster.description.resources then
    local instance = survey(cluster):resource(id)
    fault.raise("usage", ("%s has no settings of its own: the configuration only implies it"):format(instance.id))
  end
  return tree.with(cluster.description, { resources = resources })
end

function edits.meta(cluster, event)
  return with_meta(cluster, event.resource, event.subject, event.value)
end

function edits.disable(cluster, event)
  return with_meta(cluster, event.subject, "target-role", "Stopped")
end

function edits.maintenance(cluster, event)
  if find_node(cluster, event.subject) then
    return with_attribute(cluster, event.subject, "maintenance", "true")
  end
  return with_meta(cluster, event.subject, "maintenance", "true")
end

--- The node that an event names, or else the one where its resource runs.
---@param plan roost.Plan
---@param event table
---@return roost.Node
local function node_meant(plan, event)
  local active = plan:resource(event.subject).active
  if event.node then
    return plan:node(node_named(plan.cluster, event.node).name)
  elseif not active[1] then
    fault.raise("usage", event.subject .. " is not running")
  elseif active[2] then
    local message = "%s runs on %d nodes: name one, as in %s@%s"
    fault.raise("usage", message:format(event.subject, #active, event.subject, active[1].name))
  end
  return active[1]
end

--- The first primitive that an id stands for, among those that run on a node or, without one, nowhere.
---@param plan roost.Plan
---@param id string
---@param node roost.Node?
---@return roost.Resource?
local function primitive_on(plan, id, node)
  local named = plan:find(id) or plan:resource(id)
  for _, primitive in ipairs(plan:primitives(plan:resource(id))) do
    if primitive.active[1] == node and (named.kind ~= "primitive" or primitive.name == named.name) then
      return primitive
    end
  end
end

---@param plan roost.Plan
---@param changed roost.Resource?
---@param node roost.Node?  where it runs from now on
---@return roost.Description
local function with_primitive_on(plan, changed, node)
  return running.at(plan, function(primitive)
    if primitive == changed then
      return node
    end
    return primitive.active[1]
  end)
end

function edits.fail(cluster, event)
  local plan = survey(cluster)
  local node = node_meant(plan, event)
  local failed = primitive_on(plan, event.subject, node)
  if not failed then
    fault.raise("usage", ("%s is not running on %s"):format(event.subject, node.name))
  end
  return with_primitive_on(plan, failed, nil)
end

--- Any operation that succeeds leaves a resource running, except a stop.
function edits.op_inject(cluster, event)
  local id, action, name, result = event.subject:match("^([^@]+)_(%l+)_%d+@([^=]+)=(%d+)$")
  if not id then
    fault.raise("usage", ('"%s" is not RESOURCE_ACTION_MILLISECONDS@NODE=RESULT'):format(event.subject))
  end
  local plan = survey(cluster)
  local node = node_meant(plan, { subject = id, node = name })
  local there = primitive_on(plan, id, node)
  if result ~= "0" or action == "stop" then
    return with_primitive_on(plan, there, nil)
  end
  return with_primitive_on(plan, there or primitive_on(plan, id, nil), node)
end

-- Constraints

---@param description roost.Description
---@param is_unwanted fun(constraint: table): any
---@return roost.Description  the same one, if nothing is removed
local function without(description, is_unwanted)
  local kept = tree.map(description.constraints, function(constraint)
    if not is_unwanted(constraint) then
      return constraint
    end
  end)
  return kept == description.constraints and description or tree.with(description, { constraints = kept })
end

--- Adds a location, in place of any with its id.
---@param description roost.Description
---@param location table
---@return roost.Description
local function with_location(description, location)
  local others = without(description, function(constraint)
    return constraint.id == location.id
  end)
  local all = tree.with(others.constraints)
  table.insert(all, location)
  return tree.with(description, { constraints = all })
end

---@param id string
---@param node string
---@return string
local function ban_id(id, node)
  return ("cli-ban-%s-on-%s"):format(id, node)
end

function edits.without(cluster, event, _, options)
  local edited = without(cluster.description, function(written)
    return constraint_id(options.profile.constraints, written) == event.subject
  end)
  if edited == cluster.description then
    fault.raise("usage", ('unknown constraint "%s"'):format(event.subject))
  end
  return edited
end

function edits.ban(cluster, event)
  local id, node = event.subject, node_meant(survey(cluster), event).name
  return with_location(cluster.description, { id = ban_id(id, node), ban = id, node = node })
end

function edits.move(cluster, event, warnings, options)
  if not event.node then
    return edits.ban(cluster, event, warnings, options)
  end
  local id, node = event.subject, node_meant(survey(cluster), event).name
  local unbanned = without(cluster.description, function(constraint)
    return constraint.id == ban_id(id, node)
  end)
  return with_location(unbanned, { id = "cli-prefer-" .. id, location = id, node = node })
end

function edits.prefer(cluster, event)
  local id, node = event.subject, node_meant(survey(cluster), event).name
  if not core.parse_score(event.score) then
    fault.raise("usage", ('"%s" is not a score'):format(event.score))
  end
  local location = { id = ("prefer-%s-on-%s"):format(id, node), location = id, node = node, score = event.score }
  return with_location(cluster.description, location)
end

function edits.clear(cluster, event, warnings)
  local id, node = event.subject, event.node and node_named(cluster, event.node).name
  survey(cluster):resource(id)
  local edited = without(cluster.description, function(constraint)
    local is_leftover = constraint.id == "cli-prefer-" .. id or constraint.id == ban_id(id, constraint.node)
    return is_leftover and (not node or constraint.node == node)
  end)
  if edited == cluster.description then
    table.insert(warnings, { message = ("%s has no ban or move to clear"):format(id) })
  end
  return edited
end

local ANY_NODE = { node = "optional" }
local NODE_AND_VALUE = { node = "needed", value = "optional" }

---@type roost.Events
return {
  kinds = {
    { name = "node_up", form = "NODE" },
    { name = "node_down", form = "NODE" },
    { name = "node_fail", form = "NODE" },
    { name = "lose", form = "NODE" },
    { name = "op_inject", form = "SPEC" },
    { name = "fail", details = ANY_NODE, form = "RSC[@NODE]" },
    { name = "unstandby", form = "NODE" },
    { name = "standby", form = "NODE" },
    { name = "maintenance", form = "NAME" },
    { name = "attribute", details = NODE_AND_VALUE, form = "NODE:NAME=VALUE" },
    { name = "capacity", details = NODE_AND_VALUE },
    { name = "meta", details = { resource = "needed", value = "optional" } },
    { name = "disable", form = "RSC" },
    { name = "without", form = "CONSTRAINT" },
    { name = "clear", details = ANY_NODE, form = "RSC[@NODE]" },
    { name = "move", details = ANY_NODE, form = "RSC[@NODE]" },
    { name = "ban", details = ANY_NODE, form = "RSC[@NODE]" },
    { name = "prefer", details = { node = "needed", score = "needed" } },
  },
  apply = function(cluster, events, options)
    local warnings = {}
    for _, event in ipairs(events) do
      heeding.check_event(options.profile, event)
      cluster = cluster:redescribed(edits[event.kind.name](cluster, event, warnings, options))
    end
    return cluster, warnings
  end,
  check_heeded = heeding.check_plan,
}
