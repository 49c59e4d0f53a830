--- The part of Lua's library that a sandboxed script has. The time limit is checked only between Lua instructions and
--- at calls, so each function that could loop for long inside C is replaced.
local pattern = require("roost.sandbox.pattern")

local library = {}

local WITHHELD = "collectgarbage coroutine debug dofile io load loadfile os package print rawget rawlen rawset warn"

---@param what string
local function withhold(what)
  error(what .. " is not available in the sandbox (--trust lifts it)", 0)
end

--- Copies the fields with these names.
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
  if type(value) == "string" or type(value) == "number" then
    return value .. ""
  end
  return ""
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
    if text == "" and (separator or "") == "" then
      return "" -- it would take no memory, so no limit would stop a huge count
    end
    return string.rep(text, count, separator)
  end

  return safe
end

library.string_methods = new_string()

local function move(from, first, last, to, into)
  into = into or from
  if to <= first or not rawequal(from, into) then
    for i = first, last do
      into[to + i - first] = from[i]
    end
  else
    for i = last, first, -1 do
      into[to + i - first] = from[i]
    end
  end
  return into
end

local function insert(list, ...)
  local size = #list
  local position, value = ...
  if select("#", ...) == 1 then
    position, value = size + 1, ...
  elseif select("#", ...) ~= 2 or not math.tointeger(position) or position < 1 or position > size + 1 then
    error("bad position for table.insert", 0)
  end
  move(list, position, size, position + 1)
  list[position] = value
end

local function remove(list, position)
  local size = #list
  position = position or size
  if position ~= size and (position < 1 or position > size + 1) then
    error("bad position for table.remove", 0)
  end
  local value = list[position]
  move(list, position + 1, size, position)
  list[math.max(position, size)] = nil
  return value
end

--- Always compares in Lua, where the time limit is checked.
local function sort(list, before)
  table.sort(list, before or function(a, b)
    return a < b
  end)
end

--- Runs the handler only after the stack has unwound. Lua's own `xpcall` would run it inside the hook that raises the
--- time limit's error, where no limit holds.
local function late_xpcall(work, handler, ...)
  local results = table.pack(pcall(work, ...))
  if results[1] then
    return table.unpack(results, 1, results.n)
  end
  return false, select(2, pcall(handler, results[2]))
end

--- Refuses finalizers, which would run at some later time, outside the limits.
local function set_metatable(object, metatable)
  if type(metatable) == "table" and rawget(metatable, "__gc") ~= nil then
    withhold("__gc")
  end
  return setmetatable(object, metatable)
end

--- For tables only: the metatable of strings is shared with the engine.
local function get_metatable(object)
  if type(object) ~= "table" then
    return nil
  end
  return getmetatable(object) or nil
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
    if type(value) == "number" or type(value) == "string" then
      constants[name] = value
    end
  end
  return constants
end

---@param border roost.Border
---@param modules table<string, any>
---@return fun(name: string): any
local function new_require(border, modules)
  local loaded = {}
  return function(name)
    if loaded[name] then
      return loaded[name]
    elseif modules[name] then
      loaded[name] = border.give(modules[name])
    elseif name == "roost" then
      loaded[name] = border.give(roost_constants())
    else
      withhold(("the module %s"):format(name))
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
