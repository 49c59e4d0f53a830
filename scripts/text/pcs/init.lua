--- Reads what `pcs config` prints, or some of its sections.
local constraints = require("roost.text.pcs.constraints")
local document = require("roost.text.document")
local element = require("roost.text.element")
local nodes = require("roost.text.pcs.nodes")
local outline = require("roost.text.pcs.outline")
local resources = require("roost.text.pcs.resources")
local sets = require("roost.text.pcs.sets")
local tree = require("roost.tree")

local pcs = {}

--- What an empty section says.
local NOTHING = { ["No alerts defined"] = true, ["No defaults set"] = true, ["No tags defined"] = true }

--- Reads what is corosync's, and has no place in a CIB.
---@type roost.text.Reader
local function corosync(entry)
  outline.read(entry, {}, nil, corosync)
end

---@type roost.text.Reader
local function defaults(entry, section)
  local loose
  outline.read(entry, { ["Meta Attrs"] = sets.reader("meta_attributes") }, section, function(pair)
    loose = loose or element.add(section, "meta_attributes", pair.line)
    sets.pair(pair, loose)
  end)
end

local TARGET_KINDS = { regexp = "pattern", attribute = "attribute", node = "node" }

---@type roost.text.Reader
local function fencing_target(entry, topology)
  local kind = TARGET_KINDS[entry.remark] or entry.rest:find("=") and "attribute" or "node"
  for _, level in outline.children(entry) do
    local index, devices = level.text:match("^Level%s+(%d+)%s*[:-]%s+(.+)$")
    devices = devices or element.refuse(level.line, "expected a fencing level")
    element.fencing_level(topology, level.line, { kind = kind, text = entry.rest }, index, (devices:gsub("%s+", ",")))
  end
end

---@param entry roost.text.Entry
---@return table
local function only_an_id(entry)
  return { id = entry.text:match("^[^%s=:]+$") or element.refuse(entry.line, "expected an id") }
end

---@type roost.text.Reader
local function tag(entry, section)
  local added = element.add(section, "tag", entry.line, only_an_id(entry))
  for _, member in outline.children(entry) do
    element.add(added, "obj_ref", member.line, only_an_id(member))
  end
end

--- Each heading's section of the CIB, and its reader. Nodes are read apart, once all the headings are known.
---@type table<string, { [1]: string?, [2]: roost.text.Reader? }>
local HEADINGS = {
  ["Cluster Name"] = {},
  ["Cluster UUID"] = {},
  ["Corosync Nodes"] = {},
  ["Pacemaker Nodes"] = {},
  ["Node Attributes"] = {},
  ["Node Utilization"] = {},
  Quorum = { "nodes", outline.list({ Options = corosync, Device = corosync }) },
  Resources = { "resources", resources.list },
  ["Stonith Devices"] = { "resources", resources.fence_devices },
  ["Fencing Levels"] = { "fencing-topology", outline.list({ Target = fencing_target, Node = fencing_target }) },
  ["Location Constraints"] = { "constraints", constraints.locations },
  ["Location Set Constraints"] = { "constraints", constraints.locations },
  ["Colocation Constraints"] = { "constraints", constraints.colocations },
  ["Colocation Set Constraints"] = { "constraints", constraints.colocations },
  ["Ordering Constraints"] = { "constraints", constraints.orders },
  ["Order Constraints"] = { "constraints", constraints.orders },
  ["Order Set Constraints"] = { "constraints", constraints.orders },
  ["Ticket Constraints"] = { "constraints", constraints.tickets },
  ["Ticket Set Constraints"] = { "constraints", constraints.tickets },
  Alerts = { "alerts", resources.alerts },
  ["Resources Defaults"] = { "rsc_defaults", defaults },
  ["Operations Defaults"] = { "op_defaults", defaults },
  ["Cluster Properties"] = { "crm_config", sets.reader("cluster_property_set", "cib-bootstrap-options") },
  Tags = { "tags", outline.list({}, tag) },
}

--- A set of resources has a `Resources:` too, with its members on the same line.
---@param entry roost.text.Entry
---@return boolean
local function is_heading(entry)
  return HEADINGS[entry.label] ~= nil and not entry.rest:find("^'")
end

--- Notes the first set whose order counts, and may be the alphabet's rather than the cluster's.
---@param cib roost.text.Document
local function note_sorted_sets(cib)
  for _, constraint in ipairs(cib:section("constraints", 1)) do
    local has_order = constraint.tag == "rsc_colocation" or constraint.tag == "rsc_order"
    for _, set in ipairs(tree.children(has_order and constraint or nil, "resource_set")) do
      local sorted = #set > 1 and set.sequential ~= "false" and set.line ~= constraint.line -- so not the old layout
      for i = 2, #set do
        sorted = sorted and set[i - 1].id < set[i].id
      end
      if sorted then
        return cib:note(("pcs may have sorted the resources of the set on line %d: check their order"):format(set.line))
      end
    end
  end
end

---@param heading roost.text.Entry
---@param cib roost.text.Document
---@param seen table<string, integer>  the line of each heading so far
local function read_section(heading, cib, seen)
  local label = heading.label or ""
  local known = HEADINGS[label] or element.refuse_word(heading.line, "a heading of pcs", label, HEADINGS)
  local section, reader = known[1], known[2]
  if heading[1] and NOTHING[heading[1].text] and #heading[1] == 0 then
    table.remove(heading, 1)
  end
  if section and reader and (#heading > 0 or heading.rest ~= "") then
    -- A listing pasted twice would count each score twice.
    if seen[label] then
      element.refuse(heading.line, "this heading is already on line %d", seen[label])
    end
    seen[label] = heading.line
    reader(heading, cib:section(section, heading.line))
  end
end

---@param cib roost.text.Document
---@param lines roost.text.Line[]
local function read(cib, lines)
  local root, seen = outline.build(lines, is_heading), {}
  for _, heading in outline.children(root) do
    read_section(heading, cib, seen)
  end
  nodes.read(root, cib)
  outline.check_all_read(root)
  note_sorted_sets(cib)
end

--- Whether a line is the heading of a section.
---@param line string
---@return boolean
function pcs.begins(line)
  return is_heading(outline.entry({ number = 1, indent = 0, text = line }))
end

---@param text string
---@param name string  for faults
---@return roost.Element root  a `cib` without a status
---@return string[] notes  what the text has lost
function pcs.parse(text, name)
  return document.read(text, name, read)
end

return pcs
