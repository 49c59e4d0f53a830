--- The nodes of pcs, which up to four sections speak of.
local element = require("roost.text.element")
local outline = require("roost.text.pcs.outline")
local sets = require("roost.text.pcs.sets")

local nodes = {}

local SETS = { ["Node Attributes"] = "instance_attributes", ["Node Utilization"] = "utilization" }

--- The nodes under the headings with this label.
---@param root roost.text.Entry
---@param label string
---@return roost.Element
local function listed(root, label)
  local found = { tag = "nodes" }
  local function add_names(entry)
    if entry.rest:find("[=:]") then
      element.refuse(entry.line, "expected the names of nodes")
    end
    for name in entry.rest:gmatch("%S+") do
      element.add(found, "node", entry.line, { id = name, uname = name })
    end
  end
  for _, heading in ipairs(root) do
    if heading.label == label then
      add_names(heading)
      for _, entry in outline.children(heading) do
        add_names({ line = entry.line, rest = entry.text })
      end
    end
  end
  return found
end

--- Corosync's list stands in for Pacemaker's only if that is empty. Neither has the remote nodes.
---@param root roost.text.Entry
---@param cib roost.text.Document
function nodes.read(root, cib)
  local section, by_name = cib:section("nodes", 1), {}
  local members, corosync = listed(root, "Pacemaker Nodes"), listed(root, "Corosync Nodes")
  members = #members > 0 and members or corosync
  for _, node in ipairs(members) do
    if by_name[node.uname] then
      cib:note(("a node is listed twice on line %d, and is taken as one"):format(members[1].line))
    else
      section[#section + 1], by_name[node.uname] = node, node
    end
  end

  local described = false
  for _, heading in ipairs(root) do
    local tag = SETS[heading.label]
    for _, entry in outline.children(tag and heading or {}) do
      local name = entry.label or element.refuse(entry.line, "expected NODE: NAME=VALUE")
      local unlisted = { id = name, uname = name, type = #members > 0 and "remote" or nil }
      by_name[name] = by_name[name] or element.add(section, "node", entry.line, unlisted)
      sets.add_pairs(element.add(by_name[name], tag, entry.line), entry.rest, entry)
    end
    described = described or tag ~= nil
  end
  if #members > 0 and not described then
    cib:note("pcs config leaves out node attributes: append what `pcs node attribute` and `pcs node utilization` print")
  end
end

return nodes
