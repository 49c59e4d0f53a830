--- The profile's part `remedies`. Each change in words, as an event to plan with, and as the edits that do the same.
local commands = require("roost.pacemaker.commands")
local constraints = require("roost.pacemaker.explain.remedies.constraints")
local goals = require("roost.pacemaker.explain.goals")
local harm = require("roost.pacemaker.harm")
local list = require("roost.list")
local regain = require("roost.pacemaker.quorum.regain")
local roles = require("roost.pacemaker.roles")
local schema = require("roost.cib.schema")
local tree = require("roost.tree")
local votes = require("roost.pacemaker.quorum")
local words = require("roost.words")

--- The name of a remedy, and its arguments. Clauses are made by the thousand, so they hold no more than this.
---@alias roost.Wish { [1]: string, [integer]: any }

---@class roost.pacemaker.Remedy: roost.Remedy
---@field edits roost.Edit[]

---@alias roost.RemedyMakers table<string, fun(plan: roost.pacemaker.Plan, ...): roost.pacemaker.Remedy?>

---@type roost.RemedyMakers
local make = tree.with(constraints)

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
  local edits = { { kind = "meta", resource = holder.name, name = name, value = value } }
  local element = holder.definition.element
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

function make.monitor(plan, primitive, seconds, is_promoted)
  local name, interval = primitive.name, seconds .. "s"
  local edit = { kind = "monitor", resource = name, interval = interval }
  local event = { monitor = name, value = interval }
  local text = ("monitor %s every %s"):format(name, interval)
  if is_promoted then
    text = text .. " while it is promoted"
    edit.role = "Promoted"
    event.role = roles.promoted_name(plan.switches)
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

---@param plan roost.pacemaker.Plan
---@param wish roost.Wish
---@return roost.Remedy?
local function remedy_for(plan, wish)
  return make[wish[1]](plan, table.unpack(wish, 2, 5))
end

--- Without quorum, no other change has any effect until enough nodes are back.
---@param plan roost.pacemaker.Plan
---@param goal roost.Goal
---@return roost.Remedy[][]
local function openings(plan, goal)
  if not votes.is_halted(plan) then
    return {}
  end
  return list.map(regain(plan, goal.node), function(names)
    return list.map(names, function(name)
      return make.start(plan, plan:node(name))
    end)
  end)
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
  is_chosen = goals.is_chosen,
  tie = goals.tie,
  remedy = remedy_for,
  preference = make.preference,
  openings = openings,
  commands = commands_for,
  judge = harm.judge,
}
