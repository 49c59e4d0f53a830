--- What the names in a description stand for. It is read from elements, so raw ones count like any other.
local check = require("roost.description.check")
local element = require("roost.cib.build.element")
local fault = require("roost.fault")
local schema = require("roost.cib.schema")
local tree = require("roost.tree")
local values = require("roost.cib.values")

---@alias roost.cib.Agent { class: string?, provider: string?, type: string? }
---@alias roost.cib.Replica { parts: string[], node: string? }

---@class roost.cib.Scope
---@field nodes table<string, true>
---@field described_nodes? roost.DescribedNode[]
---@field online string[]  the cluster nodes that are online
---@field implied string[]  the remote and guest nodes that resources bring
---@field bundle_nodes string[]
---@field targets table<string, string>  for each id, the one that a constraint on it gets: its own, or its clone's
---@field agents table<string, roost.cib.Agent>  of all that can have a history
---@field templates table<string, roost.Element>
---@field replicas table<string, roost.cib.Replica[]>
---@field old_roles boolean
---@field ids table<string, string>  where each id was given
local Scope = {}
Scope.__index = Scope

local CONNECTION = { class = "ocf", provider = "pacemaker", type = "remote" }
local MOST_REPLICAS = 10000

---@param schema_name string?
---@return roost.cib.Scope
function Scope.new(schema_name)
  local major, minor = (schema_name or ""):match("(%d+)%.(%d+)$")
  return setmetatable({
    nodes = {},
    online = {},
    implied = {},
    bundle_nodes = {},
    targets = {},
    agents = {},
    templates = {},
    replicas = {},
    ids = {},
    old_roles = major ~= nil and tonumber(major) * 100 + tonumber(minor) < 307,
  }, Scope)
end

---@param address string
---@return string
local function next_address(address)
  local network, third, last = address:match("^(%d+%.%d+)%.(%d+)%.(%d+)$")
  if not network then
    return address
  end
  if tonumber(last) >= 254 then
    return ("%s.%s.1"):format(network, tonumber(third) + 1)
  end
  return ("%s.%s.%s"):format(network, tonumber(third), tonumber(last) + 1)
end

---@param bundle roost.Element
function Scope:add_replicas(bundle)
  local container = tree.child(bundle, "podman") or tree.child(bundle, "docker") or tree.child(bundle, "rkt") or {}
  local address = (tree.child(bundle, "network") or {})["ip-range-start"]
  local count = tonumber(container.replicas or container["promoted-max"] or container.masters) or 1
  local replicas = {}
  for n = 0, math.max(math.min(count, MOST_REPLICAS), 1) - 1 do
    local replica = { parts = {} }
    local function add(id, agent)
      table.insert(replica.parts, id)
      self.targets[id] = id
      self.agents[id] = agent
    end
    add(
      ("%s-%s-%d"):format(bundle.id, container.tag, n),
      { class = "ocf", provider = "heartbeat", type = container.tag }
    )
    if address then
      add(bundle.id .. "-ip-" .. address:gsub("[:#]", "."), { class = "ocf", provider = "heartbeat", type = "IPaddr2" })
      address = next_address(address)
    end
    if tree.child(bundle, "primitive") then
      replica.node = bundle.id .. "-" .. n
      add(replica.node, CONNECTION)
      self.nodes[replica.node] = true
      table.insert(self.bundle_nodes, replica.node)
    end
    replicas[n + 1] = replica
  end
  self.replicas[bundle.id] = replicas
end

---@param primitive roost.Element
function Scope:add_primitive(primitive)
  self.agents[primitive.id] = self.templates[primitive.template] or primitive
  local guest = element.value(primitive, "meta_attributes", "remote-node")
  if guest then
    self.targets[guest] = guest
    self.agents[guest] = CONNECTION
  end
  if guest or (primitive.provider == CONNECTION.provider and primitive.type == CONNECTION.type) then
    self.nodes[guest or primitive.id] = true
    table.insert(self.implied, guest or primitive.id)
  end
end

local HOLDS_INSTANCES = { clone = true, master = true, bundle = true }

---@param section roost.Element?  `resources`
function Scope:add_resources(section)
  for _, template in ipairs(tree.children(section, "template")) do
    self.templates[template.id or ""] = template
  end
  local function visit(parent, clone)
    for _, resource in ipairs(parent) do
      if (schema.RESOURCES[resource.tag] or resource.tag == "template") and resource.id then
        self.targets[resource.id] = clone or resource.id
        if resource.tag == "primitive" then
          self:add_primitive(resource)
        elseif resource.tag == "bundle" then
          self:add_replicas(resource)
        end
        visit(resource, clone or (HOLDS_INSTANCES[resource.tag] and resource.id))
      end
    end
  end
  visit(section or {})
end

---@param id string  as a history has it
---@return roost.cib.Agent?
function Scope:agent(id)
  return self.agents[id] or self.agents[id:match("^(.*):%d+$")]
end

---@return boolean
function Scope:has_fence_device()
  for _, agent in pairs(self.agents) do
    if agent.class == "stonith" then
      return true
    end
  end
  return false
end

---@param name string
---@param path string
---@return string
function Scope:node(name, path)
  if not self.nodes[name] then
    check.fail(path, fault.unknown("node", name, check.names(self.nodes)))
  end
  return name
end

--- Pacemaker may drop a constraint that names what is inside a clone, so the clone is named instead.
---@param name string
---@param path string
---@return string
function Scope:resource(name, path)
  if self.targets[name] then
    return self.targets[name]
  elseif not self.targets[name:match("^(.*):%d+$")] then
    check.fail(path, fault.unknown("resource", name, check.names(self.targets)))
  end
  return name -- one instance
end

--- A role as the schema spells it.
---@param role string
---@return string
function Scope:role(role)
  if self.old_roles then
    return values.OLD_ROLES[role] or role
  end
  return role
end

return Scope
