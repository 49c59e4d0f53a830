--- The upgrade of a configuration from before the schema pacemaker-3.0: settings that were renamed or moved.
local tree = require("roost.tree")

local RESPELLED_OPTIONS = {
  no_quorum_policy = true,
  stonith_enabled = true,
  stonith_action = true,
  startup_fencing = true,
  symmetric_cluster = true,
  stop_orphan_resources = true,
  stop_orphan_actions = true,
}

--- Cluster options that became defaults: the section, and the new name.
local MOVED_OPTIONS = {
  ["default-resource-stickiness"] = { "rsc_defaults", "resource-stickiness" },
  ["is-managed-default"] = { "rsc_defaults", "is-managed" },
  ["default-action-timeout"] = { "op_defaults", "timeout" },
  ["default-resource-failure-stickiness"] = { "rsc_defaults", "migration-threshold" },
}

local OPERATION_OPTIONS = {
  ["on-fail"] = true,
  ["timeout"] = true,
  ["role"] = true,
  ["enabled"] = true,
  ["interval"] = true,
  ["name"] = true,
  ["start-delay"] = true,
  ["interval-origin"] = true,
  ["record-pending"] = true,
}

--- Gives an element one more meta-attribute, unless it has one of that name already.
---@param element roost.Element
---@param name string
---@param value string?
---@param origin roost.Element
---@return roost.Element
local function with_meta(element, name, value, origin)
  for _, set in ipairs(tree.children(element, "meta_attributes")) do
    for _, pair in ipairs(set) do
      if pair.name == name then
        return element
      end
    end
  end
  local pair = { tag = "nvpair", line = origin.line, id = origin.id, name = name, value = value }
  return tree.with(element, { [#element + 1] = { tag = "meta_attributes", line = origin.line, pair } })
end

--- Edits each pair in the sets with a tag.
---@param element roost.Element
---@param tag string
---@param edit fun(pair: roost.Element, name: string, is_first: boolean): roost.Element?
---@return roost.Element
local function map_pairs(element, tag, edit)
  return tree.map(element, function(set)
    return set.tag ~= tag and set
      or tree.map(set, function(pair)
        if not pair.name then
          return pair
        end
        return edit(pair, pair.name, pair == tree.child(set, "nvpair"))
      end)
  end)
end

---@param operation roost.Element
---@param requirements roost.Element[]  gains a `requires` that belongs to the resource now
---@return roost.Element
local function upgrade_operation(operation, requirements)
  local moved = {}
  local counts = operation.name == "start" or operation.name == "promote"
  requirements[#requirements + 1] = counts and operation.requires and { value = operation.requires } or nil
  for _, tag in ipairs({ "meta_attributes", "instance_attributes" }) do
    operation = map_pairs(operation, tag, function(pair, name)
      if name == "requires" then
        requirements[#requirements + 1] = counts and pair or nil
      elseif tag == "instance_attributes" and OPERATION_OPTIONS[name] then
        moved[#moved + 1] = pair
      else
        return pair
      end
    end)
  end
  for _, pair in ipairs(moved) do
    operation = with_meta(operation, pair.name, pair.value, pair)
  end
  return operation
end

---@param resource roost.Element
---@return roost.Element
local function upgrade_resource(resource)
  local requirements = {}
  resource = tree.map(resource, function(child)
    if child.tag == "operations" then
      return tree.map(child, function(operation)
        return upgrade_operation(operation, requirements)
      end)
    end
    return (child.tag == "primitive" or child.tag == "group") and upgrade_resource(child) or child
  end)
  resource = map_pairs(resource, "meta_attributes", function(pair, name, is_first)
    if name:find("^resource[-_]failure[-_]stickiness$") then
      local is_fatal = is_first and pair.value == "-INFINITY"
      return is_fatal and tree.with(pair, { name = "migration-threshold", value = "1" }) or nil
    elseif
      name == "isolation"
      or name == "isolation-host"
      or name == "isolation-instance"
      or name == "isolation-wrapper"
    then
      return is_first and tree.with(pair, { name = "target-role", value = "Stopped" }) or nil
    end
    return pair
  end)
  resource = map_pairs(resource, "instance_attributes", function(pair, name)
    local command = name:match("^(pcmk_%l+)_cmd$")
    return command and tree.with(pair, { name = command .. "_action" }) or pair
  end)
  return requirements[1] and with_meta(resource, "requires", requirements[1].value, requirements[1]) or resource
end

---@param configuration roost.Element
---@param pair roost.Element  a cluster option
---@return roost.Element
local function with_default(configuration, pair)
  local tag, name = table.unpack(MOVED_OPTIONS[pair.name:gsub("_", "-")])
  if name == "migration-threshold" and pair.value ~= "-INFINITY" then
    return configuration
  elseif not tree.child(configuration, tag) then
    configuration = tree.with(configuration, { [#configuration + 1] = { tag = tag } })
  end
  return tree.map(configuration, function(section)
    local value = name == "migration-threshold" and "1" or pair.value
    return section.tag == tag and with_meta(section, name, value, pair) or section
  end)
end

---@param configuration roost.Element
---@return roost.Element
return function(configuration)
  local moved = {}
  configuration = tree.map(configuration, function(section)
    if section.tag == "resources" then
      return tree.map(section, upgrade_resource)
    end
    return map_pairs(section, "cluster_property_set", function(pair, name)
      local dashed = name:gsub("_", "-")
      moved[#moved + 1] = MOVED_OPTIONS[dashed] and pair or nil
      return RESPELLED_OPTIONS[name] and tree.with(pair, { name = dashed }) or pair
    end)
  end)
  for _, pair in ipairs(moved) do
    configuration = with_default(configuration, pair)
  end
  return configuration
end
