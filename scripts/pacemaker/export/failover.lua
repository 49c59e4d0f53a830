--- How an export would weaken a cluster. The same failures are planned with it and without it, each until it rests.
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local locations = require("roost.pacemaker.export.locations")
local outermost = require("roost.resource").outermost
local promotion_scores = require("roost.pacemaker.promotion_scores")
local services = require("roost.analysis.services")
local signals = require("roost.pacemaker.export.signals")
local tree = require("roost.tree")
local values = require("roost.cib.values")
local words = require("roost.words")

--- What a service can have on a node, named as the counts of a `roost.Service` are.
local STATES = { "running", "promoted" }

--- Of a run, only this is kept, since there may be hundreds.
---@class roost.export.Ending
---@field running table<string, string[]>  by service, its nodes
---@field promoted table<string, string[]>
---@field unfit { service: string, node: string }[]  promoted, though nobody has found it fit

--- The cluster at rest, with the export or without it.
---@class roost.Variant
---@field start roost.Start
---@field plan roost.pacemaker.Plan
---@field now roost.export.Ending
---@field signals roost.Signal[]
---@field assumed roost.Event[]  what happens before any failure
---@field endings table<string, roost.export.Ending>  of the failures that have been planned

---@param run roost.Run
---@return roost.export.Ending
local function ending_of(run)
  local ending, plan = { running = {}, promoted = {}, unfit = {} }, run.result.plan --[[@as roost.pacemaker.Plan]]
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
      table.insert(ending.unfit, { service = fate.service, node = node.name })
    end
  end
  return ending
end

---@param cluster roost.Cluster
---@param options roost.PlanOptions
---@return roost.Variant
local function variant_of(cluster, options)
  local start = follow.start(cluster, options --[[@as roost.SweepOptions]])
  local plan = start.result.plan --[[@as roost.pacemaker.Plan]]
  return { start = start, plan = plan, now = ending_of(start), signals = signals.of(plan), assumed = {}, endings = {} }
end

--- A replica that the export starts on a new node is taken to catch up, and to get the lowest of the others' scores.
---@param with roost.Variant
---@param without roost.Variant
local function let_replicas_catch_up(with, without)
  for _, signal in ipairs(with.signals) do
    local primitives = signal.clone and with.plan:primitives(signal.clone) or list.NONE
    for _, primitive in ipairs(primitives) do
      local node, old_nodes = primitive.node, without.now.running[primitive.name] or list.NONE
      local has_no_score = node and not node.replica and not node.attributes[signal.attribute]
      if node and has_no_score and not list.find(old_nodes, node.name) and not list.find(signal.nodes, node.name) then
        table.insert(signal.nodes, node.name)
        table.insert(with.assumed, { attribute = signal.attribute, node = node.name, value = signal.bad })
      end
    end
  end
end

---@param variant roost.Variant
---@param node string
---@return roost.export.Ending
local function after_loss(variant, node)
  if not variant.endings[node] then
    local scenario = { events = list.join(variant.assumed, { { lose = node } }), dead = { node } }
    variant.endings[node] = ending_of(follow.failure(variant.start, scenario))
  end
  return variant.endings[node]
end

---@param variant roost.Variant
---@param signal roost.Signal
---@param node string
---@return roost.export.Ending
local function after_trouble(variant, signal, node)
  local key = node .. "\0" .. signal.attribute
  if not variant.endings[key] then
    local scenario = { events = signals.trouble(variant.plan, signal, node) }
    variant.endings[key] = ending_of(follow.failure(variant.start, scenario))
  end
  return variant.endings[key]
end

---@param ending roost.export.Ending
---@param state string
---@param service string
---@return string[]
local function nodes_in(ending, state, service)
  return ending[state][service] or list.NONE
end

--- Whether, without the export, a service leaves one of its nodes when a signal is bad there.
---@param without roost.Variant
---@param attribute string
---@param state string
---@param service string
---@return boolean
local function heeds(without, attribute, state, service)
  local signal = list.first(without.signals, function(each)
    return each.attribute == attribute
  end)
  return signal ~= nil
    and list.any(nodes_in(without.now, state, service), function(node)
      return not list.find(nodes_in(after_trouble(without, signal, node), state, service), node)
    end)
end

--- Whether a location that reads a signal is about a service.
---@param variant roost.Variant
---@param signal roost.Signal
---@param service string
---@return boolean
local function is_read_for(variant, signal, service)
  local top = outermost(variant.start.services[service].fates[1].resource)
  return list.any(signal.readers, function(location)
    local ids = variant.plan.tags[location.rsc] or { location.rsc }
    tree.walk(location, function(element)
      ids = list.join(ids, { element.tag == "resource_ref" and element.id or nil })
    end)
    return list.any(ids, function(id)
      local resource = variant.plan:find(id)
      return resource and outermost(resource) == top
    end)
  end)
end

--- Such as "pingd (read by near-gateway)".
---@param signal roost.Signal
---@return string
local function cited(signal)
  if not signal.readers then
    return signal.attribute
  end
  local ids = list.map(signal.readers, function(location)
    return location.id
  end)
  return ("%s (read by %s)"):format(signal.attribute, words.list(ids))
end

--- Each is given one service in one state, and says how the export would harm it.
---@alias roost.Hazard fun(with: roost.Variant, without: roost.Variant, state: string, service: string): string?

--- It is sent to a node whose connectivity is worse, now, than that of any node where it would be.
---@type roost.Hazard
local function sent_to_trouble(with, without, state, service)
  local old_nodes = nodes_in(without.now, state, service)
  for _, signal in ipairs(with.signals) do
    local function level(name)
      return values.integer(with.plan:node(name).attributes[signal.attribute] or "0") or 0
    end
    local node = list.first(nodes_in(with.now, state, service), function(new)
      return signal.readers and old_nodes[1] and level(new) < math.min(table.unpack(list.map(old_nodes, level)))
    end)
    if node and (is_read_for(with, signal, service) or heeds(without, signal.attribute, state, service)) then
      return ("%s would be %s on %s, which lacks connectivity by %s"):format(service, state, node, cited(signal))
    end
  end
end

--- Whether it is the export's scores that keep a promotion on a node, and not a lack of other replicas to promote.
---@param with roost.Variant
---@param signal roost.Signal
---@param service string
---@param node string
---@return boolean
local function outweighs_the_agent(with, signal, service, node)
  local events = list.map(locations.exported(with.plan.cluster), function(id)
    return { without = id }
  end)
  local run = follow.failure(with.start, { events = list.join(events, signals.trouble(with.plan, signal, node)) })
  return not list.find(nodes_in(ending_of(run), "promoted", service), node)
end

--- Whether a service is on a node both before and after a signal turns bad there.
---@param variant roost.Variant
---@param signal roost.Signal
---@param state string
---@param service string
---@param node string
---@return boolean
local function stays(variant, signal, state, service, node)
  return list.find(nodes_in(variant.now, state, service), node) ~= nil
    and list.find(nodes_in(after_trouble(variant, signal, node), state, service), node) ~= nil
end

--- It stays on a node when a signal turns bad there, though it used to leave.
---@type roost.Hazard
local function held_in_trouble(with, without, state, service)
  for _, signal in ipairs(with.signals) do
    local old_signal = list.first(without.signals, function(each)
      return each.attribute == signal.attribute
    end)
    local node = list.first(nodes_in(with.now, state, service), function(name)
      if not old_signal or (signal.clone and not (state == "promoted" and list.find(signal.nodes, name))) then
        return false
      end
      return stays(with, signal, state, service, name)
        and heeds(without, signal.attribute, state, service)
        and not stays(without, old_signal, state, service, name)
        and (not signal.clone or outweighs_the_agent(with, signal, service, name))
    end)
    if node then
      local text = "%s would stay %s on %s when %s turns to %s there. Without the export it leaves such a node"
      return text:format(service, state, node, cited(signal), signal.bad)
    end
  end
end

--- Whether a service competes for room that, after a loss, is too little for all even without the export.
--- Who gets that room is the very thing that a policy decides.
---@param with roost.Variant
---@param without roost.Variant
---@param node string
---@param service string
---@return boolean
local function is_crowded_out(with, without, node, service)
  local function needs_room(name)
    return list.any(with.plan:primitives(outermost(with.start.services[name].fates[1].resource)), function(primitive)
      return next(primitive.needs or list.NONE) ~= nil
    end)
  end
  return with.plan.config.options.strategy ~= "default"
    and needs_room(service)
    and list.any(with.start.names, function(name)
      local wanted = math.max(#nodes_in(with.now, "running", name) - 1, 1) -- a clone may lose the node's instance
      local is_short = #nodes_in(after_loss(without, node), "running", name) < wanted
      return is_short and nodes_in(with.now, "running", name)[1] ~= nil and needs_room(name)
    end)
end

--- The loss of a node takes it down, though it used to survive that of this node and of each of its own.
---@type roost.Hazard
local function lost_with_a_node(with, without, state, service)
  for _, node in ipairs(with.plan.nodes) do
    local is_up = with.start.result.nodes[node].up and not node.replica
    local left = is_up and #nodes_in(after_loss(with, node.name), state, service)
    if left and left < #nodes_in(with.now, state, service) then
      local was_as_frail = list.any(list.join({ node.name }, nodes_in(without.now, state, service)), function(name)
        return #nodes_in(after_loss(without, name), state, service) <= left
      end)
      if not (was_as_frail or is_crowded_out(with, without, node.name, service)) then
        return ("%s would no longer be %s after the loss of %s, which it now survives"):format(
          service,
          state,
          node.name
        )
      end
    end
  end
end

--- It is promoted where nobody has found it fit: at once, or after the loss of a node.
---@type roost.Hazard
local function promoted_unfit(with, without, state, service)
  local function unfit_node(ending)
    local found = list.first(ending.unfit, function(each)
      return each.service == service
    end)
    return found and found.node
  end
  if state ~= "promoted" or not nodes_in(with.now, state, service)[1] then
    return nil
  end
  local node = unfit_node(with.now)
  if node and node ~= unfit_node(without.now) then
    return ("%s would be promoted on %s, where its agent has given it no promotion score"):format(service, node)
  end
  for _, lost in ipairs(nodes_in(with.now, state, service)) do
    node = unfit_node(after_loss(with, lost))
    if node and not unfit_node(after_loss(without, lost)) then
      local text = "after the loss of %s, %s would be promoted on %s, where its agent has given it no promotion score"
      return text:format(lost, service, node)
    end
  end
end

local HAZARDS = { promoted_unfit, sent_to_trouble, held_in_trouble, lost_with_a_node }

--- For each service that would be harmed, the first way in which it would.
---@param exported roost.Cluster
---@param clean roost.Cluster  with no export in it
---@param options roost.PlanOptions  without policies
---@return string[]
return function(exported, clean, options)
  local with, without = variant_of(exported, options), variant_of(clean, options)
  let_replicas_catch_up(with, without)
  return list.map(with.start.names, function(service)
    for _, hazard in ipairs(HAZARDS) do
      for _, state in ipairs(STATES) do
        local harm = hazard(with, without, state, service)
        if harm then
          return harm
        end
      end
    end
  end)
end
