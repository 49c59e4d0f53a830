--- A CIB that is being edited. An element is copied when it is first opened, so the cluster's own tree never changes,
--- and all that is not opened stays shared with it.
local Ids = require("roost.cib.ids")
local Plan = require("roost.plan")
local fault = require("roost.fault")
local list = require("roost.list")
local tree = require("roost.tree")

---@class roost.Draft
---@field cluster roost.Cluster
---@field options roost.PlanOptions
---@field own_constraints? roost.OwnConstraint[]
---@field quorum_memory? roost.QuorumMemory  if the votes have been counted again
---@field unscored? table<string, boolean>  once agents have been taken to do their jobs
---@field root roost.Element
---@field opened table<roost.Element, true>
---@field warnings roost.EarlyWarning[]
local Draft = {}
Draft.__index = Draft

--- A node, as far as the tree names it.
---@alias roost.Place { name: string, id: string, remote?: boolean }|roost.pacemaker.Node

---@param cluster roost.Cluster
---@param options roost.PlanOptions
---@return roost.Draft
function Draft.new(cluster, options)
  local root = tree.with(cluster.root)
  return setmetatable({
    cluster = cluster,
    options = options,
    root = root,
    own_constraints = cluster.own_constraints,
    opened = {},
    warnings = {},
  }, Draft)
end

---@param message string
---@param about roost.WarningSubject
function Draft:warn(message, about)
  table.insert(self.warnings, { message = message, about = about })
end

--- A child that may be changed. The parent must be open.
---@param parent roost.Element
---@param position integer
---@return roost.Element
function Draft:open_at(parent, position)
  if not self.opened[parent[position]] then
    parent[position] = tree.with(parent[position])
    self.opened[parent[position]] = true
  end
  return parent[position]
end

--- Opens the first child with a tag, and with an id if one is given. A missing one is made.
---@param parent roost.Element
---@param tag string
---@param id? string
---@return roost.Element
function Draft:open(parent, tag, id)
  for i = 1, #parent do
    if parent[i].tag == tag and (not id or parent[i].id == id) then
      return self:open_at(parent, i)
    end
  end
  parent[#parent + 1] = { tag = tag, id = id }
  return self:open_at(parent, #parent)
end

--- Opens a section of the configuration.
---@param tag string
---@return roost.Element
function Draft:section(tag)
  return self:open(self:open(self.root, "configuration"), tag)
end

---@param node roost.Place
---@return roost.Element? state
---@return integer? position
function Draft:find_state(node)
  for i, state in ipairs(tree.child(self.root, "status") or list.NONE) do
    if state.uname == node.name then
      return state, i
    end
  end
end

--- Opens a node's `node_state`.
---@param node roost.Place
---@return roost.Element
function Draft:state(node)
  local status = self:open(self.root, "status")
  local _, position = self:find_state(node)
  local state
  if position then
    state = self:open_at(status, position)
  else
    state = self:open(status, "node_state", node.id)
  end
  state.uname = node.name
  return state
end

--- Takes some children out of an open element.
---@param parent roost.Element
---@param is_unwanted fun(child: roost.Element): any
---@return boolean any
function Draft.remove(parent, is_unwanted)
  local count = #parent
  for i = count, 1, -1 do
    if is_unwanted(parent[i]) then
      table.remove(parent, i)
    end
  end
  return #parent < count
end

--- The value of the first pair with a name, in the sets with a tag.
---@param holder roost.Element?
---@param tag string
---@param name string
---@return string?
function Draft.value(holder, tag, name)
  for _, set in ipairs(tree.children(holder, tag)) do
    for _, pair in ipairs(set) do
      if pair.name == name then
        return pair.value
      end
    end
  end
end

--- Changes or removes each nvpair with a name in one set.
---@param draft roost.Draft
---@param holder roost.Element
---@param position integer  of the set
---@param name string
---@param value string?
---@return boolean found
local function change_pairs(draft, holder, position, name, value)
  local set, found = holder[position], false
  for i = #set, 1, -1 do
    if set[i].name == name then
      found = true
      local opened = draft:open_at(holder, position)
      if value then
        draft:open_at(opened, i).value = value
      else
        table.remove(opened, i)
      end
    end
  end
  return found
end

--- Sets or removes a name in an open element's sets with a tag. It is changed wherever it is written.
--- If no set that always applies has it, it is added to the first such set, or to a new one.
---@param holder roost.Element
---@param tag string
---@param name string
---@param value string?
---@param new_id string  for the set, if one has to be made
function Draft:set(holder, tag, name, value, new_id)
  local first_plain, is_set = nil, false
  for i, set in ipairs(holder) do
    if set.tag == tag then
      local found = change_pairs(self, holder, i, name, value)
      if not set["id-ref"] and not tree.child(set, "rule") then
        first_plain = first_plain or i
        is_set = is_set or found
      end
    end
  end
  if is_set or not value then
    return
  end
  if not first_plain then
    local new_set = { tag = tag }
    Ids.of(holder, #holder):give(new_set, new_id)
    table.insert(holder, new_set)
  end
  local set = self:open_at(holder, first_plain or #holder)
  local id = (set.id or new_id) .. "-" .. name:gsub("#", ".")
  table.insert(set, { tag = "nvpair", id = id, name = name, value = value })
end

---@param node roost.Place
---@param name string
---@return string?
function Draft:transient(node, name)
  return Draft.value(tree.child((self:find_state(node)), "transient_attributes"), "instance_attributes", name)
end

---@param node roost.Place
---@param name string
---@param value string?
function Draft:set_transient(node, name, value)
  local attributes = self:open(self:state(node), "transient_attributes")
  attributes.id = attributes.id or node.id
  self:set(attributes, "instance_attributes", name, value, "status-" .. node.id)
end

--- The cluster before these edits, read as far as its status but not placed. All drafts of a cluster share it.
---@return roost.pacemaker.Plan
function Draft:survey()
  local cluster, options = self.cluster, self.options
  local profile = cluster:profile_for(options)
  local plan = cluster.memo[cluster.root]
  if not (plan and plan.profile == profile and plan.options.now == options.now) then
    plan = Plan.new(cluster, profile, { now = options.now })
    for _, step in ipairs(profile.steps) do
      step[2](plan)
      if step[1] == "status" then
        break
      end
    end
    cluster.memo[cluster.root] = plan
  end
  return plan
end

--- The node with a name, in any case. The survey is only made if the section `nodes` lacks it.
---@param name string
---@return roost.Place?
function Draft:find_node(name)
  for _, node in ipairs(tree.find(self.root, "configuration", "nodes") or list.NONE) do
    if node.uname and node.uname:lower() == name:lower() then
      return { name = node.uname, id = node.id or node.uname, remote = node.type == "remote" }
    end
  end
  local node = require("roost.pacemaker.nodes").find(self:survey(), name)
  return node and node.definition
end

---@param name string
---@return roost.Place
function Draft:node(name)
  return self:find_node(name) or self:survey():node(name).definition
end

--- The primitives that an id stands for: all instances of one that is cloned, or all that are in a collective.
---@param id string
---@return roost.pacemaker.Resource[]
function Draft:primitives(id)
  local plan = self:survey()
  local all = plan:primitives(plan:resource(id))
  local named = list.filter(all, function(primitive)
    return primitive.name == id
  end)
  if named[1] then
    return named
  end
  return all
end

--- The one node where a resource runs, or else the one where it is promoted.
---@param id string
---@return roost.pacemaker.Node
function Draft:only_node(id)
  local plan, PROMOTED = self:survey(), require("roost.pacemaker.roles").PROMOTED
  local active, promoted = plan.space:set(), plan.space:set()
  for _, primitive in ipairs(self:primitives(id)) do
    active = active | plan.space:set(primitive.active)
    if primitive.status.role == PROMOTED then
      promoted = promoted | plan.space:set(primitive.active)
    end
  end
  if promoted:count() == 1 then
    return promoted:nodes()[1]
  end
  local found = active:nodes()
  if #found == 0 then
    fault.raise("usage", id .. " is not running")
  elseif #found > 1 then
    fault.raise("usage", ("%s runs on %d nodes: name one, as in %s@%s"):format(id, #found, id, found[1].name))
  end
  return found[1]
end

--- `crm_simulate` counts no votes. Nor does a cluster that was read as it reads one, unless the options give them.
---@return boolean
function Draft:counts_votes()
  local options = self.options
  if options.corosync or options.votes or options.device_votes then
    return true
  end
  return not self.cluster.is_literal
end

---@return roost.Cluster
function Draft:finish()
  local edited = self.cluster:edited(self.root) --[[@as roost.pacemaker.Cluster]]
  edited.quorum_memory = self.quorum_memory or edited.quorum_memory
  edited.unscored = self.unscored or edited.unscored
  edited.own_constraints = self.own_constraints
  return edited
end

return Draft
