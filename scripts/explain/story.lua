--- An answer is a chain of findings. Each is a claim with its reasons, and a reason may raise the next question.
local list = require("roost.list")
local parts = require("roost.explain.parts")

local story = {}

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
---@return roost.Finding[]
function story.follow(result, questions)
  local findings, said, pending = {}, {}, list.reversed(questions)
  while pending[1] do
    local finding = story.find(result, table.remove(pending))
    local news = news_in(finding, said)
    if news[1] then
      findings[#findings + 1] = finding
    end
    for _, clause in ipairs(list.reversed(news)) do
      list.append(pending, clause.next or list.NONE)
    end
  end
  return findings
end

--- All that there is to say of a resource.
---@param result roost.Result
---@param resource roost.Resource
---@param node? roost.Node
---@return roost.Finding[]
function story.of(result, resource, node)
  return story.follow(result, story.findings(result.plan).questions(result, resource, node))
end

return story
