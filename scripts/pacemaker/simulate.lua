--- The part `simulate`: what `crm_simulate` prints for -s, -U and -R, and saves for -O and -D.
local core = require("roost.core")
local dump = require("roost.pacemaker.dump")
local list = require("roost.list")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local simulate = {}

--- The names of some amounts: first as an element writes them, then the rest.
---@param amounts roost.Amounts
---@param element roost.Element?
---@return string[]
local function written_order(amounts, element)
  local written = {}
  for _, set in ipairs(tree.children(element, "utilization")) do
    for _, nvpair in ipairs(set) do
      if amounts[nvpair.name] then
        table.insert(written, nvpair.name)
      end
    end
  end
  return list.distinct(list.join(written, list.sorted_keys(amounts)))
end

--- Pacemaker prints the names in the order of a hash table, which a row over them imitates as it does for nodes.
---@param amounts roost.Amounts
---@param element roost.Element?
---@return string
local function amounts_text(amounts, element)
  local keys, hashes = {}, {}
  for i, name in ipairs(written_order(amounts, element)) do
    keys[i] = { name = name }
    hashes[i] = values.hash(name)
  end
  local space = core.space(keys, { hashes = hashes })
  local row, left = space:row(), space:set(keys)
  for _, key in ipairs(keys) do
    row:put(key, 0)
  end
  local chooser = space:chooser(left, space:capacity({}), {})
  local text = ""
  for _ = 1, #keys do
    local first = chooser:roomiest(row)
    text = ("%s %s=%d"):format(text, first.name, amounts[first.name])
    left:remove(first)
  end
  return text
end

--- What is left on a node. A capacity that the node lacks is listed only once something has used it.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@return roost.Amounts
local function capacity_left(plan, node)
  local listed, gained = {}, node.placement.gained or list.NONE
  for name, amount in pairs(plan.capacity:left(node)) do
    if amount ~= 0 or node.capacity[name] or gained[name] then
      listed[name] = amount
    end
  end
  return listed
end

---@param to roost.Output
---@param plan roost.pacemaker.Plan
---@param label string
local function write_capacities(to, plan, label)
  for _, node in ipairs(plan.nodes) do
    local amounts = amounts_text(capacity_left(plan, node), node.definition.element)
    to:write(label, ": ", core.printable(node.name .. " capacity:" .. amounts), "\n")
  end
end

--- Only the oldest releases have a heading.
---@param to roost.Output
---@param plan roost.pacemaker.Plan
---@param shown roost.SimulatedLines
local function write_heading(to, plan, shown)
  local heading = dump.label(plan, "heading")
  if heading == "" or not (shown.scores or shown.utilization) then
    return
  elseif shown.scores and shown.utilization then
    heading = heading:gsub(":", " and utilization information:")
  elseif shown.utilization then
    heading = "Utilization information:"
  end
  to:write(dump.date_line(plan) or "", heading, "\n")
end

---@param plan_with roost.Planner
---@param to roost.Output
---@param shown roost.SimulatedLines
function simulate.write(plan_with, to, shown)
  local observer = shown.scores and dump.observer(to) or {}

  ---@param plan roost.pacemaker.Plan
  function observer.begin(plan)
    write_heading(to, plan, shown)
    if shown.utilization then
      write_capacities(to, plan, "Original")
    end
  end

  if shown.utilization then
    ---@param plan roost.pacemaker.Plan
    ---@param resource roost.pacemaker.Resource
    function observer.assigned(plan, resource, node)
      local amounts = amounts_text(resource.needs, resource.definition.element)
      local line = resource.id .. " utilization on " .. node.name .. ":" .. amounts
      to:write(dump.label(plan, "assigned"), ": ", core.printable(line), "\n")
    end
  end

  local plan = plan_with(observer) --[[@as roost.pacemaker.Plan]]
  if shown.utilization then
    write_capacities(to, plan, "Remaining")
  end
end

---@param plan_with roost.Planner
---@return roost.Utilization
function simulate.utilization(plan_with)
  local capacities, assignments, observer = {}, {}, {}

  function observer.begin(plan)
    for i, node in ipairs(plan.nodes) do
      capacities[i] = { node = node.name, original = capacity_left(plan, node) }
    end
  end

  function observer.assigned(_, resource, node)
    table.insert(assignments, { resource = resource.id, node = node.name, amounts = tree.with(resource.needs) })
  end

  local plan = plan_with(observer) --[[@as roost.pacemaker.Plan]]
  for i, capacity in ipairs(capacities) do
    capacity.remaining = capacity_left(plan, plan.nodes[i])
  end
  return { capacities = capacities, assignments = assignments }
end

---@param plan roost.pacemaker.Plan
---@return string
function simulate.scenario(plan)
  return require("roost.cib.xml").encode(require("roost.pacemaker.cib").completed(plan.cluster))
end

---@param plan roost.pacemaker.Plan
---@return roost.pacemaker.Result
function simulate.result(plan)
  return plan.profile:part("outcome")(plan, { as_simulated = true })
end

---@param result roost.pacemaker.Result
---@return string
function simulate.summary(result)
  return result.plan.profile:part("actions").summary(result.graph)
end

---@param result roost.pacemaker.Result
---@return string
function simulate.dot(result)
  return result.plan.profile:part("actions").dot(result.graph)
end

---@param result roost.pacemaker.Result
---@return string
function simulate.next_status(result)
  return require("roost.cib.xml").encode(result.plan.profile:part("next_status")(result).root)
end

return simulate
