--- Checks on the values of a description. Each takes a value and the path to it, and gives it in one spelling.
local fault = require("roost.fault")

local check = {}

---@alias roost.description.Check fun(value: any, path: string): any

local DEEPEST, MOST_VALUES, MOST_BYTES = 100, 5000000, 256 << 20

---@param path string
---@param message string
function check.fail(path, message)
  fault.raise("input", path == "" and message or path .. ": " .. message)
end

--- Calls a function, and gives any fault that it raises the name of a file.
---@generic T
---@param name string?
---@param run (fun(value: any): T)|fun(value: any)
---@param value any
---@return T
function check.in_file(name, run, value)
  local succeeded, result = pcall(run, value)
  if succeeded then
    return result
  elseif fault.is(result) then
    result.file = name
  end
  error(result, 0)
end

--- The value is not shown, since it may be a password.
---@param path string
---@param wanted string
---@param value any
function check.mismatch(path, wanted, value)
  check.fail(path, ("expected %s, got %s"):format(wanted, value == nil and "nothing" or "a " .. type(value)))
end

---@param path string
---@param key string|integer
---@return string
function check.below(path, key)
  if type(key) == "number" then
    return path .. "[" .. key .. "]"
  end
  return path == "" and key --[[@as string]] or path .. "." .. key
end

--- The string keys of a table, sorted.
---@param map table
---@return string[]
function check.names(map)
  local names = {}
  for key in pairs(map) do
    if type(key) == "string" then
      names[#names + 1] = key
    end
  end
  if names[2] then
    table.sort(names)
  end
  return names
end

--- A copy of bounded size and without metatables, so that no code of the description's runs once it has returned.
---@param description any
---@param null? table  is not copied, so that it can still be told
---@return any
function check.snapshot(description, null)
  local values, bytes = 0, 0
  local function copy(value, depth)
    values = values + 1
    if type(value) == "string" then
      bytes = bytes + #value
    end
    if values > MOST_VALUES or bytes > MOST_BYTES or depth > DEEPEST then
      local limits = "the description contains itself, or is past a limit: %d levels, %d values, %d MiB of text"
      check.fail("", limits:format(DEEPEST, MOST_VALUES, MOST_BYTES >> 20))
    end
    if type(value) ~= "table" or rawequal(value, null) then
      return value
    end
    local result = {}
    for key, item in next, value do
      result[copy(key, depth + 1)] = copy(item, depth + 1)
    end
    return result
  end
  return copy(description, 1)
end

--- The number of unnamed items. A gap among them is nearly always a misspelt variable.
---@param value any
---@param path string
---@return integer
function check.length(value, path)
  if type(value) ~= "table" then
    check.mismatch(path, "a table", value)
  end
  local length = 0
  for key in pairs(value) do
    if type(key) ~= "string" then
      length = length + 1
    end
  end
  for i = 1, length do
    if value[i] == nil then
      check.fail(check.below(path, i), "nil in a list")
    end
  end
  return length
end

---@type roost.description.Check
function check.any(value)
  return value
end

--- A string, number or boolean, as text.
---@type roost.description.Check
function check.text(value, path)
  if value == math.huge then
    return "INFINITY"
  elseif value == -math.huge then
    return "-INFINITY"
  elseif type(value) == "number" then
    return tostring(math.tointeger(value) or value)
  elseif type(value) == "boolean" then
    return tostring(value)
  elseif type(value) ~= "string" then
    check.mismatch(path, "a string, number or boolean", value)
  elseif not utf8.len(value) or value:find("[\0-\8\11\12\14-\31]") then
    check.fail(path, "text must be UTF-8, without control characters")
  end
  return value
end

--- Nearly all names are printable ASCII.
---@param value any
---@return boolean
function check.is_plain_name(value)
  return type(value) == "string" and value:find("^[ -~]+$") ~= nil
end

---@type roost.description.Check
function check.name(value, path)
  if check.is_plain_name(value) then
    return value
  elseif type(value) ~= "string" and type(value) ~= "number" then
    check.mismatch(path, "a name", value)
  elseif value == "" then
    check.fail(path, "a name cannot be empty")
  end
  return check.text(value, path)
end

--- Text that matches one of some Lua patterns.
---@param wanted string  what to call it
---@param ... string
---@return roost.description.Check
function check.matching(wanted, ...)
  local patterns = { ... }
  return function(value, path)
    if type(value) == "table" or value == nil then
      check.mismatch(path, wanted, value)
    end
    local text = check.text(value, path)
    for _, pattern in ipairs(patterns) do
      if text:find(pattern) then
        return text
      end
    end
    check.fail(path, ('expected %s, got "%s"'):format(wanted, text))
  end
end

--- One of some words, in any case.
---@param ... string
---@return roost.description.Check
function check.word(...)
  local known, spelling = { ... }, {}
  for _, word in ipairs(known) do
    spelling[word:lower()] = word
  end
  return function(value, path)
    local text = check.text(value, path)
    return spelling[text:lower()] or check.fail(path, fault.unknown("value", text, known))
  end
end

check.boolean = check.word("true", "false", "yes", "no", "on", "off", "1", "0")
check.role = check.word("Started", "Stopped", "Promoted", "Unpromoted", "Master", "Slave")
check.count = check.matching("a whole number", "^%d+$")
check.integer = check.matching("an integer", "^%-?%d+$")
check.score = check.matching('an integer, "INFINITY" or "-INFINITY"', "^[+-]?%d+$", "^[+-]?INFINITY$")

--- A list, for which a lone item that is no table may stand.
---@param item roost.description.Check
---@return roost.description.Check
function check.list(item)
  return function(value, path)
    if type(value) ~= "table" then
      return { item(value, path) }
    end
    local items, stray = {}, check.names(value)[1]
    if stray then
      check.fail(path, ('expected a list, got a table with the key "%s" (is a pair of braces missing?)'):format(stray))
    end
    for i = 1, check.length(value, path) do
      items[i] = item(value[i], check.below(path, i))
    end
    return items
  end
end

--- A table with keys of the user's choice.
---@param item roost.description.Check
---@return roost.description.Check
function check.map(item)
  return function(value, path)
    if check.length(value, path) > 0 then
      check.fail(path, "expected NAME = VALUE pairs, got a list")
    end
    local items = {}
    for _, name in ipairs(check.names(value)) do
      items[check.name(name, path)] = item(value[name], check.below(path, name))
    end
    return items
  end
end

local any_amounts = check.map(check.integer)

--- For each name that has proved plain, its amounts as text. It is weak, so that it does not grow in a long run.
---@type table<string, table<integer, string>>
local spellings = setmetatable({}, { __mode = "v" })

--- Integers by name, if they have the usual form. A fleet has them on every resource.
---@param value any
---@return table<string, string>?
function check.plain_amounts(value)
  if type(value) ~= "table" then
    return nil
  end
  local amounts = {}
  for name, amount in pairs(value) do
    local texts = spellings[name]
    if not (texts and texts[amount]) then
      if math.type(amount) ~= "integer" or not check.is_plain_name(name) then
        return nil
      end
      texts = texts or {}
      texts[amount] = tostring(amount)
      spellings[name] = texts
    end
    amounts[name] = texts[amount]
  end
  return amounts
end

--- Integers by name.
---@type roost.description.Check
function check.amounts(value, path)
  return check.plain_amounts(value) or any_amounts(value, path)
end

--- The known name of which `name` is probably a misspelling, if there is one.
---@param name string
---@param known string[]
---@return string?
local function meant(name, known)
  local nearest, edits = fault.nearest(name, known)
  if nearest and nearest ~= name and edits <= math.min(#nearest // 4, 2) then
    return nearest
  end
end

--- Refuses a free name that is nearly a known one.
---@param name string
---@param known string[]
---@param path string
---@param advice string  what to do if the name is meant as it is
function check.distinct(name, known, path, advice)
  local nearest = meant(name, known)
  if nearest then
    check.fail(path, ('unknown key "%s" (did you mean "%s"? If not, %s)'):format(name, nearest, advice))
  end
end

--- Refuses an id that was given before.
---@param ids table<string, string>  where each was given
---@param id string?
---@param path string
function check.claim(ids, id, path)
  if ids[id] then
    check.fail(path, ('the id "%s" is already that of %s'):format(id, ids[id]))
  elseif id then
    ids[id] = path
  end
end

--- The checked values of a table by key, and its unnamed items as they were written.
---@class roost.description.Record
---@field path string  where it was written, for messages
---@field rest table<string, any>  of an open record: the other keys, as they were written
---@field [string|integer] any

--- For each shape, the other keys that have proved to be no misspelling. A fleet has the same few on every resource.
---@type table<roost.description.Shape, table<string, true>>
local accepted = setmetatable({}, { __mode = "v" }) -- weak, so that it does not grow in a host that runs for long

---@param shape roost.description.Shape
---@param key string
---@return boolean
local function is_misspelt(shape, key)
  local others = accepted[shape] or {}
  if not others[key] and meant(key, check.names(shape)) then
    return true
  end
  others[key] = true
  accepted[shape] = others
  return false
end

---@param shape roost.description.Shape
---@param value any
---@param path string
---@param rest? table  takes the other keys
---@return roost.description.Record
local function read_record(shape, value, path, rest)
  local record = table.move(value, 1, check.length(value, path), 1, { path = path, rest = rest })
  if #record > (shape[1] or 0) then
    check.fail(check.below(path, (shape[1] or 0) + 1), "unexpected value without a key")
  end
  for _, written in ipairs(check.names(value)) do
    local key = shape[written] and written or written:gsub("%-", "_")
    if shape[key] then
      if record[key] ~= nil then
        check.fail(path, ('"%s" is given twice'):format(key))
      end
      record[key] = shape[key].check(value[written], check.below(path, written))
    elseif rest and not is_misspelt(shape, written) then
      rest[written] = value[written]
    else
      check.fail(path, fault.unknown("key", written, check.names(shape)))
    end
  end
  return record
end

--- A table with the keys of a shape. A hyphen in a key may stand for an underscore.
---@param shape roost.description.Shape
---@param value any
---@param path string
---@return roost.description.Record
function check.record(shape, value, path)
  return read_record(shape, value, path)
end

--- The same, but it may have other keys too, unless they are nearly those of the shape.
---@param shape roost.description.Shape
---@param value any
---@param path string
---@return roost.description.Record
function check.open_record(shape, value, path)
  return read_record(shape, value, path, {})
end

--- Which of several forms a table has, going by the key that leads each.
---@param value table
---@param leads string[]
---@param path string
---@return string
function check.form(value, leads, path)
  check.length(value, path)
  for _, lead in ipairs(leads) do
    if value[lead] ~= nil then
      return lead
    end
  end
  for _, name in ipairs(check.names(value)) do
    check.distinct(name, leads, path, "add one of " .. table.concat(leads, ", "))
  end
  return check.fail(path, "expected one of the keys " .. table.concat(leads, ", ")) --[[@as string]]
end

return check
