--- The changes that can be suggested: each as an event to plan with, in words, and as commands.
local shell = require("roost.text.shell")
local tree = require("roost.tree")
local words = require("roost.explain.words")

local remedies = {}

--- The name of a remedy, and its arguments. Clauses are made by the thousand, so they hold no more than this.
---@alias roost.Wish { [1]: string, [integer]: any }

---@class roost.Remedy
---@field text string
---@field event table
---@field pcs string
---@field crm string
---@field cost integer  1 undoes an accident, 2 changes a setting, 3 takes away a dependency

---@type table<string, fun(plan: roost.pacemaker.Plan, ...): roost.Remedy?>
local make = {}

---@param cost integer
---@param text string
---@param event table
---@param pcs (string|integer)[]
---@param crm (string|integer)[]
---@return roost.Remedy
local function remedy(cost, text, event, pcs, crm)
  return { cost = cost, text = text, event = event, pcs = shell.line(pcs), crm = shell.line(crm) }
end

---@param resource roost.pacemaker.Resource
---@return string
local function pcs_noun(resource)
  return resource.is_fence_device and "stonith" or "resource"
end

function make.remove(_, constraint)
  local id = constraint.id
  return id
    and remedy(
      id:find("^cli%-") and 1 or constraint.tag == "rsc_location" and 2 or 3,
      "remove constraint " .. id,
      { without = id },
      { "pcs", "constraint", "remove", id },
      { "crm", "configure", "delete", id }
    )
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
  return clone.kind == "clone" and set_meta(clone, "clone-max", clone.definition.total + 1) or nil
end

function make.option(_, name)
  local setting = name .. "=false"
  return remedy(
    1,
    "set " .. setting,
    { option = name, value = "false" },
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
  return remedy(
    2,
    ("mend what %s reports on %s, and clear it"):format(name, node.name),
    { attribute = name, node = node.name },
    is_transient and { "attrd_updater", "--node", node.name, "--name", name, "--delete" }
      or { "pcs", "node", "attribute", node.name, name .. "=" },
    { "crm", "node", is_transient and "status-attr" or "attribute", node.name, "delete", name }
  )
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
function make.prefer(plan, resource, node, score, promoting)
  local name, written = resource.name, words.score(score)
  local id = ("prefer-%s-on-%s"):format(name, node.name)
  local role = promoting and (plan.switches.promoted_role_names and "Promoted" or "Master") or nil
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
  if role then
    table.insert(pcs, 7, "role=" .. role)
    table.insert(crm, 6, "role=" .. role)
  end
  local text = promoting and "give %s a preference of at least %s for promotion on %s, over what its agent says"
    or "give %s a preference of at least %s for %s"
  local event = { prefer = name, node = node.name, score = score, role = role }
  local made = remedy(2, text:format(name, written, node.name), event, pcs, crm)
  for _, constraint in ipairs(tree.child(plan.config.element, "constraints") or {}) do
    if constraint.id == id then -- an earlier suggestion was taken, and this one replaces it
      local removal = make.remove(plan, constraint) --[[@as roost.Remedy]]
      made.pcs, made.crm = removal.pcs .. " && " .. made.pcs, removal.crm .. " && " .. made.crm
    end
  end
  return made
end

---@param plan roost.pacemaker.Plan
---@param wish roost.Wish
---@return roost.Remedy?
function remedies.of(plan, wish)
  return make[wish[1]](plan, table.unpack(wish, 2, 5))
end

return remedies
