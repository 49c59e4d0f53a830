--- The times to come at which a cluster acts by itself: a failure ceases to count, a shutdown lock ends, or a node has
--- been pending for too long.
local condition = require("roost.pacemaker.condition")
local dates = require("roost.pacemaker.dates")
local failcounts = require("roost.pacemaker.status.failcounts")
local histories = require("roost.pacemaker.status.histories")
local list = require("roost.list")
local values = require("roost.cib.values")

---@param primitive roost.pacemaker.Resource
---@return boolean
local function has_timeout(primitive)
  return primitive.definition.failure_timeout > 0
end

--- The times from which a primitive's timeout runs on a node. A fail count still counts in the last second of it.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return integer[]
local function beginnings(plan, primitive, node)
  local total, found = failcounts.of(primitive, node), {}
  local counted = 0
  if total and total.count > 0 and total.latest > 0 then
    counted = total.latest + 1
    table.insert(found, counted)
  end
  if total or primitive.status.troubled then
    for _, entry in ipairs(condition.history(plan, primitive, node)) do
      if entry.result ~= entry.expected and entry.time and entry.time > counted then
        table.insert(found, entry.time)
      end
    end
  end
  return found
end

--- By `failure-timeout` or `reconnect_interval`.
---@param plan roost.pacemaker.Plan
---@return roost.Expiry[]
local function of_failures(plan)
  local expiries = {}
  for _, primitive in ipairs(list.filter(plan:primitives(), has_timeout)) do
    local clause = ("a failure of %s expires"):format(primitive.name)
    for _, node in ipairs(plan.nodes) do
      for _, beginning in ipairs(beginnings(plan, primitive, node)) do
        table.insert(expiries, { now = beginning + primitive.definition.failure_timeout, clause = clause })
      end
    end
  end
  return expiries
end

--- A lock still holds in the last second of `shutdown-lock-limit`.
---@param plan roost.pacemaker.Plan
---@return roost.Expiry[]
local function of_locks(plan)
  local options, expiries = plan.config.options, {}
  if not options.shutdown_lock or options.shutdown_lock_limit == 0 then
    return expiries
  end
  for _, node in ipairs(plan.nodes) do
    local listing = histories.of(plan.config, node.status.state or list.NONE)
    for position, name in ipairs(listing.names) do
      local since = values.integer(histories.at(plan.config, listing, position).element["shutdown-lock"]) or 0
      if since > 0 then
        local clause = ("the shutdown lock of %s ends"):format(name)
        table.insert(expiries, { now = since + options.shutdown_lock_limit + 1, clause = clause })
      end
    end
  end
  return expiries
end

--- By `node-pending-timeout`, which counts from when the node joined the cluster layer.
---@param plan roost.pacemaker.Plan
---@return roost.Expiry[]
local function of_pending_nodes(plan)
  local timeout = plan.config.options.pending_timeout
  return list.map(plan.nodes, function(node)
    local joined = timeout > 0 and node.status.pending and values.integer(node.status.state.in_ccm)
    return joined and { now = joined + timeout, clause = ("%s has been pending for too long"):format(node.name) }
  end)
end

---@param plan roost.pacemaker.Plan
---@return roost.Expiry[]
return function(plan)
  local all = list.join(of_failures(plan), list.join(of_locks(plan), of_pending_nodes(plan)))
  return list.filter(all, function(expiry)
    return expiry.now > plan.config.now.seconds and expiry.now < dates.HORIZON
  end)
end
