--- The profile's part `causes`: what the entries of Pacemaker's journal mean.
local INFINITY = require("roost.core").INFINITY
local STOPPED = require("roost.pacemaker.roles").STOPPED
local claims = require("roost.pacemaker.explain.claims")
local journal = require("roost.explain.journal")
local labels = require("roost.pacemaker.explain.labels")
local phrases = require("roost.pacemaker.explain.phrases")

--- Bans that are repeated on every node that is closed already.
local REPEATED = { unusable = true, parent = true, ["node-limit"] = true, bundle = true }

---@param change roost.Change
---@param before roost.Score?
---@return boolean?
local function is_routine(change, before)
  if change.cause.kind == "base" then
    return change.score == 0
  end
  return REPEATED[change.cause.kind] and change.score == before
end

--- The colocations by which a cause came into a row, the farthest first.
---@param cause table
---@return roost.Colocation[]?
local function colocations_of(cause)
  if not labels.colocation(cause) then
    return nil
  end
  local chain, route = {}, cause.route or { colocation = labels.colocation(cause) }
  while route do
    table.insert(chain, route.colocation)
    route = route.before
  end
  return chain
end

---@param change roost.Change
---@param node roost.pacemaker.Node
---@return roost.Source?
local function source(change, node)
  local cause = change.cause
  if cause.kind == "claim" then
    return { resource = cause.resource, node = node, cell = claims.own(cause.resource, node) }
  elseif cause.kind == "parent" and cause.detail then
    return { resource = cause.resource, node = node, mark = cause.detail, closes = true }
  elseif change.source then
    local through = colocations_of(cause)
    return { resource = cause.resource, node = change.from or node, mark = change.source, through = through }
  end
end

--- Causes that are worded node by node.
local OF_ONE_NODE = { ["fail-count"] = true, ["hard-error"] = true, ["agent-missing"] = true, ["failed-stop"] = true }

---@param term roost.pacemaker.Term
---@return string?
local function key_of(term)
  local cause, kind = term.cause, term.cause.kind
  local colocation = labels.colocation(cause)
  if kind == "phrase" then
    return nil
  elseif colocation then
    return ("colocation %p"):format(colocation)
  elseif kind == "stickiness" then
    return ("stickiness %p %d"):format(term.owner.top, term.owner.definition.stickiness)
  elseif kind == "policy" then
    return ("policy %s %p"):format(cause.policy, cause.cause)
  elseif kind == "health" then
    return kind
  end
  local about = cause.rule or cause.element or (cause.resource and cause.resource.definition)
  return ("%s %p %p %s"):format(kind, about, OF_ONE_NODE[kind] and term.node, cause.id)
end

---@param term roost.pacemaker.Term
local function refine(term)
  local cause = term.cause
  if cause.kind == "base" and term.amount == -INFINITY then
    term.cause = journal.UNUSABLE
  elseif cause.kind == "stopped" then -- with no reason, it only repeats that an earlier attempt found no node
    term.is_hollow = not (cause.detail or cause.resource.definition.target_role == STOPPED or cause.resource.orphan)
  end
  term.key = key_of(term) --[[@as string]]
end

---@type roost.Causes
return {
  label = labels.label,
  id = labels.id,
  clause = phrases.clause,
  is_routine = is_routine,
  source = source,
  refine = refine,
}
