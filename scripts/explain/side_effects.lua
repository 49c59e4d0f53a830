--- What else a change does: how a cluster ends up with it, against how it ends up without.
local list = require("roost.list")
local words = require("roost.words")

local side_effects = {}

--- The gravest first.
local ORDER = { "fence", "stop", "demote", "promote", "move", "restart", "start" }

---@class roost.SideEffect
---@field change "fence"|"stop"|"demote"|"promote"|"move"|"restart"|"start"
---@field resource? string  the service, unless a node is fenced
---@field node string  where it happens, or where the service moves to
---@field from? string  where it moves from

--- For each service, the nodes on which it is active, is promoted and is restarted.
---@alias roost.NodesByService table<string, { active: string[], promoted: string[], restarted: string[] }>

---@param results roost.Result[]  one transition after another
---@return roost.NodesByService
---@return string[] names  in the order of the resources
local function presence_in(results)
  local presence, names = {}, {}
  for i, result in ipairs(results) do
    for _, fate in ipairs(result.resources) do
      local name = fate.service
      if name and not presence[name] then
        presence[name] = { active = {}, promoted = {}, restarted = {} }
        table.insert(names, name)
      end
      if name and fate.node then
        local node = (result.nodes[fate.node].host or fate.node).name
        if fate.change == "restart" or fate.change == "recover" then
          table.insert(presence[name].restarted, node)
        end
        if i == #results then
          table.insert(presence[name].active, node)
        end
        if i == #results and fate.role == "Promoted" then
          table.insert(presence[name].promoted, node)
        end
      end
    end
  end
  return presence, names
end

---@param results roost.Result[]
---@return string[]
local function fenced_in(results)
  local names = {}
  for _, result in ipairs(results) do
    for _, fencing in ipairs(result.fenced) do
      table.insert(names, fencing.node.name)
    end
  end
  return list.distinct(names)
end

--- Each of the others takes away one of the names.
---@param names string[]
---@param others string[]
---@return string[]
local function minus(names, others)
  local rest = list.join(names, list.NONE)
  for _, other in ipairs(others) do
    local position = list.find(rest, other)
    if position then
      table.remove(rest, position)
    end
  end
  return rest
end

local NOWHERE = { active = list.NONE, promoted = list.NONE, restarted = list.NONE }

--- What differs between two runs of a cluster, each given as its transitions.
---@param without roost.Result[]
---@param with roost.Result[]
---@return roost.SideEffect[]
function side_effects.between(without, with)
  local effects = {}
  local function add(change, name, nodes)
    for _, node in ipairs(nodes) do
      table.insert(effects, { change = change, resource = name, node = node })
    end
  end

  add("fence", nil, minus(fenced_in(with), fenced_in(without)))
  local before, old_names = presence_in(without)
  local after, new_names = presence_in(with)
  for _, name in ipairs(list.distinct(list.join(old_names, new_names))) do
    local was, is = before[name] or NOWHERE, after[name] or NOWHERE
    local left, entered = minus(was.active, is.active), minus(is.active, was.active)
    while left[1] and entered[1] do
      table.insert(
        effects,
        { change = "move", resource = name, from = table.remove(left, 1), node = table.remove(entered, 1) }
      )
    end
    add("stop", name, left)
    add("start", name, entered)
    add("demote", name, minus(was.promoted, is.promoted))
    add("promote", name, minus(is.promoted, was.promoted))
    add("restart", name, minus(list.distinct(is.restarted), was.restarted))
  end
  return list.sort(effects, function(a, b)
    return list.find(ORDER, a.change) - list.find(ORDER, b.change)
  end)
end

--- Such as "demotes db on n1; moves ip and web from n1 to n2". Nothing if there are none.
---@param effects roost.SideEffect[]
---@return string?
function side_effects.in_words(effects)
  local groups, by_key = {}, {}
  for _, effect in ipairs(effects) do
    local key = words.join("\0", effect.change, effect.node, effect.from)
    if not by_key[key] then
      by_key[key] = { effect = effect, names = {} }
      table.insert(groups, by_key[key])
    end
    list.append(by_key[key].names, { effect.resource })
  end
  local phrases = list.map(groups, function(group)
    local effect, names = group.effect, list.distinct(group.names)
    if effect.change == "fence" then
      return "fences " .. effect.node
    elseif effect.change == "move" then
      return ("moves %s from %s to %s"):format(words.list(names, #names), effect.from, effect.node)
    end
    return ("%ss %s on %s"):format(effect.change, words.list(names, #names), effect.node)
  end)
  return phrases[1] and table.concat(phrases, "; ")
end

return side_effects
