--- Which services a change or a signal can concern. To plan failures for the others too would take long on a large
--- cluster.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")
local named = require("roost.pacemaker.named")
local ties = require("roost.pacemaker.recovery.ties")
local tree = require("roost.tree")

local exposure = {}

---@param with roost.Variant
---@param without roost.Variant
---@param state roost.State
---@param service string
---@return boolean
local function has_moved(with, without, state, service)
  return table.concat(with:nodes(state, service), "\0") ~= table.concat(without:nodes(state, service), "\0")
end

--- The services that a change puts elsewhere, or gives another score for a node that was open to them.
---@param with roost.Variant
---@param without roost.Variant
---@return string[]
function exposure.touched(with, without)
  local nodes = without:nodes_up()
  return list.filter(with.start.names, function(service)
    if has_moved(with, without, "running", service) or has_moved(with, without, "promoted", service) then
      return true
    end
    return without.start.services[service] ~= nil
      and list.any(nodes, function(node)
        local old_score = without:score(service, node)
        return old_score > -INFINITY and old_score ~= with:score(service, node)
      end)
  end)
end

--- A service's scores for the nodes that it runs on and for the others, without saying which node has which.
---@param variant roost.Variant
---@param service string
---@return string
local function standing(variant, service)
  local own = variant:nodes("running", service)
  local scores = list.map(variant:nodes_up(), function(node)
    return ("%s %d"):format(list.find(own, node) ~= nil, variant:score(service, node))
  end)
  table.sort(scores)
  return table.concat(scores, " ")
end

--- Whether a service has the scores that it had, only for other nodes, as when a tie falls otherwise. It then leaves
--- its node as readily as before, unless room runs short. Of a promotion, these scores tell nothing.
---@param with roost.Variant
---@param without roost.Variant
---@param service string
---@return boolean
function exposure.is_as_before(with, without, service)
  if not without.start.services[service] or with:nodes("promoted", service)[1] then
    return false
  end
  return standing(with, service) == standing(without, service)
end

--- Of each capacity, the most that one top-level resource takes on a node.
---@param plan roost.pacemaker.Plan
---@param node roost.Node
---@return roost.Amounts
---@return integer count  of the top-level resources that take any
local function largest_needs(plan, node)
  local taken, largest, count = {}, {}, 0
  for _, primitive in ipairs(plan:primitives()) do
    local top = primitive.top
    if primitive.node == node and next(primitive.needs) then
      if not taken[top] then
        taken[top] = {}
        count = count + 1
      end
      for name, amount in pairs(primitive.needs) do
        taken[top][name] = (taken[top][name] or 0) + amount
        largest[name] = math.max(largest[name] or 0, taken[top][name])
      end
    end
  end
  return largest, count
end

--- How many times a node has room for some needs.
---@param plan roost.pacemaker.Plan
---@param node roost.Node
---@param needs roost.Amounts
---@return number
local function times_fitting(plan, node, needs)
  local left, times = plan.capacity:left(node), math.huge
  for name, amount in pairs(needs) do
    if amount > 0 then
      times = math.min(times, math.max(0, left[name] or 0) // amount)
    end
  end
  return times
end

--- Whether a service may find its next best nodes full, if all that shares a node with it leaves for them too.
---@param variant roost.Variant
---@param service string
---@return boolean
function exposure.may_lack_room(variant, service)
  if not variant:needs_room(service) then
    return false
  end
  local plan, own = variant.plan, variant:nodes("running", service)
  local best, next_best = 0, {}
  for _, node in ipairs(variant:nodes_up()) do
    local score = variant:score(service, node)
    if score >= best and not list.find(own, node) then
      if score > best then
        best, next_best = score, {}
      end
      table.insert(next_best, plan:node(node))
    end
  end
  return list.any(own, function(name)
    local largest, leaving = largest_needs(plan, plan:node(name))
    local places = 0
    for _, node in ipairs(next_best) do
      places = places + times_fitting(plan, node, largest)
    end
    return places < leaving
  end)
end

--- The top-level resources that may leave a node because of a signal: those whose locations read it, and all that
--- colocations and orderings tie to them. Nothing if any may.
---@param plan roost.pacemaker.Plan
---@param signal roost.Signal
---@return table<roost.Resource, true>?
function exposure.to_signal(plan, signal)
  local has_hosts = list.any(plan.nodes, function(node)
    return node.connection ~= nil
  end)
  if not signal.readers or has_hosts or plan.hooks or plan.cluster.own_constraints then
    return nil
  end
  local tied = ties.of(plan, tree.find(plan.cluster.root, "configuration", "constraints") or list.NONE)
  local neighbours = {}
  for _, top in ipairs(plan.resources) do
    neighbours[top] = list.join(tied.colocated[top] or list.NONE, tied.followers[top] or list.NONE)
  end
  local read_for = {}
  for _, location in ipairs(signal.readers) do
    list.append(read_for, named.tops(plan, location))
  end
  return select(2, ties.closure(neighbours, read_for))
end

return exposure
