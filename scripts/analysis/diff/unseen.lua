--- How two sides can differ though everything ends up in the same place: in what their inputs cannot show, and in
--- what shows only when something fails.
local given_up = require("roost.analysis.review.given_up")
local list = require("roost.list")
local tree = require("roost.tree")
local unwatched = require("roost.analysis.unwatched")

local unseen = {}

---@class roost.Uncomparable
---@field resource string  the service
---@field reason string
---@field side? "from"|"to"  none if both have that reason

--- Why the fate of a service hangs on what the input cannot show, if it does.
---@param run roost.Start
---@param name string
---@return string?
local function blind_spot(run, name)
  if not run.services[name] then
    return nil
  end
  for _, fate in ipairs(run.services[name].fates) do
    if run.blind[fate.resource.id] then
      return run.blind[fate.resource.id]
    end
  end
end

---@param run roost.Start
---@return roost.BlindPreference[]
local function blind_preferences(run)
  local plan = run.first.plan
  local blind_spots = plan.profile:find("blind_spots") ---@type roost.BlindSpots?
  if not (blind_spots and blind_spots.preferences) then
    return list.NONE
  end
  return blind_spots.preferences(run.input, plan)
end

--- By service, the reason of a preference that the other side does not have.
---@param preferences roost.BlindPreference[]
---@param others roost.BlindPreference[]
---@return table<string, string>
local function unshared(preferences, others)
  local is_shared, reasons = {}, {}
  for _, other in ipairs(others) do
    is_shared[other.service .. " " .. other.meaning] = true
  end
  for _, preference in ipairs(preferences) do
    if not is_shared[preference.service .. " " .. preference.meaning] then
      reasons[preference.service] = reasons[preference.service] or preference.reason
    end
  end
  return reasons
end

--- The services of which it means nothing that they end up alike.
---@param from roost.Start
---@param to roost.Start
---@return roost.Uncomparable[]
function unseen.untested(from, to)
  local found = {}
  local function add(name, reason, side)
    if reason then
      table.insert(found, { resource = name, reason = reason, side = side })
    end
  end
  local had, has = blind_preferences(from), blind_preferences(to)
  local dropped, added = unshared(had, has), unshared(has, had)
  for _, name in ipairs(list.distinct(list.join(from.names, to.names))) do
    local earlier, later = blind_spot(from, name) or dropped[name], blind_spot(to, name) or added[name]
    if earlier == later then
      add(name, earlier)
    else
      add(name, earlier, "from")
      add(name, later, "to")
    end
  end
  local is_known = tree.with(from.services) ---@type table<string, any>
  for _, discarded in ipairs(from.discarded) do
    is_known[discarded.name] = true
  end
  for _, discarded in ipairs(to.discarded) do
    if not is_known[discarded.name] then
      add(discarded.name, discarded.reason, "to")
    end
  end
  return found
end

--- The safeguards that one side lacks and the other has.
---@param side "from"|"to"
---@param plan roost.Plan  of that side
---@param other roost.Plan
---@return { side: "from"|"to", reason: string }[]
local function weakenings_of(side, plan, other)
  local part = plan.profile:find("review") ---@type roost.Reviewer?
  if not (part and part.weakenings and other.profile:find("review") == part) then
    return list.NONE
  end
  local found = list.map(part.weakenings(other, plan), function(weakening)
    return { side = side, reason = "this side " .. weakening }
  end)
  local standstill = part.standstill and part.standstill(plan)
  if standstill and not part.standstill(other) then
    table.insert(found, { side = side, reason = standstill })
  end
  return found
end

---@param from roost.Plan
---@param to roost.Plan
---@return { side: "from"|"to", reason: string }[]
function unseen.weakenings(from, to)
  return list.join(weakenings_of("from", from, to), weakenings_of("to", to, from))
end

--- What a shutdown lock holds on one side, and the other side disables or lacks.
---@param from roost.Result  at rest
---@param to roost.Result
---@return { side: "from"|"to", reason: string }[]
function unseen.given_up(from, to)
  local function on(side, losses)
    return list.map(losses, function(lost)
      return { side = side, reason = ("this side gives up %s: %s"):format(lost.id, lost.reason) }
    end)
  end
  return list.join(on("from", given_up(to, from)), on("to", given_up(from, to)))
end

--- The failures that only one side would not react to. That may well be meant, and so it is only told.
---@param from roost.Result  at rest
---@param to roost.Result
---@return { side: "from"|"to", reason: string }[]
function unseen.unwatched(from, to)
  local function on(side, phrases)
    return list.map(phrases, function(phrase)
      return { side = side, reason = "this side " .. phrase }
    end)
  end
  return list.join(on("from", unwatched(to, from)), on("to", unwatched(from, to)))
end

--- What the inputs of two sides cannot show, in sentences.
---@param from roost.Start
---@param to roost.Start
---@return string[]
function unseen.unshown(from, to)
  return list.map({ from.input, to.input }, function(plan)
    local part = plan.profile:find("review") ---@type roost.Reviewer?
    local unshown = part and part.unshown and part.unshown(plan.cluster)
    return unshown and unshown.note
  end)
end

return unseen
