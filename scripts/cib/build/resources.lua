--- The `resources` section of a description.
local check = require("roost.description.check")
local element = require("roost.cib.build.element")
local fault = require("roost.fault")
local keys = require("roost.cib.build.keys")
local raw = require("roost.cib.build.raw")
local tree = require("roost.tree")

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

---@param record roost.description.Record
---@param scope roost.cib.Scope
---@return roost.Element?
local function operations(record, scope)
  local list = { tag = "operations", record.monitor and { tag = "op", name = "monitor", interval = record.monitor } }
  for i, value in ipairs(record.operations or {}) do
    local path = ("%s.operations[%d]"):format(record.path, i)
    local op, given = element.read("op", keys.operation, value, path, scope)
    op.name = check.name(given[1], check.below(path, 1))
    op.interval = op.interval or (op.name == "monitor" and "10s" or "0s")
    element.append(list, op)
  end
  return list[1] and list
end

---@param made roost.Element
---@param record roost.description.Record
---@param place roost.cib.Place
local function complete_primitive(made, record, place)
  if record.uses and record.agent then
    check.fail(record.path, "the agent comes from the template: give either uses or agent")
  elseif not record.uses then
    local default = "ocf:pacemaker:" .. (record.remote and "remote" or place.promotable and "Stateful" or "Dummy")
    local agent = resources.agent(record.agent or default, record.path)
    made.class, made.provider, made.type = agent.class, agent.provider, agent.type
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

--- Splits a primitive or group that is to be cloned into the clone, which takes all that it can, and its member.
---@param value table
---@param form string
---@param path string
---@return table
local function as_clone(value, form, path)
  local clone, member = { clone = check.name(value[form], check.below(path, form)) .. "-clone" }, {}
  for key, item in pairs(value) do
    local name = type(key) == "string" and key:gsub("%-", "_")
    if name and keys.clone[name] and name ~= "params" and name ~= "xml" then
      clone[key] = item
    else
      member[key] = item
    end
  end
  clone[1] = member
  return clone
end

---@param value table
---@param form string
---@param path string
---@return boolean
local function asks_for_clone(value, form, path)
  for key in pairs(check.record(keys.clonable[form], value, path)) do
    if keys.cloning[key] then
      return true
    end
  end
  return false
end

---@param value any
---@param path string
---@param place roost.cib.Place
---@param cloned? boolean
---@return roost.Element
local function resource(value, path, place, cloned)
  value = type(value) == "string" and { id = value } or value
  local form = check.form(value, FORMS, path)
  if form == "tag" then
    return raw.element(value, path)
  elseif place.parent and form ~= "id" and not (form == "group" and place.parent == "clone") then
    check.fail(path, ("a %s cannot be inside a %s"):format(form, place.parent))
  end
  local wraps = not place.parent and keys.clonable[form] and (cloned or asks_for_clone(value, form, path))
  if wraps then
    value, form = as_clone(value, form, path), "clone"
  end

  local kind, scope = KINDS[form], place.scope
  local record = check.record(kind.shape, value, path)
  local made = element.make(kind.tag, kind.shape, record, scope)
  if kind.complete then
    kind.complete(made, record, place)
  end
  scope:claim(made.id, path)
  if form == "clone" and not record[1] then
    check.fail(path, "a clone needs a primitive or a group inside it")
  end
  local promotable = place.promotable or check.is_true(record.promotable) or record.promoted_max ~= nil
  local unique = place.unique or check.is_true(record.unique) or (tonumber(record.replicas_per_host) or 1) > 1
  local inside = { scope = scope, made = place.made, parent = form, promotable = promotable, unique = unique }
  table.insert(place.made, { element = made, record = record, unique = unique })
  for i, member in ipairs(record) do
    element.append(made, resource(member, wraps and path or check.below(path, i), inside))
  end
  return element.extend(made, record)
end

--- Makes the section, and tells the scope what is in it.
---@param cluster roost.description.Record
---@param scope roost.cib.Scope
---@return roost.Element, roost.cib.Resource[]
function resources.section(cluster, scope)
  local section, place = { tag = "resources" }, { scope = scope, made = {} }
  for _, list in ipairs({ "resources", "clones" }) do
    for i, value in ipairs(cluster[list] or {}) do
      element.append(section, resource(value, check.below(list, i), place, list == "clones"))
    end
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
