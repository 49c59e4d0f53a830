--- The `resources` section of a description.
local check = require("roost.description.check")
local described = require("roost.description.resources")
local element = require("roost.cib.build.element")
local fault = require("roost.fault")
local keys = require("roost.cib.build.keys")
local raw = require("roost.cib.build.raw")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local resources = {}

---@class roost.cib.Resource  an element, and the record that has its current state
---@field element roost.Element
---@field record roost.description.Record
---@field unique boolean  whether histories tell its instances apart

---@class roost.cib.Place  where a resource stands
---@field scope roost.cib.Scope
---@field made roost.cib.Resource[]  all so far, each before its members
---@field parent? string  the form of what holds it
---@field promotable? boolean
---@field unique? boolean

local FORMS = { "tag", "group", "clone", "bundle", "template", "remote", "id" }

--- The class, provider and type that an agent's name stands for.
---@param agent string
---@param path string
---@return roost.cib.Agent
function resources.agent(agent, path)
  local class, rest = agent:match("^([^:]*):(.*)$")
  if class ~= "ocf" then
    return { class = class, type = rest }
  end
  local provider, agent_type = rest:match("^([^:]+):(.+)$")
  if not provider then
    check.fail(check.below(path, "agent"), ('expected "ocf:PROVIDER:TYPE", got "%s"'):format(agent))
  end
  return { class = class, provider = provider, type = agent_type }
end

--- A resource with no list of operations counts as monitored, so `monitor = false` makes one, though it be empty.
---@param record roost.description.Record
---@param scope roost.cib.Scope
---@return roost.Element?
local function operations(record, scope)
  local list = { tag = "operations" }
  if record.monitor and record.monitor ~= "false" then
    list[1] = { tag = "op", name = "monitor", interval = record.monitor }
  end
  for i, value in ipairs(record.operations or {}) do
    local path = ("%s.operations[%d]"):format(record.path, i)
    local op, given = element.read("op", keys.operation, value, path, scope)
    op.name = check.name(given[1], check.below(path, 1))
    op.interval = op.interval or (op.name == "monitor" and "10s" or "0s")
    if op.name == "monitor" and record.monitor == "false" then
      check.fail(path, "a monitor, though the resource has monitor = false")
    end
    element.append(list, op)
  end
  if list[1] or record.monitor then
    return list
  end
end

---@param record roost.description.Record
---@param place roost.cib.Place
---@return string
local function default_agent(record, place)
  if record.remote then
    return "ocf:pacemaker:remote"
  end
  return place.promotable and "ocf:pacemaker:Stateful" or "ocf:pacemaker:Dummy"
end

---@param made roost.Element
---@param record roost.description.Record
---@param place roost.cib.Place
local function complete_primitive(made, record, place)
  if record.uses and record.agent then
    check.fail(record.path, "the agent comes from the template: give either uses or agent")
  elseif not record.uses then
    local agent = resources.agent(record.agent or default_agent(record, place), record.path)
    made.class = agent.class
    made.provider = agent.provider
    made.type = agent.type
  end
  element.append(made, operations(record, place.scope))
end

---@param made roost.Element
---@param record roost.description.Record
---@param place roost.cib.Place
local function complete_bundle(made, record, place)
  local container = element.make(record.runtime or "podman", keys.container, record, place.scope)
  local network = element.make("network", keys.network, record, place.scope)
  container.image = container.image or record.bundle
  if record[1] and not record.ip_range_start then
    network["control-port"] = record.control_port or "3121"
  end
  -- `xml` may give either of the two in full.
  if not tree.child(record.xml, container.tag) then
    element.append(made, container)
  end
  if not tree.child(record.xml, "network") and next(tree.attributes(network)) then
    element.append(made, network)
  end
end

local KINDS = {
  id = { tag = "primitive", shape = keys.primitive, complete = complete_primitive },
  remote = { tag = "primitive", shape = keys.remote, complete = complete_primitive },
  template = { tag = "template", shape = keys.template, complete = complete_primitive },
  group = { tag = "group", shape = keys.group },
  clone = { tag = "clone", shape = keys.clone },
  bundle = { tag = "bundle", shape = keys.bundle, complete = complete_bundle },
}

--- All the keys of a resource in one table, without its members.
---@param resource roost.DescribedResource
---@return table
local function keys_of(resource)
  if not resource.kind then
    return resource.rest
  end
  local value = element.written(resource, keys.common[resource.kind])
  value[described.ID_KEYS[resource.kind]] = resource.id
  return value
end

--- An implied clone, with all the keys of its member that a clone can take.
---@param clone roost.DescribedResource
---@return roost.DescribedResource
local function with_members_keys(clone)
  local taken, left = {}, {}
  for key, value in pairs(clone.members[1].rest) do
    local name = key:gsub("%-", "_")
    if keys.clone[name] and name ~= "params" and name ~= "xml" then
      taken[key] = value
    else
      left[key] = value
    end
  end
  return tree.with(clone, { rest = taken, members = { tree.with(clone.members[1], { rest = left }) } })
end

--- A top-level resource as the CIB is to have it.
---@param resource roost.DescribedResource
---@return roost.DescribedResource
local function as_configured(resource)
  local written = resource.is_implied and resource.members[1] or resource
  local value = keys_of(written)
  local shape = keys.clonable[check.form(value, FORMS, written.path)]
  if shape then
    check.record(shape, value, written.path) -- to report a wrong key against all that may stand there
  end
  if resource.is_implied then
    return with_members_keys(resource)
  end
  return resource
end

---@param resource roost.DescribedResource
---@param place roost.cib.Place
---@return roost.Element
local function make(resource, place)
  local value, path, scope = keys_of(resource), resource.path, place.scope
  local form = check.form(value, FORMS, path)
  if form == "tag" then
    return raw.element(value, path)
  elseif place.parent and form ~= "id" and form ~= "group" then
    check.fail(path, ("a %s cannot be inside a %s"):format(form, place.parent))
  end

  local kind = KINDS[form]
  local record = check.record(kind.shape, value, path)
  local made = element.make(kind.tag, kind.shape, record, scope)
  if kind.complete then
    kind.complete(made, record, place)
  end
  check.claim(scope.ids, made.id, path)
  local promotable = place.promotable or values.is_true(record.promotable) or record.promoted_max ~= nil
  local unique = place.unique or values.is_true(record.unique) or (tonumber(record.replicas_per_host) or 1) > 1
  local inside = { scope = scope, made = place.made, parent = form, promotable = promotable, unique = unique }
  table.insert(place.made, { element = made, record = record, unique = unique })
  for _, member in ipairs(resource.members) do
    element.append(made, make(member, inside))
  end
  if record[1] then -- the primitive of a bundle, which the library has not looked into
    element.append(made, make(described.read(record[1], check.below(path, 1), form), inside))
  end
  return element.extend(made, record)
end

--- Makes the section, and tells the scope what is in it.
---@param given roost.DescribedResource[]
---@param scope roost.cib.Scope
---@return roost.Element, roost.cib.Resource[]
function resources.section(given, scope)
  local section, place = { tag = "resources" }, { scope = scope, made = {} }
  for i, resource in ipairs(given) do
    section[i] = make(as_configured(resource), place)
  end
  scope:add_resources(section)
  for _, made in ipairs(place.made) do
    local record = made.record
    if record.uses and not scope.templates[record.uses] then
      check.fail(record.path .. ".uses", fault.unknown("template", record.uses, check.names(scope.templates)))
    elseif record.container then
      scope:resource(record.container, record.path .. ".container")
    end
  end
  return section, place.made
end

return resources
