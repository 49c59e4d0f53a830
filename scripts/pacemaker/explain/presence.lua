--- Where a clone or a bundle has instances, and why not elsewhere.
local instances = require("roost.pacemaker.placement.instances")
local list = require("roost.list")
local phrases = require("roost.pacemaker.explain.phrases")
local placement = require("roost.pacemaker.explain.placement")
local states = require("roost.pacemaker.explain.states")
local actions = require("roost.pacemaker.explain.actions")
local words = require("roost.explain.words")

local presence = {}

local FEW = 2 -- instances, for each of which the choice of its node is told

--- The primitives of an instance, or of a container's replica.
---@param plan roost.pacemaker.Plan
---@param instance roost.pacemaker.Resource
---@return roost.pacemaker.Resource[]
local function parts_of(plan, instance)
  local replica = instance.replica
  return replica and list.join({ instance, replica.address }, { replica.connection, replica.instance })
    or plan:primitives(instance)
end

--- One clause for each way in which an instance that was given a node fails to run there in full.
---@param scene roost.Scene
---@param placed roost.pacemaker.Resource[]
---@return roost.Clause[]
local function troubles(scene, placed)
  local clauses, told = {}, {}
  for _, instance in ipairs(placed) do
    local part = list.filter(parts_of(scene.plan, instance), function(primitive)
      local fate = scene.result.fates[primitive]
      return states.is_troubled(fate) and not (fate.cause and fate.cause.action == "promote")
    end)[1]
    local fate = part and scene.result.fates[part]
    local kind = part
      and ("%s %s"):format(part.replica and "" or part.name, fate.cause and actions.entry(fate.cause).kind)
    if kind and not told[kind] then
      local is_whole = part == instance and fate.cause and part.placement.managed
      local pointer = { text = part.id .. " " .. states.headline(fate), next = { { "state", part } } }
      local own = part == instance
        and not part.placement.managed
        and not fate.cause
        and { actions.unmanaged(scene, part) }
      clauses, told[kind] =
        list.join(clauses, is_whole and actions.clauses(scene, fate.cause) or own or { pointer }), true
    end
  end
  return clauses
end

--- Why there are no more instances, or none on one node.
---@param scene roost.Scene
---@param collective roost.pacemaker.Resource
---@param all roost.pacemaker.Resource[]  the first primitive of each instance
---@param asked? roost.pacemaker.Node
---@return roost.Clause[]
local function absence(scene, collective, all, asked)
  local last = all[1]
  for _, primitive in ipairs(all) do
    if not primitive.node and not primitive.orphan then
      return states.assignment(scene, primitive, asked)
    end
    last = primitive.node and (primitive.placement.turn or 0) > (last.placement.turn or 0) and primitive or last
  end
  local vacant = last and states.vacant(scene.plan, last) or list.NONE
  local limit = phrases.plain(scene, { kind = "surplus", resource = collective }, collective)
  if not (last and last.node and last.placement.managed) then
    return { collective.definition.total == 0 and limit or nil }
  elseif asked then
    local barred = placement.barred(scene, last, asked)
    return barred[1] and barred or list.join({ limit }, placement.placed(scene, last, asked))
  end
  local clauses = { vacant[1] and limit or nil }
  for _, primitive in ipairs(vacant[1] and #all <= FEW and all or { vacant[1] and last or nil }) do
    clauses = list.join(clauses, primitive.node and placement.placed(scene, primitive, nil, vacant) or list.NONE)
  end
  return clauses
end

---@param scene roost.Scene
---@param collective roost.pacemaker.Resource
---@param asked? roost.pacemaker.Node
---@return roost.Finding
function presence.finding(scene, collective, asked)
  local plan, leaders, placed, running = scene.plan, {}, {}, {}
  for _, instance in ipairs(instances.of(collective)) do
    local leader = plan:primitives(instance)[1]
    local is_asked = leader
      and (not asked or leader.node == asked or instance.replica and instance.replica.node == asked)
    leaders[#leaders + 1] = leader
    placed[#placed + 1] = is_asked and (leader.node or scene.result.fates[leader].cause) and instance or nil
    running[#running + 1] = leader and scene.result.fates[leader].node
  end
  table.sort(running, function(a, b)
    return a.index < b.index
  end)
  local share = #running < collective.definition.total
    and (", %d of %s"):format(#running, words.count(collective.definition.total, "instance"))
  local state = asked and not asked.replica and not list.find(running, asked) and "does not run on " .. asked.name
    or running[1] and "runs on " .. words.names(running) .. (share or "")
    or "is stopped"
  local clauses = troubles(scene, placed)
  if not (placed[1] and (asked or not running[1])) then
    clauses = list.join(clauses, absence(scene, collective, leaders, asked))
  end
  local is_plain = not clauses[1]
  if is_plain then
    local there = asked and placed[1] and plan:primitives(placed[1])[1]
    clauses = there and states.assignment(scene, there) or { { text = "it has an instance on every node" } }
  end
  return { claim = collective.name .. " " .. state, clauses = clauses, is_plain = is_plain }
end

return presence
