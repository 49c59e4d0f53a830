--- Keeps many lists of records that differ little, in memory that grows only with the differences.
--- Each record is kept once, and numbered as it first comes. A list is then a few runs of numbers.

---@class roost.Store
---@field records table[]
---@field numbers table<string, integer[]>  of the records with each key
---@field key_of fun(record: table): string  equal for equal records
local Store = {}
Store.__index = Store

---@param key_of fun(record: table): string
---@return roost.Store
function Store.new(key_of)
  return setmetatable({ records = {}, numbers = {}, key_of = key_of }, Store)
end

---@param a any
---@param b any
---@return boolean
local function are_equal(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then
    return a == b
  end
  for key, value in pairs(a) do
    if value ~= b[key] and not are_equal(value, b[key]) then
      return false
    end
  end
  for key in pairs(b) do
    if a[key] == nil then
      return false
    end
  end
  return true
end

---@param record table
---@return integer
function Store:number_of(record)
  local key = self.key_of(record)
  local numbers = self.numbers[key] or {}
  for _, number in ipairs(numbers) do
    if are_equal(self.records[number], record) then
      return number
    end
  end
  table.insert(self.records, record)
  table.insert(numbers, #self.records)
  self.numbers[key] = numbers
  return #self.records
end

---@param records table[]
---@return integer[] runs  the first and the last number of each
function Store:put(records)
  local runs = {}
  for _, record in ipairs(records) do
    local number = self:number_of(record)
    if runs[#runs] == number - 1 then
      runs[#runs] = number
    else
      table.insert(runs, number)
      table.insert(runs, number)
    end
  end
  return runs
end

---@param runs integer[]
---@return table[]
function Store:get(runs)
  local records = {}
  for i = 1, #runs, 2 do
    table.move(self.records, runs[i], runs[i + 1], #records + 1, records)
  end
  return records
end

return Store
