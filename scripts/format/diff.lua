--- The differences between two plans, as text.
local core = require("roost.core")
local list = require("roost.list")
local sweep = require("roost.format.sweep")
local words = require("roost.words")

local diff = {}

local SIGNS = { from = "-", to = "+" }

---@class roost.Comparison: roost.Divergence
---@field from string  what the first side is called
---@field to string
---@field refusals { side: "from"|"to", reason: string }[]  of the sides whose scheduler would not read them
---@field quorum_losses (roost.QuorumLoss|{ side: "from"|"to" })[]
---@field unwatched { side: "from"|"to", reason: string }[]  the failures that only one side would not react to
---@field untested roost.Uncomparable[]
---@field unverified string[]  the resources whose masked values may hide a restart
---@field assumptions string[]  of both sides, in sentences
---@field passes boolean  the sides are shown to be alike
---@field failures? roost.FailureDifference[]
---@field sweep? roost.SweepVerdict  of the second side

---@param spots roost.Spot[]?
---@return string
local function places(spots)
  if not spots then
    return "not configured"
  elseif not spots[1] then
    return "stopped"
  end
  local names = {}
  for i, spot in ipairs(spots) do
    local is_plain = spot.role == "Started" or spot.role == "Unpromoted"
    names[i] = is_plain and spot.node or ("%s (%s)"):format(spot.node, spot.role:lower())
  end
  return table.concat(names, ", ")
end

---@param score roost.Score?
---@return string
local function score_text(score)
  return score and core.format_score(score) or "none"
end

---@param out string[]
---@param difference roost.Difference
local function add_resource(out, difference)
  local from, to = places(difference.from), places(difference.to)
  local move = from == to and " on both sides" or " -> " .. to
  out[#out + 1] = ("%s: %s%s"):format(difference.resource, from, move)
  for _, restart in ipairs(difference.restarts) do
    local line = ("  %s %s %ss on %s"):format(SIGNS[restart.side], difference.resource, restart.change, restart.node)
    out[#out + 1] = words.join(", ", line, restart.reason)
  end
  for _, score in ipairs(difference.scores) do
    local kind = score.kind == "promotion" and "promotion score" or "score"
    local change = score.from == score.to and " on both sides" or " -> " .. score_text(score.to)
    out[#out + 1] = ("  %s on %s: %s%s"):format(kind, score.node, score_text(score.from), change)
  end
  if difference.reason then
    out[#out + 1] = ("  %s %s"):format(SIGNS[difference.reason_side], difference.reason)
  end
end

---@param out string[]
---@param comparison roost.Comparison
local function add_resources(out, comparison)
  for _, difference in ipairs(comparison.resources) do
    add_resource(out, difference)
  end
  if comparison.untested[1] then
    out[#out + 1] = "Could not be compared:"
  end
  for _, doubt in ipairs(comparison.untested) do
    out[#out + 1] = "  " .. words.join(" ", SIGNS[doubt.side], ("%s: %s"):format(doubt.resource, doubt.reason))
  end
  if comparison.untested[1] and not comparison.resources[1] then
    out[#out + 1] = "Nothing else ends up in another place."
  elseif not comparison.resources[1] then
    out[#out + 1] = "Every resource ends up in the same place."
  end
end

---@param failure roost.Failure?
---@return string[]
local function loss_lines(failure)
  if not failure then
    return { "it is not there to fail" }
  end
  local lines = sweep.loss_lines(failure)
  return lines[1] and lines or { "nothing is lost" }
end

---@param out string[]
---@param match roost.FailureDifference
local function add_failure(out, match)
  local subject = sweep.subject(match.to or match.from --[[@as roost.Failure]])
  out[#out + 1] = ("Failure of %s:"):format(words.join(", ", subject, match.when))
  for _, line in ipairs(loss_lines(match.from)) do
    out[#out + 1] = "  - " .. line
  end
  for _, line in ipairs(loss_lines(match.to)) do
    out[#out + 1] = "  + " .. line
  end
end

---@param out string[]
---@param items { side: "from"|"to", reason: string }[]
local function add_sentences(out, items)
  for _, item in ipairs(items) do
    out[#out + 1] = ("%s %s."):format(SIGNS[item.side], item.reason:gsub("^%l", string.upper))
  end
end

---@param comparison roost.Comparison
---@return string
function diff.text(comparison)
  local out = { "- " .. comparison.from, "+ " .. comparison.to, "" }
  for _, refusal in ipairs(comparison.refusals) do
    out[#out + 1] = ("%s %s"):format(SIGNS[refusal.side], refusal.reason)
  end
  if comparison.refusals[1] then
    list.append(out, { "", "If that were mended:" })
  end
  for _, loss in ipairs(comparison.quorum_losses) do
    out[#out + 1] = ("%s %s"):format(SIGNS[loss.side], loss.text)
  end
  add_sentences(out, comparison.unwatched)
  if comparison.condition then
    out[#out + 1] = ("If %s:"):format(comparison.condition)
  end
  for _, side in ipairs(comparison.restless) do
    out[#out + 1] = SIGNS[side] .. " The cluster never settles, so only its first transition is compared."
  end
  for _, fencing in ipairs(comparison.fenced) do
    out[#out + 1] = ("%s The cluster fences %s."):format(SIGNS[fencing.side], fencing.node)
  end
  for _, stall in ipairs(comparison.stalls) do
    out[#out + 1] = ("%s The cluster is stuck: %s."):format(SIGNS[stall.side], stall.reason)
  end
  add_sentences(out, comparison.weakenings)
  add_resources(out, comparison)
  if comparison.unverified[1] then
    out[#out + 1] = ("Masked values may hide a restart of %s."):format(words.list(comparison.unverified))
  end
  if comparison.failures then
    out[#out + 1] = ""
    for _, match in ipairs(comparison.failures) do
      add_failure(out, match)
    end
    if not comparison.failures[1] then
      out[#out + 1] = "Every failure loses the same on both sides."
    end
  end
  if comparison.sweep and not comparison.sweep.passed then
    list.append(out, { "", "The second side does not pass a sweep. " .. comparison.sweep.conclusion })
    for _, trouble in ipairs(comparison.sweep.troubles) do
      out[#out + 1] = "  " .. trouble
    end
  end
  if comparison.passes then -- a pass is only as good as they are
    list.append(out, comparison.assumptions)
  end
  return table.concat(list.map(out, words.printable), "\n") .. "\n"
end

return diff
