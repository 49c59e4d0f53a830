--- Mends shell text that sos has masked. It replaces all from "passw…=" to the next blank, with no regard for quotes.
local MASK = "=********"

---@param text string
---@return string?  the quote that is open at its end
local function open_quote(text)
  local open
  for quote in text:gsub("\\.", ""):gmatch("[\"']") do
    if not open then
      open = quote
    elseif quote == open then
      open = nil
    end
  end
  return open
end

--- What follows a mask, less the rest of a quoted password that had a blank in it.
---@param rest string
---@return string
local function without_tail(rest)
  local _, closing = rest:find("^%s[^\"']*[\"']")
  if closing and not rest:find("^%S", closing + 1) then
    return rest:sub(closing + 1)
  end
  return rest
end

local MOST_MASKS = 100 -- in a line, each of which is a pass over it

---@param line string
---@return string
local function mended(line)
  local stop = 0 ---@type integer?
  for _ = 1, MOST_MASKS do
    stop = select(2, line:find(MASK, stop + 1, true))
    if not stop then
      break
    end
    local head, rest = line:sub(1, stop), line:sub(stop + 1)
    if not rest:find("^%S") then
      line = head .. (open_quote(head) or "") .. without_tail(rest)
    end
  end
  return line
end

---@param text string
---@return string
return function(text)
  return (text:gsub("[^\n]+", mended))
end
