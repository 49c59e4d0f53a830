--- An explanation as text, and as a table for JSON.
local list = require("roost.list")
local words = require("roost.explain.words")

local explain = {}

---@class roost.Explanation
---@field resource string
---@field node? string
---@field answer string[]
---@field ledgers? roost.Ledger[]
---@field goal? roost.Goal
---@field suggestions? roost.Remedy[][]

local WIDTH, MOST_TABLES, FEW_NODES = 120, 8, 6

local NOTES = {
  {
    "%*$",
    "* an INFINITY is involved, so the sum is not the plain one: -INFINITY beats all, and INFINITY all the rest",
  },
  { "^=", "= replaces the score so far" },
  { "^%(", "( ) the making of the score that the line above was taken from; not added again" },
  { "^absent$", "absent: no constraint lets it onto the node" },
}

--- Adds a row of texts for each line, and for its parts.
---@param rows string[][]
---@param lines roost.LedgerLine[]
---@param nodes string[]
---@param depth integer
local function add_rows(rows, lines, nodes, depth)
  for _, line in ipairs(lines) do
    local row = { ("  "):rep(depth) .. line.cause:gsub("%c", " ") }
    for i, node in ipairs(nodes) do
      local entry = line.entries[node]
      local text = entry and (entry.replaces and "=" .. words.score(entry.amount) or words.signed(entry.amount))
      text = text and text .. (entry.saturated and "*" or "")
      row[i + 1] = not text and "." or depth > 0 and "(" .. text .. ")" or text
    end
    rows[#rows + 1] = row
    add_rows(rows, line.parts, nodes, depth + 1)
  end
end

---@param ledger roost.Ledger
---@return string[][]
local function rows_of(ledger)
  local title = (ledger.kind == "promotion" and "Promotion of " or "Scores of ") .. ledger.resource
  local rows, total = { list.join({ title }, ledger.nodes) }, { "score" }
  add_rows(rows, ledger.lines, ledger.nodes, 0)
  for i, node in ipairs(ledger.nodes) do
    total[i + 1] = ledger.scores[node] and words.score(ledger.scores[node]) or "absent"
  end
  rows[#rows + 1] = total
  for _, line in ipairs(ledger.later) do
    add_rows(rows, { { cause = "then " .. line.cause, entries = line.entries, parts = {} } }, ledger.nodes, 0)
  end
  return rows
end

--- The columns after the first. In a large cluster, nodes that are alike share one.
---@param rows string[][]
---@param asked? string
---@return string[][]
local function columns_of(rows, asked)
  local columns, alike = {}, {}
  for i = 2, #rows[1] do
    local column = {}
    for j, row in ipairs(rows) do
      column[j] = row[i]
    end
    local key = (#rows[1] - 1 <= FEW_NODES or column[1] == asked) and i or table.concat(column, " ", 2)
    if not alike[key] then
      columns[#columns + 1], alike[key] = column, { column = column }
    end
    table.insert(alike[key], column[1])
    alike[key].column[1] = words.list(alike[key], 2)
  end
  return columns
end

---@param texts string[]
---@return integer
local function widest(texts)
  local width = 0
  for _, text in ipairs(texts) do
    width = math.max(width, utf8.len(text) or #text)
  end
  return width
end

--- Writes one table, in several blocks if it is too wide.
---@param out string[]
---@param rows string[][]
---@param asked? string
local function write_table(out, rows, asked)
  local labels, block, used = {}, {}, math.huge
  for i, row in ipairs(rows) do
    labels[i] = (i > 1 and "  " or "") .. row[1]
  end
  local margin = widest(labels)
  for _, column in ipairs(columns_of(rows, asked)) do
    local width = widest(column) + 2
    if used + width > math.max(WIDTH, margin + WIDTH // 2) then
      out[#out + 1] = ""
      for i, label in ipairs(labels) do
        out[#out + 1] = label .. (" "):rep(margin - widest({ label }))
        block[i] = #out
      end
      used = margin
    end
    for i, text in ipairs(column) do
      out[block[i]] = out[block[i]] .. (" "):rep(width - widest({ text })) .. text
    end
    used = used + width
  end
end

---@param out string[]
---@param explanation roost.Explanation
local function write_tables(out, explanation)
  local ledgers, noted = explanation.ledgers or list.NONE, {}
  for i = 1, math.min(#ledgers, MOST_TABLES) do
    local rows = rows_of(ledgers[i])
    write_table(out, rows, explanation.node)
    for _, row in ipairs(table.move(rows, 2, #rows, 1, {})) do
      for column = 2, #row do
        for _, note in ipairs(NOTES) do
          noted[note] = noted[note] or row[column]:find(note[1])
        end
      end
    end
  end
  local notes = words.distinct(NOTES, function(note)
    return noted[note] and note[2] or nil
  end)
  local rest = #ledgers - MOST_TABLES
  notes[#notes + 1] = rest > 0
      and ("%d more have scores of their own: ask for one, such as %s"):format(rest, ledgers[#ledgers].resource)
    or nil
  table.move(list.join({ notes[1] and "" }, notes), 1, #notes + 1, #out + 1, out)
end

---@param goal roost.Goal
---@return string
local function aim(goal)
  local verb = goal.promoted and "promote" or goal.node and "put" or "start"
  return words.join(" on ", verb .. " " .. goal.id, goal.node)
end

---@param out string[]
---@param goal roost.Goal
---@param suggestions roost.Remedy[][]
local function write_suggestions(out, goal, suggestions)
  out[#out + 1] = ""
  out[#out + 1] = not suggestions[1] and ("No small change was found that would %s."):format(aim(goal))
    or ("To %s (checked by planning again):"):format(aim(goal))
  for i, changes in ipairs(suggestions) do
    for j, change in ipairs(changes) do
      out[#out + 1] = ("  %s%s"):format(j > 1 and "and " or i > 1 and "or " or "", change.text)
      out[#out + 1] = "      " .. change.pcs
      out[#out + 1] = "      " .. change.crm
    end
    out[#out + 1] = suggestions[i + 1] and "" or nil
  end
end

---@param explanation roost.Explanation
---@return string
function explain.text(explanation)
  local out = list.join(explanation.answer, {})
  write_tables(out, explanation)
  if explanation.goal then
    write_suggestions(out, explanation.goal, explanation.suggestions)
  end
  return table.concat(out, "\n") .. "\n"
end

---@param explanation roost.Explanation
---@return table
function explain.document(explanation)
  local json = require("roost.format.json")
  for _, ledger in ipairs(explanation.ledgers or list.NONE) do
    ledger.scores = json.object(ledger.scores)
  end
  return {
    resource = explanation.resource,
    node = explanation.node or json.null,
    answer = explanation.answer,
    tables = explanation.ledgers,
    goal = explanation.goal and aim(explanation.goal),
    suggestions = explanation.suggestions and words.distinct(explanation.suggestions, function(changes)
      return words.distinct(changes, function(change)
        return { change = change.text, pcs = change.pcs, crm = change.crm }
      end)
    end),
  }
end

return explain
