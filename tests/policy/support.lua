--- Small policies and readings of plans, for the specs of policies.
local support = {}

--- A policy that adds a score for one resource on one node, in one role or in both.
function support.adding(id, node, score, only_role)
  return {
    name = "test",
    score = function(_, resource, scores, role)
      if resource.id == id and role == (only_role or role) then
        scores:add(node, score, "a reason")
      end
    end,
  }
end

--- A policy that refuses some nodes to one resource.
function support.refusing(id, ...)
  local nodes = { ... }
  return {
    name = "test",
    filter = function(plan, resource, scores)
      if resource.id == id then
        scores:ban(plan.space:set(nodes), "a reason")
      end
    end,
  }
end

--- The nodes n1, n2 and so on, with these amounts of cpu.
function support.hosts(...)
  local nodes = {}
  for i, cpu in ipairs({ ... }) do
    nodes[i] = { name = "n" .. i, capacity = { cpu = cpu } }
  end
  return nodes
end

--- A primitive that needs some cpu.
function support.vm(id, cpu, running, priority)
  return { id = id, needs = { cpu = cpu }, running = running, priority = priority }
end

--- The node of each primitive that has one.
function support.layout(plan)
  local layout = {}
  for _, primitive in ipairs(plan:primitives()) do
    layout[primitive.id] = primitive.node and primitive.node.name
  end
  return layout
end

--- The nodes on which something is promoted.
function support.promoted(plan)
  local names = {}
  for _, fate in ipairs(plan:outcome().resources) do
    if fate.role == "Promoted" then
      table.insert(names, fate.node.name)
    end
  end
  table.sort(names)
  return names
end

return support
