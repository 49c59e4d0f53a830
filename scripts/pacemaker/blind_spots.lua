--- The part `blind_spots`: what a verdict depends on, and the input cannot show.
local INFINITY = require("roost.core").INFINITY
local agents = require("roost.pacemaker.agents")
local failcounts = require("roost.pacemaker.status.failcounts")
local fencers = require("roost.pacemaker.fencers")
local has_status = require("roost.pacemaker.status.is_given")
local input = require("roost.cib.input")
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local ordering = require("roost.pacemaker.constraints.ordering")
local references = require("roost.pacemaker.references")
local tree = require("roost.tree")
local words = require("roost.words")

local blind_spots = {}

blind_spots.assumptions = require("roost.pacemaker.assumptions")
blind_spots.discarded = require("roost.pacemaker.discarded")

--- The attributes that are accounted for, even if no node has them yet.
---@param plan roost.pacemaker.Plan
---@return table<string, true>
local function foreseen_attributes(plan)
  local foreseen = { standby = true, maintenance = true }
  for _, primitive in ipairs(plan:primitives()) do
    local attribute = agents.attribute(plan, primitive)
    if attribute then
      foreseen[attribute.name] = true
    end
  end
  return foreseen
end

--- The name may have a part that an `rsc-pattern` fills in, such as "%1".
---@param node roost.pacemaker.Node
---@param name string
---@return boolean
local function has_attribute(node, name)
  if not name:find("%%%d") then
    return node.attributes[name] ~= nil
  end
  local pattern = "^" .. name:gsub("%%%d", "\0"):gsub("%p", "%%%0"):gsub("\0", ".*") .. "$"
  return list.any(list.sorted_keys(node.attributes), function(key)
    return key:find(pattern)
  end)
end

--- Gives a function that says why the input cannot show an attribute, if it cannot.
---@param given roost.pacemaker.Plan  of an input without a status
---@param plan roost.pacemaker.Plan
---@return fun(name: string): string?
local function attribute_judge(given, plan)
  local foreseen, is_bare = foreseen_attributes(plan), input.lacks_attributes(given.cluster)
  local members = list.filter(plan.nodes, function(node)
    return not node.definition.remote
  end)
  return function(name)
    if name == "#is_dc" then
      return "which only a status can show"
    elseif name == "#site-name" and is_bare then
      name = "site-name"
    elseif foreseen[name] or name:find("^#") then
      return nil
    end
    local function has_it(node)
      return has_attribute(node, name)
    end
    if is_bare and #list.filter(members, has_it) < #members then
      return "which pcs config does not print"
    elseif not list.any(plan.nodes, has_it) then
      return "which no node has in the configuration, and which only a status can show"
    end
  end
end

--- The attributes that a rule reads, at any depth and through any `id-ref`.
---@param plan roost.pacemaker.Plan
---@param rule roost.Element
---@return string[]
local function attributes_of(plan, rule)
  local names = {}
  if not rule.score then
    names[1] = rule["score-attribute"]
  end
  for _, expression in ipairs(references.within(plan.config, rule, "expression")) do
    list.append(names, { expression.attribute })
  end
  return names
end

--- Where all nodes are open, a mere preference takes no node away, whether or not it applies.
---@param plan roost.pacemaker.Plan
---@param rule roost.Element
---@return boolean
local function can_close_a_node(plan, rule)
  return not (plan.config.options.symmetric and rule.score and plan.config:score(rule.score) >= 0)
end

--- The pairs of which the first cannot run without the second.
---@param plan roost.pacemaker.Plan
---@return table<roost.pacemaker.Resource, roost.pacemaker.Resource[]>  for each primitive, what depends on it
local function dependents_of(plan)
  local dependents = {}
  local function add(dependent, needed)
    for _, primitive in ipairs(plan:primitives(needed)) do
      dependents[primitive] = dependents[primitive] or {}
      table.insert(dependents[primitive], dependent)
    end
  end
  for _, colocation in ipairs(plan.constraints.colocations) do
    if math.abs(colocation.score) == INFINITY then
      add(colocation.dependent, colocation.primary)
    end
  end
  for _, edge in ipairs(ordering.edges(plan)) do
    if not edge.inverse and ordering.is_mandatory(edge) then
      for _, first in ipairs(edge.inputs or { edge.first }) do
        add(edge.after, first)
      end
    end
  end
  for _, primitive in ipairs(plan:primitives()) do
    if primitive.parent and primitive.parent.kind == "group" then
      add(primitive.parent, primitive)
    end
  end
  return dependents
end

--- Two primitives with one id share one history, so nothing can be said of either.
---@param plan roost.pacemaker.Plan
---@return table<string, string>  by id, the reason
local function namesakes(plan)
  local counts, reasons = {}, {}
  tree.walk(tree.child(plan.config.element, "resources") or list.NONE, function(element)
    if element.tag == "primitive" and element.id then
      counts[element.id] = (counts[element.id] or 0) + 1
    end
  end)
  for _, primitive in ipairs(plan:primitives()) do
    if (counts[primitive.name] or 0) > 1 then
      reasons[primitive.id] = "more than one resource has its id, and Pacemaker refuses such a configuration"
    end
  end
  return reasons
end

local NO_WATCHDOG = "Pacemaker shuts down, since stonith-watchdog-timeout is set and have-watchdog is false"

--- Every start is taken to succeed. These are known not to.
---@param plan roost.pacemaker.Plan
---@return table<string, string>  by id, the reason
local function non_starters(plan)
  local reasons, shuts_down = {}, fencers.misses_watchdog(plan)
  for _, primitive in ipairs(plan:primitives()) do
    local objection = agents.objection(plan, primitive)
    if shuts_down then
      reasons[primitive.id] = NO_WATCHDOG
    elseif objection then
      reasons[primitive.id] = "its agent will not start it: " .. objection
    end
  end
  return reasons
end

local READS_UNSEEN = "%s %s reads the node attribute %s, %s"

--- The primitives whose place hangs on an attribute that the input lacks.
---@param given roost.pacemaker.Plan  of an input without a status
---@param plan roost.pacemaker.Plan
---@return table<string, string>  by id, the reason
local function readers_of_the_unseen(given, plan)
  local reasons, why_unseen = {}, attribute_judge(given, plan)
  local function check(resource, kind, constraint, name)
    local why = why_unseen(name)
    if why then
      for _, primitive in ipairs(plan:primitives(resource)) do
        reasons[primitive.id] = reasons[primitive.id] or READS_UNSEEN:format(kind, constraint.id, name, why)
      end
    end
  end
  for _, location in ipairs(plan.constraints.locations) do
    if location.rule and can_close_a_node(plan, location.rule) then
      for _, name in ipairs(attributes_of(plan, location.rule)) do
        check(location.resource, "location", location.element, name)
      end
    end
  end
  for _, colocation in ipairs(plan.constraints.colocations) do
    if colocation.element then
      check(colocation.dependent, "colocation", colocation.element, colocation.attribute)
    end
  end
  return reasons
end

--- Adds all that depends on a primitive which has a reason.
---@param plan roost.pacemaker.Plan
---@param reasons table<string, string>  by id
local function add_dependents(plan, reasons)
  local found = list.filter(plan:primitives(), function(primitive)
    return reasons[primitive.id] ~= nil
  end)
  local dependents = found[1] and dependents_of(plan)
  for _, needed in ipairs(found) do -- it grows on the way
    for _, dependent in ipairs(dependents[needed] or list.NONE) do
      for _, primitive in ipairs(plan:primitives(dependent)) do
        if not reasons[primitive.id] then
          reasons[primitive.id] = ("it depends on %s, which could not be tested"):format(needed.name)
          table.insert(found, primitive)
        end
      end
    end
  end
end

--- The primitives whose fate a plan cannot show, each with the reason.
---@param given roost.pacemaker.Plan  of the input as it is
---@param plan roost.pacemaker.Plan  after the caller's events, which may set what is missing
---@return table<string, string>  by id
function blind_spots.primitives(given, plan)
  local reasons = tree.with(non_starters(plan), namesakes(plan))
  if not has_status(given.cluster) then
    reasons = tree.with(readers_of_the_unseen(given, plan), reasons)
  end
  add_dependents(plan, reasons)
  return reasons
end

--- What a rule says, without its ids.
---@param plan roost.pacemaker.Plan
---@param rule roost.Element
---@return string
local function meaning_of(plan, rule)
  local lines = {}
  local function add(element)
    local said = {}
    for key, value in pairs(element) do
      if type(value) == "string" and key ~= "id" and key ~= "id-ref" then
        table.insert(said, key .. "=" .. value)
      end
    end
    table.sort(said)
    table.insert(lines, table.concat(said, " "))
  end
  tree.walk(rule, add)
  for _, expression in ipairs(references.within(plan.config, rule, "expression")) do
    add(expression) -- it may be behind an `id-ref`
  end
  return table.concat(lines, "\n")
end

---@param given roost.pacemaker.Plan  of the input as it is
---@param plan roost.pacemaker.Plan  after the caller's events
---@return roost.BlindPreference[]
function blind_spots.preferences(given, plan)
  if has_status(given.cluster) then
    return {}
  end
  local why_unseen, found = attribute_judge(given, plan), {}
  for _, location in ipairs(plan.constraints.locations) do
    local is_preference = location.rule and not can_close_a_node(plan, location.rule)
    local name = is_preference and list.first(attributes_of(plan, location.rule), why_unseen)
    if name then
      local reason = READS_UNSEEN:format("location", location.element.id, name, why_unseen(name))
      local meaning = meaning_of(plan, location.rule)
      for _, primitive in ipairs(plan:primitives(location.resource)) do
        table.insert(found, { service = primitive.name, meaning = meaning, reason = reason })
      end
    end
  end
  return found
end

--- Whether a device has failed on every node that may use it, so often that it may not start there again.
---@param plan roost.pacemaker.Plan
---@param device roost.FenceDevice
---@return boolean
local function has_failed_everywhere(plan, device)
  local users = list.filter(fencers.users(plan, device.resource), nodes.is_sound)
  local spared = list.any(users, function(user)
    return not failcounts.over_threshold(plan, device.resource, user, plan.placement.lasting_failures)
  end)
  return users[1] ~= nil and not spared
end

--- Why a fencing may well fail, though Pacemaker would try it. A device's start and monitor try to reach the hardware.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@return string?
function blind_spots.fencing(plan, node)
  local failed = fencers.relied_on(plan, node, function(device)
    return has_failed_everywhere(plan, device)
  end)
  if failed[1] then
    return ("%s must be fenced by %s, which has failed wherever it could be used"):format(
      node.name,
      words.names(failed)
    )
  end
end

--- The promotion scores that are assumed are all equal, and a real agent's need not be. So for each clone and node,
--- the least change that breaks the tie for that node.
---@param plan roost.pacemaker.Plan
---@return roost.Alternative[]
function blind_spots.alternatives(plan)
  local unscored, found = agents.unscored(plan), {}
  local names = list.distinct(plan:primitives(), function(primitive)
    local is_plain = not (primitive.unique or primitive.top.parent) -- the others' scores have other names or nodes
    return unscored[primitive.name] and is_plain and primitive.name
  end)
  local hosts = list.filter(plan.nodes, function(node)
    return not node.replica
  end)
  for _, name in ipairs(names) do
    for _, favourite in ipairs(hosts) do
      table.insert(found, {
        condition = ("the agent of %s prefers %s for promotion"):format(name, favourite.name),
        events = list.map(hosts, function(node)
          local lead = node == favourite and 1 or 0
          return { attribute = "master-" .. name, node = node.name, value = tostring(agents.ASSUMED_SCORE + lead) }
        end),
      })
    end
  end
  return found
end

return blind_spots
