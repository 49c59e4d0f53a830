--- The cluster that commands are written for. Which command is safe depends on what its CIB holds already.
local list = require("roost.list")
local tree = require("roost.tree")
local values = require("roost.cib.values")

---@class roost.CommandCluster
---@field root roost.Element  the CIB
---@field has_new_roles boolean  its release and its schema both know Promoted and Unpromoted
---@field has_new_pcs boolean  its release comes with pcs 0.12

---@class roost.CommandTarget: roost.CommandCluster
---@field index roost.CommandIndex
---@field earlier roost.Edit[]  the edits that the same command has made so far
local Target = {}
Target.__index = Target

---@class roost.CommandIndex
---@field elements table<string, roost.Element>  by id
---@field parents table<roost.Element, roost.Element>
---@field is_referred_to table<string, true>  by id
---@field constraints table<string, roost.Element[]>  by the id of a resource that they name first
---@field has_quoted_node? true  a node's name has a quotation mark, which breaks `crm configure` and others' searches
---@field has_new_bundle? true  a bundle is not Docker's, which breaks `crm configure` in crmsh 4.4

local IS_REFERENCE = { resource_ref = true, obj_ref = true, role = true, node = true }

--- Trees never change, and lint asks for thousands of commands.
---@type table<roost.Element, roost.CommandIndex>
local indexes = setmetatable({}, { __mode = "k" })

---@param root roost.Element
---@return roost.CommandIndex
local function index_of(root)
  local index = { elements = {}, parents = {}, is_referred_to = {}, constraints = {} }
  tree.walk(tree.child(root, "configuration") or {}, function(element)
    if element.id and not IS_REFERENCE[element.tag] then
      index.elements[element.id] = index.elements[element.id] or element
    end
    if element["id-ref"] then
      index.is_referred_to[element["id-ref"]] = true
    end
    if (element.uname or ""):find("['\"]") then
      index.has_quoted_node = true
    end
    if element.tag == "podman" or element.tag == "rkt" then
      index.has_new_bundle = true
    end
    local subject = element.rsc or element.first
    if subject then
      index.constraints[subject] = index.constraints[subject] or {}
      table.insert(index.constraints[subject], element)
    end
    for _, child in ipairs(element) do
      index.parents[child] = element
    end
  end)
  return index
end

---@param cluster roost.CommandCluster
---@return roost.CommandTarget
function Target.new(cluster)
  indexes[cluster.root] = indexes[cluster.root] or index_of(cluster.root)
  return setmetatable(tree.with(cluster, { index = indexes[cluster.root], earlier = {} }), Target) --[[@as any]]
end

---@param edit roost.Edit
function Target:note(edit)
  table.insert(self.earlier, edit)
end

---@param id string
---@return roost.Element?
function Target:element(id)
  return self.index.elements[id]
end

---@param id string
---@return roost.Element?
function Target:parent(id)
  return self.index.parents[self:element(id)]
end

---@param name string
---@return roost.Element?
function Target:node(name)
  return list.first(tree.find(self.root, "configuration", "nodes") or list.NONE, function(node)
    return node.uname == name
  end)
end

---@param id string
---@return boolean
function Target:is_constraint(id)
  local parent = self:parent(id)
  return parent ~= nil and parent.tag == "constraints"
end

--- The constraints that name a resource first, but for those that an earlier edit has removed.
---@param id string
---@return roost.Element[]
function Target:constraints_of(id)
  return list.filter(self.index.constraints[id] or list.NONE, function(constraint)
    return not list.any(self.earlier, function(edit)
      return edit.kind == "remove" and edit.id == constraint.id
    end)
  end)
end

---@param id string
---@return boolean
function Target:is_fence_device(id)
  local resource = self:element(id)
  local agent = resource and resource.template and self:element(resource.template) or resource
  return agent ~= nil and agent.class == "stonith"
end

--- A role by the name that the cluster knows.
---@param role string?
---@return string?
function Target:role(role)
  if self.has_new_roles then
    return role
  end
  return values.OLD_ROLES[role] or role
end

--- The sets in which a setting belongs.
---@param edit roost.Edit
---@return roost.Element[]
function Target:sets(edit)
  local configuration = tree.child(self.root, "configuration")
  if edit.kind == "option" then
    return tree.children(tree.child(configuration, "crm_config"), "cluster_property_set")
  elseif edit.kind == "default" then
    return tree.children(tree.child(configuration, "rsc_defaults"), "meta_attributes")
  elseif edit.node then
    return tree.children(self:node(edit.node), edit.kind == "capacity" and "utilization" or "instance_attributes")
  end
  return tree.children(self:element(edit.resource), edit.kind == "meta" and "meta_attributes" or "instance_attributes")
end

--- The nvpairs that give a setting its value now.
---@param edit roost.Edit
---@return roost.Element[]
function Target:nvpairs(edit)
  local found = {}
  for _, set in ipairs(self:sets(edit)) do
    for _, nvpair in ipairs(tree.children(self:element(set["id-ref"]) or set, "nvpair")) do
      if (nvpair.name or (self:element(nvpair["id-ref"]) or nvpair).name) == edit.name then
        table.insert(found, nvpair)
      end
    end
  end
  return found
end

--- Whether a setting is, or would go, where the shells look: in the first set, which has no rule and is not shared.
---@param edit roost.Edit
---@return boolean
function Target:is_in_usual_place(edit)
  local first, nvpairs = self:sets(edit)[1], self:nvpairs(edit)
  if not first then
    return true
  elseif first["id-ref"] or self.index.is_referred_to[first.id] or tree.child(first, "rule") or nvpairs[2] then
    return false
  elseif edit.kind == "option" and first.id ~= "cib-bootstrap-options" then
    return false
  end
  return not nvpairs[1] or (self.index.parents[nvpairs[1]] == first and nvpairs[1].name ~= nil)
end

return Target
