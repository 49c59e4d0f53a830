--- Compares an attribute with the value in a rule, by the rule's `type`. Each function gives -1, 0 or 1, or else
--- nothing and why the two cannot be compared.
local compare = {}

---@alias roost.simple.Comparison fun(a: string, b: string): integer?, string?

---@return integer
local function order(a, b)
  if a == b then
    return 0
  end
  return a < b and -1 or 1
end

---@param text string
---@return number?
local function decimal(text)
  if not text:find("[xX]") then
    return tonumber(text)
  end
end

---@type roost.simple.Comparison
function compare.string(a, b)
  return order(a:lower(), b:lower())
end

---@type roost.simple.Comparison
function compare.number(a, b)
  if decimal(a) and decimal(b) then
    return order(decimal(a), decimal(b))
  end
  return nil, ('"%s" is no number'):format(decimal(a) and b or a)
end

---@type roost.simple.Comparison
function compare.integer(a, b)
  for _, text in ipairs({ a, b }) do
    if not text:find("^[+-]?%d+$") then
      return nil, ('"%s" is no integer'):format(text)
    end
  end
  return compare.number(a, b)
end

--- The numbers that a version begins with: 5.15.0-91 has three.
---@param text string
---@return number[]
local function parts_of(text)
  local parts = {}
  for digits in (text:match("^%d[%d.]*") or ""):gmatch("%d+") do
    table.insert(parts, tonumber(digits))
  end
  return parts
end

---@type roost.simple.Comparison
function compare.version(a, b)
  local left, right = parts_of(a), parts_of(b)
  if not (left[1] and right[1]) then
    return nil, ('"%s" is no version'):format(left[1] and b or a)
  end
  for i = 1, math.max(#left, #right) do
    local lead = order(left[i] or 0, right[i] or 0)
    if lead ~= 0 then
      return lead
    end
  end
  return 0
end

--- Without a `type` only numbers have an order, and only if they would have the same as versions.
---@type roost.simple.Comparison
function compare.untyped(a, b)
  local lead, problem = compare.number(a, b)
  if not lead then
    return nil, problem .. ': write sizes as plain numbers, and give a version or a text its "type"'
  elseif a:find("^%d+%.%d+$") and b:find("^%d+%.%d+$") and compare.version(a, b) ~= lead then
    local message = '%s and %s compare differently as numbers and as versions: give the type "number" or "version"'
    return nil, message:format(a, b)
  end
  return lead
end

return compare
