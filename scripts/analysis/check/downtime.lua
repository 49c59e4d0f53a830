--- How long services can be down in a scenario, if every action takes its whole timeout.

--- Each instance of a unique clone is down for itself, and so has a sum of its own.
---@class roost.Downtime
---@field service? string
---@field name string  of the service or the instance
---@field promoted boolean
---@field bound_ms integer

---@param result roost.Result
---@param sums roost.Downtime[]
local function add_transition(result, sums)
  local actions = result.plan.profile:part("actions") ---@type roost.Actions
  local graph = actions.graph(result.plan)
  for _, outage in ipairs(actions.outages(graph)) do
    local key = ("%s %s"):format(outage.service, outage.promoted)
    if not sums[key] then
      local service = result.fates[outage.resources[1]].service
      sums[key] = { service = service, name = outage.service, promoted = outage.promoted, bound_ms = 0 }
      table.insert(sums, sums[key])
    end
    local sum = sums[key]
    sum.bound_ms = sum.bound_ms + (outage.bound_ms or outage.remaining_ms)
  end
end

---@type table<roost.ClusterSide, roost.Downtime[]>
local known = setmetatable({}, { __mode = "k" })

--- The longest that a service is down, over all transitions. Nothing if it never is.
---@param side roost.ClusterSide
---@param name string
---@param promoted? boolean  to be without a promoted instance counts too
---@return roost.Downtime?
return function(side, name, promoted)
  if not known[side] then
    known[side] = {}
    for _, result in ipairs(side.transitions) do
      add_transition(result, known[side])
    end
  end
  local longest
  for _, sum in ipairs(known[side]) do
    local counts = (promoted or not sum.promoted) and sum.service == name
    if counts and (not longest or sum.bound_ms > longest.bound_ms) then
      longest = sum
    end
  end
  return longest
end
