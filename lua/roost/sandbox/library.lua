--- The part of Lua's library that a sandboxed script has. The clock is watched between instructions and at calls, so
--- each function that could loop for long in C without either is replaced.
local pattern = require("roost.sandbox.pattern")

local library = {}

local WITHHELD = "collectgarbage coroutine debug dofile io load loadfile os package print rawget rawlen rawset warn"

---@param what string
local function withhold(what)
  error(what .. " is not available in the sandbox (--trust lifts it)", 0)
end

---@param source table
---@param names string
---@param into? table
---@return table
local function pick(source, names, into)
  into = into or {}
  for name in string.gmatch(names, "%S+") do
    into[name] = source[name]
  end
  return into
end

--- An argument as the string library will see it. If it is of the wrong type, the library will say so.
---@param value any
---@return string
local function as_text(value)
  return (type(value) == "string" or type(value) == "number") and value .. "" or ""
end

---@return table
local function new_string()
  local safe = pick(string, "byte char format len lower pack packsize reverse sub unpack upper")

  function safe.find(subject, text, from, plain)
    pattern.check(as_text(subject), as_text(text), { plain = plain })
    return string.find(subject, text, from, plain)
  end

  function safe.match(subject, text, from)
    pattern.check(as_text(subject), as_text(text), {})
    return string.match(subject, text, from)
  end

  function safe.gmatch(subject, text, from)
    pattern.check(as_text(subject), as_text(text), { unanchored = true })
    return string.gmatch(subject, text, from)
  end

  function safe.gsub(subject, text, replacement, most)
    pattern.check(as_text(subject), as_text(text), { replacement = as_text(replacement) })
    return string.gsub(subject, text, replacement, most)
  end

  function safe.rep(text, count, separator)
    return text == "" and (separator or "") == "" and "" or string.rep(text, count, separator)
  end

  return safe
end

library.string_methods = new_string()

local function move(from, first, last, to, into)
  into = into or from
  local ascending = to <= first or not rawequal(from, into)
  for i = ascending and first or last, ascending and last or first, ascending and 1 or -1 do
    into[to + i - first] = from[i]
  end
  return into
end

local function insert(list, ...)
  local size, position, value = #list, ...
  if select("#", ...) == 1 then
    position, value = size + 1, ...
  elseif select("#", ...) ~= 2 or not math.tointeger(position) or position < 1 or position > size + 1 then
    error("bad position for table.insert", 0)
  end
  move(list, position, size, position + 1)[position] = value
end

local function remove(list, position)
  local size = #list
  position = position or size
  if position ~= size and (position < 1 or position > size + 1) then
    error("bad position for table.remove", 0)
  end
  local value = list[position]
  move(list, position + 1, size, position)[math.max(position, size)] = nil
  return value
end

local function sort(list, before)
  table.sort(list, before or function(a, b)
    return a < b
  end)
end

--- The handler runs after the stack has unwound: one that Lua called for the time limit's own error would be unwatched.
local function late_xpcall(work, handler, ...)
  local results = table.pack(pcall(work, ...))
  if results[1] then
    return table.unpack(results, 1, results.n)
  end
  return false, select(2, pcall(handler, results[2]))
end

--- Finalizers run at any later time, and unwatched.
local function set_metatable(object, metatable)
  if type(metatable) == "table" and rawget(metatable, "__gc") ~= nil then
    withhold("__gc")
  end
  return setmetatable(object, metatable)
end

--- All strings share a metatable with the engine's.
local function get_metatable(object)
  return type(object) == "table" and getmetatable(object) or nil
end

local Environment = { __metatable = "environment" }

function Environment.__index(_, name)
  if type(name) == "string" and string.find(" " .. WITHHELD .. " ", " " .. name .. " ", 1, true) then
    withhold(name)
  end
end

---@return table
local function roost_constants()
  local constants = {}
  for name, value in pairs(require("roost")) do
    constants[name] = (type(value) == "number" or type(value) == "string") and value or nil
  end
  return constants
end

---@param border roost.Border
---@param modules table<string, any>
---@return fun(name: string): any
local function new_require(border, modules)
  local loaded = {}
  return function(name)
    if not loaded[name] then
      local module = modules[name] or name == "roost" and roost_constants()
      loaded[name] = border.give(module or withhold(("the module %s"):format(name)))
    end
    return loaded[name]
  end
end

--- New globals for one script, which shares no table with any other.
---@param border roost.Border
---@param globals? table
---@param modules? table<string, any>
---@return table
function library.environment(border, globals, modules)
  local environment = pick(_G, "_VERSION assert error ipairs pairs pcall rawequal select tonumber tostring type", {
    getmetatable = get_metatable,
    math = pick(
      math,
      [[abs acos asin atan ceil cos deg exp floor fmod huge log max maxinteger min mininteger modf pi rad sin sqrt tan
        tointeger type ult]]
    ),
    next = border.next,
    require = new_require(border, modules or {}),
    setmetatable = set_metatable,
    string = new_string(),
    table = pick(table, "concat pack unpack", { insert = insert, move = move, remove = remove, sort = sort }),
    utf8 = pick(utf8, "char charpattern codepoint codes len offset"),
    xpcall = late_xpcall,
  })
  environment._G = environment
  for name, value in pairs(globals or {}) do
    environment[name] = border.give(value)
  end
  return setmetatable(environment, Environment)
end

return library
