--- The lines of `crm_simulate -U`: each node's capacity before and after, and what each assignment takes.
local core = require("roost.core")
local list = require("roost.list")
local tree = require("roost.tree")
local values = require("roost.pacemaker.values")

local utilization = {}

--- The names of some amounts: first as an element writes them, then the rest.
---@param amounts roost.Amounts
---@param element roost.Element?
---@return string[]
local function written_order(amounts, element)
  local names, rest = {}, {}
  for _, set in ipairs(tree.children(element, "utilization")) do
    for _, pair in ipairs(set) do
      names[#names + 1] = amounts[pair.name] and not list.find(names, pair.name) and pair.name or nil
    end
  end
  for name in pairs(amounts) do
    rest[#rest + 1] = not list.find(names, name) and name or nil
  end
  table.sort(rest)
  return list.join(names, rest)
end

--- Pacemaker prints the names in the order of a hash table, which a row over them imitates as it does for nodes.
---@param amounts roost.Amounts
---@param element roost.Element?
---@return string
local function amounts_text(amounts, element)
  local keys, hashes, text = {}, {}, ""
  for i, name in ipairs(written_order(amounts, element)) do
    keys[i], hashes[i] = { name = name }, values.hash(name)
  end
  local space = core.space(keys, { hashes = hashes })
  local row, left = space:row(), space:set(keys)
  for _, key in ipairs(keys) do
    row:put(key, 0)
  end
  local chooser = space:chooser(left, space:capacity({}), {})
  for _ = 1, #keys do
    local first = chooser:roomiest(row)
    text = ("%s %s=%d"):format(text, first.name, amounts[first.name])
    left:remove(first)
  end
  return text
end

--- A capacity that a node lacks is listed only once something has used it.
---@param file file*
---@param plan roost.pacemaker.Plan
---@param label string
function utilization.capacities(file, plan, label)
  for _, node in ipairs(plan.nodes) do
    local left = plan.capacity:left(node)
    for name, amount in pairs(left) do
      left[name] = (amount ~= 0 or node.capacity[name] or (node.placement.gained or list.NONE)[name]) and amount or nil
    end
    file:write(label, ": ", node.name, " capacity:", amounts_text(left, node.definition.element), "\n")
  end
end

---@param file file*
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
function utilization.assignment(file, plan, resource, node)
  local text = amounts_text(resource.needs, resource.definition.element)
  file:write(plan.profile.labels.assigned, ": ", resource.id, " utilization on ", node.name, ":", text, "\n")
end

return utilization
