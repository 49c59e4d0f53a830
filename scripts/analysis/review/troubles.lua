--- The harm of an edit that shows in no action, because the cluster does not act, or cannot.
local cut_off = require("roost.analysis.cut_off")
local explain = require("roost.explain")
local given_up = require("roost.analysis.review.given_up")
local list = require("roost.list")
local refusal = require("roost.analysis.refusal")
local services = require("roost.analysis.services")
local stalls_of = require("roost.analysis.stalls")
local without_number = require("roost.resource").without_number
local words = require("roost.words")

local troubles = {}

---@class roost.Trouble
---@field kind "refused"|"split"|"abandoned"|"shared"|"stalled"|"blocked"|"stopped"|"restless"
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

--- The services, and the ids, that are among the stops and demotions already.
---@param caused roost.ReviewedChange[]
---@return table<string, true>
local function taken_down(caused)
  local is_told = {}
  for _, change in ipairs(caused) do
    if change.change == "stop" or change.change == "demote" then
      is_told[change.service or change.id] = true
      is_told[change.id] = true
    end
  end
  return is_told
end

--- What does not get where it should.
---@param before roost.Result  at rest
---@param after roost.Result
---@param is_told table<string, true>
---@param is_held boolean
---@return roost.Trouble[]
local function blocked(before, after, is_told, is_held)
  local _, earlier = services.of(before)
  return list.map(services.of(after), function(service)
    local fate = not is_told[service.name] and witness_of(service, earlier[service.name])
    if fate and not (is_held and fate.unmanaged) then
      return { kind = "blocked", id = services.label(fate), reason = explain.reason(after, fate.resource) }
    end
  end)
end

---@param fate roost.Fate
---@param node roost.Node
---@return string
local function place_of(fate, node)
  return without_number(fate.resource.id) .. " " .. node.name
end

--- What is no longer configured but is left running, by `place_of`. It need not count for the service that it was.
---@param result roost.Result
---@return table<string, true>
local function left_running(result)
  local is_left = {}
  for _, fate in ipairs(result.resources) do
    for _, copy in ipairs(fate.surplus and fate.after or list.NONE) do
      is_left[place_of(fate, copy.node)] = true
    end
  end
  return is_left
end

--- Why a service runs less than it would without the edit, if that is what the edit asks for.
---@param after roost.Result
---@param service? roost.Service
---@param earlier roost.Service
---@return string?
local function why_unwanted(after, service, earlier)
  if (service and service.running or 0) >= earlier.running then
    return nil
  elseif not service or service.wanted == 0 then
    return "it is no longer configured"
  elseif witness_of(service, earlier) then
    return nil -- it is blocked
  end
  local disabled = list.first(service.fates, function(fate)
    return fate.disabled
  end)
  return disabled and explain.reason(after, disabled.resource) or "fewer instances are configured"
end

--- What the edit removes or disables while it is down for a moment, as in a restart. That takes no stop.
---@param before roost.Result  at rest
---@param after roost.Result
---@param is_told table<string, true>
---@return roost.Trouble[]
local function stopped(before, after, is_told)
  local _, later = services.of(after)
  local is_left = left_running(after)
  return list.map(services.of(before), function(earlier)
    local runs_on = list.all(earlier.fates, function(fate)
      return not fate.node or is_left[place_of(fate, fate.node)]
    end)
    local has_stop = list.any(earlier.fates, function(fate)
      return is_told[earlier.name] or is_told[fate.resource.id]
    end)
    local why = not (has_stop or runs_on) and why_unwanted(after, later[earlier.name], earlier)
    if why then
      local hosts = list.distinct(earlier.instances, function(instance)
        return instance.host
      end)
      local reason = ("without the edit it would run on %s; %s"):format(words.list(hosts), why)
      return { kind = "stopped", id = earlier.name, reason = reason }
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
  local without, with, is_told = before.results[#before.results], after.results[#after.results], taken_down(caused)
  list.append(found, blocked(without, with, is_told, is_held))
  list.append(found, stopped(without, with, is_told))
  for _, lost in ipairs(given_up(without, with)) do
    if not is_told[lost.id] then
      table.insert(found, { kind = "stopped", id = lost.id, reason = lost.reason })
    end
  end
  if not after.settled and (before.settled or caused[1]) then
    local reason = ("the cluster is still changing after %d transitions"):format(#after.results)
    table.insert(found, { kind = "restless", reason = reason })
  end
  return found
end

return troubles
