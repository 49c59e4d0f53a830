--- Tells a misspelt name from one that is simply unknown.
local fault = require("roost.fault")
local list = require("roost.list")

local spelling = {}

--- The known name that is only a letter or two from this one, if there is one.
---@param name string
---@param known string[]
---@return string?
function spelling.meant(name, known)
  local most_edits = #name < 8 and 1 or 2
  local candidates = list.filter(known, function(other)
    return math.abs(#other - #name) <= most_edits
  end)
  local nearest, edits = fault.nearest(name, candidates)
  if edits <= most_edits then
    return nearest
  end
end

--- Gives a function from an unknown name to the "did you mean" that follows it, or to "" if nothing is close.
--- Names that differ only in a digit, such as n1 and n3, are not taken for misspellings.
---@param known string[]
---@return fun(name: string): string, string?  the second result is the name that was meant
function spelling.hints(known)
  local corrections = {}
  return function(name)
    if corrections[name] == nil then
      local meant = spelling.meant(name, known)
      local is_misspelt = meant and meant:gsub("%d", "0") ~= name:gsub("%d", "0")
      corrections[name] = is_misspelt and meant or false
    end
    if corrections[name] then
      return (' (did you mean "%s"?)'):format(corrections[name]), corrections[name]
    end
    return ""
  end
end

return spelling
