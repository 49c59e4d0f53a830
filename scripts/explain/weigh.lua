--- Which terms decided: those that close a node, and those that put one open node ahead of another.
local INFINITY = require("roost.core").INFINITY
local journal = require("roost.explain.journal")
local list = require("roost.list")
local phrases = require("roost.explain.phrases")
local words = require("roost.words")

local weigh = {}

local MOST_OUTWEIGHED, MOST_RIVALS = 3, 4

---@param plan roost.Plan
---@param cell roost.Cell
---@return boolean
function weigh.is_open(plan, cell)
  return (cell.score or -INFINITY) > -INFINITY and plan.usable:has(cell.node)
end

--- The terms that bring a cell below 0. Each ban would do so alone.
---@param plan roost.Plan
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
    return not term.is_hollow
  end)
  return telling[1] and telling or bars
end

---@param term roost.Term
---@return roost.Mention
local function new_mention(term)
  local mention = { term = term, nodes = {}, owners = { term.owner } }
  local worth = term.through and term.amount or term.own -- a parent's mere dislike may be a ban for its children
  if worth > -INFINITY then
    mention.amount = words.signed(worth)
  end
  return mention
end

--- Gathers the bars of some cells by cause.
---@param plan roost.Plan
---@param cells roost.Cell[]
---@return roost.Mention[]
function weigh.mentions(plan, cells)
  local mentions, by_key = {}, {}
  for _, cell in ipairs(cells) do
    for _, term in ipairs(weigh.bars(plan, cell)) do
      if not by_key[term.key] then
        by_key[term.key] = new_mention(term)
        mentions[#mentions + 1] = by_key[term.key]
      end
      local nodes = by_key[term.key].nodes
      if nodes[#nodes] ~= cell.node then
        nodes[#nodes + 1] = cell.node
      end
    end
  end
  return mentions
end

--- What a cell's score would be without its bans.
---@param plan roost.Plan
---@param cell roost.Cell
---@return number
local function unbarred(plan, cell)
  local sum = 0
  for _, term in ipairs(journal.terms(plan, cell)) do
    if term.amount > -INFINITY then
      sum = sum + term.amount
    end
  end
  return sum
end

--- Of the other nodes, those that are worth a word. A closed one is only if it would otherwise have had a chance.
---@param plan roost.Plan
---@param winner roost.Cell
---@param others roost.Cell[]
---@param home? roost.Node  where the resource runs now
---@return roost.Cell[] open  its home or else the best, and then a few that lost for causes of their own
---@return roost.Cell[] closed
function weigh.rivals(plan, winner, others, home)
  local open = list.filter(others, function(cell)
    return weigh.is_open(plan, cell) and cell.score <= winner.score
  end)
  list.sort(open, function(a, b)
    if a.node == home then
      return -1
    elseif b.node == home then
      return 1
    end
    return b.score - a.score
  end)
  local closed = list.filter(others, function(cell)
    return not weigh.is_open(plan, cell) and (not open[1] or cell.node == home or unbarred(plan, cell) >= winner.score)
  end)
  local told = { open[1] }
  for i = 2, math.min(#open, MOST_RIVALS) do
    if open[i].changes[1] and open[i].score < winner.score then
      told[#told + 1] = open[i]
    end
  end
  return told, closed
end

--- One cause on two nodes.
---@class roost.Balance
---@field amounts number[]
---@field terms roost.Term[]
---@field owners roost.Resource[]
---@field is_crowd boolean
---@field lead number  for the first node

--- Gives those of a cell's terms that are too many to tell one by one a key that they share.
---@alias roost.Crowding fun(cell: roost.Cell, terms: roost.Term[]): table<roost.Term, string>

---@param plan roost.Plan
---@param cells roost.Cell[]  two
---@param crowding? roost.Crowding
---@return roost.Balance[]  the weightiest first
local function balances(plan, cells, crowding)
  local found, by_key = {}, {}
  for side, cell in ipairs(cells) do
    local terms = journal.terms(plan, cell)
    local crowded = crowding and crowding(cell, terms) or list.NONE
    for _, term in ipairs(terms) do
      local key = crowded[term] or term.key
      if not by_key[key] then
        by_key[key] = { amounts = { 0, 0 }, terms = {}, owners = {}, is_crowd = key ~= term.key }
        found[#found + 1] = by_key[key]
      end
      local balance = by_key[key]
      balance.amounts[side] = math.max(math.min(balance.amounts[side] + term.amount, INFINITY), -INFINITY)
      balance.lead = balance.amounts[1] - balance.amounts[2]
      balance.terms[side] = balance.terms[side] or term
      if not list.find(balance.owners, term.owner) then
        table.insert(balance.owners, term.owner)
      end
    end
  end
  return list.sort(found, function(a, b)
    return math.abs(b.lead) - math.abs(a.lead)
  end)
end

--- A cause is told from the side on which it weighs more.
---@param scene roost.Scene
---@param balance roost.Balance
---@param cells roost.Cell[]
---@return roost.Clause
local function clause_of(scene, balance, cells)
  local amounts, side, other = balance.amounts, 1, 2
  if math.abs(amounts[1]) < math.abs(amounts[2]) then
    side, other = 2, 1
  end
  local amount = words.signed(amounts[side])
  if amounts[other] ~= 0 then
    amount = ("%s against %s on %s"):format(amount, words.signed(amounts[other]), cells[other].node.name)
  end
  return phrases.clause(scene, {
    term = balance.terms[side],
    nodes = { cells[side].node },
    seen = { cells[side].node, cells[other].node },
    owners = balance.owners,
    is_crowd = balance.is_crowd,
    amount = amount,
  })
end

--- The fewest balances that make up a deficit, and any that weigh as much as the last of those.
---@param all roost.Balance[]
---@param deficit number
---@return roost.Balance[]
local function making_up(all, deficit)
  local needed, last = {}, nil
  for _, balance in ipairs(all) do
    local is_behind = deficit >= 0 and last ~= INFINITY
    if balance.lead > 0 and (is_behind or balance.lead == last) then
      needed[#needed + 1] = balance
      deficit = deficit - balance.lead
      last = balance.lead
    end
  end
  return needed
end

--- The fewest causes that keep the winner ahead, and then those that they outweigh.
---@param scene roost.Scene
---@param winner roost.Cell
---@param loser roost.Cell
---@param crowding? roost.Crowding
---@return roost.Clause[] deciding
---@return roost.Clause[] outweighed
function weigh.contest(scene, winner, loser, crowding)
  local cells, outweighed, deficit = { winner, loser }, {}, 0
  local all = balances(scene.plan, cells, crowding)
  for _, balance in ipairs(all) do
    if balance.lead < 0 and (loser.score < INFINITY or balance.amounts[2] == INFINITY) then
      deficit = deficit - balance.lead
      if #outweighed < MOST_OUTWEIGHED then
        outweighed[#outweighed + 1] = { text = "against that, " .. clause_of(scene, balance, cells).text }
      end
    end
  end
  local deciding
  if loser.score < INFINITY then
    deciding = making_up(all, deficit)
  else
    deciding = list.filter(all, function(balance)
      return balance.amounts[1] == INFINITY
    end)
  end
  local clauses = list.map(deciding, function(balance)
    return clause_of(scene, balance, cells)
  end)
  return clauses, outweighed
end

--- "n1 leads n2 by 30 (180 against 150)"
---@param winner roost.Cell
---@param loser roost.Cell
---@param purpose? string  such as "for promotion"
---@return roost.Clause
function weigh.margin(winner, loser, purpose)
  local here, there, lead = winner.node.name, loser.node.name, winner.score - loser.score
  if lead == 0 then
    local text = words.join(" ", here, "and", there, "tie", purpose, "at", words.score(winner.score))
    return { text = words.join(", ", text, winner.score == INFINITY and "which absorbs all else") }
  end
  local text = words.join(" ", here, "leads", there, purpose, winner.score < INFINITY and "by " .. words.score(lead))
  return { text = ("%s (%s against %s)"):format(text, words.score(winner.score), words.score(loser.score)) }
end

return weigh
