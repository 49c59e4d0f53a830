--- Tells the text that a cluster shell prints from other input.
local capture = require("roost.input.capture")
local lines = require("roost.text.lines")
local listing = require("roost.text.listing")

local text = {}

local XML_OR_LUA = { "^<%a+[%s>]", "^<[?!]", "^{", "^%-%-%[", "^return%f[%W]", "^local%s" }

--- Which shell printed this. The module of that name under `roost.text` parses it.
--- A line that fits neither shell is passed over here, so that the parser can refuse it with its number.
---@param head string  the start of the input
---@param or_script? boolean  a script of a shell's commands counts too, so that its parser can say what to do with it
---@return "crm"|"pcs"|nil
function text.kind(head, or_script)
  local found, commands = listing.glance(head)
  local scripted
  for _, line in ipairs(found) do
    local command = commands[line]
    if command then
      if or_script and command.effect == "unknown" then
        scripted = scripted or command.shell
      end
    elseif lines.matches(line.text, XML_OR_LUA) and not capture.is_fence(line.text) then
      if not head:find("^#!") then
        return nil
      end
    elseif require("roost.text.pcs").begins(line.text) then
      return "pcs"
    elseif require("roost.text.crm").begins(line.text) then
      return "crm"
    end
  end
  return scripted
end

return text
