--- Lint's findings for a page. In a what-if, the file is to blame only for those that it has without the events.
local lint = require("roost.lint")
local list = require("roost.list")
local tree = require("roost.tree")

---@class roost.ReportFinding: roost.LintFinding
---@field only? "before"|"after"  if the events remove it, or make it

---@param finding roost.LintFinding
---@return string
local function key_of(finding)
  return table.concat({ finding.check, finding.id, finding.problem }, "\n")
end

---@param findings roost.LintFinding[]
---@return table<string, true>
local function keys_of(findings)
  local keys = {}
  for _, finding in ipairs(findings) do
    keys[key_of(finding)] = true
  end
  return keys
end

--- Those of the file come first. One that the events make has no command: the cluster has nothing yet to mend.
---@param plan roost.Plan
---@return roost.ReportFinding[]
return function(plan)
  local after = lint.findings(plan)
  if not plan.before_events then
    return after
  end
  local before = lint.findings(plan.before_events:plan(tree.with(plan.options, { events = false, observer = false })))
  local was_there, stays = keys_of(before), keys_of(after)
  local findings = list.map(before, function(finding)
    return stays[key_of(finding)] and finding or tree.with(finding, { only = "before" })
  end)
  for _, finding in ipairs(after) do
    if not was_there[key_of(finding)] then
      table.insert(findings, tree.with(finding, { only = "after", commands = {} }))
    end
  end
  return findings
end
