--- Errors that are no defect of Roost's. Each is a value that says what kind of thing is wrong, and where.
local core = require("roost.core")

local fault = {}

---@alias roost.FaultKind
---| "usage"  # a wrong call
---| "input"  # input that cannot be read
---| "script" # a user's script failed
---| "output" # a result that cannot be written

---@class roost.Fault
---@field kind roost.FaultKind
---@field message string
---@field file? string
---@field line? integer
local Fault = {}

---@return string  one line, as `FILE:LINE: MESSAGE`
function Fault:__tostring()
  local place = ""
  if self.file and self.line then
    place = self.file .. ":" .. self.line .. ": "
  elseif self.file then
    place = self.file .. ": "
  end
  return core.printable(place .. self.message)
end

---@param kind roost.FaultKind
---@param message string
---@param file? string
---@param line? integer
---@return roost.Fault
function fault.new(kind, message, file, line)
  return setmetatable({ kind = kind, message = message, file = file, line = line }, Fault)
end

---@param kind roost.FaultKind
---@param message string
---@param file? string
---@param line? integer
function fault.raise(kind, message, file, line)
  error(fault.new(kind, message, file, line))
end

---@param value any
---@return boolean
function fault.is(value)
  return getmetatable(value) == Fault
end

--- The command's exit status for each kind of fault, which is also the status in the C API.
fault.STATUSES = { usage = 2, input = 3, output = 3, script = 4 }
local STATUS_DEFECT = 70

--- The status for any error, and one line that describes it.
---@param problem any
---@return integer, string
function fault.diagnose(problem)
  local line = core.printable(tostring(problem))
  if fault.is(problem) then
    return fault.STATUSES[problem.kind], line
  elseif problem == "not enough memory" then
    return fault.STATUSES.input, line
  end
  return STATUS_DEFECT, "internal error: " .. line
end

--- The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
---@param a string
---@param b string
---@return integer
local function distance(a, b)
  local older, old, new = {}, {}, {} -- the last three rows of the table of distances
  for j = 0, #b do
    new[j] = j
  end
  for i = 1, #a do
    older, old, new = old, new, older
    new[0] = i
    for j = 1, #b do
      local replacement = a:byte(i) == b:byte(j) and 0 or 1
      new[j] = math.min(old[j] + 1, new[j - 1] + 1, old[j - 1] + replacement)
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        new[j] = math.min(new[j], older[j - 2] + 1)
      end
    end
  end
  return new[#b]
end

local LONGEST_COMPARED = 100

--- The known name that is most like `name`, and the number of edits between them. Ties go by the alphabet.
---@param name string
---@param known string[]
---@return string?, number
function fault.nearest(name, known)
  local wanted = name:sub(1, LONGEST_COMPARED):lower()
  local best, least = nil, math.huge
  for _, candidate in ipairs(known) do
    local edits = distance(wanted, candidate:sub(1, LONGEST_COMPARED):lower())
    if edits < least or (edits == least and candidate < best) then
      best, least = candidate, edits
    end
  end
  return best, least
end

--- A message such as `unknown node "n33" (did you mean "n3"?)`.
---@param what string
---@param name any
---@param known string[]
---@return string
function fault.unknown(what, name, known)
  local nearest = fault.nearest(tostring(name), known)
  local hint = nearest and (' (did you mean "%s"?)'):format(nearest) or ""
  return ('unknown %s "%s"%s'):format(what, name, hint)
end

return fault
