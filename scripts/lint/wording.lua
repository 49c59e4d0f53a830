--- Puts names into the sentences of a check.
local fault = require("roost.fault")
local list = require("roost.list")
local shell = require("roost.text.shell")

local wording = {}

local MOST_LISTED = 4

---@param value any  text, a number, a node, a resource, an element, or a list of those
---@return string
local function named(value)
  if type(value) ~= "table" then
    return tostring(value)
  elseif value.tag or value.name then
    return value.tag and (value.id or value.tag) or value.name
  end
  local names, seen = {}, {}
  for _, item in ipairs(value) do
    local name = named(item)
    names[#names + 1], seen[name] = not seen[name] and name or nil, true
  end
  local shown = #names > MOST_LISTED and MOST_LISTED - 1 or #names - 1
  local last = #names > MOST_LISTED and #names - shown .. " more" or names[#names]
  return shown > 0 and table.concat(names, ", ", 1, shown) .. " and " .. last or last or "none"
end

--- `{name}` stands for a fact, and `{$name}` for the same as one word of a shell command.
---@param text string
---@param facts table<string, any>
---@return string
function wording.fill(text, facts)
  return (
    text:gsub("{(%$?)([%w_]+)}", function(quoted, blank)
      local name = named(assert(facts[blank], blank))
      return quoted == "" and name or shell.quote(name)
    end)
  )
end

--- The known name of which this one looks like a slip, if there is one.
---@param name string
---@param known string[]
---@return string?
function wording.meant(name, known)
  local most = #name < 8 and 1 or 2
  local close = list.filter(known, function(other)
    return math.abs(#other - #name) <= most
  end)
  local nearest, edits = fault.nearest(name, close)
  return edits <= most and nearest or nil
end

--- A question to follow an unknown name, or nothing. One that differs only in a number is a neighbour, not a slip.
---@param name string
---@param known string[]
---@return string
function wording.hint(name, known)
  local meant = wording.meant(name, known)
  local is_slip = meant and meant:gsub("%d", "0") ~= name:gsub("%d", "0")
  return is_slip and (' (did you mean "%s"?)'):format(meant) or ""
end

return wording
