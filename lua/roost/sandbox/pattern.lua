--- Bounds the work of a pattern match before it starts, because nothing can interrupt one.
local pattern = {}

-- Not as methods: in the sandbox those are the functions that call this module.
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
  if text:sub(at, at) ~= "[" then
    return text:sub(at, at) == "%" and at + 1 or at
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
  local items, at = {}, text:sub(1, 1) == "^" and 2 or 1
  while at <= #text do
    local after_scan = match(text, "^%%b..()", at) or match(text, "^%%%d()", at)
    if after_scan then
      items[#items + 1], at = { scans = true }, after_scan
    elseif find(text, "^[()]", at) then
      at = at + 1
    elseif find(text, "^%%f%[", at) or find(text, "^%$$", at) then
      items[#items + 1], at = {}, end_of_class(text, at + 2) + 1
    else
      local last = end_of_class(text, at)
      local class, repeats = text:sub(at, last), match(text, "^[*+?-]?", last + 1) or ""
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

--- Whether the match can go on from only one length of a repeated item: what follows needs a character that it lacks.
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
  local items, steps = items_of(text), 1.0
  for i = #items, 1, -1 do
    local item = items[i]
    if item.repeats and item.repeats ~= "" then
      local run = item.repeats == "?" and 1 or longest_run(subject, item.class)
      steps = run + steps * (is_unambiguous(item, items[i + 1]) and 1 or run + 1)
    else
      steps = steps + (item.scans and #subject or 1)
    end
  end
  return steps
end

--- Raises an error if matching might take more than about a second.
---@param subject string
---@param text string  the pattern
---@param how { plain?: boolean, unanchored?: boolean, replacement?: string }
function pattern.check(subject, text, how)
  local positions, weight = #subject + 1.0, #text + #(how.replacement or "") + 1
  local steps = positions * weight
  if not how.plain and steps <= MOST_STEPS then
    local _, choices = gsub(text, "[*+?%%-]", "")
    if steps * (positions + 1) ^ choices > MOST_STEPS then -- the rough bound settles most calls
      local starts = text:sub(1, 1) == "^" and not how.unanchored and 1 or positions
      steps = starts * weight * steps_from_one_start(subject, how.unanchored and gsub(text, "^%^", "%%^") or text)
    end
  end
  if steps > MOST_STEPS then
    error("this pattern could run past the sandbox's time limit on this text", 0)
  end
end

return pattern
