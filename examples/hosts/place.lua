-- Says where the resources of a cluster run once a node has failed: lua5.4 place.lua FILE NODE
local roost = require("roost")

local plan = roost.read(arg[1]):plan({ events = { { node_fail = arg[2] } } })
for _, fate in ipairs(plan:outcome().resources) do
  print(fate.resource.id .. " " .. (fate.node and fate.node.name or "stopped"))
end
