--- The CIB that a parser fills, and what is done to it once the whole text has been read.
local Ids = require("roost.cib.ids")
local element = require("roost.text.element")
local fault = require("roost.fault")
local listing = require("roost.text.listing")
local tree = require("roost.tree")

local document = {}

---@class roost.text.Document
---@field configuration roost.Element
---@field notes string[]  what the text has lost
---@field noted table<string, boolean>
local Document = {}
Document.__index = Document

local LONGEST_ID_PART = 128

local WITHOUT_ID = {
  cib = true,
  configuration = true,
  operations = true,
  docker = true,
  podman = true,
  rkt = true,
  network = true,
  storage = true,
  lifetime = true,
  select = true,
  select_nodes = true,
  select_fencing = true,
  select_resources = true,
  select_attributes = true,
}

---@param tag string
---@param line integer
---@return roost.Element
function Document:section(tag, line)
  return element.part(self.configuration, tag, line)
end

---@param note string
function Document:note(note)
  if not self.noted[note] then
    self.noted[note] = true
    table.insert(self.notes, note)
  end
end

--- The id that the shells would make up. They do not print such ids, but the text may refer to them.
---@param child roost.Element
---@param owner string?  the nearest id above it
---@return string
local function natural_id(child, owner)
  local parts = { (owner or child.tag:gsub("^rsc_", "")):sub(1, LONGEST_ID_PART) }
  for _, name in ipairs({ "rsc", "with-rsc", "first", "then", "node", "name", "interval" }) do
    if child[name] then
      table.insert(parts, child[name]:sub(1, LONGEST_ID_PART))
    end
  end
  if owner and #parts == 1 then
    table.insert(parts, child.tag)
  end
  return (table.concat(parts, "-"):gsub("[^%w_.-]", "_"))
end

--- Gives an id to each element that needs one.
---@param configuration roost.Element
---@return table<string, roost.Element> by_id
local function identify(configuration)
  local ids = Ids.of(configuration, 1)

  local function descend(parent, owner)
    for _, child in ipairs(parent) do
      if not (child.id or child["id-ref"] or WITHOUT_ID[child.tag]) then
        ids:give(child, natural_id(child, owner))
      end
      if child.tag == "node" then
        descend(child, "nodes-" .. (child.id or ""))
      else
        descend(child, child.id or owner)
      end
    end
  end
  for _, section in ipairs(configuration) do
    descend(section)
  end
  return ids.elements
end

--- Makes each `id-ref` an id. The text may give the id of the parent instead, or the name of an nvpair.
---@param configuration roost.Element
---@param by_id table<string, roost.Element>
local function resolve_references(configuration, by_id)
  local pair_named = {}
  tree.walk(configuration, function(each)
    if each.tag == "nvpair" and each.id and each.name then
      pair_named[each.name] = pair_named[each.name] or each
    end
  end)
  tree.walk(configuration, function(each)
    local id = each["id-ref"]
    if id then
      local target = by_id[id] ---@type roost.Element?
      if not target or target.tag ~= each.tag then
        if each.tag == "nvpair" and pair_named[id] then
          target = pair_named[id]
        else
          target = tree.child(target, each.tag)
        end
      end
      if not target or target["id-ref"] then
        element.refuse(each.line, "the text does not show the id of the %s that this refers to: use the CIB", each.tag)
      else
        target.id = target.id or id .. "-" .. each.tag
        each["id-ref"] = target.id
      end
    end
  end)
end

--- No shell prints the schema. A cluster of Pacemaker 1 gets an old one, so that its old names of options count.
---@param configuration roost.Element
---@return string
local function schema_of(configuration)
  local schema = "pacemaker-3.9"
  tree.walk(configuration[1], function(pair)
    if pair.name == "dc-version" and (pair.value or ""):find("^1%.") then
      schema = "pacemaker-2.10"
    end
  end)
  return schema
end

--- Has the parser fill the CIB. If it fails where a line seems to have been wrapped, the fault says so.
---@param cib roost.text.Document
---@param lines roost.text.Line[]
---@param syntax roost.text.Syntax
---@param fill fun(cib: roost.text.Document, lines: roost.text.Line[])
local function fill_or_blame(cib, lines, syntax, fill)
  local ok, problem = pcall(fill, cib, lines)
  if ok then
    return
  end
  ---@cast problem any
  local broken = fault.is(problem) and listing.broken_line(lines, problem.line, syntax)
  if broken then
    problem.message = ("%s; if a terminal or a mail has wrapped line %d, join it again"):format(problem.message, broken)
  end
  error(problem, 0)
end

---@param text string
---@param syntax roost.text.Syntax
---@param fill fun(cib: roost.text.Document, lines: roost.text.Line[])
---@return roost.Element, string[]
local function build(text, syntax, fill)
  local root = { tag = "cib", line = 1, admin_epoch = "0", epoch = "0", num_updates = "0" }
  local configuration = element.add(root, "configuration", 1)
  for _, tag in ipairs({ "crm_config", "nodes", "resources", "constraints" }) do
    element.add(configuration, tag, 1)
  end
  local cib = setmetatable({ configuration = configuration, notes = {}, noted = {} }, Document)
  local lines = listing.find(text, syntax, function(note)
    cib:note(note)
  end)
  fill_or_blame(cib, lines, syntax, fill)
  resolve_references(configuration, identify(configuration))
  root["validate-with"] = schema_of(configuration)

  local resources = #cib:section("resources", 1)
  if resources == 0 then
    cib:note("the text defines no resources, so nothing can be placed")
  elseif #cib:section("nodes", 1) == 0 then
    cib:note("the text defines no nodes, so nothing can be placed")
  elseif resources > 1 then
    cib:note("shell text does not keep the order of resources, so ties may be broken otherwise than in the cluster")
  end
  return root, cib.notes
end

--- Has a parser fill a new CIB from the lines of a text.
---@param text string
---@param name string  for faults
---@param syntax roost.text.Syntax
---@param fill fun(cib: roost.text.Document, lines: roost.text.Line[])
---@return roost.Element root
---@return string[] notes
function document.read(text, name, syntax, fill)
  local ok, result, notes = pcall(build, text, syntax, fill)
  if ok then
    return result, notes
  elseif fault.is(result) then
    result.file = name
  end
  error(result, 0)
end

return document
