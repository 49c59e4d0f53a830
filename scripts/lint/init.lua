--- Traps: what is valid, but does not do what it seems to. Each is a small named check in `checks/`.
local Survey = require("roost.lint.survey")
local fault = require("roost.fault")
local list = require("roost.list")
local wording = require("roost.lint.wording")

local lint = {}

---@alias roost.Level
---| "error"   # something cannot work as it is written
---| "warning" # it will bite, at the latest when something fails
---| "note"    # it may well be meant

--- Takes the element at fault, and the values of the check's blanks. A `level` or `id` among them replaces the usual.
---@alias roost.Found fun(element: table, facts?: table<string, any>)

--- The three texts have blanks, as `wording.fill` takes them.
---@class roost.Check
---@field name string
---@field level roost.Level
---@field problem string
---@field consequence string
---@field mend string
---@field find fun(survey: roost.Survey, found: roost.Found)

---@class roost.LintFinding
---@field check string
---@field level roost.Level
---@field id string
---@field line? integer
---@field problem string
---@field consequence string
---@field mend string

-- stylua: ignore
local TOPICS = {
  "fencing", "cluster", "leftovers", "failures", "names", "settings", "dropped", "roles", "attributes", "ping",
  "locations", "capacity", "loops", "dependents",
}

local RANK = { error = 1, warning = 2, note = 3 }

---@return roost.Check[]
function lint.checks()
  local checks = {}
  for _, topic in ipairs(TOPICS) do
    checks = list.join(checks, require("roost.lint.checks." .. topic))
  end
  return checks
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
    local name = entry:match("^[^:]*")
    ignored[entry] = list.find(names, name) and true or fault.raise("usage", fault.unknown("check", name, names))
  end
  return ignored
end

--- The findings on a plan's cluster: the worst first, then by check and by line.
---@param plan roost.pacemaker.Plan
---@param ignore? string[]  each `CHECK` or `CHECK:ID`
---@return roost.LintFinding[]
function lint.findings(plan, ignore)
  local survey, checks, findings, position = Survey.new(plan), lint.checks(), {}, {}
  local ignored = ignored_set(ignore or list.NONE, checks)
  for i, check in ipairs(checks) do
    local seen = {}
    local function found(element, facts)
      facts = facts or list.NONE
      local id, problem = facts.id or element.id or element.tag, wording.fill(check.problem, facts)
      local key = ("%s %s %s"):format(id, element.line, problem)
      if not (seen[key] or ignored[check.name] or ignored[check.name .. ":" .. id]) then
        seen[key] = true
        findings[#findings + 1] = {
          check = check.name,
          level = facts.level or check.level,
          id = id,
          line = element.line,
          problem = problem,
          consequence = wording.fill(check.consequence, facts),
          mend = wording.fill(check.mend, facts),
        }
      end
    end
    position[check.name] = i
    check.find(survey, found)
  end
  return list.sort(findings, function(a, b)
    if a.level ~= b.level then
      return RANK[a.level] - RANK[b.level]
    end
    return a.check ~= b.check and position[a.check] - position[b.check] or (a.line or 0) - (b.line or 0)
  end)
end

return lint
