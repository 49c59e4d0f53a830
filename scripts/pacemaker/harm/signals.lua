--- The node attributes by which agents tell the cluster to leave a node: connectivity, health and promotion scores.
local agents = require("roost.pacemaker.agents")
local list = require("roost.list")
local promotion_scores = require("roost.pacemaker.promotion_scores")
local services = require("roost.analysis.services")
local tree = require("roost.tree")
local values = require("roost.cib.values")
local words = require("roost.words")

local signals = {}

---@class roost.Signal
---@field attribute string
---@field good string
---@field bad string
---@field nodes string[]  that have it, or would
---@field readers? roost.Element[]  for connectivity, the locations that read it
---@field clone? roost.pacemaker.Resource  for a promotion score

local USUAL_NAMES = { "^pingd$", "^ethmonitor%-", "^db2ethmon%-", "^ifspeed$" }

---@param name string
---@param patterns string[]
---@return boolean
local function matches(name, patterns)
  return list.any(patterns, function(pattern)
    return name:find(pattern)
  end)
end

--- The node attributes that a location's rules read.
---@param location roost.Element
---@return string[]
local function read_by(location)
  local names = {}
  tree.walk(location, function(element)
    list.append(names, { element.attribute or element["score-attribute"] })
  end)
  return names
end

--- The locations, by each node attribute that they read.
---@param plan roost.pacemaker.Plan
---@return table<string, roost.Element[]>
local function readers_of(plan)
  local readers = {}
  for _, location in ipairs(tree.children(tree.child(plan.config.element, "constraints"), "rsc_location")) do
    for _, name in ipairs(read_by(location)) do
      readers[name] = readers[name] or {}
      table.insert(readers[name], location)
    end
  end
  return readers
end

--- The transient attributes of all nodes.
---@param plan roost.pacemaker.Plan
---@return roost.Element[]
local function transient_nvpairs(plan)
  local nvpairs = {}
  for _, node in ipairs(plan.nodes) do
    tree.walk(tree.child(node.status.state, "transient_attributes") or list.NONE, function(element)
      if element.name then
        table.insert(nvpairs, element)
      end
    end)
  end
  return nvpairs
end

--- By name, the numbers that nodes have as transient attributes.
---@param plan roost.pacemaker.Plan
---@return table<string, integer[]>
local function reported_numbers(plan)
  local numbers = {}
  for _, nvpair in ipairs(transient_nvpairs(plan)) do
    if (nvpair.value or ""):find("^%d+$") then
      numbers[nvpair.name] = numbers[nvpair.name] or {}
      table.insert(numbers[nvpair.name], values.integer(nvpair.value))
    end
  end
  return numbers
end

---@param plan roost.pacemaker.Plan
---@return string[]
local function node_names(plan)
  return list.map(plan.nodes, function(node)
    return not node.replica and node.name
  end)
end

--- What a location reads is connectivity if a known agent sets it, or if several nodes report it as a number.
---@param plan roost.pacemaker.Plan
---@return roost.Signal[]
local function connectivity(plan)
  local readers, numbers, when_well = readers_of(plan), reported_numbers(plan), {}
  for _, primitive in ipairs(plan:primitives()) do
    local attribute = agents.attribute(plan, primitive)
    if attribute and not attribute.stopped then
      when_well[attribute.name] = attribute.running
    end
  end
  return list.map(list.sorted_keys(readers), function(name)
    local reported = numbers[name] or list.NONE
    if when_well[name] or matches(name, USUAL_NAMES) or reported[2] then
      local highest = math.max(0, table.unpack(reported))
      local good = highest > 0 and tostring(highest) or when_well[name] or "1"
      return {
        attribute = name,
        good = good,
        bad = "0",
        nodes = node_names(plan),
        readers = list.distinct(readers[name]),
      }
    end
  end)
end

--- Under the other strategies a sick node is banned, which no preference outweighs.
---@param plan roost.pacemaker.Plan
---@return boolean
local function weighs_health(plan)
  local strategy = plan.config.options.health_strategy
  return strategy == "progressive" or strategy == "custom"
end

---@param plan roost.pacemaker.Plan
---@return roost.Signal[]
local function health(plan)
  if not weighs_health(plan) then
    return {}
  end
  local is_found = {}
  for _, node in ipairs(plan.nodes) do
    for name in pairs(node.attributes) do
      is_found[name] = name:find("^#health")
    end
  end
  return list.map(list.sorted_keys(is_found), function(name)
    return { attribute = name, good = "green", bad = "red", nodes = node_names(plan) }
  end)
end

--- An agent's scores are taken to stay in the range that they have now. If all are alike, it may give a tenth.
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
---@return roost.Signal[]
local function promotion(plan, clone)
  local found = {}
  for _, node in ipairs(plan.nodes) do
    for _, each in ipairs(promotion_scores.on(plan, clone, node)) do
      if each.score >= 0 then
        found[each.attribute] = found[each.attribute] or { nodes = {}, scores = {} }
        table.insert(found[each.attribute].nodes, each.node)
        table.insert(found[each.attribute].scores, each.score)
      end
    end
  end
  return list.map(list.sorted_keys(found), function(name)
    local high, low = math.max(table.unpack(found[name].scores)), math.min(table.unpack(found[name].scores))
    if low == high then
      low = high // 10
    end
    return { attribute = name, good = tostring(high), bad = tostring(low), nodes = found[name].nodes, clone = clone }
  end)
end

---@param plan roost.pacemaker.Plan
---@return roost.Signal[]
function signals.of(plan)
  local found = list.join(connectivity(plan), health(plan))
  local clones = list.distinct(plan:primitives(), services.clone_of) --[[@as roost.pacemaker.Resource[] ]]
  for _, clone in ipairs(clones) do
    if clone.definition.promotable then
      list.append(found, promotion(plan, clone))
    end
  end
  return found
end

--- Whether a cluster can come to have a signal of connectivity or health, whatever its agents set from now on.
---@param plan roost.pacemaker.Plan
---@return boolean
function signals.can_arise(plan)
  return weighs_health(plan)
    or list.any(list.sorted_keys(readers_of(plan)), function(name)
      return name ~= "#uname"
    end)
end

--- The first attribute that a location reads and that an agent reports, if there is one.
---@param plan roost.pacemaker.Plan
---@param location roost.Element
---@return string?
function signals.reported_to(plan, location)
  return list.first(read_by(location), function(name)
    local is_transient = list.any(transient_nvpairs(plan), function(nvpair)
      return nvpair.name == name
    end)
    local has_agent = list.any(plan:primitives(), function(primitive)
      return matches(name, agents.name_patterns(plan, primitive))
    end)
    return is_transient or has_agent or matches(name, USUAL_NAMES) or name:find("^#health")
  end)
end

--- The events after which a signal is bad on some nodes, and good on all the others.
---@param plan roost.pacemaker.Plan
---@param signal roost.Signal
---@param troubled string[]
---@return roost.Event[]
function signals.trouble(plan, signal, troubled)
  return list.map(list.distinct(list.join(signal.nodes, troubled)), function(name)
    local value = list.find(troubled, name) and signal.bad or signal.good
    if plan:node(name).attributes[signal.attribute] ~= value then
      return { attribute = signal.attribute, node = name, value = value }
    end
  end)
end

--- Such as "pingd (read by near-gateway)".
---@param signal roost.Signal
---@return string
function signals.cited(signal)
  if not signal.readers then
    return signal.attribute
  end
  local ids = list.map(signal.readers, function(location)
    return location.id
  end)
  return ("%s (read by %s)"):format(signal.attribute, words.list(ids))
end

return signals
