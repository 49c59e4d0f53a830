--- Finds traps: what is valid, but does not do what it seems to. The checks are the profile's part `lint`.
local Mends = require("roost.lint.mends")
local expect = require("roost.expect")
local fault = require("roost.fault")
local list = require("roost.list")
local wording = require("roost.lint.wording")

local lint = {}

---@alias roost.Level
---| "error"   # something cannot work as it is written
---| "warning" # it will bite, at the latest when something fails
---| "note"    # it may well be meant

--- Reports a finding. It takes the element at fault, and the facts that fill the blanks in the check's texts.
--- Some facts have a meaning of their own:
--- - `level` overrides the check's level, and `id` the element's id.
--- - `edits` are the changes that mend it, which the profile writes as commands.
--- - `is_harmless` says that they cannot move anything, and so need no trial.
--- - `fallback` has a harmless `mend` and its `edits`, for when the others would stop something.
---@alias roost.Found fun(element: table, facts?: table<string, any>)

--- The three texts have blanks, as `wording.fill` takes them.
---@class roost.Check
---@field name string
---@field level roost.Level
---@field problem string
---@field consequence string
---@field mend string
---@field warnings? string[]  the kinds of the plan's warnings that it reports as findings
---@field find fun(survey: any, found: roost.Found)

--- The part `lint` of a profile.
---@class roost.Lint
---@field checks roost.Check[]  in the order in which their findings are shown
---@field survey fun(plan: roost.Plan): any  prepares what the checks look at
---@field commands? fun(plan: roost.Plan, edits: any): roost.LintCommand[]
---@field try? fun(plan: roost.Plan, edits: any): roost.Plan  plans the cluster with the edits made

---@class roost.LintCommand
---@field tool string
---@field line string

---@class roost.LintFinding
---@field check string
---@field level roost.Level
---@field id string
---@field line? integer
---@field problem string
---@field consequence string
---@field mend string
---@field commands roost.LintCommand[]  one for each tool, if the mend needs no choice and stops nothing
---@field side_effects? roost.SideEffect[]  of the commands, unless they were not tried
---@field also? string  those in words, or that they were not tried

local RANK = { error = 1, warning = 2, note = 3 }

---@param profile roost.Profile
---@return roost.Check[]
function lint.checks(profile)
  if not require("roost.profile").is(profile) then
    expect.refuse("the argument of lint.checks", "a profile", profile)
  end
  return profile:part("lint").checks
end

---@param ignore string[]
---@param checks roost.Check[]
---@return table<string, true>
local function ignored_set(ignore, checks)
  local names, ignored = {}, {}
  for i, check in ipairs(checks) do
    names[i] = check.name
  end
  for _, entry in ipairs(ignore) do
    expect.type(entry, "string", "a check to ignore")
    local name = entry:match("^[^:]*")
    if not list.find(names, name) then
      fault.raise("usage", fault.unknown("check", name, names))
    end
    ignored[entry] = true
  end
  return ignored
end

--- The findings of one check, each once, by line. They have no commands yet.
---@param check roost.Check
---@param survey any
---@return roost.LintFinding[]
---@return table<roost.LintFinding, table<string, any>> facts
local function run(check, survey)
  local findings, facts_of, seen = {}, {}, {}
  check.find(survey, function(element, facts)
    facts = facts or list.NONE
    local id = facts.id or element.id or element.tag
    local problem = wording.fill(check.problem, facts)
    local key = ("%s %s %s"):format(id, element.line, problem)
    if not seen[key] then
      seen[key] = true
      local finding = {
        check = check.name,
        level = facts.level or check.level,
        id = id,
        line = element.line,
        problem = problem,
        consequence = wording.fill(check.consequence, facts),
        mend = wording.fill(check.mend, facts),
        commands = {},
      }
      table.insert(findings, finding)
      facts_of[finding] = facts
    end
  end)
  local by_line = list.sort(findings, function(a, b)
    return (a.line or 0) - (b.line or 0)
  end)
  return by_line, facts_of
end

--- The wanted findings of some checks, with their commands, the worst first.
---@param plan roost.Plan
---@param checks roost.Check[]
---@param is_wanted fun(finding: roost.LintFinding): boolean
---@return roost.LintFinding[]
local function collect(plan, checks, is_wanted)
  local survey, mends = plan.profile:part("lint").survey(plan), Mends.new(plan)
  local all = {}
  for _, check in ipairs(checks) do
    local findings, facts_of = run(check, survey)
    for _, finding in ipairs(list.filter(findings, is_wanted)) do
      mends:offer(finding, facts_of[finding])
      table.insert(all, finding)
    end
  end
  return list.sort(all, function(a, b)
    return RANK[a.level] - RANK[b.level]
  end)
end

--- The findings on a plan's cluster: the worst first, then by check and by line.
--- It is an error if the plan's profile has no checks, since an empty list would say that all is well.
---@param plan roost.Plan
---@param ignore? string[]  each `CHECK` or `CHECK:ID`
---@return roost.LintFinding[]
function lint.findings(plan, ignore)
  expect.plan(plan, "lint.findings")
  if ignore ~= nil then
    expect.list(ignore, "the checks to ignore")
  end
  local checks = lint.checks(plan.profile)
  local ignored = ignored_set(ignore or list.NONE, checks)
  local heeded = list.filter(checks, function(check)
    return not ignored[check.name]
  end)
  return collect(plan, heeded, function(finding)
    return not ignored[finding.check .. ":" .. finding.id]
  end)
end

--- The findings on a changed cluster that the earlier one does not have, on whatever line.
---@param before roost.Plan
---@param after roost.Plan
---@return roost.LintFinding[]
function lint.new_findings(before, after)
  local function key_of(finding)
    return finding.check .. " " .. finding.problem:gsub("line %d+", "")
  end
  local survey, is_known = before.profile:part("lint").survey(before), {}
  for _, check in ipairs(lint.checks(before.profile)) do
    for _, finding in ipairs((run(check, survey))) do
      is_known[key_of(finding)] = true
    end
  end
  return collect(after, lint.checks(after.profile), function(finding)
    return not is_known[key_of(finding)]
  end)
end

--- The plan's warnings that no check reports as findings.
---@param plan roost.Plan
---@return roost.Warning[]
function lint.other_warnings(plan)
  local reported = {}
  for _, check in ipairs(lint.checks(plan.profile)) do
    list.append(reported, check.warnings or list.NONE)
  end
  return list.filter(plan.warnings, function(warning)
    return not list.find(reported, warning.about.kind)
  end)
end

return lint
