--- The words for an operation that is under way.
local still = {}

local DOING = {
  start = "starting",
  stop = "stopping",
  promote = "being promoted",
  demote = "being demoted",
  migrate = "migrating",
}

--- Such as "still starting".
---@param under_way roost.UnderWay
---@return string
function still.doing(under_way)
  return "still " .. DOING[under_way.action]
end

--- What follows a resource's id: "is still starting on n1".
---@param under_way roost.UnderWay
---@return string
function still.text(under_way)
  return ("is %s on %s"):format(still.doing(under_way), under_way.node.name)
end

return still
