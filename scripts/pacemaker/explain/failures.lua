--- The words for what failures do: the bans that they bring, and why one brought none.
local INFINITY = require("roost.core").INFINITY
local cite = require("roost.pacemaker.explain.cite")
local failcounts = require("roost.pacemaker.status.failcounts")
local list = require("roost.list")
local subjects = require("roost.pacemaker.explain.subjects")
local words = require("roost.words")

---@type table<string, roost.Phraser>
local say = {}

local failures = { phrasers = say }

--- The fail counts of a resource on a node, and of what is inside it.
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return string
local function counters(resource, node)
  local cited = {}
  local all = { resource }
  if resource.fillers and not resource.definition.bundled then
    list.append(all, resource.fillers)
  end
  for _, counted in ipairs(all) do
    local counts = failcounts.of(counted, node)
    if counts then
      for _, name in ipairs(counts.attributes) do
        cited[#cited + 1] = cite.attribute(node, name)
      end
    end
  end
  return words.list(cited)
end

local TIMES = { "once", "twice" }

say["fail-count"] = function(scene, cause, where, mention)
  local plan, resource, node = scene.plan, cause.resource, mention.term.node
  local entry, counted = cite.last_failure(plan, resource, node), counters(resource, node)
  local timeout = resource.definition.failure_timeout > 0 and resource.meta["failure-timeout"] -- 0 is for ever
  local is_infinite = cause.detail >= INFINITY
  local is_of_start = counted:find("#start_0=") or (entry and entry.action == "start") -- old counts name no operation
  local is_fatal = is_infinite and is_of_start and plan.config.options.start_failure_is_fatal
  local ids = words.join(
    ", ",
    counted,
    is_fatal and cite.option(plan, "start-failure-is-fatal", "true"),
    (not is_fatal or resource.meta["migration-threshold"])
      and cite.setting(plan, resource, "migration-threshold", "INFINITY"),
    timeout and ("failure-timeout=%s has not passed"):format(timeout)
  )
  local verb = ("has failed %s"):format(TIMES[cause.detail] or cause.detail .. " times")
  if is_fatal then
    verb = "failed to start"
  elseif is_infinite then
    verb = "has failed"
  end
  return {
    ("%s on %s, which bans it there"):format(verb, where),
    words.join("; ", ids, entry and cite.failure(scene.plan, entry)),
    wishes = { { "cleanup", resource, node } },
  }
end

for kind, verb in pairs({
  ["hard-error"] = "hit a hard error on %s, which bans it there",
  ["fatal-error"] = "hit a fatal error, which bans it from every node",
  ["agent-missing"] = "cannot use its agent on %s",
  ["failed-stop"] = "failed to stop on %s, which bans it there",
  ["on-fail-stop"] = "stays stopped after a failure",
  ["on-fail-migrate"] = "has failed on %s, which bans it there",
}) do
  say[kind] = function(scene, cause, where, mention)
    local citation = kind:find("^on%-fail") and cite.response or cite.failure
    local wish = { "cleanup", cause.resource }
    if verb:find("%s", 1, true) then -- the ban is from one node
      wish[3] = mention.term.node
    end
    return { verb:format(where), citation(scene.plan, cause.detail), wishes = { wish } }
  end
end

say["multiple-active"] = function(scene, cause)
  local resource = cause.resource
  local ids = cite.setting(scene.plan, resource, "multiple-active", "stop_start")
  return { ("was found active on %s at once"):format(words.names(resource.active)), ids }
end

--- Why the failures of a resource on its node do not keep it off, if they might be expected to.
---@param scene roost.pacemaker.Scene
---@param resource roost.pacemaker.Resource
---@return roost.Clause?
function failures.forgiven(scene, resource)
  local plan = scene.plan
  local node = resource.node --[[@as roost.pacemaker.Node]]
  local entry = (resource.status.last_failures or list.NONE)[node]
  local clearing = (resource.status.clearing or list.NONE)[node]
  local has_expired = clearing == "expired" or (resource.placement.expired_on or list.NONE)[node]
  local total = failcounts.of(resource, node)
  local count = total and total.count or 0
  local would_ban = count > 0 and count >= resource.definition.threshold
  local who = subjects.member_or_it(scene, resource)
  if has_expired and would_ban then
    local ids = counters(resource, node)
      .. ", "
      .. cite.setting(plan, resource, "failure-timeout", resource.definition.failure_timeout)
    return { text = ("%s has failed on %s, but that has expired (%s)"):format(who, node.name, ids) }
  elseif entry and resource.status.failure_ignored then
    return {
      text = ("%s has failed on %s, but that is ignored (%s)"):format(who, node.name, cite.response(plan, entry)),
    }
  elseif entry and clearing == "changed" and would_ban then
    local text = "%s has failed on %s (%s), but its parameters have changed since, which clears the count (%s)"
    return { text = text:format(who, node.name, cite.response(plan, entry), counters(resource, node)) }
  elseif entry and resource.placement.failed then
    local ids = words.join(
      ", ",
      counters(resource, node),
      cite.setting(plan, resource, "migration-threshold", "INFINITY"),
      entry.action == "start" and cite.option(plan, "start-failure-is-fatal", "true")
    )
    local text = "%s has failed on %s (%s), but not often enough to be moved (%s)"
    if count == 0 and not resource.fillers then -- a container also has the counts of what is in it
      text = "%s has failed on %s (%s), but has no fail count there that could move it (%s)"
    end
    return { text = text:format(who, node.name, cite.response(plan, entry), ids) }
  end
end

return failures
