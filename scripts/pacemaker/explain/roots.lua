--- In one line, the root cause of a restart or of a service's staying down. What lies with placement needs the journal.
local actions = require("roost.pacemaker.explain.actions")
local causes = require("roost.pacemaker.result.causes")
local cite = require("roost.pacemaker.explain.cite")
local list = require("roost.list")
local nodes = require("roost.pacemaker.explain.nodes")
local story = require("roost.explain.story")
local words = require("roost.words")

local roots = {}

local MOST_CLAUSES = 3

local PLAIN = {
  ["failed"] = "has failed",
  ["moving"] = "moves",
  ["inactive"] = "comes up",
  ["multiple-active"] = "is active on several nodes",
  ["partial-migration"] = "was interrupted in a live migration",
  ["unfencing"] = "needs its node to be unfenced",
  ["fenced"] = "is on a node that is fenced",
}

---@param resource? roost.pacemaker.Resource
---@return boolean
local function has_own_failure(resource)
  return resource ~= nil and resource.status.failure ~= nil
end

--- A guest, its connection and all that runs in it are marked as failed together. This says what really happened,
--- if that was not to the resource itself.
---@param resource roost.pacemaker.Resource
---@return string?
function roots.shared_failure(resource)
  if has_own_failure(resource) then
    return nil
  end
  local home = resource.active[1]
  local connection = home and home.connection or resource
  local container = connection.container
  local host = container and container.active[1]
  if host and not host.connection and (host.placement.unclean or not host.status.online) then
    return ("%s, which hosted %s, was lost"):format(host.name, connection.id)
  end
  local culprit = list.first(list.join({ connection, container }, resource.fillers or list.NONE), has_own_failure)
  return culprit and culprit.id .. " has failed"
end

---@param clauses roost.Clause[]
---@return string
local function joined(clauses)
  local texts = list.distinct(clauses, function(clause)
    return clause.text
  end)
  return table.concat(texts, "; ", 1, math.min(#texts, MOST_CLAUSES))
end

--- Some clauses, and the last finding that they lead to.
---@param result roost.Result
---@param clauses roost.Clause[]
---@param shortcut? roost.pacemaker.Cause  the end of their chain, if that is known
---@return string
local function to_the_end(result, clauses, shortcut)
  local questions = {}
  for _, clause in ipairs(clauses) do
    list.append(questions, clause.next or list.NONE)
  end
  if shortcut and questions[1] then
    local is_managed = assert(shortcut.resource).placement.managed
    questions = { is_managed and { "action", shortcut } or { "state", shortcut.resource } }
  end
  local findings = story.outline(result, questions)
  local last = findings[#findings]
  return words.join("; ", joined(clauses), last and ("%s: %s"):format(last.claim, joined(last.clauses)))
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return string?
local function why_it_leaves(plan, resource)
  if plan.journal then
    local result = plan:outcome()
    local clause = story.find(result, { "assignment", resource, resource.active[1] }).clauses[1]
    return clause and to_the_end(result, { clause })
  end
end

--- A cause by the root of its chain: "the parameter ip of vip changed, and web follows it".
---@param plan roost.pacemaker.Plan
---@param cause roost.pacemaker.Cause
---@param root roost.pacemaker.Cause
---@return string
function roots.of_cause(plan, cause, root)
  local origin, id = assert(root.resource), cause.resource.id
  local is_own = origin == cause.resource
  local failure = root.kind == "failed" and roots.shared_failure(origin)
  local loss = root.kind == "inactive" and nodes.loss(plan, origin, root.action == "promote")
  if failure then
    return ("%s, and %s is recovered with it"):format(failure, id)
  elseif loss then
    return words.join(", ", origin.name .. " " .. loss, not is_own and ("and %s follows it"):format(id))
  elseif root.kind == "moving" and origin.node and not is_own then
    local text = ("it must start after %s, which moves to %s"):format(origin.id, origin.node.name)
    return words.join(", as ", text, why_it_leaves(plan, origin))
  end
  local text = actions.change(root, not is_own)
    or ("%s %s"):format(origin.id, PLAIN[root.kind] or actions.predicament(root))
  if is_own then
    return text
  end
  return words.cited(
    ("%s, and %s follows it"):format(text, id),
    cause.spread_by and cite.no_interleave(cause.spread_by)
  )
end

--- Why an action of a resource is required.
---@param graph roost.ActionGraph
---@param action roost.pacemaker.Action
---@return string
function roots.of_restart(graph, action)
  local cause = causes.of(graph, action, false)
  return roots.of_cause(graph.plan, cause, cause.root or cause)
end

--- Why a service that goes down does not come back.
---@param plan roost.pacemaker.Plan
---@param outage roost.Outage
---@return string?
function roots.of_outage(plan, outage)
  if not plan.journal then
    return nil
  end
  local result = plan:outcome() --[[@as roost.pacemaker.Result]]
  local resource = list.first(outage.resources, function(instance)
    return instance.active[1]
  end) or outage.resources[1]
  if outage.promoted then
    local question = story.findings(plan).questions(result, resource.top)[1]
    return to_the_end(result, story.find(result, question).clauses)
  end
  local cause = result.fates[resource].cause
  return to_the_end(result, story.find(result, { "state", resource }).clauses, cause and cause.root)
end

return roots
