-- Makes a CIB smaller, in place, for as long as `still_differs()` says so.
local tree = require("roost.tree")

local NEEDED =
  { configuration = true, crm_config = true, nodes = true, resources = true, constraints = true, status = true }

local function prune(element, still_differs)
  local shrunk = false
  for i = #element, 1, -1 do
    local child = table.remove(element, i)
    if not NEEDED[child.tag] and still_differs() then
      shrunk = true
    else
      table.insert(element, i, child)
      shrunk = prune(child, still_differs) or shrunk
    end
  end
  return shrunk
end

return function(root, still_differs)
  -- Constraints first: a resource cannot go while one names it.
  prune(tree.find(root, "configuration", "constraints"), still_differs)
  repeat
    local shrunk = prune(root, still_differs)
  until not shrunk
end
