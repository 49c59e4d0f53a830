--- Pacemaker upgrades a document of an older schema before it reads it. These are the changes that show in a result.
local list = require("roost.list")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local upgrade = {}

--- The classes of agents that the modern schema no longer has.
upgrade.RETIRED_CLASSES = { nagios = true, upstart = true }

--- Leaves out the resources whose kind is no longer supported, and notes their ids in `dropped`.
---@param parent roost.Element
---@param dropped table<string, true>
---@return roost.Element
local function without_retired(parent, dropped)
  return tree.map(parent, function(resource)
    local kept = resource
    if resource.tag == "group" or resource.tag == "clone" or resource.tag == "master" or resource.tag == "bundle" then
      kept = without_retired(resource, dropped)
    end
    local emptied = kept ~= resource
      and kept.tag ~= "bundle"
      and not (tree.child(kept, "primitive") or tree.child(kept, "group"))
    if upgrade.RETIRED_CLASSES[kept.class] or dropped[kept.template] or tree.child(kept, "rkt") or emptied then
      dropped[resource.id or ""] = true
      return nil
    end
    return kept
  end)
end

--- A constraint without the dropped resources. Nothing if it makes no sense without them.
---@param constraint roost.Element
---@param dropped table<string, true>
---@return roost.Element?
local function without_references(constraint, dropped)
  for _, key in ipairs(require("roost.cib.schema").RESOURCE_KEYS) do
    if dropped[constraint[key]] then
      return nil
    end
  end
  local kept = tree.map(constraint, function(set)
    local members = tree.map(set, function(member)
      if not dropped[member.id] then
        return member
      end
    end)
    if members == set or #members > 0 then
      return members
    end
  end)
  if kept == constraint or tree.child(kept, "resource_set") then
    return kept
  end
end

---@param runtime roost.Element
---@return roost.Element
local function with_promoted_max(runtime)
  if runtime.masters then
    return tree.with(runtime, { ["promoted-max"] = runtime["promoted-max"] or runtime.masters })
  end
  return runtime
end

---@param master roost.Element
---@return roost.Element
local function as_clone(master)
  local nvpair = { tag = "nvpair", line = master.line, name = "promotable", value = "true" }
  return tree.with(master, { tag = "clone", [#master + 1] = { tag = "meta_attributes", score = "INFINITY", nvpair } })
end

--- A ping node becomes an ordinary one that nothing may run on.
---@param node roost.Element
---@return roost.Element
local function ban_all_from(node)
  return {
    tag = "rsc_location",
    line = node.line,
    id = "ping-node-" .. (node.uname or ""),
    node = node.uname,
    score = "-INFINITY",
    ["rsc-pattern"] = ".*",
    ["resource-discovery"] = "never",
  }
end

---@param section roost.Element
---@param dropped table<string, true>  gains the ids of those that are left out
---@return roost.Element
local function modern_resources(section, dropped)
  section = without_retired(section, dropped)
  if next(dropped) then
    section = without_retired(section, dropped) -- a template may follow its users
  end
  return tree.map(section, function(resource)
    if resource.tag == "bundle" then
      return tree.map(resource, with_promoted_max)
    elseif resource.tag == "master" then
      return as_clone(resource)
    end
    return resource
  end)
end

---@param section roost.Element
---@param bans roost.Element[]  gains one for each ping node
---@return roost.Element
local function modern_nodes(section, bans)
  return tree.map(section, function(node)
    if node.type ~= "ping" then
      return node
    end
    table.insert(bans, ban_all_from(node))
    return tree.with(node, { type = "member" })
  end)
end

---@param section roost.Element
---@param dropped table<string, true>
---@param bans roost.Element[]
---@return roost.Element
local function modern_constraints(section, dropped, bans)
  local constraints = tree.map(section, function(constraint)
    if constraint.tag == "rsc_location" and tree.child(constraint, "lifetime") then
      return nil
    elseif next(dropped) then
      return without_references(constraint, dropped)
    end
    return constraint
  end)
  if bans[1] then
    return tree.with(constraints, list.join(constraints, bans))
  end
  return constraints
end

---@param configuration roost.Element
---@return roost.Element
local function to_modern(configuration)
  local dropped, bans = {}, {}
  local upgraded = tree.map(configuration, function(section)
    if section.tag == "resources" then
      return modern_resources(section, dropped)
    elseif section.tag == "nodes" then
      return modern_nodes(section, bans)
    end
    return section
  end)
  return tree.map(upgraded, function(section)
    if section.tag == "constraints" then
      return modern_constraints(section, dropped, bans)
    end
    return section
  end)
end

--- The upgrade gives each rule of a location a constraint of its own. Without the upgrade, only the first is read.
---@param section roost.Element
---@return roost.Element
local function with_single_rules(section)
  return tree.map(section, function(constraint)
    local first = constraint.tag == "rsc_location" and tree.child(constraint, "rule")
    if not first then
      return constraint
    end
    return tree.map(constraint, function(child)
      if child.tag ~= "rule" or child == first then
        return child
      end
    end)
  end)
end

--- Whether a schema has a number, and it is below `version`.
---@param schema string?  the `validate-with`
---@param version string
---@return boolean
function upgrade.is_before(schema, version)
  local number = schema and schema:match("^pacemaker%-(%d[%d.]*)$")
  return number ~= nil and values.compare_versions(number, version) < 0
end

---@param configuration roost.Element
---@param schema string?  the `validate-with`
---@param switches table<string, boolean>
---@return roost.Element
function upgrade.apply(configuration, schema, switches)
  if upgrade.is_before(schema, "3") then
    configuration = require("roost.pacemaker.config.legacy")(configuration)
  end
  if not switches.modern_schema then
    return configuration
  elseif schema == "none" or schema == "pacemaker-next" then -- these are never upgraded
    return tree.map(configuration, with_single_rules)
  end
  return to_modern(configuration)
end

return upgrade
