--- Runs users' Lua, with limits on what it can reach and on the time and memory that it can take.
local core = require("roost.core")
local fault = require("roost.fault")

local sandbox = {}

local DEFAULT_SECONDS = 5
local FREE_TIMES = 12 -- in one call, the engine's steps are free for this many times the limit
local DEFAULT_BYTES = 256 << 20

---@class roost.SandboxOptions
---@field trust? boolean  no limits: the script has all of Lua, and real objects in place of views
---@field globals? table  what the script has besides Lua's own library
---@field modules? table<string, any>  what it can require
---@field fields_of? fun(object: table): string[]?  the only fields that it sees of an object; by default all
---@field may_call? fun(object: any, name: string): boolean  which methods of the engine's objects it may call
---@field stand_in? fun(object: any, key: any): any  what it gets in place of a field, if anything
---@field is_step? fun(work: function): boolean?  which of the engine's functions run free of the script's limits
---@field has_secrets? boolean  errors name no variable, since one may be a password that lacks its quotes
---@field seconds? number  for each call into the script
---@field bytes? integer  for all that the script holds

--- The line that the innermost running function of a script has reached.
---@param name string  as given to `sandbox.run`
---@return integer?
function sandbox.line(name)
  for level = 2, 200 do
    local frame = debug.getinfo(level, "Sl")
    if not frame then
      return nil
    elseif frame.source == "@" .. name then
      return frame.currentline
    end
  end
end

--- The names of the parameters of a user's function, sandboxed or not.
---@param hook function
---@return string[]
function sandbox.parameters(hook)
  local original = require("roost.sandbox.border").original[hook] or hook
  local names = {}
  for i = 1, debug.getinfo(original, "u").nparams do
    names[i] = debug.getlocal(original, i)
  end
  return names
end

--- The text of an error value, got without running any of the script's code.
---@param problem any
---@return string
local function message_of(problem)
  local text = problem
  if type(problem) == "table" then
    text = rawget(problem, "message") or problem
  end
  if type(text) == "string" or type(text) == "number" then
    return text .. ""
  end
  return ("raised a %s value"):format(type(text))
end

--- A message without the position that Lua puts in front of it, and the line of that position.
---@param message string
---@param name string
---@return string, integer?
local function without_position(message, name)
  -- Lua shortens a long name in its messages. An empty chunk of that name shows how.
  local position = debug.getinfo(load("", "@" .. name) --[[@as function]], "S").short_src .. ":"
  local line, rest = string.match(message, "^(%d+): ()", #position + 1)
  if line and message:sub(1, #position) == position then
    return message:sub(rest), math.tointeger(line)
  end
  return message
end

--- An error message as a fault of the script in a file.
---@param name string
---@param message string
---@param reached? integer  the line to name if the message has none
---@return roost.Fault
function sandbox.fault_in(name, message, reached)
  local text, line = without_position(message, name)
  text = text:gsub(" %(constant '.*'%)$", "") -- a string of the script's, which may be a password
  return fault.new("script", text, name, line or reached)
end

---@param ok boolean
---@return any ...
local function results_or_error(ok, ...)
  if not ok then
    error(..., 0)
  end
  return ...
end

--- Marks plain data, so that a sandboxed script gets a copy that it may change, and not a view.
---@param data table
---@return table data
function sandbox.as_own(data)
  require("roost.sandbox.border").gifts[data] = true
  return data
end

--- The file in which a user's function is written, sandboxed or not.
---@param hook function
---@return string
function sandbox.file_of(hook)
  local original = require("roost.sandbox.border").original[hook] or hook
  return debug.getinfo(original, "S").source:sub(2)
end

--- For a message handler: an error under a user's function as a script fault, with file and line.
---@param hook function
---@param problem any
---@return roost.Fault
function sandbox.blame(hook, problem)
  if fault.is(problem) and problem.kind == "script" and problem.file then
    return problem
  end
  local name = sandbox.file_of(hook)
  return sandbox.fault_in(name, message_of(problem), sandbox.line(name))
end

--- Calls a user's function. Whatever goes wrong is raised as a script fault, with file and line.
---@param hook function
---@return any ...
function sandbox.call(hook, ...)
  return results_or_error(xpcall(hook, function(problem)
    return sandbox.blame(hook, problem)
  end, ...))
end

---@return integer
local function heap_size()
  return math.floor(collectgarbage("count") * 1024)
end

--- Every call into one script goes through its gate, which holds it to its limits.
---@class roost.Gate
---@field enter fun(work: fun(): any): any  runs the script's code
---@field leave fun(work: function, ...): boolean, any  from within: `pcall`, free of the limits, for one result

---@param name string
---@param seconds number
---@param bytes integer
---@return roost.Gate
local function new_gate(name, seconds, bytes)
  local string_methods = require("roost.sandbox.library").string_methods
  local inside = false
  local held = 0 -- the bytes that the script is charged for
  local size = 0 -- of the heap, when the gate was last passed
  local free = 0 -- the seconds that the engine's steps may still take in this call
  local line -- where the script failed
  local passing -- the latest fault from outside that is not this script's doing

  local function note_line(problem)
    line = sandbox.line(name)
    return message_of(problem)
  end

  -- The script is charged for the heap's growth during its calls, and credited with all that is collected.
  ---@param is_entering boolean  said outright, since a limit can strike between two crossings
  local function cross(is_entering)
    local growth = heap_size() - size
    size = size + growth
    if inside or growth < 0 then
      held = math.max(0, held + growth)
    end
    inside = is_entering
  end

  local function leave(work, ...)
    if free <= 0 then
      return pcall(work, ...)
    end
    local start = os.clock()
    cross(false)
    local ok, result = core.call_unlimited(string, work, ...)
    cross(true)
    free = free - (os.clock() - start)
    if not ok and fault.is(result) and result.kind ~= "usage" and result.file then
      passing = result
    end
    return ok, result
  end

  local function enter(work)
    if inside then -- called back by the engine, and already within the limits
      return work()
    end
    cross(true)
    line = nil
    free = FREE_TIMES * seconds
    local ending, result = core.call_limited(seconds, bytes - held, string_methods, note_line, work)
    if ending == "memory" then
      collectgarbage()
    end
    cross(false)

    if ending == "done" then
      return result
    end
    local message
    if ending == "time" then
      message = ("ran past the sandbox's limit of %g s"):format(seconds)
    elseif ending == "memory" then
      message = ("ran past the sandbox's limit of %g MiB"):format(bytes / (1 << 20))
    elseif passing and result == tostring(passing) then
      error(passing)
    else
      message = result:gsub("^[^:]*roost/sandbox/%l+%.lua:%d+: ", "") -- a position in the sandbox itself helps nobody
    end
    error(sandbox.fault_in(name, message, line))
  end

  return { enter = enter, leave = leave }
end

--- Lua's message about a mistake of syntax, less the piece of text that it quotes. That may be a password.
---@param message string
---@return string
function sandbox.unquoted(message)
  local mistake, piece = message:match("^(.-) near '(.*)'$")
  if piece and not piece:find("^[=,;(){}%[%]]$") then
    return mistake
  end
  return message
end

---@param text string
---@param name string
---@param environment table
---@return function
function sandbox.compile(text, name, environment)
  local source = text:gsub("^\u{FEFF}", ""):gsub("^#!", "--")
  local chunk, problem = load(source, "@" .. name, "t", environment)
  if not chunk then
    error(sandbox.fault_in(name, sandbox.unquoted(problem or "")))
  end
  return chunk
end

---@param options roost.SandboxOptions
---@return table
local function trusted_environment(options)
  local modules = options.modules or {}
  local environment = {
    require = function(module)
      return modules[module] or require(module)
    end,
  }
  for name, value in pairs(options.globals or {}) do
    environment[name] = value
  end
  return setmetatable(environment, { __index = _G })
end

---@param text string
---@param name string
---@param options roost.SandboxOptions
---@return any
local function run(text, name, options)
  if options.trust then
    return (sandbox.call(sandbox.compile(text, name, trusted_environment(options))))
  end
  local gate = new_gate(name, options.seconds or DEFAULT_SECONDS, options.bytes or DEFAULT_BYTES)
  local border = require("roost.sandbox.border").new(gate, options)
  local environment = require("roost.sandbox.library").environment(border, options.globals, options.modules)
  local script = border.take(sandbox.compile(text, name, environment))
  return (script())
end

--- Runs a script, and gives a copy of what it returns. Its functions stay in the sandbox whenever they are called.
---@param text string
---@param name string  of its file
---@param options? roost.SandboxOptions
---@return any
function sandbox.run(text, name, options)
  if not (options and options.has_secrets) then
    return run(text, name, options or {})
  end
  local ok, result = pcall(run, text, name, options)
  if not ok and fault.is(result) and not result.message:find("^attempt to call") then -- that names a function
    result.message = result.message:gsub(" %(%l+ '.*'%)$", "")
  end
  return results_or_error(ok, result)
end

return sandbox
