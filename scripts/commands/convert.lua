local shared = require("roost.cli.shared")
local tree = require("roost.tree")

local FORMATS = { lua = "roost.format.description", xml = "roost.format.xml" }

--- Records in a description's histories that the parameters have not changed; Pacemaker restarts what lacks that.
--- The record of a failure is left alone, since its digest can clear a fail count.
---@param cluster roost.Cluster
---@return roost.Element
local function with_digests(cluster)
  local digests, plan, nodes = require("roost.pacemaker.status.digests"), cluster:plan({}), {}
  for _, node in ipairs(plan.nodes) do
    nodes[node.name] = node
  end
  local function visit(element, node, resource)
    if element.tag == "node_state" then
      node = nodes[element.uname]
    elseif element.tag == "lrm_resource" and element.id then
      resource = plan.by_id[element.id] or plan.by_id[element.id:gsub(":%d+$", "") .. ":0"]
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

---@param arguments roost.Arguments
---@return integer
local function run(arguments)
  -- A CIB without a status has scores of its own, which the result is to keep.
  local cluster = shared.cluster(arguments, nil, { assume_online = false })
  local root = arguments.to == "xml" and cluster.format == "lua" and with_digests(cluster) or cluster.root
  -- No schema and "none" are the same, but Pacemaker 3 insists on being told.
  root = tree.with(root, { ["validate-with"] = root["validate-with"] or "none" })
  local text, friendly = require(FORMATS[arguments.to]).encode(root)
  if friendly == false then
    shared.say({ "the CIB lacks or repeats an id or a name, so all of it is written as raw elements" }, "note")
  end
  shared.write(arguments, text)
  return 0
end

---@type roost.Verb
return {
  summary = "write a cluster as a Lua description, or as a CIB",
  description = "The result has the same scores. It holds the agents' parameters, passwords included.",
  operands = { "FILE" },
  options = { { name = "to", value = "FORM", choices = { "lua", "xml" }, default = "lua", help = "what to write" } },
  shared = { "live", "trust", "output" },
  run = run,
}
