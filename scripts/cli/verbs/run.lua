local fault = require("roost.fault")

---@param arguments roost.Arguments
---@return integer?
local function run(arguments)
  local path, words = arguments.script, arguments.argument
  local found, reason = require("roost.cli.system").stat(path)
  if path ~= "-" and not (found and found.kind ~= "directory") then
    fault.raise("input", reason or "is a directory", path)
  end
  local script, problem = loadfile(path ~= "-" and path or nil, "t")
  if not script then
    error(fault.new("script", problem or ""))
  end
  _G.arg = table.move(words, 1, #words, 1, { [0] = path })
  local ok, result = pcall(script, table.unpack(words))
  if not ok then
    fault.raise("script", tostring(result))
  end
  return math.type(result) == "integer" and result or nil
end

---@type roost.Verb
return {
  summary = 'run a Lua script that can require "roost"',
  description = "The script is not sandboxed. Its arguments are in `arg` and `...`. It may return an exit status.",
  operands = { "SCRIPT", "[ARGUMENT...]" },
  verbatim = true,
  run = run,
}
