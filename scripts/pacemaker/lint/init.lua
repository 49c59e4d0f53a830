--- The profile's part `lint`. To add a check, put it in the file of its topic in `checks/`, and list it in
--- docs/lint.md.
local Survey = require("roost.pacemaker.lint.survey")
local list = require("roost.list")

---@class roost.pacemaker.Check: roost.Check
---@field find fun(survey: roost.Survey, found: roost.Found)

-- stylua: ignore
local TOPICS = {
  "schema", "doubles", "fencing", "cluster", "leftovers", "monitors", "failures", "replicas", "names", "settings",
  "dropped", "roles", "promotion", "attributes", "ping", "locations", "capacity", "loops", "dependents",
}

local checks = {}
for _, topic in ipairs(TOPICS) do
  list.append(checks, require("roost.pacemaker.lint.checks." .. topic))
end

---@param plan roost.Plan
---@param edits roost.Edit[]
---@return roost.LintCommand[]
local function commands(plan, edits)
  return require("roost.pacemaker.commands").lines(plan --[[@as roost.pacemaker.Plan]], edits)
end

---@param plan roost.Plan
---@param edits roost.Edit[]
---@return roost.Plan
local function try(plan, edits)
  return require("roost.pacemaker.lint.trial")(plan, edits)
end

---@type roost.Lint
return { checks = checks, survey = Survey.new, commands = commands, try = try }
