--- The words for each kind of cause, with what to ask next and what would lift it.
local INFINITY = require("roost.core").INFINITY
local capacity = require("roost.pacemaker.explain.capacity")
local causes = require("roost.explain.causes")
local cite = require("roost.pacemaker.explain.cite")
local colocations = require("roost.pacemaker.explain.colocations")
local list = require("roost.list")
local plain = require("roost.explain.phrases")
local roles = require("roost.pacemaker.roles")
local setters = require("roost.pacemaker.explain.setters")
local subjects = require("roost.pacemaker.explain.subjects")
local words = require("roost.words")

local phrases = {}

--- A clause without its subject.
---@class roost.Phrase
---@field [1] string
---@field [2] string?  the ids behind it
---@field after? string  what follows those
---@field owner? roost.pacemaker.Resource  whose it is, if that is not the term's owner
---@field subject? roost.pacemaker.Resource  a clone or a bundle to be named, and not taken for one of its instances
---@field next? roost.Question[]
---@field wishes? roost.Wish[]

---@alias roost.Phraser
---| fun(scene: roost.pacemaker.Scene, cause: table, where: string, mention: roost.pacemaker.Mention): roost.Phrase

---@type table<string, roost.Phraser>
local say = setmetatable({}, { __index = require("roost.pacemaker.explain.failures").phrasers })

---@param scene roost.pacemaker.Scene
---@param term roost.pacemaker.Term
---@param where string
---@return string
local function leaning(scene, term, where)
  if term.own == -INFINITY and scene.promoting and not term.through then
    return "may not be promoted on " .. where
  end
  return plain.leaning(term.own, where)
end

function say.location(scene, entry, where, mention)
  local nodes = mention.seen or mention.nodes
  local ids, tested = cite.location(scene.plan, entry, nodes)
  local phrase = { leaning(scene, mention.term, where), ids, wishes = { { "remove", entry.element } } }
  phrase.after, phrase.next = setters.behind(scene, tested.attributes, nodes)
  return phrase
end

function say.base(scene, _, where, mention)
  return { leaning(scene, mention.term, where), "the score of the node element" }
end

function say.health(scene, _, where, mention)
  local plan, ids, wishes = scene.plan, {}, {}
  for _, node in ipairs(mention.seen or mention.nodes) do
    for _, name in ipairs(list.sorted_keys(node.attributes)) do
      local score = name:find("^#health") and plan.config:score(node.attributes[name]) or 0
      if score == -INFINITY or (score ~= 0 and mention.term.own > -INFINITY) then
        local worth = "node-health-" .. node.attributes[name]:lower()
        ids[#ids + 1] = words.join(" on ", cite.attribute(node, name), mention.seen and node.name)
        if plan.config.options.written[worth] then
          ids[#ids + 1] = cite.option(plan, worth)
        end
        if score < 0 then
          wishes[#wishes + 1] = { "heal", node, name }
        end
      end
    end
  end
  local base = not ids[1] and cite.option(plan, "node-health-base")
  local cited = words.join(", ", words.list(list.distinct(ids)), base, cite.option(plan, "node-health-strategy"))
  return { leaning(scene, mention.term, where) .. " on grounds of node health", cited, wishes = wishes }
end

function say.stickiness(scene, _, where, mention)
  local owners = mention.owners
  local shared = owners[2] and "for each of " .. words.names(owners, 4)
  local ids = words.join(", ", cite.setting(scene.plan, owners[1], "resource-stickiness"), shared)
  local verb = owners[1].definition.stickiness > 0 and "sticks to " or "is pushed off "
  local owner = owners[2] and owners[1].parent or owners[1]
  local phrase = { verb .. where, ids, owner = owner }
  if owners[1].definition.stickiness == INFINITY then
    phrase.wishes = { { "release", owner, "resource-stickiness" } }
  end
  return phrase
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
    wishes = { { dependency.granted and "activate" or "grant", element.ticket } },
  }
end

---@param scene roost.pacemaker.Scene
---@param resource roost.pacemaker.Resource
---@param verb string
---@return roost.Phrase
local function held_by_role(scene, resource, verb)
  local primitive = scene.plan:primitives(resource)[1]
  local holder = cite.holder(scene.plan, primitive, "target-role")
  local ids = cite.setting(scene.plan, primitive, "target-role")
  return { verb, ids, owner = holder, wishes = { { "release", holder, "target-role" } } }
end

--- A history without an instance's number belongs to no instance of a unique clone, and so is taken for an orphan's.
---@param plan roost.pacemaker.Plan
---@param orphan roost.pacemaker.Resource
---@return roost.Phrase
local function orphaned(plan, orphan)
  local instance = plan.by_id[orphan.id .. ":0"]
  if instance and instance.top.kind == "clone" and instance.top.unique then
    return {
      "was started as an anonymous instance, and is now taken for an orphan",
      cite.uniqueness(plan, instance.top),
    }
  end
  return { "is no longer configured", cite.option(plan, "stop-orphan-resources", "true") }
end

function say.stopped(scene, cause)
  local resource = cause.resource
  local reason = cause.detail or resource.placement.stopped_by
  if resource.orphan then
    return orphaned(scene.plan, resource)
  elseif resource.definition.target_role == roles.STOPPED then
    return held_by_role(scene, resource, "is disabled")
  elseif resource.kind == "group" then
    local member = list.first(resource.children, function(child)
      return child.placement.next_role == roles.STOPPED
    end) --[[@as roost.pacemaker.Resource]]
    return { "runs without its member " .. member.name, next = { { "state", member } } }
  elseif not reason then
    return { "found no node at its first attempt" }
  elseif reason.kind == "operation" then
    local wishes = { { "cleanup", resource } }
    return { "stays stopped after a failure", cite.response(scene.plan, reason), wishes = wishes }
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
    local ids = cite.failure(scene.plan, primitive.placement.stopped_by)
    return { "stays unpromoted after a failure", ids, wishes = { { "cleanup", primitive } } }
  elseif primitive.meta["target-role"] then
    return held_by_role(scene, cause.resource, "is kept unpromoted")
  end
  return { "is kept unpromoted" }
end

--- An instance of a unique clone does not read the score that it set while it was anonymous.
---@param plan roost.pacemaker.Plan
---@param instance roost.pacemaker.Resource
---@param nodes roost.pacemaker.Node[]
---@return string?
local function unread_score(plan, instance, nodes)
  for _, primitive in ipairs(plan:primitives(instance)) do
    local name = "master-" .. primitive.name
    for _, node in ipairs(nodes) do
      if primitive.unique and node.attributes[name] then
        return ("%s does not count, as %s"):format(name, cite.uniqueness(plan, primitive.top))
      end
    end
  end
end

say["promotion-score"] = function(scene, cause, where, mention)
  local ids, is_set = cite.promotion_scores(scene.plan, cause.resource, mention.seen or mention.nodes)
  local quality = "a"
  if not is_set then
    quality = "no"
    ids = words.join("; ", ids, unread_score(scene.plan, cause.resource, mention.seen or mention.nodes))
  elseif mention.term.own < 0 then
    quality = "no usable"
  elseif mention.seen then
    quality = "the higher"
  end
  return { ("has %s promotion score on %s"):format(quality, where), ids }
end

say["node-limit"] = function(scene, cause, where)
  local parent = cause.resource
  local ids = "replicas-per-host=" .. parent.definition.node_limit
  if parent.kind == "clone" then
    local is_ignored = not parent.unique and (parent.meta["clone-node-max"] or "1") ~= "1"
    ids = cite.setting(scene.plan, parent, "clone-node-max", 1)
    ids = words.join(", ", ids, is_ignored and "which counts only with globally-unique=true")
  end
  return { ("has all the instances that it may have on %s"):format(where), ids, subject = parent }
end

function say.surplus(scene, cause)
  local parent = cause.resource
  local ids = "replicas=" .. parent.definition.total
  if parent.kind == "clone" then
    ids = cite.setting(scene.plan, parent, "clone-max", parent.definition.total)
  end
  return {
    "may have no more than " .. words.count(parent.definition.total, "instance"),
    ids,
    subject = parent,
    wishes = { { "grow", parent } },
  }
end

function say.orphan(scene, cause, ...)
  local parent = cause.resource.parent
  if parent and parent.kind == "clone" then
    return say.surplus(scene, { resource = parent }, ...)
  end
  return say.stopped(scene, cause, ...)
end

say["shutdown-lock"] = function(scene, cause)
  local limit = scene.plan.config.options.written["shutdown-lock-limit"]
    and cite.option(scene.plan, "shutdown-lock-limit")
  local ids = words.join(", ", cite.option(scene.plan, "shutdown-lock"), limit)
  local node = cause.detail
  local is_up = node.status.online or (node.connection and node.connection.node)
  if is_up and not node.placement.shutting_down then
    return { ("may start only on %s, where it ran before a clean shutdown"):format(node.name), ids }
  end
  return { ("waits for %s, which was shut down cleanly, to return"):format(node.name), ids }
end

say["exclusive-discovery"] = function(scene, cause, where)
  local constraints = list.distinct(scene.plan.constraints.locations, function(entry)
    if entry.discovery == "exclusive" and entry.resource.top == cause.resource then
      return entry.element.id
    end
  end)
  local ids = words.join(" in location ", "resource-discovery=exclusive", words.list(constraints))
  return { "is kept to other nodes than " .. where, ids }
end

say["remote-node"] = function(_, cause, where)
  local resource = cause.resource
  local what = "a guest"
  if resource.is_fence_device then
    what = "a fence device"
  elseif resource.definition.is_connection then
    what = "a connection"
  end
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

say.capacity = capacity.phrase
say.colocation = colocations.phrase
say.primary = colocations.phrase

--- The clause for a cause. One that has no words of its own goes by its label.
---@param scene roost.pacemaker.Scene
---@param mention roost.pacemaker.Mention
---@return roost.Clause
function phrases.clause(scene, mention)
  local term, where = mention.term, words.names(mention.nodes)
  local phraser = say[term.cause.kind]
  local phrase
  if phraser then
    phrase = phraser(scene, term.cause, where, mention)
  else
    phrase = { leaning(scene, term, where), causes.citation(scene.plan, term.cause) }
    if scene.plan.profile.constraints[term.cause.kind] then
      phrase.wishes = { { "withdraw", term.cause.id } }
    end
  end
  local subject, chain = subjects.of(scene, term, phrase.owner)
  if mention.is_crowd then
    subject = "what is colocated with it"
  elseif subject == "it" and phrase.subject and phrase.subject ~= scene.speaker then
    subject = phrase.subject.name
  end
  local removals = list.map(chain, function(colocation)
    -- A cause that lies beyond the speaker's primary is remedied there, so that the speaker keeps its primary.
    local is_kept = term.through[2] and subjects.contains(colocation.dependent, scene.speaker)
    if colocation.element and not is_kept then
      return { "remove", colocation.element }
    end
  end)
  local text = words.cited(subject .. " " .. phrase[1], words.join(": ", mention.amount, phrase[2]))
  return { text = text .. (phrase.after or ""), next = phrase.next, wishes = list.join(phrase.wishes or {}, removals) }
end

--- The clause for a cause that is no part of a score.
---@param scene roost.pacemaker.Scene
---@param cause roost.Cause
---@param owner roost.pacemaker.Resource
---@return roost.Clause
function phrases.plain(scene, cause, owner)
  local term = { cause = cause, owner = owner, own = -INFINITY }
  return phrases.clause(scene, {
    term = term --[[@as roost.pacemaker.Term]],
    nodes = list.NONE,
    owners = { owner },
  })
end

return phrases
