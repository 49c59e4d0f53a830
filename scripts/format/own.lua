--- Runs a format that a profile has brought along.
local expect = require("roost.expect")
local fault = require("roost.fault")
local json = require("roost.format.json")
local sandbox = require("roost.sandbox")

local own = {}

---@param format roost.OwnFormat
---@param document table  a verb's answer, as it goes to `json.encode`
---@return string
function own.text(format, document)
  local pieces = {}
  local function write(...)
    for i = 1, select("#", ...) do
      local piece = select(i, ...)
      expect.type(piece, "string|number", ("argument %d of write"):format(i))
      table.insert(pieces, piece)
    end
  end
  local returned = sandbox.call(format, sandbox.as_own(json.plain(document)), write)
  if returned ~= nil and not pieces[1] then
    local message = "the format returned a %s and wrote nothing: it must call write, its second argument"
    fault.raise("script", message:format(type(returned)), sandbox.file_of(format))
  end
  return table.concat(pieces)
end

return own
