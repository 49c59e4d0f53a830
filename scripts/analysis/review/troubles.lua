--- The harm of an edit that shows in no action, because the cluster does not act, or cannot.
local cut_off = require("roost.analysis.cut_off")
local explain = require("roost.explain")
local list = require("roost.list")
local refusal = require("roost.analysis.refusal")
local services = require("roost.analysis.services")
local stalls_of = require("roost.analysis.stalls")
local words = require("roost.words")

local troubles = {}

---@class roost.Trouble
---@field kind "refused"|"split"|"abandoned"|"shared"|"stalled"|"blocked"|"restless"
---@field id? string
---@field reason string
---@field when? string  unless it is now

--- What ran on a node that is no longer configured is not stopped. It is forgotten, and may be started a second time.
---@param before roost.Result
---@param after roost.Result
---@return roost.Trouble[]
local function abandoned(before, after)
  local is_configured, left = {}, {}
  for _, node in ipairs(after.plan.nodes) do
    is_configured[node.name:lower()] = true
  end
  for _, fate in ipairs(before.resources) do
    for _, copy in ipairs(fate.before) do
      if not is_configured[copy.node.name:lower()] then
        left[copy.node] = left[copy.node] or {}
        table.insert(left[copy.node], fate.resource)
      end
    end
  end
  return list.map(before.plan.nodes, function(node)
    if left[node] then
      local reason = "the node is no longer configured, and nothing stops what it runs: " .. words.names(left[node])
      return { kind = "abandoned", id = node.name, reason = reason }
    end
  end)
end

---@param run roost.ReviewedRun
---@return string[]
local function all_stalls(run)
  local texts = {}
  for _, result in ipairs(run.results) do
    list.append(texts, stalls_of(result))
  end
  return list.distinct(texts)
end

---@param before roost.ReviewedRun
---@param after roost.ReviewedRun
---@return roost.Trouble[]
local function stalled(before, after)
  local known = all_stalls(before)
  return list.map(all_stalls(after), function(text)
    if not list.find(known, text) then
      return { kind = "stalled", reason = text }
    end
  end)
end

---@param fate roost.Fate
---@return boolean
local function is_wanted(fate)
  return not (fate.disabled or fate.surplus)
end

---@param fate roost.Fate
---@return boolean
local function is_blocked(fate)
  return fate.cause ~= nil
end

--- An instance that shows how a service falls short of what it would be without the edit.
---@param service roost.Service
---@param earlier? roost.Service
---@return roost.Fate?
local function witness_of(service, earlier)
  if not earlier and service.running == 0 then
    return list.first(service.fates, is_wanted)
  elseif not earlier then
    return list.first(service.fates, is_blocked)
  end
  local short = services.shortfall(service, earlier)
  if short then
    return list.first(short, is_wanted)
  elseif #list.filter(service.fates, is_blocked) > #list.filter(earlier.fates, is_blocked) then
    return list.first(service.fates, is_blocked)
  end
end

--- What does not get where it should, and is not among the stops and demotions already.
---@param before roost.Result  at rest
---@param after roost.Result
---@param caused roost.ReviewedChange[]
---@param is_held boolean
---@return roost.Trouble[]
local function blocked(before, after, caused, is_held)
  local _, earlier = services.of(before)
  local is_told = {}
  for _, change in ipairs(caused) do
    if change.service and (change.change == "stop" or change.change == "demote") then
      is_told[change.service] = true
    end
  end
  return list.map(services.of(after), function(service)
    local fate = not is_told[service.name] and witness_of(service, earlier[service.name])
    if fate and not (is_held and fate.unmanaged) then
      return { kind = "blocked", id = services.label(fate), reason = explain.reason(after, fate.resource) }
    end
  end)
end

---@param part roost.Reviewer
---@param before roost.ReviewedRun
---@param after roost.ReviewedRun
---@param caused roost.ReviewedChange[]
---@param is_held boolean  there is maintenance, so what is not managed is judged when that has ended
---@return roost.Trouble[]
function troubles.all(part, before, after, caused, is_held)
  local found, refused = {}, refusal(after.results[1].plan)
  if refused then
    table.insert(found, { kind = "refused", reason = refused })
  end
  local standstill = part.standstill and part.standstill(after.results[1].plan)
  if standstill and not part.standstill(before.results[1].plan) then
    table.insert(found, { kind = "blocked", reason = standstill })
  end
  local other_side = cut_off(after.results[1])
  if other_side and other_side.is_harmful then
    table.insert(found, { kind = "split", reason = other_side.text })
  end
  list.append(found, abandoned(before.results[1], after.results[1]))
  list.append(found, stalled(before, after))
  list.append(found, blocked(before.results[#before.results], after.results[#after.results], caused, is_held))
  if not after.settled and (before.settled or caused[1]) then
    local reason = ("the cluster is still changing after %d transitions"):format(#after.results)
    table.insert(found, { kind = "restless", reason = reason })
  end
  return found
end

return troubles
