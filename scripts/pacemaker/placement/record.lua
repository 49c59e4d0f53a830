--- The records of the placement stage. Placement can change some of what the earlier stages have found. For each such
--- fact it has a field of its own, which begins as a copy, and all later code reads that one.
local NONE = require("roost.list").NONE
local constraints = require("roost.pacemaker.constraints.record")
local dispatch = require("roost.pacemaker.placement.dispatch")
local effects = require("roost.pacemaker.status.effects")
local tree = require("roost.tree")

local record = {}

---@class roost.pacemaker.PlanPlacement
---@field lasting_failures roost.LastingFailures
---@field host_partitions table<string, roost.Partition>  emptied whenever a container gains or loses its node
---@field placers table<string, roost.Placer>  by kind
---@field depth integer  of the recursion; 0 when nothing is being placed
---@field reached? roost.pacemaker.Resource  the top-level resource that placing has come to
---@field unsorted? roost.pacemaker.Resource[]  the top-level resources before the step `order`
---@field spare roost.Row  for work that may be thrown away
---@field trail? table<integer, roost.Route>  with the journal on, the route to each depth while scores are being added
---@field chooser? roost.Chooser  from the step `availability` on
---@field add_scores? function  from the same step on; see `influence.adder`

---@class roost.pacemaker.NodePlacement
---@field online boolean  a remote node comes online when its connection is given a node
---@field shutting_down? boolean  a remote node shuts down when its connection finds no node
---@field unclean? boolean  it is to be fenced
---@field unclean_by? any  a `roost.FencingReason`, a failure or a ticket dependency
---@field needs_reset? boolean
---@field gained? table<string, true>  capacities that it lacked until something was put on it

--- The lists of colocations are replaced when they grow, never changed.
---@class roost.pacemaker.ResourcePlacement
---@field current_role integer  Unpromoted for a promotable instance that is Started; for a group, its first member's
---@field next_role integer  Unknown until something decides
---@field stopped_by? any  what has set the next role, if not `target-role`: a failure, node, colocation or option
---@field managed boolean
---@field unmanaged_by? any  the name of a setting, a node, a failure or a ticket dependency
---@field blocked? boolean  a lost ticket can block it too
---@field failed? boolean  a container fails when a lost ticket has its guest fenced
---@field must_stop? boolean
---@field lock_node? roost.pacemaker.Node  the node that it waits for, under `shutdown-lock`
---@field primaries roost.Colocation[]  with the implied colocations, and those that a parent has handed down
---@field dependents roost.Colocation[]
---@field locations roost.Location[]  those that name it, the last in the document first
---@field exclusive? boolean  `resource-discovery=exclusive` reaches it somewhere
---@field exclusive_on? roost.Set
---@field never_on? roost.Set  `resource-discovery=never`
---@field first_nodes? roost.Set  if it needs unfencing or capacity, the nodes in its row before anything was placed
---@field drops_lock? boolean  it has a shutdown lock, but is active
---@field put_nowhere? boolean  it was given no node, and not only on trial
---@field in_progress boolean
---@field on_path boolean  its scores are being added to another's
---@field chosen_score? roost.Score
---@field placed_for? roost.pacemaker.Resource  its own top-level resource, or a dependent that placing reached first
---@field expired_on? table<roost.pacemaker.Node, true>  with the journal on, where its fail count was too old to count
--- Only under a user's steps:
---@field in_step? { preferred?: roost.pacemaker.Node, trial?: boolean }  its step is running, and was asked for this
---@field is_free? boolean  it is placed without its parent and siblings
---@field unplaced? roost.pacemaker.Unplaced
--- Of an instance:
---@field promotion_score? roost.Score
---@field priority_changes? { amount: roost.Score, cause: roost.Cause }[]  what made its priority for promotion
---@field not_promoted? string  why not; see `refusal_of` in promotion.lua
---@field outranked? { by: roost.pacemaker.Resource, rule?: "score"|"role" }  with the journal on, the last promoted
--- Of a clone or a bundle:
---@field counts? table<roost.pacemaker.Node, integer>  how many instances each node has been given
---@field full? roost.Set  the nodes that can take no more
---@field mark? integer  its row's, once the promotion scores were summed
---@field ranking? boolean  its promotion scores are being summed
---@field hosts? roost.Hosts
---@field vacancies? table<roost.Definition, table<roost.pacemaker.Node, boolean>>

---@param node roost.pacemaker.Node
local function begin_node(node)
  local status = node.status
  node.placement = {
    online = status.online,
    shutting_down = status.shutting_down,
    unclean = status.unclean,
    unclean_by = status.unclean_by,
    needs_reset = status.needs_reset,
  }
end

---@param plan roost.pacemaker.Plan
---@param resources roost.pacemaker.Resource[]
local function begin_resources(plan, resources)
  for i = 1, #resources do
    local resource = resources[i]
    local status, named = resource.status, resource.constraints
    resource.placement = {
      current_role = status.role,
      next_role = status.next_role,
      stopped_by = status.stopped_by,
      managed = status.managed,
      unmanaged_by = status.unmanaged_by,
      blocked = status.blocked,
      failed = status.failed,
      must_stop = status.must_stop,
      lock_node = status.lock_node,
      primaries = named.primaries,
      dependents = named.dependents,
      exclusive = named.exclusive,
      locations = NONE,
      in_progress = false,
      on_path = false,
    }
    if resource.kind ~= "primitive" then
      begin_resources(plan, resource.children)
    end
    if resource.kind == "bundle" and resource.inner then
      for _, replica in ipairs(resource.replicas) do -- an instance is looked for only on its own node
        replica.instance.placement.exclusive = true
        replica.instance.placement.exclusive_on = plan.space:set({ replica.node })
      end
    end
  end
end

---@param plan roost.pacemaker.Plan
---@param loss roost.TicketLoss
local function apply_ticket_loss(plan, loss)
  if loss.dependency.policy == "freeze" then
    effects.block(loss.primitive.placement, loss.dependency)
  else
    for _, node in ipairs(loss.primitive.active) do
      effects.schedule_fencing(plan, node, loss.dependency, nil, "placement")
    end
  end
end

--- Makes all the records, unless an earlier step of the stage has.
---@param plan roost.pacemaker.Plan
function record.begin(plan)
  if plan.placement then
    return
  end
  constraints.begin(plan)
  plan.placement = {
    lasting_failures = tree.with(plan.status.lasting_failures),
    host_partitions = {},
    placers = dispatch.placers_of(plan.profile),
    depth = 0,
    spare = plan.space:row(),
  }
  for _, node in ipairs(plan.space_nodes) do
    begin_node(node)
  end
  begin_resources(plan, plan.resources)
  for _, loss in ipairs(plan.constraints.ticket_losses) do
    apply_ticket_loss(plan, loss)
  end
end

return record
