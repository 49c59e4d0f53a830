--- The words for each kind of cause, with what to ask next and what would lift it.
local INFINITY = require("roost.core").INFINITY
local cite = require("roost.pacemaker.explain.cite")
local journal = require("roost.explain.journal")
local list = require("roost.list")

local roles = require("roost.pacemaker.roles")
local subjects = require("roost.pacemaker.explain.subjects")
local words = require("roost.explain.words")

local phrases = {}

--- What is being explained.
---@class roost.Scene
---@field plan roost.pacemaker.Plan
---@field result roost.pacemaker.Result
---@field speaker roost.pacemaker.Resource  what "it" means
---@field pronoun? string  in place of "it"
---@field promoting? boolean  the scores are for promotion

--- One cause, on all the nodes where it is to be mentioned.
---@class roost.Mention
---@field term roost.Term
---@field nodes roost.pacemaker.Node[]
---@field seen? roost.pacemaker.Node[]  those whose attributes are of interest, if there are more
---@field owners roost.pacemaker.Resource[]
---@field subject? string  for many owners at once
---@field amount? string  what it is worth, unless it is a ban

--- A clause without its subject.
---@class roost.Phrase
---@field [1] string
---@field [2] string?  the ids behind it
---@field after? string  what follows those
---@field owner? roost.pacemaker.Resource  whose it is, if that is not the term's owner
---@field subject? roost.pacemaker.Resource  a clone or a bundle to be named, and not taken for one of its instances
---@field next? roost.Question[]
---@field remedies? roost.Wish[]

---@alias roost.Phraser fun(scene: roost.Scene, cause: roost.Cause, where: string, mention: roost.Mention): roost.Phrase

---@type table<string, roost.Phraser>
local say = setmetatable({}, { __index = require("roost.pacemaker.explain.failures").phrasers })

---@param scene roost.Scene
---@param term roost.Term
---@param where string
---@return string
local function leaning(scene, term, where)
  local score = term.own
  if score == -INFINITY then
    return (scene.promoting and not term.colocation and "may not be promoted on " or "is banned from ") .. where
  end
  return (score < 0 and "avoids " or "prefers ") .. where
end

function say.location(scene, entry, where, mention)
  local ids = cite.location(scene.plan, entry, mention.seen or mention.nodes)
  return { leaning(scene, mention.term, where), ids, remedies = { { "remove", entry.element } } }
end

function say.base(scene, _, where, mention)
  return { leaning(scene, mention.term, where), "the score of the node element" }
end

function say.policy(scene, cause, where, mention)
  local about = type(cause.cause) == "table" and (cause.cause.id or cause.cause.name) or cause.cause
  local ids = words.join(": ", journal.label(cause), type(about) == "string" and about)
  return { leaning(scene, mention.term, where), ids }
end

function say.health(scene, _, where, mention)
  local plan, ids, remedies = scene.plan, {}, {}
  for _, node in ipairs(mention.seen or mention.nodes) do
    for _, name in ipairs(words.sorted_keys(node.attributes)) do
      local score = name:find("^#health") and plan.config:score(node.attributes[name]) or 0
      if score == -INFINITY or (score ~= 0 and mention.term.own > -INFINITY) then
        local worth = "node-health-" .. node.attributes[name]:lower()
        ids[#ids + 1] = words.join(" on ", cite.attribute(node, name), mention.seen and node.name)
        ids[#ids + 1] = plan.config.options.written[worth] and cite.option(plan, worth) or nil
        remedies[#remedies + 1] = score < 0 and { "heal", node, name } or nil
      end
    end
  end
  local base = not ids[1] and cite.option(plan, "node-health-base")
  local cited =
    words.join(", ", words.list(words.distinct(ids, tostring)), base, cite.option(plan, "node-health-strategy"))
  return { leaning(scene, mention.term, where) .. " on grounds of node health", cited, remedies = remedies }
end

function say.stickiness(scene, _, where, mention)
  local owners = mention.owners
  local shared = owners[2] and "for each of " .. words.names(owners, 4)
  local ids = words.join(", ", cite.setting(scene.plan, owners[1], "resource-stickiness"), shared)
  local verb = owners[1].definition.stickiness > 0 and "sticks to " or "is pushed off "
  local owner = owners[2] and owners[1].parent or owners[1]
  local remedies = owners[1].definition.stickiness == INFINITY and { { "release", owner, "resource-stickiness" } }
    or nil
  return { verb .. where, ids, owner = owner, remedies = remedies }
end

function say.absent(scene, _, where)
  local ids = cite.option(scene.plan, "symmetric-cluster")
  return { ("has no location constraint that lets it onto %s"):format(where), ids }
end

function say.ticket(scene, dependency)
  local element, state = dependency.element, dependency.granted and "is in standby" or "is not granted"
  local policy = element["loss-policy"] and "loss-policy=" .. element["loss-policy"]
  return {
    ("needs ticket %s%s"):format(element.ticket, dependency.role == roles.PROMOTED and " to be promoted" or ""),
    words.join(", ", ("rsc_ticket %s"):format(element.id), policy),
    after = ", which " .. state,
    owner = scene.plan.by_id[element.rsc],
    remedies = { { dependency.granted and "activate" or "grant", element.ticket } },
  }
end

---@param scene roost.Scene
---@param resource roost.pacemaker.Resource
---@param verb string
---@return roost.Phrase
local function held_by_role(scene, resource, verb)
  local primitive = scene.plan:primitives(resource)[1]
  local holder = cite.holder(scene.plan, primitive, "target-role")
  local ids = cite.setting(scene.plan, primitive, "target-role")
  return { verb, ids, owner = holder, remedies = { { "release", holder, "target-role" } } }
end

function say.stopped(scene, cause)
  local resource = cause.resource
  local reason = cause.detail or resource.placement.stopped_by
  if resource.orphan then
    return { "is no longer configured", cite.option(scene.plan, "stop-orphan-resources", "true") }
  elseif resource.definition.target_role == roles.STOPPED then
    return held_by_role(scene, resource, "is disabled")
  elseif resource.kind == "group" then
    local member = list.filter(resource.children, function(child)
      return child.placement.next_role == roles.STOPPED
    end)[1]
    return { "runs without its member " .. member.name, next = { { "state", member } } }
  elseif not reason then
    return { "found no node at its first attempt" }
  elseif reason.kind == "operation" then
    local remedies = { { "cleanup", resource } }
    return { "stays stopped after a failure", cite.response(scene.plan, reason), remedies = remedies }
  elseif reason.kind == "colocation" then
    local primary = reason.primary
    local after, next = ", which has no instance to go with", { { "presence", primary } }
    return { "must run with " .. primary.name, cite.colocation(reason), after = after, next = next }
  elseif reason == "no-quorum-policy" then
    return { "may not start without quorum", cite.option(scene.plan, reason) }
  end
  return { ("stops because %s is shutting down"):format(reason.name) }
end

function say.unpromoted(scene, cause)
  local primitive = scene.plan:primitives(cause.resource)[1]
  if primitive.placement.stopped_by and primitive.placement.stopped_by.kind == "operation" then
    local ids, remedies = cite.failure(scene.plan, primitive.placement.stopped_by), { { "cleanup", primitive } }
    return { "stays unpromoted after a failure", ids, remedies = remedies }
  end
  return primitive.meta["target-role"] and held_by_role(scene, cause.resource, "is kept unpromoted")
    or { "is kept unpromoted" }
end

say["promotion-score"] = function(scene, cause, where, mention)
  local ids, is_set = cite.promotion_scores(scene.plan, cause.resource, mention.seen or mention.nodes)
  local quality = not is_set and "no" or mention.term.own < 0 and "no usable" or mention.seen and "the higher" or "a"
  return { ("has %s promotion score on %s"):format(quality, where), ids }
end

say["node-limit"] = function(scene, cause, where)
  local parent = cause.resource
  local ids = parent.kind == "clone" and cite.setting(scene.plan, parent, "clone-node-max", 1)
    or "replicas-per-host=" .. parent.definition.node_limit
  local anonymous = parent.kind == "clone" and not parent.unique and (parent.meta["clone-node-max"] or "1") ~= "1"
  ids = words.join(", ", ids, anonymous and "which counts only with globally-unique=true")
  return { ("has all the instances that it may have on %s"):format(where), ids, subject = parent }
end

function say.surplus(scene, cause)
  local parent = cause.resource
  local ids = parent.kind == "clone" and cite.setting(scene.plan, parent, "clone-max", parent.definition.total)
    or "replicas=" .. parent.definition.total
  return {
    "may have no more than " .. words.count(parent.definition.total, "instance"),
    ids,
    subject = parent,
    remedies = { { "grow", parent } },
  }
end

function say.orphan(scene, cause, ...)
  local parent = cause.resource.parent
  return parent and parent.kind == "clone" and say.surplus(scene, { resource = parent }, ...)
    or say.stopped(scene, cause, ...)
end

say["shutdown-lock"] = function(scene, cause)
  local limit = scene.plan.config.options.written["shutdown-lock-limit"]
    and cite.option(scene.plan, "shutdown-lock-limit")
  local ids = words.join(", ", cite.option(scene.plan, "shutdown-lock"), limit)
  return { ("waits for %s, which was shut down cleanly, to return"):format(cause.detail.name), ids }
end

say["exclusive-discovery"] = function(scene, cause, where)
  local constraints = words.distinct(scene.plan.constraints.locations, function(entry)
    return entry.discovery == "exclusive" and entry.resource.top == cause.resource and entry.element.id or nil
  end)
  local ids = words.join(" in location ", "resource-discovery=exclusive", words.list(constraints))
  return { "is kept to other nodes than " .. where, ids }
end

say["remote-node"] = function(_, cause, where)
  local resource = cause.resource
  local what = resource.is_fence_device and "a fence device"
    or resource.definition.is_connection and "a connection"
    or "a guest"
  return { ("is %s, and so cannot run on the remote node %s"):format(what, where) }
end

function say.container(scene, cause)
  local container = cause.resource.container
  return { "can run only inside " .. container.id, cite.setting(scene.plan, cause.resource, "container") }
end

function say.bundle(_, _, where, mention)
  return { (mention.term.own > 0 and "belongs on %s" or "has no place on %s"):format(where), "its bundle" }
end

function say.unmanaged(_, _, where)
  return { "is unmanaged, and so stays on " .. where }
end

function say.capacity(...)
  return require("roost.pacemaker.explain.capacity").phrase(...)
end

function say.primary(...)
  return require("roost.pacemaker.explain.colocations").phrase(...)
end
say.colocation = say.primary

--- The clause for a cause. One that has no words of its own goes by its label.
---@param scene roost.Scene
---@param mention roost.Mention
---@return roost.Clause
function phrases.clause(scene, mention)
  local term, where = mention.term, words.names(mention.nodes)
  local phrase = say[term.cause.kind] and say[term.cause.kind](scene, term.cause, where, mention)
    or { leaning(scene, term, where), journal.label(term.cause) }
  local subject, chain = subjects.of(scene, term, phrase.owner)
  subject = subject == "it" and phrase.subject and phrase.subject ~= scene.speaker and phrase.subject.name or subject
  local ids, remedies = words.join(": ", mention.amount, phrase[2]), phrase.remedies or list.NONE
  for _, colocation in ipairs(chain) do
    remedies = list.join(remedies, { colocation.element and { "remove", colocation.element } or nil })
  end
  local text = words.join(" ", mention.subject or subject, phrase[1], ids ~= "" and "(" .. ids .. ")")
    .. (phrase.after or "")
  return { text = text, next = phrase.next, remedies = remedies }
end

--- The clause for a cause that is no part of a score.
---@param scene roost.Scene
---@param cause roost.Cause
---@param owner roost.pacemaker.Resource
---@return roost.Clause
function phrases.plain(scene, cause, owner)
  local term = { cause = cause, owner = owner, own = -INFINITY }
  return phrases.clause(scene, {
    term = term --[[@as roost.Term]],
    nodes = list.NONE,
    owners = { owner },
  })
end

return phrases
