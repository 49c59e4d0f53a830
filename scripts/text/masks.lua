--- Mends shell text that sos has masked. It replaces all from "passw…=" to the next blank, with no regard for quotes.
--- So it may swallow the quote that ends a value, or the one that starts a password with a blank in it.
local MASK = "=********"
local MOST_MASKS = 100 -- in a line, each of which is a pass over it

--- The quote that is open at the end of a text. One in the middle of a word opens nothing.
---@param text string
---@return string?
local function open_quote(text)
  local open
  local bare = " " .. text:gsub("\\.", "__")
  for position, quote in bare:gmatch("()([\"'])") do
    ---@cast position -string, +integer
    if quote == open then
      open = nil
    elseif not open and bare:find("^[%s=]", position - 1) then
      open = quote
    end
  end
  return open
end

---@param head string  a line up to the end of a mask
---@param rest string
---@return string
local function rejoined(head, rest)
  local open = open_quote(head)
  local quotes = open or "\"'"
  local _, closing = rest:find(("^%%s[^%s]*[^=%s][%s]%%f[%%s\0]"):format(quotes, quotes, quotes))
  if open and not closing then
    return head .. open .. rest
  elseif closing and not open then
    return head .. rest:sub(closing + 1) -- without the rest of the password
  end
  return head .. rest
end

---@param line string
---@return string
local function mended(line)
  local stop = 0 ---@type integer?
  for _ = 1, MOST_MASKS do
    stop = select(2, line:find(MASK, stop + 1, true))
    if not stop then
      break
    elseif not line:find("^%S", stop + 1) then
      line = rejoined(line:sub(1, stop), line:sub(stop + 1))
    end
  end
  return line
end

---@param text string
---@return string
return function(text)
  if not text:find(MASK, 1, true) then
    return text
  end
  return (text:gsub("[^\n]+", mended))
end
