--- Prints the completion for zsh.

---@param text string
---@return string
local function quoted(text)
  return "'" .. text:gsub("'", [['\'']]) .. "'"
end

--- What zsh is to offer for an option's value.
---@param option roost.Option
---@return string
local function offers(option)
  if option.choices then
    return "(" .. table.concat(option.choices, " ") .. ")"
  elseif option.value == "FILE" or option.value == "POLICY" then
    return "_files"
  end
  return " "
end

---@param option roost.Option
---@return string  as _arguments reads it
local function specification(option)
  local meaning = option.help:gsub("[][:\\]", "\\%0")
  local name = (option.repeatable and "*--" or "--") .. option.name
  if not option.value then
    return quoted(("%s[%s]"):format(name, meaning))
  end
  return quoted(("%s=[%s]:%s:%s"):format(name, meaning, option.value:gsub(":", "\\:"), offers(option)))
end

local verbs, cases = {}, {}
for i, entry in ipairs(require("roost.cli.help").catalogue()) do
  local words = { ("%s) _arguments '*:file:_files'"):format(entry.name) }
  for _, option in ipairs(entry.options) do
    words[#words + 1] = specification(option)
  end
  verbs[i] = quoted(entry.name .. ":" .. entry.verb.summary)
  cases[i] = table.concat(words, " \\\n  ") .. " ;;"
end

local SCRIPT = [[
#compdef roost
if ((CURRENT == 2)); then
  local -a verbs=(
    %s
  )
  _describe command verbs
  return
fi
shift words
((CURRENT--))
case $words[1] in
%s
esac
]]
io.write(SCRIPT:format(table.concat(verbs, "\n    "), table.concat(cases, "\n")))
