--- A CIB as a cluster description: friendly wherever that says exactly the same, and raw elsewhere.
local Reader = require("roost.format.description.reader")
local check = require("roost.description.check")
local constraints = require("roost.format.description.constraints")
local element = require("roost.description.element")
local keys = require("roost.description.keys")
local lua = require("roost.format.lua")
local nodes = require("roost.format.description.nodes")
local resources = require("roost.format.description.resources")
local state = require("roost.format.description.state")
local tree = require("roost.tree")

local format = {}

-- stylua: ignore
local ORDER = {
  "tag", "release", "schema", "feature_set", "now", "quorum", "dc", "options", "properties", "defaults",
  "operation_defaults", "nodes", "resources", "tags", "constraints", "tickets",
  "name", "group", "clone", "bundle", "template", "remote", "location", "ban", "colocate", "order", "ticket", "resource",
  "action", "with", "before", "node", "rule", "test", "from", "id", "agent", "uses", 1, "*", "params", "meta", "monitor",
  "operations", "running", "unpromoted", "promoted", "stopped", "promotion", "transient", "history", "xml",
}

--- Keeps what is left of a section, if anything.
---@param cluster table
---@param rest table
local function keep(cluster, rest)
  element.append(cluster.xml, rest[1] and rest)
end

---@type table<string, fun(reader: roost.description.Reader, section: roost.Element, cluster: table)>
local SECTIONS = {}

function SECTIONS.crm_config(reader, section, cluster)
  local rest = reader:raw(section)
  local options = reader:fields(keys.crm_config, rest)
  local properties = options.properties or {}
  cluster.release, properties["dc-version"] = properties["dc-version"], nil
  cluster.properties, options.properties = next(properties) and properties, nil
  cluster.options = options
  for i, set in ipairs(rest) do
    set.id = section[i].id -- one id comes before the others
  end
  keep(cluster, rest)
end

for tag, key in pairs({ rsc_defaults = "defaults", op_defaults = "operation_defaults" }) do
  SECTIONS[tag] = function(reader, section, cluster)
    local rest = reader:raw(section)
    local fields = reader:fields(keys[key], rest)
    cluster[key] = next(fields) and fields
    keep(cluster, rest)
  end
end

function SECTIONS.tags(reader, section, cluster)
  local rest = { tag = "tags" }
  for _, tag in ipairs(section) do
    local members, exact = {}, tag[1] ~= nil
    for i, member in ipairs(tag) do
      members[i], exact = member.id, exact and reader.scope.targets[member.id] == member.id
    end
    cluster.tags = exact and tree.with(cluster.tags or {}, { [tag.id] = members }) or cluster.tags
    element.append(rest, not exact and reader:raw(tag) or nil)
  end
  for _, tag in ipairs(section) do
    reader.scope.targets[tag.id] = tag.id
  end
  keep(cluster, rest)
end

---@param section roost.Element?
---@param describe fun(reader: roost.description.Reader, child: roost.Element): table
---@param reader roost.description.Reader
---@return table[]?
local function list(section, describe, reader)
  local items = {}
  for i, child in ipairs(section or {}) do
    items[i] = describe(reader, child)
  end
  return items[1] and items
end

--- A description leaves fencing off where there is no device, so Pacemaker's default is spelt out.
---@param reader roost.description.Reader
---@param configuration roost.Element?
---@param cluster table
local function keep_fencing(reader, configuration, cluster)
  local crm_config = tree.child(configuration, "crm_config")
  if not (reader.scope:has_fence_device() or element.value(crm_config, "cluster_property_set", "stonith-enabled")) then
    cluster.options = tree.with(cluster.options or {}, { stonith_enabled = true })
  end
end

---@param reader roost.description.Reader
---@param root roost.Element
---@param cluster table
local function add_status(reader, root, cluster)
  local status = tree.child(root, "status")
  local described, hosts, strays = nodes.describe(reader, root, tree.children(status, "node_state"))
  state.describe(reader, hosts, cluster.resources or {})
  for i, node in ipairs(described) do
    if root["dc-uuid"] == (node.id or node.name) then
      cluster.dc = node.name
    end
    described[i] = #check.names(node) == 1 and node.name or node
  end
  cluster.nodes = described[1] and described

  local rest, tickets = { tag = "status" }, {}
  for _, stray in ipairs(strays) do
    element.append(rest, reader:raw(stray))
  end
  for _, section in ipairs(tree.children(status, "tickets")) do
    for _, ticket in ipairs(section) do
      local word = ticket.granted == "true" and (ticket.standby == "true" and "standby" or "granted") or "revoked"
      local plain = (ticket.granted or "false"):find("^[tf][ra][ul]s?e$") and (not ticket.standby or word == "standby")
      tickets[ticket.id] = plain and word or nil
      element.append(rest, not plain and { tag = "tickets", reader:raw(ticket) } or nil)
    end
  end
  cluster.tickets = next(tickets) and tickets
  keep(cluster, rest)
end

--- The description of a tree, as a table.
---@param root roost.Element
---@return table
function format.describe(root)
  local reader, configuration = Reader.new(root), tree.child(root, "configuration") or {}
  local now = tonumber(root["execution-date"] or "")
  local cluster = {
    schema = root["validate-with"] or false,
    feature_set = root.crm_feature_set or false,
    now = now and now > 0 and os.date("!%Y-%m-%d %H:%M:%SZ", math.tointeger(now)) or nil,
    resources = list(tree.child(configuration, "resources"), resources.describe, reader),
    xml = { ["no-quorum-panic"] = root["no-quorum-panic"] },
  }
  local quorum = root["have-quorum"] or "false"
  if quorum ~= "1" and quorum ~= "true" then
    cluster.quorum = quorum ~= "0" and Reader.value(quorum)
  end
  for _, section in ipairs(configuration) do
    if SECTIONS[section.tag] then
      SECTIONS[section.tag](reader, section, cluster)
    elseif not keys.cluster[section.tag] then
      keep(cluster, reader:raw(section))
    end
  end
  keep_fencing(reader, configuration, cluster)
  add_status(reader, root, cluster)
  cluster.constraints = list(tree.child(configuration, "constraints"), constraints.describe, reader)
  for _, key in ipairs({ "options", "xml" }) do
    cluster[key] = next(cluster[key] or {}) and cluster[key] or nil
  end
  return cluster
end

--- The text of a file that returns the description.
---@param root roost.Element
---@return string
function format.encode(root)
  return lua.encode(format.describe(root), ORDER)
end

return format
