--- Several commands as one. Those that edit the configuration run on a copy, and only the difference is pushed, so
--- the cluster never acts on half of a change, and keeps what others have changed meanwhile.
local list = require("roost.list")
local shell = require("roost.text.shell")

local script = {}

--- The copies hold passwords. Only its owner can enter the folder, and it goes however the subshell ends.
local PRIVATE_FOLDER = [[dir=$(mktemp -d) && trap 'rm -rf "$dir"' EXIT && trap 'exit 1' HUP INT TERM]]

local FETCH = { pcs = [[pcs cluster cib >"$dir/old.xml"]], crm = [[cibadmin --query >"$dir/old.xml"]] }
local COPY = [[cp "$dir/old.xml" "$dir/new.xml"]]

--- `crm` would commit the steps that worked even if another had failed, so it too gets a copy.
--- `crm_diff` exits with 1 if there is a difference.
local PUSH = {
  pcs = { [[pcs cluster cib-push "$dir/new.xml" diff-against="$dir/old.xml"]] },
  crm = {
    [[{ crm_diff --no-version -o "$dir/old.xml" -n "$dir/new.xml" >"$dir/diff.xml" || test $? = 1; }]],
    [[{ test ! -s "$dir/diff.xml" || cibadmin --patch --xml-file "$dir/diff.xml"; }]],
  },
}

--- Each step runs only if the one before it has worked.
---@param steps string[]
---@param indent string
---@return string[]
local function chained(steps, indent)
  local lines = {}
  for i, step in ipairs(steps) do
    lines[i] = indent .. step .. (i < #steps and " &&" or "")
  end
  return lines
end

---@param tool "pcs"|"crm"
---@param staged roost.Words[]
---@return string[]
local function on_the_copy(tool, staged)
  if tool == "pcs" then
    return list.map(staged, function(words)
      if words[1] == "pcs" then
        return [[pcs -f "$dir/new.xml" ]] .. shell.line(table.move(words, 2, #words, 1, {}))
      end
      return [[CIB_file="$dir/new.xml" ]] .. shell.line(words)
    end)
  end
  local steps = { [[( export CIB_file="$dir/new.xml"]] }
  for _, words in ipairs(staged) do
    table.insert(steps, "  " .. shell.line(words))
  end
  steps[#steps] = steps[#steps] .. " )"
  return steps
end

---@param tool "pcs"|"crm"
---@param before roost.Words[]
---@param staged roost.Words[]  the commands that edit the configuration
---@param after roost.Words[]
---@return string[]
function script.lines(tool, before, staged, after)
  if #staged < 2 then
    return chained(list.map(list.join(list.join(before, staged), after), shell.line), "")
  end
  local steps = list.map(before, shell.line)
  list.append(steps, { PRIVATE_FOLDER, FETCH[tool] .. " && " .. COPY })
  list.append(steps, on_the_copy(tool, staged))
  list.append(steps, PUSH[tool])
  list.append(steps, list.map(after, shell.line))
  local lines = list.join({ "(" }, chained(steps, "  "))
  table.insert(lines, ")")
  return lines
end

---@param lines string[]
---@return string
function script.joined(lines)
  local trimmed = list.map(lines, function(line)
    return (line:gsub("^ +", ""))
  end)
  return table.concat(trimmed, " ")
end

return script
