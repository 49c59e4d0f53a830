--- The kinds of constraint: `location`, `ban` and `colocate`.
local INFINITY = require("roost").INFINITY
local colocation = require("roost.simple.colocation")
local lots = require("roost.simple.lots")

---@param written table
---@return string?
local function location_id(written)
  local subject, score = written.ban or written.location, written.score
  local is_ban = written.ban or score == "-INFINITY" or (tonumber(score) or 0) <= -INFINITY
  if type(subject) ~= "table" then
    return ("%s-%s-%s"):format(is_ban and "ban" or "location", subject, written.node or "rule")
  end
end

--- Notes the nodes for which the rule of a location holds.
---@param plan roost.Plan
---@param location table
---@return string? problem  if it cannot be decided for one
local function match_nodes(plan, location)
  location.partitions = plan.partitions
  location.nodes = plan.space:set()
  for _, node in ipairs(plan.nodes) do
    local holds, problem = location.holds(node.attributes)
    if problem then
      return problem
    elseif holds then
      location.nodes:add(node)
    end
  end
end

--- A kind that adds a score on one node, or on those for which a rule holds.
---@param key string  names its resources
---@param default_score roost.Score
---@return roost.ConstraintKind
local function locating(key, default_score)
  local kind = { name = "location", keys = { [key] = "resources", node = "node?", rule = "any?" } }
  kind.default_id = location_id

  function kind.check(plan, location)
    if (location.node == nil) == (location.rule == nil) then
      return 'it needs either "node" or "rule"'
    end
    location.score = location.score or default_score
    location.scored = lots.first_of_each_group(location[key])
    if location.rule ~= nil then
      location.attributes = {}
      local holds, problem = require("roost.simple.rule")(plan, location.rule, location.attributes)
      location.holds = holds
      return problem or match_nodes(plan, location)
    end
  end

  function kind.locate(plan, primitive, scores, location)
    if not location.scored[primitive] and math.abs(location.score) < INFINITY then
      return
    elseif location.node then
      return scores:add(location.node, location.score)
    end
    -- The partitions are made afresh whenever a node changes, and so tell how long the answer is good for.
    if location.partitions ~= plan.partitions then
      match_nodes(plan, location)
    end
    scores:add_on(location.nodes, location.score)
  end

  return kind
end

local kinds =
  { location = locating("location", INFINITY), ban = locating("ban", -INFINITY), colocate = colocation.kind }
kinds.location.keys.score = "score?"

return kinds
