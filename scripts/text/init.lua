--- Tells the text that a cluster shell prints from other input.
local lines = require("roost.text.lines")

local text = {}

local XML_OR_LUA = { "^[<{]", "^%-%-", "^return%f[%W]", "^local%s" }

--- Which shell printed this. The module of that name under `roost.text` parses it.
--- A line that fits neither shell is passed over here, so that the parser can refuse it with its number.
---@param head string  the start of the input
---@return "crm"|"pcs"|nil
function text.kind(head)
  for _, line in ipairs(lines.split(head)) do
    if lines.matches(line.text, XML_OR_LUA) then
      return nil
    elseif require("roost.text.pcs").begins(line.text) then
      return "pcs"
    elseif require("roost.text.crm").begins(line.text) then
      return "crm"
    end
  end
end

return text
