--- The remedies that add or remove a constraint.
local guards = require("roost.pacemaker.harm.guards")
local list = require("roost.list")
local named = require("roost.pacemaker.named")
local promotion_scores = require("roost.pacemaker.promotion_scores")
local roles = require("roost.pacemaker.roles")
local steering = require("roost.pacemaker.harm.steering")
local tree = require("roost.tree")
local words = require("roost.words")

---@type roost.RemedyMakers
local make = {}

--- What goes with a constraint that is not plain from its id: a tie to a promotion, or a hold on many resources.
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@return string?
local function lifted_with(plan, constraint)
  local tie = list.first(plan.constraints.colocations, function(colocation)
    return colocation.element == constraint and colocation.score > 0 and colocation.primary_role == roles.PROMOTED
  end)
  if tie then
    return ("parts %s from the promoted %s"):format(tie.dependent.name, tie.primary.name)
  end
  local names = list.distinct(named.tops(plan, constraint), function(top)
    return top.name
  end)
  local usual = constraint.tag == "rsc_location" and 1 or 2
  if #names > usual then
    return ("lifts %s for all of %s"):format(constraint.id, words.list(names))
  end
end

function make.remove(plan, constraint)
  local id = constraint.id
  if not id then
    return nil
  end
  local cost = 3
  if id:find("^cli%-") then
    cost = 1
  elseif constraint.tag == "rsc_location" then
    cost = 2
  end
  return {
    cost = cost,
    text = "remove constraint " .. id,
    event = { without = id },
    edits = { { kind = "remove", id = id } },
    harm = guards.harm_of_removing(plan, constraint),
    also = lifted_with(plan, constraint),
  }
end

--- A constraint of a user's kind is in no CIB, so no command removes it.
function make.withdraw(_, id)
  return { cost = 3, text = "remove constraint " .. id, event = { without = id }, edits = {} }
end

---@param plan roost.pacemaker.Plan
---@param id string
---@return roost.Element?
local function constraint_named(plan, id)
  return list.first(tree.child(plan.config.element, "constraints") or list.NONE, function(constraint)
    return constraint.id == id
  end)
end

--- Completes a remedy that adds a constraint. As in the events, that replaces one with its id. Most often it is an
--- earlier suggestion's, but it may be the user's own, and a guard.
---@param plan roost.pacemaker.Plan
---@param addition roost.Edit
---@param remedy { cost: integer, text: string, event: roost.Event, also?: string, harm?: string }
---@return roost.pacemaker.Remedy
local function adding(plan, addition, remedy)
  local replaced = constraint_named(plan, addition.id)
  if not replaced then
    local id = addition.id:gsub("[^%w_.-]", "_") -- a node's name may hold what an id may not
    while constraint_named(plan, id) do
      id = id .. "-1"
    end
    return tree.with(remedy, { edits = { tree.with(addition, { id = id }) } })
  end
  local keeps_the_tie = addition.with_role == "Promoted" and addition.score > 0
  return tree.with(remedy, {
    edits = { { kind = "remove", id = addition.id }, addition },
    also = words.join("; ", "replaces constraint " .. addition.id, remedy.also),
    harm = remedy.harm or (not keeps_the_tie and guards.harm_of_removing(plan, replaced)) or nil,
  })
end

--- The resource whose locations choose the node of another. A guest's connection goes where its container goes.
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Resource
local function located(resource)
  local top = (resource.definition.is_connection and resource.container or resource).top
  return top.parent or top
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource  a promotable clone, or a bundle of one
---@param node roost.pacemaker.Node
---@return boolean
local function is_left_to_locations(plan, resource, node)
  local replica = list.first(plan:primitives(resource), function(primitive)
    return primitive.replica and primitive.node == node
  end)
  return promotion_scores.is_left_to_locations(
    plan,
    resource.inner or resource,
    replica and replica.replica.node or node
  )
end

--- Such as "the agent's choice among the replicas of db-clone that have a score", if a resource's scores count
--- towards a promotion.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param subject roost.pacemaker.Resource  that the sentence is about, and so need not be named
---@return string?
local function outranked_choice(plan, resource, subject)
  local clones = steering.promotions(plan, resource)
  if not clones[1] then
    return nil
  elseif clones[1] == subject and not clones[2] then
    return "the agent's choice among the replicas that have a score"
  end
  return ("the agent's choice among the replicas of %s that have a score"):format(words.names(clones))
end

--- A location for the promoted role would promote a replica even after its agent has withdrawn its score. So where the
--- agent decides, the preference has no role, and only ranks the replicas that the agent has found fit.
--- A preference that reaches a promotion through colocations is held to the same.
---@param plan roost.pacemaker.Plan
---@param goal roost.Goal
---@param score roost.Score
---@return roost.pacemaker.Remedy
function make.preference(plan, goal, score)
  local resource, node = located(plan:resource(goal.id)), plan:node(goal.node)
  local name = resource.name
  local location = {
    kind = "location",
    id = ("prefer-%s-on-%s"):format(name, node.name),
    resource = name,
    node = node.name,
    score = score,
  }
  local event = { prefer = name, node = node.name, score = score }
  local text = "give %s a preference of at least %s for %s"
  local also, harm
  if goal.promoted and is_left_to_locations(plan, resource, node) then
    text = "give %s a preference of at least %s for promotion on %s"
    location.role = "Promoted"
    event.role = roles.promoted_name(plan.switches)
  elseif score > 0 then
    local choice = outranked_choice(plan, resource, resource)
    also = choice and ("outranks %s, until you remove the preference"):format(choice)
    harm = steering.harm_of_preferring(plan, resource, node.name)
  end
  text = text:format(name, words.score(score), node.name)
  return adding(plan, location, { cost = 2, text = text, event = event, also = also, harm = harm })
end

--- In an opt-in cluster.
function make.admit(plan, resource, node)
  local made = assert(make.preference(plan, { id = resource.id, node = node.name }, 0))
  made.text = ("let %s run on %s"):format(resource.name, node.name)
  return made
end

function make.colocate(plan, dependent, primary, score, is_promoted)
  local from, to = dependent.name, primary.name
  local id = ("%s-%s-%s"):format(from, score < 0 and "apart-from" or "with", to)
  local colocation = { kind = "colocation", id = id, resource = from, with = to, score = score }
  local event = { colocate = from, resource = to, score = score }
  if is_promoted then
    colocation.with_role = "Promoted"
    event.role = roles.promoted_name(plan.switches)
    to = "the promoted " .. to
  end
  local text = ("keep %s %s %s, by a colocation of %s"):format(
    from,
    score < 0 and "away from" or "with",
    to,
    words.score(score)
  )
  local preferences, choice = steering.preferences(plan, dependent), outranked_choice(plan, primary, dependent)
  local also
  if preferences[1] and choice then
    also = ("lets %s outrank %s"):format(words.list(preferences), choice)
  end
  return adding(plan, colocation, { cost = 3, text = text, event = event, also = also })
end

return make
