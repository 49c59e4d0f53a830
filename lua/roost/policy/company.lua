--- Whose fate one choice of a node settles.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")

local company = {}

--- The resources that the policies are asked about when a primitive gets its node, outermost first. A group is placed
--- by its first member. A bundle is placed by its containers, and its other parts have no choice.
---@param primitive roost.Resource
---@return roost.Resource[]
function company.subjects(primitive)
  local subjects = { (primitive.replica or not primitive.bundled) and primitive or nil }
  local inner = subjects[1]
  while inner and inner.parent and not (inner.parent.collocated and inner.parent.children[1] ~= inner) do
    inner = inner.parent
    table.insert(subjects, 1, inner)
  end
  return subjects
end

--- Whether a colocation demands the very same node, for every role of its dependent.
---@param pair roost.Colocation
---@return boolean
function company.binds(pair)
  return pair.score == INFINITY and pair.attribute == "#uname" and not pair.dependent_role
end

--- The primitives that must run with a resource, or with the group that it ends, and have a say in where.
---@param resource roost.Resource
---@param role? integer  that they need it to have
---@return roost.Resource[]
function company.followers(resource, role)
  local followers, group, links = {}, resource.parent, resource.dependents
  if group and group.collocated and group.children[#group.children] == resource then
    links = list.join(links, group.dependents)
  end
  for _, pair in ipairs(links) do
    local follower = pair.dependent.collocated and pair.dependent.children[1] or pair.dependent
    if company.binds(pair) and pair.has_influence and pair.primary_role == role and follower.kind == "primitive" then
      followers[#followers + 1] = follower
    end
  end
  return followers
end

return company
