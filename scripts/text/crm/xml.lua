--- crmsh's `xml` statement, with which it prints whatever its own syntax cannot say.
local core = require("roost.core")
local element = require("roost.text.element")
local tree = require("roost.tree")

local SECTIONS = {
  cluster_property_set = "crm_config",
  node = "nodes",
  primitive = "resources",
  template = "resources",
  group = "resources",
  clone = "resources",
  master = "resources",
  bundle = "resources",
  rsc_location = "constraints",
  rsc_colocation = "constraints",
  rsc_order = "constraints",
  rsc_ticket = "constraints",
  tag = "tags",
  alert = "alerts",
  acl_role = "acls",
  acl_target = "acls",
  acl_group = "acls",
  acl_user = "acls",
}
local WHOLE_SECTIONS = { ["fencing-topology"] = true, rsc_defaults = true, op_defaults = true }

--- A set of defaults is printed without its parent, so only what it holds tells whose defaults they are.
---@param set roost.Element
---@return string
local function section_of_defaults(set)
  local section = "rsc_defaults"
  tree.walk(set, function(each)
    if each.tag == "op_expression" or each.name ~= "requires" and element.has_option("op", each.name) then
      section = "op_defaults"
    end
  end)
  return section
end

---@param source string
---@param line integer
---@param cib roost.text.Document
return function(source, line, cib)
  -- The parser's own message may quote a value.
  local parsed, _, bad_line = core.parse_xml(source, nil, line)
  if not parsed then
    return element.refuse(bad_line or line, "the XML of this statement is not well formed")
  end
  local whole = WHOLE_SECTIONS[parsed.tag] and parsed.tag
  local tag = whole or SECTIONS[parsed.tag] or parsed.tag == "meta_attributes" and section_of_defaults(parsed)
  local section = cib:section(tag or element.refuse(line, "this element has no place in a configuration"), line)
  for _, child in ipairs(whole and parsed or { parsed }) do
    section[#section + 1] = child
  end
end
