--- The ways in which a change can harm a service. No export, suggestion or repair may have one of them.
local list = require("roost.list")
local named = require("roost.pacemaker.named")
local needs = require("roost.pacemaker.harm.needs")
local outermost = require("roost.resource").outermost
local signals = require("roost.pacemaker.harm.signals")
local values = require("roost.cib.values")

--- Each is given one service in one state, and says how the change would harm it.
---@alias roost.Hazard fun(with: roost.Variant, without: roost.Variant, state: roost.State, service: string): string?

--- It is promoted where nobody has found it fit: at once, or after the loss of a node.
---@type roost.Hazard
local function promoted_unfit(with, without, state, service)
  if state ~= "promoted" then
    return nil
  end
  local node = with.now.unfit[service]
  if node and node ~= without.now.unfit[service] then
    return ("%s would be promoted on %s, where its agent has given it no promotion score"):format(service, node)
  end
  for _, lost in ipairs(with:nodes(state, service)) do
    node = with:after_loss(lost).unfit[service]
    if node and not without:after_loss(lost).unfit[service] then
      local text = "after the loss of %s, %s would be promoted on %s, where its agent has given it no promotion score"
      return text:format(lost, service, node)
    end
  end
end

--- Whether a colocation's dependent runs somewhere that its promoted primary is not.
---@param variant roost.Variant
---@param colocation roost.Colocation
---@param service string  of the dependent
---@return boolean
local function is_astray(variant, colocation, service)
  local function place_of(name)
    return variant.plan:node(name).attributes[colocation.attribute] or name
  end
  local places = {}
  for _, primitive in ipairs(variant.plan:primitives(variant.plan:resource(colocation.primary.name))) do
    local promoted = variant:nodes("promoted", variant.start.result.fates[primitive].service)
    list.append(places, list.map(promoted, place_of))
  end
  return list.any(variant:nodes("running", service), function(node)
    return not list.find(places, place_of(node))
  end)
end

--- It runs away from the promoted replica that it needs. A colocation with a finite score allows that.
---@type roost.Hazard
local function parted_from_promotion(with, without, state, service)
  if state ~= "running" then
    return nil
  end
  local top = with:top(service)
  for _, colocation in ipairs(with.plan.constraints.colocations) do
    local is_needed = outermost(colocation.dependent) == top and needs.is_for_promotion(with.plan, colocation)
    if is_needed and is_astray(with, colocation, service) and not is_astray(without, colocation, service) then
      local text = "%s would run away from the promoted %s, which it needs (%s)"
      return text:format(service, colocation.primary.name, colocation.element.id)
    end
  end
end

--- Whether a location that reads a signal is about a service.
---@param variant roost.Variant
---@param signal roost.Signal
---@param service string
---@return boolean
local function is_read_for(variant, signal, service)
  return list.any(signal.readers, function(location)
    return list.find(named.tops(variant.plan, location), variant:top(service))
  end)
end

--- The first of some nodes whose connectivity is worse than that of all the old nodes. If there are no old nodes, the
--- first that has none while another node has some.
---@param variant roost.Variant
---@param signal roost.Signal
---@param nodes string[]
---@param old_nodes string[]
---@return string?
local function worse_connected(variant, signal, nodes, old_nodes)
  local function level(name)
    return values.integer(variant.plan:node(name).attributes[signal.attribute] or "0") or 0
  end
  local least
  if old_nodes[1] then
    least = math.min(table.unpack(list.map(old_nodes, level)))
  else
    least = math.min(1, math.max(0, table.unpack(list.map(variant:nodes_up(), level))))
  end
  return list.first(nodes, function(node)
    return level(node) < least
  end)
end

--- It is sent to a node that lacks connectivity now.
---@type roost.Hazard
local function sent_to_trouble(with, without, state, service)
  for _, signal in ipairs(with.signals) do
    local node = signal.readers
      and worse_connected(with, signal, with:nodes(state, service), without:nodes(state, service))
    if node and (is_read_for(with, signal, service) or without:heeds(signal.attribute, state, service)) then
      local text = "%s would be %s on %s, which lacks connectivity by %s"
      return text:format(service, state, node, signals.cited(signal))
    end
  end
end

--- It stays on a node that loses its connectivity or its health, though it used to leave.
---@type roost.Hazard
local function held_in_trouble(with, without, state, service)
  for _, signal in ipairs(with.signals) do
    for _, node in ipairs(with:nodes(state, service)) do
      if not signal.clone and with:is_held(without, signal, state, service, node) then
        local text = "%s would stay %s on %s when %s turns to %s there. Without the change it leaves such a node"
        return text:format(service, state, node, signals.cited(signal), signal.bad)
      end
    end
  end
end

--- The services that are on the one node where a signal stays good.
---@param variant roost.Variant
---@param signal roost.Signal
---@param state roost.State
---@param refuge string
---@return string[]
local function sheltered(variant, signal, state, refuge)
  local others = list.filter(signal.nodes, function(node)
    return node ~= refuge
  end)
  local ending = variant:after_trouble(signal, others)
  return list.filter(variant.start.names, function(service)
    return list.find(variant:nodes(state, service, ending), refuge) ~= nil
  end)
end

--- Of the nodes that a service would have to go to, one for each score that it gives, since a plan for every node would
--- take long on a large cluster.
---@param variant roost.Variant
---@param state roost.State
---@param service string
---@return string[]
local function refuges(variant, state, service)
  local is_seen = {}
  return list.filter(variant:nodes_up(), function(node)
    if list.find(variant:nodes(state, service), node) then
      return false
    end
    local score = variant:score(service, node)
    local is_new = not is_seen[score]
    is_seen[score] = true
    return is_new
  end)
end

--- Whether a service goes on when a signal is bad on every node. If not, the signal bans it, which no score outweighs.
---@param variant roost.Variant
---@param signal roost.Signal
---@param state roost.State
---@param service string
---@return boolean
local function can_endure(variant, signal, state, service)
  return variant:nodes(state, service)[1] ~= nil
    and variant:nodes(state, service, variant:after_trouble(signal, signal.nodes))[1] ~= nil
end

--- A node that a service goes to, if a signal stays good there alone, only without the change. If another service takes
--- that node instead, nothing is lost.
---@param with roost.Variant
---@param without roost.Variant
---@param signal roost.Signal
---@param state roost.State
---@param service string
---@return string?
local function lost_refuge(with, without, signal, state, service)
  local old_signal = without:signal(signal.attribute)
  if not (old_signal and without:may_heed(old_signal, state, service) and can_endure(with, signal, state, service)) then
    return nil
  end
  return list.first(refuges(with, state, service), function(refuge)
    local now = sheltered(with, signal, state, refuge)
    if list.find(now, service) then
      return false
    end
    local before = sheltered(without, old_signal, state, refuge)
    return list.find(before, service) ~= nil and #now < #before
  end)
end

--- It no longer goes to the last node that is well.
---@type roost.Hazard
local function kept_from_refuge(with, without, state, service)
  for _, signal in ipairs(with.signals) do
    local refuge = not signal.clone and lost_refuge(with, without, signal, state, service)
    -- `heeds` comes last: it takes a plan for each service's own node, whereas most services share their refuges.
    if refuge and without:heeds(signal.attribute, state, service) then
      local text = "%s would not move to %s when %s turns to %s on all other nodes. Without the change it does"
      return text:format(service, refuge, signals.cited(signal), signal.bad)
    end
  end
end

--- A service that has only moved, and has the scores that it had, can meet fewer of them.
---@type table<string, roost.Hazard[]>
return {
  ALL = { promoted_unfit, parted_from_promotion, sent_to_trouble, held_in_trouble, kept_from_refuge },
  OF_A_MOVE = { parted_from_promotion, sent_to_trouble },
  OF_A_MOVE_WITH_LITTLE_ROOM = { parted_from_promotion, sent_to_trouble, held_in_trouble },
}
