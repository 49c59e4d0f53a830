--- An explanation as text, and as a table for JSON.
local list = require("roost.list")
local words = require("roost.words")

local explain = {}

---@class roost.Explanation
---@field resource string
---@field node? string
---@field answer string[]
---@field quorum_loss? roost.QuorumLoss
---@field unverified string[]  as in the result
---@field tables? roost.ScoreTable[]
---@field goal? roost.Goal
---@field suggestions? roost.Proposal[]
---@field withheld? string[]  why other changes are not suggested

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

---@param entry? { amount: roost.Score, replaces: boolean, saturated: boolean }
---@param is_part boolean
---@return string
local function entry_text(entry, is_part)
  if not entry then
    return "."
  end
  local text = entry.replaces and "=" .. words.score(entry.amount) or words.signed(entry.amount)
  if entry.saturated then
    text = text .. "*"
  end
  if is_part then
    return "(" .. text .. ")"
  end
  return text
end

--- Adds a row of texts for each line, and for its parts.
---@param rows string[][]
---@param lines roost.ScoreLine[]
---@param nodes string[]
---@param depth integer
local function add_rows(rows, lines, nodes, depth)
  for _, line in ipairs(lines) do
    local row = { ("  "):rep(depth) .. words.printable(line.cause) }
    for i, node in ipairs(nodes) do
      row[i + 1] = entry_text(line.entries[node], depth > 0)
    end
    rows[#rows + 1] = row
    add_rows(rows, line.parts, nodes, depth + 1)
  end
end

---@param score_table roost.ScoreTable
---@return string[][]
local function rows_of(score_table)
  local title = (score_table.kind == "promotion" and "Promotion of " or "Scores of ") .. score_table.resource
  local rows, total = { list.map(list.join({ title }, score_table.nodes), words.printable) }, { "score" }
  add_rows(rows, score_table.lines, score_table.nodes, 0)
  for i, node in ipairs(score_table.nodes) do
    local score = score_table.scores[node]
    total[i + 1] = score and words.score(score) or "absent"
  end
  rows[#rows + 1] = total
  for _, line in ipairs(score_table.later) do
    add_rows(rows, { { cause = "then " .. line.cause, entries = line.entries, parts = {} } }, score_table.nodes, 0)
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
    local stands_alone = #rows[1] - 1 <= FEW_NODES or column[1] == asked
    local key = stands_alone and i or table.concat(column, " ", 2)
    if not alike[key] then
      alike[key] = { column = column }
      columns[#columns + 1] = column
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
  local tables, noted = explanation.tables or list.NONE, {}
  for i = 1, math.min(#tables, MOST_TABLES) do
    local rows = rows_of(tables[i])
    write_table(out, rows, explanation.node)
    for _, row in ipairs(table.move(rows, 2, #rows, 1, {})) do
      for column = 2, #row do
        for _, note in ipairs(NOTES) do
          noted[note] = noted[note] or row[column]:find(note[1])
        end
      end
    end
  end
  local notes = list.map(NOTES, function(note)
    return noted[note] and note[2]
  end)
  if #tables > MOST_TABLES then
    local text = "%d more have scores of their own: ask for one, such as %s"
    notes[#notes + 1] = text:format(#tables - MOST_TABLES, tables[#tables].resource)
  end
  if notes[1] then
    out[#out + 1] = ""
    list.append(out, notes)
  end
end

---@param goal roost.Goal
---@return string
local function aim(goal)
  local verb = "start"
  if goal.promoted then
    verb = "promote"
  elseif goal.node then
    verb = "put"
  end
  return words.join(" on ", verb .. " " .. goal.id, goal.node)
end

---@param out string[]
---@param goal roost.Goal
---@param suggestions roost.Proposal[]
---@param withheld string[]
local function write_suggestions(out, goal, suggestions, withheld)
  out[#out + 1] = ""
  if withheld[1] and not suggestions[1] then
    out[#out + 1] = ("No safe change was found that would %s:"):format(words.printable(aim(goal)))
    for _, harm in ipairs(withheld) do
      out[#out + 1] = "  " .. words.printable(harm)
    end
    return
  elseif not suggestions[1] then
    out[#out + 1] = ("No small change was found that would %s."):format(words.printable(aim(goal)))
    return
  end
  out[#out + 1] = ("To %s (checked by planning again):"):format(words.printable(aim(goal)))
  for i, suggestion in ipairs(suggestions) do
    local lead = "  "
    if i > 1 then
      out[#out + 1] = ""
      lead = "  or "
    end
    for _, change in ipairs(suggestion.changes) do
      out[#out + 1] = lead .. words.printable(change.text)
      lead = "  and "
    end
    if suggestion.also then
      out[#out + 1] = words.printable(("  This also %s."):format(suggestion.also))
    end
    local last_line
    for _, command in ipairs(suggestion.commands) do
      local lines = command.lines or { command.line }
      if command.line == last_line then -- both shells leave it to the same tool
        lines = {}
      end
      last_line = command.line
      if lines[2] then
        out[#out + 1] = ("    with %s:"):format(command.tool)
      end
      for _, line in ipairs(lines) do
        out[#out + 1] = "      " .. line
      end
    end
  end
end

---@param explanation roost.Explanation
---@return string
function explain.text(explanation)
  local out = list.map(explanation.answer, words.printable)
  if explanation.quorum_loss then
    table.insert(out, words.printable(explanation.quorum_loss.text))
  end
  write_tables(out, explanation)
  if explanation.goal then
    write_suggestions(out, explanation.goal, explanation.suggestions, explanation.withheld)
  end
  return table.concat(out, "\n") .. "\n"
end

--- Adds each command under the name of its tool.
---@param document table
---@param commands roost.Command[]
---@return table
local function with_commands(document, commands)
  for _, command in ipairs(commands) do
    document[command.tool] = command.line
  end
  return document
end

---@param suggestion roost.Proposal
---@return table[]
local function changes_document(suggestion)
  return list.map(suggestion.changes, function(change)
    return with_commands({ change = change.text }, change.commands)
  end)
end

---@param suggestion roost.Proposal
---@return table
local function whole_document(suggestion)
  return with_commands({ side_effects = suggestion.side_effects, also = suggestion.also }, suggestion.commands)
end

---@param explanation roost.Explanation
---@return table
function explain.document(explanation)
  local json = require("roost.format.json")
  for _, score_table in ipairs(explanation.tables or list.NONE) do
    score_table.scores = json.object(score_table.scores)
  end
  return {
    resource = explanation.resource,
    node = explanation.node or json.null,
    answer = explanation.answer,
    quorum_loss = explanation.quorum_loss,
    unverified = explanation.unverified[1] and explanation.unverified,
    tables = explanation.tables,
    goal = explanation.goal and aim(explanation.goal),
    suggestions = explanation.suggestions and list.map(explanation.suggestions, changes_document),
    alternatives = explanation.suggestions and list.map(explanation.suggestions, whole_document),
    withheld = explanation.withheld,
  }
end

return explain
