--- Keeps the instances of each clone or bundle, or else the resources of one tag, in different racks or sites.
local INFINITY = require("roost").INFINITY

--- Adds to `peers` what a tag or a resource stands for, in pieces that have one node each.
---@param plan roost.Plan
---@param id string
---@param peers roost.Resource[]
---@param seen table<string, true>
local function collect(plan, id, peers, seen)
  local resource = not seen[id] and plan:find(id)
  local members = not seen[id] and not resource and plan.tags[id]
  seen[id] = true
  for _, member in ipairs(members or {}) do
    collect(plan, member, peers, seen)
  end
  resource = resource and plan:resource(id)
  local first = resource and resource.kind ~= "group" and resource.children[1]
  for _, peer in ipairs(first and first.siblings or { resource or nil }) do
    peers[#peers + 1] = peer
  end
end

---@param resource roost.Resource
---@return roost.Resource[]
local function siblings_of(resource)
  return resource.parent and resource.parent.kind ~= "group" and resource.siblings or {}
end

---@param attribute? string  the node attribute that names the domain
---@param penalty? roost.Score  for each peer that a domain has already; INFINITY refuses the domain
---@param tag? string
---@return roost.Policy
return function(attribute, penalty, tag)
  attribute, penalty = tostring(attribute or "rack"), penalty or 10000
  if math.type(penalty) ~= "integer" or penalty < 1 then
    error("penalty must be a score above 0", 0)
  end
  local policy, tagged = { name = "spread" }, {}

  function policy.prepare(plan)
    local peers, is_known = {}, false
    for _, node in ipairs(plan.nodes) do
      is_known = is_known or node.attributes[attribute] ~= nil
    end
    if not is_known then
      plan:warn(('spread: no node has the attribute "%s", so all are one domain'):format(attribute))
    end
    if tag then
      collect(plan, tostring(tag), peers, {})
      if not peers[1] then
        plan:warn(('spread: there is no tag "%s" with a resource in it'):format(tag))
      end
    end
    tagged = {}
    for _, peer in ipairs(peers) do
      tagged[peer] = peers
    end
  end

  function policy.score(plan, resource, scores)
    local domains, charged = plan:partition(attribute), {}
    local own = resource.active[1] and domains:class_of(resource.active[1])
    for _, peer in ipairs(tag and (tagged[resource] or {}) or siblings_of(resource)) do
      local node, charge = plan:node_of(peer), penalty
      if not (node or peer.placed) and peer.active[1] and domains:class_of(peer.active[1]) ~= own then
        node, charge = peer.active[1], math.min(penalty, INFINITY) // 2 -- its turn is to come: do not drive it out
      end
      local domain = node and peer ~= resource and domains:class_of(node)
      -- Penalties must not add up to a refusal.
      if domain and (charge >= INFINITY or (charged[domain] or 0) + charge < INFINITY) then
        charged[domain] = (charged[domain] or 0) + charge
        scores:add_on(domains:peers_of(node), -charge, peer)
      end
    end
  end

  return policy
end
