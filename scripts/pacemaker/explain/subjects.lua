--- Whom a clause is about: the resource that was asked about, a fellow member, or one that is colocated with it.
local INFINITY = require("roost.core").INFINITY
local cite = require("roost.pacemaker.explain.cite")
local journal = require("roost.explain.journal")
local list = require("roost.list")
local outermost = require("roost.resource").outermost
local words = require("roost.explain.words")

local subjects = {}

---@param outer roost.pacemaker.Resource
---@param resource roost.pacemaker.Resource|false|nil
---@return boolean
function subjects.contains(outer, resource)
  while resource and resource.definition ~= outer.definition do
    resource = resource.parent
  end
  return resource and true or false
end

--- For each plan, the colocations of each top-level resource as a dependent.
local outgoing = setmetatable({}, { __mode = "k" })

---@param plan roost.pacemaker.Plan
---@param dependent roost.pacemaker.Resource
---@return roost.Colocation[]
local function colocations_from(plan, dependent)
  if not outgoing[plan] then
    outgoing[plan] = {}
    for _, colocation in ipairs(plan.constraints.colocations) do
      local index, top = outgoing[plan], outermost(colocation.dependent)
      index[top] = index[top] or {}
      table.insert(index[top], colocation)
    end
  end
  return outgoing[plan][dependent] or list.NONE
end

--- The shortest chain of colocations from one top-level resource to another. The journal has only its first link.
---@param plan roost.pacemaker.Plan
---@param first roost.Colocation
---@param goal roost.pacemaker.Resource
---@return roost.Colocation[]
local function route(plan, first, goal)
  local queue, arrival = { outermost(first.primary) }, { [outermost(first.primary)] = first }
  for _, top in ipairs(queue) do
    for _, colocation in ipairs(not arrival[goal] and colocations_from(plan, top) or list.NONE) do
      local primary = outermost(colocation.primary)
      if not arrival[primary] then
        queue[#queue + 1], arrival[primary] = primary, colocation
      end
    end
  end
  local chain = { arrival[goal] or first }
  while chain[1] ~= first do
    table.insert(chain, 1, arrival[outermost(chain[1].dependent)])
  end
  return list.filter(chain, function(colocation)
    return colocation.element or outermost(colocation.primary) ~= outermost(colocation.dependent)
  end)
end

--- "must run with", and the like.
---@param colocation roost.Colocation
---@param verb? string
---@return string
function subjects.bond(colocation, verb)
  local mood = colocation.score == INFINITY and "must"
    or colocation.score == -INFINITY and "must not"
    or colocation.score < 0 and "would rather not"
    or "would rather"
  return ("%s %s with"):format(mood, verb or "run")
end

---@param plan roost.pacemaker.Plan
---@param owner roost.pacemaker.Resource
---@param colocation roost.Colocation
---@param speaker roost.pacemaker.Resource
---@return string
---@return roost.Colocation[]
local function colocated(plan, owner, colocation, speaker)
  local chain = route(plan, colocation, outermost(speaker))
  local first = chain[1] or colocation
  if not chain[1] then
    return ("%s, with which it is colocated,"):format(owner.name), chain
  elseif chain[2] or outermost(first.primary) ~= outermost(speaker) then
    return ("%s, which is tied to it (%s),"):format(owner.name, words.list(words.distinct(chain, cite.colocation))),
      chain
  end
  local which = owner.top.kind == "group" and owner ~= first.dependent and "whose group " .. owner.top.name or "which"
  return ("%s, %s %s it (%s),"):format(owner.name, which, subjects.bond(first), cite.colocation(first)), chain
end

--- The subject for a term, and the colocations through which it counts.
---@param scene roost.Scene
---@param term roost.Term
---@param owner? roost.pacemaker.Resource  if it is not the term's own
---@return string
---@return roost.Colocation[]
function subjects.of(scene, term, owner)
  local speaker, cause, colocation = scene.speaker, term.cause, journal.colocation(term.cause)
  owner = owner or colocation and cause.kind ~= "dependent" and colocation.dependent or cause.resource or term.owner
  if outermost(owner) ~= outermost(speaker) and term.colocation then
    return colocated(scene.plan, owner, term.colocation, speaker)
  elseif owner.kind == "group" and speaker.kind == "primitive" and not owner.parent then
    return "its group " .. owner.name, list.NONE
  elseif subjects.contains(owner, speaker) or not (owner.parent and owner.parent.kind == "group") then
    return scene.pronoun or "it", list.NONE
  end
  local is_fellow = speaker.kind == "primitive" and speaker.top == owner.top
  return is_fellow and ("%s, also in group %s,"):format(owner.name, owner.parent.name) or owner.name, list.NONE
end

return subjects
