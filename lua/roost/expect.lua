--- Checks of what a caller hands to a public function. A mistake is a usage fault that says what was meant.
local fault = require("roost.fault")
local list = require("roost.list")

local expect = {}

--- What a value is, for a message.
---@param value any
---@return string
function expect.described(value)
  if value == nil then
    return "nothing"
  elseif type(value) == "string" then
    return ('the string "%.60s"'):format(require("roost.core").printable(value))
  end
  return "a " .. type(value)
end

---@param what string  such as "the name of a step"
---@param wanted string  such as "a string"
---@param value any
function expect.refuse(what, wanted, value)
  fault.raise("usage", ("%s must be %s, not %s"):format(what, wanted, expect.described(value)))
end

---@param value any
---@param wanted string
---@return boolean
local function is_of(value, wanted)
  return wanted:find(type(value), 1, true) ~= nil
end

---@param value any
---@param wanted string  the name of a Lua type, or several with "|" between them
---@param what string
function expect.type(value, wanted, what)
  if not is_of(value, wanted) then
    expect.refuse(what, "a " .. wanted:gsub("|nil", ""):gsub("|", " or a "), value)
  end
end

--- The keys of a table as text, in order.
---@param given table
---@return string[]
local function keys_of(given)
  local keys = {}
  for key in pairs(given) do
    table.insert(keys, tostring(key))
  end
  table.sort(keys)
  return keys
end

--- A table that has only the keys 1 to n.
---@param value any
---@param what string
function expect.list(value, what)
  if type(value) ~= "table" then
    expect.refuse(what, "a list", value)
  end
  local count = 0
  for _ in pairs(value) do
    count = count + 1
  end
  for i = 1, count do
    if value[i] == nil then
      local keys = table.concat(keys_of(value), ", ")
      fault.raise("usage", ("%s must be a list, not a table with the keys %s: put it in braces"):format(what, keys))
    end
  end
end

--- A table from names to values of one type.
---@param value any
---@param wanted string
---@param what string
function expect.map(value, wanted, what)
  expect.type(value, "table", what)
  for _, key in ipairs(keys_of(value)) do
    if value[key] == nil then
      fault.raise("usage", ("%s must have names as keys, not %s"):format(what, key))
    end
    expect.type(value[key], wanted, ("%s.%s"):format(what, key))
  end
end

--- A table of options, or nothing. `false` is as good as leaving an option out.
---@param options any
---@param types table<string, string>  of each option, as for `expect.type`
---@param owner string  the function that takes them
function expect.options(options, types, owner)
  if options == nil then
    return
  elseif type(options) ~= "table" then
    expect.refuse("the options of " .. owner, "a table", options)
  end
  for _, key in ipairs(keys_of(options)) do
    if not types[key] then
      fault.raise("usage", ("%s: %s"):format(owner, fault.unknown("option", key, list.sorted_keys(types))))
    elseif options[key] and not is_of(options[key], types[key]) then
      expect.type(options[key], types[key], ("the option %s of %s"):format(key, owner))
    end
  end
end

---@param value any
---@param owner string  the function that takes it first
function expect.plan(value, owner)
  if getmetatable(value) ~= require("roost.plan") then
    expect.refuse("the first argument of " .. owner, "a plan", value)
  end
end

return expect
