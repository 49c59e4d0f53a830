--- Gives an id to each element that needs one. An id comes from what the element says or belongs to,
--- so that it stays the same when something else is edited.
local Ids = require("roost.cib.ids")
local tree = require("roost.tree")

local ids = {}

--- What the id of each such element adds to its parent's.
ids.SUFFIXES = {
  cluster_property_set = "options",
  date_expression = "date",
  date_spec = "spec",
  duration = "duration",
  expression = "test",
  instance_attributes = "attributes",
  meta_attributes = "meta",
  nvpair = "pair",
  op = "op",
  op_expression = "op",
  resource_set = "set",
  rsc_expression = "agent",
  rule = "rule",
  utilization = "utilization",
}

--- The first word of a constraint's id, and the attributes that follow it.
local CONSTRAINTS = {
  rsc_location = { "location", "rsc", "rsc-pattern", "node" },
  rsc_colocation = { "colocation", "rsc", "with-rsc" },
  rsc_order = { "order", "first", "then" },
  rsc_ticket = { "ticket", "ticket", "rsc" },
}

---@param element roost.Element
---@param owner string
---@return string?
local function stem(element, owner)
  local parts = CONSTRAINTS[element.tag]
  if not parts then
    local suffix = ids.SUFFIXES[element.tag]
    return suffix and owner .. "-" .. (element.name or suffix)
  end
  local words = { parts[1] }
  if element.tag == "rsc_location" and (tree.child(element, "rule") or element).score == "-INFINITY" then
    words[1] = "ban"
  end
  for i = 2, #parts do
    words[#words + 1] = element[parts[i]]
  end
  words[#words + 1] = (tree.find(element, "resource_set", "resource_ref") or {}).id
  return table.concat(words, "-")
end

---@param root roost.Element  a tree that is still being built
function ids.assign(root)
  local taken = Ids.of(root, 2)

  local function visit(element, owner)
    local wanted = not element.id and not element["id-ref"] and stem(element, owner)
    if wanted then
      taken:give(element, (wanted:gsub("[^%w_.-]", "."):gsub("^[^%a_]", "_%0")))
    end
    if element.tag ~= "operations" then
      owner = element.tag
    end
    for _, child in ipairs(element) do
      visit(child, element.uname or element.id or owner)
    end
  end
  visit(root, "cib")
end

return ids
