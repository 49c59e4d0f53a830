--- The outcome for a person: the changes, then what does not run as it should, then each node.
local NONE = require("roost.list").NONE

local RED, GREEN, YELLOW, BOLD = "31", "32", "33", "1"
local COLOURS = { fence = RED, stop = RED, demote = RED, start = GREEN, promote = GREEN, unfence = GREEN }
local CHANGES = { "stop", "demote", "move", "migrate", "recover", "restart", "start", "promote" }
local DEFAULT_WIDTH, WIDEST_COLUMN, NARROWEST_TEXT = 120, 40, 30

--- Cells, of which the last may be wrapped. The colour is that of the first.
---@class roost.TableRow
---@field colour? string
---@field [integer] string

---@param text string
---@return integer
local function length(text)
  return utf8.len(text) or #text
end

--- Breaks a text between words, or only after its commas if it is a list.
---@param text string
---@param room integer
---@param is_list boolean?
---@return string[]
local function wrap(text, room, is_list)
  local lines, line = {}, ""
  for word in text:gmatch(is_list and "[^ ][^,]*,?" or "[^ ]+") do
    if line ~= "" and length(line) + 1 + length(word) > room then
      lines[#lines + 1], line = line, ""
    end
    line = line == "" and word or line .. " " .. word
  end
  lines[#lines + 1] = line
  return lines
end

---@param style roost.PlaceStyle
---@param colour string?
---@param text string
---@return string
local function paint(style, colour, text)
  return style.colour and colour and ("\27[%sm%s\27[0m"):format(colour, text) or text
end

---@param style roost.PlaceStyle
---@param heading string
---@param rows roost.TableRow[]
---@param has_lists? boolean
---@return string
local function section(style, heading, rows, has_lists)
  local lines, widths, indent = { paint(style, BOLD, heading) }, {}, 2
  for column = 1, #rows[1] - 1 do
    widths[column] = 0
    for _, row in ipairs(rows) do
      widths[column] = math.max(widths[column], math.min(length(row[column]), WIDEST_COLUMN))
    end
    indent = indent + widths[column] + 2
  end
  local room = math.max((style.width or DEFAULT_WIDTH) - indent, NARROWEST_TEXT)
  for _, row in ipairs(rows) do
    local line = "  "
    for column, width in ipairs(widths) do
      local cell = row[column]:gsub("%c", " ")
      line = line
        .. paint(style, column == 1 and row.colour or nil, cell)
        .. (" "):rep(math.max(width - length(cell), 0) + 2)
    end
    local last = table.concat(wrap(row[#row]:gsub("%c", " "), room, has_lists), "\n" .. (" "):rep(indent))
    lines[#lines + 1] = last == "" and line:match("^.*[^ ]") or line .. last
  end
  return table.concat(lines, "\n") .. "\n"
end

---@param name string
---@param copy roost.pacemaker.Copy
---@param is_unmanaged? boolean
---@return string
local function with_role(name, copy, is_unmanaged)
  local note = copy.unknown and "state unknown" or copy.role ~= "Started" and copy.role
  note = is_unmanaged and (note and note .. "; " or "") .. "unmanaged" or note
  return note and ("%s (%s)"):format(name, note) or name
end

---@param copies roost.pacemaker.Copy[]
---@return string
local function whereabouts(copies)
  local places = {}
  for i, copy in ipairs(copies) do
    places[i] = with_role(copy.node.name, copy)
  end
  return table.concat(places, ", ")
end

--- The other resource that sets off a restart, if there is one.
---@param fate roost.pacemaker.Fate
---@return string
local function trigger_of(fate)
  local cause = fate.trigger
  while cause and not cause.other and cause.from do
    cause = cause.from
  end
  if cause and cause.other then
    return (", after %s%s"):format(cause.other.id, cause.kind == "order" and (" (%s)"):format(cause.element.id) or "")
  end
  return cause and cause.kind == "unfencing" and ", after unfencing" or ""
end

---@param fate roost.pacemaker.Fate
---@return string
local function change_text(fate)
  local before, after = whereabouts(fate.before), whereabouts(fate.after)
  local is_one_place = before == "" or after == "" or before == after
  return (is_one_place and "on " .. (after == "" and before or after) or before .. " -> " .. after) .. trigger_of(fate)
end

---@param cause roost.StepCause
---@return string
local function fence_text(cause)
  local detail, other = cause.detail, cause.other
  if type(detail) == "string" then
    return detail
  elseif detail and detail.kind == "ticket" then
    return ("ticket %s is lost"):format(detail.element.ticket)
  elseif detail and detail.kind == "operation" then
    return ("%s failed"):format(detail.key)
  end
  return other and (other.definition.is_connection and "its connection is lost" or ("by stopping %s"):format(other.id))
    or ""
end

---@param result roost.pacemaker.Result
---@return roost.TableRow[]
local function changes(result)
  local rows = {}
  local function add(change, name, text)
    rows[#rows + 1] = { change, name, text, colour = COLOURS[change] or YELLOW }
  end
  for _, fence in ipairs(result.fenced) do
    add("fence", fence.node.name, ("%s: %s"):format(fence.action, fence_text(fence.cause)):gsub(": $", ""))
  end
  for _, node in ipairs(result.unfenced) do
    add("unfence", node.name, "")
  end
  for _, change in ipairs(CHANGES) do
    for _, fate in ipairs(result.resources) do
      if fate.change == change then
        add(change, fate.resource.id, change_text(fate))
      end
    end
  end
  return rows
end

--- Instances with the same trouble share a row.
---@param troubled roost.pacemaker.Fate[]
---@param reason roost.Reason?
---@return roost.TableRow[]
local function troubles(troubled, reason)
  local rows, alike = {}, {}
  for _, fate in ipairs(troubled) do
    local is_unpromoted = fate.role == "Unpromoted" and (not fate.cause or fate.cause.action == "promote")
    local state = not fate.node and fate.role:lower() or is_unpromoted and "unpromoted" or "blocked"
    local text = reason and reason(fate) or ""
    local key = table.concat({ state, fate.resource.name, text }, "\0")
    local row = alike[key]
    if row then
      row.count = row.count + 1
      row[2] = ("%s (%d instances)"):format(fate.resource.name, row.count)
    else
      row = { state, fate.resource.id, text, colour = is_unpromoted and YELLOW or RED, count = 1 }
      rows[#rows + 1], alike[key] = row, row
    end
  end
  return rows
end

---@param result roost.pacemaker.Result
---@param node roost.pacemaker.Node
---@return string?
local function node_state(result, node)
  local transition, connection = result.transition, result.fates[node.connection]
  if not transition then
    return nil
  end
  return transition.fenced[node] and "fenced"
    or (transition.unclean[node] or transition.stranded[node]) and "unclean"
    or (not node.placement.online or connection and not connection.after[1]) and "offline"
    or node.status.pending and "pending"
    or node.placement.shutting_down and "shutting down"
    or node.status.maintenance and "maintenance"
    or node.status.standby and "standby"
    or nil
end

---@param result roost.pacemaker.Result
---@return roost.TableRow[]
local function by_node(result)
  local rows, held = {}, {}
  for _, fate in ipairs(result.resources) do
    for _, copy in ipairs(fate.after) do
      held[copy.node] = held[copy.node] or {}
      table.insert(held[copy.node], with_role(fate.resource.id, copy, fate.resource.placement.managed == false))
    end
  end
  for i, node in ipairs(result.plan.nodes) do
    local state = node_state(result, node)
    local name = state and ("%s (%s)"):format(node.name, state) or node.name
    rows[i] = { name, table.concat(held[node] or NONE, ", "), colour = state and YELLOW }
  end
  return rows
end

---@param result roost.pacemaker.Result
---@param troubled roost.pacemaker.Fate[]
---@param style roost.PlaceStyle
---@return string
return function(result, troubled, style)
  local changed, nodes = changes(result), by_node(result)
  local sections = { changed[1] and section(style, "Changes", changed) or "Nothing changes.\n" }
  sections[#sections + 1] = troubled[1] and section(style, "Held back", troubles(troubled, style.reason))
  sections[#sections + 1] = nodes[1] and section(style, "Nodes", nodes, true)
  return table.concat(sections, "\n")
end
