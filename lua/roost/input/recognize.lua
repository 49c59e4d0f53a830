--- Recognizes the format of an input by its first line that is no prompt, comment or the like.
local fault = require("roost.fault")

---@alias roost.InputFormat "xml"|"lua"|"json"|"crm"|"pcs"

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

--- The first line that can only be XML or Lua. Shell text can hold such lines too.
---@param head string
---@return roost.InputFormat? format
---@return integer position
---@return boolean is_first  only comments of Lua precede it
local function first_code(head)
  local is_first = true
  for position, line in head:gmatch("()(%S[^\r\n]*)") do
    ---@cast position -string, +integer
    if line:find("^<[%a?!]") and not line:find("^<pre>") and not line:find("^<[%w.+-]+@") then
      return "xml", position, is_first
    elseif line:find("^return%f[^%w_]") or line:find("^local%s") or line:find("^%-%-%[=*%[") then
      return "lua", position, is_first
    end
    is_first = is_first and line:find("^%-%-") ~= nil
  end
  return nil, #head + 1, false
end

--- Whether a terminal has left its codes in the text, or a web page has laid it out with non-breaking spaces.
---@param head string
---@param from integer
---@param is_xml boolean  which may be too large to be cleaned for the sake of a value
---@return boolean
local function is_marked(head, from, is_xml)
  if head:find("\27", from, true) then
    return true
  elseif not head:find("\u{A0}", from, true) then
    return false
  elseif not is_xml then
    return true
  end
  local in_layout = head:find("\n *\u{A0}", from)
    or head:find("<[%w_]+\u{A0}", from)
    or head:find('"\u{A0}[%w_-]+="', from)
  return in_layout ~= nil or not head:find(" ", from, true)
end

--- The format "capture" is XML, Lua or JSON that `roost.input.capture` has to take out of the text first.
---@param head string  the first bytes of the input
---@param name string
---@param shell_of fun(head: string, or_script: boolean): roost.InputFormat?
---@param is_clean? boolean  it has been taken out
---@return roost.InputFormat|"capture" format
---@return integer start  where XML starts; 1 if nothing but what XML allows precedes it
return function(head, name, shell_of, is_clean)
  local first = head:find("%S")
  if not first then
    fault.raise("input", "the input is empty, or starts with nothing but blanks", name)
  end
  if head:find("\0", 1, true) and not head:find("^<[^\0]", first) then
    fault.raise("input", "binary data: an archive must be a tar file, and UTF-16 needs a byte order mark", name)
  end
  local named = name:match("%.(lua)$") or name:match("%.(json)$")
  local format, position, is_first = "json", first, true ---@type any, any, boolean
  if not head:find('^{%s*["}]', first) then
    format, position, is_first = first_code(head)
  end
  if is_first then
    format = named or format
  else
    local found = { format = format, position = position, named = named, is_clean = is_clean }
    format = require("roost.input.preamble")(head, name, shell_of, found)
  end
  if not is_clean and format ~= "crm" and format ~= "pcs" and is_marked(head, position, format == "xml") then
    return "capture", 1
  elseif format ~= "xml" then
    return format, 1
  end
  local start = declaration_after_comments(head, position)
  if start == first and not head:find("^<%?xml%s", start) then
    return format, 1
  end
  return format, start
end
