--- JSON, the same bytes for the same value: keys are sorted, and bytes that are not UTF-8 become U+FFFD.
local core = require("roost.core")

local json = {}

--- Stands for null, which a table cannot hold as nil.
json.null = setmetatable({}, { __name = "json.null" })

local Object = {}

--- Marks a table as an object, which matters when it is empty: an empty table is otherwise an array.
---@generic T: table
---@param fields T
---@return T
function json.object(fields)
  return setmetatable(fields, Object)
end

local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["<"] = "\\u003c", ["\n"] = "\\n", ["\t"] = "\\t", ["\r"] = "\\r" }

---@param code_point integer
---@return string
local function escape(code_point)
  return ("\\u%04x"):format(code_point)
end

--- "<" is escaped too, so that the result can stand inside an HTML script element.
---@param text string
---@return string
local function quote(text)
  return '"' .. core.escape_controls(text:gsub('["\\<\n\t\r]', ESCAPES), escape) .. '"'
end

--- Keys, names and reasons come again and again. Only the collector's next round empties this.
local recent = setmetatable({}, { __mode = "v" })

---@param text string
---@return string
local function quoted(text)
  local known = recent.texts or {}
  recent.texts = known
  known[text] = known[text] or quote(text)
  return known[text]
end

---@param number number
---@return string
local function numeral(number)
  if math.type(number) == "integer" then
    return tostring(number)
  elseif math.abs(number) < math.huge then
    local short = ("%.14g"):format(number)
    return tonumber(short) == number and short or ("%.17g"):format(number) -- it must read back the same
  end
  return "null"
end

---@param value table
---@return string
local function composite(value)
  local parts = {}
  if value[1] ~= nil or (next(value) == nil and getmetatable(value) ~= Object) then
    for i, item in ipairs(value) do
      parts[i] = json.encode(item)
    end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for key in pairs(value) do
    if type(key) ~= "string" then
      error("JSON has no " .. type(key) .. " keys")
    end
    parts[#parts + 1] = key
  end
  table.sort(parts)
  for i, key in ipairs(parts) do
    parts[i] = quoted(key) .. ":" .. json.encode(value[key])
  end
  return "{" .. table.concat(parts, ",") .. "}"
end

local ENCODERS = { string = quoted, number = numeral, boolean = tostring, table = composite }

--- One line, with no newline at its end.
---@param value any
---@return string
function json.encode(value)
  if value == nil or value == json.null then
    return "null"
  end
  local encode = ENCODERS[type(value)] or error("JSON has no " .. type(value) .. " values")
  return encode(value)
end

--- A copy that is only plain tables, as a reader of the JSON would have it. A field that is null is left out.
---@param value any
---@return any
function json.plain(value)
  if value == json.null then
    return nil
  elseif type(value) ~= "table" then
    return value
  end
  local copy = {}
  for key, item in pairs(value) do
    if item == json.null and type(key) == "number" then
      copy[key] = false -- a list must have no hole
    else
      copy[key] = json.plain(item)
    end
  end
  return copy
end

return json
