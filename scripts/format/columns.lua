--- A table for a terminal: a heading, and rows of aligned cells of which the last is wrapped.
local words = require("roost.words")

local columns = {}

local BOLD = "1"
local DEFAULT_WIDTH, WIDEST_COLUMN, NARROWEST_TEXT = 120, 40, 30
local GAP = "  "

---@class roost.TableRow
---@field colour? string  of the first cell
---@field [integer] string

---@alias roost.Style { colour?: boolean, width?: integer }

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
  local lines = {}
  local piece = is_list and "[^ ][^,]*,?" or "[^ ]+"
  for word in text:gmatch(piece) do
    local line = lines[#lines]
    if line and length(line) + 1 + length(word) <= room then
      lines[#lines] = line .. " " .. word
    else
      table.insert(lines, word)
    end
  end
  return lines
end

---@param style roost.Style
---@param colour string?
---@param text string
---@return string
local function paint(style, colour, text)
  if style.colour and colour then
    return ("\27[%sm%s\27[0m"):format(colour, text)
  end
  return text
end

---@param style roost.Style
---@param heading string
---@param rows roost.TableRow[]
---@param has_lists? boolean  the last cells are lists with commas
---@return string
function columns.text(style, heading, rows, has_lists)
  local widths, indent = {}, #GAP
  for column = 1, #rows[1] - 1 do
    widths[column] = 0
    for _, row in ipairs(rows) do
      widths[column] = math.max(widths[column], math.min(length(row[column]), WIDEST_COLUMN))
    end
    indent = indent + widths[column] + #GAP
  end
  local room = math.max((style.width or DEFAULT_WIDTH) - indent, NARROWEST_TEXT)

  local lines = { paint(style, BOLD, heading) }
  for _, row in ipairs(rows) do
    local line = GAP
    for column, width in ipairs(widths) do
      local cell = words.printable(row[column])
      local padding = (" "):rep(width - length(cell))
      if column == 1 then
        cell = paint(style, row.colour, cell)
      end
      line = line .. cell .. padding .. GAP
    end
    local last = wrap(words.printable(row[#row]), room, has_lists)
    if last[1] then
      table.insert(lines, line .. table.concat(last, "\n" .. (" "):rep(indent)))
    else
      table.insert(lines, line:match("^.*[^ ]") or line)
    end
  end
  return table.concat(lines, "\n") .. "\n"
end

return columns
