--- What happens to values that pass between the engine and one sandboxed script. The script is shown read-only views
--- of the engine's objects, and the engine takes plain copies of the script's, so neither holds a table of the other's.
local list = require("roost.list")

local border = {}

---@class roost.Border
---@field show fun(value: any): any  for the script: a view
---@field give fun(value: any): any  for the script: a copy of its own, whose functions it may call
---@field take fun(value: any): any  for the engine
---@field next fun(object: table, key: any): any, any  `next`, which knows views

local WEAK_KEYS = { __mode = "k" }

--- The script's own function, for each that the engine has taken.
---@type table<function, function>
border.original = setmetatable({}, WEAK_KEYS)

--- See `sandbox.as_own`.
---@type table<table, true>
border.gifts = setmetatable({}, WEAK_KEYS)

-- The operators of node sets, which their views need too.
local OPERATORS = {
  __bor = function(a, b)
    return a | b
  end,
  __band = function(a, b)
    return a & b
  end,
  __sub = function(a, b)
    return a - b
  end,
}

--- Converts each of its other arguments.
---@param convert fun(value: any): any
---@return any ...
local function each(convert, ...)
  local values = table.pack(...)
  for i = 1, values.n do
    values[i] = convert(values[i])
  end
  return table.unpack(values, 1, values.n)
end

--- Lua does not know the name of a method that `pcall` has called, and counts its object as an argument.
---@param message string
---@param method string
---@return string
local function with_method_named(message, method)
  local position, complaint = message:match("^bad argument #(%d+) to '%?' (.*)")
  if not position then
    return message
  elseif complaint:find("roost.Set expected", 1, true) then
    complaint = complaint .. ": plan.space:set({ node }) makes a set of nodes"
  end
  return ("bad argument #%d to '%s' %s"):format(tonumber(position) - 1, method, complaint)
end

--- The engine's errors reach the script as text.
---@param method string?
---@param ok boolean
---@return any ...
local function results_or_message(method, ok, ...)
  if ok then
    return ...
  end
  local message = tostring((...))
  error(method and with_method_named(message, method) or message, 0)
end

---@param gate roost.Gate
---@param options roost.SandboxOptions
---@return roost.Border
function border.new(gate, options)
  local fields_of, may_call = options.fields_of, options.may_call
  local stand_in, is_step = options.stand_in, options.is_step
  local view_of = setmetatable({}, WEAK_KEYS)
  local object_of = setmetatable({}, WEAK_KEYS)
  local visible = setmetatable({}, WEAK_KEYS) -- the fields that a view shows, if it does not show all
  local View = { __metatable = "read-only" } ---@type table<string, any>
  local show, give, take

  local function call_engine(method, work, ...)
    local call = is_step and is_step(work) and gate.leave or pcall
    return each(show, results_or_message(method, call(work, each(take, ...))))
  end

  local function call_script(work, ...)
    local arguments = table.pack(...)
    local results = gate.enter(function()
      return table.pack(each(take, work(each(show, table.unpack(arguments, 1, arguments.n)))))
    end)
    return table.unpack(results, 1, results.n)
  end

  function show(value)
    local kind = type(value)
    if kind == "function" then
      local function shown(...)
        return call_engine(nil, value, ...)
      end
      if is_step and is_step(value) then
        object_of[shown] = value
      end
      return shown
    elseif kind ~= "table" and kind ~= "userdata" and kind ~= "thread" then
      return value
    elseif border.gifts[value] then
      return give(value)
    elseif not view_of[value] then
      local view = setmetatable({}, View)
      object_of[view] = value
      view_of[value] = view
      if fields_of and kind == "table" then
        visible[view] = fields_of(value)
      end
    end
    return view_of[value]
  end

  function take(value, copies)
    if object_of[value] then
      return object_of[value]
    elseif type(value) == "function" then
      local function guarded(...)
        return call_script(value, ...)
      end
      border.original[guarded] = value
      return guarded
    elseif type(value) ~= "table" then
      return value
    end
    copies = copies or {}
    if not copies[value] then
      local copy = {}
      copies[value] = copy
      for key, item in next, value do
        copy[take(key, copies)] = take(item, copies)
      end
    end
    return copies[value]
  end

  function give(value)
    if type(value) ~= "table" or getmetatable(value) then
      return show(value)
    end
    local copy = {}
    for key, item in pairs(value) do
      copy[key] = give(item)
    end
    return copy
  end

  --- A method works only on the object that it was read from. Otherwise a script could read one from an object that
  --- allows it, and call it on an object that does not.
  local function show_field(view, key, value)
    if type(value) ~= "function" then
      return show(value)
    elseif is_step and is_step(value) and not visible[view] then -- in a plain table of steps, and so no method
      return show(value)
    end
    return function(self, ...)
      if not (may_call and may_call(object_of[view], key)) then
        error(("%s cannot be called on this object in the sandbox"):format(key), 0)
      elseif not rawequal(self, view) then
        error(("%s is a method: call it with a colon"):format(key), 0)
      end
      return call_engine(key, value, self, ...)
    end
  end

  local function field_of(object, key)
    return stand_in and stand_in(object, key) or object[key]
  end

  --- As `next`, over the visible fields of a view.
  local function next_visible(view, key)
    local fields, object = visible[view], object_of[view]
    for position = (list.find(fields, key) or 0) + 1, #fields do
      local value = field_of(object, fields[position])
      if value ~= nil then
        return fields[position], show(value)
      end
    end
  end

  local function next_field(object, key)
    if type(object) ~= "table" or not object_of[object] then
      return next(object, key)
    elseif visible[object] then
      return next_visible(object, key)
    end
    local following, value = next(object_of[object], take(key))
    return show(following), show_field(object, following, value)
  end

  function View:__index(key)
    local value = field_of(object_of[self], take(key))
    local fields = visible[self]
    if fields and type(value) ~= "function" and not list.find(fields, key) then
      return nil
    end
    return show_field(self, key, value)
  end

  function View.__newindex()
    error("the engine's objects are read-only", 0)
  end

  function View:__len()
    return #object_of[self]
  end

  function View:__pairs()
    return next_field, self, nil
  end

  function View:__tostring()
    return tostring(object_of[self])
  end

  for event, operate in pairs(OPERATORS) do
    View[event] = show(operate)
  end

  return { show = show, give = give, take = take, next = next_field }
end

return border
