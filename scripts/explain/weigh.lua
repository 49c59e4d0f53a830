--- Which terms decided: those that close a node, and those that put one open node ahead of another.
local INFINITY = require("roost.core").INFINITY
local STOPPED = require("roost.pacemaker.roles").STOPPED
local journal = require("roost.explain.journal")
local list = require("roost.list")
local phrases = require("roost.pacemaker.explain.phrases")
local words = require("roost.explain.words")

local weigh = {}

local MOST_OUTWEIGHED, MOST_STICKING = 3, 3

--- Whether a ban only repeats that an earlier attempt found no node.
---@param term roost.Term
---@return boolean
function weigh.is_hollow(term)
  local cause = term.cause
  return cause.kind == "stopped"
    and not (cause.detail or cause.resource.definition.target_role == STOPPED or cause.resource.orphan)
end

--- The terms that close a cell's node. Each ban would do so alone.
---@param plan roost.pacemaker.Plan
---@param cell roost.Cell
---@return roost.Term[]
function weigh.bars(plan, cell)
  if cell.score and cell.score >= 0 then
    return list.NONE
  end
  local bars = list.filter(journal.effective(journal.terms(plan, cell), cell.score or -INFINITY), function(term)
    return term.amount < 0 and term.cause.kind ~= "unusable"
  end)
  local telling = list.filter(bars, function(term)
    return not weigh.is_hollow(term)
  end)
  return telling[1] and telling or bars
end

--- Gathers the bars of some cells by cause.
---@param plan roost.pacemaker.Plan
---@param cells roost.Cell[]
---@return roost.Mention[]
function weigh.mentions(plan, cells)
  local mentions, by_key = {}, {}
  for _, cell in ipairs(cells) do
    for _, term in ipairs(weigh.bars(plan, cell)) do
      if not by_key[term.key] then
        local worth = term.colocation and term.amount or term.own -- a clone's dislike is a ban for its instances
        local amount = worth > -INFINITY and term.cause.kind ~= "promotion-score" and words.signed(worth)
        by_key[term.key] = { term = term, nodes = {}, owners = { term.owner }, amount = amount or nil }
        mentions[#mentions + 1] = by_key[term.key]
      end
      local nodes = by_key[term.key].nodes
      nodes[#nodes + 1] = nodes[#nodes] ~= cell.node and cell.node or nil
    end
  end
  return mentions
end

---@param scene roost.Scene
---@param mentions roost.Mention[]
---@return roost.Clause[]
function weigh.clauses(scene, mentions)
  local clauses, is_finite = {}, false
  for i, mention in ipairs(mentions) do
    clauses[i], is_finite = phrases.clause(scene, mention), is_finite or mention.amount ~= nil
  end
  clauses[#clauses + 1] = is_finite and { text = "any score below 0 rules a node out" } or nil
  return clauses
end

--- What a cell's score would be without its bans.
---@param plan roost.pacemaker.Plan
---@param cell roost.Cell
---@return number
function weigh.unbarred(plan, cell)
  local sum = 0
  for _, term in ipairs(journal.terms(plan, cell)) do
    sum = sum + (term.amount > -INFINITY and term.amount or 0)
  end
  return sum
end

--- One cause on two nodes.
---@class roost.Balance
---@field amounts number[]
---@field terms roost.Term[]
---@field owners roost.pacemaker.Resource[]
---@field is_crowd boolean
---@field lead number  for the first node

--- The stickiness of dependents, if there are too many to tell one by one.
---@param cell roost.Cell
---@param terms roost.Term[]
---@return table<roost.Term, string>  the key that each shares with its like
local function crowd(cell, terms)
  local keys = {}
  local distinct = words.distinct(terms, function(term)
    if term.cause.kind == "stickiness" and term.owner.top ~= cell.resource.top and term.amount > 0 then
      keys[term] = ("crowd %d %s"):format(term.owner.definition.stickiness, cell.node.name)
      return term.key
    end
  end)
  return #distinct > MOST_STICKING and keys or list.NONE
end

---@param plan roost.pacemaker.Plan
---@param cells roost.Cell[]  two
---@return roost.Balance[]  the weightiest first
local function balances(plan, cells)
  local found, by_key = {}, {}
  for side, cell in ipairs(cells) do
    local terms = journal.terms(plan, cell)
    local crowded = crowd(cell, terms)
    for _, term in ipairs(terms) do
      local key = crowded[term] or term.key
      if not by_key[key] then
        by_key[key] = { amounts = { 0, 0 }, terms = {}, owners = {}, is_crowd = key ~= term.key }
        found[#found + 1] = by_key[key]
      end
      local balance = by_key[key]
      balance.amounts[side] = math.max(math.min(balance.amounts[side] + term.amount, INFINITY), -INFINITY)
      balance.terms[side], balance.lead = balance.terms[side] or term, balance.amounts[1] - balance.amounts[2]
      balance.owners[#balance.owners + 1] = not list.find(balance.owners, term.owner) and term.owner or nil
    end
  end
  return list.sort(found, function(a, b)
    return math.abs(b.lead) - math.abs(a.lead)
  end)
end

---@param scene roost.Scene
---@param balance roost.Balance
---@param cells roost.Cell[]
---@return roost.Clause
local function clause_of(scene, balance, cells)
  local amounts = balance.amounts
  local side = math.abs(amounts[1]) >= math.abs(amounts[2]) and 1 or 2
  local other = amounts[3 - side] ~= 0
    and ("%s on %s"):format(words.signed(amounts[3 - side]), cells[3 - side].node.name)
  return phrases.clause(scene, {
    term = balance.terms[side],
    nodes = { cells[side].node },
    seen = { cells[side].node, cells[3 - side].node },
    owners = balance.owners,
    subject = balance.is_crowd and "what is colocated with it" or nil,
    amount = words.join(" against ", words.signed(amounts[side]), other),
  })
end

--- The fewest causes that keep the winner ahead, and then those that they outweigh.
---@param scene roost.Scene
---@param winner roost.Cell
---@param loser roost.Cell
---@return roost.Clause[] deciding
---@return roost.Clause[] outweighed
function weigh.contest(scene, winner, loser)
  local cells, deciding, outweighed, deficit = { winner, loser }, {}, {}, 0
  local all = balances(scene.plan, cells)
  for _, balance in ipairs(all) do
    if balance.lead < 0 and (loser.score < INFINITY or balance.amounts[2] == INFINITY) then
      deficit = deficit - balance.lead
      outweighed[#outweighed + 1] = #outweighed < MOST_OUTWEIGHED and clause_of(scene, balance, cells) or nil
    end
  end
  local last
  for _, balance in ipairs(all) do
    local is_needed = balance.lead > 0 and (last ~= INFINITY and deficit >= 0 or balance.lead == last)
    if loser.score < INFINITY and is_needed or loser.score == INFINITY and balance.amounts[1] == INFINITY then
      deciding[#deciding + 1], deficit, last = clause_of(scene, balance, cells), deficit - balance.lead, balance.lead
    end
  end
  for _, clause in ipairs(outweighed) do
    clause.text, clause.next, clause.remedies = "against that, " .. clause.text, nil, nil
  end
  return deciding, outweighed
end

--- "n1 leads n2 by 30 (180 against 150)"
---@param winner roost.Cell
---@param loser roost.Cell
---@param noun? string
---@return roost.Clause
function weigh.margin(winner, loser, noun)
  local here, there, lead = winner.node.name, loser.node.name, winner.score - loser.score
  if lead == 0 then
    local absorbed = winner.score == INFINITY and ", which absorbs all else" or ""
    return { text = ("%s and %s tie%s at %s%s"):format(here, there, noun or "", words.score(winner.score), absorbed) }
  end
  local by = winner.score < INFINITY and " by " .. words.score(lead) or ""
  local text = "%s leads %s%s%s (%s against %s)"
  return { text = text:format(here, there, noun or "", by, words.score(winner.score), words.score(loser.score)) }
end

return weigh
