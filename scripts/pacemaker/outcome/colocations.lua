--- Placement keeps a dependent from running without its primary. This covers a primary that cannot get to its node.
local INFINITY = require("roost.core").INFINITY
local links = require("roost.pacemaker.outcome.links")
local marks = require("roost.pacemaker.outcome.marks")
local roles = require("roost.pacemaker.roles")
local steps = require("roost.pacemaker.outcome.steps")

local colocations = {}

--- A block, if the action is blocked in every primitive of a resource, and not only by interleaving.
---@param transition roost.Transition
---@param resource roost.pacemaker.Resource
---@param action roost.Action
---@return roost.StepCause?
local function total_block(transition, resource, action)
  if resource.kind == "primitive" then
    local step = steps.of(transition, resource)[action][1]
    return not step.soft and step.blocked or nil
  end
  local telling
  for _, child in ipairs(resource.children) do
    local cause = total_block(transition, child, action)
    if not cause then
      return nil
    end
    telling = links.more_telling(telling, cause)
  end
  return telling
end

---@param transition roost.Transition
---@param link roost.Link
local function apply(transition, link)
  local cause = total_block(transition, link.first, link.first_action)
  if cause then
    for _, primitive in ipairs(transition.plan:primitives(link.after)) do
      links.block(transition, link, steps.of(transition, primitive)[link.after_action][1], cause)
    end
  end
end

---@param transition roost.Transition
---@param pair roost.Colocation
local function add(transition, pair)
  local primary, by_role = pair.primary, transition.plan.switches.colocation_blocks_collectives
  -- What cannot be started cannot be promoted, so the one action stands for both.
  local follows_promotion = by_role and pair.primary_role == roles.PROMOTED and primary.definition.promotable
  local link = {
    kind = "colocation",
    element = pair.element,
    first = primary,
    first_action = follows_promotion and "promote" or "start",
    after = pair.dependent,
    after_action = by_role and pair.dependent_role == roles.PROMOTED and "promote" or "start",
    apply = apply,
  }
  marks.watch(transition, primary, link)
  if follows_promotion then
    marks.wake(transition, link)
  end
end

---@param transition roost.Transition
function colocations.link(transition)
  local on = transition.plan.switches
  for _, pair in ipairs(transition.plan.constraints.colocations) do
    if
      pair.score == INFINITY
      and not pair.primary.parent
      and (on.group_blocks_dependents or pair.primary.kind ~= "group")
      and (on.colocation_blocks_collectives or pair.dependent.kind == "primitive")
    then
      add(transition, pair)
    end
  end
end

return colocations
