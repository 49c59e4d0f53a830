--- Puts into words why an action that placement calls for is unrunnable, or why one that it does not call for is
--- required.
local cite = require("roost.pacemaker.explain.cite")
local list = require("roost.list")
local nodes = require("roost.pacemaker.explain.nodes")
local stall_text = require("roost.pacemaker.explain.stall")
local stalls = require("roost.pacemaker.result.stalls")
local subjects = require("roost.pacemaker.explain.subjects")
local words = require("roost.words")

local actions = {}

---@param plan roost.pacemaker.Plan
---@param resource? roost.pacemaker.Resource
---@return roost.Clause
function actions.no_quorum(plan, resource)
  local voters = list.filter(plan.nodes, function(node)
    return not node.definition.remote
  end)
  local down = list.filter(voters, function(node)
    return not node.placement.online
  end)
  local requires = resource and resource.meta.requires and cite.setting(plan, resource, "requires")
  local ids = words.join(", ", "have-quorum is false", cite.option(plan, "no-quorum-policy", "stop"), requires)
  local text = "the cluster has no quorum"
  if down[1] and 2 * #down >= #voters then
    text = ("%s while %s %s down"):format(text, words.names(down), down[2] and "are" or "is")
  end
  return { text = words.cited(text, ids) }
end

--- Why the cluster leaves a resource alone.
---@param scene roost.pacemaker.Scene
---@param resource roost.pacemaker.Resource
---@return roost.Clause
function actions.unmanaged(scene, resource)
  local plan, reason = scene.plan, resource.placement.unmanaged_by
  local who = subjects.member_or_it(scene, resource)
  if reason == "stonith-enabled" then
    return { text = ("the cluster starts and stops nothing (%s)"):format(nodes.no_fencing(plan)) }
  elseif reason == "maintenance-mode" then
    local text = ("the cluster is in maintenance, and starts and stops nothing (%s)"):format(cite.option(plan, reason))
    return { text = text, wishes = { { "option", reason } } }
  elseif reason == "is-managed" or reason == "maintenance" then
    local holder = cite.holder(plan, resource, reason)
    if subjects.contains(holder, scene.speaker) then
      who = "it"
    end
    local text = ("%s is unmanaged, so the cluster leaves it as it is (%s)"):format(
      who,
      cite.setting(plan, resource, reason)
    )
    return { text = text, wishes = { { "release", holder, reason } } }
  elseif reason == "multiple-active" then
    local text = "%s is blocked after being found active on several nodes (%s)"
    return { text = text:format(who, cite.setting(plan, resource, reason, "block")) }
  elseif type(reason) ~= "table" then
    local ids = resource.orphan and cite.option(plan, "stop-orphan-resources") or reason
    return { text = words.cited(who .. " is unmanaged", ids) }
  elseif reason.kind == "operation" then
    local text = ("%s is blocked after a failure (%s)"):format(who, cite.response(plan, reason))
    return { text = text, wishes = { { "cleanup", resource } } }
  elseif reason.kind == "ticket" then
    local ticket, text = reason.element.ticket, "%s is frozen without ticket %s (rsc_ticket %s, loss-policy=freeze)"
    return { text = text:format(who, ticket, reason.element.id), wishes = { { "grant", ticket } } }
  end
  local text = "%s is left as it is while %s is in maintenance (%s)"
  return {
    text = text:format(who, reason.name, cite.attribute(reason, "maintenance")),
    wishes = { { "ready", reason } },
  }
end

local PASSIVE =
  { start = "start", stop = "stop", promote = "be promoted", demote = "be demoted", reload = "be reloaded" }
local AWAITED =
  { start = "the start of ", stop = "the stop of ", promote = "the promotion of ", demote = "the demotion of " }

--- Causes that only pass a flag on within one resource.
local INNER =
  { ["cannot-start"] = true, ["cannot-stop"] = true, ["restart"] = true, ["restart-drops-promotion"] = true }

--- What an action's resource cannot do, or has to.
---@param cause table
---@return string
function actions.predicament(cause)
  if cause.kind == "not-assigned" or actions.entry(cause).kind == "no-partner" then
    return cause.blocked and "is stopped" or "is to stop"
  elseif cause.kind == "not-promoted" then
    return cause.blocked and "is not promoted" or "is to be demoted"
  elseif cause.blocked then
    return "cannot " .. PASSIVE[cause.action]
  end
  if cause.action == "start" and cause.resource.active[1] then
    return "has to restart"
  end
  return "has to " .. PASSIVE[cause.action]
end

--- A clause that leads on to the action that passed the flag on.
---@param cause table
---@param text string
---@param ids string?
---@return roost.Clause[]
local function link(cause, text, ids)
  local from, other, element = cause.from, cause.other, cause.element
  local clause = { text = words.cited(text, ids) }
  if from then
    local which = other and other.kind == "group" and "whose member " .. from.resource.name or "which"
    clause.text = ("%s, %s %s"):format(clause.text, which, actions.predicament(from))
    clause.next = { { "action", from } }
  end
  if element and element.tag:find("^rsc_") then
    clause.wishes = { { "remove", element } }
  end
  return { clause }
end

---@type table<string, fun(scene: roost.pacemaker.Scene, cause: table): roost.Clause[]>
local say = {}

function say.order(_, cause)
  local first = cause.from and cause.from.action or cause.action
  local awaited = first ~= cause.action and AWAITED[first] or ""
  local text = ("it must %s after %s%s"):format(PASSIVE[cause.action], awaited, cause.other.name)
  local ids = ("order %s"):format(cause.element.id)
  if cause.uninterleaved then
    ids = ("%s, on every node, as %s"):format(ids, cite.no_interleave(cause.uninterleaved))
  end
  return link(cause, text, ids)
end

say["too-few"] = function(scene, cause)
  local clone, counts = cause.other, cause.detail
  local what, setting, question = "one of a set", "require-all=false", nil
  if clone then
    what = words.count(counts.needed, "instance") .. " of " .. clone.name
    question = { "presence", clone }
  elseif cause.from then
    question = { "action", cause.from }
  end
  if clone and clone.meta["clone-min"] then
    setting = cite.setting(scene.plan, clone, "clone-min")
  end
  local text = "it must wait for %s (order %s, %s), and %d can run"
  text = text:format(what, cause.element.id, setting, counts.have)
  return { { text = text, next = { question }, wishes = { { "remove", cause.element } } } }
end

say["no-partner"] = function(_, cause)
  if not cause.element then
    return { { text = "an interleaved ordering finds no instance for it to follow on its node" } }
  end
  local node, first = cause.node or cause.resource.node, cause.other
  local text = "it must follow an instance of %s on its own node (order %s, interleave=true), and there is none"
  local topic = cause.element["first-action"] == "promote" and "promotion" or "presence"
  return { { text = text:format(first.name, cause.element.id), next = { { topic, first, node } } } }
end

function say.colocation(_, cause)
  return link(cause, "it must run with " .. cause.other.name, ("colocation %s"):format(cause.element.id))
end

function say.group(_, cause)
  cause = cause.last_in_group or cause
  local verb = cause.action == "stop" and cause.blocked and "it must stop after " or "it must start after "
  return link(cause, verb .. cause.other.name, ("group %s"):format(cause.element.id))
end

for _, kind in ipairs({ "container", "connection", "address" }) do
  say[kind] = function(_, cause)
    local is_outer = cause.action == "stop" and cause.blocked and kind ~= "connection"
    return link(cause, (is_outer and "it must stop after " or ("it depends on the %s "):format(kind)) .. cause.other.id)
  end
end

function say.clone(_, cause)
  return link(cause, ("it must %s together with %s"):format(PASSIVE[cause.action], cause.other.id))
end

say["guest-unfenced"] = function(_, cause)
  return link(cause, "it may be running in the failed guest " .. cause.other.id)
end

function say.unmanaged(scene, cause)
  return { actions.unmanaged(scene, cause.resource) }
end
say.frozen = say.unmanaged

say["no-quorum"] = function(scene, cause)
  return { actions.no_quorum(scene.plan, cause.resource) }
end

function say.fenced(scene, cause)
  return nodes.clauses(scene.result, { cause.node })
end
say["node-pending"] = say.fenced

say["node-offline"] = function(scene, cause)
  local clauses = nodes.clauses(scene.result, { cause.node })
  if cause.action == "stop" or cause.action == "demote" then
    table.insert(clauses, 1, { text = "it may still be running on " .. cause.node.name })
  end
  return clauses
end

say["host-unfenced"] = function(scene, cause)
  local text = ("the host of %s is lost, and cannot be fenced"):format(cause.node.name)
  return { { text = words.join(": ", text, nodes.no_fencing(scene.plan)) } }
end

function say.unprobed(_, cause)
  local who = cause.other == cause.resource and "it" or cause.other.name
  local node = cause.detail
  local why = node.status.pending and "is still joining the cluster" or "cannot be reached"
  return { { text = ("%s must first be probed on %s, which %s"):format(who, node.name, why) } }
end

function say.inactive(scene, cause)
  local loss = nodes.loss(scene.plan, cause.resource, cause.action == "promote")
  if loss then
    return { { text = "it " .. loss } }
  end
  local state = cause.action == "promote" and "promoted" or "active"
  return { { text = words.join(" on ", "it is not yet " .. state, cause.node and cause.node.name) } }
end

function say.failed(scene, cause)
  local entry = cause.detail
  return { { text = words.cited("it has failed", entry and cite.response(scene.plan, entry)) } }
end

say["multiple-active"] = function(scene, cause)
  local resource = cause.resource
  local ids = cite.setting(scene.plan, resource, "multiple-active", "stop_start")
  return { { text = ("it was found active on %s at once (%s)"):format(words.names(resource.active), ids) } }
end

for kind, text in pairs({
  ["partial-migration"] = "its live migration was interrupted",
  ["required"] = "a failure or an unfinished migration calls for it",
  ["unfencing"] = "its node has to be unfenced first",
  ["shutdown"] = "its node is shutting down",
  ["restart"] = "it has to restart",
  ["cannot-start"] = "it cannot start",
  ["cannot-stop"] = "it cannot stop",
  ["restart-drops-promotion"] = "it is demoted in this transition, and promoted again in the next",
}) do
  say[kind] = function()
    return { { text = text } }
  end
end

local CHANGES = {
  ["parameters-changed"] = "the parameters of %s changed",
  ["agent-changed"] = "the agent of %s changed",
  ["no-digest"] = "the status does not record the parameters that %s was started with",
  ["failure-expired"] = "a failure of %s has expired",
}

--- What has changed about a resource since it was started, if that is the cause. It never gives a parameter's value.
---@param cause roost.pacemaker.Cause
---@param is_brief? boolean  the doubt about a removed parameter is told elsewhere
---@return string?
function actions.change(cause, is_brief)
  local names = cause.kind == "parameters-changed" and cause.detail or list.NONE
  if names[1] then
    local noun = names[2] and "parameters" or "parameter"
    local text = ("the %s %s of %s changed"):format(noun, table.concat(names, ", "), cause.resource.name)
    if names.or_removed and not is_brief then
      return text .. " (or another was removed)"
    end
    return text
  end
  return CHANGES[cause.kind] and CHANGES[cause.kind]:format(cause.resource.name)
end

for kind in pairs(CHANGES) do
  say[kind] = function(_, cause)
    return { { text = actions.change(cause) } }
  end
end

function say.stalled(_, cause)
  local wishes = list.map(stalls.constraints(cause.detail), function(element)
    return { "remove", element }
  end)
  local text = ("it waits for ever to %s: %s"):format(PASSIVE[cause.action], stall_text(cause.detail))
  return { { text = text, wishes = wishes, next = cause.from and { { "action", cause.from } } } }
end
say.loop = say.stalled

function say.unfenceable(_, cause)
  local text = "it cannot %s until %s is fenced, and %s"
  return { { text = text:format(PASSIVE[cause.action], cause.detail.awaited.node.name, stall_text(cause.detail)) } }
end

--- The cause by which a flag reached a resource.
---@param cause table
---@return table
function actions.entry(cause)
  while INNER[cause.kind] and cause.from do
    cause = cause.from
  end
  return cause
end

--- What to ask about an action whose reason lies with placement.
---@param cause table
---@return roost.Question?
function actions.handover(cause)
  cause = actions.entry(cause)
  if cause.kind == "not-assigned" or cause.kind == "moving" then
    return { "assignment", cause.resource }
  elseif cause.kind == "not-promoted" then
    return { "promotion", cause.resource.top }
  end
end

--- Why an action is unrunnable or required.
---@param scene roost.pacemaker.Scene
---@param cause table
---@return roost.Clause[]
function actions.clauses(scene, cause)
  cause = actions.entry(cause)
  local question, is_own = actions.handover(cause), subjects.contains(cause.resource, scene.speaker)
  local clauses
  if question then
    clauses = { { text = "it " .. actions.predicament(cause), next = { question } } }
  else
    clauses = (say[cause.kind] or say.required)(scene, cause)
  end
  if not is_own and scene.speaker.kind == "group" then
    clauses[1].text = clauses[1].text:gsub("^it ", function()
      return cause.resource.name .. " "
    end)
  end
  return clauses
end

---@param scene roost.pacemaker.Scene
---@param cause table
---@return roost.Finding
function actions.finding(scene, cause)
  return { claim = cause.resource.id .. " " .. actions.predicament(cause), clauses = actions.clauses(scene, cause) }
end

return actions
