--- A bundle stands for several resources that no document spells out: for each replica a container, and perhaps an
--- address, a connection with its node, and an instance of an inner clone.
local limits = require("roost.pacemaker.limits")
local list = require("roost.list")
local nodes = require("roost.pacemaker.config.nodes")
local settings = require("roost.pacemaker.settings")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local bundles = {}

---@class roost.ReplicaDefinition
---@field number integer
---@field hostname string
---@field control_port string
---@field ip? string
---@field container roost.Definition
---@field address? roost.Definition
---@field connection? roost.Definition  its node has the same name

---@alias roost.Define fun(config: roost.Config, element: roost.Element, outer: roost.Definition): roost.Definition?

---@param ip string
---@return string
local function next_address(ip)
  local network, third, fourth = ip:match("^(%d+%.%d+%.)(%d%d?%d?)%.(%d%d?%d?)")
  if not network then
    return ip
  elseif tonumber(fourth) >= 254 then
    return ("%s%d.1"):format(network, tonumber(third) + 1)
  end
  return ("%s%s.%d"):format(network, third, tonumber(fourth) + 1)
end

---@param bundle roost.Definition
---@param id string
---@param type string
---@return roost.Element
local function heartbeat_primitive(bundle, id, type)
  return {
    tag = "primitive",
    line = bundle.element.line,
    id = id,
    class = "ocf",
    provider = "heartbeat",
    type = type,
    { tag = "operations", { tag = "op", name = "monitor", interval = "60s" } },
  }
end

---@param bundle roost.Definition
---@param primitive roost.Element
---@return roost.Element
local function inner_clone(bundle, primitive)
  local promotable = bundle.promoted_max > 0
  local options = {
    ["ordered"] = "true",
    ["clone-max"] = tostring(bundle.total),
    ["clone-node-max"] = tostring(bundle.node_limit),
    ["globally-unique"] = tostring(bundle.node_limit > 1),
  }
  if promotable then
    options["promotable"] = "true"
    options["promoted-max"] = tostring(bundle.promoted_max)
  end
  local meta = settings.set("meta_attributes", options)
  local id = bundle.name .. (promotable and "-master" or "-clone")
  return { tag = "clone", line = bundle.element.line, id = id, meta, primitive }
end

---@param definitions roost.Definition[]
---@param name string
---@return boolean
local function has_resource(definitions, name)
  for _, definition in ipairs(definitions) do
    if definition.name == name or (definition.kind == "group" and has_resource(definition.parts, name)) then
      return true
    end
  end
  return false
end

---@param config roost.Config
---@param bundle roost.Definition
---@param replica roost.ReplicaDefinition
---@param define roost.Define
local function connect(config, bundle, replica, define)
  local primitive = bundle.parts[1].parts[1]
  local name = replica.hostname
  if has_resource(config.resources, name) then
    name = ("pcmk-internal-%s:%d-remote-%d"):format(primitive.name, replica.number, replica.number)
  end
  local meta = { container = replica.container.name }
  local parameters = { addr = replica.ip or "#uname", port = replica.control_port }
  replica.connection = define(config, nodes.connection(bundle.element, name, meta, parameters), bundle)
  nodes.imply(config, name, true)
  if config.switches.bundle_utilization then
    replica.container.needs = primitive.needs
  end
end

---@param config roost.Config
---@param bundle roost.Definition
---@param runtime roost.Element
---@param define roost.Define
local function define_replicas(config, bundle, runtime, define)
  local network, clone = tree.child(bundle.element, "network") or list.NONE, bundle.parts[1]
  local ip = network["ip-range-start"]
  bundle.replica_definitions = {}
  local total = clone and clone.total or bundle.total
  for number = 0, total - 1 do
    local id = ("%s-%s-%d"):format(bundle.name, runtime.tag, number)
    local container = define(config, heartbeat_primitive(bundle, id, runtime.tag), bundle)
    local replica = {
      number = number,
      hostname = ("%s-%d"):format(bundle.name, number),
      ip = ip,
      control_port = network["control-port"] or "3121",
      container = container,
    }
    function replica.container.implied_parameters()
      return require("roost.pacemaker.config.containers").container(bundle, runtime, replica)
    end
    if ip then
      id = ("%s-ip-%s"):format(bundle.name, ip):gsub("[:#]", ".")
      replica.address = define(config, heartbeat_primitive(bundle, id, "IPaddr2"), bundle)
      ip = next_address(ip)
      function replica.address.implied_parameters()
        return require("roost.pacemaker.config.containers").address(bundle, replica)
      end
    end
    if clone then
      connect(config, bundle, replica, define)
    end
    bundle.replica_definitions[number + 1] = replica
  end
  if clone and config.switches.bundle_utilization then
    clone.parts[1].needs = list.NONE
  end
  bundle.size = 1 + 3 * #bundle.replica_definitions + (clone and clone.size or 0)
end

--- Completes a bundle's definition, and returns why it cannot be read, if so.
---@param config roost.Config
---@param bundle roost.Definition
---@param define roost.Define
---@return string?
function bundles.complete(config, bundle, define)
  local on, element = config.switches, bundle.element
  local runtime = tree.child(element, "docker") or tree.child(element, "podman") or tree.child(element, "rkt")
  local network, primitive = tree.child(element, "network") or {}, tree.child(element, "primitive")
  if not runtime then
    return "it names no container"
  elseif primitive and not (network["ip-range-start"] or network["control-port"]) then
    return "its primitive needs a network with ip-range-start or control-port"
  end
  local promoted_max = runtime["promoted-max"]
  if not promoted_max and not on.modern_schema then
    promoted_max = runtime.masters
  end
  bundle.promoted_max = math.max(values.count(on, promoted_max, 0), 0)
  bundle.total = math.max(values.count(on, runtime.replicas, bundle.promoted_max), 1)
  bundle.node_limit = math.max(values.count(on, runtime["replicas-per-host"], 1), 1)
  bundle.unique = bundle.node_limit > 1
  limits.check(config, bundle.total, limits.nodes, "replicas", element)
  if primitive then
    if not network["ip-range-start"] then
      bundle.node_limit = 1
    end
    bundle.parts = { define(config, inner_clone(bundle, primitive), bundle) }
    local clone = bundle.parts[1]
    if not clone then
      return "its primitive cannot be read"
    end
    local target = clone.parts[1].meta["container-attribute-target"]
    if target then
      for _, holder in ipairs({ bundle, clone }) do
        holder.meta["container-attribute-target"] = target
        holder.targets_host = clone.parts[1].targets_host
      end
    end
  end
  define_replicas(config, bundle, runtime, define)
end

return bundles
