--- An answer is a chain of findings. Each is a claim with its reasons, and a reason may raise the next question.
local list = require("roost.list")
local presence = require("roost.pacemaker.explain.presence")
local promotion = require("roost.pacemaker.explain.promotion")
local states = require("roost.pacemaker.explain.states")
local actions = require("roost.pacemaker.explain.actions")

local story = {}

---@alias roost.Topic "state"|"assignment"|"presence"|"promotion"|"action"

--- A topic, a resource or a step of the outcome, and perhaps the node in question.
---@alias roost.Question { [1]: roost.Topic, [2]: any, [3]: roost.pacemaker.Node? }

--- One reason.
---@class roost.Clause
---@field text string
---@field next? roost.Question[]
---@field remedies? roost.Wish[]  what might lift it

---@class roost.Finding
---@field claim string
---@field clauses roost.Clause[]
---@field is_plain? boolean  all is as one would expect

---@type table<string, fun(scene: roost.Scene, subject: any, node: roost.pacemaker.Node?): roost.Finding>
local TOPICS = { presence = presence.finding, promotion = promotion.finding, action = actions.finding }

function TOPICS.state(scene, resource, node)
  return (states[resource.kind] or presence.finding)(scene, resource, node)
end

function TOPICS.assignment(scene, resource, node)
  local fate = scene.result.fates[resource]
  local state = not fate.cause and states.headline(fate, node)
    or resource.node and "is meant for " .. resource.node.name
    or "is to be stopped"
  return { claim = resource.id .. " " .. state, clauses = states.assignment(scene, resource, node) }
end

--- The findings of each result, by question.
local known = setmetatable({}, { __mode = "k" })

---@param result roost.pacemaker.Result
---@param question roost.Question
---@return roost.Finding
function story.find(result, question)
  local topic, subject, node = table.unpack(question, 1, 3)
  local handover = topic == "action" and actions.handover(actions.entry(subject))
  if handover then
    return story.find(result, handover)
  end
  known[result] = known[result] or {}
  local key = ("%s %p %p"):format(topic, subject, node)
  if not known[result][key] then
    local scene = { plan = result.plan, result = result, speaker = topic == "action" and subject.resource or subject }
    known[result][key] = TOPICS[topic](scene, subject, node)
  end
  return known[result][key]
end

--- The findings that some questions lead to, depth first. One that says nothing new is left out.
---@param result roost.pacemaker.Result
---@param questions roost.Question[]
---@return roost.Finding[]
function story.follow(result, questions)
  local findings, said, pending = {}, {}, list.reversed(questions)
  while pending[1] do
    local finding = story.find(result, table.remove(pending))
    local subject = finding.claim:match("^%S+")
    local news = list.filter(finding.clauses, function(clause)
      local key = clause.text:find("%f[%w]its?%f[%W]") and subject .. " " .. clause.text or clause.text
      local is_new = not said[key]
      said[key] = true
      return is_new
    end)
    findings[#findings + 1] = news[1] and finding or nil
    for _, clause in ipairs(list.reversed(news)) do
      table.move(clause.next or list.NONE, 1, #(clause.next or list.NONE), #pending + 1, pending)
    end
  end
  return findings
end

--- All that there is to say of a resource. Of one that can be promoted, that is where it runs and where it leads.
---@param result roost.pacemaker.Result
---@param resource roost.pacemaker.Resource
---@param node? roost.pacemaker.Node
---@return roost.Finding[]
function story.of(result, resource, node)
  resource = resource.kind == "clone" and resource.parent or resource -- a bundle's clone is no name of the user's
  if not (resource.inner or resource).definition.promotable then
    return story.follow(result, { { "state", resource, node } })
  end
  local runs, leads = { "presence", resource, node }, { "promotion", resource, node }
  if story.find(result, runs).is_plain then
    return story.follow(result, { leads })
  end
  local is_absent = node or not result.plan:nodes_of(resource)[1]
  return story.follow(result, is_absent and { runs } or { leads, runs })
end

return story
