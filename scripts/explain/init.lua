--- Says why, in the user's own ids, under any profile. Every function needs a plan that was made with the journal.
local causes = require("roost.explain.causes")
local expect = require("roost.expect")
local fault = require("roost.fault")
local journal = require("roost.explain.journal")
local list = require("roost.list")
local story = require("roost.explain.story")
local words = require("roost.words")

local explain = {}

local MOST_LINES, MOST_CLAUSES, SHORT_LINE, LONGEST_REASON = 12, 8, 120, 240

---@param plan roost.Plan
local function check_journal(plan)
  if not plan.journal then
    fault.raise("usage", "an explanation needs a plan that was made with journal = true")
  end
end

---@param result any
---@param owner string
local function check_result(result, owner)
  if type(result) ~= "table" or type(result.fates) ~= "table" then
    expect.refuse("the first argument of " .. owner, "what plan:outcome() gives", result)
  end
  check_journal(result.plan)
end

---@param finding roost.Finding
---@param most integer
---@return string[]
local function texts_of(finding, most)
  local texts = list.distinct(finding.clauses, function(clause)
    return words.printable(clause.text)
  end)
  if #texts <= most then
    return texts
  end
  local kept = table.move(texts, 1, most - 1, 1, {})
  kept[most] = ("and %d more causes"):format(#texts - most + 1)
  return kept
end

---@param finding roost.Finding
---@param most integer
---@return string
local function sentence(finding, most)
  return ("%s: %s"):format(words.printable(finding.claim), table.concat(texts_of(finding, most), "; "))
end

--- A chain that is too long keeps its beginning and its end, where the roots are.
---@param lines string[]
---@param skipped integer  how many steps are left out already
---@return string[]
local function abridged(lines, skipped)
  if #lines <= MOST_LINES then
    return lines
  end
  local head, tail = MOST_LINES // 2 - 1, MOST_LINES // 2
  local kept = table.move(lines, 1, head, 1, {})
  kept[head + 1] = ("(%d more steps)"):format(#lines + skipped - head - tail)
  return table.move(lines, #lines - tail + 1, #lines, head + 2, kept)
end

--- Why a resource of any kind is where it is, or is not on a node: at most 12 lines.
---@param result roost.Result
---@param resource string|roost.Resource
---@param node? string|roost.Node
---@return string[]
function explain.answer(result, resource, node)
  check_result(result, "explain.answer")
  if node ~= nil then
    node = result.plan:node(node)
  end
  resource = result.plan:resource(resource)
  local part = story.findings(result.plan)
  local questions = part.questions(result, resource, node)
  if part.preface then
    questions = list.join(part.preface(result, resource), questions)
  end
  local findings, skipped = story.outline(result, questions)
  local lines, spare = {}, MOST_LINES - #findings
  for _, finding in ipairs(findings) do
    local whole, texts = sentence(finding, MOST_CLAUSES), texts_of(finding, MOST_CLAUSES)
    if #texts > 1 and #whole > SHORT_LINE and #texts <= spare then
      spare = spare - #texts
      lines[#lines + 1] = words.printable(finding.claim) .. ":"
      for i, text in ipairs(texts) do
        local ending = i < #texts and ";" or "."
        lines[#lines + 1] = "  " .. text .. ending
      end
    else
      lines[#lines + 1] = whole .. "."
    end
  end
  return abridged(lines, skipped)
end

--- One line that says why a primitive is stopped, stuck, not promoted, or where it is.
---@param result roost.Result
---@param resource string|roost.Resource
---@return string
function explain.reason(result, resource)
  check_result(result, "explain.reason")
  resource = result.plan:resource(resource)
  if resource.kind ~= "primitive" then
    fault.raise("usage", ("explain.reason takes a primitive, and %s is a %s"):format(resource.id, resource.kind))
  end
  local findings = story.outline(result, { { "state", resource } })
  local parts = { table.concat(texts_of(findings[1], 4), "; ") }
  for i = 2, math.min(#findings, 4) do
    parts[i] = sentence(findings[i], 4)
  end
  if #findings > 4 or (#findings > 2 and #table.concat(parts) > LONGEST_REASON) then
    parts = { parts[1], "in the end " .. sentence(findings[#findings], 3) }
  end
  return table.concat(parts, "; ")
end

--- A change to a score, in words.
---@class roost.Entered
---@field text string  the same for one cause on every node
---@field kind string
---@field id? string  of the constraint or the failed operation
---@field amount roost.Score
---@field replaces boolean  the score became `amount`
---@field score roost.Score  the total so far
---@field saturated? boolean  an INFINITY kept the total from being the plain sum
---@field from? { resource: roost.Resource, node: roost.Node, mark: integer }  its source

--- The changes that made one score, oldest first.
---@param plan roost.Plan
---@param resource string|roost.Resource
---@param node string|roost.Node
---@param mark? integer  by default, the row as it was left
---@return roost.Entered[]
function explain.causes(plan, resource, node, mark)
  expect.plan(plan, "explain.causes")
  check_journal(plan)
  resource, node = plan:resource(resource), plan:node(node)
  if mark ~= nil and not pcall(plan.space.causes, plan.space, mark, node) then
    expect.refuse("the mark for explain.causes", "what row:mark() gives", mark)
  end
  local cell = journal.cell(plan, resource, node, mark or resource.row:mark())
  local entered, before = {}, 0
  local labels = causes.labels(plan, cell.changes)
  for i, change in ipairs(cell.changes) do
    entered[i] = {
      text = labels[i],
      kind = change.cause.kind,
      id = causes.id(plan, change.cause),
      amount = change.amount,
      replaces = change.replaces,
      score = change.score,
      saturated = journal.is_saturated(change, before) or nil,
    }
    local source = journal.source(plan, change, node)
    if source and source.mark then
      entered[i].from = { resource = source.resource, node = source.node, mark = source.mark }
    end
    before = change.score
  end
  return entered
end

return explain
