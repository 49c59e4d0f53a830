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

local ISOLATION_OPTIONS =
  { ["isolation"] = true, ["isolation-host"] = true, ["isolation-instance"] = true, ["isolation-wrapper"] = true }

--- Gives an element one more meta-attribute, unless it has one of that name already.
---@param element roost.Element
---@param name string
---@param value string?
---@param origin roost.Element
---@return roost.Element
local function with_meta(element, name, value, origin)
  for _, set in ipairs(tree.children(element, "meta_attributes")) do
    for _, nvpair in ipairs(set) do
      if nvpair.name == name then
        return element
      end
    end
  end
  local nvpair = { tag = "nvpair", line = origin.line, id = origin.id, name = name, value = value }
  return tree.with(element, { [#element + 1] = { tag = "meta_attributes", line = origin.line, nvpair } })
end

--- Edits each nvpair in the sets with a tag. An edit that returns nothing removes it.
---@param element roost.Element
---@param tag string
---@param edit fun(nvpair: roost.Element, name: string, is_first: boolean): roost.Element?
---@return roost.Element
local function map_nvpairs(element, tag, edit)
  return tree.map(element, function(set)
    if set.tag ~= tag then
      return set
    end
    return tree.map(set, function(nvpair)
      if not nvpair.name then
        return nvpair
      end
      return edit(nvpair, nvpair.name, nvpair == tree.child(set, "nvpair"))
    end)
  end)
end

---@param operation roost.Element
---@param requirements roost.Element[]  gains a `requires` that belongs to the resource now
---@return roost.Element
local function upgrade_operation(operation, requirements)
  local moved = {}
  local passes_requires = operation.name == "start" or operation.name == "promote"
  if passes_requires and operation.requires then
    table.insert(requirements, { value = operation.requires })
  end
  for _, tag in ipairs({ "meta_attributes", "instance_attributes" }) do
    operation = map_nvpairs(operation, tag, function(nvpair, name)
      if name == "requires" then
        if passes_requires then
          table.insert(requirements, nvpair)
        end
      elseif tag == "instance_attributes" and OPERATION_OPTIONS[name] then
        moved[#moved + 1] = nvpair
      else
        return nvpair
      end
    end)
  end
  for _, nvpair in ipairs(moved) do
    operation = with_meta(operation, nvpair.name, nvpair.value, nvpair)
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
    elseif child.tag == "primitive" or child.tag == "group" then
      return upgrade_resource(child)
    end
    return child
  end)
  resource = map_nvpairs(resource, "meta_attributes", function(nvpair, name, is_first)
    if name:find("^resource[-_]failure[-_]stickiness$") then
      if is_first and nvpair.value == "-INFINITY" then
        return tree.with(nvpair, { name = "migration-threshold", value = "1" })
      end
    elseif ISOLATION_OPTIONS[name] then
      if is_first then
        return tree.with(nvpair, { name = "target-role", value = "Stopped" })
      end
    else
      return nvpair
    end
  end)
  resource = map_nvpairs(resource, "instance_attributes", function(nvpair, name)
    local command = name:match("^(pcmk_%l+)_cmd$")
    if command then
      return tree.with(nvpair, { name = command .. "_action" })
    end
    return nvpair
  end)
  if requirements[1] then
    return with_meta(resource, "requires", requirements[1].value, requirements[1])
  end
  return resource
end

---@param configuration roost.Element
---@param nvpair roost.Element  a cluster option
---@return roost.Element
local function with_default(configuration, nvpair)
  local tag, name = table.unpack(MOVED_OPTIONS[nvpair.name:gsub("_", "-")])
  local section_before = tree.child(configuration, tag)
  if name == "migration-threshold" and nvpair.value ~= "-INFINITY" then
    return configuration
  elseif not section_before then
    configuration = tree.with(configuration, { [#configuration + 1] = { tag = tag } })
  elseif not tree.child(section_before, "meta_attributes") then
    return configuration -- Pacemaker's upgrade loses the option
  end
  local value = name == "migration-threshold" and "1" or nvpair.value
  return tree.map(configuration, function(section)
    if section.tag == tag then
      return with_meta(section, name, value, nvpair)
    end
    return section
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
    return map_nvpairs(section, "cluster_property_set", function(nvpair, name)
      local dashed = name:gsub("_", "-")
      if MOVED_OPTIONS[dashed] then
        table.insert(moved, nvpair)
      end
      if RESPELLED_OPTIONS[name] then
        return tree.with(nvpair, { name = dashed })
      end
      return nvpair
    end)
  end)
  for _, nvpair in ipairs(moved) do
    configuration = with_default(configuration, nvpair)
  end
  return configuration
end
