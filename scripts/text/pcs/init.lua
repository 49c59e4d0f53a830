--- Reads what `pcs config` prints, or some of its sections.
local constraints = require("roost.text.pcs.constraints")
local document = require("roost.text.document")
local element = require("roost.text.element")
local list = require("roost.list")
local matches = require("roost.text.lines").matches
local nodes = require("roost.text.pcs.nodes")
local outline = require("roost.text.pcs.outline")
local quorum = require("roost.text.pcs.quorum")
local resources = require("roost.text.pcs.resources")
local sets = require("roost.text.pcs.sets")
local tree = require("roost.tree")
local unwrap = require("roost.text.pcs.unwrap")

local pcs = {}

--- What an empty section says.
local NOTHING = { ["No alerts defined"] = true, ["No defaults set"] = true, ["No tags defined"] = true }

--- Old text has the defaults directly under the heading. They make one set.
---@type roost.text.Reader
local function defaults(entry, section)
  local set
  outline.read(entry, { ["Meta Attrs"] = sets.reader("meta_attributes") }, section, function(nvpair)
    set = set or element.add(section, "meta_attributes", nvpair.line)
    sets.nvpair(nvpair, set)
  end)
end

local TARGET_KINDS = { regexp = "pattern", attribute = "attribute", node = "node" }

---@type roost.text.Reader
local function fencing_target(entry, topology)
  local kind = TARGET_KINDS[entry.remark]
  if not kind then
    kind = entry.rest:find("=") and "attribute" or "node"
  end
  for _, level in outline.children(entry) do
    local index, devices = level.text:match("^Level%s+(%d+)%s*[:-]%s+(.+)$")
    if not devices then
      element.refuse(level.line, "expected a fencing level")
    end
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

--- Each heading's section of the CIB, and its reader. Nodes and quorum are read apart, once all are known.
---@type table<string, { section: string?, read: roost.text.Reader? }>
local HEADINGS = {
  ["Cluster Name"] = {},
  ["Cluster UUID"] = {},
  ["Corosync Nodes"] = {},
  ["Pacemaker Nodes"] = {},
  ["Node Attributes"] = {},
  ["Node Utilization"] = {},
  Quorum = {},
  ["UID/GID"] = {},
  Resources = { section = "resources", read = resources.list },
  ["Stonith Devices"] = { section = "resources", read = resources.fence_devices },
  ["Fencing Levels"] = {
    section = "fencing-topology",
    read = outline.list({ Target = fencing_target, Node = fencing_target }),
  },
  ["Location Constraints"] = { section = "constraints", read = constraints.locations },
  ["Location Set Constraints"] = { section = "constraints", read = constraints.locations },
  ["Colocation Constraints"] = { section = "constraints", read = constraints.colocations },
  ["Colocation Set Constraints"] = { section = "constraints", read = constraints.colocations },
  ["Ordering Constraints"] = { section = "constraints", read = constraints.orders },
  ["Order Constraints"] = { section = "constraints", read = constraints.orders },
  ["Order Set Constraints"] = { section = "constraints", read = constraints.orders },
  ["Ticket Constraints"] = { section = "constraints", read = constraints.tickets },
  ["Ticket Set Constraints"] = { section = "constraints", read = constraints.tickets },
  Alerts = { section = "alerts", read = resources.alerts },
  ["Resources Defaults"] = { section = "rsc_defaults", read = defaults },
  ["Operations Defaults"] = { section = "op_defaults", read = defaults },
  ["Cluster Properties"] = {
    section = "crm_config",
    read = sets.reader("cluster_property_set", "cib-bootstrap-options"),
  },
  Tags = { section = "tags", read = outline.list({}, tag) },
}

--- `Resources:` also begins the members of a set, but those follow on the same line, in quotes.
---@param entry roost.text.Entry
---@return boolean
local function is_heading(entry)
  return HEADINGS[entry.label] ~= nil and not entry.rest:find("^'")
end

--- Whether the order of a set's members counts, and is alphabetical, so that it may be pcs's and not the cluster's.
---@param set roost.Element
---@param constraint roost.Element
---@return boolean
local function may_be_sorted(set, constraint)
  local is_old_layout = set.line == constraint.line -- which keeps the order
  if is_old_layout or #set < 2 or set.sequential == "false" then
    return false
  end
  for i = 2, #set do
    if set[i - 1].id >= set[i].id then
      return false
    end
  end
  return true
end

--- Notes the first set that pcs may have sorted.
---@param cib roost.text.Document
local function note_sorted_sets(cib)
  for _, constraint in ipairs(cib:section("constraints", 1)) do
    if constraint.tag == "rsc_colocation" or constraint.tag == "rsc_order" then
      for _, set in ipairs(tree.children(constraint, "resource_set")) do
        if may_be_sorted(set, constraint) then
          cib:note(("pcs may have sorted the resources of the set on line %d: check their order"):format(set.line))
          return
        end
      end
    end
  end
end

--- `pcs config` starts with the cluster's name. It prints the properties after the resources and the constraints, and a
--- cluster that has ever run has some.
---@param root roost.text.Entry
---@param cib roost.text.Document
local function note_missing_end(root, cib)
  local function has(label)
    return list.any(root, function(heading)
      return heading.label == label
    end)
  end
  if has("Cluster Name") and not has("Cluster Properties") then
    cib:note('the listing has no "Cluster Properties", so it seems cut short, and may lack resources and constraints')
  end
end

---@param heading roost.text.Entry
---@param cib roost.text.Document
---@param seen table<string, integer>  the line of each heading so far
local function read_section(heading, cib, seen)
  local label = heading.label or ""
  local known = HEADINGS[label] or element.refuse_word(heading.line, "a heading of pcs", label, HEADINGS)
  if heading[1] and NOTHING[heading[1].text] and #heading[1] == 0 then
    table.remove(heading, 1)
  end
  if label == "UID/GID" then -- who may talk to corosync
    outline.children(heading)
  end
  local is_empty = #heading == 0 and heading.rest == ""
  if known.read and not is_empty then
    -- A listing pasted twice would count each score twice.
    if seen[label] then
      element.refuse(heading.line, "this heading is already on line %d", seen[label])
    end
    seen[label] = heading.line
    known.read(heading, cib:section(known.section, heading.line))
  end
end

---@param cib roost.text.Document
---@param lines roost.text.Line[]
---@param name string
---@return roost.Corosync?
local function read(cib, lines, name)
  local root = outline.build(unwrap(lines, cib), is_heading)
  local seen = {}
  for _, heading in outline.children(root) do
    read_section(heading, cib, seen)
  end
  nodes.read(root, cib)
  local corosync = quorum.read(root, name)
  outline.check_all_read(root)
  note_missing_end(root, cib)
  note_sorted_sets(cib)
  return corosync
end

--- Whether a line is the heading of a section.
---@param line string
---@return boolean
function pcs.begins(line)
  return is_heading(outline.entry({ number = 1, indent = 0, text = line }))
end

--- Whether a line may stand under a heading, or be one that Roost does not know.
---@param line string
---@return boolean
function pcs.resembles(line)
  local signs = { "[%w_]=", "%(%l+:", "resource '", "^Resource: ", "^Level %d", "^%u%a+:$", "^%u%a+ %u%a+:$" }
  return matches(line, signs) ~= nil
end

---@param text string
---@param name string  for faults
---@return roost.Element root  a `cib` without a status
---@return string[] notes  what the text has lost
---@return roost.Corosync? corosync  what it shows of the votes
function pcs.parse(text, name)
  local corosync
  local root, notes = document.read(text, name, pcs, function(cib, lines)
    corosync = read(cib, lines, name)
  end)
  return root, notes, corosync
end

return pcs
