--- Puts an export into the text of a CIB, and leaves every other byte as it is.
local locations = require("roost.pacemaker.export.locations")
local xml = require("roost.cib.xml")

local OPAQUE = { { "<!--", "-->" }, { "<![CDATA[", "]]>" }, { "<?", "?>" } }

--- The next tag of a well-formed document, from a position on.
---@param text string
---@param from integer
---@return integer? first, integer last
local function next_tag(text, from)
  local first = text:find("<", from, true)
  if not first then
    return nil, #text
  end
  for _, delimiters in ipairs(OPAQUE) do
    if text:sub(first, first + #delimiters[1] - 1) == delimiters[1] then
      local _, closed = text:find(delimiters[2], first + #delimiters[1], true)
      return next_tag(text, closed or #text)
    end
  end
  local last, character = text:match("()([>\"'])", first)
  while character and character ~= ">" do -- a value may hold a ">"
    last, character = text:match("()([>\"'])", (text:find(character, last + 1, true) or #text) + 1)
  end
  return first, last or #text
end

---@param tag string
---@return string?
local function id_in(tag)
  for name, _, value in tag:gmatch("([^%s=]+)%s*=%s*([\"'])(.-)%2") do
    if name == "id" then
      return value
    end
  end
end

--- Where the white space before a position starts.
---@param text string
---@param position integer
---@return integer
local function gap_before(text, position)
  while position > 1 and text:find("^%s", position - 1) do
    position = position - 1
  end
  return position
end

--- The document may be in any encoding, so what is added is ASCII.
---@param text string
---@return string
local function as_ascii(text)
  return (
    text:gsub("[\xc2-\xf4][\x80-\xbf]*", function(character)
      return ("&#%d;"):format(utf8.codepoint(character))
    end)
  )
end

---@param added roost.Preference[]
---@param newline string  with the indentation of the section
---@return string
local function lines_of(added, newline)
  local lines = {}
  for i, preference in ipairs(added) do
    lines[i] = newline .. "  " .. as_ascii(xml.encode(locations.element(preference)):sub(1, -2))
  end
  return table.concat(lines)
end

--- The text up to the end of the section's last constraint, less an earlier export's, and the text after that.
---@param text string
---@param last integer  of the tag that opens the section
---@return string before, string after
local function without_exported(text, last)
  local first, tag
  local function advance()
    first, last = next_tag(text, last + 1)
    tag = text:sub(assert(first), last)
  end

  local pieces, kept_from = {}, 1
  repeat
    advance()
    if tag:find("^<rsc_location%s") and locations.owns(id_in(tag)) then
      table.insert(pieces, text:sub(kept_from, gap_before(text, first) - 1))
      while not (tag:find("^<rsc_location.*/>$") or tag:find("^</rsc_location")) do
        advance()
      end
      kept_from = last + 1
    end
  until tag:find("^</constraints")
  local finish = gap_before(text, first)
  return table.concat(pieces) .. text:sub(kept_from, finish - 1), text:sub(finish)
end

--- Nothing if the text has no `constraints` section.
---@param text string
---@param added roost.Preference[]
---@return string?
return function(text, added)
  local first, last = next_tag(text, 1)
  while first and not text:find("^<constraints[%s/>]", first) do
    first, last = next_tag(text, last + 1)
  end
  if not first then
    return nil
  end
  local newline = text:sub(gap_before(text, first), first - 1):match("\r?\n[ \t]*$") or "\n"
  local lines = lines_of(added, newline)
  if text:sub(last - 1, last) ~= "/>" then
    local before, after = without_exported(text, last)
    return before .. lines .. after
  elseif not added[1] then
    return text
  end
  local opened = text:sub(1, gap_before(text, last - 1) - 1) .. ">"
  return opened .. lines .. newline .. "</constraints>" .. text:sub(last + 1)
end
