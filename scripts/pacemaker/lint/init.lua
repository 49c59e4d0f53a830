--- The profile's part `lint`. To add a check, put it in the file of its topic in `checks/`, and list it in
--- docs/lint.md.
local Survey = require("roost.pacemaker.lint.survey")
local list = require("roost.list")
local shell = require("roost.text.shell")

---@class roost.pacemaker.Check: roost.Check
---@field find fun(survey: roost.Survey, found: roost.Found)

-- stylua: ignore
local TOPICS = {
  "fencing", "cluster", "leftovers", "failures", "names", "settings", "dropped", "roles", "attributes", "ping",
  "locations", "capacity", "loops", "dependents",
}

local checks = {}
for _, topic in ipairs(TOPICS) do
  list.append(checks, require("roost.pacemaker.lint.checks." .. topic))
end

---@type roost.Lint
return { checks = checks, survey = Survey.new, quote = shell.quote }
