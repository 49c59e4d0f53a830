--- The part `cib`: a cluster's tree, with what Pacemaker wants of a CIB and Roost does not.
local tree = require("roost.tree")
local without_number = require("roost.resource").without_number

local cib = {}

--- Records in a description's histories that the parameters have not changed; Pacemaker restarts what lacks that.
--- The record of a failure is left alone, since its digest can clear a fail count.
---@param cluster roost.Cluster
---@return roost.Element
local function with_digests(cluster)
  local digests = require("roost.pacemaker.status.digests")
  local plan = cluster:plan({}) --[[@as roost.pacemaker.Plan]]
  local nodes = {}
  for _, node in ipairs(plan.nodes) do
    nodes[node.name] = node
  end
  local function visit(element, node, resource)
    if element.tag == "node_state" then
      node = nodes[element.uname]
    elseif element.tag == "lrm_resource" and element.id then
      resource = plan.by_id[element.id] or plan:find(without_number(element.id))
    elseif node and resource and element.tag == "lrm_rsc_op" and not (element.id or ""):find("_last_failure_0$") then
      local entry = { action = element.operation, interval = math.tointeger(tonumber(element.interval)) or 0 }
      return tree.with(element, { ["op-digest"] = element["op-digest"] or digests.now(plan, resource, node, entry) })
    end
    return tree.map(element, function(child)
      return visit(child, node, resource)
    end)
  end
  return visit(cluster.root)
end

local NEWER_WORDS = { "role", "rsc-role", "with-rsc-role", "influence" }

--- Pacemaker 3 insists on a schema, and under "none" it would drop what only an upgrade makes readable.
--- So this is the newest that every release knows, unless the tree uses words that came later.
---@param root roost.Element
---@return string
local function schema_for(root)
  local schema = "pacemaker-3.5"
  tree.walk(root, function(element)
    for _, key in ipairs(NEWER_WORDS) do
      if element[key] and (key == "influence" or element[key]:lower():find("promoted")) then
        schema = "pacemaker-3.7"
      end
    end
  end)
  return schema
end

---@param cluster roost.Cluster
---@param needs_digests boolean
---@return roost.Element
function cib.of(cluster, needs_digests)
  local root = cluster.root
  if needs_digests and (cluster.format == "lua" or cluster.format == "json") then
    root = with_digests(cluster)
  end
  return tree.with(root, {
    ["validate-with"] = root["validate-with"] or schema_for(root),
    ["admin_epoch"] = root.admin_epoch or "0",
    ["epoch"] = root.epoch or "0",
    ["num_updates"] = root.num_updates or "0",
  })
end

return cib
