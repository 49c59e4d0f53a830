--- The node attributes that agents set. No agent runs here, so one that is started is taken to do its job.
local list = require("roost.list")
local operations = require("roost.pacemaker.operations")
local values = require("roost.cib.values")

local agents = {}

agents.ASSUMED_SCORE = 100

agents.PING_ATTRIBUTE = "pingd"

--- A pattern for the ids of the locations that DRBD's fence handler adds.
agents.DRBD_FENCE = "^drbd%-fence"

--- The types of agent that give a service its address, and those that give it its data.
agents.ADDRESSES = { IPaddr = true, IPaddr2 = true, IPv6addr = true }
agents.STORAGE = {
  Filesystem = true,
  LVM = true,
  ["LVM-activate"] = true,
  Raid1 = true,
  ZFS = true,
  controld = true,
  crypt = true,
  drbd = true,
  iscsi = true,
  lvmlockd = true,
  mdraid = true,
}

--- An attribute that an agent keeps on the node where it runs.
---@class roost.AgentAttribute
---@field name string  it may be the value of a parameter, so it is not for printing
---@field running string  its value while all is well
---@field stopped? string  its value after a stop, which otherwise removes it
---@field is_connectivity? boolean  it is 0 on a node that has lost the network
---@field step? integer  what each host or link adds to it

---@param given table<string, string>
---@return roost.AgentAttribute
local function ping(given)
  local _, hosts = (given.host_list or ""):gsub("%S+", "")
  local step = values.integer(given.multiplier) or 1
  local highest = math.max(hosts, 1) * step
  local name = given.name or agents.PING_ATTRIBUTE
  return { name = name, running = tostring(highest), is_connectivity = true, step = step }
end

---@param prefix string
---@return fun(given: table<string, string>): roost.AgentAttribute
local function interface_monitor(prefix)
  return function(given)
    local name = given.name or prefix .. (given.interface or "")
    local running = given.multiplier or "1"
    return { name = name, running = running, is_connectivity = true, step = values.integer(running) }
  end
end

---@type table<string, fun(given: table<string, string>, id: string): roost.AgentAttribute>
local BY_TYPE = {
  ping = ping,
  pingd = ping,
  ethmonitor = interface_monitor("ethmonitor-"),
  db2ethmon = interface_monitor("db2ethmon-"),
  attribute = function(given, id)
    return {
      name = given.name or ("opa-" .. id),
      running = given.active_value or "1",
      stopped = given.inactive_value or "0",
    }
  end,
}

--- The attribute that a primitive's agent sets, if it is an agent that is known for that.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return roost.AgentAttribute?
function agents.attribute(plan, primitive)
  local make = BY_TYPE[primitive.definition.element.type]
  return make and make(operations.parameters(plan.config, primitive.definition), primitive.name)
end

--- The file systems that `Filesystem` will not mount on several nodes, even to read.
local ONE_NODE_ONLY = { ext3 = true, ext4 = true, jfs = true, reiserfs = true, xfs = true }

--- Why a primitive's agent is known never to start with its parameters. The words hold none of their values.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return string?
function agents.objection(plan, primitive)
  local agent = primitive.definition.element.type
  if agent == "Filesystem" and primitive.top.kind == "clone" then
    local given = operations.parameters(plan.config, primitive.definition)
    if ONE_NODE_ONLY[given.fstype] and not values.is_true(given.force_clones) then
      return "it is cloned, and its fstype is not made for several nodes at once"
    end
  elseif agent == "ping" then
    local given = operations.parameters(plan.config, primitive.definition)
    if given.host_list and (values.integer(given.failure_score) or 0) > tonumber(ping(given).running) then
      return "its failure_score is more than all its hosts can give"
    end
  end
end

--- Attributes whose values cannot be foreseen, by agent. ID is the primitive's, SID and sid are its SAP system's, and
--- a * at either end is any text.
local UNFORESEEN = {
  pgsql = { "ID-status", "ID-data-status", "ID-receiver-status", "ID-xlog-loc", "ID-master-baseline" },
  galera = { "ID-bootstrap", "ID-no-grastate", "ID-last-committed", "ID-safe-to-bootstrap" },
  mysql = { "readable" },
  mariadb = { "readable" },
  ["rabbitmq-cluster"] = { "rmq-node-attr-ID", "rmq-node-attr-last-known-ID" },
  ifspeed = { "ifspeed" },
  SysInfo = { "arch", "os", "free_swap", "cpu_*", "ram_*", "*_free" },
  SAPInstance = { "runs_ers_SID" },
  SAPHana = { "hana_sid_*", "lpa_sid_lpt" },
  SAPHanaController = { "hana_sid_*", "lpa_sid_lpt" },
  SAPHanaTopology = { "hana_sid_*" },
}

--- The names of all the attributes that a primitive's agent is known to set, as Lua patterns.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return string[]
function agents.name_patterns(plan, primitive)
  local agent = primitive.definition.element.type
  local attribute = agents.attribute(plan, primitive)
  if attribute then
    return { "^" .. attribute.name:gsub("%p", "%%%0") .. "$" }
  elseif not UNFORESEEN[agent] then
    return list.NONE
  end
  local given = operations.parameters(plan.config, primitive.definition)
  if agent == "SAPInstance" and not values.is_true(given.IS_ERS) then
    return list.NONE
  end
  local system = given.SID or (given.InstanceName or ""):match("^[^_]*")
  local blanks = { ID = primitive.name, SID = system, sid = system:lower() }
  return list.map(UNFORESEEN[agent], function(name)
    local pattern = name:gsub("%a+", blanks):gsub("%p", "%%%0"):gsub("%%%*", ".*")
    return "^" .. pattern .. "$"
  end)
end

--- The promotable primitives whose scores are assumed, by name: in the input they run nowhere, and no node has a score
--- for them. That is settled by the input's own plan, and holds for all that follow it.
---@param plan roost.pacemaker.Plan
---@return table<string, boolean>
function agents.unscored(plan)
  local cluster = plan.cluster --[[@as roost.pacemaker.Cluster]]
  if cluster.unscored then
    return cluster.unscored
  end
  local unscored = {}
  for _, primitive in ipairs(plan:primitives()) do
    if primitive.top.definition.promotable and unscored[primitive.name] ~= false then
      local has_score = list.any(plan.nodes, function(node)
        return node.attributes["master-" .. primitive.name] or node.attributes["master-" .. primitive.id]
      end)
      unscored[primitive.name] = not (has_score or primitive.active[1])
    end
  end
  return unscored
end

--- The score that an agent sets once it has started. Old clusters kept it under the number of the instance, which a
--- restart drops, so that one is set again.
---@param draft roost.Draft
---@param fate roost.pacemaker.Fate  that runs afterwards
---@return string?
local function score_of(draft, fate)
  local primitive = fate.resource
  if draft.unscored[primitive.name] then
    return tostring(agents.ASSUMED_SCORE)
  elseif primitive.status.history_name then
    return fate.node.attributes["master-" .. primitive.status.history_name]
  end
end

---@param draft roost.Draft
---@param result roost.pacemaker.Result
---@param fate roost.pacemaker.Fate  that runs afterwards
---@param score string
local function set_score(draft, result, fate, score)
  local primitive, holder = fate.resource, assert(fate.node)
  local container = holder.connection and holder.connection.container
  if container and primitive.definition.targets_host then
    holder = result.fates[container].node or holder
  end
  local name = "master-" .. (primitive.unique and primitive.id or primitive.name)
  if not (holder.attributes[name] or draft:transient(holder, name)) then
    draft:set_transient(holder, name, score)
  end
end

--- Records the promotion scores that agents set as a transition starts them.
---@param draft roost.Draft
---@param result roost.pacemaker.Result
function agents.record_scores(draft, result)
  draft.unscored = agents.unscored(result.plan)
  for _, fate in ipairs(result.resources) do
    local score = fate.change and fate.node and score_of(draft, fate)
    if score then
      set_score(draft, result, fate, score)
    end
  end
end

return agents
