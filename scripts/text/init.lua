--- Tells the text that a cluster shell prints from other input.
local capture = require("roost.input.capture")
local lines = require("roost.text.lines")
local listing = require("roost.text.listing")

local text = {}

local XML_OR_LUA = { "^<%a+[%s>]", "^<[?!]", "^{", "^%-%-%[", "^return%f[%W]", "^local%s" }

---@param line string
---@return "crm"|"pcs"|nil
local function begun_by(line)
  if require("roost.text.pcs").begins(line) then
    return "pcs"
  elseif require("roost.text.crm").begins(line) then
    return "crm"
  end
end

--- Which shell printed this. The module of that name under `roost.text` parses it.
--- A line that fits neither shell is passed over here, so that the parser can refuse it with its number.
---@param head string  the start of the input
---@param or_script? boolean  a script of a shell's commands counts too, so that its parser can say what to do with it
---@return "crm"|"pcs"|nil
function text.kind(head, or_script)
  local at_once = begun_by(head:match("^%C*")) -- spares a clean listing a second reading
  if at_once then
    return at_once
  end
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
    elseif begun_by(line.text) then
      return begun_by(line.text)
    end
  end
  return scripted
end

return text
