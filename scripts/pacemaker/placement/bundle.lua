--- Placing a bundle: its containers like the instances of a clone, and then what belongs to each.
--- It is placed, and shown, again every time that it is asked for.
local INFINITY = require("roost.core").INFINITY
local colocation_lists = require("roost.pacemaker.placement.colocation_lists")
local dispatch = require("roost.pacemaker.placement.dispatch")
local distribute = require("roost.pacemaker.placement.distribute")
local failcounts = require("roost.pacemaker.status.failcounts")
local instance_order = require("roost.pacemaker.placement.instance_order")
local instances = require("roost.pacemaker.placement.instances")
local list = require("roost.list")

---@param plan roost.pacemaker.Plan
---@param bundle roost.pacemaker.Resource
---@param replica roost.Replica
---@param trial boolean?
local function place_instance(plan, bundle, replica, trial)
  local instance = replica.instance --[[@as roost.pacemaker.Resource]]
  local node = replica.node --[[@as roost.pacemaker.Node]]
  local cause = plan:cause("bundle", bundle)
  local own = plan.space:set({ node })
  instance.row:restrict(own, cause)
  if not failcounts.over_threshold(plan, instance, node, plan.placement.lasting_failures) then
    instance.row:set_on(own, INFINITY, cause)
  end
  bundle.inner.placement.in_progress = true -- or the instance would have its clone placed first
  dispatch.place(plan, instance, node, trial)
  bundle.inner.placement.in_progress = false
end

---@type roost.Placer
return function(plan, bundle, preferred, trial)
  local own_nodes = plan.space:set()
  bundle.placement.in_progress = true
  dispatch.show(plan, "bundle", bundle)
  distribute(plan, bundle, instance_order.sort(plan, list.join(instances.of(bundle), {})))
  for _, replica in ipairs(bundle.replicas) do
    if replica.address then
      dispatch.place(plan, replica.address, preferred, trial)
    end
    if replica.connection then
      -- A container on a remote node can be reached only from where that node is.
      local host = replica.container.node
      if host and host.connection then
        colocation_lists.imply(plan, replica.connection, host.connection, INFINITY, true)
      end
      dispatch.place(plan, replica.connection, preferred, trial)
      place_instance(plan, bundle, replica, trial)
      own_nodes:add(replica.node)
    end
  end
  if bundle.inner then
    bundle.inner.row:restrict(own_nodes, plan:cause("bundle", bundle))
    bundle.inner.row:set_on(own_nodes, 0, plan:cause("bundle", bundle))
    dispatch.place(plan, bundle.inner, preferred, trial)
  end
  bundle.placed = true
  bundle.placement.in_progress = false
end
