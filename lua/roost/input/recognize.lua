--- Recognizes the format of an input by its first line that is no prompt, comment or the like.
local fault = require("roost.fault")

---@alias roost.InputFormat "xml"|"lua"|"json"|"crm"|"pcs"

---@param line string  without its indentation
---@return boolean
local function is_lua(line)
  local word, next_character = line:match("^([%a_][%w_.]*)%s*(.?)")
  if not word then
    return line:find("^%-%-%[=*%[") ~= nil
  end
  return word == "return" or word == "local" or next_character:find("[=({]") ~= nil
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
  if position and head:find("^<%?xml%s", position) then
    return position
  end
  return start
end

--- The first line that looks like XML or Lua. Shell text can hold such lines too.
---@param head string
---@param name string
---@return roost.InputFormat? format
---@return integer position
local function first_code(head, name)
  for position, line in head:gmatch("()(%S[^\r\n]*)") do
    ---@cast position -string, +integer
    if line:find("^<[%a?!]") then
      return "xml", position
    elseif name:find("%.lua$") or is_lua(line) then
      return "lua", position
    end
  end
  return nil, #head + 1
end

---@param head string  the first bytes of the input
---@param name string
---@param shell_of fun(head: string): roost.InputFormat?
---@return roost.InputFormat format
---@return integer start  where XML starts; 1 if nothing but what XML allows precedes it
return function(head, name, shell_of)
  local first = head:find("%S")
  if not first then
    fault.raise("input", "the input is empty, or starts with nothing but blanks", name)
  end
  if head:find("\0", 1, true) and not head:find("^<[^\0]", first) then
    fault.raise("input", "binary data: an archive must be a tar file, and UTF-16 needs a byte order mark", name)
  end
  if not name:find("%.lua$") and (head:find('^{%s*["}]', first) or name:find("%.json$")) then
    return "json", 1
  end
  local format, position = first_code(head, name)
  local starts_as_code = position == first or head:find("^%-%-", first)
  local shell = not starts_as_code and shell_of(head:sub(1, position - 1))
  if shell then
    return shell, 1
  elseif not format then
    local message = 'not a CIB, a description in Lua or JSON, or the text of "crm configure show" or "pcs config"'
    error(fault.new("input", message, name, select(2, head:sub(1, first):gsub("\n", "")) + 1))
  end
  local start = declaration_after_comments(head, position)
  if start == first and not head:find("^<%?xml%s", start) then
    return format, 1
  end
  return format, start
end
