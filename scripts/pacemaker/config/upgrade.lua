--- Pacemaker upgrades a document of an older schema before it reads it. These are the changes that show in a result.
local list = require("roost.list")
local tree = require("roost.tree")
local values = require("roost.pacemaker.values")

local RETIRED_CLASSES = { nagios = true, upstart = true }
local RESOURCE_KEYS = { "rsc", "with-rsc", "first", "then" }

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
    if RETIRED_CLASSES[kept.class] or dropped[kept.template] or tree.child(kept, "rkt") or emptied then
      dropped[resource.id or ""] = true
      return nil
    end
    return kept
  end)
end

---@param constraint roost.Element
---@param dropped table<string, true>
---@return roost.Element?
local function without_references(constraint, dropped)
  for _, key in ipairs(RESOURCE_KEYS) do
    if dropped[constraint[key]] then
      return nil
    end
  end
  local kept = tree.map(constraint, function(set)
    local members = tree.map(set, function(member)
      return not dropped[member.id] and member or nil
    end)
    return (members == set or #members > 0) and members or nil
  end)
  return (kept == constraint or tree.child(kept, "resource_set")) and kept or nil
end

---@param runtime roost.Element
---@return roost.Element
local function with_promoted_max(runtime)
  return runtime.masters and tree.with(runtime, { ["promoted-max"] = runtime["promoted-max"] or runtime.masters })
    or runtime
end

---@param master roost.Element
---@return roost.Element
local function as_clone(master)
  local pair = { tag = "nvpair", line = master.line, name = "promotable", value = "true" }
  return tree.with(master, { tag = "clone", [#master + 1] = { tag = "meta_attributes", score = "INFINITY", pair } })
end

--- A ping node becomes an ordinary one that nothing may run on.
---@param node roost.Element
---@return roost.Element
local function ban_all_from(node)
  local ban = { tag = "rsc_location", line = node.line, node = node.uname, score = "-INFINITY" }
  ban.id, ban["rsc-pattern"], ban["resource-discovery"] = "ping-node-" .. (node.uname or ""), ".*", "never"
  return ban
end

---@param configuration roost.Element
---@return roost.Element
local function to_modern(configuration)
  local dropped, bans = {}, {}
  local upgraded = tree.map(configuration, function(section)
    if section.tag == "resources" then
      section = without_retired(section, dropped)
      section = next(dropped) and without_retired(section, dropped) or section -- a template may follow its users
      return tree.map(section, function(resource)
        return resource.tag == "bundle" and tree.map(resource, with_promoted_max)
          or resource.tag == "master" and as_clone(resource)
          or resource
      end)
    end
    return section.tag ~= "nodes" and section
      or tree.map(section, function(node)
        bans[#bans + 1] = node.type == "ping" and ban_all_from(node) or nil
        return node.type == "ping" and tree.with(node, { type = "member" }) or node
      end)
  end)
  return tree.map(upgraded, function(section)
    if section.tag ~= "constraints" then
      return section
    end
    local constraints = tree.map(section, function(constraint)
      local has_lapsed = constraint.tag == "rsc_location" and tree.child(constraint, "lifetime")
      return not has_lapsed and (next(dropped) == nil and constraint or without_references(constraint, dropped)) or nil
    end)
    return #bans > 0 and tree.with(constraints, list.join(constraints, bans)) or constraints
  end)
end

--- The upgrade gives each rule of a location a constraint of its own. Without it, only the first is read.
---@param section roost.Element
---@return roost.Element
local function with_single_rules(section)
  return tree.map(section, function(constraint)
    local first = constraint.tag == "rsc_location" and tree.child(constraint, "rule")
    return not first and constraint
      or tree.map(constraint, function(child)
        return (child.tag ~= "rule" or child == first) and child or nil
      end)
  end)
end

---@param configuration roost.Element
---@param schema string?  the `validate-with`
---@param switches table<string, boolean>
---@return roost.Element
return function(configuration, schema, switches)
  local version = schema and schema:match("^pacemaker%-(%d[%d.]*)$")
  if version and values.compare_versions(version, "3") < 0 then
    configuration = require("roost.pacemaker.config.legacy")(configuration)
  end
  if switches.modern_schema then
    local is_upgraded = schema ~= "none" and schema ~= "pacemaker-next"
    configuration = is_upgraded and to_modern(configuration) or tree.map(configuration, with_single_rules)
  end
  return configuration
end
