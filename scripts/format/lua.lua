--- Strings, integers, booleans and tables of them as Lua source, laid out as a person would.
local core = require("roost.core")

local lua = {}

local WIDTH = 120
local ESCAPES = { ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t", ['"'] = '\\"', ["\\"] = "\\\\" }
local KEYWORDS = {}
for word in
  ([[and break do else elseif end false for function goto if in local nil not or repeat return then true
  until while]]):gmatch("%a+")
do
  KEYWORDS[word] = true
end

---@param code_point integer
---@return string
local function escape(code_point)
  return ("\\u{%X}"):format(code_point)
end

---@param text string
---@return string
local function quote(text)
  return '"' .. core.escape_controls(text:gsub('[\n\r\t"\\]', ESCAPES), escape) .. '"'
end

--- What stands before a value in a table.
---@param key string|integer
---@return string
local function prefix_of(key)
  if type(key) ~= "string" then
    return ""
  elseif key:find("^[%a_][%w_]*$") and not KEYWORDS[key] then
    return key .. " = "
  end
  return "[" .. quote(key) .. "] = "
end

--- A table's entries as `{ PREFIX, VALUE }`, in the order of `ranks`.
---@param value table
---@param ranks table<string|integer, integer>
---@return [string, any][]
local function entries_of(value, ranks)
  local keys, entries = {}, {}
  for key in pairs(value) do
    keys[#keys + 1] = key
  end
  local function rank(key)
    if math.type(key) then
      return ranks[1]
    end
    return ranks[key] or ranks["*"]
  end
  table.sort(keys, function(a, b)
    if rank(a) ~= rank(b) then
      return rank(a) < rank(b)
    end
    return a < b
  end)
  for i, key in ipairs(keys) do
    entries[i] = { prefix_of(key), value[key] }
  end
  return entries
end

---@param value any
---@param ranks table<string|integer, integer>
---@param indent string
---@param room integer  what is left of the line
---@return string
local function encode(value, ranks, indent, room)
  if type(value) ~= "table" then
    return type(value) == "string" and quote(value) or tostring(value)
  end
  local inner, parts = indent .. "  ", {}
  for i, entry in ipairs(entries_of(value, ranks)) do
    parts[i] = entry[1] .. encode(entry[2], ranks, inner, WIDTH - #inner - #entry[1] - 1)
  end
  if not parts[1] then
    return "{}"
  end
  local line = "{ " .. table.concat(parts, ", ") .. " }"
  local is_long_list = type(value[2]) == "table" and #indent <= 2
  if #line <= room and not is_long_list and not line:find("\n", 1, true) then
    return line
  end
  return "{\n" .. inner .. table.concat(parts, ",\n" .. inner) .. ",\n" .. indent .. "}"
end

--- A chunk that returns a table.
---@param value table
---@param order (string|integer)[]  keys in the order to write them: 1 stands for the unnamed items, "*" for all others
---@return string
function lua.encode(value, order)
  local ranks = {}
  for rank, key in ipairs(order) do
    ranks[key] = rank
  end
  return "return " .. encode(value, ranks, "", 0) .. "\n"
end

return lua
