--- Joins the lines that pcs has wrapped, as it does whenever its output or its errors go to a terminal.
--- It breaks a line at a blank or a hyphen, or in a word that no line has room for, and indents the rest by four more.

local STEP = 2 -- of an entry under another
local HANG = 4
local NARROWEST = 40

---@param text string
---@return integer
local function length(text)
  return utf8.len(text) or #text
end

---@param line roost.text.Line
---@return integer
local function last_column(line)
  return (line.printed_at or line.indent) + length(line.text)
end

---@param group roost.text.Line[]  a line, and those that have continued it so far
---@param line roost.text.Line
---@return boolean
local function continues(group, line)
  if line.indent ~= group[1].indent + HANG then
    return false
  end
  local is_entry = line.text:find("^%u[%a ]*:%f[%s\0]") and not group[1].text:find("^Description:")
  local would_fit = last_column(group[#group]) + 1 + length(line.text:match("^%S+")) <= NARROWEST
  return not is_entry and not would_fit
end

--- The lengths of the first and of the last piece of a text that pcs would keep together.
---@param text string
---@return integer first
---@return integer last
local function outer_pieces(text)
  local spaced = text:gsub("([%a_][%a_]%-)%f[%a_]", "%1 ")
  return length(spaced:match("^%S*")), length(spaced:reverse():match("^%S*"):reverse())
end

--- Whether the break after a line of a group is in a word that is too long for any line.
---@param group roost.text.Line[]
---@param at integer
---@param width integer
---@return boolean
local function splits_word(group, at, width)
  if last_column(group[at]) < width then
    return false
  end
  local _, size = outer_pieces(group[at].text)
  for i = at + 1, #group do
    local first = outer_pieces(group[i].text)
    size = size + first
    if size > width or group[i].indent + first < width then
      break
    end
  end
  return size > width - (at > 1 and group[at].indent or 0)
end

--- Whether pcs's own syntax has a blank between two texts.
---@param before string
---@param after string
---@return boolean
local function needs_blank(before, after)
  local ends_word = before:find("%s'[^%s']+',?$") or before:find("%s%-+$") or before:find("^%u[%a ]*:$")
  return (ends_word or after:find("^%(%l+[:=]") or after:find("^'[%w_]")) ~= nil
end

---@param group roost.text.Line[]
---@param width integer
---@param cib roost.text.Document
---@return roost.text.Line
local function join(group, width, cib)
  local pieces, quotes = { group[1].text }, 0
  local is_prose = group[1].text:find("^Description:") ~= nil
  for at = 1, #group - 1 do
    local before, after = group[at].text, group[at + 1].text
    quotes = quotes + select(2, before:gsub('"', ""))
    local may_have_blanks = is_prose or quotes % 2 == 1
    local at_dash = after:find("^%-%-%w") ~= nil
    local is_in_word = before:find("%-$") or splits_word(group, at, width) or (at_dash and not may_have_blanks)
    if not is_in_word or needs_blank(before, after) then
      table.insert(pieces, " ")
    elseif may_have_blanks and not is_prose then
      cib:note(("pcs has wrapped a value on line %d, which may have had a blank there"):format(group[at].number))
    end
    table.insert(pieces, after)
  end
  return { number = group[1].number, indent = group[1].indent, text = table.concat(pieces) }
end

--- A word that fits a line only without its indentation is printed without it. Only a NAME=VALUE is that long.
---@param line roost.text.Line
---@param before roost.text.Line  the entry before it
---@param margin integer
---@return roost.text.Line
local function with_indent(line, before, margin)
  local word = line.indent == margin and line.text:match("^[^%s=:]+=%S*")
  if not word then
    return line
  end
  local indent = before.indent
  if before.text:find("^[^=]+:%f[%s\0]") then
    indent = indent + STEP
  end
  if indent - margin + length(word) <= NARROWEST then
    return line
  end
  return { number = line.number, indent = indent, printed_at = margin, text = line.text }
end

--- Whether the text still has the indentation of pcs, without which a hanging line cannot be told from an entry.
---@param lines roost.text.Line[]
---@return boolean
local function has_own_steps(lines)
  for i = 2, #lines do
    if lines[i].indent == lines[i - 1].indent + STEP then
      return true
    end
  end
  return false
end

---@param lines roost.text.Line[]
---@param cib roost.text.Document
---@return roost.text.Line[]
return function(lines, cib)
  if not has_own_steps(lines) then
    return lines
  end
  local groups, margin = {}, lines[1].indent
  local width = NARROWEST -- no wrapped line is wider than the terminal, and one that ends in a split word fills it
  for _, line in ipairs(lines) do
    local group = groups[#groups]
    if group and continues(group, line) then
      width = math.max(width, last_column(group[#group]), last_column(line))
      table.insert(group, line)
    elseif group then
      table.insert(groups, { with_indent(line, group[1], margin) })
    else
      table.insert(groups, { line })
    end
  end
  local joined = {}
  for i, group in ipairs(groups) do
    joined[i] = group[2] and join(group, width, cib) or group[1]
  end
  return joined
end
