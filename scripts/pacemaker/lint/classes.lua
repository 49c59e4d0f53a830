--- Values in classes that can be joined: a union-find.
---@class roost.Classes
---@field private leaders table<any, any>
local Classes = {}
Classes.__index = Classes

---@return roost.Classes
function Classes.new()
  return setmetatable({ leaders = {} }, Classes)
end

--- It halves the path as it goes, so that a long chain is not walked again and again.
---@private
---@param value any
---@return any
function Classes:leader_of(value)
  local leaders = self.leaders
  while leaders[value] do
    leaders[value] = leaders[leaders[value]] or leaders[value]
    value = leaders[value]
  end
  return value
end

---@param a any
---@param b any
function Classes:join(a, b)
  local own, other = self:leader_of(a), self:leader_of(b)
  if own ~= other then
    self.leaders[own] = other
  end
end

---@param a any
---@param b any
---@return boolean
function Classes:are_joined(a, b)
  return self:leader_of(a) == self:leader_of(b)
end

return Classes
