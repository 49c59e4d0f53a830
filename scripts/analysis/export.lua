--- The location constraints that make Pacemaker, which knows no policies, choose what they chose.
local list = require("roost.list")
local roles = require("roost.pacemaker.roles")
local tree = require("roost.tree")
local values = require("roost.pacemaker.values")

local export = {}

local PREFIX = "roost-export-"

--- Each resource gets the first that is enough, so that its other preferences keep what weight they can.
local SCORES = { 100, 1000, 10000, 100000, 900000 }
local MOST_ROUNDS = 20

---@class roost.Export
---@field removed roost.Element[]  the constraints of an earlier export
---@field added roost.Element[]
---@field cluster roost.Cluster  with those constraints
---@field plan roost.pacemaker.Plan  with the policies
---@field misses { id: string, wanted: string, found: string }[]  where Pacemaker would not follow

---@param id string?
---@return boolean
function export.owns(id)
  return id ~= nil and id:sub(1, #PREFIX) == PREFIX
end

---@param element roost.Element
---@return boolean
local function is_exported(element)
  return element.tag == "rsc_location" and export.owns(element.id)
end

--- The cluster with these constraints in place of an earlier export's.
---@param cluster roost.Cluster
---@param added roost.Element[]
---@return roost.Cluster
local function with_constraints(cluster, added)
  local old = assert(tree.find(cluster.root, "configuration", "constraints"))
  local new = tree.with(tree.map(old, function(constraint)
    return not is_exported(constraint) and constraint or nil
  end))
  table.move(added, 1, #added, #new + 1, new)
  return cluster:edited(tree.map(cluster.root, function(part)
    return part.tag ~= "configuration" and part
      or tree.map(part, function(section)
        return section == old and new or section
      end)
  end))
end

--- The resources that a constraint can name and move: the top-level ones, or the members of a group that is not
--- collocated. A guest's connection follows its container.
---@param plan roost.pacemaker.Plan
---@return roost.pacemaker.Resource[]  in the order of the CIB
local function movable(plan)
  local found = {}
  for _, definition in ipairs(plan.config.resources) do
    local top = plan.by_id[definition.name]
    for _, resource in ipairs(top.definition.collocated == false and top.children or { top }) do
      found[#found + 1] = not (resource.definition.is_connection and resource.container) and resource or nil
    end
  end
  return found
end

--- Where a resource's primitives are, in words. It does not matter which instance is where.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return string
local function placement(plan, resource)
  local parts = {}
  for _, primitive in ipairs(plan:primitives(resource)) do
    local name = primitive ~= resource and not primitive.replica and primitive.name .. " " or ""
    local role = primitive.placement.next_role == roles.PROMOTED and "promoted " or ""
    local node = primitive.node and (primitive.node.replica and primitive.node.replica.container.node or primitive.node)
    if node and (not primitive.definition.bundled or primitive.replica or role ~= "") then
      parts[#parts + 1] = ("%s%son %s"):format(name, role, node.name)
    end
  end
  table.sort(parts)
  return parts[1] and table.concat(parts, ", ") or "stopped"
end

--- Whether a policy has had an opinion on a resource, or on anything in it.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return boolean
local function is_advised(plan, resource)
  local policies = plan.hooks and plan.hooks.policies
  if policies and (policies.advised[resource] or policies.tie_breakers[resource]) then
    return true
  end
  return list.any(resource.children, function(child)
    return is_advised(plan, child)
  end)
end

--- The name of the promoted role that both the release and the CIB's schema know.
---@param plan roost.pacemaker.Plan
---@return string
local function promoted_role(plan)
  local schema = (plan.cluster.root["validate-with"] or ""):match("^pacemaker%-(%d[%d.]*)$")
  local is_old = schema and values.compare_versions(schema, "3.7") < 0
  return plan.switches.promoted_role_names and not is_old and "Promoted" or "Master"
end

--- Adds a preference for each node that a resource was given, and for each where it is to be promoted.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param score roost.Score
---@param added roost.Element[]
---@param ids table<string, boolean>  those that are taken
local function pin(plan, resource, score, added, ids)
  local hosts, promoted = plan.space:set(), plan.space:set()
  for _, primitive in ipairs(plan:primitives(resource)) do
    if primitive.node and (primitive.replica or not primitive.definition.bundled) then
      hosts:add(primitive.node)
    end
    if primitive.node and primitive.placement.next_role == roles.PROMOTED then
      promoted:add(primitive.node)
    end
  end
  for _, nodes in ipairs({ hosts, promoted }) do
    for _, node in ipairs(nodes:nodes()) do
      local role = nodes == promoted and promoted_role(plan) or nil
      local stem = PREFIX
        .. ("%s-%s-%s"):format(resource.id, role and "promoted-on" or "on", node.name):gsub("[^%w_.-]", "_")
      local id, number = stem, 1
      while ids[id] do
        id, number = ("%s-%d"):format(stem, number + 1), number + 1
      end
      ids[id] = true
      added[#added + 1] =
        { tag = "rsc_location", id = id, rsc = resource.id, node = node.name, role = role, score = tostring(score) }
    end
  end
end

--- Pins what the policies have spoken of, and then plans without them: whatever goes elsewhere is pinned harder.
---@param cluster roost.Cluster
---@param options roost.PlanOptions
---@return roost.Export
function export.of(cluster, options)
  cluster = require("roost.pacemaker").read(cluster)
  local clean = with_constraints(cluster, list.NONE)
  local plan = clean:plan(options)
  local resources, levels, taken, result = movable(plan), {}, {}, nil
  tree.walk(clean.root, function(element)
    taken[export.owns(element.id) and element.id or ""] = true
  end)
  for _, resource in ipairs(resources) do
    levels[resource] = is_advised(plan, resource) and 1 or 0
  end
  for _ = 1, MOST_ROUNDS do
    local added, ids, misses, can_rise = {}, setmetatable({}, { __index = taken }), {}, false
    for _, resource in ipairs(resources) do
      if levels[resource] > 0 then
        pin(plan, resource, SCORES[levels[resource]], added, ids)
      end
    end
    local exported = with_constraints(clean, added)
    local followed = exported:plan({ profile = plan.profile, now = options.now })
    for _, resource in ipairs(resources) do
      local wanted, found = placement(plan, resource), placement(followed, followed.by_id[resource.id])
      if wanted ~= found then
        misses[#misses + 1] = { id = resource.id, wanted = wanted, found = found }
        can_rise, levels[resource] = can_rise or levels[resource] < #SCORES, math.min(levels[resource] + 1, #SCORES)
      end
    end
    if not result or #misses < #result.misses then
      result = { added = added, cluster = exported, plan = plan, misses = misses }
    end
    if not can_rise then
      break
    end
  end
  result.removed = list.filter(assert(tree.find(cluster.root, "configuration", "constraints")), is_exported)
  return result
end

return export
