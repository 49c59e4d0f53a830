--- A cluster at rest, with a change or without it, and how it ends after a failure. Each failure is planned once.
local INFINITY = require("roost.core").INFINITY
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local outermost = require("roost.resource").outermost
local promotion_scores = require("roost.pacemaker.promotion_scores")
local services = require("roost.analysis.services")
local signals = require("roost.pacemaker.harm.signals")

---@alias roost.State "running"|"promoted"

--- Of a run, only this is kept, since there may be hundreds.
---@class roost.harm.Ending
---@field running table<string, string[]>  by service, its nodes
---@field promoted table<string, string[]>
---@field unfit table<string, string>  by service, a node where it is promoted though nobody has found it fit

---@class roost.Variant
---@field start roost.Start
---@field plan roost.pacemaker.Plan
---@field now roost.harm.Ending
---@field signals roost.Signal[]
---@field assumed roost.Event[]  what happens before the loss of a node
---@field endings table<string, roost.harm.Ending>
local Variant = {}
Variant.__index = Variant

---@param run roost.Run
---@return roost.harm.Ending
local function ending_of(run)
  local ending = { running = {}, promoted = {}, unfit = {} }
  local plan = run.result.plan --[[@as roost.pacemaker.Plan]]
  for name, service in pairs(run.services) do
    ending.running[name], ending.promoted[name] = {}, {}
    for _, instance in ipairs(service.instances) do
      table.insert(ending.running[name], instance.host)
      if instance.is_promoted then
        table.insert(ending.promoted[name], instance.host)
      end
    end
  end
  for _, fate in ipairs(run.result.resources) do
    local clone = services.clone_of(fate.resource) --[[@as roost.pacemaker.Resource]]
    local node = fate.node --[[@as roost.pacemaker.Node]]
    if fate.role == "Promoted" and fate.service and not promotion_scores.is_fit(plan, clone, node) then
      ending.unfit[fate.service] = ending.unfit[fate.service] or node.name
    end
  end
  return ending
end

---@param cluster roost.Cluster
---@param options roost.PlanOptions
---@return roost.Variant
function Variant.new(cluster, options)
  local start = follow.start(cluster, options --[[@as roost.SweepOptions]])
  local plan = start.result.plan --[[@as roost.pacemaker.Plan]]
  local variant = { start = start, plan = plan, now = ending_of(start), signals = signals.of(plan) }
  variant.assumed = {}
  variant.endings = {}
  return setmetatable(variant, Variant)
end

--- Where a service is in a state: at an ending, or else before any failure.
---@param state roost.State
---@param service string
---@param ending? roost.harm.Ending
---@return string[]
function Variant:nodes(state, service, ending)
  return (ending or self.now)[state][service] or list.NONE
end

---@param service string
---@return roost.Resource
function Variant:top(service)
  return outermost(self.start.services[service].fates[1].resource)
end

--- The best score that an instance of a service has for a node.
---@param service string
---@param name string
---@return roost.Score
function Variant:score(service, name)
  local node, best = self.plan:node(name), -INFINITY
  for _, fate in ipairs(self.start.services[service].fates) do
    best = math.max(best, fate.resource.row:get(node) or -INFINITY)
  end
  return best
end

--- The nodes that can be lost, or can take a service.
---@return string[]
function Variant:nodes_up()
  return list.map(self.plan.nodes, function(node)
    return self.start.result.nodes[node].up and not node.replica and node.name
  end)
end

---@param attribute string
---@return roost.Signal?
function Variant:signal(attribute)
  return list.first(self.signals, function(signal)
    return signal.attribute == attribute
  end)
end

--- A replica that the change starts on a new node is taken to catch up, and to get the lowest of the others' scores.
---@param without roost.Variant
function Variant:let_replicas_catch_up(without)
  for _, signal in ipairs(self.signals) do
    local primitives = signal.clone and self.plan:primitives(signal.clone) or list.NONE
    for _, primitive in ipairs(primitives) do
      local node, old_nodes = primitive.node, without:nodes("running", primitive.name)
      local has_no_score = node and not node.replica and not node.attributes[signal.attribute]
      if node and has_no_score and not list.find(old_nodes, node.name) and not list.find(signal.nodes, node.name) then
        table.insert(signal.nodes, node.name)
        table.insert(self.assumed, { attribute = signal.attribute, node = node.name, value = signal.bad })
      end
    end
  end
end

---@param scenario roost.Scenario
---@return roost.harm.Ending
function Variant:after(scenario)
  return ending_of(follow.failure(self.start, scenario))
end

---@param node string
---@return roost.harm.Ending
function Variant:after_loss(node)
  if not self.endings[node] then
    self.endings[node] = self:after({ events = list.join(self.assumed, { { lose = node } }), dead = { node } })
  end
  return self.endings[node]
end

--- After a signal turns bad on some nodes, and good on all the others.
---@param signal roost.Signal
---@param nodes string[]
---@return roost.harm.Ending
function Variant:after_trouble(signal, nodes)
  local key = signal.attribute .. "\0" .. table.concat(nodes, "\0")
  if not self.endings[key] then
    self.endings[key] = self:after({ events = signals.trouble(self.plan, signal, nodes) })
  end
  return self.endings[key]
end

--- Whether a service is on a node both before and after a signal turns bad there.
---@param signal roost.Signal
---@param state roost.State
---@param service string
---@param node string
---@return boolean
function Variant:stays(signal, state, service, node)
  return list.find(self:nodes(state, service), node) ~= nil
    and list.find(self:nodes(state, service, self:after_trouble(signal, { node })), node) ~= nil
end

--- Whether a service leaves one of its nodes when an attribute is bad there.
---@param attribute string
---@param state roost.State
---@param service string
---@return boolean
function Variant:heeds(attribute, state, service)
  local signal = self:signal(attribute)
  return signal ~= nil
    and list.any(self:nodes(state, service), function(node)
      return not self:stays(signal, state, service, node)
    end)
end

--- Whether a service stays on a node when a signal turns bad there, though without the change it leaves such a node.
---@param without roost.Variant
---@param signal roost.Signal
---@param state roost.State
---@param service string
---@param node string
---@return boolean
function Variant:is_held(without, signal, state, service, node)
  local old_signal = without:signal(signal.attribute)
  return old_signal ~= nil
    and self:stays(signal, state, service, node)
    and without:heeds(signal.attribute, state, service)
    and not without:stays(old_signal, state, service, node)
end

return Variant
