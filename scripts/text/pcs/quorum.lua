--- What pcs shows of corosync.conf, which has no place in a CIB: the headings `Quorum` and `Corosync Nodes`.
local element = require("roost.text.element")
local list = require("roost.list")
local nodes = require("roost.text.pcs.nodes")
local outline = require("roost.text.pcs.outline")
local settings = require("roost.text.corosync.settings")

local quorum = {}

---@type roost.text.Reader
local function setting(entry, section)
  local key, value = entry.label, entry.rest
  if not key then
    key, value = entry.text:match("^([%w_]+)=(.*)$")
  end
  section.values[key or element.refuse(entry.line, "expected NAME: VALUE")] = { text = value, line = entry.line }
end

---@type roost.text.Reader
local function model(entry, device)
  device.values.model = { text = entry.rest, line = entry.line }
  outline.read(entry, {}, settings.section(entry.rest, entry.line, device), setting)
end

--- They are taken to give the same result on every node, and then they decide nothing.
---@type roost.text.Reader
local function heuristics(entry)
  outline.read(entry, {}, nil, heuristics)
end

---@type roost.text.Reader
local function device(entry, section)
  local readers = { Model = model, Heuristics = heuristics }
  outline.read(entry, readers, settings.section("device", entry.line, section), setting)
end

local read_heading = outline.list({ Options = outline.list({}, setting), Device = device })

--- Nothing, if the text has neither heading.
---@param root roost.text.Entry
---@param file string
---@return roost.Corosync?
function quorum.read(root, file)
  local section
  for _, heading in ipairs(root) do
    if heading.label == "Quorum" then
      if section then
        element.refuse(heading.line, "this heading is already on line %d", section.line)
      end
      section = settings.section("quorum", heading.line)
      read_heading(heading, section)
    end
  end
  local listed = nodes.listed(root, "Corosync Nodes")
  if not (section or listed[1]) then
    return nil
  end

  local corosync, seen = settings.read(file, section), {}
  corosync.is_summary = true
  corosync.nodes = list.map(listed, function(node)
    if not seen[node.uname] then
      seen[node.uname] = true
      return { line = node.line, address = node.uname } -- old versions of pcs show an address, and new ones the name
    end
  end)
  return corosync
end

return quorum
