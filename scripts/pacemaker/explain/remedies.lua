--- The profile's part `remedies`. Each change, as an event to plan with, in words, and as commands.
local goals = require("roost.pacemaker.explain.goals")
local shell = require("roost.text.shell")
local tree = require("roost.tree")
local words = require("roost.words")

--- The name of a remedy, and its arguments. Clauses are made by the thousand, so they hold no more than this.
---@alias roost.Wish { [1]: string, [integer]: any }

---@type table<string, fun(plan: roost.pacemaker.Plan, ...): roost.Remedy?>
local make = {}

---@param cost integer
---@param text string
---@param event table
---@param pcs (string|integer)[]
---@param crm (string|integer)[]
---@return roost.Remedy
local function remedy(cost, text, event, pcs, crm)
  local commands = { { tool = "pcs", line = shell.line(pcs) }, { tool = "crm", line = shell.line(crm) } }
  return { cost = cost, text = text, event = event, commands = commands }
end

---@param resource roost.pacemaker.Resource
---@return string
local function pcs_noun(resource)
  return resource.is_fence_device and "stonith" or "resource"
end

---@param plan roost.pacemaker.Plan
---@return string
local function promoted_role(plan)
  return plan.switches.promoted_role_names and "Promoted" or "Master"
end

function make.remove(_, constraint)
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
  return remedy(
    cost,
    "remove constraint " .. id,
    { without = id },
    { "pcs", "constraint", "remove", id },
    { "crm", "configure", "delete", id }
  )
end

--- A constraint of a user's kind is in no CIB, so no command removes it.
function make.withdraw(_, id)
  return { cost = 3, text = "remove constraint " .. id, event = { without = id }, commands = {} }
end

function make.cleanup(_, resource, node)
  local name, where = resource.name, node and node.name
  return remedy(
    1,
    words.join(" on ", "clear the failures of " .. name, where),
    { cleanup = name, node = where },
    { "pcs", pcs_noun(resource), "cleanup", name, where and "node=" .. where },
    { "crm", "resource", "cleanup", name, where }
  )
end

function make.start(_, node)
  local name = node.name
  return remedy(
    2,
    "bring " .. name .. " back",
    { node_up = name },
    { "pcs", "cluster", "start", name },
    { "crm", "cluster", "start", name }
  )
end

function make.unstandby(_, node)
  local name = node.name
  return remedy(
    1,
    ("take %s out of standby"):format(name),
    { unstandby = name },
    { "pcs", "node", "unstandby", name },
    { "crm", "node", "online", name }
  )
end

function make.ready(_, node)
  local name = node.name
  return remedy(
    1,
    ("take %s out of maintenance"):format(name),
    { attribute = "maintenance", node = name },
    { "pcs", "node", "unmaintenance", name },
    { "crm", "node", "ready", name }
  )
end

---@param resource roost.pacemaker.Resource
---@param name string
---@param value string|integer
---@return roost.Remedy
local function set_meta(resource, name, value)
  return remedy(
    1,
    ("set %s=%s on %s"):format(name, value, resource.name),
    { meta = name, resource = resource.name, value = value },
    { "pcs", pcs_noun(resource), "meta", resource.name, name .. "=" .. value },
    { "crm", "resource", "meta", resource.name, "set", name, value }
  )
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
  local setting = name .. "=" .. value
  return remedy(
    1,
    "set " .. setting,
    { option = name, value = value },
    { "pcs", "property", "set", setting },
    { "crm", "configure", "property", setting }
  )
end

function make.grant(_, ticket)
  return remedy(
    2,
    "grant ticket " .. ticket,
    { ticket_grant = ticket },
    { "pcs", "booth", "ticket", "grant", ticket },
    { "crm", "site", "ticket", "grant", ticket }
  )
end

function make.activate(_, ticket)
  return remedy(
    1,
    "activate ticket " .. ticket,
    { ticket_activate = ticket },
    { "crm_ticket", "--ticket", ticket, "--activate" },
    { "crm", "site", "ticket", "activate", ticket }
  )
end

--- `pcs` cannot change a transient attribute.
function make.heal(_, node, name)
  local is_transient = false
  tree.walk(tree.child(node.status.state, "transient_attributes") or {}, function(element)
    is_transient = is_transient or element.name == name
  end)
  local pcs = { "pcs", "node", "attribute", node.name, name .. "=" }
  local crm = { "crm", "node", "attribute", node.name, "delete", name }
  if is_transient then
    pcs = { "attrd_updater", "--node", node.name, "--name", name, "--delete" }
    crm = { "crm", "node", "status-attr", node.name, "delete", name }
  end
  local text = ("mend what %s reports on %s, and clear it"):format(name, node.name)
  return remedy(2, text, { attribute = name, node = node.name }, pcs, crm)
end

function make.enlarge(_, node, name, amount)
  return remedy(
    2,
    ("give %s the capacity %s=%d"):format(node.name, name, amount),
    { capacity = name, node = node.name, value = amount },
    { "pcs", "node", "utilization", node.name, name .. "=" .. amount },
    { "crm", "node", "utilization", node.name, "set", name, amount }
  )
end

--- For `pcs` it is a rule: a plain location would replace one that the resource has for the node already.
---@param plan roost.pacemaker.Plan
---@param goal roost.Goal
---@param score roost.Score
---@return roost.Remedy
local function preference(plan, goal, score)
  local top, node = plan:resource(goal.id).top, plan:node(goal.node)
  local name, written = (top.parent or top).name, words.score(score)
  local id = ("prefer-%s-on-%s"):format(name, node.name)
  local pcs = {
    "pcs",
    "constraint",
    "location",
    name,
    "rule",
    "constraint-id=" .. id,
    "score=" .. written,
    "#uname",
    "eq",
    node.name,
  }
  local crm =
    { "crm", "configure", "location", id, name, (written == "INFINITY" and "inf" or written) .. ":", node.name }
  local text, role = "give %s a preference of at least %s for %s", nil
  if goal.promoted then
    text = "give %s a preference of at least %s for promotion on %s, over what its agent says"
    role = promoted_role(plan)
    table.insert(pcs, 7, "role=" .. role)
    table.insert(crm, 6, "role=" .. role)
  end
  local event = { prefer = name, node = node.name, score = score, role = role }
  local made = remedy(2, text:format(name, written, node.name), event, pcs, crm)
  local constraints = tree.child(plan.config.element, "constraints") or {}
  for _, constraint in ipairs(constraints) do
    if constraint.id == id then -- an earlier suggestion was taken, and this one replaces it
      local removal = make.remove(plan, constraint) --[[@as roost.Remedy]]
      for i, command in ipairs(made.commands) do
        command.line = removal.commands[i].line .. " && " .. command.line
      end
    end
  end
  return made
end

function make.monitor(plan, primitive, seconds, is_promoted)
  local name, interval = primitive.name, seconds .. "s"
  local role = is_promoted and promoted_role(plan) or nil
  return remedy(
    2,
    ("monitor %s every %s%s"):format(name, interval, is_promoted and " while it is promoted" or ""),
    { monitor = name, value = interval, role = role },
    { "pcs", "resource", "op", "add", name, "monitor", "interval=" .. interval, role and "role=" .. role },
    { "crm", "configure", "monitor", words.join(":", name, role), interval }
  )
end

--- In an opt-in cluster.
function make.admit(plan, resource, node)
  local made = preference(plan, { id = resource.id, node = node.name }, 0)
  made.text = ("let %s run on %s"):format(resource.name, node.name)
  return made
end

function make.colocate(plan, dependent, primary, score, is_promoted)
  local from, to, written = dependent.name, primary.name, words.score(score)
  local id = ("%s-%s-%s"):format(from, score < 0 and "apart-from" or "with", to)
  local pcs = { "pcs", "constraint", "colocation", "add", from, "with", to, "score=" .. written, "id=" .. id }
  local crm = { "crm", "configure", "colocation", id, score < 0 and "-inf:" or "inf:", from, to }
  local text, role = score < 0 and "keep %s away from %s" or "keep %s with %s", nil
  if is_promoted then
    role = promoted_role(plan)
    table.insert(pcs, 7, role)
    crm[#crm] = to .. ":" .. role
  end
  text = text:format(from, is_promoted and "the promoted " .. to or to) .. ", by a colocation of " .. written
  return remedy(3, text, { colocate = from, resource = to, score = score, role = role }, pcs, crm)
end

---@param plan roost.pacemaker.Plan
---@param wish roost.Wish
---@return roost.Remedy?
local function remedy_for(plan, wish)
  return make[wish[1]](plan, table.unpack(wish, 2, 5))
end

---@type roost.Remedies
return { goal = goals.of, is_met = goals.is_met, remedy = remedy_for, preference = preference }
