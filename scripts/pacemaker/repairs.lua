--- The part `repairs`: the changes that might mend a counterexample. None weakens fencing, quorum or monitoring.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")
local monitors = require("roost.pacemaker.monitors")
local named = require("roost.pacemaker.named")
local operations = require("roost.pacemaker.operations")
local outermost = require("roost.resource").outermost
local remedies = require("roost.pacemaker.explain.remedies")
local roles = require("roost.pacemaker.roles")
local services = require("roost.analysis.services")
local story = require("roost.explain.story")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local USUAL_INTERVAL = 10

--- The values of `on-fail` that leave a failed resource down.
local GIVES_UP = { stop = true, block = true, ignore = true }

--- For each remedy that may be a repair, whether it applies to the cluster before the failure.
---@type table<string, fun(before: roost.Result, first: any): boolean>
local APPLIES = {}

for name, state in pairs({ start = "offline", unstandby = "standby", ready = "maintenance" }) do
  APPLIES[name] = function(before, node)
    return before.nodes[before.plan:node(node.name)].state == state
  end
end

--- These apply whatever the cluster was like before.
local ALWAYS = { "remove", "withdraw", "cleanup", "release", "grow", "option", "grant", "activate", "enlarge" }

for _, name in ipairs(ALWAYS) do
  APPLIES[name] = function()
    return true
  end
end

--- The constraints that bear on some resources, directly or through other constraints. The nearest come first.
---@param plan roost.pacemaker.Plan
---@param resources roost.Resource[]
---@return roost.Element[]
local function constraints_around(plan, resources)
  local touching = {}
  for _, constraint in ipairs(tree.child(plan.config.element, "constraints") or list.NONE) do
    for _, top in ipairs(named.tops(plan, constraint)) do
      touching[top] = touching[top] or {}
      table.insert(touching[top], constraint)
    end
  end
  local found, is_found, pending = {}, {}, list.map(resources, outermost)
  for _, top in ipairs(pending) do -- it grows on the way
    for _, constraint in ipairs(touching[top] or list.NONE) do
      if not is_found[constraint] then
        is_found[constraint] = true
        table.insert(found, constraint)
        list.append(pending, named.tops(plan, constraint))
      end
    end
  end
  return found
end

--- What the explanations of some resources name as obstacles, and then every other constraint around them.
---@param before roost.Result
---@param after roost.Result
---@param resources roost.Resource[]
---@return roost.Wish[]
local function obstacles(before, after, resources)
  local wishes = {}
  for _, resource in ipairs(resources) do
    for _, finding in ipairs(story.of(after, resource)) do
      for _, clause in ipairs(finding.clauses) do
        list.append(wishes, clause.wishes or list.NONE)
      end
    end
  end
  for _, constraint in
    ipairs(constraints_around(after.plan --[[@as roost.pacemaker.Plan]], resources))
  do
    table.insert(wishes, { "remove", constraint })
  end
  return list.filter(wishes, function(wish)
    return APPLIES[wish[1]] and APPLIES[wish[1]](before, wish[2])
  end)
end

--- In an opt-in cluster no constraint stands in the way: one is missing.
---@param after roost.Result
---@param resources roost.Resource[]
---@return roost.Wish[]
local function admissions(after, resources)
  local wishes = {}
  for _, top in ipairs(list.distinct(resources, outermost)) do
    for _, node in ipairs(after.plan.nodes) do
      if after.nodes[node].state == "online" and not top.row:get(node) then
        table.insert(wishes, { "admit", top, node })
      end
    end
  end
  return wishes
end

--- Two monitors of one resource must not have the same interval.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return integer seconds
local function free_interval(plan, primitive)
  local is_taken, seconds = {}, USUAL_INTERVAL
  for _, operation in ipairs(operations.all(plan.config, primitive.definition)) do
    is_taken[values.duration(operation.interval)] = true
  end
  while is_taken[seconds * 1000] do
    seconds = seconds + 1
  end
  return seconds
end

--- The monitors that are written for a primitive's role, whether or not they run.
---@param plan roost.pacemaker.Plan
---@param fate roost.Fate
---@return roost.Element[]
local function written_monitors(plan, fate)
  local primitive = fate.resource --[[@as roost.pacemaker.Resource]]
  return list.filter(operations.all(plan.config, primitive.definition), function(operation)
    local role = roles.parse(plan.switches, operation.role)
    local is_for_role = role ~= roles.STOPPED and (role == roles.PROMOTED) == (fate.role == "Promoted")
    return operation.name == "monitor" and operation.id and is_for_role
  end)
end

--- So that a failure is noticed, and then recovered. A monitor that is there is changed, as pcs refuses a second.
---@param plan roost.pacemaker.Plan
---@param fate roost.Fate  that runs
---@return roost.Wish[]
local function monitoring(plan, fate)
  local primitive = fate.resource --[[@as roost.pacemaker.Resource]]
  local written = written_monitors(plan, fate)
  if monitors.intervals(plan, primitive)[1] then
    return list.map(written, function(operation)
      return GIVES_UP[operation["on-fail"]] and { "recover", primitive, operation }
    end)
  elseif not monitors.unnoticed(plan, primitive) then
    return {}
  elseif written[1] then
    return { { "revive", primitive, written[1], free_interval(plan, primitive) } }
  end
  return { { "monitor", primitive, free_interval(plan, primitive), fate.role == "Promoted" } }
end

--- For the service in question, and for each whose failure the cluster has not recovered.
---@param before roost.Result
---@param after roost.Result
---@param service string?
---@return roost.Wish[]
local function better_monitors(before, after, service)
  local wishes, names = {}, { service }
  for _, fate in ipairs(after.resources) do
    if fate.failed or not fate.node then
      list.append(names, { fate.service })
    end
  end
  for _, fate in ipairs(before.resources) do
    local is_concerned = fate.node and list.find(names, fate.service)
    if is_concerned then
      list.append(wishes, monitoring(before.plan --[[@as roost.pacemaker.Plan]], fate))
    end
  end
  return wishes
end

--- The devices that would fence a node, if they were enabled or another node might use them.
---@param after roost.pacemaker.Result
---@return roost.Resource[]
local function hindered_devices(after)
  local devices = {}
  for _, stall in ipairs(after.stalls) do
    local obstacle = stall.awaited.obstacle
    if obstacle and obstacle.devices then
      for _, device in ipairs(obstacle.devices) do
        table.insert(devices, device.resource)
      end
    end
  end
  return devices
end

--- Against a clone that promotes several instances.
---@param after roost.Result
---@param service string?
---@return roost.Wish[]
local function fewer_promotions(after, service)
  local fate = list.first(after.resources, function(each)
    return each.service == service and (each.promoted_max or 0) > 1
  end)
  return { fate and { "promote_one", services.clone_of(fate.resource) } }
end

--- A colocation of any two subjects, either way round.
---@param plan roost.Plan
---@param need roost.Need
---@return roost.Wish[]
local function colocations(plan, need)
  local wishes, score = {}, need.claim == "apart" and -INFINITY or INFINITY
  for _, dependent in ipairs(list.reversed(need.subjects)) do
    for _, primary in ipairs(need.subjects) do
      if not dependent.promoted and plan:find(dependent.id) and plan:find(primary.id) then
        local from, to = plan:resource(dependent.id), plan:resource(primary.id)
        if outermost(from) ~= outermost(to) then
          table.insert(wishes, { "colocate", from, to, score, primary.promoted })
        end
      end
    end
  end
  return wishes
end

--- Against a split brain. With no device, to turn fencing on would only make the cluster manage nothing.
---@param plan roost.pacemaker.Plan
---@return roost.Wish[]
local function safeguards(plan)
  local options, wishes = plan.config.options, {}
  if options.quorum_policy ~= "stop" and options.quorum_policy ~= "suicide" then
    table.insert(wishes, { "option", "no-quorum-policy", "stop" })
  end
  local has_device = list.any(plan:primitives(), function(primitive)
    return primitive.is_fence_device
  end)
  if not options.fencing and (has_device or options.watchdog) then
    table.insert(wishes, { "option", options.new_names["stonith-enabled"] or "stonith-enabled", "true" })
  end
  return wishes
end

--- What is in question: the service that shows the breach and the subjects, or else all that does not run.
---@param after roost.Result
---@param need roost.Need
---@return roost.Resource[]
local function in_question(after, need)
  local names = { need.service }
  if need.claim == "apart" or need.claim == "together" then
    for _, subject in ipairs(need.subjects) do
      list.append(names, subject.services)
    end
  end
  return list.distinct(after.resources, function(fate)
    if need.claim == "holds" or list.find(names, fate.service) then
      return after.plan:resource(fate.resource.name)
    end
  end)
end

--- Whether a service is down for want of any node, or of quorum. No edit to the resources can help then.
---@param after roost.Result
---@param service string?
---@return boolean
local function lacks_a_cluster(after, service)
  local plan = after.plan --[[@as roost.pacemaker.Plan]]
  local policy = plan.config.options.quorum_policy
  local has_a_node = list.any(plan.nodes, function(node)
    return not after.nodes[node].absent
  end)
  local needs_quorum = list.any(after.resources, function(fate)
    local primitive = fate.resource --[[@as roost.pacemaker.Resource]]
    return fate.service == service and not fate.after[1] and primitive.definition.requires ~= "nothing"
  end)
  return not has_a_node or (after.quorum == false and needs_quorum and (policy == "stop" or policy == "suicide"))
end

--- The cluster nodes that are down before the failure.
---@param before roost.Result
---@return roost.Wish[]
local function reinforcements(before)
  return list.map(before.plan.nodes, function(node)
    local fate = before.nodes[node]
    return fate.state == "offline" and not fate.kind and { "start", node }
  end)
end

---@type roost.Repairer
return function(before, after, need)
  local plan = after.plan --[[@as roost.pacemaker.Plan]]
  local wishes
  if need.claim == "single" and need.is_split then
    wishes = safeguards(plan)
  elseif lacks_a_cluster(after, need.service) then
    wishes = reinforcements(before)
  else
    local resources = in_question(after, need)
    local devices = hindered_devices(after --[[@as roost.pacemaker.Result]])
    wishes = better_monitors(before, after, need.service)
    list.append(wishes, obstacles(before, after, list.join(devices, resources)))
    if not plan.config.options.symmetric then
      list.append(wishes, admissions(after, resources))
    end
    if need.claim == "apart" or need.claim == "together" then
      list.append(wishes, colocations(plan, need))
    end
  end
  if need.claim == "single" then
    list.append(wishes, fewer_promotions(after, need.service))
  end
  return list.map(wishes, function(wish)
    return remedies.remedy(plan, wish)
  end)
end
