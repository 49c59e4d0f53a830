--- The clause for a cause: in the profile's words if it has any, and else in words that suit every profile.
local INFINITY = require("roost.core").INFINITY
local capacity = require("roost.explain.capacity")
local causes = require("roost.explain.causes")
local list = require("roost.list")
local parts = require("roost.explain.parts")
local words = require("roost.words")

local phrases = {}

--- What is being explained.
---@class roost.Scene
---@field plan roost.Plan
---@field result roost.Result
---@field speaker roost.Resource  what "it" means

--- One cause, on all the nodes where it is to be mentioned.
---@class roost.Mention
---@field term roost.Term
---@field nodes roost.Node[]
---@field seen? roost.Node[]  the two that are being compared
---@field owners roost.Resource[]
---@field is_crowd? boolean  it stands for too many owners to tell one by one
---@field amount? string  what it is worth, unless it is a ban

--- "prefers n1", "avoids n1" or "is banned from n1".
---@param score roost.Score
---@param where string
---@return string
function phrases.leaning(score, where)
  if score == -INFINITY then
    return "is banned from " .. where
  elseif score < 0 then
    return "avoids " .. where
  end
  return "prefers " .. where
end

--- "it" for the speaker, and for the parts of a speaker that has some.
---@param speaker roost.Resource
---@param owner roost.Resource
---@return string
local function subject_of(speaker, owner)
  local holder = owner ---@type roost.Resource?
  while holder and holder ~= speaker do
    holder = holder.parent
  end
  return holder and "it" or owner.id
end

---@param scene roost.Scene
---@param mention roost.Mention
---@param subject string
---@param where string
---@return string
local function plain_text(scene, mention, subject, where)
  local plan, term, cause = scene.plan, mention.term, mention.term.cause
  if cause.kind == "unusable" then
    return where .. " cannot take resources"
  elseif cause.kind == "absent" then
    return ("%s has no score on %s"):format(subject, where)
  end
  local shortage = cause.kind == "capacity" and capacity.shortage(plan, cause, mention.nodes)
  if shortage and shortage.lacks[1] then
    return ("%s does not fit on %s: it needs %s, and %s"):format(subject, where, shortage.needs, shortage.room)
  end
  local cited = words.join(": ", mention.amount, causes.citation(plan, cause))
  return ("%s %s (%s)"):format(subject, phrases.leaning(term.own, where), cited)
end

---@param scene roost.Scene
---@param mention roost.Mention
---@return roost.Clause
function phrases.clause(scene, mention)
  local subject, where = subject_of(scene.speaker, mention.term.owner), words.names(mention.nodes)
  return parts.causes(scene.plan).clause(scene, mention, subject, where)
    or { text = plain_text(scene, mention, subject, where) }
end

---@param scene roost.Scene
---@param mentions roost.Mention[]
---@return roost.Clause[]
function phrases.clauses(scene, mentions)
  return list.map(mentions, function(mention)
    return phrases.clause(scene, mention)
  end)
end

return phrases
