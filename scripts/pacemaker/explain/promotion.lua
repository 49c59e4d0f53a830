--- Why an instance is promoted, or is not.
local actions = require("roost.pacemaker.explain.actions")
local cite = require("roost.pacemaker.explain.cite")
local claims = require("roost.pacemaker.explain.claims")
local list = require("roost.list")
local misses = require("roost.pacemaker.explain.misses")
local nodes = require("roost.pacemaker.explain.nodes")
local roles = require("roost.pacemaker.roles")
local weigh = require("roost.explain.weigh")
local weighing = require("roost.pacemaker.explain.weighing")
local words = require("roost.words")

local promotion = {}

---@param scene roost.pacemaker.Scene
---@return roost.pacemaker.Scene
local function promoting(scene)
  return { plan = scene.plan, result = scene.result, speaker = scene.speaker, promoting = true }
end

---@param plan roost.pacemaker.Plan
---@param instance roost.pacemaker.Resource
---@return roost.pacemaker.Cell
local function cell_of(plan, instance)
  return claims.summed(plan, instance, plan:node_of(instance) --[[@as roost.pacemaker.Node]])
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
      local side = instance.placement.not_promoted and passed_over or chosen
      table.insert(side, instance)
    end
  end
  return chosen, passed_over
end

---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
---@return roost.Clause
local function limit(plan, clone)
  local ids = "promoted-max=" .. clone.definition.promoted_max
  if not clone.definition.bundled then
    ids = cite.setting(plan, clone, clone.meta["master-max"] and "master-max" or "promoted-max", 1)
  end
  return { text = ("%s may be promoted (%s)"):format(words.count(clone.definition.promoted_max, "instance"), ids) }
end

--- Why the last instance to be promoted came before another.
---@param scene roost.pacemaker.Scene
---@param second roost.pacemaker.Resource
---@return roost.Clause[]
local function outranked(scene, second)
  local first, rule = second.placement.outranked.by, second.placement.outranked.rule
  local plan, clone = scene.plan, first.parent --[[@as roost.pacemaker.Resource]]
  local winner, loser = cell_of(plan, first), cell_of(plan, second)
  if winner.score < loser.score or winner.node == loser.node then
    return { limit(plan, clone) }
  end
  local clauses =
    list.join({ weigh.margin(winner, loser, "for promotion") }, list.join(weighing.contest(scene, winner, loser)))
  if winner.score == loser.score then
    local why = "comes first"
    if rule then
      why = first.placement.current_role == roles.PROMOTED and "is promoted already" or "runs already"
    end
    local ids = cite.promotion_scores(plan, first, { winner.node, loser.node })
    local text = "the tie goes to %s, whose instance %s (%s)"
    clauses[#clauses + 1] = { text = text:format(winner.node.name, why, ids) }
  end
  if clone.meta["promoted-max"] or clone.meta["master-max"] then
    clauses[#clauses + 1] = limit(plan, clone)
  end
  local margin = math.max(winner.score - loser.score, 1)
  return list.join(clauses, misses.clauses(scene, first, winner.node, loser.node, margin))
end

--- Why an instance was passed over for something other than its score.
---@param scene roost.pacemaker.Scene
---@param instance roost.pacemaker.Resource
---@return roost.Clause[]
local function refusal(scene, instance)
  local plan, clone, reason = scene.plan, instance.parent, instance.placement.not_promoted
  ---@cast clone -nil
  local node = plan:node_of(instance) --[[@as roost.pacemaker.Node]]
  if not instance.placement.managed then
    return { actions.unmanaged(scene, instance) }
  elseif instance.placement.outranked then
    return outranked(scene, instance)
  elseif reason == "promoted-max" then
    return { limit(plan, clone) }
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
    elseif member.promotion_priority < 0 and member.placement.priority_changes then
      return weighing.bars(scene, weigh.mentions(plan, { claims.own(member, node) }))
    elseif member.promotion_priority < 0 then
      return { { text = ("its priority is negative (%s)"):format(cite.setting(plan, member, "priority")) } }
    end
  end
  return { { text = ("%s is not allowed on %s"):format(clone.name, node.name) } }
end

--- Why some instances that have a node were passed over.
---@param scene roost.pacemaker.Scene
---@param instances roost.pacemaker.Resource[]
---@return roost.Clause[]
local function passed_over(scene, instances)
  local negative, clauses, told = {}, {}, {}
  for _, instance in ipairs(instances) do
    local reason = instance.placement.not_promoted --[[@as string]]
    if reason == "score" and instance.placement.managed then
      negative[#negative + 1] = cell_of(scene.plan, instance)
    elseif not told[reason] then
      told[reason] = true
      list.append(clauses, refusal(scene, instance))
    end
  end
  return list.join(clauses, weighing.bars(scene, weigh.mentions(scene.plan, negative)))
end

--- Why an instance that has a node is promoted, or is not.
---@param scene roost.pacemaker.Scene
---@param instance roost.pacemaker.Resource
---@return roost.Clause[]
function promotion.of_instance(scene, instance)
  local _, others = sides(scene.plan, instance.parent --[[@as roost.pacemaker.Resource]])
  local view = promoting(scene)
  local clauses
  if instance.placement.not_promoted then
    clauses = passed_over(view, { instance })
  else
    if scene.speaker.top ~= scene.speaker then
      view.pronoun = instance.top.name -- the clauses are about other instances than the speaker
    end
    clauses = passed_over(view, others)
    local has_rival = list.any(others, function(other)
      return other.placement.not_promoted ~= "score"
    end)
    if clauses[1] and not has_rival then -- or what bars the others would read as said of this one
      table.insert(clauses, 1, { text = "no other instance can be promoted" })
    end
  end
  if not clauses[1] then
    clauses[1] = { text = "no other instance competes for promotion" }
  end
  return clauses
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
      if copy.role == "Promoted" and not copy.unknown then
        found[#found + 1] = copy.node
      end
    end
  end
  return found
end

--- What holds back those of some instances that were chosen for promotion.
---@param scene roost.pacemaker.Scene
---@param instances roost.pacemaker.Resource[]
---@return roost.Clause[]
local function held_back(scene, instances)
  local clauses = {}
  for _, instance in ipairs(instances) do
    for _, primitive in ipairs(scene.plan:primitives(instance)) do
      local cause = scene.result.fates[primitive].cause
      if cause and not instance.placement.not_promoted then
        list.append(clauses, actions.clauses(scene, cause))
      end
    end
  end
  return clauses
end

--- The nodes where a clone was promoted, and has no instance any more.
---@param scene roost.pacemaker.Scene
---@param collective roost.pacemaker.Resource
---@return roost.Clause[]
function promotion.departures(scene, collective)
  local clone = collective.inner or collective
  local subject = scene.speaker == collective and "it" or collective.name
  local before, first = promoted_on(scene.result, clone, "before"), scene.plan:primitives(clone)[1]
  local loss = first and not before[1] and nodes.loss(scene.plan, first, true)
  if loss then
    return { { text = subject .. " " .. loss } }
  end
  return list.map(before, function(node)
    if not list.find(scene.plan:nodes_of(clone), node.name) then
      local question = { "presence", collective }
      if not node.replica then
        question[3] = node
      end
      return {
        text = ("%s no longer runs on %s, where it was promoted"):format(subject, node.name),
        next = { question },
      }
    end
  end)
end

--- Where a clone or a bundle is promoted, and why.
---@param scene roost.pacemaker.Scene
---@param collective roost.pacemaker.Resource
---@param asked? roost.pacemaker.Node
---@return roost.Finding
function promotion.finding(scene, collective, asked)
  local plan, clone = scene.plan, collective.inner or collective
  local promoted, chosen, others = promoted_on(scene.result, clone, "after"), sides(plan, clone)
  local function is_asked(node)
    return node == asked or (node.replica and node.replica.container.node == asked)
  end
  local function is_being_promoted(primitive)
    local under_way = scene.result.fates[primitive].under_way
    return under_way and under_way.action == "promote"
  end
  local there = asked
    and list.first(clone.children, function(instance)
      return plan:node_of(instance) and is_asked(plan:node_of(instance))
    end)
  local claim = collective.name .. " is promoted nowhere"
  if asked and not list.any(promoted, is_asked) then
    claim = ("%s is not promoted on %s"):format(collective.name, asked.name)
  elseif promoted[1] and list.any(plan:primitives(clone), is_being_promoted) then
    claim = ("%s is to be promoted on %s"):format(collective.name, words.names(promoted))
  elseif promoted[1] then
    claim = ("%s is promoted on %s"):format(collective.name, words.names(promoted))
  end
  if (asked and not there) or not (chosen[1] or others[1]) then
    local text = asked and "it has no instance there" or "no instance runs"
    return { claim = claim, clauses = { { text = text, next = { { "presence", collective, asked } } } } }
  end
  local told = there and { there } or chosen
  local clauses = held_back(scene, told)
  if not told[1] then
    clauses = passed_over(promoting(scene), others)
  elseif not clauses[1] then
    clauses = promotion.of_instance(scene, told[1])
  end
  if not there then
    list.append(clauses, promotion.departures(scene, collective))
  end
  return { claim = claim, clauses = clauses }
end

return promotion
