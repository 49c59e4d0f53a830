--- A page leaves the machine that wrote it, so it calls a file by its name alone.

local WORD_BEGINS = "%f[^%s\0\"'(]"

---@param text string
---@return string
local function as_pattern(text)
  return (text:gsub("%p", "%%%0"))
end

---@param value any
---@param change fun(text: string): string
---@return any  a copy
local function with_texts(value, change)
  if type(value) == "string" then
    return change(value)
  elseif type(value) ~= "table" then
    return value
  end
  local copy = setmetatable({}, getmetatable(value))
  for key, item in pairs(value) do
    copy[key] = with_texts(item, change)
  end
  return copy
end

--- A copy of a document in which no text has the folder of one of these paths.
---@param document table
---@param paths string[]
---@return table
return function(document, paths)
  local patterns = {}
  for _, path in ipairs(paths) do
    local folder, name = path:match("^(.*/)([^/]+)/*$")
    if folder then
      table.insert(patterns, ("%s%s(%s)"):format(WORD_BEGINS, as_pattern(folder), as_pattern(name)))
    end
  end
  return with_texts(document, function(text)
    for _, pattern in ipairs(patterns) do
      text = text:gsub(pattern, "%1")
    end
    return text
  end)
end
