--- What a user's steps need of Pacemaker's placement: the steps `group` and `clone`, `plan:assign` and `plan:place`.
--- Nothing here is loaded unless a step has been replaced.
local INFINITY = require("roost.core").INFINITY
local choice = require("roost.pacemaker.placement.choice")
local colocation_lists = require("roost.pacemaker.placement.colocation_lists")
local colocations = require("roost.pacemaker.constraints.colocations")
local dispatch = require("roost.pacemaker.placement.dispatch")
local fault = require("roost.fault")
local follow = require("roost.pacemaker.placement.follow_primary")
local list = require("roost.list")
local resources = require("roost.pacemaker.resources")
local roles = require("roost.pacemaker.roles")
local tree = require("roost.tree")

local own_steps = {}

--- A resource as it was before a step had it placed.
---@class roost.pacemaker.Unplaced
---@field row roost.Row
---@field placement roost.pacemaker.ResourcePlacement

---@param plan roost.pacemaker.Plan
---@param what string
local function check_ready(plan, what)
  if not (plan.placement and plan.placement.chooser) then
    fault.raise("usage", ('%s cannot be called before the step "availability" has run'):format(what))
  end
end

--- Lets a step change its mind. Placing writes to the rows and the roles, so those are kept, or else put back.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
local function reopen(plan, resource)
  resources.walk(resource, function(part)
    local before = part.placement.unplaced
    if not part.placed then
      part.placement.unplaced = { row = part.row:copy(), placement = tree.with(part.placement, { unplaced = false }) }
    elseif before then
      part.row:assign(before.row)
      part.placement = tree.with(before.placement, { unplaced = before, in_step = part.placement.in_step or false })
    end
  end)
  if resource.placed then
    choice.undo(plan, resource)
  end
end

--- Gives a collective what the bundled step would have left on it, once its parts have had their turns.
---@param plan roost.pacemaker.Plan
---@param collective roost.pacemaker.Resource
local function conclude(plan, collective)
  local first = collective.children[1]
  if collective.kind == "group" and first then
    collective.placement.current_role = first.placement.current_role
    collective.placement.next_role = first.placement.next_role
  elseif collective.definition.promotable and not collective.placed then
    require("roost.pacemaker.placement.promotion").choose(plan, collective)
  end
  collective.placed = true
end

---@param part roost.pacemaker.Resource
---@return boolean
local function is_unplaced(part)
  return not part.placed
end

---@param plan roost.pacemaker.Plan
---@param part roost.pacemaker.Resource
local function conclude_ancestors(plan, part)
  local parent = part.parent
  if parent and not (parent.placement.in_step or parent.placement.in_progress) then
    if not list.any(parent.children, is_unplaced) then
      conclude(plan, parent)
      conclude_ancestors(plan, parent)
    end
  end
end

--- Takes away the colocations that tie a member to its neighbours.
---@param member roost.pacemaker.Resource
local function untie_siblings(member)
  local function is_kept(colocation)
    local is_own = colocation.dependent == member or colocation.primary == member
    return colocation.element ~= nil or not (is_own and colocation.dependent.parent == colocation.primary.parent)
  end
  for _, sibling in ipairs(member.parent.children) do
    sibling.placement.primaries = list.filter(sibling.placement.primaries, is_kept)
    sibling.placement.dependents = list.filter(sibling.placement.dependents, is_kept)
  end
end

--- Frees a part of its parent and siblings. What the configuration says of the parent still holds for it: it takes
--- over the locations and the colocations.
---@param plan roost.pacemaker.Plan
---@param part roost.pacemaker.Resource
local function set_free(plan, part)
  local parent = part.parent
  if not parent or part.placement.is_free then
    return
  end
  part.placement.is_free = true
  if parent.kind == "group" then
    untie_siblings(part)
  end
  local cause = plan:cause("parent", parent, plan.journal and parent.row:mark())
  if parent.definition.collocated and parent.children[1] ~= part then -- only the first member has the locations
    for _, location in ipairs(parent.placement.locations) do
      if not location.role or location.role == part.placement.next_role then
        part.row:add_row(location.scores, location)
      end
    end
  end
  resources.walk(part, function(inner)
    inner.row:restrict(parent.row:nodes(1 - INFINITY), cause)
    if part.orphan then
      inner.row:restrict(plan.space:set(), plan:cause("orphan", part))
    end
  end)
  local ancestor = parent ---@type roost.pacemaker.Resource?
  while ancestor do
    for _, side in ipairs({ "primaries", "dependents" }) do
      local missing = list.filter(ancestor.placement[side], function(colocation)
        return not list.find(part.placement[side], colocation)
      end)
      part.placement[side] = colocations.insert(part.placement[side], missing, side)
    end
    ancestor = ancestor.parent
  end
end

---@param plan roost.pacemaker.Plan
---@param part roost.pacemaker.Resource
---@param what string
local function begin(plan, part, what)
  check_ready(plan, what)
  if part.definition.bundled then
    fault.raise("usage", ("%s cannot take %s out of its bundle"):format(what, part.id))
  end
  if part.placed then
    reopen(plan, part)
  end
  set_free(plan, part)
  reopen(plan, part)
end

--- The bundled step for a group or a clone.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Node?
function own_steps.bundled(plan, resource)
  check_ready(plan, "a step for one resource")
  if not resource then
    fault.raise("usage", "the original step needs the resource too: original(plan, resource)")
  elseif not resource.placed then
    reopen(plan, resource)
  end
  local request = resource.placement.in_step or list.NONE
  return dispatch.placers[resource.kind](plan, resource, request.preferred, request.trial)
end

--- Runs a user's step for a group or a clone. What it leaves unplaced waits.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param preferred? roost.pacemaker.Node
---@param trial? boolean
---@return roost.pacemaker.Node?
function own_steps.run(plan, resource, preferred, trial)
  if resource.definition.bundled then -- its bundle has decided where each instance goes
    return dispatch.placers[resource.kind](plan, resource, preferred, trial)
  elseif resource.placed or resource.placement.in_step or resource.placement.in_progress then
    return nil
  end
  resource.placement.in_step = { preferred = preferred, trial = trial }
  plan.profile.resource_steps[resource.kind](plan, resource)
  local reason = ('the step "%s" gave it no node'):format(resource.kind)
  for _, primitive in ipairs(plan:primitives(resource)) do
    if not (primitive.placed or primitive.placement.in_progress or resource.kind == "clone" and resource.placed) then
      own_steps.assign(plan, primitive, nil, reason)
    end
  end
  resource.placement.in_step = nil
  conclude(plan, resource)
  if resource.definition.collocated then
    local placed = list.first(resource.children, function(member)
      return member.node
    end)
    return placed and placed.node
  end
end

---@param plan roost.pacemaker.Plan
---@param part roost.pacemaker.Resource
function own_steps.place(plan, part)
  begin(plan, part, "plan:place")
  if part.placement.in_step then
    own_steps.bundled(plan, part)
  else
    local request = part.parent and part.parent.placement.in_step or list.NONE
    dispatch.place(plan, part, request.preferred, request.trial)
  end
  conclude_ancestors(plan, part)
end

--- Why a node cannot take a primitive, if it cannot.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return string?
local function objection(plan, primitive, node)
  if not plan.usable:has(node) then
    return "the node is not usable"
  elseif (primitive.row:get(node) or -INFINITY) == -INFINITY then
    return "it is banned from the node"
  elseif plan.config.options.strategy ~= "default" and not plan.capacity:fitting(primitive.needs):has(node) then
    return "the node has no room for it"
  elseif plan.hooks then
    local _, refusal = plan.hooks.filter({ primitive }, plan.space:set({ node }))
    if refusal then
      return ("%s %s refuses the node"):format(refusal.kind or "policy", refusal.policy)
    end
  end
end

--- Whether the configuration leaves nothing to choose: the primitive is to be stopped, or to be left alone.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return boolean
local function is_settled(plan, primitive)
  local options, placement = plan.config.options, primitive.placement
  return not placement.managed
    or placement.next_role == roles.STOPPED
    or primitive.orphan
    or options.stop_all
    or (options.fencing and not plan.status.has_fence_device)
end

---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node?
---@param cause roost.Cause
function own_steps.assign(plan, primitive, node, cause)
  begin(plan, primitive, "plan:assign")
  if is_settled(plan, primitive) then
    return own_steps.place(plan, primitive)
  end
  if node then
    primitive.placement.in_progress = true
    for _, colocation in ipairs(colocation_lists.of(plan, primitive, "primaries")) do
      if math.abs(colocation.score) == INFINITY then
        dispatch.place(plan, colocation.primary)
        follow.primary(plan, primitive, colocation.primary, colocation)
      end
    end
    primitive.placement.in_progress = false
    local problem = objection(plan, primitive, node)
    if problem then
      fault.raise("usage", ("%s cannot be assigned to %s: %s"):format(primitive.id, node.name, problem))
    end
  end
  dispatch.show(plan, "primitive", primitive)
  primitive.reason = cause
  choice.put(plan, primitive, node, "assigned")
  if primitive.definition.is_connection then
    choice.update_remote_node(plan, primitive)
  end
  conclude_ancestors(plan, primitive)
end

return own_steps
