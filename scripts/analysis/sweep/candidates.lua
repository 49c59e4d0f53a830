--- The failures that a sweep tries.
local fault = require("roost.fault")
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local services = require("roost.analysis.services")

local MOST = 100000

---@class roost.Candidate
---@field kind "node"|"remote"|"guest"|"nodes"|"resource"
---@field name string
---@field nodes string[]  those that fail, or the one on which the resource does
---@field resource? string

---@param result roost.pacemaker.Result
---@param node roost.pacemaker.Node
---@return boolean?
local function is_up(result, node)
  return node.placement.online
    and (not node.connection or node.connection.active[1] and result.fates[node.connection].node ~= nil)
end

--- Each node that is up, or each set of them with the same value of an attribute.
---@param result roost.pacemaker.Result
---@param attribute string?
---@return roost.Candidate[]
local function units_of(result, attribute)
  local units, by_value, known = {}, {}, {}
  for _, node in ipairs(result.plan.nodes) do
    local value = is_up(result, node) and node.attributes[attribute]
    if value and not by_value[value:lower()] then
      units[#units + 1] = { kind = "nodes", name = attribute .. "=" .. value, nodes = {} }
      by_value[value:lower()] = units[#units]
    end
    if value then
      table.insert(by_value[value:lower()].nodes, node.name)
    elseif is_up(result, node) then
      local kind = nodes.container_of(node) and "guest" or node.definition.remote and "remote" or "node"
      units[#units + 1] = { kind = kind, name = node.name, nodes = { node.name } }
    end
    for name in pairs(attribute and node.attributes or list.NONE) do
      known[#known + 1] = name
    end
  end
  if attribute and not list.find(known, attribute) then
    fault.raise("usage", fault.unknown("node attribute", attribute, known))
  end
  return units
end

--- The units, then their pairs, and so on.
---@param units roost.Candidate[]
---@param depth integer
---@return roost.Candidate[]
local function combinations(units, depth)
  local found, last_unit, sizes = list.join(units, {}), {}, {}
  for i, smaller in ipairs(found) do -- it grows on the way
    local size = sizes[i] or 1
    for j = (last_unit[i] or i) + 1, size < depth and #units or 0 do
      local name = smaller.name .. " + " .. units[j].name
      found[#found + 1] = { kind = "nodes", name = name, nodes = list.join(smaller.nodes, units[j].nodes) }
      last_unit[#found], sizes[#found] = j, size + 1
    end
    if #found > MOST then
      fault.raise("usage", ("a depth of %d makes more than %d failures to try"):format(depth, MOST))
    end
  end
  return found
end

--- A guest's connection is left out, since to fail that is to fail the guest.
---@param result roost.pacemaker.Result
---@param found roost.Candidate[]
local function add_resources(result, found)
  for _, fate in ipairs(result.resources) do
    local primitive, node = fate.resource, fate.node
    local is_guest = primitive.definition.is_connection and primitive.container
    if node and services.works(fate) and list.find(primitive.active, node) and not (is_guest or primitive.orphan) then
      local name = ("%s on %s"):format(primitive.unique and primitive.id or primitive.name, node.name)
      found[#found + 1] = { kind = "resource", name = name, nodes = { node.name }, resource = primitive.id }
    end
  end
end

---@param result roost.pacemaker.Result  of a cluster at rest
---@param options roost.SweepOptions
---@return roost.Candidate[]
return function(result, options)
  local found = options.only ~= "resources" and combinations(units_of(result, options.by), options.depth or 1) or {}
  if options.only ~= "nodes" then
    add_resources(result, found)
  end
  return found
end
