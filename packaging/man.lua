--- Prints the man page.
local help = require("roost.cli.help")

---@param text string
---@return string
local function escaped(text)
  return "\\&" .. text:gsub("[\\`'-]", { ["\\"] = "\\e", ["`"] = "\\(ga", ["'"] = "\\(aq", ["-"] = "\\-" })
end

---@param term string
---@param meaning string
local function define(term, meaning)
  print((".TP\n\\fB%s\\fR\n%s"):format(escaped(term), escaped(meaning)))
end

print(('.TH ROOST 1 "" "roost %s"\n.nh\n.ad l'):format(require("roost.core").version))
print(".SH NAME\nroost \\- " .. help.TAGLINE)
print(".SH SYNOPSIS\n\\fBroost\\fR \\fICOMMAND\\fR [\\fIoptions\\fR] \\fIFILE\\fR")
print(".SH DESCRIPTION\n" .. escaped(help.INPUT))
print(escaped(help.OUTPUT))
print(".SH COMMANDS")
for _, entry in ipairs(help.catalogue()) do
  print(".SS " .. escaped(entry.synopsis))
  print(escaped(entry.verb.summary:gsub("^%l", string.upper) .. ". " .. (entry.verb.description or "")))
  for _, option in ipairs(entry.options) do
    define(help.spelling(option), option.help)
  end
end
print(".SH EXIT STATUS")
for _, status in ipairs(help.STATUSES) do
  define(status[1], status[2])
end
print(".SH ENVIRONMENT")
define("NO_COLOR", "if it is not empty, nothing is coloured, even on a terminal")
print(".SH SEE ALSO\n.BR crm_simulate (8),")
print("and the manual, from share/doc/roost/README.md under the prefix of the installation.")
