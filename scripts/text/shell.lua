--- Command lines that a POSIX shell reads back as the same words.
local core = require("roost.core")

local shell = {}

--- A word with control characters, written without any. Pasted as they are, they would act on the terminal.
---@param text string
---@return string
local function spelled_out(text)
  local body, newlines = text:match("^(.-)(\n*)$") -- a substitution drops those at the end
  local escaped = body:gsub("[%c\\'!\128-\255]", function(byte)
    return ("\\0%03o"):format(byte:byte())
  end)
  return ([["$(printf %%b '%s')"]]):format(escaped) .. ([[$'\n']]):rep(#newlines)
end

---@param word string|integer
---@return string
function shell.quote(word)
  local text = tostring(word)
  if text:find("^[%w_@%%+:,./-][%w_@%%+:,./=-]*$") then
    return text
  elseif core.printable(text) ~= text then
    return spelled_out(text)
  end
  return "'" .. text:gsub("'", [['\'']]) .. "'"
end

---@param words (string|integer)[]
---@return string  without a newline
function shell.line(words)
  local quoted = {}
  for i, word in ipairs(words) do
    quoted[i] = shell.quote(word)
  end
  return table.concat(quoted, " ")
end

return shell
