--- Turns a description into the CIB that it stands for, and checks all the keys that the library has left alone.
local Scope = require("roost.cib.build.scope")
local check = require("roost.description.check")
local constraints = require("roost.cib.build.constraints")
local element = require("roost.cib.build.element")
local history = require("roost.cib.build.history")
local ids = require("roost.cib.build.ids")
local keys = require("roost.cib.build.keys")
local nodes = require("roost.cib.build.nodes")
local resources = require("roost.cib.build.resources")
local status = require("roost.cib.build.status")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local FEATURE_SET = require("roost.cib.schema").FEATURE_SET
local SCHEMA = "pacemaker-3.5" -- every supported release reads it
local SCHEMA_WITH_INFLUENCE = "pacemaker-3.7"

---@param cluster roost.description.Record
---@param scope roost.cib.Scope
---@return roost.Element
local function crm_config(cluster, scope)
  local options = check.record(keys.options, cluster.options or {}, "options")
  options.properties = tree.with(cluster.properties or {}, { ["dc-version"] = cluster.release })
  local section = element.make("crm_config", keys.crm_config, options, scope)

  -- With fencing on and no device Pacemaker would manage nothing.
  local fenced = scope:has_fence_device()
  for _, sets in ipairs({ section, tree.child(cluster.xml, "crm_config") }) do
    local watchdog = values.is_true(element.value(sets, "cluster_property_set", "have-watchdog"))
    fenced = fenced or watchdog or element.value(sets, "cluster_property_set", "stonith-enabled") ~= nil
  end
  if not fenced then
    options.stonith_enabled = "false"
    section = element.make("crm_config", keys.crm_config, options, scope)
  end
  if section[1] and not tree.child(cluster.xml, "crm_config") then
    section[1].id = "cib-bootstrap-options"
  end
  return section
end

---@param cluster roost.description.Record
---@param scope roost.cib.Scope
---@param left_out table<integer, { id: string }>
---@return roost.Element
local function constraints_section(cluster, scope, left_out)
  local section = { tag = "constraints" }
  for _, tag in ipairs(tree.children(tree.child(cluster.xml, "tags"), "tag")) do
    scope.targets[tag.id or ""] = tag.id
  end
  for i, value in ipairs(cluster.constraints or {}) do
    local path = check.below("constraints", i)
    if left_out[i] then
      check.claim(scope.ids, left_out[i].id, path)
    else
      local made = constraints.make(value, path, scope)
      table.insert(section, made)
      if value.tag == nil then
        check.claim(scope.ids, made.id, path)
      end
    end
  end
  return section
end

--- Adds each raw section to the one of its name, or else after them all.
---@param root roost.Element
---@param extras table
local function add_raw_sections(root, extras)
  for _, extra in ipairs(extras) do
    local section = tree.child(root, extra.tag) or tree.child(root[1], extra.tag)
    if section then
      element.extend(section, { xml = extra })
    else
      element.append(root[1], extra)
    end
  end
end

---@param cluster roost.description.Record
---@param configuration roost.Element
---@param node_records roost.description.Record[]
---@param scope roost.cib.Scope
---@return roost.Element
local function cib(cluster, configuration, node_records, scope)
  local root = { tag = "cib", admin_epoch = "0", epoch = "1", num_updates = "0", configuration }
  local schema = SCHEMA
  for _, constraint in ipairs(tree.children(configuration, "constraints")[1]) do
    if constraint.influence then
      schema = SCHEMA_WITH_INFLUENCE
    end
  end
  if cluster.schema ~= "false" then
    root["validate-with"] = cluster.schema or schema
  end
  if cluster.feature_set ~= "false" then
    root.crm_feature_set = cluster.feature_set or FEATURE_SET
  end
  root["have-quorum"] = cluster.quorum or "true"
  root["execution-date"] = cluster.now and history.time(cluster.now, "now")
  local dc = cluster.dc and scope:node(cluster.dc, "dc")
  for _, node in ipairs(node_records) do
    if node.name == dc then
      root["dc-uuid"] = node.id or dc
    end
  end
  return tree.with(root, tree.attributes(cluster.xml or {}))
end

---@param description roost.Description
---@param left_out table<integer, { id: string }>
---@return roost.Element
local function build(description, left_out)
  local cluster = check.record(keys.cluster, description.rest, "")
  cluster.constraints = description.constraints
  local scope = Scope.new(cluster.schema or SCHEMA)
  scope.described_nodes = description.nodes
  local resources_section, made = resources.section(description.resources, scope)
  local nodes_section, node_records = nodes.section(description.nodes, scope)
  local tags = constraints.tags(description.tags, scope)

  local configuration = { tag = "configuration", crm_config(cluster, scope), nodes_section, resources_section }
  element.append(configuration, constraints_section(cluster, scope, left_out))
  if description.defaults then
    local defaults = element.written(description.defaults, keys.common.defaults)
    element.append(configuration, (element.read("rsc_defaults", keys.defaults, defaults, "defaults", scope)))
  end
  if cluster.operation_defaults then
    local key = "operation_defaults"
    element.append(configuration, (element.read("op_defaults", keys[key], cluster[key], key, scope)))
  end
  element.append(configuration, tags)

  local root = cib(cluster, configuration, node_records, scope)
  if cluster.status and not values.is_true(cluster.status) then
    status.forget(node_records, made)
  end
  element.append(root, status.section(node_records, made, cluster.tickets or {}, scope))
  add_raw_sections(root, cluster.xml or {})
  ids.assign(root)
  return root
end

---@param description roost.Description
---@param name? string  what to call it in faults
---@param left_out? table<integer, { id: string }>  by position, the constraints that the caller keeps for itself
---@return roost.Element
return function(description, name, left_out)
  return check.in_file(name, function()
    return build(description, left_out or {})
  end)
end
