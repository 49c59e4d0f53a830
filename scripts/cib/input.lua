--- The ways in: a CIB from XML or from the running cluster, made whole where the input holds only a part.
local core = require("roost.core")
local fault = require("roost.fault")
local list = require("roost.list")
local tree = require("roost.tree")

local input = {}

local NO_STATUS = "the input has no status: all nodes are taken as online and empty, with quorum"

local SECTIONS = { "crm_config", "nodes", "resources", "constraints" }

--- A copy that has an empty child for each of the tags that it lacked.
---@param element roost.Element
---@param tags string[]
---@return roost.Element
local function with_children(element, tags)
  local copy = tree.with(element)
  for _, tag in ipairs(tags) do
    if not tree.child(element, tag) then
      table.insert(copy, { tag = tag })
    end
  end
  return copy
end

--- The first part of the configuration that a `cib` lacks.
---@param root roost.Element
---@return string?
local function missing_section(root)
  local configuration = tree.child(root, "configuration")
  if not configuration then
    return "configuration"
  end
  for _, tag in ipairs(SECTIONS) do
    if not tree.child(configuration, tag) then
      return tag
    end
  end
end

--- Whether the document has all the parts without which Pacemaker refuses it.
---@param root roost.Element
---@return boolean
local function is_whole(root)
  local configuration = root.tag == "cib" and tree.child(root, "configuration")
  if not configuration then
    return false
  end
  return (root["validate-with"] or "none") == "none" or not missing_section(root)
end

--- A `cib` with a `status`, and a `configuration` that has all its sections.
---@param root roost.Element  a `cib`, a `configuration`, or a tool's wrapper around a `cib`
---@param name string
---@return roost.Element
local function complete(root, name)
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

--- The CIB with quorum, and all its cluster nodes online and running nothing.
--- Remote and guest nodes need no entry: they come up when their connection is placed.
---@param root roost.Element  complete
---@return roost.Element
local function with_nodes_online(root)
  local online = require("roost.cib.node_states").online
  local old = assert(tree.child(root, "status"))
  local status = tree.with(old)
  for _, node in ipairs(tree.children(tree.find(root, "configuration", "nodes"), "node")) do
    if node.type ~= "remote" then
      local identity = { tag = "node_state", line = node.line, id = node.id, uname = node.uname }
      table.insert(status, tree.with(identity, online))
    end
  end
  return tree.map(tree.with(root, { ["have-quorum"] = "1" }), function(part)
    return part == old and status or part
  end)
end

--- Makes a whole CIB of a tree. If it has no status, the nodes are taken as online, and a note says so.
---@param root roost.Element
---@param name string
---@param notes string[]  is added to
---@param leave_offline? boolean
---@return roost.Element
function input.finish(root, name, notes, leave_offline)
  root = complete(root, name)
  if leave_offline or tree.find(root, "status", "node_state") then
    return root
  end
  table.insert(notes, NO_STATUS)
  return with_nodes_online(root)
end

--- Whether a cluster is the text of `pcs config` alone, which leaves out even the permanent attributes of nodes.
---@param cluster roost.Cluster
---@return boolean
function input.lacks_attributes(cluster)
  if cluster.format ~= "pcs" then
    return false
  end
  return not list.any(tree.children(tree.find(cluster.root, "configuration", "nodes"), "node"), function(node)
    return tree.find(node, "instance_attributes", "nvpair")
  end)
end

--- Reads a CIB in XML.
---@param source string|roost.Stream
---@param name string
---@param line integer  the one that the XML starts on
---@param as_pacemaker boolean  whether a CIB that Pacemaker reads is to stay without a status if it has none
---@return roost.Element
---@return string[] notes
---@return roost.Excerpt? after  the text that follows the XML
function input.xml(source, name, line, as_pacemaker)
  local root, text, at = core.parse_xml(source, "lrm_resources", line)
  if not root then
    error(fault.new("input", tostring(text), name, at))
  end
  local missing = missing_section(root)
  if root.tag == "cib" and (missing or not root["validate-with"]) then
    require("roost.cib.filtered")(root, name, missing)
  end
  local notes = {}
  return input.finish(root, name, notes, as_pacemaker and is_whole(root)), notes, text and { text = text, line = at }
end

--- The CIB of the cluster that this machine belongs to, as text.
---@return string
---@return string name  for messages
function input.live()
  local name = "cibadmin -Q"
  local pipe, message = io.popen(name .. " 2>&1 </dev/null")
  if not pipe then
    error(fault.new("input", tostring(message), name))
  end
  local output = pipe:read("a") or ""
  local succeeded, how, code = pipe:close()
  if not succeeded then
    local complaint = output:match("^%s*([^\n<]*)")
    local cause = complaint ~= "" and complaint or ("ended with %s %d"):format(how, code)
    fault.raise("input", "cannot query the cluster: " .. cause, name)
  end
  return output, name
end

return input
