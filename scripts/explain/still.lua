--- An operation that is under way, in the words that follow a resource's id: "is still starting on n1".
local DOING = {
  start = "starting",
  stop = "stopping",
  promote = "being promoted",
  demote = "being demoted",
  migrate = "migrating",
}

---@param under_way roost.UnderWay
---@return string
return function(under_way)
  return ("is still %s on %s"):format(DOING[under_way.action], under_way.node.name)
end
