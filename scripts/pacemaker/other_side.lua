--- The part `other_side`: the nodes that are cut off while fencing is off. The scheduler takes them for dead, and
--- starts their services again, but nothing has stopped them.
local count = require("roost.pacemaker.quorum.count")
local histories = require("roost.pacemaker.status.histories")
local last_seen = require("roost.pacemaker.status.last_seen")
local list = require("roost.list")
local memory = require("roost.pacemaker.quorum.memory")
local tree = require("roost.tree")
local without_number = require("roost.resource").without_number
local words = require("roost.words")

--- By the names under which their histories are kept.
---@param plan roost.pacemaker.Plan
---@return table<string, roost.pacemaker.Resource>
local function primitives_by_name(plan)
  local by_name = {}
  for _, primitive in ipairs(plan:primitives()) do
    by_name[primitive.unique and primitive.id or primitive.name] = primitive
  end
  return by_name
end

--- What a node ran when it was last heard of. A fence device has no process, and so is left out.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@return roost.StrayCopy[]
local function copies_on(plan, node)
  local by_name = primitives_by_name(plan)
  local names = node.status.state and histories.of(plan.config, node.status.state).names
  return list.map(names or list.NONE, function(name)
    local primitive = by_name[name] or by_name[without_number(name)]
    local entry, is_promoted = last_seen.running(plan, node, name)
    if entry and primitive and not primitive.is_fence_device then
      return {
        id = primitive.unique and primitive.id or primitive.name,
        node = node.name,
        promoted = is_promoted,
        exclusive = is_promoted or primitive.unique == true,
      }
    end
  end)
end

--- Whether those that are cut off act as a cluster of their own.
---@param plan roost.pacemaker.Plan
---@param nodes roost.pacemaker.Node[]
---@return boolean
local function carries_on(plan, nodes)
  local members = {}
  for _, node in ipairs(nodes) do
    if not node.definition.remote then
      members[node.name] = true
    end
  end
  if not next(members) then
    return false
  elseif plan.status.quorum_policy == "ignore" then
    return true
  end
  local rules = memory.rules(plan.cluster, plan.options)
  local here = memory.ballot(plan.cluster, rules)
  local all = tree.with(here.members, members)
  local there = { members = members, rivals = here.members, previous = all, last_quorate = all, had_quorum = true }
  return count.of(rules, tree.with(here, there)).has_quorum
end

---@param copy roost.StrayCopy
---@return string
local function label(copy)
  return copy.promoted and "the promoted " .. copy.id or copy.id
end

---@param copy roost.StrayCopy
---@return integer
local function danger(copy)
  if copy.promoted then
    return 2
  end
  return copy.exclusive and 1 or 0
end

---@param side roost.OtherSide
---@return string
local function text_of(side)
  local are = side.nodes[2] and "are" or "is"
  local text = ("%s %s cut off but alive, and fencing is off"):format(words.list(side.nodes), are)
  if side.may_run[1] then
    local worst_first = list.sort(list.join(side.may_run, list.NONE), function(a, b)
      return danger(b) - danger(a)
    end)
    text = ("%s: %s may still run there"):format(text, words.list(list.distinct(worst_first, label)))
  end
  if side.carries_on then
    return text .. ". That side carries on as a cluster, so a service can run, or be promoted, on both sides."
  elseif side.is_harmful then
    return text .. ". Nothing makes this side wait for a stop, so a service can run, or be promoted, on both sides."
  end
  return text .. "."
end

---@param plan roost.pacemaker.Plan
---@param nodes roost.pacemaker.Node[]
---@return roost.OtherSide
return function(plan, nodes)
  local side = { nodes = {}, may_run = {}, carries_on = carries_on(plan, nodes) } ---@type any
  for _, node in ipairs(nodes) do
    table.insert(side.nodes, node.name)
    list.append(side.may_run, copies_on(plan, node))
  end
  side.is_harmful = side.carries_on or list.any(side.may_run, function(copy)
    return copy.exclusive
  end)
  side.text = text_of(side)
  return side
end
