--- Constraints that look as if they should have decided for a node, but do not apply.
local cite = require("roost.pacemaker.explain.cite")
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local roles = require("roost.pacemaker.roles")
local setters = require("roost.pacemaker.explain.setters")
local subjects = require("roost.pacemaker.explain.subjects")
local tree = require("roost.tree")
local words = require("roost.words")

local misses = {}

--- Whether a rule has a node in mind, if it names any.
---@param rule roost.Element
---@param node roost.pacemaker.Node
---@return boolean
local function is_aimed_at(rule, node)
  local named = list.filter(tree.children(rule, "expression"), function(expression)
    return expression.attribute == "#uname" and expression.operation == "eq"
  end)
  return not named[1]
    or list.any(named, function(expression)
      return (expression.value or ""):lower() == node.name:lower()
    end)
end

---@param scene roost.pacemaker.Scene
---@param entry roost.Location
---@param here roost.pacemaker.Node?
---@param there roost.pacemaker.Node
---@param margin integer
---@return roost.Clause?
local function missed_rule(scene, entry, here, there, margin)
  local plan = scene.plan
  local rule = entry.rule --[[@as roost.Element]]
  local score = rule.score and plan.config:score(rule.score)
  if entry.scores:get(there) or (here and entry.scores:get(here)) or (score and math.abs(score) < margin) then
    return nil
  end
  local ids, tested = cite.location(plan, entry, { there, here })
  if (score or 1) > 0 then
    local is_idle = not entry.nodes[1] or not here
    if is_idle and is_aimed_at(rule, there) then
      local setter, questions = setters.behind(scene, tested.attributes, { there })
      local text = ("a rule in its favour does not hold on %s (%s)%s"):format(there.name, ids, setter or "")
      return { text = text, next = questions }
    end
    return nil
  end
  for _, name in ipairs(tested.attributes) do
    if here and there.attributes[name] and not here.attributes[name] then
      return { text = ("a rule against %s does not hold there (%s)"):format(here.name, ids) }
    end
  end
end

--- The stopped dependents that a resource does not move for.
---@param plan roost.pacemaker.Plan
---@param top roost.pacemaker.Resource
---@return roost.Clause[]
local function unheard(plan, top)
  return list.map(plan.constraints.colocations, function(colocation)
    local has_no_say = not colocation.has_influence and colocation.score > 0 and colocation.primary.top == top
    if has_no_say and not plan:nodes_of(colocation.dependent)[1] then
      local ids = words.join(", ", cite.colocation(colocation), cite.no_influence(plan, colocation))
      return { text = ("it does not move for %s, which is stopped (%s)"):format(colocation.dependent.name, ids) }
    end
  end)
end

--- Those that would have made up the margin by which `there` loses to `here`, or would have let a resource onto it.
---@param scene roost.pacemaker.Scene
---@param resource roost.pacemaker.Resource
---@param here roost.pacemaker.Node?
---@param there roost.pacemaker.Node
---@param margin integer
---@return roost.Clause[]
function misses.clauses(scene, resource, here, there, margin)
  local plan, top = scene.plan, resource.top.parent or resource.top
  local clauses = list.map(plan.constraints.locations, function(entry)
    local fits = entry.rule and (entry.role == roles.PROMOTED) == (scene.promoting or false)
    if fits and subjects.contains(top, entry.resource) then
      return missed_rule(scene, entry, here, there, margin)
    end
  end)
  for _, constraint in ipairs(tree.children(tree.child(plan.config.element, "constraints"), "rsc_location")) do
    local named, score = plan.by_id[constraint.rsc], constraint.node and plan.config:score(constraint.score)
    if
      named
      and score
      and score >= margin
      and subjects.contains(top, named)
      and not nodes.find(plan, constraint.node)
    then
      table.insert(
        clauses,
        { text = ("location %s names %s, which is no node"):format(constraint.id, constraint.node) }
      )
    end
  end
  if here then
    list.append(clauses, unheard(plan, top))
  end
  return clauses
end

return misses
