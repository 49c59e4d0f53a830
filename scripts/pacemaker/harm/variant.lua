--- A cluster at rest, with a change or without it, and how it ends after a failure. Each failure is planned once.
local INFINITY = require("roost.core").INFINITY
local exposure = require("roost.pacemaker.harm.exposure")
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
---@field is_banned table<string, true>  the services that run nowhere, and have -INFINITY for every node

---@class roost.Variant
---@field start roost.Start
---@field plan roost.pacemaker.Plan
---@field now roost.harm.Ending
---@field signals roost.Signal[]
---@field assumed roost.Event[]  what happens before the loss of a node
---@field endings table<string, roost.harm.Ending>
---@field exposed table<roost.Signal, table<roost.Resource, true>|false>  from `exposure.to_signal`
local Variant = {}
Variant.__index = Variant

---@param fate roost.Fate
---@return boolean
local function has_an_open_node(fate)
  return fate.resource.row:nodes(1 - INFINITY):count() > 0
end

---@param run roost.Run
---@return roost.harm.Ending
local function ending_of(run)
  local ending = { running = {}, promoted = {}, unfit = {}, is_banned = {} }
  local plan = run.result.plan --[[@as roost.pacemaker.Plan]]
  for name, service in pairs(run.services) do
    ending.running[name], ending.promoted[name] = {}, {}
    if not (service.instances[1] or list.any(service.fates, has_an_open_node)) then
      ending.is_banned[name] = true
    end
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

---@param first roost.Plan  of a real cluster
---@return roost.Variant
function Variant.new(first)
  local start = follow.rest(first)
  local plan = start.result.plan --[[@as roost.pacemaker.Plan]]
  local variant = { start = start, plan = plan, now = ending_of(start), signals = signals.of(plan) }
  variant.assumed = {}
  variant.endings = {}
  variant.exposed = {}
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

--- Whether a service competes with others for the capacity of the nodes.
---@param service string
---@return boolean
function Variant:needs_room(service)
  return self.plan.config.options.strategy ~= "default"
    and list.any(self.plan:primitives(self:top(service)), function(primitive)
      return next(primitive.needs or list.NONE) ~= nil
    end)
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

--- False if a signal cannot make a service leave a node, as far as that shows without a plan for each node: nothing
--- ties the two, or the service has no other node to go to and stays on all when the signal is bad on all.
---@param signal roost.Signal
---@param state roost.State
---@param service string
---@return boolean
function Variant:may_heed(signal, state, service)
  if self.exposed[signal] == nil then
    self.exposed[signal] = exposure.to_signal(self.plan, signal) or false
  end
  local exposed, nodes = self.exposed[signal], self:nodes(state, service)
  if not nodes[1] or (exposed and not exposed[self:top(service)]) then
    return false
  end
  local is_everywhere = not list.any(self.plan.nodes, function(node)
    return self.plan.usable:has(node) and not list.find(nodes, node.name)
  end)
  return not is_everywhere or #self:nodes(state, service, self:after_trouble(signal, signal.nodes)) < #nodes
end

--- Whether a signal bans a service from any node where it is bad. One plan tells that for all services and nodes.
---@param signal roost.Signal
---@param service string
---@return boolean
function Variant:is_banned_by(signal, service)
  return not signal.clone and self:after_trouble(signal, signal.nodes).is_banned[service] == true
end

--- Whether a service leaves one of its nodes when an attribute is bad there.
---@param attribute string
---@param state roost.State
---@param service string
---@return boolean
function Variant:heeds(attribute, state, service)
  local signal = self:signal(attribute)
  return signal ~= nil
    and self:may_heed(signal, state, service)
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
    and without:may_heed(old_signal, state, service)
    and not self:is_banned_by(signal, service)
    and self:stays(signal, state, service, node)
    and without:heeds(signal.attribute, state, service)
    and not without:stays(old_signal, state, service, node)
end

return Variant
