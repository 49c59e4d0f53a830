--- Refuses a CIB of which ACLs have hidden a part. cibadmin prints such a one without a word of warning.
local fault = require("roost.fault")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local MESSAGE = "%s, as when ACLs have hidden a part of it, so no answer could be trusted: query it as root. "
  .. "If you wrote it yourself, give it a validate-with and all its sections"

---@param root roost.Element  a `cib`
---@param name string
---@param missing? string  the tag of a section that it lacks
return function(root, name, missing)
  local has_acls, is_from_cluster = false, false
  for _, set in ipairs(tree.find(root, "configuration", "crm_config") or {}) do
    for _, nvpair in ipairs(set) do
      has_acls = has_acls or (nvpair.name == "enable-acl" and values.is_true(nvpair.value))
      is_from_cluster = is_from_cluster or nvpair.name == "dc-version"
    end
  end
  -- The attributes of the root are shown only to a user who may read all that is not denied.
  local is_bare = next(tree.attributes(root)) == nil
  local sign
  if is_bare and missing == "configuration" then
    sign = "the <cib> has no <configuration> and no attributes"
  elseif is_bare and (missing or has_acls or is_from_cluster) then
    sign = "the <cib> has no attributes"
  elseif missing and has_acls then
    sign = ("the <configuration> has no <%s>"):format(missing)
  end
  if sign then
    fault.raise("input", MESSAGE:format(sign), name, root.line)
  end
end
