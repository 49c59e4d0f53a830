--- Keeps the instances of each clone or bundle, or else the resources of one tag, in different racks or sites.
local INFINITY = require("roost").INFINITY

local TRUE = { ["true"] = true, yes = true, y = true, on = true, ["1"] = true }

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

---@param peer roost.Resource
---@return boolean
local function is_disabled(peer)
  return (peer.meta["target-role"] or ""):lower() == "stopped"
end

--- The node where a peer runs, if nothing yet says that it must leave.
---@param plan roost.Plan
---@param peer roost.Resource
---@return roost.Node?
local function home_of(plan, peer)
  local node = peer.active[1]
  if node and not is_disabled(peer) and plan.usable:has(node) and (peer.row:get(node) or -INFINITY) > -INFINITY then
    return node
  end
end

--- Whether it matters which copies of a clone are stopped: one may be promoted, or each has a part of its own to play.
---@param clone roost.Resource
---@return boolean
local function has_distinct_copies(clone)
  return TRUE[(clone.meta.promotable or ""):lower()] or TRUE[(clone.meta["globally-unique"] or ""):lower()] or false
end

--- If a clone runs more copies than it is to have: for each node that runs one, whether it keeps any. They are kept
--- one by one, each in the domain that has fewest so far, and there by its score. If all are in one domain, no
--- choice spreads them better than another, so it is left to the profile.
---@param plan roost.Plan
---@param domains roost.Partition
---@param clone roost.Resource
---@return table<roost.Node, boolean>?
local function survivors_of(plan, domains, clone)
  local wanted = tonumber(clone.meta["clone-max"] or "")
  local copies, survivors = {}, {}
  local is_one_domain = true
  for _, instance in ipairs(clone.children) do
    local node = instance.active[1]
    if node and plan.usable:has(node) and (clone.row:get(node) or -INFINITY) > -INFINITY then
      table.insert(copies, { node = node, score = instance.row:get(node) or 0 })
      survivors[node] = false
      if domains:class_of(node) ~= domains:class_of(copies[1].node) then
        is_one_domain = false
      end
    end
  end
  if is_one_domain or not wanted or #copies <= wanted then
    return nil
  end

  local kept = {}
  for _ = 1, wanted do
    local best, fewest = 1, math.huge
    for i, copy in ipairs(copies) do
      local count = kept[domains:class_of(copy.node)] or 0
      if count < fewest or count == fewest and copy.score > copies[best].score then
        best, fewest = i, count
      end
    end
    local node = table.remove(copies, best).node
    kept[domains:class_of(node)] = fewest + 1
    survivors[node] = true
  end
  return survivors
end

--- Whether a node that is to keep a copy can still take this instance. If none can, a ban from the rest would stop it.
---@param plan roost.Plan
---@param instance roost.Resource
---@param survivors table<roost.Node, boolean>
---@return boolean
local function can_join_survivors(plan, instance, survivors)
  local open = instance.row:nodes(1 - INFINITY) & plan.capacity:fitting(instance.needs)
  for _, sibling in ipairs(instance.siblings) do
    if sibling ~= instance then
      open = open - plan.space:set({ plan:node_of(sibling) })
    end
  end
  for _, node in ipairs(open:nodes()) do
    if survivors[node] then
      return true
    end
  end
  return false
end

--- A peer, and the node that it has or is expected to keep.
---@class roost.spread.Seat
---@field peer roost.Resource
---@field node roost.Node
---@field gives_way boolean  its turn is still to come, and it has no better claim than the resource in question

--- Where the peers of a resource are. One that is yet to be placed counts where it runs, so nothing drives it out.
---@param plan roost.Plan
---@param domains roost.Partition
---@param resource roost.Resource
---@param peers roost.Resource[]
---@param survivors table<roost.Node, boolean>?
---@return roost.spread.Seat[]
local function seats_of(plan, domains, resource, peers, survivors)
  local own_domain = resource.active[1] and domains:class_of(resource.active[1])
  local seats = {}
  for _, peer in ipairs(peers) do
    local node, gives_way = plan:node_of(peer), false
    if not (node or peer.placed or survivors) then
      node = home_of(plan, peer)
      gives_way = node ~= nil and domains:class_of(node) == own_domain
    end
    local is_surplus = survivors and survivors[node] == false
    if node and peer ~= resource and not is_surplus then
      table.insert(seats, { peer = peer, node = node, gives_way = gives_way })
    end
  end
  return seats
end

--- Where the peers that have no node yet are likely to go: each to the emptiest domain that has room for it. What runs
--- need not move to fill a gap that they will fill.
---@param plan roost.Plan
---@param domains roost.Partition
---@param resource roost.Resource
---@param peers roost.Resource[]
---@param seats roost.spread.Seat[]  of the others
---@return roost.spread.Seat[]
local function expected_seats(plan, domains, resource, peers, seats)
  local expected, taken, copies = {}, {}, {}
  local function count(node)
    table.insert(taken, node)
    copies[domains:class_of(node)] = (copies[domains:class_of(node)] or 0) + 1
  end
  local home = home_of(plan, resource)
  if not home then
    return expected
  end
  count(home)
  for _, seat in ipairs(seats) do
    count(seat.node)
  end

  for _, peer in ipairs(peers) do
    if not (peer.placed or plan:node_of(peer) or home_of(plan, peer) or is_disabled(peer)) then
      local open = plan.usable & plan.capacity:fitting(peer.needs) & peer.row:nodes(1 - INFINITY)
      local best, fewest = nil, math.huge
      for _, node in ipairs((open - plan.space:set(taken)):nodes()) do
        local others = copies[domains:class_of(node)] or 0
        if others < fewest then
          best, fewest = node, others
        end
      end
      if best then
        count(best)
        table.insert(expected, { peer = peer, node = best, gives_way = true })
      end
    end
  end
  return expected
end

--- Whether a peer's own scores would let it go to another domain.
---@param plan roost.Plan
---@param domains roost.Partition
---@param seat roost.spread.Seat
---@param penalty roost.Score
---@return boolean
local function could_leave(plan, domains, seat, penalty)
  local row = seat.peer.row
  local elsewhere = plan.usable - domains:peers_of(seat.node)
  return (row:nodes(math.max(row:get(seat.node) - penalty + 1, 1 - INFINITY)) & elsewhere):count() > 0
end

--- Refuses each domain that one more copy would put too far ahead of the emptiest.
---@param plan roost.Plan
---@param domains roost.Partition
---@param seats roost.spread.Seat[]
---@param expected roost.spread.Seat[]  only a recovery among them is counted on
---@param skew integer
---@param scores roost.Row
local function limit_skew(plan, domains, seats, expected, skew, scores)
  local copies, firm_copies = {}, {}
  for _, seat in ipairs(seats) do
    local domain = domains:class_of(seat.node)
    copies[domain] = (copies[domain] or 0) + 1
    if not seat.gives_way then
      firm_copies[domain] = (firm_copies[domain] or 0) + 1
    end
  end
  for _, seat in ipairs(expected) do
    if seat.peer.active[1] then
      local domain = domains:class_of(seat.node)
      copies[domain] = (copies[domain] or 0) + 1
    end
  end
  local fewest = math.huge
  for _, node in ipairs(plan.usable:nodes()) do
    fewest = math.min(fewest, copies[domains:class_of(node)] or 0)
  end
  for _, seat in ipairs(seats) do
    local domain = domains:class_of(seat.node)
    if (firm_copies[domain] or 0) + 1 - fewest > skew then
      scores:ban(domains:peers_of(seat.node), ("its domain would lead another by more than %d"):format(skew))
      firm_copies[domain] = nil -- to say it once
    end
  end
end

---@param attribute? string  the node attribute that names the domain
---@param penalty? roost.Score  for each peer that a domain has already; INFINITY refuses the domain
---@param tag? string
---@param skew? integer  the most by which the numbers of peers in two domains may differ
---@return roost.Policy
return function(attribute, penalty, tag, skew)
  attribute = tostring(attribute or "rack")
  penalty = penalty or 10000
  if math.type(penalty) ~= "integer" or penalty < 1 then
    error("penalty must be a score above 0", 0)
  elseif skew ~= nil and (math.type(skew) ~= "integer" or skew < 1) then
    error("skew must be a whole number, 1 or more", 0)
  end
  local policy = { name = "spread" }
  local domains ---@type roost.Partition
  local tagged = {} ---@type table<roost.Resource, roost.Resource[]>  for each resource of the tag, all of them
  local shrinking = {} ---@type table<roost.Resource, table<roost.Node, boolean>>  the survivors of each such clone

  ---@param resource roost.Resource
  ---@return roost.Resource[]?
  local function peers_of(resource)
    if tag then
      return tagged[resource]
    end
    return siblings_of(resource)
  end

  function policy.prepare(plan)
    domains = plan:partition(attribute)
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
    shrinking = {}
    for _, top in ipairs(plan.resources) do
      if top.kind == "clone" and not has_distinct_copies(top) then
        shrinking[top] = survivors_of(plan, domains, top)
      end
    end
  end

  function policy.filter(plan, resource, scores)
    local peers, survivors = peers_of(resource), shrinking[resource.parent]
    if not peers then
      return
    end
    if survivors and can_join_survivors(plan, resource, survivors) then
      for _, node in ipairs(plan.nodes) do
        if survivors[node] == false then
          scores:add(node, -INFINITY, "the copies that remain are better spread without this one")
        end
      end
    end
    if penalty < INFINITY and not skew then
      return
    end

    local seats = seats_of(plan, domains, resource, peers, survivors)
    if skew then
      limit_skew(plan, domains, seats, expected_seats(plan, domains, resource, peers, seats), skew, scores)
    end
    for _, seat in ipairs(seats) do
      if penalty >= INFINITY and not seat.gives_way then
        scores:ban(domains:peers_of(seat.node), seat.peer)
      end
    end
  end

  function policy.score(plan, resource, scores)
    local peers, survivors = peers_of(resource), shrinking[resource.parent]
    if not peers then
      return
    end
    if survivors then
      for _, node in ipairs(plan.nodes) do
        if survivors[node] then
          scores:add(node, 1, "a copy that remains runs here")
        end
      end
    end

    local charged = {}
    local function charge(seat)
      local domain = domains:class_of(seat.node)
      local total = (charged[domain] or 0) + penalty
      if total < INFINITY then -- penalties must not add up to a refusal
        charged[domain] = total
        scores:add_on(domains:peers_of(seat.node), -penalty, seat.peer)
      end
    end
    local seats = seats_of(plan, domains, resource, peers, survivors)
    for _, seat in ipairs(seats) do
      if not (seat.gives_way and could_leave(plan, domains, seat, penalty)) then
        charge(seat)
      end
    end
    for _, seat in ipairs(expected_seats(plan, domains, resource, peers, seats)) do
      if domains:class_of(seat.node) ~= domains:class_of(resource.active[1]) then
        charge(seat)
      end
    end
  end

  function policy.prefer(_, resource)
    if peers_of(resource) then
      return resource.active[1]
    end
  end

  return policy
end
