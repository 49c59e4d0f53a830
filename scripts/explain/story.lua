--- An answer is a chain of findings. Each is a claim with its reasons, and a reason may raise the next question.
local list = require("roost.list")
local parts = require("roost.explain.parts")

local story = {}

local LONGEST_OUTLINE, LAST_STEPS = 24, 6

--- A topic, what it is about, and perhaps the node in question. The topic "state" is about a resource.
---@alias roost.Question { [1]: string, [2]: any, [3]: roost.Node? }

--- One reason.
---@class roost.Clause
---@field text string
---@field next? roost.Question[]
---@field wishes? any[]  what might lift it, for the profile's `remedies`

---@class roost.Finding
---@field claim string  it begins with the id of what it is about
---@field clauses roost.Clause[]

--- The profile's findings, or else those that any profile has.
---@param plan roost.Plan
---@return roost.Findings
function story.findings(plan)
  return parts.findings(plan) or require("roost.explain.findings")
end

--- The findings of each result, by question.
local known = setmetatable({}, { __mode = "k" })

---@param result roost.Result
---@param question roost.Question
---@return roost.Finding
function story.find(result, question)
  known[result] = known[result] or {}
  local key = ("%s %p %p"):format(question[1], question[2], question[3])
  if not known[result][key] then
    known[result][key] = story.findings(result.plan).find(result, question)
  end
  return known[result][key]
end

--- The clauses of a finding that have not been said yet. One with "it" is new if it is about something else.
---@param finding roost.Finding
---@param said table<string, true>
---@return roost.Clause[]
local function news_in(finding, said)
  local subject = finding.claim:match("^%S+")
  return list.filter(finding.clauses, function(clause)
    local key = clause.text
    if key:find("%f[%w]its?%f[%W]") then
      key = subject .. " " .. key
    end
    local is_new = not said[key]
    said[key] = true
    return is_new
  end)
end

--- The findings that some questions lead to, depth first. One that says nothing new is left out.
---@param result roost.Result
---@param questions roost.Question[]
---@param most number
---@return roost.Finding[]
---@return roost.Question[] pending  those that were not reached, the next one last
local function follow(result, questions, most)
  local findings, said, pending = {}, {}, list.reversed(questions)
  while pending[1] and #findings < most do
    local finding = story.find(result, table.remove(pending))
    local news = news_in(finding, said)
    if news[1] then
      findings[#findings + 1] = finding
    end
    for _, clause in ipairs(list.reversed(news)) do
      list.append(pending, clause.next or list.NONE)
    end
  end
  return findings, pending
end

--- The way from a finding to a root, by the first question that each step raises.
---@class roost.Descent
---@field finding roost.Finding
---@field length integer
---@field onward? roost.Descent
---@field ending? roost.Descent  its last steps, if it has more than those

---@type table<roost.Finding, roost.Descent>
local descents = setmetatable({}, { __mode = "k" })

---@param result roost.Result
---@param finding roost.Finding
---@return roost.Finding?
local function step_from(result, finding)
  for _, clause in ipairs(finding.clauses) do
    if clause.next and clause.next[1] then
      return story.find(result, clause.next[1])
    end
  end
end

--- All the resources of a chain share one way down, so it is walked once.
---@param result roost.Result
---@param first roost.Finding
---@return roost.Descent
local function descent_from(result, first)
  local path, is_on_path = {}, {}
  local at = first ---@type roost.Finding?
  while at and not (descents[at] or is_on_path[at]) do
    table.insert(path, at)
    is_on_path[at] = true
    at = step_from(result, at)
  end
  local onward = descents[at]
  for _, finding in ipairs(list.reversed(path)) do
    local descent = { finding = finding, length = onward and onward.length + 1 or 1, onward = onward }
    if descent.length > LAST_STEPS then
      descent.ending = onward.ending or onward
    end
    descents[finding] = descent
    onward = descent
  end
  return descents[first]
end

--- The findings that some questions lead to. Of a very long story there are the beginning and the last steps to one
--- root, so that to tell of each resource in a chain takes no longer than the chain is long.
---@param result roost.Result
---@param questions roost.Question[]
---@return roost.Finding[]
---@return integer skipped  how many steps before the last ones are left out
function story.outline(result, questions)
  local findings, pending = follow(result, questions, LONGEST_OUTLINE)
  if not pending[1] then
    return findings, 0
  end
  local descent = descent_from(result, story.find(result, pending[#pending]))
  local step = descent.ending or descent ---@type roost.Descent?
  while step do
    if not list.find(findings, step.finding) then
      table.insert(findings, step.finding)
    end
    step = step.onward
  end
  return findings, math.max(descent.length - LAST_STEPS, 0)
end

--- All that there is to say of a resource.
---@param result roost.Result
---@param resource roost.Resource
---@param node? roost.Node
---@return roost.Finding[]
function story.of(result, resource, node)
  return (follow(result, story.findings(result.plan).questions(result, resource, node), math.huge))
end

return story
