--- Puts into words how full the nodes were when a resource had its turn, as `plan.choices` has recorded it.
local list = require("roost.list")
local outermost = require("roost.resource").outermost
local words = require("roost.words")

local capacity = {}

---@class roost.Shortage
---@field lacks { node: roost.Node, name: string, amount: integer }[]
---@field needs string  "cpu=4 and memory=8"
---@field is_joint boolean  those are also the needs of what must run with it
---@field room string  "n1 has cpu=2 left after vm1 and vm2"

--- The primitives that a node had been given before a turn, the highest priorities first.
---@param plan roost.Plan
---@param node roost.Node
---@param turn integer
---@return roost.Resource[]
local function occupants(plan, node, turn)
  return list.sort(plan.choices:occupants(node, turn), function(a, b)
    local lead = (outermost(b).priority or 0) - (outermost(a).priority or 0)
    return lead ~= 0 and lead or (a.id > b.id and 1 or 0)
  end)
end

--- "n1 has cpu=2 left after vm1 and vm2"
---@param plan roost.Plan
---@param node roost.Node
---@param name string
---@param resource roost.Resource
---@param turn integer
---@return string
local function room_on(plan, node, name, resource, turn)
  local users = list.distinct(occupants(plan, node, turn), function(occupant)
    local priority = outermost(occupant).priority or 0
    if (occupant.needs[name] or 0) <= 0 then
      return nil
    elseif priority > (outermost(resource).priority or 0) then
      return ("%s with priority=%d"):format(occupant.name, priority)
    end
    return occupant.name
  end)
  if not users[1] then
    return ("%s has only %s=%d"):format(node.name, name, node.capacity[name])
  end
  local left = plan.choices:fill(node, turn).left[name]
  return ("%s has %s=%d left after %s"):format(node.name, name, left, words.list(users, 4))
end

--- "n1 and n2 have no gpu, only cpu". Nodes share a phrase only if all of it is true of each.
---@param lacks { node: roost.Node, name: string }[]
---@return string?
local function not_offered(lacks)
  local nodes, missing = {}, {}
  for _, lack in ipairs(lacks) do
    if not lack.node.capacity[lack.name] then
      table.insert(nodes, lack.node)
      missing[lack.node] = missing[lack.node] or {}
      table.insert(missing[lack.node], lack.name)
    end
  end
  if not nodes[1] then
    return nil
  end
  local texts, alike = {}, {}
  for _, node in ipairs(list.distinct(nodes)) do
    local text = words.join(", only ", words.list(missing[node]), words.list(list.sorted_keys(node.capacity)))
    table.insert(texts, text)
    alike[text] = alike[text] or {}
    table.insert(alike[text], node)
  end
  local phrases = list.map(list.distinct(texts), function(text)
    return ("%s %s no %s"):format(words.names(alike[text]), alike[text][2] and "have" or "has", text)
  end)
  return table.concat(phrases, ", and ")
end

--- What some nodes lacked. The cause has the kind "capacity", and the needs as its `detail`.
--- Nothing if the profile has not recorded the resource's turn.
---@param plan roost.Plan
---@param cause table
---@param nodes roost.Node[]
---@return roost.Shortage?
function capacity.shortage(plan, cause, nodes)
  local resource, needs = cause.resource, cause.detail
  local turn = cause.turn or resource and resource.choice and resource.choice.turn
  if not turn or type(needs) ~= "table" then
    return nil
  end
  local lacks, wanted, rooms = {}, {}, {}
  for _, node in ipairs(nodes) do
    local left = plan.choices:fill(node, turn).left
    for _, name in ipairs(list.sorted_keys(needs)) do
      local amount = needs[name] - (left[name] or 0)
      if amount > 0 then
        table.insert(lacks, { node = node, name = name, amount = amount })
        table.insert(wanted, name .. "=" .. needs[name])
        if node.capacity[name] then
          table.insert(rooms, room_on(plan, node, name, resource, turn))
        end
      end
    end
  end
  local room = words.join(", and ", not_offered(lacks), words.list(rooms, 4))
  local is_joint = list.any(lacks, function(lack)
    return needs[lack.name] ~= resource.needs[lack.name]
  end)
  local text = words.join(" ", words.list(list.distinct(wanted)), is_joint and "together with what must run with it")
  return { lacks = lacks, needs = text, is_joint = is_joint, room = room }
end

return capacity
