--- What Pacemaker adds to the weighing of scores: any score below 0 is a ban, and many dependents may stick at once.
local list = require("roost.list")
local phrases = require("roost.pacemaker.explain.phrases")
local weigh = require("roost.explain.weigh")

local weighing = {}

local MOST_STICKING = 3

--- The clauses for what closes some nodes.
---@param scene roost.pacemaker.Scene
---@param mentions roost.Mention[]
---@return roost.Clause[]
function weighing.bars(scene, mentions)
  local clauses, is_finite = {}, false
  for i, mention in ipairs(mentions) do
    if mention.term.cause.kind == "promotion-score" then
      mention.amount = nil -- its words give the attribute's value
    end
    clauses[i] = phrases.clause(scene, mention --[[@as roost.pacemaker.Mention]])
    is_finite = is_finite or mention.amount ~= nil
  end
  if is_finite then
    clauses[#clauses + 1] = { text = "any score below 0 rules a node out" }
  end
  return clauses
end

--- The stickiness of dependents, if there are too many to tell one by one.
---@param cell roost.pacemaker.Cell
---@param terms roost.pacemaker.Term[]
---@return table<roost.Term, string>
local function crowding(cell, terms)
  local sticking = list.filter(terms, function(term)
    return term.cause.kind == "stickiness" and term.owner.top ~= cell.resource.top and term.amount > 0
  end)
  local distinct = list.distinct(sticking, function(term)
    return term.key
  end)
  local keys = {}
  if #distinct > MOST_STICKING then
    for _, term in ipairs(sticking) do
      keys[term] = ("crowd %d %s"):format(term.owner.definition.stickiness, cell.node.name)
    end
  end
  return keys
end

---@param scene roost.pacemaker.Scene
---@param winner roost.Cell
---@param loser roost.Cell
---@return roost.Clause[] deciding
---@return roost.Clause[] outweighed
function weighing.contest(scene, winner, loser)
  return weigh.contest(scene, winner, loser, crowding)
end

return weighing
