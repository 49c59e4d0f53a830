--- How much a cluster may ask for. Each limit is far above real use, and past it Roost refuses instead of hanging.
local fault = require("roost.fault")

local limits = {
  nodes = 4096,
  resources = 100000, -- counting every instance and member
  scores = 50000000, -- nodes times resources
  capacities = 1024, -- names of utilization
  relations = 500000, -- colocations, or edges of ordering, once sets and tags are expanded
  set_members = 100000,
  rule_size = 10000, -- expressions, once every id-ref is expanded
  rule_depth = 200,
  pattern_size = 2000, -- of an rsc-pattern, once its counted repetitions are written out
  chain = 5000, -- colocations, one behind the other
  -- Exact scores take one visit for every route through the colocations, which can be exponential.
  route_visits = 5000000,
  route_visits_per_colocation = 1000, -- allowed on top, so that the limit grows with the cluster
}

--- Refuses the input if `amount` is past `limit`.
---@param reader { file: string }
---@param amount number
---@param limit integer
---@param what string  what is counted, in the plural
---@param element? roost.Element
function limits.check(reader, amount, limit, what, element)
  if amount > limit then
    local message = ("past the limit of %d %s"):format(limit, what)
    if element and element.id then
      message = element.id .. ": " .. message
    end
    fault.raise("input", message, reader.file, element and element.line)
  end
end

return limits
