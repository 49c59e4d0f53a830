--- How an export would weaken a cluster. Nobody has asked it for a switchover or for a lost failover, so it is held
--- to three more hazards than other changes are.
local harm = require("roost.pacemaker.harm")
local list = require("roost.list")
local locations = require("roost.pacemaker.export.locations")
local signals = require("roost.pacemaker.harm.signals")
local steering = require("roost.pacemaker.harm.steering")

--- Whether it is the export's scores that keep a promotion on a node, and not a lack of other replicas to promote.
---@param with roost.Variant
---@param signal roost.Signal
---@param service string
---@param node string
---@return boolean
local function outweighs_the_agent(with, signal, service, node)
  local removals = list.map(locations.exported(with.plan.cluster), function(id)
    return { without = id }
  end)
  local ending = with:after({ events = list.join(removals, signals.trouble(with.plan, signal, { node })) })
  return not list.find(with:nodes("promoted", service, ending), node)
end

--- It stays promoted on a node when its agent comes to prefer another, though it used to follow the agent.
---@type roost.Hazard
local function held_against_the_agent(with, without, state, service)
  if state ~= "promoted" then
    return nil
  end
  for _, signal in ipairs(with.signals) do
    for _, node in ipairs(with:nodes(state, service)) do
      local has_score = signal.clone and list.find(signal.nodes, node)
      local is_held = has_score and with:is_held(without, signal, state, service, node)
      if is_held and outweighs_the_agent(with, signal, service, node) then
        local text = "%s would stay promoted on %s when %s turns to %s there. Without the export it leaves such a node"
        return text:format(service, node, signal.attribute, signal.bad)
      end
    end
  end
end

--- One of a resource's exported locations, unless they give the same score to all of some nodes.
---@param exported roost.Element[]
---@param nodes string[]
---@return roost.Element?
local function uneven(exported, nodes)
  local on = {}
  for _, location in ipairs(exported) do
    on[location.node] = location
  end
  local scores = list.distinct(nodes, function(node)
    return on[node] and on[node].score or "0"
  end)
  if scores[2] then
    return list.first(exported, function(location)
      return list.find(nodes, location.node) ~= nil
    end)
  end
end

--- For each promotable clone or bundle, the exported locations of each other resource that has a say in its promotion.
---@param plan roost.pacemaker.Plan
---@return table<roost.Resource, roost.Element[][]>
local function steering_locations(plan)
  local found = {}
  for _, exported in ipairs(locations.by_resource(plan.cluster)) do
    local resource = plan:resource(exported[1].rsc)
    for _, top in ipairs(steering.promotions(plan, resource)) do
      if top ~= resource then
        found[top] = list.join(found[top] or list.NONE, { exported })
      end
    end
  end
  return found
end

--- Gives the hazard that colocations carry an exported preference to a promotion. Stickiness may hide that for now, but
--- the replica on that node would take the promotion back after a failure, when its agent trusts it least.
---@return roost.Hazard
local function ranked_by_the_export()
  local steered
  return function(with, _, state, service)
    if state ~= "promoted" or not with:nodes(state, service)[1] then
      return nil
    end
    steered = steered or steering_locations(with.plan)
    for _, exported in ipairs(steered[with:top(service)] or list.NONE) do
      local location = uneven(exported, with:nodes("running", service))
      if location then
        local text = "a preference of %s for %s would count towards the promotion of %s, which is left to its agent"
        return text:format(location.rsc, location.node, service)
      end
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
  return with:needs_room(service)
    and list.any(with.start.names, function(name)
      local running = #with:nodes("running", name)
      local wanted = math.max(running - 1, 1) -- a clone may lose the node's instance
      return running > 0
        and #without:nodes("running", name, without:after_loss(node)) < wanted
        and with:needs_room(name)
    end)
end

--- The loss of a node takes it down, though it used to survive that of this node and of each of its own.
---@type roost.Hazard
local function lost_with_a_node(with, without, state, service)
  for _, node in ipairs(with:nodes_up()) do
    local left = #with:nodes(state, service, with:after_loss(node))
    if left < #with:nodes(state, service) then
      local was_as_frail = list.any(list.join({ node }, without:nodes(state, service)), function(name)
        return #without:nodes(state, service, without:after_loss(name)) <= left
      end)
      if not (was_as_frail or is_crowded_out(with, without, node, service)) then
        return ("%s would no longer be %s after the loss of %s, which it now survives"):format(service, state, node)
      end
    end
  end
end

--- For each service that would be harmed, the first way in which it would.
---@param with roost.Variant
---@param without roost.Variant  with no export in it
---@return string[]
return function(with, without)
  return harm.between(with, without, { held_against_the_agent, ranked_by_the_export(), lost_with_a_node })
end
