--- Whether a CIB shows what has run on its nodes, or what agents have set there.
local tree = require("roost.tree")

---@param cluster roost.Cluster
---@return boolean
return function(cluster)
  for _, state in ipairs(tree.children(tree.child(cluster.root, "status"), "node_state")) do
    if tree.child(state, "lrm") or tree.child(state, "transient_attributes") then
      return true
    end
  end
  return false
end
