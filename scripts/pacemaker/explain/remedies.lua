--- The profile's part `remedies`. Each change in words, as an event to plan with, and as the edits that do the same.
local commands = require("roost.pacemaker.commands")
local goals = require("roost.pacemaker.explain.goals")
local guards = require("roost.pacemaker.harm.guards")
local harm = require("roost.pacemaker.harm")
local list = require("roost.list")
local named = require("roost.pacemaker.named")
local promotion_scores = require("roost.pacemaker.promotion_scores")
local roles = require("roost.pacemaker.roles")
local schema = require("roost.cib.schema")
local tree = require("roost.tree")
local words = require("roost.words")

--- The name of a remedy, and its arguments. Clauses are made by the thousand, so they hold no more than this.
---@alias roost.Wish { [1]: string, [integer]: any }

---@class roost.pacemaker.Remedy: roost.Remedy
---@field edits roost.Edit[]

---@type table<string, fun(plan: roost.pacemaker.Plan, ...): roost.pacemaker.Remedy?>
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

function make.cleanup(_, resource, node)
  local name, where = resource.name, node and node.name
  return {
    cost = 1,
    text = words.join(" on ", "clear the failures of " .. name, where),
    event = { cleanup = name, node = where },
    edits = { { kind = "cleanup", resource = name, node = where } },
  }
end

function make.start(_, node)
  return {
    cost = 2,
    text = "bring " .. node.name .. " back",
    event = { node_up = node.name },
    edits = { { kind = "start", node = node.name } },
  }
end

--- Whether a setting stands in one of an element's sets.
---@param holder roost.Element?
---@param tag string
---@param name string
---@return boolean
local function has_setting(holder, tag, name)
  return list.any(tree.children(holder, tag), function(set)
    return list.any(set, function(nvpair)
      return nvpair.name == name
    end)
  end)
end

--- A node can have an attribute twice: for good, and until its next boot.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@param name string
---@return roost.Edit[]
local function removals(plan, node, name)
  local is_transient = has_setting(tree.child(node.status.state, "transient_attributes"), "instance_attributes", name)
  local is_permanent = list.any(tree.child(plan.config.element, "nodes") or list.NONE, function(element)
    return element.uname == node.name and has_setting(element, "instance_attributes", name)
  end)
  local edits = {}
  if is_permanent or not is_transient then
    table.insert(edits, { kind = "attribute", node = node.name, name = name })
  end
  if is_transient then
    table.insert(edits, { kind = "attribute", node = node.name, name = name, transient = true })
  end
  return edits
end

function make.unstandby(plan, node)
  return {
    cost = 1,
    text = ("take %s out of standby"):format(node.name),
    event = { unstandby = node.name },
    edits = removals(plan, node, "standby"),
  }
end

function make.ready(plan, node)
  return {
    cost = 1,
    text = ("take %s out of maintenance"):format(node.name),
    event = { attribute = "maintenance", node = node.name },
    edits = removals(plan, node, "maintenance"),
  }
end

function make.heal(plan, node, name)
  return {
    cost = 2,
    text = ("mend what %s reports on %s, and clear it"):format(name, node.name),
    event = { attribute = name, node = node.name },
    edits = removals(plan, node, name),
  }
end

--- The edits that do what the event `meta` does. What is cloned gets the value on its clone, unless it has one of its
--- own, and members lose theirs, which would hide it.
---@param resource roost.pacemaker.Resource
---@param name string
---@param value string|integer
---@return roost.Edit[]
local function meta_edits(resource, name, value)
  local holder = resource
  local is_cloned = resource.parent and resource.parent.kind == "clone" and not resource.parent.parent
  if is_cloned and not has_setting(resource.definition.element, "meta_attributes", name) then
    holder = resource.top
  end
  local edits, element =
    { { kind = "meta", resource = holder.name, name = name, value = value } }, holder.definition.element
  tree.walk(element or list.NONE, function(member)
    if member ~= element and schema.RESOURCES[member.tag] and has_setting(member, "meta_attributes", name) then
      table.insert(edits, { kind = "meta", resource = member.id, name = name })
    end
  end)
  return edits
end

---@param resource roost.pacemaker.Resource
---@param name string
---@param value string|integer
---@return roost.pacemaker.Remedy
local function set_meta(resource, name, value)
  return {
    cost = 1,
    text = ("set %s=%s on %s"):format(name, value, resource.name),
    event = { meta = name, resource = resource.name, value = value },
    edits = meta_edits(resource, name, value),
  }
end

local RELEASING =
  { ["target-role"] = "Started", ["is-managed"] = "true", ["maintenance"] = "false", ["resource-stickiness"] = "1" }

function make.release(_, resource, name)
  return set_meta(resource, name, RELEASING[name])
end

function make.grow(_, clone)
  if clone.kind == "clone" then
    return set_meta(clone, "clone-max", clone.definition.total + 1)
  end
end

--- Without a value, it is turned off.
function make.option(_, name, value)
  value = value or "false"
  return {
    cost = 1,
    text = ("set %s=%s"):format(name, value),
    event = { option = name, value = value },
    edits = { { kind = "option", name = name, value = value } },
  }
end

function make.grant(_, ticket)
  local edit = { kind = "grant", ticket = ticket }
  return { cost = 2, text = "grant ticket " .. ticket, event = { ticket_grant = ticket }, edits = { edit } }
end

function make.activate(_, ticket)
  local edit = { kind = "activate", ticket = ticket }
  return { cost = 1, text = "activate ticket " .. ticket, event = { ticket_activate = ticket }, edits = { edit } }
end

function make.enlarge(_, node, name, amount)
  return {
    cost = 2,
    text = ("give %s the capacity %s=%d"):format(node.name, name, amount),
    event = { capacity = name, node = node.name, value = amount },
    edits = { { kind = "capacity", node = node.name, name = name, value = amount } },
  }
end

---@param plan roost.pacemaker.Plan
---@return string
local function promoted_role(plan)
  return plan.switches.promoted_role_names and "Promoted" or "Master"
end

--- The edits that add a constraint. As in the events, it replaces one with its id: that of an earlier suggestion.
---@param plan roost.pacemaker.Plan
---@param addition roost.Edit
---@return roost.Edit[]
local function putting(plan, addition)
  local function is_taken(id)
    return list.any(tree.child(plan.config.element, "constraints") or list.NONE, function(constraint)
      return constraint.id == id
    end)
  end
  if is_taken(addition.id) then
    return { { kind = "remove", id = addition.id }, addition }
  end
  local id = addition.id:gsub("[^%w_.-]", "_") -- a node's name may hold what an id may not
  while is_taken(id) do
    id = id .. "-1"
  end
  return { tree.with(addition, { id = id }) }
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

--- A location for the promoted role would promote a replica even after its agent has withdrawn its score. So where the
--- agent decides, the preference has no role, and only ranks the replicas that the agent has found fit.
---@param plan roost.pacemaker.Plan
---@param goal roost.Goal
---@param score roost.Score
---@return roost.pacemaker.Remedy
local function preference(plan, goal, score)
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
  local also
  if goal.promoted and is_left_to_locations(plan, resource, node) then
    text = "give %s a preference of at least %s for promotion on %s"
    location.role = "Promoted"
    event.role = promoted_role(plan)
  elseif goal.promoted then
    also = ("outranks the agent's choice among its fit replicas, until you remove %s"):format(location.id)
  end
  return {
    cost = 2,
    text = text:format(name, words.score(score), node.name),
    event = event,
    edits = putting(plan, location),
    also = also,
  }
end

function make.monitor(plan, primitive, seconds, is_promoted)
  local name, interval = primitive.name, seconds .. "s"
  local edit = { kind = "monitor", resource = name, interval = interval }
  local event = { monitor = name, value = interval }
  local text = ("monitor %s every %s"):format(name, interval)
  if is_promoted then
    text = text .. " while it is promoted"
    edit.role = "Promoted"
    event.role = promoted_role(plan)
  end
  return { cost = 2, text = text, event = event, edits = { edit } }
end

--- For a monitor that is there, and does not run.
function make.revive(_, primitive, operation, seconds)
  local attributes = { interval = seconds .. "s", enabled = operation.enabled and "true" }
  return {
    cost = 2,
    text = ("run the monitor %s of %s every %s"):format(operation.id, primitive.name, attributes.interval),
    event = { interval = operation.id, value = attributes.interval },
    edits = { { kind = "amend", id = operation.id, attributes = attributes } },
  }
end

function make.recover(_, primitive, operation)
  return {
    cost = 2,
    text = ("set on-fail=restart on the monitor %s of %s"):format(operation.id, primitive.name),
    event = { on_fail = operation.id, value = "restart" },
    edits = { { kind = "amend", id = operation.id, attributes = { ["on-fail"] = "restart" } } },
  }
end

function make.promote_one(_, clone)
  local is_old = has_setting(clone.definition.element, "meta_attributes", "master-max")
  return set_meta(clone, is_old and "master-max" or "promoted-max", 1)
end

--- In an opt-in cluster.
function make.admit(plan, resource, node)
  local made = preference(plan, { id = resource.id, node = node.name }, 0)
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
    event.role = promoted_role(plan)
    to = "the promoted " .. to
  end
  local text = ("keep %s %s %s, by a colocation of %s"):format(
    from,
    score < 0 and "away from" or "with",
    to,
    words.score(score)
  )
  return { cost = 3, text = text, event = event, edits = putting(plan, colocation) }
end

---@param plan roost.pacemaker.Plan
---@param wish roost.Wish
---@return roost.Remedy?
local function remedy_for(plan, wish)
  return make[wish[1]](plan, table.unpack(wish, 2, 5))
end

---@param plan roost.pacemaker.Plan
---@param changes roost.pacemaker.Remedy[]
---@return roost.Command[]
local function commands_for(plan, changes)
  local edits = {}
  for _, change in ipairs(changes) do
    list.append(edits, change.edits)
  end
  return edits[1] and commands.lines(plan, edits) or {}
end

---@type roost.Remedies
return {
  goal = goals.of,
  is_met = goals.is_met,
  remedy = remedy_for,
  preference = preference,
  commands = commands_for,
  judge = harm.judge,
}
