--- Findings as text, each headed like a compiler's message so that an editor can jump to it.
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
    parts[#parts + 1] = count > 0 and ("%d %s%s"):format(count, level, count > 1 and "s" or "") or nil
  end
  return parts[1] and table.concat(parts, ", ") or "no findings"
end

--- A name from the input must not start a line, or steer the terminal.
---@param text string
---@return string
local function printable(text)
  return (text:gsub("%c", " "))
end

---@param finding roost.LintFinding
---@param file string
---@param colour boolean?
---@return string
local function paragraph(finding, file, colour)
  local level = colour and ("\27[%sm%s\27[0m"):format(COLOURS[finding.level], finding.level) or finding.level
  return ("%s: %s: %s [%s]\n    so:   %s\n    mend: %s\n"):format(
    printable(finding.line and file .. ":" .. finding.line or file),
    level,
    printable(finding.id .. ": " .. finding.problem),
    finding.check,
    printable(finding.consequence),
    printable(finding.mend)
  )
end

---@param findings roost.LintFinding[]  those of one check and level together
---@param options { file: string, colour?: boolean, all?: boolean }
---@return string
function lint.text(findings, options)
  local paragraphs, run = {}, 0
  for i, finding in ipairs(findings) do
    local following = findings[i + 1]
    run = run + 1
    if options.all or run <= MOST_OF_A_KIND then
      paragraphs[#paragraphs + 1] = paragraph(finding, options.file, options.colour)
    end
    if not (following and following.check == finding.check and following.level == finding.level) then
      if not options.all and run > MOST_OF_A_KIND then
        local more = "and %d more of [%s]; --all shows them\n"
        paragraphs[#paragraphs + 1] = more:format(run - MOST_OF_A_KIND, finding.check)
      end
      run = 0
    end
  end
  paragraphs[#paragraphs + 1] = summary(findings) .. "\n"
  return table.concat(paragraphs, "\n")
end

return lint
