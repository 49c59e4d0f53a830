--- The profile's part `findings`: the topics on which Pacemaker has something to say.
--- - "state": what becomes of a resource
--- - "assignment": why placement gave a primitive its node, or none
--- - "presence", "promotion": where a clone or a bundle has instances, and where it is promoted
--- - "action": why an action is unrunnable or required
--- - "twice", "under way": that a primitive runs twice now, or has an operation without a result
local actions = require("roost.pacemaker.explain.actions")
local headline = require("roost.explain.headline")
local presence = require("roost.pacemaker.explain.presence")
local present = require("roost.pacemaker.explain.present")
local promotion = require("roost.pacemaker.explain.promotion")
local states = require("roost.pacemaker.explain.states")
local story = require("roost.explain.story")
local tables = require("roost.pacemaker.explain.tables")

---@class roost.pacemaker.Scene: roost.Scene
---@field plan roost.pacemaker.Plan
---@field result roost.pacemaker.Result
---@field speaker roost.pacemaker.Resource
---@field pronoun? string  in place of "it"
---@field promoting? boolean  the scores are for promotion

---@class roost.pacemaker.Cell: roost.Cell
---@field resource roost.pacemaker.Resource
---@field node roost.pacemaker.Node

---@class roost.pacemaker.Term: roost.Term
---@field owner roost.pacemaker.Resource
---@field node roost.pacemaker.Node
---@field through? roost.Colocation  by which its owner had a say

---@class roost.pacemaker.Mention: roost.Mention
---@field term roost.pacemaker.Term
---@field nodes roost.pacemaker.Node[]
---@field seen? roost.pacemaker.Node[]
---@field owners roost.pacemaker.Resource[]

---@class roost.pacemaker.Finding: roost.Finding
---@field is_plain? boolean  all is as one would expect

---@type table<string, fun(scene: roost.pacemaker.Scene, subject: any, node: roost.pacemaker.Node?): roost.Finding>
local TOPICS = {
  presence = presence.finding,
  promotion = promotion.finding,
  action = actions.finding,
  twice = present.twice,
  ["under way"] = present.under_way,
}

function TOPICS.state(scene, resource, node)
  if resource.kind == "primitive" then
    return states.primitive(scene, resource, node)
  elseif resource.kind == "group" then
    return states.group(scene, resource, node)
  end
  return presence.finding(scene, resource, node)
end

function TOPICS.assignment(scene, resource, node)
  local fate, state = scene.result.fates[resource], "is to be stopped"
  if not fate.cause then
    state = headline(fate, node)
  elseif resource.node then
    state = "is meant for " .. resource.node.name
  end
  return { claim = resource.id .. " " .. state, clauses = states.assignment(scene, resource, node) }
end

---@param result roost.pacemaker.Result
---@param question roost.Question
---@return roost.Finding
local function find(result, question)
  local topic, subject = question[1], question[2]
  local node = question[3] --[[@as roost.pacemaker.Node?]]
  local speaker = subject
  if topic == "action" then
    local handover = actions.handover(subject)
    if handover then
      return story.find(result, handover)
    end
    speaker = subject.resource
  end
  return TOPICS[topic]({ plan = result.plan, result = result, speaker = speaker }, subject, node)
end

--- Of a resource that can be promoted, there is where it runs and where it is promoted.
---@param result roost.pacemaker.Result
---@param resource roost.pacemaker.Resource
---@param node? roost.pacemaker.Node
---@return roost.Question[]
local function questions(result, resource, node)
  if resource.kind == "clone" then
    resource = resource.parent or resource -- a bundle's clone is no name of the user's
  end
  if not (resource.inner or resource).definition.promotable then
    return { { "state", resource, node } }
  end
  local runs, is_promoted = { "presence", resource, node }, { "promotion", resource, node }
  local running = story.find(result, runs) --[[@as roost.pacemaker.Finding]]
  if running.is_plain then
    return { is_promoted }
  elseif node or not result.plan:nodes_of(resource)[1] then
    return { runs }
  end
  return { is_promoted, runs }
end

---@type roost.Findings
return { preface = present.questions, questions = questions, find = find, tables = tables.all }
