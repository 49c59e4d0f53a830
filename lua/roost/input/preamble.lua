--- Recognizes the format of an input that does not start as XML, Lua or JSON does.
local capture = require("roost.input.capture")
local fault = require("roost.fault")

---@class roost.FirstCode
---@field format? roost.InputFormat  of the first line that can only be XML or Lua
---@field position integer  of that line
---@field named? roost.InputFormat  the one that the name of the file gives
---@field is_clean? boolean

local HEAD_KIB = 64 -- what a stream lets one peek at
local UNKNOWN = 'not a CIB, a description in Lua or JSON, or the text of "crm configure show" or "pcs config"'

--- Whether a line could be an assignment or a call.
---@param text string
---@return boolean
local function may_be_lua(text)
  for line in text:gmatch("%S[^\r\n]*") do
    if line:find("^[%a_][%w_.]*%s*[=({]") then
      return true
    end
  end
  return false
end

--- Whether the text before XML only has to be skipped: it opens neither a string of Lua nor a block of a ticket.
---@param text string
---@return boolean
local function is_passed_over(text)
  for line in text:gmatch("%S[^\r\n]*") do
    if line:find("%[=*%[%s*$") or line:find("^%[sudo.*<") or line:find("^{code") or capture.is_fence(line) then
      return false
    end
  end
  return true
end

---@param head string
---@param name string
---@return any # never
local function refuse(head, name)
  if #head >= HEAD_KIB * 1024 then
    local message = "%s: nothing shows the format within the limit of %d KiB; cut off what precedes the cluster"
    fault.raise("input", message:format(UNKNOWN, HEAD_KIB), name)
  end
  local _, empty_lines = head:match("^%s*"):gsub("\n", "")
  fault.raise("input", UNKNOWN, name, empty_lines + 1)
end

---@param head string
---@param name string
---@param shell_of fun(head: string, or_script: boolean): roost.InputFormat?
---@param code roost.FirstCode
---@return roost.InputFormat|"capture"
return function(head, name, shell_of, code)
  local before = head:sub(1, code.position - 1)
  if not code.named then
    local shell = shell_of(before, not code.format)
    if not shell and head:find("^#![^\n]*sh%f[%s]") then -- a script has `local` and `return` too
      shell = shell_of(head, true)
    end
    if shell then
      return shell
    elseif code.format == "xml" and is_passed_over(before) then
      return "xml"
    end
  end
  if not code.is_clean then
    local cleaned, flaw = capture.code(head)
    if flaw or (cleaned ~= head and cleaned:find("%S")) then
      return "capture"
    end
  end
  if code.named then
    return code.named
  elseif code.format == "lua" or may_be_lua(before) then
    return "lua"
  end
  return code.format or refuse(head, name)
end
