--- Why an instance is promoted, or is not.
local cite = require("roost.pacemaker.explain.cite")
local journal = require("roost.explain.journal")
local list = require("roost.list")
local misses = require("roost.pacemaker.explain.misses")
local nodes = require("roost.pacemaker.explain.nodes")
local roles = require("roost.pacemaker.roles")
local actions = require("roost.pacemaker.explain.actions")
local weigh = require("roost.explain.weigh")
local words = require("roost.explain.words")

local promotion = {}

---@param scene roost.Scene
---@return roost.Scene
local function promoting(scene)
  return { plan = scene.plan, result = scene.result, speaker = scene.speaker, promoting = true }
end

---@param plan roost.pacemaker.Plan
---@param instance roost.pacemaker.Resource
---@return roost.Cell
local function cell_of(plan, instance)
  return journal.promotion(plan, instance, plan:node_of(instance) --[[@as roost.pacemaker.Node]])
end

--- The instances that have a node, in the order of their promotion scores: those that were chosen, and the rest.
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
---@return roost.pacemaker.Resource[] chosen
---@return roost.pacemaker.Resource[] passed_over
local function sides(plan, clone)
  local chosen, passed_over = {}, {}
  for _, instance in ipairs(clone.children) do
    if plan:node_of(instance) then
      table.insert(instance.placement.not_promoted and passed_over or chosen, instance)
    end
  end
  return chosen, passed_over
end

---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
---@return roost.Clause
local function limit(plan, clone)
  local ids = clone.definition.bundled and "promoted-max=" .. clone.definition.promoted_max
    or cite.setting(plan, clone, clone.meta["master-max"] and "master-max" or "promoted-max", 1)
  return { text = ("%s may be promoted (%s)"):format(words.count(clone.definition.promoted_max, "instance"), ids) }
end

--- Why one instance came before another.
---@param scene roost.Scene
---@param first roost.pacemaker.Resource
---@param second roost.pacemaker.Resource
---@return roost.Clause[]
local function outranked(scene, first, second)
  local plan, clone = scene.plan, first.parent --[[@as roost.pacemaker.Resource]]
  local winner, loser = cell_of(plan, first), cell_of(plan, second)
  if winner.score < loser.score or winner.node == loser.node then
    return { limit(plan, clone) }
  end
  local clauses =
    list.join({ weigh.margin(winner, loser, " for promotion") }, list.join(weigh.contest(scene, winner, loser)))
  if winner.score == loser.score then
    local keeps = roles.highest(first, "current_role") > roles.highest(second, "current_role")
    local why = keeps and (first.placement.current_role == roles.PROMOTED and "is promoted already" or "runs already")
      or "comes first"
    local ids = cite.promotion_scores(plan, first, { winner.node, loser.node })
    local text = "the tie goes to %s, whose instance %s (%s)"
    clauses[#clauses + 1] = { text = text:format(winner.node.name, why, ids) }
  end
  clauses[#clauses + 1] = (clone.meta["promoted-max"] or clone.meta["master-max"]) and limit(plan, clone) or nil
  return list.join(
    clauses,
    misses.clauses(scene, first, winner.node, loser.node, math.max(winner.score - loser.score, 1))
  )
end

--- Why an instance was passed over for something other than its score.
---@param scene roost.Scene
---@param instance roost.pacemaker.Resource
---@return roost.Clause[]
local function refusal(scene, instance)
  local plan, clone, reason = scene.plan, instance.parent, instance.placement.not_promoted
  ---@cast clone -nil
  local chosen, node = sides(plan, clone), plan:node_of(instance) --[[@as roost.pacemaker.Node]]
  if reason == "promoted-max" then
    return chosen[1] and outranked(scene, chosen[#chosen], instance) or { limit(plan, clone) }
  elseif reason == "promoted-node-max" then
    local ids = cite.setting(plan, clone, clone.meta["master-node-max"] and "master-node-max" or reason, 1)
    return { { text = ("no more may be promoted on %s (%s)"):format(node.name, ids) } }
  elseif reason == "no-quorum" then
    return { actions.no_quorum(plan) }
  elseif reason == "unusable" then
    return nodes.clauses(scene.result, { node })
  end
  for _, member in ipairs(plan:primitives(instance)) do
    if not member.placement.managed then
      return { actions.unmanaged(scene, member) }
    elseif not member.node then
      return { { text = ("%s is stopped on %s"):format(member.name, node.name), next = { { "state", member } } } }
    elseif member.priority < 0 and member.placement.priority_changes then
      return weigh.clauses(scene, weigh.mentions(plan, { journal.claim(member, node) }))
    elseif member.priority < 0 then
      return { { text = ("its priority is negative (%s)"):format(cite.setting(plan, member, "priority")) } }
    end
  end
  return { { text = ("%s is not allowed on %s"):format(clone.name, node.name) } }
end

--- Why some instances that have a node were passed over.
---@param scene roost.Scene
---@param instances roost.pacemaker.Resource[]
---@return roost.Clause[]
local function passed_over(scene, instances)
  local negative, clauses, told = {}, {}, {}
  for _, instance in ipairs(instances) do
    local reason = instance.placement.not_promoted --[[@as string]]
    if reason == "score" and instance.placement.managed then
      negative[#negative + 1] = cell_of(scene.plan, instance)
    elseif not told[reason] then
      clauses, told[reason] =
        list.join(
          clauses,
          instance.placement.managed and refusal(scene, instance) or { actions.unmanaged(scene, instance) }
        ),
        true
    end
  end
  return list.join(clauses, weigh.clauses(scene, weigh.mentions(scene.plan, negative)))
end

--- Why an instance that has a node is promoted, or is not.
---@param scene roost.Scene
---@param instance roost.pacemaker.Resource
---@return roost.Clause[]
function promotion.of_instance(scene, instance)
  local _, others = sides(scene.plan, instance.parent --[[@as roost.pacemaker.Resource]])
  local view = promoting(scene)
  view.pronoun = not instance.placement.not_promoted and scene.speaker.top ~= scene.speaker and instance.top.name or nil
  local clauses = passed_over(view, instance.placement.not_promoted and { instance } or others)
  return clauses[1] and clauses or { { text = "no other instance competes for promotion" } }
end

--- Where a clone is promoted once all is done, and where it was.
---@param result roost.pacemaker.Result
---@param clone roost.pacemaker.Resource
---@param when "before"|"after"
---@return roost.pacemaker.Node[]
local function promoted_on(result, clone, when)
  local found = {}
  for _, primitive in ipairs(result.plan:primitives(clone)) do
    for _, copy in ipairs(result.fates[primitive][when]) do
      found[#found + 1] = copy.role == "Promoted" and not copy.unknown and copy.node or nil
    end
  end
  return found
end

--- Where a clone or a bundle is promoted, and why.
---@param scene roost.Scene
---@param collective roost.pacemaker.Resource
---@param asked? roost.pacemaker.Node
---@return roost.Finding
function promotion.finding(scene, collective, asked)
  local plan, clone = scene.plan, collective.inner or collective
  local promoted, chosen, others = promoted_on(scene.result, clone, "after"), sides(plan, clone)
  local function is_asked(node)
    return node == asked or node.replica and node.replica.container.node == asked
  end
  local there = asked
    and list.filter(clone.children, function(instance)
      return plan:node_of(instance) and is_asked(plan:node_of(instance))
    end)[1]
  local state = asked and not list.filter(promoted, is_asked)[1] and "is not promoted on " .. asked.name
    or promoted[1] and "is promoted on " .. words.names(promoted)
    or "is promoted nowhere"
  local finding = { claim = collective.name .. " " .. state, clauses = {} }
  if asked and not there or not (chosen[1] or others[1]) then
    finding.clauses[1] = {
      text = asked and "it has no instance there" or "no instance runs",
      next = { { "presence", collective, asked } },
    }
    return finding
  end
  for _, instance in ipairs(there and { there } or chosen) do
    for _, primitive in ipairs(not instance.placement.not_promoted and plan:primitives(instance) or list.NONE) do
      local cause = scene.result.fates[primitive].cause
      finding.clauses = list.join(finding.clauses, cause and actions.clauses(scene, cause) or list.NONE)
    end
  end
  if not finding.clauses[1] then
    finding.clauses = (there or chosen[1]) and promotion.of_instance(scene, there or chosen[1])
      or passed_over(promoting(scene), others)
  end
  for _, node in ipairs(not there and promoted_on(scene.result, clone, "before") or list.NONE) do
    if not list.find(plan:nodes_of(clone), node.name) then
      local text = ("it no longer runs on %s, where it was promoted"):format(node.name)
      finding.clauses = list.join(
        finding.clauses,
        { { text = text, next = { { "presence", collective, not node.replica and node or nil } } } }
      )
    end
  end
  return finding
end

return promotion
