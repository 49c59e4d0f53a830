--- A result says what runs where once the cluster has acted on a plan. The analyses read only the fields that are
--- declared here. A profile's `outcome` fills them, and may keep more in classes of its own.
local outermost = require("roost.resource").outermost

local result = {}

--- A primitive on one node.
---@class roost.Copy
---@field node roost.Node
---@field role string
---@field unknown? true  its node is out of reach, so it may or may not run there

--- Why an action is taken, or cannot be. The profile's part `outcome_words` tells the rest.
---@class roost.ActionCause
---@field action? string  such as "start" or "promote"

--- An operation that has begun and has no result yet. The rest of a result takes it to succeed.
---@class roost.UnderWay
---@field action "start"|"stop"|"promote"|"demote"|"migrate"
---@field node roost.Node

---@class roost.Fate
---@field resource roost.Resource
---@field before roost.Copy[]
---@field after roost.Copy[]
---@field node? roost.Node  of the first copy afterwards whose state is known
---@field role string  of that copy. Without one, Stopped or Unknown
---@field change? "start"|"stop"|"move"|"migrate"|"restart"|"reload"|"recover"|"promote"|"demote"
---@field cause? roost.ActionCause  why this is not what was assigned
---@field trigger? roost.ActionCause  what forces a restart or a reload
--- What it is:
---@field service? string  the service that it counts for. None for a primitive that only serves others
---@field anonymous? true  it cannot be told from the other instances of its clone
---@field surplus? true  the configuration does not ask for it
---@field disabled? true  its target role or a count of 0 switches it off, so it is no loss if it does not run
---@field needless? true  a fence device that does not run, while none of the nodes that may use it could run it
---@field promoted_max? integer  how many instances of its clone are to be promoted, if the profile knows
---@field connects? "remote"|"guest"  it is the connection to a node of that kind, which has its name
---@field reconnects? true  it is a connection that, after a failure, is tried again only when some time has passed
--- How it stands:
---@field failed? true  it has failed, and is left so
---@field stuck? true  an action that it needs cannot be taken
---@field unmanaged? true
---@field under_way? roost.UnderWay
--- What decided:
---@field leader? roost.Resource  the member of its group whose scores chose the node, if that is another
---@field promotion_score? roost.Score

---@class roost.NodeFate
---@field state string  "online", or the word for what is amiss, such as "standby", "offline" or "fenced"
---@field kind? "remote"|"guest"|"bundle"  none for an ordinary node
---@field up boolean  it is in the cluster as the transition begins, and does not lose its connection
---@field absent boolean  it is out of the cluster afterwards
---@field host? roost.Node  where a bundle node's container runs afterwards

---@class roost.Fencing
---@field node roost.Node
---@field action string
---@field cause? roost.ActionCause
---@field repeated? boolean  an earlier transition has fenced the node already
---@field unsettling? boolean  the plan still counted on the node, or it will come back, so the next plan may differ

--- Why some actions wait for ever. The profile's part `outcome_words` tells it.
---@class roost.Stall

---@class roost.Result
---@field plan roost.Plan
---@field resources roost.Fate[]  one for each primitive or instance
---@field fates table<roost.Resource, roost.Fate>
---@field nodes table<roost.Node, roost.NodeFate>
---@field fenced roost.Fencing[]
---@field unfenced roost.Node[]
---@field stalls? roost.Stall[]
---@field quorum? boolean  none under a profile that knows no quorum
---@field has_chores? boolean  the transition acts on some primitive, if only to probe it or to start a monitor
---@field unverified? string[]  the ids of what is taken to be unchanged, though masked values hide whether it is

--- What an answer must say if it stands on a result with such ids: one sentence, or none.
---@param unverified? string[]
---@return string[]
function result.caveats(unverified)
  if not (unverified and unverified[1]) then
    return {}
  end
  local text = "masked values hide whether the parameters of %s have changed; if they have, the cluster restarts more"
  return { text:format(require("roost.words").list(unverified)) }
end

---@param active roost.Node[]
---@param node roost.Node?
---@return "start"|"stop"|"move"|"recover"|nil
local function change_of(active, node)
  if not active[1] then
    return node and "start"
  elseif not node then
    return "stop"
  elseif active[2] then
    return "recover"
  elseif active[1] ~= node then
    return "move"
  end
end

---@param primitive roost.Resource
---@return true?
local function is_disabled(primitive)
  local role = primitive.meta and primitive.meta["target-role"]
  return role and role:lower() == "stopped" or nil
end

--- Nobody stops the other copies of what is not managed.
---@param fate roost.Fate
local function keep_other_copies(fate)
  fate.change = nil
  for _, copy in ipairs(fate.before) do
    if copy.node ~= fate.resource.node and copy.node.state ~= "lost" and copy.node.state ~= "offline" then
      table.insert(fate.after, copy)
    end
  end
end

---@param primitive roost.Resource
---@return roost.Fate
local function fate_of(primitive)
  local active = primitive.active or {} -- a profile need not know what runs now
  local fate = {
    resource = primitive,
    before = {},
    after = {},
    role = "Stopped",
    change = change_of(active, primitive.node),
    service = primitive.name,
    anonymous = outermost(primitive).kind == "clone" or nil,
    surplus = primitive.surplus,
    disabled = is_disabled(primitive),
    unmanaged = primitive.unmanaged,
  }
  for i, node in ipairs(active) do
    fate.before[i] = { node = node, role = "Started", unknown = node.state == "unseen" or nil }
  end
  if primitive.node and primitive.node.state == "unseen" then
    fate.role = "Unknown"
    fate.after[1] = { node = primitive.node, role = "Started", unknown = true }
  elseif primitive.node then
    fate.node, fate.role = primitive.node, "Started"
    fate.after[1] = { node = primitive.node, role = "Started" }
  end
  if primitive.unmanaged and fate.change == "recover" then
    keep_other_copies(fate)
  end
  return fate
end

local IS_UP = { standby = true, maintenance = true }

--- A node whose state the plan does not give counts as up if it can take resources, or has been given some.
---@param plan roost.Plan
---@param fates roost.Fate[]
---@return table<roost.Node, roost.NodeFate>
local function node_fates(plan, fates)
  local is_used, nodes = {}, {}
  for _, fate in ipairs(fates) do
    if fate.node then
      is_used[fate.node] = true
    end
  end
  for _, node in ipairs(plan.nodes) do
    local is_usable = plan.usable:has(node)
    local state, is_up = is_usable and "online" or "unusable", is_usable or is_used[node] == true
    if node.state and node.state ~= "online" then
      state = node.state
      is_up = IS_UP[state] == true
    end
    nodes[node] = { state = state, up = is_up, absent = not is_up }
  end
  return nodes
end

--- The result under a profile that has no outcome of its own: each primitive runs where it was put.
---@param plan roost.Plan
---@return roost.Result
function result.as_assigned(plan)
  local resources, fates = {}, {}
  for i, primitive in ipairs(plan:primitives()) do
    resources[i] = fate_of(primitive)
    fates[primitive] = resources[i]
  end
  local nodes = node_fates(plan, resources)
  return { plan = plan, resources = resources, fates = fates, nodes = nodes, fenced = {}, unfenced = {} }
end

return result
