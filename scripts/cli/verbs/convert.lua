local shared = require("roost.cli.shared")

local FORMATS = { lua = "roost.cib.describe", xml = "roost.cib.xml" }

---@param arguments roost.Arguments
---@return integer
local function run(arguments)
  -- A CIB without a status has scores of its own, which the result is to keep.
  local cluster = shared.cluster(arguments, nil, { assume_online = false })
  local root = require("roost.pacemaker.cib").of(cluster, arguments.to == "xml")
  local text, friendly = require(FORMATS[arguments.to]).encode(root)
  if friendly == false then
    shared.say({ "the CIB lacks or repeats an id or a name, so all of it is written as raw elements" }, "note")
  end
  shared.write(arguments, text)
  return 0
end

---@type roost.Verb
return {
  summary = "write a cluster as a Lua description, or as a CIB",
  description = "The result has the same scores. It holds the agents' parameters, passwords included.",
  operands = { "FILE" },
  options = { { name = "to", value = "FORM", choices = { "lua", "xml" }, default = "lua", help = "what to write" } },
  shared = { "live", "trust", "output" },
  run = run,
}
