--- Makes a whole CIB of the part that an input holds.
local fault = require("roost.fault")
local tree = require("roost.tree")

local cib = {}

local SECTIONS = { "crm_config", "nodes", "resources", "constraints" }

--- A copy that has an empty child for each of the tags that it lacked.
---@param element roost.Element
---@param tags string[]
---@return roost.Element
local function with_children(element, tags)
  local copy = tree.with(element)
  for _, tag in ipairs(tags) do
    copy[#copy + 1] = not tree.child(element, tag) and { tag = tag } or nil
  end
  return copy
end

--- Whether the document has all the parts without which Pacemaker refuses it.
---@param root roost.Element
---@return boolean
function cib.is_whole(root)
  local configuration = root.tag == "cib" and tree.child(root, "configuration")
  if not configuration then
    return false
  end
  return (root["validate-with"] or "none") == "none" or #with_children(configuration, SECTIONS) == #configuration
end

--- A `cib` with a `status`, and a `configuration` that has all its sections.
---@param root roost.Element  a `cib`, a `configuration`, or a tool's wrapper around a `cib`
---@param name string
---@return roost.Element
function cib.complete(root, name)
  if root.tag == "configuration" then
    root = { tag = "cib", line = root.line, root }
  elseif root.tag ~= "cib" then
    local message = ('not a CIB: the root element is <%.64s>, where "cibadmin -Q" gives <cib>'):format(root.tag)
    root = tree.child(root, "cib") or error(fault.new("input", message, name, root.line))
  end
  if not tree.child(root, "configuration") then
    fault.raise("input", "the <cib> has no <configuration>", name, root.line)
  end
  return tree.map(with_children(root, { "status" }), function(part)
    return part.tag == "configuration" and with_children(part, SECTIONS) or part
  end)
end

---@param root roost.Element
---@return boolean
function cib.has_status(root)
  return tree.find(root, "status", "node_state") ~= nil
end

--- The CIB with quorum, and all its cluster nodes online and running nothing.
--- Remote and guest nodes need no entry: they come up when their connection is placed.
---@param root roost.Element  complete
---@return roost.Element
function cib.with_nodes_online(root)
  local old = assert(tree.child(root, "status"))
  local status = tree.with(old)
  for _, node in ipairs(tree.children(tree.find(root, "configuration", "nodes"), "node")) do
    if node.type ~= "remote" then
      status[#status + 1] = {
        tag = "node_state",
        line = node.line,
        id = node.id,
        uname = node.uname,
        in_ccm = "true",
        crmd = "online",
        join = "member",
        expected = "member",
      }
    end
  end
  return tree.map(tree.with(root, { ["have-quorum"] = "1" }), function(part)
    return part == old and status or part
  end)
end

return cib
