local fault = require("roost.fault")
local system = require("roost.cli.system")

---@param path string  "-" is standard input
---@return function?, string? problem
local function load_script(path)
  if path == "-" then
    return loadfile(nil, "t")
  end
  local found, reason = system.stat(path)
  if not found or found.kind == "directory" then
    fault.raise("input", reason or "is a directory", path)
  end
  return loadfile(path, "t")
end

---@param arguments roost.Arguments
---@return nil answer  the script prints what it likes
---@return integer? status
local function run(arguments)
  local path, words = arguments.script, arguments.argument
  local script, problem = load_script(path)
  if not script then
    error(fault.new("script", require("roost.sandbox").unquoted(problem or "")))
  end
  _G.arg = table.move(words, 1, #words, 1, { [0] = path })
  local ok, result = pcall(script, table.unpack(words))
  if not ok then
    fault.raise("script", tostring(result))
  end
  if math.type(result) == "integer" then
    return nil, result
  end
end

---@type roost.Verb
return {
  summary = 'run a Lua script that can require "roost"',
  description = "The script is not sandboxed. Its arguments are in `arg` and `...`. It may return an exit status.",
  operands = { "SCRIPT", "[ARGUMENT...]" },
  verbatim = true,
  run = run,
}
