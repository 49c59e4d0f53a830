--- Edits of what a description says is running. Each gives a new description.
local tree = require("roost.tree")

local running = {}

--- Nothing runs on a node any more.
---@param description roost.Description
---@param name string
---@return roost.Description
function running.without_node(description, name)
  local function unless_gone(other)
    if other ~= name then
      return other
    end
  end
  local function edit(resource)
    local changes = { members = tree.map(resource.members, edit) }
    for _, key in ipairs({ "running", "promoted", "unpromoted" }) do
      changes[key] = resource[key] and tree.map(resource[key], unless_gone)
    end
    if resource.numbered then
      changes.numbered = tree.with(resource.numbered)
      for number, other in pairs(resource.numbered) do
        if other == name then
          changes.numbered[number] = nil
        end
      end
    end
    return tree.with(resource, changes)
  end
  return tree.with(description, { resources = tree.map(description.resources, edit) })
end

--- A resource whose primitives run on these nodes, and on no others.
---@param resource roost.DescribedResource
---@param names table<string, string[]>  by the primitives' ids
---@return roost.DescribedResource
function running.on(resource, names)
  return tree.with(resource, {
    running = names[resource.id] or false,
    promoted = false,
    unpromoted = false,
    numbered = false,
    members = tree.map(resource.members, function(member)
      return running.on(member, names)
    end),
  })
end

--- Each primitive of a plan runs where a function says.
---@param plan roost.Plan
---@param node_of fun(primitive: roost.Resource): roost.Node?
---@return roost.Description
function running.at(plan, node_of)
  local names, has_changed = {}, {}
  for _, top in ipairs(plan.resources) do
    for _, primitive in ipairs(plan:primitives(top)) do
      local node = node_of(primitive)
      if node ~= primitive.active[1] or primitive.active[2] then
        has_changed[top.id] = true
      end
      if node then
        names[primitive.name] = names[primitive.name] or {}
        table.insert(names[primitive.name], node.name)
      end
    end
  end

  local description = plan.cluster.description
  local resources = tree.map(description.resources, function(top)
    return has_changed[top.id] and running.on(top, names) or top
  end)
  return tree.with(description, { resources = resources })
end

--- The cluster once everything runs where it was put.
---@param result roost.Result
---@return roost.Cluster
function running.next_status(result)
  return result.plan.cluster:redescribed(running.at(result.plan, function(primitive)
    return primitive.node
  end))
end

return running
