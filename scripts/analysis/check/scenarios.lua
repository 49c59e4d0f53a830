--- The scenarios that an `after` names, on a cluster at rest.
local fault = require("roost.fault")
local list = require("roost.list")
local services = require("roost.analysis.services")
local tree = require("roost.tree")
local words = require("roost.words")

local scenarios = {}

local MOST = 100000
local NODE_KINDS = { remote = "remote", guest = "guest", bundle = "guest" }
local IS_DETAIL = { node = true, resource = true, role = true, score = true, value = true }

---@class roost.After
---@field nodes? integer  how many fail together, at most
---@field by? string  a node attribute: the nodes with one value of it fail as one
---@field standby? integer
---@field resources? integer
---@field splits? true
---@field events? roost.Event[]

--- What an answer says of a scenario.
---@class roost.ScenarioLabel
---@field kind "none"|"node"|"remote"|"guest"|"nodes"|"standby"|"resource"|"resources"|"split"|"events"
---@field name string  no other of its kind has it
---@field nodes string[]  those that fail or go into standby, those on which resources fail, or a split's smaller side
---@field resource? string

---@class roost.NamedScenario: roost.ScenarioLabel, roost.Scenario
---@field size integer  how much goes wrong in it
---@field others? string[]  the other side of a split

--- The cluster as it is.
---@type roost.NamedScenario
scenarios.NONE = { kind = "none", name = "no failure", nodes = {}, events = {}, size = 0 }

---@param count number
local function check_count(count)
  if count > MOST then
    local text = count < 1e15 and ("%.0f"):format(count) or "countless"
    fault.raise("usage", ("that makes %s scenarios, and more than %d are not tried"):format(text, MOST))
  end
end

--- Every set of up to so many items: each alone, then in twos, and so on.
---@generic T
---@param items T[]
---@param most integer
---@return T[][]
local function sets_of(items, most)
  local count, of_size = 0.0, 1.0
  for size = 1, math.min(most, #items) do
    of_size = of_size * (#items - size + 1) / size
    count = count + of_size
  end
  check_count(count)

  local sets, last = { {} }, { 0 }
  for i, set in ipairs(sets) do -- it grows on the way
    if #set < most then
      for position = last[i] + 1, #items do
        table.insert(sets, list.join(set, { items[position] }))
        table.insert(last, position)
      end
    end
  end
  return table.move(sets, 2, #sets, 1, {})
end

--- Each scenario alone, and up to so many of them at once.
---@param singles roost.NamedScenario[]
---@param most integer
---@param kind string  of one that is made of several
---@return roost.NamedScenario[]
local function combined(singles, most, kind)
  return list.map(sets_of(singles, most), function(set)
    if not set[2] then
      return set[1]
    end
    local names, whole = {}, { kind = kind, nodes = {}, events = {}, dead = {}, size = 0 }
    for i, part in ipairs(set) do
      names[i] = part.name
      whole.size = whole.size + part.size
      list.append(whole.nodes, part.nodes)
      list.append(whole.events, part.events)
      list.append(whole.dead, part.dead or list.NONE)
    end
    whole.name = table.concat(names, " + ")
    whole.nodes = list.distinct(whole.nodes)
    return whole
  end)
end

---@param plan roost.Plan
---@param attribute string
local function check_attribute(plan, attribute)
  local known = {}
  for _, node in ipairs(plan.nodes) do
    if node.attributes[attribute] then
      return
    end
    list.append(known, list.sorted_keys(node.attributes))
  end
  fault.raise("usage", fault.unknown("node attribute", attribute, known))
end

--- The cluster nodes that are up, and lack an attribute.
---@param result roost.Result
---@param attribute string
---@return roost.Node[]
local function lacking(result, attribute)
  return list.filter(result.plan.nodes, function(node)
    return result.nodes[node].up and not result.nodes[node].kind and not node.attributes[attribute]
  end)
end

--- A node whose attribute is misspelt would fail alone, and so its site would never be lost.
---@param result roost.Result
---@param attribute string
local function check_spelling(result, attribute)
  for _, node in ipairs(lacking(result, attribute)) do
    local nearest, edits = fault.nearest(attribute, list.sorted_keys(node.attributes))
    local is_another = list.any(result.plan.nodes, function(other)
      return other.attributes[attribute] and other.attributes[nearest]
    end)
    if edits <= 1 and not is_another then
      fault.raise("usage", ('%s has the attribute "%s", where others have "%s"'):format(node.name, nearest, attribute))
    end
  end
end

--- What is assumed of the nodes that lack the attribute by which others fail together: one sentence, or none.
---@param start roost.Start
---@param attribute? string
---@return string[]
function scenarios.assumptions(start, attribute)
  local loners = attribute and lacking(start.result, attribute) or list.NONE
  if not loners[1] then
    return {}
  end
  return { ('A node without the attribute "%s" fails alone: %s.'):format(attribute, words.names(loners)) }
end

--- What fails as one: each node that is up, or all of them that have the same value of an attribute.
---@param result roost.Result
---@param attribute string?
---@return roost.NamedScenario[]
local function domains_of(result, attribute)
  local domains, by_value = {}, {}
  for _, node in ipairs(result.plan.nodes) do
    local fate, value = result.nodes[node], node.attributes[attribute]
    if fate.up and value then
      local key = value:lower()
      if not by_value[key] then
        by_value[key] = { kind = "nodes", name = attribute .. "=" .. value, nodes = {} }
        table.insert(domains, by_value[key])
      end
      table.insert(by_value[key].nodes, node.name)
    elseif fate.up then
      table.insert(domains, { kind = NODE_KINDS[fate.kind] or "node", name = node.name, nodes = { node.name } })
    end
  end
  for _, domain in ipairs(domains) do
    domain.dead = domain.nodes
    domain.size = #domain.nodes
    domain.events = list.map(domain.nodes, function(name)
      return { lose = name }
    end)
  end
  return domains
end

--- A bundle's nodes are left out, since nobody puts those in standby.
---@param result roost.Result
---@return roost.NamedScenario[]
local function standbys_of(result)
  return list.map(result.plan.nodes, function(node)
    local fate, name = result.nodes[node], node.name
    if fate.up and fate.state ~= "standby" and fate.kind ~= "bundle" then
      return { kind = "standby", name = name, nodes = { name }, events = { { standby = name } }, size = 1 }
    end
  end)
end

--- A guest's connection is left out, since to fail that is to fail the guest. A remote node whose connection
--- waits before it tries again is as good as lost until then.
---@param fate roost.Fate
---@return roost.NamedScenario?
local function resource_failure(fate)
  local primitive, node = fate.resource, fate.node
  if fate.surplus or fate.connects == "guest" then
    return nil
  elseif node and services.works(fate) and list.find(primitive.active, node) then
    return {
      kind = "resource",
      name = ("%s on %s"):format(services.label(fate), node.name),
      nodes = { node.name },
      resource = primitive.id,
      events = { { fail = primitive.id, node = node.name } },
      dead = fate.reconnects and { primitive.id },
      size = 1,
    }
  end
end

--- Each way to part the cluster nodes in two, once.
---@param result roost.Result
---@return roost.NamedScenario[]
local function splits_of(result)
  local members = list.map(result.plan.nodes, function(node)
    local fate = result.nodes[node]
    return fate.up and not fate.kind and node.name
  end)
  check_count(2 ^ (#members - 1) - 1)
  local splits = {}
  for _, side in ipairs(sets_of(members, #members // 2)) do
    if 2 * #side < #members or side[1] == members[1] then
      local others = list.filter(members, function(name)
        return not list.find(side, name)
      end)
      local name = table.concat(side, " + ") .. " | " .. table.concat(others, " + ")
      table.insert(splits, { kind = "split", name = name, nodes = side, others = others, events = {}, size = #side })
    end
  end
  return splits
end

--- Such as "standby=n1", with what happens first.
---@param event roost.Event
---@return string
local function event_in_words(event)
  if type(event) == "string" then
    return event
  end
  local fields = {}
  for _, key in ipairs(list.sorted_keys(event)) do
    local position = IS_DETAIL[key] and #fields + 1 or 1
    table.insert(fields, position, ("%s=%s"):format(key, event[key]))
  end
  return table.concat(fields, " ")
end

--- The nodes that some events take down, and do not bring back.
---@param events roost.Event[]
---@return string[]
local function dead_after(events)
  local dead = {}
  for _, event in ipairs(events) do
    if type(event) == "table" then
      list.append(dead, { event.lose or event.node_fail or event.node_down })
      dead = list.filter(dead, function(name)
        return name ~= event.node_up
      end)
    end
  end
  return list.distinct(dead)
end

--- An event that the profile would only warn of is most likely misspelt, and then nothing would be tested.
---@param start roost.Start
---@param events roost.Event[]
---@return roost.NamedScenario
local function given_events(start, events)
  local plan = start.result.plan
  local options = tree.with(start.options, { events = events })
  local _, warnings = require("roost.events").apply(plan.cluster, plan.profile, options)
  if warnings[1] then
    fault.raise("usage", warnings[1].message)
  end
  local name, dead = table.concat(list.map(events, event_in_words), ", "), dead_after(events)
  return { kind = "events", name = name, nodes = dead, dead = dead, events = events, size = #events }
end

--- Each key of `after` adds its own scenarios.
---@param start roost.Start
---@param after roost.After
---@return roost.NamedScenario[]
function scenarios.of(start, after)
  local result, found = start.result, {}
  if after.by then
    check_attribute(result.plan, after.by)
    check_spelling(result, after.by)
  end
  if after.nodes or after.by then
    list.append(found, combined(domains_of(result, after.by), after.nodes or 1, "nodes"))
  end
  if after.standby then
    list.append(found, combined(standbys_of(result), after.standby, "standby"))
  end
  if after.resources then
    list.append(found, combined(list.map(result.resources, resource_failure), after.resources, "resources"))
  end
  if after.splits then
    result.plan.profile:part("votes") -- a profile that counts none is refused
    list.append(found, splits_of(result))
  end
  if after.events then
    table.insert(found, given_events(start, after.events))
  end
  return found
end

--- The caller may add to it.
---@param scenario roost.NamedScenario
---@return roost.ScenarioLabel
function scenarios.label(scenario)
  return { kind = scenario.kind, name = scenario.name, nodes = scenario.nodes, resource = scenario.resource }
end

--- A text that only equal scenarios share.
---@param scenario roost.NamedScenario
---@return string
function scenarios.key(scenario)
  return ("%s\0%s\0%s"):format(scenario.kind, scenario.name, scenario.resource or "")
end

return scenarios
