--- crmsh's `xml` statement, with which it prints whatever its own syntax cannot say.
local core = require("roost.core")
local element = require("roost.text.element")
local list = require("roost.list")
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
    local is_only_for_operations = each.name ~= "requires" and element.has_option("op", each.name)
    if is_only_for_operations or each.tag == "op_expression" then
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
  if WHOLE_SECTIONS[parsed.tag] then
    list.append(cib:section(parsed.tag, line), parsed)
  elseif parsed.tag == "meta_attributes" then
    table.insert(cib:section(section_of_defaults(parsed), line), parsed)
  elseif SECTIONS[parsed.tag] then
    table.insert(cib:section(SECTIONS[parsed.tag], line), parsed)
  else
    element.refuse(line, "this element has no place in a configuration")
  end
end
