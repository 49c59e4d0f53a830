-- 32 nodes and 1,000 running resources, in chains of 50.
local nodes, resources, constraints = {}, {}, {}
for i = 1, 32 do
  nodes[i] = ("node%02d"):format(i)
end
for i = 1, 1000 do
  local id, previous = ("vm%04d"):format(i), ("vm%04d"):format(i - 1)
  resources[i] = { id = id, running = nodes[i % 32 + 1] }
  constraints[#constraints + 1] = { location = id, node = nodes[i * 7 % 32 + 1], score = i % 90 }
  if i % 50 ~= 1 then
    constraints[#constraints + 1] = { order = previous, before = id }
  end
end
return { defaults = { stickiness = 100 }, nodes = nodes, resources = resources, constraints = constraints }
