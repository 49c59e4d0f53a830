--- Warns if the cluster did not run on some nodes when an archive was made, and the CIB that was taken does not say so.
local layout = require("roost.cib.archive.layout")
local list = require("roost.list")
local tree = require("roost.tree")
local values = require("roost.cib.values")
local words = require("roost.words")

--- A folder may be named after a node with or without its domain.
---@param folder string
---@param node string
---@return boolean
local function is_folder_of(folder, node)
  return (folder .. "."):sub(1, #node + 1) == node .. "." or node:sub(1, #folder + 1) == folder .. "."
end

---@param marker roost.Member
---@param root roost.Element
---@return roost.Element?
local function node_of(marker, root)
  local folder = layout.split(marker.name):match("([^/]+)/$") or ""
  local nodes = tree.children(tree.find(root, "configuration", "nodes"), "node")
  return list.first(nodes, function(node)
    return node.uname == folder
  end) or list.first(nodes, function(node)
    return node.uname ~= nil and is_folder_of(folder, node.uname)
  end)
end

---@param node roost.Element
---@param root roost.Element
---@return boolean
local function is_shown_online(node, root)
  return list.any(tree.children(tree.child(root, "status"), "node_state"), function(state)
    return (state.uname == node.uname or state.id == node.id) and values.is_online(state)
  end)
end

---@param markers roost.Member[]
---@param taken roost.ArchivedCib
---@param root roost.Element  all of it
---@return string?
return function(markers, taken, root)
  local names = {}
  for _, marker in ipairs(markers) do
    local node = node_of(marker, root)
    if not taken.is_running then
      table.insert(names, node and node.uname or "the node of " .. marker.name)
    elseif node and is_shown_online(node, root) then
      table.insert(names, node.uname)
    end
  end
  if not names[1] then
    return nil
  end
  local stopped = ("the cluster was stopped on %s when the archive was made"):format(words.list(list.distinct(names)))
  if taken.is_running then
    return stopped .. ", but the CIB that was taken shows it running there"
  elseif taken.member.kind == "input" then
    return stopped .. ": the answer is for an earlier state"
  end
  return stopped .. ": the answer is for its configuration, not for what ran"
end
