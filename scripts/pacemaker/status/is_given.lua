--- Whether a CIB shows what has run on its nodes. Their states and attributes alone do not: a description has those
--- anyway, and an input without a status is given them.
local list = require("roost.list")
local tree = require("roost.tree")

---@param cluster roost.Cluster
---@return boolean
return function(cluster)
  return list.any(tree.children(tree.child(cluster.root, "status"), "node_state"), function(state)
    return tree.child(state, "lrm")
  end)
end
