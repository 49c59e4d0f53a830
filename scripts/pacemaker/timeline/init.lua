--- The part `timeline`. A run of scheduler inputs as a story: what happened before each, and what the
--- cluster did about it.
local Store = require("roost.pacemaker.timeline.store")
local age = require("roost.cib.age")
local facts = require("roost.pacemaker.timeline.facts")
local list = require("roost.list")
local services = require("roost.analysis.services")

local timeline = {}

---@class roost.pacemaker.Snapshot: roost.Snapshot
---@field file string
---@field time? integer
---@field order roost.Age
---@field stores { facts: roost.Store, reactions: roost.Store }  which all the snapshots of a run share
---@field facts integer[]  in their store
---@field reactions integer[]  likewise
---@field family? table<string, true>  the ids that belong to the resource asked for, if this input has it

---@param copies roost.pacemaker.Copy[]
---@return string[]
local function names_of(copies)
  local names = {}
  for i, copy in ipairs(copies) do
    names[i] = copy.node.name
  end
  return names
end

---@param result roost.pacemaker.Result
---@return roost.Reaction[]
local function reactions_of(result)
  local reactions = {}
  for i, fence in ipairs(result.fenced) do
    reactions[i] = { action = "fence", from = { fence.node.name }, to = {} }
  end
  for _, fate in ipairs(result.resources) do
    local primitive = fate.resource
    if fate.change or (fate.cause and primitive.placement.managed) then
      reactions[#reactions + 1] = {
        action = fate.change or "blocked",
        resource = services.label(fate),
        from = names_of(fate.before),
        to = names_of(fate.after),
        role = fate.role,
      }
    end
  end
  return reactions
end

--- The ids of the resources that are, hold or are part of the one with an id.
---@param plan roost.pacemaker.Plan
---@param id string
---@return table<string, true>?
local function family_of(plan, id)
  local resource = plan:find(id)
  if not resource then
    return nil
  end
  local family = {}
  for _, primitive in ipairs(plan:primitives(plan:resource(id))) do
    if resource.kind ~= "primitive" or primitive.name == resource.name then
      local member = primitive ---@type roost.Resource?
      while member do
        family[member.id] = true
        family[member.name] = true
        member = member.parent
      end
    end
  end
  return family
end

---@param reaction roost.Reaction
---@return string
local function key_of(reaction)
  local nodes = table.concat(list.join(reaction.from, reaction.to), " ")
  return ("%s %s %s"):format(reaction.action, reaction.resource or "", nodes)
end

---@param fact roost.Fact
---@return string
local function key_and_value_of(fact)
  return fact.key .. " " .. tostring(fact.value)
end

--- Inputs come in any order, so all their snapshots are kept. But what these have in common is kept only once.
---@param plan roost.pacemaker.Plan
---@param resource? string  the one that the timeline is to be about
---@param other? roost.pacemaker.Snapshot  of the same run
---@return roost.pacemaker.Snapshot
function timeline.snapshot(plan, resource, other)
  local cluster, family = plan.cluster, resource and family_of(plan, resource)
  local result = plan:outcome()
  local stores = other and other.stores or { facts = Store.new(key_and_value_of), reactions = Store.new(key_of) }
  return {
    file = cluster.name,
    time = age.time(cluster.root),
    order = age.of_input(cluster.root, cluster.name),
    stores = stores,
    facts = stores.facts:put(facts.of(plan)),
    reactions = stores.reactions:put(reactions_of(result)),
    unverified = result.unverified,
    family = family,
    has_resource = family ~= nil,
  }
end

---@param snapshot roost.pacemaker.Snapshot
---@param part "facts"|"reactions"
---@return table[]
local function stored(snapshot, part)
  return snapshot.stores[part]:get(snapshot[part])
end

---@param a roost.pacemaker.Snapshot
---@param b roost.pacemaker.Snapshot
---@return integer
local function by_time(a, b)
  return age.compare(a.order, b.order)
end

---@param all roost.Fact[]
---@return table<string, roost.Fact>
local function by_key(all)
  local index = {}
  for _, fact in ipairs(all) do
    index[fact.key] = index[fact.key] or fact
  end
  return index
end

--- What differs between two inputs. A fact is left out if its resource came or went too, or its node changed state.
---@param before roost.Fact[]?
---@param now roost.Fact[]
---@return { phrase: string, about?: table<string, true> }[]
local function news(before, now)
  local old, new, told = by_key(before or list.NONE), by_key(now), {}

  local function is_implied(fact)
    if not fact.within then
      return false
    end
    local was, is = old[fact.within], new[fact.within]
    if not (was and is) then
      return true
    end
    local is_of_node = not was.about
    return is_of_node and was.value ~= is.value
  end

  local function tell(fact, phrase)
    if phrase and not is_implied(fact) then
      table.insert(told, { phrase = phrase, about = fact.about })
    end
  end

  for _, fact in ipairs(now) do
    local was = old[fact.key]
    if new[fact.key] == fact and (before or fact.lasting) then
      if not was then
        tell(fact, fact.appeared)
      elseif was.value ~= fact.value then
        tell(fact, fact.changed)
      end
    end
  end
  for _, fact in ipairs(before or list.NONE) do
    if old[fact.key] == fact and not new[fact.key] then
      tell(fact, fact.gone)
    end
  end
  return told
end

---@param about table<string, true>?
---@param family table<string, true>
---@return boolean
local function concerns(about, family)
  for id in pairs(about or list.NONE) do
    if family[id] then
      return true
    end
  end
  return false
end

--- Nothing if there is no news, and the cluster only goes on with what it had begun.
---@param previous roost.pacemaker.Snapshot?
---@param snapshot roost.pacemaker.Snapshot
---@param family table<string, true>?
---@return roost.Moment?
local function moment_of(previous, snapshot, family)
  local begun = {}
  if previous then
    for _, reaction in ipairs(stored(previous, "reactions")) do
      begun[key_of(reaction)] = true
    end
  end
  local reactions = list.filter(stored(snapshot, "reactions"), function(reaction)
    return not family or family[reaction.resource]
  end)
  local is_new = list.any(reactions, function(reaction)
    return not begun[key_of(reaction)]
  end)
  local before = previous and stored(previous, "facts")
  local happened = list.distinct(news(before, stored(snapshot, "facts")), function(item)
    if not family or is_new or concerns(item.about, family) then
      return item.phrase
    end
  end)
  if is_new or happened[1] then
    return { file = snapshot.file, time = snapshot.time, happened = happened, reactions = reactions }
  end
end

--- The inputs that change something, in order of time.
---@param snapshots roost.pacemaker.Snapshot[]
---@param narrowed? boolean  keep to the resource that the snapshots were taken for
---@return roost.Moment[]
function timeline.moments(snapshots, narrowed)
  local sorted, moments = list.sort(list.join(snapshots, {}), by_time), {}
  for i, snapshot in ipairs(sorted) do
    local previous, family = sorted[i - 1], nil
    if narrowed then
      local earlier = previous and previous.family -- for the input that removes the resource
      family = snapshot.family or earlier or {}
    end
    local moment = moment_of(previous, snapshot, family)
    if moment then
      table.insert(moments, moment)
    end
  end
  return moments
end

--- The readable input of a file's series that has the nearest lower number.
---@param file string
---@param snapshots roost.pacemaker.Snapshot[]
---@return roost.pacemaker.Snapshot?
local function predecessor_of(file, snapshots)
  local series, number = age.numbering(file)
  local nearest, highest = nil, -1
  for _, snapshot in ipairs(snapshots) do
    local other_series, other = age.numbering(snapshot.file)
    if number and other and other_series == series and other < number and other > highest then
      nearest, highest = snapshot, other
    end
  end
  return nearest
end

--- A damaged input has no time, so only its name can tell where it belongs.
---@param damaged roost.Damage[]
---@param snapshots roost.pacemaker.Snapshot[]
---@param moments roost.Moment[]
---@return roost.Gap[]
function timeline.gaps(damaged, snapshots, moments)
  local by_file = {}
  for _, snapshot in ipairs(snapshots) do
    by_file[snapshot.file] = snapshot
  end
  return list.map(damaged, function(damage)
    local gap, predecessor = { file = damage.file, problem = damage.problem }, predecessor_of(damage.file, snapshots)
    if predecessor then
      gap.position = #list.filter(moments, function(moment)
        return by_time(by_file[moment.file], predecessor) <= 0
      end)
    end
    return gap
  end)
end

return timeline
