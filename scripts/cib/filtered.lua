--- Refuses a CIB of which ACLs have hidden a part. cibadmin prints such a one without a word of warning.
local fault = require("roost.fault")
local list = require("roost.list")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local MESSAGE = "%s, as when ACLs have hidden a part of it, so no answer could be trusted: query it as root. "
  .. "If you wrote it yourself, give it a validate-with and all its sections"

--- In a cluster each of these has an id, and ACLs never hide that.
local IDENTIFIED = { node = true, node_state = true, primitive = true, cluster_property_set = true, nvpair = true }

--- Whether cibadmin cannot have printed an element: it starts a line with each one, and leaves out no id.
---@param element roost.Element
---@return boolean
local function is_hand_written(element)
  if IDENTIFIED[element.tag] and not (element.id or element["id-ref"]) then
    return true
  end
  return list.any(element, function(child)
    return child.line == element.line or is_hand_written(child)
  end)
end

---@param root roost.Element
---@return table<string, string>
local function properties_of(root)
  local properties = {}
  for _, set in ipairs(tree.find(root, "configuration", "crm_config") or list.NONE) do
    for _, nvpair in ipairs(set) do
      if nvpair.name then
        properties[nvpair.name] = properties[nvpair.name] or nvpair.value
      end
    end
  end
  return properties
end

--- What shows that a CIB has been filtered, if anything does.
---@param root roost.Element
---@param missing? string
---@return string?
local function sign_of(root, missing)
  local properties = properties_of(root)
  -- The attributes of the root are shown only to a user who may read all that is not denied.
  local is_bare = next(tree.attributes(root)) == nil
  if values.is_true(properties["enable-acl"]) then
    if is_bare then
      return "the <cib> has no attributes"
    elseif missing then
      return ("the <configuration> has no <%s>"):format(missing)
    end
  elseif is_bare and not is_hand_written(root) then
    if missing then
      return ("the <cib> has no <%s> and no attributes"):format(missing)
    elseif properties["dc-version"] then
      return "the <cib> has no attributes"
    end
  end
end

---@param root roost.Element  a `cib`
---@param name string
---@param missing? string  the tag of a section that it lacks
return function(root, name, missing)
  local sign = sign_of(root, missing)
  if sign then
    fault.raise("input", MESSAGE:format(sign), name, root.line)
  end
end
