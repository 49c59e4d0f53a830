--- The failures that a sweep tries.
local fault = require("roost.fault")
local list = require("roost.list")
local services = require("roost.analysis.services")

local MOST = 100000
local NODE_KINDS = { remote = "remote", guest = "guest", bundle = "guest" }

---@class roost.Candidate
---@field kind "node"|"remote"|"guest"|"nodes"|"resource"
---@field name string
---@field nodes string[]  those that fail, or the one on which the resource does
---@field resource? string

---@param plan roost.Plan
---@param attribute string
local function check_attribute(plan, attribute)
  local known = {}
  for _, node in ipairs(plan.nodes) do
    if node.attributes[attribute] then
      return
    end
    list.append(known, list.sorted_keys(node.attributes))
  end
  fault.raise("usage", fault.unknown("node attribute", attribute, known))
end

--- What fails as one: each node that is up, or all of them that have the same value of an attribute.
---@param result roost.Result
---@param attribute string?
---@return roost.Candidate[]
local function domains_of(result, attribute)
  local domains, by_value = {}, {}
  for _, node in ipairs(result.plan.nodes) do
    local fate, value = result.nodes[node], node.attributes[attribute]
    if fate.up and value then
      local key = value:lower()
      if not by_value[key] then
        by_value[key] = { kind = "nodes", name = attribute .. "=" .. value, nodes = {} }
        table.insert(domains, by_value[key])
      end
      table.insert(by_value[key].nodes, node.name)
    elseif fate.up then
      table.insert(domains, { kind = NODE_KINDS[fate.kind] or "node", name = node.name, nodes = { node.name } })
    end
  end
  return domains
end

--- The domains alone, then in twos, and so on.
---@param domains roost.Candidate[]
---@param depth integer
---@return roost.Candidate[]
local function combinations(domains, depth)
  local found, sizes, last_domain = {}, {}, {}
  local function add(candidate, size, position)
    table.insert(found, candidate)
    sizes[candidate], last_domain[candidate] = size, position
    if #found > MOST then
      fault.raise("usage", ("a depth of %d makes more than %d failures to try"):format(depth, MOST))
    end
  end

  for position, domain in ipairs(domains) do
    add(domain, 1, position)
  end
  for _, smaller in ipairs(found) do -- it grows on the way
    if sizes[smaller] < depth then
      for position = last_domain[smaller] + 1, #domains do
        local domain = domains[position]
        local name = smaller.name .. " + " .. domain.name
        add(
          { kind = "nodes", name = name, nodes = list.join(smaller.nodes, domain.nodes) },
          sizes[smaller] + 1,
          position
        )
      end
    end
  end
  return found
end

--- A guest's connection is left out, since to fail that is to fail the guest.
---@param fate roost.Fate
---@return roost.Candidate?
local function resource_failure(fate)
  local primitive, node = fate.resource, fate.node
  if fate.surplus or fate.connects == "guest" then
    return nil
  elseif node and services.works(fate) and list.find(primitive.active, node) then
    local name = ("%s on %s"):format(services.label(fate), node.name)
    return { kind = "resource", name = name, nodes = { node.name }, resource = primitive.id }
  end
end

---@param result roost.Result  of a cluster at rest
---@param options roost.SweepOptions
---@return roost.Candidate[]
return function(result, options)
  local found = {}
  if options.only ~= "resources" then
    if options.by then
      check_attribute(result.plan, options.by)
    end
    found = combinations(domains_of(result, options.by), options.depth or 1)
  end
  if options.only ~= "nodes" then
    list.append(found, list.map(result.resources, resource_failure))
  end
  return found
end
