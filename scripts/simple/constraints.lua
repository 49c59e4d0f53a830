--- The constraints of a description. The simple profile heeds a location or a ban that names one resource and one node.
local core = require("roost.core")
local roost = require("roost")

local constraints = {}

--- For each form, the first word of its default id, and the keys whose values follow that.
local ID_PARTS = {
  { "ban", "ban", "node" },
  { "location", "location", "node" },
  { "colocation", "colocate", "with" },
  { "order", "order", "before" },
}

local HEEDED_KEYS = { id = true, location = true, ban = true, node = true, score = true }

---@param constraint table
---@return roost.Score?
local function score_of(constraint)
  local score = constraint.score or math.huge
  if constraint.ban or score == -math.huge then
    return -core.INFINITY
  elseif score == math.huge then
    return core.INFINITY
  end
  return core.parse_score(tostring(math.tointeger(score) or score))
end

--- A constraint's id, or else the one that is made of the names in it.
---@param constraint table
---@return string?
function constraints.id_of(constraint)
  if constraint.id then
    return tostring(constraint.id)
  end
  for _, parts in ipairs(ID_PARTS) do
    local word, subject, object = parts[1], constraint[parts[2]], constraint[parts[3]]
    if subject and object and type(subject) ~= "table" then
      if word == "location" and score_of(constraint) == -core.INFINITY then
        word = "ban"
      end
      return ("%s-%s-%s"):format(word, subject, object)
    end
  end
end

---@param constraint table
---@return boolean
local function is_plain(constraint)
  for key, value in pairs(constraint) do
    if not HEEDED_KEYS[key] or type(value) == "table" then
      return false
    end
  end
  return (constraint.location or constraint.ban) and constraint.node and score_of(constraint) ~= nil
end

--- Adds a score to the primitive that chooses the node for a resource, or for each instance of a clone.
---@param plan roost.Plan
---@param resource roost.Resource
---@param node roost.Node
---@param constraint table
local function locate(plan, resource, node, constraint)
  if resource.kind == "clone" then
    for _, instance in ipairs(resource.children) do
      locate(plan, instance, node, constraint)
    end
    return
  end
  local first = plan:primitives(resource)[1]
  if first then
    local cause = { kind = "location", id = constraints.id_of(constraint) }
    first.row:add(node, score_of(constraint) --[[@as roost.Score]], cause)
  end
end

--- Refuses a name that is misspelt. A resource of a kind that this profile leaves out could have brought any name.
---@param plan roost.Plan
---@param constraint table
---@param path string
local function check_names(plan, constraint, path)
  for _, resource in ipairs(plan.cluster.description.resources) do
    if not resource.kind or resource.rest.guest then
      return
    end
  end
  local function look_up(method, key)
    local is_known, problem = pcall(method, plan, tostring(constraint[key]))
    if not is_known then
      roost.raise("input", ("%s.%s: %s"):format(path, key, problem.message), plan.cluster.name)
    end
  end
  look_up(plan.node, "node")
  local key = constraint.ban and "ban" or "location"
  if not plan.tags[constraint[key]] then
    look_up(plan.resource, key)
  end
end

---@param plan roost.Plan
function constraints.apply(plan)
  local nodes = {}
  for _, node in ipairs(plan.nodes) do
    nodes[node.name] = node
  end
  for i, constraint in ipairs(plan.cluster.description.constraints) do
    local id, node = tostring(constraint.location or constraint.ban), nodes[tostring(constraint.node)]
    if is_plain(constraint) and node and plan:find(id) then
      locate(plan, plan:resource(id), node, constraint)
    else
      local name, path = constraints.id_of(constraint), ("constraints[%d]"):format(i)
      if is_plain(constraint) then
        check_names(plan, constraint, path)
      end
      local about = { kind = "ignored-constraint", id = name, line = tonumber(constraint.line) }
      plan:warn("the simple profile ignores the constraint " .. (name or path), about)
    end
  end
end

return constraints
