--- A new resource is probed before it is started. An agent knows a service by its parameters, so that probe finds what
--- runs under another name, as after a renaming.
local Draft = require("roost.pacemaker.events.draft")
local agent_of = require("roost.pacemaker.status.history_facts").agent_of
local list = require("roost.list")
local masks = require("roost.pacemaker.review.masks")
local operations = require("roost.pacemaker.operations")
local recorder = require("roost.pacemaker.events.recorder")
local records = require("roost.cib.records")
local tree = require("roost.tree")

local twins = {}

--- By type of agent, the one parameter that names its service. Where that is not given, the agent goes by the
--- resource's id, or cannot run. Of any other OCF agent, all parameters count.
local NAMED_BY = {
  ClusterMon = "pidfile",
  Dummy = "state",
  Filesystem = "directory",
  HealthCPU = "state",
  HealthIOWait = "state",
  HealthSMART = "state",
  IPaddr = "ip",
  IPaddr2 = "ip",
  IPv6addr = "ipv6addr",
  LVM = "volgrpname",
  Stateful = "state",
  SysInfo = "pidfile",
  VirtualDomain = "config",
  anything = "pidfile",
  attribute = "state",
  docker = "name",
  drbd = "drbd_resource",
  ping = "pidfile",
  pingd = "pidfile",
  podman = "name",
}

--- These only keep a file that has the resource's id in its name.
local GOES_BY_ID = { Delay = true, MailTo = true, ethmonitor = true, ifspeed = true }

--- The parameters by which a primitive's agent knows its service on a node. Nothing if no other id can have that.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return table<string, string>?
local function identity_of(plan, primitive, node)
  local agent = primitive.definition.element
  if primitive.is_fence_device or primitive.definition.is_connection or GOES_BY_ID[agent.type] then
    return nil
  elseif agent.class ~= "ocf" then
    return {} -- a unit or an init script takes no parameters
  end
  local parameters, name = operations.parameters(plan.config, primitive.definition, node), NAMED_BY[agent.type]
  if not name then
    return parameters
  end
  return parameters[name] and { [name] = parameters[name] }
end

---@param one? table<string, string>
---@param other? table<string, string>
---@return boolean
local function may_be_same(one, other)
  if not (one and other) then
    return false
  end
  return not list.any(list.sorted_keys(tree.with(one, other)), function(name)
    return not masks.may_be_equal(one[name], other[name])
  end)
end

--- What two twins have in common besides parameters. The instances of a unique clone are told apart by their numbers.
---@param primitive roost.pacemaker.Resource
---@param node roost.Node
---@return string
local function key_of(primitive, node)
  local number = primitive.unique and primitive.id:match(":%d+$") or ""
  return ("%s %s %s"):format(agent_of(primitive.definition.element), node.name, number)
end

--- What the probes of the new resources find running.
---@param before roost.pacemaker.Result  the first transition without the edit
---@param after roost.pacemaker.Result  and with it
---@return roost.Twin[]
function twins.find(before, after)
  local is_known, running = {}, {}
  for _, fate in ipairs(before.resources) do
    is_known[fate.resource.name] = true
    for _, copy in ipairs(fate.before) do
      local key = key_of(fate.resource, copy.node)
      running[key] = running[key] or {}
      table.insert(running[key], { primitive = fate.resource, node = copy.node, role = copy.role })
    end
  end
  return list.map(after.graph.run, function(action)
    local new = action.resource --[[@as roost.pacemaker.Resource]]
    local node = action.node --[[@as roost.pacemaker.Node]]
    local is_probe = node and action.task == "monitor" and action.interval == 0
    if not is_probe or is_known[new.name] or not running[key_of(new, node)] then
      return nil
    end
    local identity = identity_of(after.plan, new, node)
    local old = list.first(running[key_of(new, node)], function(copy)
      return may_be_same(identity, identity_of(before.plan, copy.primitive, copy.node))
    end)
    return old and { new = new, old = old.primitive, node = node, promoted = old.role == "Promoted" }
  end)
end

--- The edited cluster once those probes have reported. As it finds an instance, an agent gives it its promotion score.
---@param cluster roost.Cluster
---@param plan roost.pacemaker.Plan  of it
---@param found roost.Twin[]
---@return roost.Cluster
function twins.record(cluster, plan, found)
  local draft = Draft.new(cluster, plan.options)
  for _, twin in ipairs(found) do
    local new = twin.new --[[@as roost.pacemaker.Resource]]
    local node = twin.node --[[@as roost.pacemaker.Node]]
    local code = twin.promoted and records.RESULTS.promoted or records.RESULTS.ok
    local probe = { action = "monitor", result = code, expected = code, time = cluster.read_at }
    recorder.sign(recorder.add(recorder.open(draft, node, new), node.name, probe)[1], plan, new, node)
    local score = node.attributes["master-" .. twin.old.name]
    if score then
      draft:set_transient(node, "master-" .. recorder.name(new), score)
    end
  end
  return draft:finish()
end

return twins
