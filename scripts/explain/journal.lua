--- Reads a score out of the journal: as the changes that made it, or as terms, which are the causes at their roots.
local cite = require("roost.pacemaker.explain.cite")
local core = require("roost.core")
local list = require("roost.list")

local INFINITY = core.INFINITY

local journal = {}

--- One score, and its past.
---@class roost.Cell
---@field resource roost.pacemaker.Resource
---@field node roost.pacemaker.Node
---@field changes roost.Change[]
---@field score? roost.Score  nothing if the node is not in the row

--- One cause's share of a score.
---@class roost.Term
---@field key string  the same wherever it is the same cause
---@field cause roost.Cause
---@field amount roost.Score
---@field own roost.Score  what it was in its owner's row
---@field owner roost.pacemaker.Resource
---@field node roost.pacemaker.Node
---@field colocation? roost.Colocation  through which its owner had a say

local DEEPEST = 4
local UNUSABLE, ABSENT, UNKNOWN = { kind = "unusable" }, { kind = "absent" }, { kind = "unknown" }

--- Bans that the engine repeats on every node that is closed already.
local ROUTINE = { unusable = true, parent = true, ["node-limit"] = true, bundle = true }

--- The row as it was when a resource's node was chosen.
---@param resource roost.pacemaker.Resource
---@return integer
function journal.mark(resource)
  return resource.kind == "primitive" and resource.placed and resource.placement.mark or resource.row:mark()
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param mark? integer
---@return roost.Cell
function journal.cell(plan, resource, node, mark)
  local changes, score = {}, nil
  for _, change in ipairs(plan.space:causes(mark or journal.mark(resource), node)) do
    change.cause = change.cause or UNKNOWN
    local kind = change.cause.kind
    if not (kind == "base" and change.score == 0 or ROUTINE[kind] and change.score == score) then
      changes[#changes + 1] = change
    end
    score = change.score
  end
  return { resource = resource, node = node, changes = changes, score = score }
end

--- What an instance asks for itself when the clone decides on promotion.
---@param instance roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return roost.Cell
function journal.claim(instance, node)
  local changes, score = {}, 0
  for i, change in ipairs(instance.placement.priority_changes or list.NONE) do
    score = core.add(score, change.amount)
    changes[i] = { cause = change.cause, amount = change.amount, replaces = false, score = score }
  end
  return { resource = instance, node = node, changes = changes, score = score }
end

--- An instance's promotion score. The clone's row counts only for those whose own claim is not negative.
---@param plan roost.pacemaker.Plan
---@param instance roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return roost.Cell
function journal.promotion(plan, instance, node)
  local own, clone = journal.claim(instance, node), instance.top
  local summed = journal.cell(plan, clone, node, clone.placement.mark)
  return own.score >= 0 and summed.score and summed or own
end

--- Whether an INFINITY kept a change from giving the plain sum.
---@param change roost.Change
---@param before roost.Score
---@return boolean
function journal.is_saturated(change, before)
  return (not change.replaces or change.amount == -INFINITY) and change.score ~= before + change.amount
end

--- The mark of the row that a change was taken from, if it was.
---@param change roost.Change
---@return integer?
function journal.source_mark(change)
  return change.source or change.cause.kind == "parent" and change.cause.detail or nil
end

--- The score that a change was taken from, if it was.
---@param plan roost.pacemaker.Plan
---@param change roost.Change
---@param node roost.pacemaker.Node
---@return roost.Cell?
function journal.source(plan, change, node)
  local cause = change.cause
  if cause.kind == "claim" then
    return journal.claim(cause.resource, node)
  end
  local mark = journal.source_mark(change)
  return mark and journal.cell(plan, cause.resource, change.from or node, mark)
end

---@param cause roost.Cause
---@return roost.Colocation?
function journal.colocation(cause)
  return cause.kind == "colocation" and cause
    or (cause.kind == "primary" or cause.kind == "dependent") and cause.detail
    or nil
end

--- The constraint, the failed operation or the node behind a cause.
---@param cause roost.Cause
---@return string?
function journal.id(cause)
  local element, detail = cause.element, cause.detail
  if not element and type(detail) == "table" then
    local is_node = type(detail.definition) == "table"
    element = is_node and detail.definition.element or detail.element
  end
  if type(element) == "table" then
    return element.id
  end
end

local LABELS = {
  ["base"] = "the node's own score",
  ["unusable"] = "the node cannot run resources",
  ["health"] = "node health",
  ["stickiness"] = "resource-stickiness",
  ["fail-count"] = "migration-threshold of %s",
  ["unmanaged"] = "unmanaged, and active there",
  ["stopped"] = "%s is to be stopped",
  ["unpromoted"] = "%s is to stay unpromoted",
  ["parent"] = "closed to %s",
  ["node-limit"] = "no more instances of %s",
  ["surplus"] = "%s has all its instances",
  ["orphan"] = "no longer configured",
  ["capacity"] = "utilization",
  ["remote-node"] = "not on a remote node",
  ["exclusive-discovery"] = "resource-discovery=exclusive",
  ["promotion-score"] = "promotion score of %s",
  ["claim"] = "the instance's own claim",
}

--- A few words for a cause, which are the same on every node.
---@param cause roost.Cause
---@return string
function journal.label(cause)
  local colocation, resource, id = journal.colocation(cause), cause.resource, journal.id(cause)
  if cause.kind == "dependent" and colocation then
    return ("from %s (%s)"):format(resource.name, cite.colocation(colocation))
  elseif colocation then
    return ("%s %s (%s)"):format(
      colocation.score < 0 and "away from" or "with",
      colocation.primary.name,
      cite.colocation(colocation)
    )
  elseif cause.kind == "policy" then
    return ("policy %s"):format(cause.policy)
  elseif cause.kind == "stopped" and not cause.detail and resource.meta["target-role"] then
    return "target-role"
  end
  local label = LABELS[cause.kind]
  return label and label:format(resource and resource.name) or cause.kind .. (id and " " .. id or "")
end

--- Causes that are worded node by node.
local OF_ONE_NODE = { ["fail-count"] = true, ["hard-error"] = true, ["agent-missing"] = true, ["failed-stop"] = true }

---@param cause roost.Cause
---@param owner roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return string
local function key_of(cause, owner, node)
  local kind, colocation = cause.kind, journal.colocation(cause)
  if kind == "stickiness" then
    return ("stickiness %p %d"):format(owner.top, owner.definition.stickiness)
  elseif kind == "policy" then
    return ("policy %s %p"):format(cause.policy, cause.cause)
  end
  local about = colocation or cause.rule or cause.element or cause.resource and cause.resource.definition
  return ("%s %p %p"):format(
    colocation and "colocation" or kind,
    kind ~= "health" and about or nil,
    OF_ONE_NODE[kind] and node
  )
end

---@param cell roost.Cell
---@param cause roost.Cause
---@param amount roost.Score
---@return roost.Term
local function new_term(cell, cause, amount)
  cause = cause.kind == "base" and amount == -INFINITY and UNUSABLE or cause
  local owner, node = cell.resource, cell.node
  return { key = key_of(cause, owner, node), cause = cause, amount = amount, own = amount, owner = owner, node = node }
end

--- Those of a cell's terms that make its score: an infinite one leaves the rest no part.
---@param terms roost.Term[]
---@param score roost.Score
---@return roost.Term[]
function journal.effective(terms, score)
  local infinite = math.abs(score) == INFINITY
    and list.filter(terms, function(term)
      return term.amount == score
    end)
  return infinite and infinite[1] and infinite or terms
end

--- Shares out what a change brought in among the terms of its source.
---@param plan roost.pacemaker.Plan
---@param change roost.Change
---@param amount roost.Score
---@param source roost.Cell
---@param depth integer
---@return roost.Term[]
local function inherited(plan, change, amount, source, depth)
  local score, is_parent = source.score or -INFINITY, change.cause.kind == "parent"
  if change.from and not plan.usable:has(source.node) then
    return { new_term(source, UNUSABLE, amount) }
  end
  local terms = journal.effective(journal.terms(plan, source, depth + 1), score)
  for i, term in ipairs(terms) do
    if is_parent then
      term.amount = term.amount < 0 and amount or 0
    elseif math.abs(term.amount) == INFINITY then
      term.amount = (i == 1 or math.abs(amount) == INFINITY) and amount or 0
    elseif score ~= 0 then
      term.amount = math.floor(term.amount * amount / score + 0.5)
    end
    term.colocation = term.colocation or journal.colocation(change.cause)
  end
  return terms
end

--- A cell's terms, in the order in which they came.
---@param plan roost.pacemaker.Plan
---@param cell roost.Cell
---@param depth? integer
---@return roost.Term[]
function journal.terms(plan, cell, depth)
  if not cell.score then
    return { new_term(cell, ABSENT, -INFINITY) }
  end
  local terms, before = {}, 0
  for _, change in ipairs(cell.changes) do
    local amount, source = change.amount, (depth or 0) < DEEPEST and journal.source(plan, change, cell.node)
    if change.replaces and change.from then -- a dependent may lower a clone's score, but not below 0
      amount = change.score - before
    elseif change.replaces and amount > -INFINITY then
      terms = {}
    end
    local more = source and inherited(plan, change, amount, source, depth or 0) or list.NONE
    more = more[1] and more or { new_term(cell, change.cause, amount) }
    table.move(more, 1, #more, #terms + 1, terms)
    before = change.score
  end
  return terms
end

return journal
