--- The preferences that an export could write, and what Pacemaker does with some scores for them.
local commands = require("roost.pacemaker.commands")
local list = require("roost.list")
local locations = require("roost.pacemaker.export.locations")
local placement = require("roost.pacemaker.export.placement")
local promotion_scores = require("roost.pacemaker.promotion_scores")

--- The preferences of one resource that share a score.
---@class roost.Pin
---@field id string  of the resource
---@field preferences roost.Preference[]  without their score
---@field is_advised boolean  a policy has had an opinion on the resource

--- A pin that has no score is not written.
---@alias roost.PinScores table<roost.Pin, integer>

---@alias roost.Miss { id: string, wanted: string, found: string, is_promotion?: true }

---@class roost.Pins
---@field all roost.Pin[]
---@field plan roost.pacemaker.Plan  with the policies
---@field cluster roost.Cluster  with no earlier export in it
---@field ids string[]  of the resources that are compared
---@field wanted table<string, string>  where the policies put each
---@field resting table<string, string>  its nodes, if the policies then leave it there
---@field tries integer
local Pins = {}
Pins.__index = Pins

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return boolean
local function is_advised(plan, resource)
  local policies = plan.hooks and plan.hooks.policies
  if policies and (policies.advised[resource] or policies.tie_breakers[resource]) then
    return true
  end
  return list.any(resource.children, function(child)
    return is_advised(plan, child)
  end)
end

--- A pin for each node of a resource. A preference for a node also counts towards promotion there, so all the nodes
--- of a promotable clone share one pin, which leaves them in the agent's order.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param taken table<string, true>  ids
---@return roost.Pin[]
local function pins_of(plan, resource, taken)
  local function preference(node, word, role)
    local id = locations.take_id(("%s-%s-%s"):format(resource.id, word, node.name), taken)
    return { id = id, resource = resource.id, node = node.name, role = role }
  end

  local hosts, promoted = placement.nodes(plan, resource)
  local clone, shares = resource.inner or resource, {}
  for _, node in ipairs(hosts) do
    if not (shares[1] and clone.definition.promotable) then
      table.insert(shares, {})
    end
    table.insert(shares[#shares], preference(node, "on"))
  end
  for _, node in ipairs(promoted) do
    if promotion_scores.is_left_to_locations(plan, clone, node) then
      table.insert(shares, { preference(node, "promoted-on", commands.has_new_roles(plan) and "Promoted" or "Master") })
    end
  end
  return list.map(shares, function(preferences)
    return { id = resource.id, preferences = preferences, is_advised = is_advised(plan, resource) }
  end)
end

--- The plan that a cluster makes once it has carried out another.
---@param plan roost.pacemaker.Plan
---@param options roost.PlanOptions
---@return roost.pacemaker.Plan
local function next_plan(plan, options)
  return plan.profile:part("next_status")(plan:outcome()):plan(options)
end

---@param cluster roost.Cluster
---@param options roost.PlanOptions
---@return roost.Pins
function Pins.new(cluster, options)
  local plan = cluster:plan(options) --[[@as roost.pacemaker.Plan]]
  local self = { all = {}, plan = plan, cluster = cluster, ids = {}, wanted = {}, resting = {}, tries = 0 }
  local later, taken = next_plan(plan, options), locations.taken_ids(cluster)
  for _, resource in ipairs(placement.movable(plan)) do
    local id = resource.id
    list.append(self.all, pins_of(plan, resource, taken))
    table.insert(self.ids, id)
    self.wanted[id] = placement.in_words(plan, id, true)
    local nodes = placement.in_words(plan, id, false)
    if nodes == placement.in_words(later, id, false) then
      self.resting[id] = nodes
    end
  end
  return setmetatable(self, Pins)
end

---@param scores roost.PinScores
---@return roost.Preference[]
function Pins:preferences(scores)
  local added = {}
  for _, pin in ipairs(self.all) do
    if scores[pin] then
      for _, each in ipairs(pin.preferences) do
        table.insert(
          added,
          { id = each.id, resource = each.resource, node = each.node, role = each.role, score = scores[pin] }
        )
      end
    end
  end
  return added
end

---@param plan roost.pacemaker.Plan
---@param wanted table<string, string>
---@param with_roles boolean
---@return roost.Miss[]
function Pins:differences(plan, wanted, with_roles)
  return list.map(self.ids, function(id)
    local found = wanted[id] and placement.in_words(plan, id, with_roles)
    if found ~= wanted[id] then
      local has_its_nodes = placement.in_words(plan, id, false) == placement.in_words(self.plan, id, false)
      return { id = id, wanted = wanted[id], found = found, is_promotion = has_its_nodes or nil }
    end
  end)
end

--- What Pacemaker, without the policies, would put elsewhere. A score that only wins a tie may not win the next, so
--- the resources must also stay.
---@param scores roost.PinScores
---@return roost.Miss[]
function Pins:misses(scores)
  self.tries = self.tries + 1
  local options = { profile = self.plan.profile, now = self.plan.options.now }
  local exported = locations.replace(self.cluster, self:preferences(scores))
  local followed = exported:plan(options) --[[@as roost.pacemaker.Plan]]
  local misses = self:differences(followed, self.wanted, true)
  if misses[1] then
    return misses
  end
  return self:differences(next_plan(followed, options), self.resting, false)
end

return Pins
