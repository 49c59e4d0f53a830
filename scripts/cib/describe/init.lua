--- A CIB as a cluster description: friendly wherever that says exactly the same, and raw elsewhere.
local Reader = require("roost.cib.describe.reader")
local build = require("roost.cib.build")
local check = require("roost.description.check")
local constraints = require("roost.cib.describe.constraints")
local description = require("roost.description")
local element = require("roost.cib.build.element")
local keys = require("roost.cib.build.keys")
local nodes = require("roost.cib.describe.nodes")
local resources = require("roost.cib.describe.resources")
local state = require("roost.cib.describe.state")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local describe = {}

--- The order in which a person would write the keys. 1 stands for the unnamed items, and "*" for all other keys.
-- stylua: ignore
describe.ORDER = {
  "tag", "release", "schema", "feature_set", "now", "status", "quorum", "dc", "options", "properties", "defaults",
  "operation_defaults", "nodes", "resources", "tags", "constraints", "tickets",
  "name", "group", "clone", "bundle", "template", "remote", "location", "ban", "colocate", "order", "ticket",
  "resource", "action", "with", "before", "node", "rule", "test", "from", "id", "agent", "uses", 1, "*", "params",
  "meta", "monitor", "operations", "running", "unpromoted", "promoted", "stopped", "probed", "promotion", "transient",
  "history", "xml",
}

local TICKET_STATES = { ["true false"] = "granted", ["true true"] = "standby", ["false false"] = "revoked" }
local YEAR_10000 = 253402300800

--- Keeps what is left of a section, if anything.
---@param cluster table
---@param rest table
local function keep(cluster, rest)
  element.append(cluster.xml, rest[1] and rest)
end

---@type table<string, fun(reader: roost.cib.Reader, section: roost.Element, cluster: table)>
local SECTIONS = {}

function SECTIONS.crm_config(reader, section, cluster)
  local rest = reader:raw(section)
  local options = reader:fields(keys.crm_config, rest)
  local properties = options.properties or {}
  cluster.release = properties["dc-version"]
  properties["dc-version"] = nil
  cluster.properties = next(properties) and properties
  options.properties = nil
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
      members[i] = member.id
      exact = exact and reader.scope.targets[member.id] == member.id
    end
    if exact then
      cluster.tags = tree.with(cluster.tags or {}, { [tag.id] = members })
    else
      element.append(rest, reader:raw(tag))
    end
  end
  for _, tag in ipairs(section) do
    reader.scope.targets[tag.id] = tag.id
  end
  keep(cluster, rest)
end

---@param section roost.Element?
---@param describe_child fun(reader: roost.cib.Reader, child: roost.Element): table
---@param reader roost.cib.Reader
---@return table[]?
local function list(section, describe_child, reader)
  local items = {}
  for i, child in ipairs(section or {}) do
    items[i] = describe_child(reader, child)
  end
  return items[1] and items
end

---@param reader roost.cib.Reader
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
    if #check.names(node) == 1 then
      described[i] = node.name
    end
  end
  cluster.nodes = described[1] and described

  local rest = { tag = "status" }
  for _, stray in ipairs(strays) do
    element.append(rest, reader:raw(stray))
  end
  for _, section in ipairs(tree.children(status, "tickets")) do
    for _, ticket in ipairs(section) do
      local word = TICKET_STATES[(ticket.granted or "false") .. " " .. (ticket.standby or "false")]
      if word then
        cluster.tickets = tree.with(cluster.tickets or {}, { [ticket.id] = word })
      else
        element.append(rest, { tag = "tickets", reader:raw(ticket) })
      end
    end
  end
  keep(cluster, rest)
end

---@param reader roost.cib.Reader
---@param root roost.Element
---@param cluster table
local function add_friendly(reader, root, cluster)
  local configuration = tree.child(root, "configuration") or {}
  cluster.resources = list(tree.child(configuration, "resources"), resources.describe, reader)
  for _, section in ipairs(configuration) do
    if SECTIONS[section.tag] then
      SECTIONS[section.tag](reader, section, cluster)
    elseif not keys.cluster[section.tag] then
      keep(cluster, reader:raw(section))
    end
  end
  add_status(reader, root, cluster)
  cluster.constraints = list(tree.child(configuration, "constraints"), constraints.describe, reader)
end

---@param reader roost.cib.Reader
---@param root roost.Element
---@param cluster table
local function add_raw(reader, root, cluster)
  local configuration = tree.child(root, "configuration") or {}
  for _, section in ipairs(configuration) do
    keep(cluster, reader:raw(section))
  end
  keep(cluster, reader:raw(tree.child(root, "status") or {}))
end

---@param root roost.Element
---@param add fun(reader: roost.cib.Reader, root: roost.Element, cluster: table)
---@param outdated table<string, true>
---@return table
local function whole(root, add, outdated)
  local reader, now = Reader.new(root, outdated), math.tointeger(tonumber(root["execution-date"] or "")) or 0
  local cluster = {
    schema = root["validate-with"] or false,
    feature_set = root.crm_feature_set or false,
    xml = { ["no-quorum-panic"] = root["no-quorum-panic"] },
  }
  if now >= YEAR_10000 then
    cluster.now = now
  elseif now > 0 then
    cluster.now = os.date("!%Y-%m-%d %H:%M:%SZ", now)
  end
  if not values.is_true(root["have-quorum"]) then
    cluster.quorum = false
  end
  if not tree.find(root, "status", "node_state") then
    cluster.status = false
  end
  add(reader, root, cluster)
  if not cluster.dc and root["dc-uuid"] ~= "0" then
    cluster.xml["dc-uuid"] = root["dc-uuid"]
  end

  -- A description leaves fencing off where it sees no device, so Pacemaker's default is spelt out.
  local stated =
    element.value(tree.find(root, "configuration", "crm_config"), "cluster_property_set", "stonith-enabled")
  if not (stated or (cluster.resources and reader.scope:has_fence_device())) then
    cluster.options = tree.with(cluster.options or {}, { stonith_enabled = true })
  end
  for _, key in ipairs({ "options", "xml" }) do
    if cluster[key] and not next(cluster[key]) then
      cluster[key] = nil
    end
  end
  return cluster
end

---@param cluster table
local function rebuild(cluster)
  build(description.new(cluster))
end

--- A description that is known to give a CIB again.
---@param root roost.Element
---@param outdated table<string, true>  the resources whose digests show a change, and so are kept
---@return table
---@return boolean friendly  false if all of it is raw, as it is when an id or a name is missing or used twice
function describe.cluster(root, outdated)
  local is_described, cluster = pcall(whole, root, add_friendly, outdated)
  if is_described and pcall(rebuild, cluster) then
    return cluster, true
  end
  cluster = whole(root, add_raw, outdated)
  rebuild(cluster)
  return cluster, false
end

return describe
