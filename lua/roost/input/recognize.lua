--- Tells the format of an input from its first telling line. Prompts, comments and the like tell nothing.
local fault = require("roost.fault")

---@alias roost.InputFormat "xml"|"lua"|"crm"|"pcs"

local CRM_STATEMENTS = " node primitive group clone ms master bundle rsc_template location colocation collocation order"
  .. " rsc_ticket property rsc_defaults op_defaults fencing_topology tag alert role user acl_target acl_group xml "

local PCS_HEADINGS = " Name Nodes Resources Devices Levels Constraints Properties Defaults Alerts Tags"
  .. " Resource Group Clone Master Bundle "

---@param line string  without its indentation
---@return roost.InputFormat?
local function format_of_line(line)
  local word, next_character = line:match("^([%a_][%w_.]*)%s*(.?)")
  if line:find("^%-%-%[=*%[") or (word and (word == "return" or word == "local" or next_character:find("[=({]"))) then
    return "lua"
  end
  if word and CRM_STATEMENTS:find(" " .. word .. " ", 1, true) and line:find("^%s", #word + 1) then
    return "crm"
  end
  local heading = line:match("^%u[%a ]*:")
  local noun = heading and heading:match("%f[%a](%u%l+):")
  return noun and PCS_HEADINGS:find(" " .. noun .. " ", 1, true) and "pcs" or nil
end

--- XML allows nothing before its declaration, but people put licences and notes there.
---@param head string
---@param start integer
---@return integer
local function declaration_after_comments(head, start)
  local position = start ---@type integer?
  while position and head:find("^<!%-%-", position) do
    position = select(2, head:find("%-%->%s*", position))
    position = position and position + 1
  end
  return position and head:find("^<%?xml%s", position) and position or start
end

---@param head string  the first bytes of the input
---@param name string
---@return roost.InputFormat format
---@return integer start  where the XML starts; 1 if nothing but what XML allows precedes it
return function(head, name)
  local first = head:find("%S")
  if not first then
    fault.raise("input", "the input is empty, or starts with nothing but blanks", name)
  end
  if head:find("\0", 1, true) and not head:find("^<[^\0]", first) then
    fault.raise("input", "binary data: unpack an archive first, and save UTF-16 with a byte order mark", name)
  end
  for position, line in head:gmatch("()(%S[^\r\n]*)") do
    if line:find("^<[%a?!]") then
      local start = declaration_after_comments(head, position)
      return "xml", start == first and not head:find("^<%?xml%s", start) and 1 or start
    end
    local format = name:find("%.lua$") and "lua" or format_of_line(line)
    if format then
      return format, 1
    end
  end
  local message = 'not a CIB, a Lua description, or the text of "crm configure show" or "pcs config"'
  error(fault.new("input", message, name, select(2, head:sub(1, first):gsub("\n", "")) + 1))
end
