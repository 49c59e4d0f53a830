--- Where a clone or a bundle has instances, and why not elsewhere.
local actions = require("roost.pacemaker.explain.actions")
local headline = require("roost.explain.headline")
local instances = require("roost.pacemaker.placement.instances")
local list = require("roost.list")
local phrases = require("roost.pacemaker.explain.phrases")
local placement = require("roost.pacemaker.explain.placement")
local states = require("roost.pacemaker.explain.states")
local words = require("roost.words")

local presence = {}

local FEW = 2 -- instances, for each of which the choice of its node is told

--- The primitives of an instance, or of a container's replica.
---@param plan roost.pacemaker.Plan
---@param instance roost.pacemaker.Resource
---@return roost.pacemaker.Resource[]
local function parts_of(plan, instance)
  local replica = instance.replica
  if replica then
    return list.join({ instance, replica.address }, { replica.connection, replica.instance })
  end
  return plan:primitives(instance)
end

--- Why one part of an instance does not run as placement chose.
---@param scene roost.pacemaker.Scene
---@param instance roost.pacemaker.Resource
---@param part roost.pacemaker.Resource
---@return roost.Clause[]
local function trouble(scene, instance, part)
  local fate, is_managed = scene.result.fates[part], part.placement.managed
  if part == instance and is_managed and fate.cause then
    return actions.clauses(scene, fate.cause)
  elseif part == instance and not is_managed and not fate.cause then
    return { actions.unmanaged(scene, part) }
  end
  return { { text = part.id .. " " .. headline(fate), next = { { "state", part } } } }
end

--- One clause for each way in which an instance that was given a node fails to run there in full.
---@param scene roost.pacemaker.Scene
---@param placed roost.pacemaker.Resource[]
---@return roost.Clause[]
local function troubles(scene, placed)
  local fates, clauses, told = scene.result.fates, {}, {}
  for _, instance in ipairs(placed) do
    local part = list.first(parts_of(scene.plan, instance), function(primitive)
      local fate = fates[primitive]
      return states.is_troubled(fate) and not (fate.cause and fate.cause.action == "promote")
    end)
    if part then
      local cause = fates[part].cause
      local way = ("%s %s"):format(part.replica and "" or part.name, cause and actions.entry(cause).kind)
      if not told[way] then
        told[way] = true
        list.append(clauses, trouble(scene, instance, part))
      end
    end
  end
  return clauses
end

---@param primitive roost.pacemaker.Resource
---@return integer
local function turn_of(primitive)
  return primitive.choice and primitive.choice.turn or 0
end

--- Why there are no more instances, or none on one node.
---@param scene roost.pacemaker.Scene
---@param collective roost.pacemaker.Resource
---@param all roost.pacemaker.Resource[]  the first primitive of each instance
---@param asked? roost.pacemaker.Node
---@return roost.Clause[]
local function absence(scene, collective, all, asked)
  local last = all[1]
  for _, primitive in ipairs(all) do
    if not primitive.node and not primitive.orphan then
      return states.assignment(scene, primitive, asked)
    elseif primitive.node and turn_of(primitive) > turn_of(last) then
      last = primitive
    end
  end
  local limit = { phrases.plain(scene, { kind = "surplus", resource = collective }, collective) }
  if not (last and last.node and last.placement.managed) then
    return collective.definition.total == 0 and limit or {}
  elseif asked then
    local barred = placement.barred(scene, last, asked)
    return barred[1] and barred or list.join(limit, placement.placed(scene, last, asked))
  end
  local vacant = states.vacant(scene.plan, last)
  if not vacant[1] then
    return {}
  end
  local clauses, told = limit, #all <= FEW and all or { last }
  for _, primitive in ipairs(told) do
    if primitive.node then
      list.append(clauses, placement.placed(scene, primitive, nil, vacant))
    end
  end
  return clauses
end

--- "runs on n1 and n2, 2 of 3 instances", and the like.
---@param collective roost.pacemaker.Resource
---@param running roost.pacemaker.Node[]
---@param stuck roost.pacemaker.Node[]  where an instance is in an unknown state
---@param asked? roost.pacemaker.Node
---@return string
local function state_of(collective, running, stuck, asked)
  local total = collective.definition.total
  if asked and not asked.replica and not list.find(running, asked) then
    return "does not run on " .. asked.name
  elseif stuck[1] and not running[1] then
    return ("is stuck on %s, in an unknown state"):format(words.names(stuck))
  elseif not running[1] then
    return "is stopped"
  elseif #running < total then
    return ("runs on %s, %d of %s"):format(words.names(running), #running, words.count(total, "instance"))
  end
  return "runs on " .. words.names(running)
end

---@param scene roost.pacemaker.Scene
---@param collective roost.pacemaker.Resource
---@param asked? roost.pacemaker.Node
---@return roost.pacemaker.Finding
function presence.finding(scene, collective, asked)
  local plan = scene.plan
  local leaders, placed, running, stuck = {}, {}, {}, {}
  for _, instance in ipairs(instances.of(collective)) do
    local leader = plan:primitives(instance)[1]
    if leader then
      local fate = scene.result.fates[leader]
      local is_asked = not asked or leader.node == asked or (instance.replica and instance.replica.node == asked)
      table.insert(leaders, leader)
      if is_asked and (leader.node or fate.cause) then
        table.insert(placed, instance)
      end
      if fate.node then
        table.insert(running, fate.node)
      elseif fate.after[1] then
        table.insert(stuck, fate.after[1].node)
      end
    end
  end
  table.sort(running, function(a, b)
    return a.index < b.index
  end)
  local clauses = troubles(scene, placed)
  if not placed[1] or (running[1] and not asked) then
    list.append(clauses, absence(scene, collective, leaders, asked))
  end
  local is_plain = not clauses[1]
  if is_plain and asked and placed[1] then
    clauses = states.assignment(scene, plan:primitives(placed[1])[1])
  elseif is_plain then
    clauses = { { text = "it has an instance on every node" } }
  end
  return {
    claim = collective.name .. " " .. state_of(collective, running, stuck, asked),
    clauses = clauses,
    is_plain = is_plain,
  }
end

return presence
