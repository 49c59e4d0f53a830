--- Command lines that a POSIX shell reads back as the same words.
local shell = {}

---@param word string|integer
---@return string
function shell.quote(word)
  local text = tostring(word)
  if text:find("^[%w_@%%+:,./-][%w_@%%+:,./=-]*$") then
    return text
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
