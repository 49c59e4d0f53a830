--- Findings as text, each headed like a compiler's message so that an editor can jump to it.
local list = require("roost.list")
local words = require("roost.words")

local lint = {}

local LEVELS = { "error", "warning", "note" }
local COLOURS = { error = "1;31", warning = "1;33", note = "1;36" }
local MOST_OF_A_KIND = 5

--- How many findings there are of each level.
---@param findings roost.LintFinding[]
---@return table<roost.Level, integer>
function lint.counts(findings)
  local counts = { error = 0, warning = 0, note = 0 }
  for _, finding in ipairs(findings) do
    counts[finding.level] = counts[finding.level] + 1
  end
  return counts
end

---@param findings roost.LintFinding[]
---@return string
local function summary(findings)
  local counts, parts = lint.counts(findings), {}
  for _, level in ipairs(LEVELS) do
    local count = counts[level]
    if count > 0 then
      table.insert(parts, words.count(count, level))
    end
  end
  return parts[1] and table.concat(parts, ", ") or "no findings"
end

--- A line for each tool, or one for all if they agree.
---@param commands roost.LintCommand[]
---@return string
local function command_lines(commands)
  local lines = list.distinct(commands, function(command)
    return command.line
  end)
  if #lines == 1 then
    commands = { { tool = "run", line = lines[1] } }
  end
  return table.concat(list.map(commands, function(command)
    return ("    %-5s %s\n"):format(command.tool .. ":", words.printable(command.line))
  end))
end

---@param finding roost.LintFinding
---@param file string
---@param colour boolean?
---@return string
local function paragraph(finding, file, colour)
  local level = colour and ("\27[%sm%s\27[0m"):format(COLOURS[finding.level], finding.level) or finding.level
  local also = finding.also and ("    also: the command %s\n"):format(words.printable(finding.also)) or ""
  return ("%s: %s: %s [%s]\n    so:   %s\n    mend: %s\n%s%s"):format(
    words.printable(finding.line and file .. ":" .. finding.line or file),
    level,
    words.printable(finding.id .. ": " .. finding.problem),
    finding.check,
    words.printable(finding.consequence),
    words.printable(finding.mend),
    also,
    command_lines(finding.commands)
  )
end

--- Splits the findings wherever the check or the level changes.
---@param findings roost.LintFinding[]
---@return roost.LintFinding[][]
local function batches(findings)
  local all = {}
  for i, finding in ipairs(findings) do
    local previous = findings[i - 1]
    if not previous or previous.check ~= finding.check or previous.level ~= finding.level then
      table.insert(all, {})
    end
    table.insert(all[#all], finding)
  end
  return all
end

---@param findings roost.LintFinding[]  those of one check and level together
---@param options { file: string, colour?: boolean, all?: boolean }
---@return string
function lint.text(findings, options)
  local paragraphs = {}
  for _, batch in ipairs(batches(findings)) do
    local shown = options.all and #batch or math.min(#batch, MOST_OF_A_KIND)
    for i = 1, shown do
      table.insert(paragraphs, paragraph(batch[i], options.file, options.colour))
    end
    if shown < #batch then
      table.insert(paragraphs, ("and %d more of [%s]; --all shows them\n"):format(#batch - shown, batch[1].check))
    end
  end
  table.insert(paragraphs, summary(findings) .. "\n")
  return table.concat(paragraphs, "\n")
end

return lint
