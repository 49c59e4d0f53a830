--- A CIB that is being edited. An element is copied when it is first opened, so the cluster's own tree never changes,
--- and all that is not opened stays shared with it.
local Plan = require("roost.plan")
local fault = require("roost.fault")
local list = require("roost.list")
local tree = require("roost.tree")

---@class roost.Draft
---@field cluster roost.Cluster
---@field options roost.PlanOptions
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
  return setmetatable({ cluster = cluster, options = options, root = root, opened = {}, warnings = {} }, Draft)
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
  local status, _, position = self:open(self.root, "status"), self:find_state(node)
  local state = position and self:open_at(status, position) or self:open(status, "node_state", node.id)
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

--- Sets a name in the sets with a tag under an open element, or removes it. It is changed wherever it is written, and
--- is added to a set that always applies unless one has it.
---@param holder roost.Element
---@param tag string
---@param name string
---@param value string?
---@param new_id string  for the set, if one has to be made
function Draft:set(holder, tag, name, value, new_id)
  local plain, is_settled
  for i, set in ipairs(holder) do
    local always_applies = set.tag == tag and not set["id-ref"] and not tree.child(set, "rule")
    plain = plain or always_applies and i
    for j = set.tag == tag and #set or 0, 1, -1 do
      if set[j].name == name and value then
        self:open_at(self:open_at(holder, i), j).value, is_settled = value, is_settled or always_applies
      elseif set[j].name == name then
        table.remove(self:open_at(holder, i), j)
      end
    end
  end
  if value and not is_settled then
    if not plain then
      holder[#holder + 1] = { tag = tag, id = Draft.value(holder, tag, name) and new_id .. "-" .. #holder or new_id }
    end
    local set = self:open_at(holder, plain or #holder)
    set[#set + 1] =
      { tag = "nvpair", id = (set.id or new_id) .. "-" .. name:gsub("#", "."), name = name, value = value }
  end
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
  local profile = options.profile or require("roost.pacemaker").profile_for(cluster, options.release)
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

--- The node with a name, in any case. Only one that the tree does not list takes a survey to find.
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
  return named[1] and named or all
end

--- The one node where a resource runs, or else the one where it is promoted.
---@param id string
---@return roost.pacemaker.Node
function Draft:only_node(id)
  local plan, PROMOTED = self:survey(), require("roost.pacemaker.roles").PROMOTED
  local active, promoted = plan.space:set(), plan.space:set()
  for _, primitive in ipairs(self:primitives(id)) do
    active = active | plan.space:set(primitive.active)
    promoted = primitive.status.role == PROMOTED and promoted | plan.space:set(primitive.active) or promoted
  end
  local found = (promoted:count() == 1 and promoted or active):nodes()
  if #found ~= 1 then
    local problem = found[1] and ("runs on %d nodes: name one, as in %s@%s"):format(#found, id, found[1].name)
    fault.raise("usage", id .. " " .. (problem or "is not running"))
  end
  return found[1]
end

---@return roost.Cluster
function Draft:finish()
  return self.cluster:edited(self.root)
end

return Draft
