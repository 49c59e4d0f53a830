--- Keeps the instances of each clone or bundle, or else the resources of one tag, in different racks or sites.
local INFINITY = require("roost").INFINITY

--- Adds to `peers` what the id of a tag or a resource stands for. A clone or a bundle stands for its instances.
---@param plan roost.Plan
---@param id string
---@param peers roost.Resource[]
---@param seen table<string, true>
local function collect(plan, id, peers, seen)
  if seen[id] then
    return
  end
  seen[id] = true
  if not plan:find(id) then
    for _, member in ipairs(plan.tags[id] or {}) do
      collect(plan, member, peers, seen)
    end
    return
  end

  local resource = plan:resource(id)
  local instance = resource.kind ~= "group" and resource.children[1]
  if instance and instance.siblings then
    for _, peer in ipairs(instance.siblings) do
      peers[#peers + 1] = peer
    end
  else
    peers[#peers + 1] = resource
  end
end

--- All the instances of the clone or bundle that a resource is an instance of.
---@param resource roost.Resource
---@return roost.Resource[]?
local function siblings_of(resource)
  if resource.parent and resource.parent.kind ~= "group" then
    return resource.siblings
  end
end

---@param plan roost.Plan
---@param attribute string
---@return boolean
local function any_node_has(plan, attribute)
  for _, node in ipairs(plan.nodes) do
    if node.attributes[attribute] ~= nil then
      return true
    end
  end
  return false
end

---@param attribute? string  the node attribute that names the domain
---@param penalty? roost.Score  for each peer that a domain has already; INFINITY refuses the domain
---@param tag? string
---@return roost.Policy
return function(attribute, penalty, tag)
  attribute = tostring(attribute or "rack")
  penalty = penalty or 10000
  if math.type(penalty) ~= "integer" or penalty < 1 then
    error("penalty must be a score above 0", 0)
  end
  local policy = { name = "spread" }
  local tagged = {} ---@type table<roost.Resource, roost.Resource[]>  for each resource of the tag, all of them

  function policy.prepare(plan)
    if not any_node_has(plan, attribute) then
      plan:warn(
        ('spread: no node has the attribute "%s", so all are one domain'):format(attribute),
        { kind = "unknown-attribute", id = attribute }
      )
    end
    local peers = {}
    if tag then
      collect(plan, tostring(tag), peers, {})
      if not peers[1] then
        plan:warn(
          ('spread: there is no tag "%s" with a resource in it'):format(tag),
          { kind = "unknown-tag", id = tag }
        )
      end
    end
    tagged = {}
    for _, peer in ipairs(peers) do
      tagged[peer] = peers
    end
  end

  function policy.score(plan, resource, scores)
    local peers
    if tag then
      peers = tagged[resource]
    else
      peers = siblings_of(resource)
    end
    local domains = plan:partition(attribute)
    local own_domain = resource.active[1] and domains:class_of(resource.active[1])
    local charged = {}
    for _, peer in ipairs(peers or {}) do
      local node = plan:node_of(peer)
      local charge = penalty
      local runs_on = peer.active[1]
      if not (node or peer.placed) and runs_on and domains:class_of(runs_on) ~= own_domain then
        -- The peer is still to be placed. Half a penalty where it runs keeps this one from driving it out.
        node = runs_on
        charge = math.min(penalty, INFINITY) // 2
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
