--- The nodes that a configuration lists, and those that its remote connections and guests imply.
local limits = require("roost.pacemaker.limits")
local settings = require("roost.pacemaker.settings")
local tree = require("roost.tree")

local nodes = {}

---@class roost.NodeDefinition
---@field name string
---@field id string
---@field element? roost.Element
---@field remote boolean  also true of a guest or bundle node
---@field ping? boolean
---@field score roost.Score
---@field capacity roost.Amounts
---@field key string  what it sorts by
---@field late? boolean  it comes to exist only when its bundle or its orphaned connection is read

--- Case is ignored and numbers compare as numbers, so n2 comes before n10; then n1 before n01.
---@param name string
---@return string
local function sort_key(name)
  return (
    name:lower():gsub("%d+", function(digits)
      local number = digits:match("^0*(.*)")
      return ("0%04d%s%04d"):format(#number, number, #digits)
    end)
  )
end

---@param name string
---@param late? boolean
---@return roost.NodeDefinition
function nodes.implied(name, late)
  return { name = name, id = name, remote = true, score = 0, capacity = {}, key = sort_key(name), late = late }
end

---@param config roost.Config
---@param node roost.NodeDefinition
local function add(config, node)
  config.nodes[#config.nodes + 1] = node
  config.node_names[node.name:lower()] = true
  limits.check(config, #config.nodes, limits.nodes, "nodes", node.element)
end

--- Adds a remote node, unless there is a node of that name.
---@param config roost.Config
---@param name string
---@param late? boolean
function nodes.imply(config, name, late)
  if not config.node_names[name:lower()] then
    add(config, nodes.implied(name, late))
  end
end

---@param agent { class?: string, provider?: string, type?: string }|roost.Element
---@return boolean
function nodes.is_connection(agent)
  return agent.type == "remote" and agent.provider == "pacemaker" and agent.class == "ocf"
end

--- A connection that no document spells out.
---@param origin roost.Element
---@param id string
---@param meta table<string, string>
---@param parameters table<string, string>
---@param start_timeout? string
---@return roost.Element
function nodes.connection(origin, id, meta, parameters, start_timeout)
  local operations = { tag = "operations", { tag = "op", name = "monitor", interval = "30s", timeout = "30s" } }
  if start_timeout then
    table.insert(operations, { tag = "op", name = "start", interval = "0", timeout = start_timeout })
  end
  return {
    tag = "primitive",
    line = origin.line,
    id = id,
    class = "ocf",
    provider = "pacemaker",
    type = "remote",
    settings.set("meta_attributes", meta),
    settings.set("instance_attributes", parameters),
    operations,
  }
end

--- `remote-node` is taken from the XML as it stands: rules, references, templates and defaults play no part.
---@param primitive roost.Element
---@return roost.Element?
local function guest_connection(primitive)
  local written
  for _, set in ipairs(tree.children(primitive, "meta_attributes")) do
    for _, nvpair in ipairs(set) do
      written = written or {}
      written[nvpair.name or ""] = nvpair.value
    end
  end
  if written and written["remote-node"] and primitive.id then
    local meta = {
      container = primitive.id,
      ["allow-migrate"] = written["remote-allow-migrate"],
      ["is-managed"] = written["is-managed"],
    }
    local parameters = { addr = written["remote-addr"], port = written["remote-port"] }
    local start_timeout = written["remote-connect-timeout"] or "60s"
    return nodes.connection(primitive, written["remote-node"], meta, parameters, start_timeout)
  end
end

---@param config roost.Config
---@param element roost.Element
---@param message string
local function ignore(config, element, message)
  config:warn(message, { kind = "ignored-node", id = element.uname or element.id or element.tag, line = element.line })
end

---@param config roost.Config
---@param element roost.Element
local function read_node(config, element)
  local name = element.uname or element.id
  local type = (element.type or ""):lower()
  if not name then
    return ignore(config, element, "a node has neither an id nor a uname, and is ignored")
  end
  add(config, {
    name = name,
    id = element.id or name,
    element = element,
    remote = type == "remote",
    ping = type == "ping",
    score = config:score(element.score),
    capacity = settings.amounts(config, element),
    key = sort_key(name),
  })
end

--- Adds the guest node that a primitive runs, if it has a `remote-node`.
---@param config roost.Config
---@param primitive roost.Element
local function read_guest(config, primitive)
  local connection = guest_connection(primitive)
  if connection then
    nodes.imply(config, connection.id)
    table.insert(config.guest_connections, connection)
  end
end

---@param config roost.Config
function nodes.read(config)
  config.nodes = {}
  config.node_names = {}
  config.guest_connections = {}
  for _, element in ipairs(tree.children(tree.child(config.element, "nodes"), "node")) do
    if element.type == "ping" and config.switches.modern_schema then
      ignore(
        config,
        element,
        "without a schema to upgrade from, this release ignores a ping node and all nodes after it"
      )
      break
    end
    read_node(config, element)
  end
  for _, resource in ipairs(tree.child(config.element, "resources") or {}) do
    if nodes.is_connection(resource) and resource.id then
      nodes.imply(config, resource.id)
    elseif resource.tag == "primitive" then
      read_guest(config, resource)
    elseif resource.tag == "group" then
      for _, primitive in ipairs(tree.children(resource, "primitive")) do
        read_guest(config, primitive)
      end
    end
  end
end

return nodes
