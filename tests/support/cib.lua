-- Builds a CIB tree piece by piece, for generated clusters.
local tree = require("roost.tree")

local Cib = {}
Cib.__index = Cib

Cib.NOW = 1800000000
local NO_PARAMETERS = require("roost.core").md5(" <parameters/>\n")

local function section(parent, tag, attributes)
  return tree.child(parent, tag) or Cib.add(parent, tag, attributes)
end

function Cib.add(parent, tag, attributes)
  local element = { tag = tag }
  for name, value in pairs(attributes or {}) do
    element[name] = tostring(value)
  end
  parent[#parent + 1] = element
  return element
end

-- Goes on with a tree that exists, or starts an empty one. The tree is changed in place.
function Cib.new(root)
  root = root or { tag = "cib", epoch = "1", num_updates = "0", admin_epoch = "0", crm_feature_set = "3.2.0" }
  root["validate-with"], root["have-quorum"] = root["validate-with"] or "pacemaker-3.5", root["have-quorum"] or "1"
  root["execution-date"] = root["execution-date"] or tostring(Cib.NOW)
  local cib = setmetatable({ root = root, serial = 0, configuration = section(root, "configuration") }, Cib)
  for _, tag in ipairs({ "crm_config", "nodes", "resources", "constraints" }) do
    cib[tag] = section(cib.configuration, tag)
  end
  cib.status = section(root, "status")
  tree.walk(root, function()
    cib.serial = cib.serial + 2
  end)
  return cib
end

function Cib:next()
  self.serial = self.serial + 1
  return self.serial
end

-- An element with a new id.
function Cib:item(parent, tag, attributes)
  local element = Cib.add(parent, tag, attributes)
  element.id = element.id or ("%s-%d"):format(tag:gsub("^rsc_", ""), self:next())
  return element
end

-- Sets a pair in the first set of its kind. A value of nil does nothing.
function Cib:set(owner, tag, name, value)
  if value ~= nil then
    local set = tree.child(owner, tag) or self:item(owner, tag)
    for _, pair in ipairs(set) do
      if pair.name == name then
        pair.value = tostring(value)
        return
      end
    end
    self:item(set, "nvpair", { name = name, value = value })
  end
end

function Cib:option(name, value)
  self:set(self.crm_config, "cluster_property_set", name, value)
end

function Cib:default(name, value)
  self:set(section(self.configuration, "rsc_defaults"), "meta_attributes", name, value)
end

function Cib:meta(resource, name, value)
  self:set(resource, "meta_attributes", name, value)
end

function Cib:node(name, state)
  local node = Cib.add(self.nodes, "node", { id = #self.nodes + 1, uname = name })
  local up, status = not state or state == "online", self:state(name, node.id)
  status.in_ccm, status.crmd, status.join = tostring(up), up and "online" or "offline", up and "member" or "down"
  status.expected = state == "offline" and "down" or "member"
  return node
end

function Cib:state(name, id)
  for _, state in ipairs(self.status) do
    if state.uname == name then
      return state
    end
  end
  return Cib.add(self.status, "node_state", { id = id or name, uname = name, remote_node = not id or nil })
end

function Cib:transient(node, name, value)
  local state = self:state(node)
  self:set(section(state, "transient_attributes", { id = state.id }), "instance_attributes", name, value)
end

function Cib.primitive(parent, id, agent)
  local class, provider, type = (agent or "ocf:pacemaker:Dummy"):match("^(.-):(.-):?([^:]*)$")
  return Cib.add(
    parent,
    "primitive",
    { id = id, class = class, provider = provider ~= "" and provider or nil, type = type }
  )
end

-- A new, empty history of a primitive on a node.
function Cib:history(node, primitive, name)
  local state = self:state(node)
  local histories = section(section(state, "lrm", { id = state.id }), "lrm_resources")
  local agent =
    { id = name or primitive.id, class = primitive.class, provider = primitive.provider, type = primitive.type }
  return Cib.add(histories, "lrm_resource", agent)
end

-- Records an operation: { ACTION, interval =, result =, expected =, status =, age = }.
function Cib:record(node, history, operation)
  local call, action, interval = self:next(), operation[1], operation.interval or 0
  local expected, status = operation.expected or 0, operation.status or 0
  local result, key = operation.result or expected, ("%s_%s_%d"):format(history.id, action, interval)
  local id = (status > 0 or result ~= expected) and status >= 0 and history.id .. "_last_failure_0"
    or (interval > 0 or action:find("^migrate")) and key
    or history.id .. "_last_0"
  for i = #history, 1, -1 do
    if history[i].id == id then
      table.remove(history, i)
    end
  end
  local transition = ("%d:%d:%d:00000000-0000-4000-8000-000000000000"):format(call, call // 8, expected)
  return Cib.add(history, "lrm_rsc_op", {
    ["id"] = id,
    ["operation_key"] = key,
    ["operation"] = action,
    ["interval"] = interval,
    ["on_node"] = node,
    ["crm_feature_set"] = self.root.crm_feature_set,
    ["transition-key"] = transition,
    ["transition-magic"] = ("%d:%d;%s"):format(status, result, transition),
    ["call-id"] = status < 0 and -1 or call,
    ["rc-code"] = result,
    ["op-status"] = status,
    ["last-rc-change"] = Cib.NOW - (operation.age or 3000) + call % 1000,
    ["op-digest"] = NO_PARAMETERS,
  })
end

function Cib:fail_count(node, name, operation, count, age)
  self:transient(node, ("fail-count-%s#%s"):format(name, operation), count)
  self:transient(node, ("last-failure-%s#%s"):format(name, operation), Cib.NOW - (age or 2000))
end

local PLAIN_HISTORIES = {
  stopped = { "monitor", expected = 7 },
  started = { "start" },
  promoted = { "promote" },
}

-- Records that a primitive is "stopped", "started" or "promoted" on a node.
function Cib:found(node, primitive, state, name)
  local history = self:history(node, primitive, name)
  self:record(node, history, PLAIN_HISTORIES[state])
  return history
end

return Cib
