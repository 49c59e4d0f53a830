--- Reads corosync.conf. The file can hold secrets, so no message repeats any of its text.
local element = require("roost.text.element")
local expect = require("roost.expect")
local fault = require("roost.fault")
local in_file = require("roost.description.check").in_file
local input = require("roost.input")
local list = require("roost.list")
local listing = require("roost.text.listing")
local settings = require("roost.text.corosync.settings")

local corosync = {}

---@type roost.text.Syntax
local SYNTAX = {
  has_comments = true,
  begins = function(text)
    return text:find("^[%w_.-]+%s*{$") ~= nil
  end,
  resembles = function(text)
    return text:find("[{}]") ~= nil or text:find("^[%l%d_./-]+%s*[:=]") ~= nil
  end,
}

--- As for corosync, a line is a comment, the start of a section, a setting, or the end of a section.
---@param text string
---@return roost.text.Section
local function sections_of(text)
  local open = { settings.section("", 1) }
  for _, line in ipairs(listing.find(text, SYNTAX, function() end)) do
    local current = open[#open]
    local name = line.text:match("^([%w_.-]+)%s*{$")
    local key, value = line.text:match("^([%w_./-]+)%s*:%s*(.*)$")
    if name then
      table.insert(open, settings.section(name, line.number, current))
    elseif key then
      current.values[key] = { text = value, line = line.number }
    elseif line.text == "}" and #open > 1 then
      table.remove(open)
    elseif not line.text:find("^#") then
      element.refuse(line.number, 'expected "NAME {", "NAME: VALUE" or the "}" of an open section, alone on its line')
    end
  end
  if #open > 1 then
    element.refuse(open[#open].line, "this section is never closed")
  end
  return open[1]
end

--- What corosync takes without a word, though it was hardly meant so.
---@param read roost.Corosync
---@param quorum? roost.text.Section
---@return roost.Fault[]
local function warnings_of(read, quorum)
  local values, found = quorum and quorum.values or {}, {}
  local function warn(message, line)
    table.insert(found, fault.new("input", message, read.file, line))
  end
  if not values.provider then
    warn(
      "no quorum provider is set, so corosync counts no votes; they are counted as with corosync_votequorum",
      read.line
    )
  end
  if read.two_node and read.nodes[3] then
    local message =
      "two_node is set for %d nodes; if that is a leftover, remove it: it can give quorum to both sides of a split"
    warn(message:format(#read.nodes), values.two_node.line)
  end
  for _, key in ipairs(list.sorted_keys(values)) do
    local nearest, edits = fault.nearest(key, settings.QUORUM_KEYS)
    if key ~= nearest and edits <= 2 then
      warn(('corosync passes over this key (did you mean "%s"?)'):format(nearest), values[key].line)
    end
  end
  return found
end

---@param text string
---@param name string
---@return roost.Corosync
local function parse(text, name)
  local root = sections_of(text)
  local quorum, nodelist = settings.part(root, "quorum"), settings.part(root, "nodelist")
  if not (quorum or nodelist) then
    fault.raise("input", "this is no corosync.conf: it has neither a quorum section nor a nodelist")
  end
  local read = settings.read(name, quorum, nodelist)
  read.warnings = warnings_of(read, quorum)
  return read
end

--- The votes and the options of quorum in the text of a corosync.conf, for the option `corosync` of a plan.
---@param text string
---@param name? string  for messages
---@return roost.Corosync
function corosync.parse(text, name)
  expect.type(text, "string", "the text for corosync.parse")
  expect.type(name, "string|nil", "the name for corosync.parse")
  name = name or "corosync.conf"
  return in_file(name, function()
    return parse(text, name)
  end, nil)
end

--- The same, from a file. "-" is standard input.
---@param path string
---@return roost.Corosync
function corosync.read(path)
  expect.type(path, "string", "the path for corosync.read")
  return corosync.parse(input.text(path))
end

return corosync
