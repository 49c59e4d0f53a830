--- Runs a format that a profile has brought along.
local expect = require("roost.expect")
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
  sandbox.call(format, sandbox.as_own(json.plain(document)), write)
  return table.concat(pieces)
end

return own
