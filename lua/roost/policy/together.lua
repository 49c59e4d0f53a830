--- What is placed together, as far as the policies need to know. These answers know only groups and clones. A profile
--- that has more, such as colocations, gives its own in the part `together`.
local core = require("roost.core")
local list = require("roost.list")

---@class roost.Together
local together = {}

--- A lower score closes a node.
together.LEAST_OPEN_SCORE = 0

--- Whether the profile leaves what runs where it is, unless a score, a ban or a higher priority moves it.
together.KEEPS_WHAT_RUNS = false

---@param resource roost.Resource
---@return roost.Resource[]  the members of the group that it is in, or none
local function fellow_members(resource)
  local parent = resource.parent
  return parent and parent.kind == "group" and parent.children or list.NONE
end

--- The resources that the policies are asked about when a primitive gets its node, outermost first.
---@param primitive roost.Resource
---@return roost.Resource[]
function together.subjects(primitive)
  local subjects = { primitive }
  while subjects[1].parent do
    local first = fellow_members(subjects[1])[1]
    if first and first ~= subjects[1] then
      break -- a group is placed by its first member
    end
    table.insert(subjects, 1, subjects[1].parent)
  end
  return subjects
end

--- The primitives that must run with a resource, and have a say in where it goes.
---@param resource roost.Resource
---@return roost.Resource[]
function together.followers(resource)
  local members = fellow_members(resource)
  local position = list.find(members, resource)
  return position and { members[position + 1] } or list.NONE
end

--- How many instances a resource is to have. Nothing for a primitive or a group.
---@param resource roost.Resource
---@return integer?
function together.instance_count(resource)
  if resource.kind == "clone" then
    return #resource.children
  end
end

--- Whether a primitive's node is only being tried, so that the profile may take it back even after the next turn.
---@param _ roost.Resource
---@return boolean
function together.is_on_trial(_)
  return false
end

--- The resources whose primitives must have the very same node as this one.
---@type fun(primitive: roost.Resource, plan: roost.Plan): roost.Resource[]
function together.companions(primitive)
  return fellow_members(primitive)
end

--- Whether a primitive of an instance may not share a node with the other instances.
---@param _ roost.Resource
---@return boolean
function together.is_one_per_node(_)
  return true
end

--- What a primitive's row holds for the node where it runs, just because it runs there.
---@param primitive roost.Resource
---@return roost.Score
function together.stickiness(primitive)
  return core.parse_score(primitive.meta["resource-stickiness"] or "") or 0
end

--- What holds a primitive back, besides its row, when a policy arranges the whole cluster.
---@class roost.Freedom
---@field is_movable boolean
---@field nodes roost.Set  where it may go
---@field apart roost.Resource[]  the primitives with which it may not share a node

---@type fun(plan: roost.Plan, primitive: roost.Resource, trial: roost.Plan): roost.Freedom
function together.freedom(plan)
  return { is_movable = true, nodes = plan.space:set(plan.space_nodes), apart = list.NONE }
end

return together
