--- What is so now, and would be missed in an answer that tells only how things end.
local condition = require("roost.pacemaker.condition")
local doubles = require("roost.analysis.doubles")
local find_doubles = require("roost.pacemaker.doubles")
local list = require("roost.list")
local still = require("roost.explain.still")

local present = {}

---@type table<roost.Plan, table<roost.Resource, roost.Double>>
local doubles_by_plan = setmetatable({}, { __mode = "k" })

--- A report asks about every resource, so they are looked for once.
---@param plan roost.pacemaker.Plan
---@return table<roost.Resource, roost.Double>
local function doubles_in(plan)
  if not doubles_by_plan[plan] then
    local by_primitive = {}
    for _, double in ipairs(find_doubles(plan)) do
      for _, copy in ipairs(double.copies) do
        by_primitive[copy.resource] = double
      end
    end
    doubles_by_plan[plan] = by_primitive
  end
  return doubles_by_plan[plan]
end

--- Of the members of a group, or the instances of a clone, the first speaks for the rest.
---@param result roost.pacemaker.Result
---@param resource roost.pacemaker.Resource
---@return roost.Question[]
function present.questions(result, resource)
  local primitives, doubled = result.plan:primitives(resource), doubles_in(result.plan)
  local twice = list.first(primitives, function(primitive)
    return doubled[primitive]
  end)
  local busy = list.first(primitives, function(primitive)
    return result.fates[primitive].under_way
  end)
  local questions = {}
  if twice then
    table.insert(questions, { "twice", twice })
  end
  if busy then
    table.insert(questions, { "under way", busy })
  end
  return questions
end

---@param scene roost.pacemaker.Scene
---@param primitive roost.pacemaker.Resource
---@return roost.Finding
function present.twice(scene, primitive)
  local double = doubles_in(scene.plan)[primitive]
  local text = doubles.stays(scene.result, double) and "the cluster leaves it so" or "the cluster is about to end that"
  return { claim = doubles.claim(double), clauses = { { text = text } } }
end

---@param scene roost.pacemaker.Scene
---@param primitive roost.pacemaker.Resource
---@return roost.Finding
function present.under_way(scene, primitive)
  local under_way, entry = condition.under_way(scene.plan, primitive)
  ---@cast under_way -nil
  ---@cast entry -nil
  local text = ("%s has no result yet, and is taken to succeed"):format(entry.key)
  return { claim = primitive.id .. " " .. still.text(under_way), clauses = { { text = text } } }
end

return present
