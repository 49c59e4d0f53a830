--- Events that set a name to a value: node attributes, capacities, cluster options and meta-attributes.
--- Without a value, they remove the name.
local Draft = require("roost.pacemaker.events.draft")
local fault = require("roost.fault")
local list = require("roost.list")
local schema = require("roost.cib.schema")
local values = require("roost.cib.values")

local settings = {}

local RESPONSES = schema.attributes["on-fail"]

--- Most events set a name and a value of Roost's own choice, and do not need these checks.
local function slips()
  return (require("roost.pacemaker.events.slips"))
end

--- Opens a node's element. A remote node may not have had one.
---@param draft roost.Draft
---@param node roost.Place
---@return roost.Element
local function element_of(draft, node)
  local section = draft:section("nodes")
  for i, element in ipairs(section) do
    if (element.uname or element.id) == node.name then
      return draft:open_at(section, i)
    end
  end
  section[#section + 1] = { tag = "node", id = node.id, uname = node.name, type = "remote" }
  return draft:open_at(section, #section)
end

--- A transient attribute hides a permanent one, so that is the one to change if it exists.
---@param draft roost.Draft
---@param node roost.Place
---@param name string
---@param value string?
local function set_attribute(draft, node, name, value)
  local is_transient = draft:transient(node, name)
  if is_transient then
    draft:set_transient(node, name, value)
  end
  if not (is_transient and value) then
    local element = element_of(draft, node)
    if not (value or is_transient or Draft.value(element, "instance_attributes", name)) then
      draft:warn(
        ('%s has no attribute "%s" to remove'):format(node.name, name),
        { kind = "nothing-to-clear", id = name }
      )
    end
    draft:set(element, "instance_attributes", name, value, "nodes-" .. node.id)
  end
end

---@param draft roost.Draft
---@param name string
---@param event { node: string, value?: string }
function settings.attribute(draft, name, event)
  local node = draft:node(event.node)
  slips().attribute(draft, name, event.value)
  set_attribute(draft, node, name, event.value)
end

---@param draft roost.Draft
---@param name string
---@param event { node: string, value?: string }
function settings.capacity(draft, name, event)
  local node = draft:node(event.node)
  slips().capacity(draft, name, event.value)
  draft:set(element_of(draft, node), "utilization", name, event.value, "nodes-" .. node.id .. "-utilization")
end

---@param draft roost.Draft
---@param name string
---@param value string?
local function set_option(draft, name, value)
  draft:set(draft:section("crm_config"), "cluster_property_set", name, value, "cib-bootstrap-options")
end

---@param draft roost.Draft
---@param name string
---@param event { value?: string }
function settings.option(draft, name, event)
  slips().option(draft, name, event.value)
  set_option(draft, name, event.value)
end

--- The positions that lead from an element down to a resource, or to another element.
---@param parent roost.Element
---@param id string
---@param tags? table<string, any>  that it may have, if it is no resource
---@return integer[]?
local function path_to(parent, id, tags)
  for i, child in ipairs(parent) do
    if child.id == id and (tags or schema.RESOURCES)[child.tag] then
      return { i }
    end
    local rest = (tags or schema.RESOURCES[child.tag]) and path_to(child, id, tags)
    if rest then
      return list.join({ i }, rest)
    end
  end
end

--- Removes a meta-attribute from a resource's members, where it would hide the resource's own.
---@param draft roost.Draft
---@param resource roost.Element
---@param name string
local function remove_inside(draft, resource, name)
  for i, child in ipairs(resource) do
    if schema.RESOURCES[child.tag] then
      local opened = draft:open_at(resource, i)
      draft:set(opened, "meta_attributes", name, nil, "")
      remove_inside(draft, opened, name)
    end
  end
end

---@param draft roost.Draft
---@param id string  of a resource that has an element
---@return integer[]
local function path_of(draft, id)
  local path = path_to(draft:section("resources"), id)
  if not path then
    local implied = draft:survey():resource(id)
    error(fault.new("usage", ("%s has no settings of its own: the configuration only implies it"):format(implied.id)))
  end
  return path
end

--- Adds a monitor, whose interval is the value.
---@param draft roost.Draft
---@param id string
---@param event { value: string, role?: string }
function settings.monitor(draft, id, event)
  local resource = draft:section("resources")
  for _, position in ipairs(path_of(draft, id)) do
    resource = draft:open_at(resource, position)
  end
  local role = event.role and values.role(event.role)
  if resource.tag ~= "primitive" then
    fault.raise("usage", ("only a primitive has operations, and %s is none"):format(id))
  elseif values.duration(event.value) == 0 then
    fault.raise("usage", ('"%s" is not the interval of a monitor'):format(event.value))
  elseif event.role and not role then
    fault.raise("usage", ('"%s" is not a role'):format(event.role))
  end
  local monitor =
    draft:open(draft:open(resource, "operations"), "op", ("%s-monitor-interval-%s"):format(id, event.value))
  monitor.name = "monitor"
  monitor.interval = event.value
  monitor.role = values.OLD_ROLES[role] or role -- every release reads the old name
end

--- Opens the operation with an id, of a resource or a template.
---@param draft roost.Draft
---@param id string
---@return roost.Element
local function operation_of(draft, id)
  local element = draft:section("resources")
  local path = path_to(element, id, { op = true })
  if not path then
    error(fault.new("usage", ('no operation has the id "%s"'):format(id)))
  end
  for _, position in ipairs(path) do
    element = draft:open_at(element, position)
  end
  return element
end

--- Makes an operation recur at the interval that is the value, even one that was disabled.
---@param draft roost.Draft
---@param id string
---@param event { value: string }
function settings.interval(draft, id, event)
  if values.duration(event.value) == 0 then
    fault.raise("usage", ('"%s" is not the interval of a monitor'):format(event.value))
  end
  local operation = operation_of(draft, id)
  operation.interval = event.value
  operation.enabled = nil
end

---@param draft roost.Draft
---@param id string
---@param event { value: string }
function settings.on_fail(draft, id, event)
  if not list.find(RESPONSES, event.value) then
    fault.raise("usage", fault.unknown("on-fail", event.value, RESPONSES))
  end
  operation_of(draft, id)["on-fail"] = event.value
end

--- For a cloned resource, it is set on the clone, unless the resource already has a value of its own.
---@param draft roost.Draft
---@param id string
---@param name string
---@param value string?
local function set_meta(draft, id, name, value)
  local resource, path = draft:section("resources"), path_of(draft, id)
  for depth, position in ipairs(path) do
    local is_cloned = depth == #path and (resource.tag == "clone" or resource.tag == "master")
    if not is_cloned or Draft.value(resource[position], "meta_attributes", name) then
      resource = draft:open_at(resource, position)
    end
  end
  draft:set(resource, "meta_attributes", name, value, resource.id .. "-meta_attributes")
  remove_inside(draft, resource, name)
end

---@param draft roost.Draft
---@param name string
---@param event { resource: string, value?: string }
function settings.meta(draft, name, event)
  slips().meta(draft, name, event.value)
  set_meta(draft, event.resource, name, event.value)
end

---@param draft roost.Draft
---@param value string
function settings.watchdog(draft, value)
  if not draft.cluster.is_literal then -- crm_simulate takes any word
    slips().option(draft, "have-watchdog", value)
  end
  set_option(draft, "have-watchdog", value)
end

---@param draft roost.Draft
---@param node string
function settings.standby(draft, node)
  set_attribute(draft, draft:node(node), "standby", "on")
end

---@param draft roost.Draft
---@param node string
function settings.unstandby(draft, node)
  set_attribute(draft, draft:node(node), "standby", nil)
end

---@param draft roost.Draft
---@param name string  of a node, or else of a resource
function settings.maintenance(draft, name)
  if draft:find_node(name) then
    return set_attribute(draft, draft:node(name), "maintenance", "true")
  elseif path_to(draft:section("resources"), name) then
    return set_meta(draft, name, "maintenance", "true")
  end
  local known = {}
  for _, node_or_resource in ipairs(list.join(draft:survey().nodes, draft:survey():primitives())) do
    known[#known + 1] = node_or_resource.name
  end
  fault.raise("usage", fault.unknown("node or resource", name, known))
end

---@param draft roost.Draft
---@param id string
function settings.disable(draft, id)
  set_meta(draft, id, "target-role", "Stopped")
end

return settings
