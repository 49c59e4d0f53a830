--- What the histories say beyond where each resource runs. Scores seldom need it, so it is loaded when asked for.
local list = require("roost.list")

local history_facts = {}

--- The positions of the quiet histories whose one entry is a failure record all the same.
---@param listing roost.Listing
---@return integer[]
function history_facts.quiet_failures(listing)
  local found = {}
  for _, i in ipairs(listing.compact and listing.compact:leading_with("id", "_last_failure_0") or list.NONE) do
    if listing.quiet[i] and not listing.elements[i] then
      table.insert(found, i)
    end
  end
  for _, i in ipairs(list.sorted_keys(listing.elements)) do
    if listing.quiet[i] and (listing.elements[i][1].id or ""):find("_last_failure_0$") then
      table.insert(found, i)
    end
  end
  return found
end

--- The agent that a primitive or a history names, as text to compare.
---@param element roost.Element
---@return string
function history_facts.agent_of(element)
  return (element.class or "\0") .. ":" .. (element.provider or "\0") .. ":" .. (element.type or "\0")
end

local AGENT_SHAPE = { "class", "provider", "type" }

--- The agent of each history. Only the first of each kind is unpacked.
---@param listing roost.Listing
---@return string[]
function history_facts.agents(listing)
  if listing.agents then
    return listing.agents
  end
  local agents = {} ---@type any[]
  if listing.base then
    agents = list.join(history_facts.agents(listing.base), list.NONE)
    for i, element in pairs(listing.elements) do
      agents[i] = history_facts.agent_of(element)
    end
  elseif listing.compact then
    agents = listing.compact:shapes(AGENT_SHAPE, {}) --[[@as any[] ]]
    for i = 1, #agents do
      agents[i] = agents[i] == i and history_facts.agent_of(listing.compact:child(i)) or agents[agents[i]]
    end
  end
  listing.agents = agents
  return agents
end

--- Where the resource's latest run on the node begins among its entries, and where the last completed stop is, or 0.
---@param entries roost.Entry[]
---@return integer first
---@return integer last_stop
function history_facts.since_start(entries)
  local started, role_changed, found, last_stop = nil, nil, nil, 0
  for i = 1, #entries do
    local entry = entries[i]
    local action = entry.action
    if action == "stop" and entry.status == 0 then
      last_stop = i
    elseif action == "start" or action == "migrate_from" then
      started = i
    elseif action == "promote" or action == "demote" then
      role_changed = i
    elseif action == "monitor" and (entry.result == 0 or entry.result == 8) and (found or 0) <= last_stop then
      found = i
    end
  end
  return started or role_changed or found or 1, last_stop
end

return history_facts
