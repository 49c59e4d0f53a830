--- The answers of `place`, as text.
local columns = require("roost.format.columns")
local list = require("roost.list")
local words = require("roost.words")

local place = {}

local RED, GREEN, YELLOW = "31", "32", "33"
local COLOURS = { fence = RED, stop = RED, demote = RED, start = GREEN, promote = GREEN, unfence = GREEN }
local CHANGES = { "stop", "demote", "move", "migrate", "recover", "restart", "reload", "start", "promote" }

--- A name, with whatever is unusual about a copy in brackets.
---@param name string
---@param copy roost.NamedCopy|roost.HeldCopy
---@return string
local function with_notes(name, copy)
  local notes = {}
  if copy.unknown then
    table.insert(notes, "state unknown")
  elseif copy.role ~= "Started" then
    table.insert(notes, copy.role)
  end
  if copy.unmanaged then
    table.insert(notes, "unmanaged")
  end
  return notes[1] and ("%s (%s)"):format(name, table.concat(notes, "; ")) or name
end

---@param copies (roost.NamedCopy|roost.HeldCopy)[]
---@param key "node"|"id"  what to call each
---@return string
local function listed(copies, key)
  local names = list.map(copies, function(copy)
    return with_notes(copy[key], copy)
  end)
  return table.concat(names, ", ")
end

---@param entry roost.SummaryChange
---@return string
local function change_text(entry)
  local before, after = listed(entry.before, "node"), listed(entry.after, "node")
  local text = before .. " -> " .. after
  if after == "" then
    text = "on " .. before
  elseif before == "" or before == after then
    text = "on " .. after
  end
  return entry.why and text .. ", " .. entry.why or text
end

---@param summary roost.Summary
---@return roost.TableRow[]
local function change_rows(summary)
  local rows = {}
  local function add(change, name, text)
    table.insert(rows, { change, name, text, colour = COLOURS[change] or YELLOW })
  end
  for _, fencing in ipairs(summary.fenced) do
    add("fence", fencing.node, table.concat({ fencing.action, fencing.why }, ": "))
  end
  for _, node in ipairs(summary.unfenced) do
    add("unfence", node, "")
  end
  for _, change in ipairs(CHANGES) do
    for _, entry in ipairs(summary.changes) do
      if entry.change == change then
        add(change, entry.id, change_text(entry))
      end
    end
  end
  return rows
end

--- Instances that are held back for the same reason share a row.
---@param summary roost.Summary
---@return roost.TableRow[]
local function held_back_rows(summary)
  local rows, alike = {}, {}
  for _, entry in ipairs(summary.held_back) do
    local reason = entry.reason or ""
    local key = table.concat({ entry.state, entry.name, reason }, "\0")
    local row = alike[key]
    if row then
      row.count = row.count + 1
      row[2] = ("%s (%d instances)"):format(entry.name, row.count)
    else
      alike[key] = { entry.state, entry.id, reason, colour = entry.state == "unpromoted" and YELLOW or RED, count = 1 }
      table.insert(rows, alike[key])
    end
  end
  return rows
end

---@param summary roost.Summary
---@return roost.TableRow[]
local function node_rows(summary)
  return list.map(summary.nodes, function(node)
    local copies = listed(node.copies, "id")
    if node.state == "online" then
      return { node.name, copies }
    end
    return { ("%s (%s)"):format(node.name, node.state), copies, colour = YELLOW }
  end)
end

--- The changes, then what does not run as it should, then each node.
---@param summary roost.Summary
---@param style? roost.Style
---@return string
function place.text(summary, style)
  style = style or {}
  local changes = change_rows(summary)
  local sections = { "Nothing changes.\n" }
  if changes[1] then
    sections[1] = columns.text(style, "Changes", changes)
  elseif summary.unverified[1] then
    sections[1] = "Nothing is known to change, but masked values may hide a restart.\n"
  elseif summary.under_way[1] then
    sections[1] = "Nothing else changes.\n"
  end
  if summary.under_way[1] then
    local rows = list.map(summary.under_way, function(entry)
      return { entry.action, entry.id, entry.text, colour = YELLOW }
    end)
    table.insert(sections, 1, columns.text(style, "Under way, and taken to succeed", rows))
  end
  if summary.cut_off then
    local row = { "alive", summary.cut_off.text, colour = summary.cut_off.is_harmful and RED or YELLOW }
    table.insert(sections, 1, columns.text(style, "Not fenced", { row }))
  end
  if summary.doubles[1] then
    local rows = list.map(summary.doubles, function(double)
      return { "twice", double.text, colour = RED }
    end)
    table.insert(sections, 1, columns.text(style, "Runs twice", rows))
  end
  if summary.quorum_loss then
    table.insert(sections, 1, words.printable(summary.quorum_loss.text) .. "\n")
  end
  if summary.stalls[1] then
    local rows = list.map(summary.stalls, function(stall)
      return { "stall", stall, colour = RED }
    end)
    table.insert(sections, columns.text(style, "Never finishes", rows))
  end
  if summary.unwell[1] then
    local rows = list.map(summary.unwell, function(entry)
      return { entry.state, entry.id, words.join(": ", "on " .. entry.node, entry.last), colour = YELLOW }
    end)
    table.insert(sections, columns.text(style, "Unwell, but counted as running", rows))
  end
  if summary.held_back[1] then
    table.insert(sections, columns.text(style, "Held back", held_back_rows(summary)))
  end
  if summary.nodes[1] then
    table.insert(sections, columns.text(style, "Nodes", node_rows(summary), true))
  end
  return table.concat(sections, "\n")
end

--- A line `RESOURCE NODE ROLE` for each active copy, which is easy to compare.
---@param state roost.SimulatedState
---@return string
function place.simulated_text(state)
  local lines = {}
  for _, entry in ipairs(state.resources) do
    for _, node in ipairs(entry.nodes) do
      table.insert(lines, words.printable(("%s %s %s"):format(entry.id, node, entry.role)) .. "\n")
    end
  end
  return table.concat(lines)
end

return place
