--- Dealing the instances of a clone, or the containers of a bundle, out to nodes: first those that can stay where
--- they are, then the rest.
local choice = require("roost.pacemaker.placement.choice")
local colocation_lists = require("roost.pacemaker.placement.colocation_lists")
local dispatch = require("roost.pacemaker.placement.dispatch")
local resources = require("roost.pacemaker.resources")
local rows = require("roost.pacemaker.rows")
local tree = require("roost.tree")

---@param parent roost.pacemaker.Resource
---@param node roost.pacemaker.Node?
local function count_instance(parent, node)
  if node and parent.row:get(node) then
    local counts = parent.placement.counts --[[@as table]]
    counts[node] = (counts[node] or 0) + 1
    if counts[node] >= parent.definition.node_limit then
      parent.placement.full:add(node)
    end
  end
end

--- Bans those of an instance's nodes that are not `open`, for its members too.
---@param instance roost.pacemaker.Resource
---@param open roost.Set
---@param cause roost.Cause
local function close(instance, open, cause)
  instance.row:restrict(open, cause)
  if instance.children[1] then
    local closed = instance.row:nodes() - open
    for _, member in ipairs(instance.children) do
      member.row:ban(closed, cause)
    end
  end
end

---@param plan roost.pacemaker.Plan
---@param parent roost.pacemaker.Resource
---@param instance roost.pacemaker.Resource
local function close_nodes(plan, parent, instance)
  if instance.orphan then
    return close(instance, plan.space:set(), plan:cause("orphan", instance))
  end
  close(instance, plan.usable, plan:cause("unusable", instance))
  close(instance, parent.row:nodes(0), plan:cause("parent", parent, plan.journal and parent.row:mark()))
  close(instance, plan.status.existing - parent.placement.full, plan:cause("node-limit", parent))
end

--- One attempt, which is final. A group that lands elsewhere cannot be taken back, and then counts for no node.
---@param plan roost.pacemaker.Plan
---@param parent roost.pacemaker.Resource
---@param instance roost.pacemaker.Resource
---@param home roost.pacemaker.Node
---@return boolean stayed
local function attempt_once(plan, parent, instance, home)
  close_nodes(plan, parent, instance)
  local saved = instance.row:copy()
  local node = dispatch.place(plan, instance, home)
  if node and node ~= home then
    saved:rehash()
    instance.row:assign(saved)
    if instance.kind == "primitive" then
      choice.undo(plan, instance)
    end
  end
  return node == home
end

--- While the instance would rather be elsewhere, that node is reserved for another instance, and it tries again.
---@param plan roost.pacemaker.Plan
---@param parent roost.pacemaker.Resource
---@param instance roost.pacemaker.Resource
---@param home roost.pacemaker.Node
---@param most integer  attempts
---@return boolean stayed
local function attempt_repeatedly(plan, parent, instance, home, most)
  local placement = parent.placement
  local parent_row, counts, full = parent.row:copy(), placement.counts, placement.full
  local saved = {}
  local reserved = 0
  local node
  resources.walk(instance, function(part)
    saved[part] = part.row:copy()
    saved[part]:rehash() -- Pacemaker copies the table twice, and each copy changes the order of its nodes
    saved[part]:rehash()
  end)
  repeat
    close_nodes(plan, parent, instance)
    node = dispatch.place(plan, instance, home, true)
    if node ~= home then
      for part, row in pairs(saved) do
        part.row:assign(row)
      end
      instance.placed = false -- if it found no node at all, the members of a group stay placed
    end
    if node and node ~= home then
      choice.undo(plan, instance)
      placement.counts = tree.with(placement.counts)
      placement.full = placement.full:copy()
      count_instance(parent, node)
      reserved = reserved + 1
    end
  until node == home or not node or reserved >= most
  placement.counts, placement.full = counts, full
  parent.row:assign(parent_row)
  return node == home
end

--- The node where an instance runs, if that has not had its share of them yet.
---@param plan roost.pacemaker.Plan
---@param parent roost.pacemaker.Resource
---@param instance roost.pacemaker.Resource
---@param share integer
---@return roost.pacemaker.Node?
local function home_of(plan, parent, instance, share)
  if instance.placed or instance.placement.failed or instance.placement.in_progress then
    return nil
  end
  local node = resources.current_node(instance)
  if node and plan.usable:has(node) and node.status.base >= 0 and (parent.placement.counts[node] or 0) < share then
    return node
  end
end

---@param plan roost.pacemaker.Plan
---@param parent roost.pacemaker.Resource
---@param instances roost.pacemaker.Resource[]  in the order of their turns
return function(plan, parent, instances)
  local total = parent.definition.total
  local usable = (parent.row:nodes() & plan.usable):count()
  local share = usable > 0 and math.max(total // usable, 1) or 1
  local stay = plan.switches.repeated_attempts and attempt_repeatedly or attempt_once
  parent.placement.counts = {}
  if parent.definition.node_limit > 0 then
    parent.placement.full = plan.space:set()
  else
    parent.placement.full = plan.status.existing:copy()
  end
  local given = 0
  for _, instance in ipairs(instances) do
    local home = given < total and home_of(plan, parent, instance, share)
    if home then
      colocation_lists.before_attempt(plan, instance, usable)
      if (instance.row:get(home) or -1) >= 0 and stay(plan, parent, instance, home, total - given) then
        count_instance(parent, home)
        given = given + 1
      end
    end
  end
  for _, instance in ipairs(instances) do
    if not instance.placed and given >= total then
      rows.ban_everywhere(plan, instance, plan:cause("surplus", parent))
    elseif not (instance.placed or instance.placement.in_progress) then
      colocation_lists.before_attempt(plan, instance, usable)
      close_nodes(plan, parent, instance)
      local node = dispatch.place(plan, instance)
      if node then
        count_instance(parent, node)
        given = given + 1
      end
    end
  end
end
