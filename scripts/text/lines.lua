--- The lines of a text, without what the terminal and the clipboard added to them.
local capture = require("roost.input.capture")
local mend_masks = require("roost.text.masks")
local terminal = require("roost.input.terminal")

local lines = {}

---@class roost.text.Line
---@field number integer
---@field indent integer  in columns
---@field printed_at? integer  the indent that it had in the text, if that was another
---@field text string  never empty, and without blanks at either end

local TAB_WIDTH = 8

--- Patterns, and what replaces them.
local REPAIRS = {
  { "\u{FEFF}", "" },
  { "\u{200B}", "" },
  { "\u{A0}", " " },
  { "\u{202F}", " " },
  { "\xE2\x80[\x90\x91]", "-" }, -- the hyphens of typesetting
}

local QUOTES = {
  { straight = '"', curled = "\xE2\x80[\x9C\x9D]" },
  { straight = "'", curled = "\xE2\x80[\x98\x99]" },
}

---@param text string
---@param patterns string[]
---@return string?  what the first pattern that fits matches or captures
function lines.matches(text, patterns)
  for _, pattern in ipairs(patterns) do
    local found = text:match(pattern)
    if found then
      return found
    end
  end
end

---@param margin string
---@return integer
local function width(margin)
  local columns = 0
  for blank in margin:gmatch("%s") do
    if blank == "\t" then
      columns = columns + TAB_WIDTH - columns % TAB_WIDTH
    else
      columns = columns + 1
    end
  end
  return columns
end

---@param text string
---@return string
local function repair(text)
  for _, change in ipairs(REPAIRS) do
    text = text:gsub(change[1], change[2])
  end
  -- If the text has no straight quotes, an editor has curled them all. Otherwise curled ones are part of a value.
  for _, quote in ipairs(QUOTES) do
    if not text:find(quote.straight, 1, true) then
      text = text:gsub(quote.curled, quote.straight)
    end
  end
  return text
end

--- The lines that are not empty. A margin may hold the `>` of a quoted mail.
---@param text string
---@return roost.text.Line[]
---@return roost.Flaw?  why the text may not be what was printed
function lines.split(text)
  local plain, flaw = terminal.plain(text)
  local found = {}
  local number = 0
  local mended = mend_masks(repair(capture.without_inline_fences(plain)))
  for margin, rest in (mended .. "\n"):gmatch("([ \t>]*)([^\n]*)\n") do
    local content = rest:match("^.*%S")
    number = number + 1
    if content then
      found[#found + 1] = { number = number, indent = width(margin), text = content }
    end
  end
  return found, flaw or capture.encoding_flaw(plain)
end

return lines
