--- Reads the input as a series of calls into `roost.core`. Any of them may raise an error; none may crash.
--- Functions that touch files or run code are left out.
local core = require("roost.core")

local FUNCTIONS = {
  "add",
  "scale",
  "factor",
  "parse_score",
  "format_score",
  "space",
  "md5",
  "parse_time",
  "regex",
  "parse_xml",
  "string_stream",
  "open_tarball",
  "from_utf16",
}
local MOST_ARGUMENTS, MOST_CALLS, MOST_RETRIES = 10, 64, 128

--- Plain values, and objects of every type from two spaces.
local function first_values()
  local nodes = { "a", "b", { name = "c" } }
  local values = { false, true, 0, 1, 2, 3, -1, 0.5, -0.5, 1000000, -1000000, math.maxinteger, math.mininteger, 0 / 0 }
  local function add(...)
    table.move({ ... }, 1, select("#", ...), #values + 1, values)
  end
  add("", "a", "b", "cpu", nodes, nodes[3], {}, { "a", "a" }, { "cpu" }, { 1, 1, 2 }, { 0, 9, -1 })
  add({ cpu = 2 }, { cpu = math.maxinteger }, { cpu = math.mininteger }, { room = true, load = true, favourite = true })
  add({ journal = true }, { hashes = { 7, 7, -1 } })
  add(
    core.parse_xml('<l><r a="1"><o b="2"/></r><r/></l>', "l").compact,
    core.string_stream("<a/>"),
    core.regex("(a)|b")
  )
  for _, options in ipairs({ { journal = true, hashes = { 5, 13, 21 } }, {} }) do
    local space = core.space(nodes, options)
    local all, row, capacity = space:set(nodes), space:row(), space:capacity({ "cpu" })
    row:put("a", 5)
    row:put("c", -5)
    add(space, all, space:set(), row, space:row(), space:partition({ 1, 1, 2 }), capacity)
    add(space:chooser(all, capacity, { room = true, load = true }))
  end
  return values
end

--- The methods, operators and finalizers of an object, in order of name.
local function methods_of(object)
  local metatable, names, by_name = debug.getmetatable(object), {}, {}
  for _, source in ipairs({ metatable, metatable.__index }) do
    for name, method in pairs(source) do
      if type(method) == "function" then
        names[#names + 1], by_name[name] = name, method
      end
    end
  end
  table.sort(names)
  for i, name in ipairs(names) do
    names[i] = by_name[name]
  end
  return names
end

--- Gives the function a name, which an error message would otherwise search all modules for.
local function invoke(action, ...)
  return (action(...))
end

--- Few random calls would get past the checks of types, so a refused argument is replaced by the next value.
local function call(action, choices, values)
  for _ = 1, MOST_RETRIES do
    local arguments = {}
    for i, choice in ipairs(choices) do
      arguments[i] = values[choice % (#values + 1)]
    end
    local ok, result = pcall(invoke, action, table.unpack(arguments, 1, #choices))
    local refused = not ok and tonumber(result:match("bad argument #(%d+)"))
    if not choices[refused] then
      return ok and result
    end
    choices[refused] = choices[refused] + 1
  end
end

local function run(input)
  debug.sethook() -- only the coverage of C matters here
  local values, position = first_values(), 1
  local function take(count)
    position = position + count
    return input:sub(position - count, position - 1)
  end
  local function byte()
    return take(1):byte() or 0
  end

  for _ = 1, MOST_CALLS do
    if position > #input then
      break
    end
    local subject, choice = byte() % #values + 1, byte()
    local choices = { take(byte() % (MOST_ARGUMENTS + 1)):byte(1, -1) }
    local result
    if type(values[subject]) == "userdata" then
      local methods = methods_of(values[subject])
      result = call(methods[choice % #methods + 1], { subject, table.unpack(choices) }, values)
    elseif type(values[subject]) == "string" then
      result = take(choice)
    elseif type(values[subject]) == "boolean" then
      table.remove(values, choice % #values + 1) -- what depends on it must keep it alive
      collectgarbage()
    else
      result = call(core[FUNCTIONS[choice % #FUNCTIONS + 1]], choices, values)
    end
    values[#values + 1] = result or nil
  end
end

return { run = run }
