--- The times to come at which a recorded failure ceases to count, by `failure-timeout` or `reconnect_interval`.
local dates = require("roost.pacemaker.dates")
local failcounts = require("roost.pacemaker.status.failcounts")
local histories = require("roost.pacemaker.status.histories")
local list = require("roost.list")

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
    local name = primitive.unique and primitive.id or primitive.name
    for _, entry in ipairs(histories.entries(plan.config, node.status.state, name)) do
      if entry.result ~= entry.expected and entry.time and entry.time > counted then
        table.insert(found, entry.time)
      end
    end
  end
  return found
end

---@param plan roost.pacemaker.Plan
---@return roost.Expiry[]
return function(plan)
  local expiries = {}
  for _, primitive in ipairs(list.filter(plan:primitives(), has_timeout)) do
    for _, node in ipairs(plan.nodes) do
      for _, beginning in ipairs(beginnings(plan, primitive, node)) do
        local time = beginning + primitive.definition.failure_timeout
        if time > plan.config.now.seconds and time < dates.HORIZON then
          table.insert(expiries, { now = time, resource = primitive.name })
        end
      end
    end
  end
  return expiries
end
