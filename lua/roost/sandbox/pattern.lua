--- Bounds the work of a pattern match before it starts, because nothing can interrupt one.
local pattern = {}

-- In the sandbox, the methods of these names call this module, so it must use the plain functions.
local find, gmatch, gsub, match = string.find, string.gmatch, string.gsub, string.match

local MOST_STEPS = 5e8

local EVERY_BYTE = ""
for byte = 0, 255 do
  EVERY_BYTE = EVERY_BYTE .. string.char(byte)
end

---@class roost.PatternItem
---@field class? string  a pattern for one character
---@field repeats? string  "*", "+", "-", "?" or ""
---@field scans? boolean  it may read the rest of the subject, but matches in one way only

---@param text string
---@param at integer  where a class starts
---@return integer  where it ends
local function end_of_class(text, at)
  local first = text:sub(at, at)
  if first == "%" then
    return at + 1
  elseif first ~= "[" then
    return at
  end
  at = match(text, "^%[%^?()", at)
  repeat
    at = at + (text:sub(at, at) == "%" and 2 or 1)
  until at > #text or text:sub(at, at) == "]"
  return at
end

---@param text string
---@return roost.PatternItem[]
local function items_of(text)
  local items = {}
  local at = text:sub(1, 1) == "^" and 2 or 1
  while at <= #text do
    local after_scan = match(text, "^%%b..()", at) or match(text, "^%%%d()", at)
    if after_scan then -- a balanced pair, or a capture repeated
      items[#items + 1] = { scans = true }
      at = after_scan
    elseif find(text, "^[()]", at) then
      at = at + 1
    elseif find(text, "^%%f%[", at) or find(text, "^%$$", at) then -- a frontier, or the end of the subject
      items[#items + 1] = {}
      at = end_of_class(text, at + 2) + 1
    else
      local last = end_of_class(text, at)
      local class = text:sub(at, last)
      local repeats = match(text, "^[*+?-]?", last + 1) or ""
      items[#items + 1] = { class = gsub(class, "^[$^*+?-]$", "%%%0"), repeats = repeats }
      at = last + #repeats + 1
    end
  end
  return items
end

---@param subject string
---@param class string
---@return integer
local function longest_run(subject, class)
  local longest = 0
  for first, after in gmatch(subject, "()" .. class .. "+()") do
    longest = math.max(longest, after - first)
  end
  return longest
end

--- Whether a repeated item can end in only one place, because the next item needs a character that it cannot match.
---@param item roost.PatternItem
---@param following? roost.PatternItem
---@return boolean
local function is_unambiguous(item, following)
  if not following then
    return true
  elseif following.repeats ~= "" and following.repeats ~= "+" then
    return false
  end
  for character in gmatch(EVERY_BYTE, item.class) do
    if find(character, following.class) then
      return false
    end
  end
  return true
end

--- The most steps that a match from one position can take.
---@param subject string
---@param text string
---@return number
local function steps_from_one_start(subject, text)
  local items = items_of(text)
  local steps = 1.0
  for i = #items, 1, -1 do
    local item = items[i]
    if item.repeats and item.repeats ~= "" then
      local run = item.repeats == "?" and 1 or longest_run(subject, item.class)
      local endings = is_unambiguous(item, items[i + 1]) and 1 or run + 1
      steps = run + steps * endings
    elseif item.scans then
      steps = steps + #subject
    else
      steps = steps + 1
    end
  end
  return steps
end

---@alias roost.PatternUse { plain?: boolean, unanchored?: boolean, replacement?: string }

--- Whether a whole search is sure to take at most `MOST_STEPS`.
---@param subject string
---@param text string
---@param how roost.PatternUse
---@return boolean
local function is_quick(subject, text, how)
  local starts = #subject + 1.0
  local weight = #text + #(how.replacement or "") + 1
  if starts * weight > MOST_STEPS then
    return false
  elseif how.plain then
    return true
  end

  local _, choices = gsub(text, "[*+?%%-]", "")
  if starts * weight * (starts + 1) ^ choices <= MOST_STEPS then
    return true -- this rough bound settles most calls
  end

  if how.unanchored then
    text = gsub(text, "^%^", "%%^") -- to gmatch, a caret is a character like any other
  elseif text:sub(1, 1) == "^" then
    starts = 1
  end
  return starts * weight * steps_from_one_start(subject, text) <= MOST_STEPS
end

--- Raises an error if matching might take more than about a second.
---@param subject string
---@param text string  the pattern
---@param how roost.PatternUse
function pattern.check(subject, text, how)
  if not is_quick(subject, text, how) then
    error("this pattern could run past the sandbox's time limit on this text", 0)
  end
end

return pattern
