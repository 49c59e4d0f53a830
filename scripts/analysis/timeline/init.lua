--- A run of scheduler inputs as a story: what happened before each, and what the cluster did about it.
local facts = require("roost.analysis.timeline.facts")
local list = require("roost.list")
local values = require("roost.pacemaker.values")

local timeline = {}

---@class roost.Reaction
---@field action string  a change, as in `place`, or "fence", or "blocked"
---@field resource? string
---@field from string[]
---@field to string[]
---@field role? string  afterwards

--- All that a timeline needs of one input, so that the input itself need not be kept.
---@class roost.Snapshot
---@field file string
---@field time? integer
---@field order (integer|string)[]
---@field facts roost.Fact[]
---@field reactions roost.Reaction[]
---@field family? table<string, true>  the ids that belong to the resource asked for, if this input has it

---@class roost.Moment
---@field file string
---@field time? integer
---@field happened string[]
---@field reactions roost.Reaction[]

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
        resource = primitive.unique and primitive.id or primitive.name,
        from = names_of(fate.before),
        to = names_of(fate.after),
        role = fate.role,
      }
    end
  end
  return reactions
end

local MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"

--- When it was scheduled, or else last written.
---@param root roost.Element
---@return integer?
local function time_of(root)
  local month, day, clock, year = (root["cib-last-written"] or ""):match("^%a+ (%a%a%a) +(%d+) ([%d:]+) (%d+)$")
  local position, scheduled = month and MONTHS:find(month), values.integer(root["execution-date"]) or 0
  local written = position and ("%s-%02d-%sT%sZ"):format(year, position // 3 + 1, ("0" .. day):sub(-2), clock)
  return scheduled > 0 and scheduled < 1 << 37 and scheduled
    or written and require("roost.core").parse_time(written)
    or nil
end

--- The ids of the resources that are, hold or are part of the one with an id.
---@param plan roost.pacemaker.Plan
---@param id string
---@return table<string, true>?
local function family_of(plan, id)
  local resource, family = plan.by_id[id] or plan.by_id[id .. ":0"], {}
  local named = resource
    and list.filter(plan:primitives(plan:resource(id)), function(primitive)
      return primitive.name == resource.name or resource.kind ~= "primitive"
    end)
  for _, member in ipairs(named or list.NONE) do
    while member do
      family[member.id], family[member.name], member = true, true, member.parent
    end
  end
  return resource and family
end

---@param plan roost.pacemaker.Plan
---@param resource? string  the one that the timeline is to be about
---@return roost.Snapshot
function timeline.snapshot(plan, resource)
  local root, file = plan.cluster.root, plan.cluster.name
  local snapshot =
    { file = file, time = time_of(root), facts = facts.of(plan), reactions = reactions_of(plan:outcome()) }
  snapshot.family = resource and family_of(plan, resource)
  snapshot.order = { snapshot.time or 0 }
  for i, counter in ipairs({ "admin_epoch", "epoch", "num_updates" }) do
    snapshot.order[i + 1] = values.integer(root[counter]) or 0
  end
  local number = values.integer(file:gsub("%.bz2$", ""):match("(%d+)[^%d/]*$")) -- as in pe-input-9.bz2
  snapshot.order[5], snapshot.order[6] = number or 0, file
  return snapshot
end

---@param a roost.Snapshot
---@param b roost.Snapshot
---@return integer
local function by_time(a, b)
  for i, key in ipairs(a.order) do
    if key ~= b.order[i] then
      return key > b.order[i] and 1 or -1
    end
  end
  return 0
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

--- What differs between two inputs. What only comes or goes with its resource or its node's state is no news.
---@param before roost.Fact[]?
---@param now roost.Fact[]
---@return { phrase: string, about?: table<string, true> }[]
local function news(before, now)
  local old, new, told = by_key(before or list.NONE), by_key(now), {}
  local function tell(fact, phrase)
    local was, is = old[fact.within], new[fact.within]
    local is_implied = fact.within and not (was and is and (was.value == is.value or was.about))
    told[#told + 1] = phrase and not is_implied and { phrase = phrase, about = fact.about } or nil
  end
  for _, fact in ipairs(now) do
    local was = old[fact.key]
    if new[fact.key] == fact and (before or fact.lasting) then
      tell(fact, not was and fact.appeared or was and was.value ~= fact.value and fact.changed)
    end
  end
  for _, fact in ipairs(before or list.NONE) do
    tell(fact, old[fact.key] == fact and not new[fact.key] and fact.gone)
  end
  return told
end

---@param reaction roost.Reaction
---@return string
local function key_of(reaction)
  return table.concat(
    { reaction.action, reaction.resource or "", table.unpack(list.join(reaction.from, reaction.to)) },
    " "
  )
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
---@param previous roost.Snapshot?
---@param snapshot roost.Snapshot
---@param family table<string, true>?
---@return roost.Moment?
local function moment_of(previous, snapshot, family)
  local begun, happened, is_new = {}, {}, false
  for _, reaction in ipairs(previous and previous.reactions or list.NONE) do
    begun[key_of(reaction)] = true
  end
  local reactions = list.filter(snapshot.reactions, function(reaction)
    local is_wanted = not family or family[reaction.resource]
    is_new = is_new or (is_wanted and not begun[key_of(reaction)]) or false
    return is_wanted
  end)
  for _, item in ipairs(news(previous and previous.facts, snapshot.facts)) do
    local is_wanted = not family or is_new or concerns(item.about, family)
    happened[#happened + 1] = is_wanted and not list.find(happened, item.phrase) and item.phrase or nil
  end
  if is_new or happened[1] then
    return { file = snapshot.file, time = snapshot.time, happened = happened, reactions = reactions }
  end
end

--- The inputs that change something, in order of time.
---@param snapshots roost.Snapshot[]
---@param narrowed? boolean  keep to the resource that the snapshots were taken for
---@return roost.Moment[]
function timeline.moments(snapshots, narrowed)
  local sorted, moments = list.sort(list.join(snapshots, {}), by_time), {}
  for i, snapshot in ipairs(sorted) do
    local family = narrowed and (snapshot.family or i > 1 and sorted[i - 1].family or {}) or nil
    moments[#moments + 1] = moment_of(sorted[i - 1], snapshot, family)
  end
  return moments
end

return timeline
