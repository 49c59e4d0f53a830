--- Whom a clause is about: the resource that was asked about, a fellow member, or one that is colocated with it.
local INFINITY = require("roost.core").INFINITY
local cite = require("roost.pacemaker.explain.cite")
local labels = require("roost.pacemaker.explain.labels")
local list = require("roost.list")
local outermost = require("roost.resource").outermost
local words = require("roost.words")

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

--- "it", but a member of a group goes by its name unless it is the speaker.
---@param scene roost.pacemaker.Scene
---@param resource roost.pacemaker.Resource
---@return string
function subjects.member_or_it(scene, resource)
  if resource ~= scene.speaker and resource.parent and resource.parent.kind == "group" then
    return resource.name
  end
  return "it"
end

--- "must run with", and the like.
---@param colocation roost.Colocation
---@param verb? string
---@return string
function subjects.bond(colocation, verb)
  local mood = "would rather"
  if colocation.score == INFINITY then
    mood = "must"
  elseif colocation.score == -INFINITY then
    mood = "must not"
  elseif colocation.score < 0 then
    mood = "would rather not"
  end
  return ("%s %s with"):format(mood, verb or "run")
end

---@param owner roost.pacemaker.Resource
---@param through roost.Colocation[]
---@param speaker roost.pacemaker.Resource
---@return string
---@return roost.Colocation[]
local function colocated(owner, through, speaker)
  local chain = list.filter(list.distinct(through), function(colocation) -- not those that a group or a bundle implies
    return colocation.element or outermost(colocation.primary) ~= outermost(colocation.dependent)
  end)
  local first = chain[1]
  if not first then
    return ("%s, with which it is colocated,"):format(owner.name), chain
  elseif chain[2] or outermost(first.primary) ~= outermost(speaker) then
    local ids = words.list(list.distinct(chain, cite.colocation))
    return ("%s, which is tied to it (%s),"):format(owner.name, ids), chain
  end
  local which = "which"
  if owner.top.kind == "group" and owner ~= first.dependent then
    which = "whose group " .. owner.top.name
  end
  return ("%s, %s %s it (%s),"):format(owner.name, which, subjects.bond(first), cite.colocation(first)), chain
end

--- Whose cause a term is. What a primary does to a score is its dependent's.
---@param term roost.pacemaker.Term
---@return roost.pacemaker.Resource
local function owner_of(term)
  local colocation = labels.colocation(term.cause)
  if colocation and term.cause.kind ~= "dependent" then
    return colocation.dependent
  end
  return term.cause.resource or term.owner
end

--- The subject for a term, and the colocations through which it counts.
---@param scene roost.pacemaker.Scene
---@param term roost.pacemaker.Term
---@param owner? roost.pacemaker.Resource  if it is not the term's own
---@return string
---@return roost.Colocation[]
function subjects.of(scene, term, owner)
  local speaker = scene.speaker
  owner = owner or owner_of(term)
  if outermost(owner) ~= outermost(speaker) and term.through then
    return colocated(owner, term.through, speaker)
  elseif owner.kind == "group" and speaker.kind == "primitive" and not owner.parent then
    return "its group " .. owner.name, list.NONE
  elseif subjects.contains(owner, speaker) or not (owner.parent and owner.parent.kind == "group") then
    return scene.pronoun or "it", list.NONE
  elseif speaker.kind == "primitive" and speaker.top == owner.top then
    return ("%s, also in group %s,"):format(owner.name, owner.parent.name), list.NONE
  end
  return owner.name, list.NONE
end

return subjects
