--- Nodes as a description has them, in the order of the status, which numbers the instances of clones.
local Reader = require("roost.cib.describe.reader")
local builder = require("roost.cib.build.nodes")
local check = require("roost.description.check")
local keys = require("roost.cib.build.keys")
local node_states = require("roost.cib.node_states")
local tree = require("roost.tree")

local nodes = {}

local MEMBERSHIP = { "in_ccm", "crmd", "join", "expected" }

---@param reader roost.cib.Reader
---@param element roost.Element
---@return table
local function configured(reader, element)
  local rest = reader:raw(element)
  local node = reader:fields(keys.node, rest)
  if node.id == node.name then
    node.id = nil
  end
  if (node.type or "member") == "member" then
    node.type = reader.scope.nodes[node.name] and "member" -- else a resource of that name would make it remote
  end
  local attributes = node.attributes or {}
  for _, name in ipairs(check.names(attributes)) do
    if name:find("^[%a_][%w_]*$") and not keys.node[name] and pcall(builder.check_label, name, "") then
      node[name] = attributes[name]
      attributes[name] = nil
    end
  end
  node.attributes = next(attributes) and attributes
  return Reader.finish(node, rest)
end

---@param state table
---@return string?
local function name_of(state)
  for name, attributes in pairs(node_states) do
    local same = not (state[1] or state.id)
    for _, key in ipairs(MEMBERSHIP) do
      same = same and state[key] == attributes[key]
    end
    if same then
      return name
    end
  end
end

--- Adds `state` and `transient`.
---@param reader roost.cib.Reader
---@param node table
---@param node_state roost.Element
---@param remote boolean
local function add_state(reader, node, node_state, remote)
  local state = {}
  if node_state.node_fenced ~= "0" then
    state.node_fenced = node_state.node_fenced
  end
  if node_state.id ~= (node.id or node.name) then
    state.id = node_state.id
  end
  if not remote then
    for _, key in ipairs(MEMBERSHIP) do
      state[key] = node_state[key]
    end
  end
  for _, element in ipairs(tree.children(node_state, "transient_attributes")) do
    local rest, found = reader:raw(element), {}
    local shape = { transient = keys.node.transient }
    if not node.transient and #element == #tree.children(element, "instance_attributes") then
      reader:take_pairs(shape, "instance_attributes", "transient", rest, found)
      node.transient = found.transient
    end
    if rest[1] then
      table.insert(state, rest)
    end
  end
  if remote then
    node.state = next(state) and state
  elseif name_of(state) ~= "online" then
    node.state = name_of(state) or state
  end
end

--- Also tells the reader's scope of the nodes.
---@param reader roost.cib.Reader
---@param root roost.Element
---@param states roost.Element[]
---@return table[] described
---@return roost.cib.Host[] hosts
---@return roost.Element[] strays  the `node_state` elements that are plainly no node's
function nodes.describe(reader, root, states)
  local scope, all, waiting, remote = reader.scope, {}, {}, {}
  local function add(node)
    local is_implied = scope.nodes[node.name] ~= nil
    remote[node] = node.type == "remote" or (is_implied and not node.type)
    table.insert(all, node)
    waiting[node.name] = node
    scope.nodes[node.name] = true
  end
  for _, element in ipairs(tree.children(tree.find(root, "configuration", "nodes"), "node")) do
    add(configured(reader, element))
  end
  for _, names in ipairs({ scope.implied, scope.bundle_nodes }) do
    for _, name in ipairs(names) do
      if not waiting[name] then
        add({ name = name })
      end
    end
  end

  local described, hosts, strays = {}, {}, {}
  for _, node_state in ipairs(states) do
    local node = waiting[node_state.uname]
    if node then
      waiting[node.name] = nil
      add_state(reader, node, node_state, remote[node])
      local list = tree.find(node_state, "lrm", "lrm_resources") or {}
      table.insert(hosts, {
        node = node,
        online = not remote[node] and not node.state,
        histories = tree.children(tree.expand(list), "lrm_resource"),
      })
      table.insert(described, node)
    else
      table.insert(strays, node_state)
    end
  end
  for _, node in ipairs(all) do
    if waiting[node.name] then
      if states[1] then -- or else `status = false` says it for all
        node.state = "unseen"
      end
      table.insert(described, node)
    end
  end
  return described, hosts, strays
end

return nodes
