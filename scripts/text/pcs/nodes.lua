--- The nodes of pcs. Two sections list them, and two more give their attributes and utilization.
local element = require("roost.text.element")
local list = require("roost.list")
local outline = require("roost.text.pcs.outline")
local sets = require("roost.text.pcs.sets")

local nodes = {}

local SETS = { ["Node Attributes"] = "instance_attributes", ["Node Utilization"] = "utilization" }

---@param found roost.Element
---@param names string
---@param line integer
local function add_names(found, names, line)
  if names:find("[=:]") then
    element.refuse(line, "expected the names of nodes")
  end
  for name in names:gmatch("%S+") do
    element.add(found, "node", line, { id = name, uname = name })
  end
end

--- The nodes under the headings with this label.
---@param root roost.text.Entry
---@param label string
---@return roost.Element
function nodes.listed(root, label)
  local found = { tag = "nodes" }
  for _, heading in ipairs(root) do
    if heading.label == label then
      add_names(found, heading.rest, heading.line)
      for _, entry in outline.children(heading) do
        add_names(found, entry.text, entry.line)
      end
    end
  end
  return found
end

--- Adds the members of the cluster. Corosync's list counts only if Pacemaker's is empty. Neither has the remote nodes.
---@param root roost.text.Entry
---@param cib roost.text.Document
---@return table<string, roost.Element> by_name
local function add_members(root, cib)
  local section = cib:section("nodes", 1)
  local pacemaker = nodes.listed(root, "Pacemaker Nodes")
  local corosync = nodes.listed(root, "Corosync Nodes")
  local members = #pacemaker > 0 and pacemaker or corosync
  local by_name = {}
  for _, node in ipairs(members) do
    if by_name[node.uname] then
      cib:note(("a node is listed twice on line %d, and is taken as one"):format(members[1].line))
    else
      section[#section + 1] = node
      by_name[node.uname] = node
    end
  end
  return by_name
end

--- Adds the nodes with their attributes and utilization. One that has those but is not a member is a remote node.
---@param root roost.text.Entry
---@param cib roost.text.Document
function nodes.read(root, cib)
  local section = cib:section("nodes", 1)
  local by_name = add_members(root, cib)
  local has_members = next(by_name) ~= nil
  local headings = list.filter(root, function(heading)
    return SETS[heading.label]
  end)
  for _, heading in ipairs(headings) do
    for _, entry in outline.children(heading) do
      local name = entry.label or element.refuse(entry.line, "expected NODE: NAME=VALUE")
      if not by_name[name] then
        by_name[name] = element.add(section, "node", entry.line, { id = name, uname = name })
        if has_members then
          by_name[name].type = "remote"
        end
      end
      sets.add_nvpairs(element.add(by_name[name], SETS[heading.label], entry.line), entry.rest, entry)
    end
  end
  if has_members and #headings == 0 then
    cib:note("pcs config leaves out node attributes: append what `pcs node attribute` and `pcs node utilization` print")
  end
end

return nodes
