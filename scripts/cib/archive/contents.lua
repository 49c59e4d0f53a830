--- Gathers, in one pass over an archive, the members from which a cluster can be read.
local choice = require("roost.cib.archive.choice")
local layout = require("roost.cib.archive.layout")
local list = require("roost.list")
local sections_of = require("roost.cib.archive.sections")
local tree = require("roost.tree")

---@class roost.ArchiveContents
---@field cibs roost.Member[]
---@field inputs roost.Member[]  of the scheduler. If there were many, only the newest
---@field texts roost.Member[]
---@field corosyncs roost.Member[]
---@field stopped roost.Member[]  the markers
---@field dc_folders table<string, true>
---@field archive? roost.Member  one that is packed inside this one
---@field has_part? true  there is a file at or under the path that is asked for
---@field namesakes string[]  the first few files that are called like the one asked for, but lie elsewhere
---@field problems roost.Fault[]

local MIB = 1024 * 1024
local MAX_HELD = 1024 * MIB
local MAX_HELD_INPUTS = 64 * MIB
local MAX_CANDIDATES = 10000 -- scheduler inputs do not count
local MAX_LINKS_IN_A_ROW = 8
local MAX_NAMESAKES = 3

local LISTS = { live = "cibs", cib = "cibs", text = "texts", corosync = "corosyncs", stopped = "stopped" }

--- What counts even outside the part of an archive that is asked for: for its votes, or as the target of a link.
local IS_SHARED = { live = true, cib = true, text = true, corosync = true, dc = true }

---@class roost.Gathering
---@field source roost.ArchiveSource
---@field found roost.ArchiveContents
---@field by_path table<string, roost.Member>
---@field count integer
---@field held integer
---@field held_inputs integer
local Gathering = {}
Gathering.__index = Gathering

---@param member roost.Member
function Gathering:keep(member)
  self.count = self.count + 1
  self.held = self.held + #(member.bytes or "")
  if self.count > MAX_CANDIDATES then
    self.source:refuse(("more than the limit of %d CIBs and configurations for an archive"):format(MAX_CANDIDATES))
  elseif self.held > MAX_HELD then
    self.source:refuse(("its CIBs and configurations are larger than the limit of %d MiB"):format(MAX_HELD // MIB))
  end
  table.insert(self.found[LISTS[member.kind]], member)
end

--- To tell an input's time is slow, and mostly a running CIB turns up. So inputs are weeded only when they pile up.
---@param member roost.Member
function Gathering:keep_input(member)
  local found = self.found
  table.insert(found.inputs, member)
  self.held_inputs = self.held_inputs + #(member.bytes or "")
  if self.held_inputs > MAX_HELD_INPUTS then
    local newest = choice.inputs(self.source, found.inputs, found.problems)[1]
    found.inputs = {}
    if newest then
      table.insert(found.inputs, newest.member)
    end
    self.held_inputs = 0
  end
end

---@param member roost.Member
function Gathering:keep_sections(member)
  local text, problem = self.source:attempt(self.source.text, self.source, member)
  if not text then
    table.insert(self.found.problems, problem)
    return
  end
  for _, section in ipairs(sections_of(text)) do
    self:keep({
      path = member.path,
      name = ("%s (%s)"):format(member.name, section.title),
      kind = section.kind,
      size = #section.text,
      bytes = section.text,
      is_section = true,
    })
  end
end

---@param member roost.Member  outside the part that is asked for
function Gathering:note_namesake(member)
  local _, name = layout.split(member.path)
  local _, wanted = layout.split(self.source.part)
  if name == wanted and #self.found.namesakes < MAX_NAMESAKES then
    table.insert(self.found.namesakes, member.name)
  end
end

---@param member roost.Member
function Gathering:add(member)
  local found, kind = self.found, member.kind
  if self.source:is_asked_for(member) then
    found.has_part = true
  else
    self:note_namesake(member)
    if not IS_SHARED[kind] then
      return
    end
  end
  if kind == "dc" then
    found.dc_folders[layout.split(member.path)] = true
  elseif kind == "stopped" then
    self:keep(member)
  elseif kind == "archive" then
    found.archive = found.archive or member
  elseif kind then
    self.source:hold(member)
    if kind == "input" then
      self:keep_input(member)
    elseif kind == "sections" then
      self:keep_sections(member)
    else
      self.by_path[member.path] = member
      self:keep(member)
    end
  end
end

--- `crm report` keeps one copy of a file that is the same on all nodes, and links to it.
---@param member roost.Member
---@return roost.Member
function Gathering:resolved(member)
  local target = member
  for _ = 1, MAX_LINKS_IN_A_ROW do
    target = self.by_path[target.target] or target
  end
  if target.is_link then
    return member
  end
  return tree.with(target, { path = member.path, name = member.name, kind = member.kind })
end

---@param source roost.ArchiveSource
---@return roost.ArchiveContents
return function(source)
  local found = { cibs = {}, inputs = {}, texts = {}, corosyncs = {}, stopped = {}, dc_folders = {}, problems = {} }
  found.namesakes = {}
  local gathering = { source = source, found = found, by_path = {}, count = 0, held = 0, held_inputs = 0 }
  setmetatable(gathering, Gathering)
  source:each(function(member)
    gathering:add(member)
  end)
  for _, members in ipairs({ found.cibs, found.texts, found.corosyncs }) do
    for i, member in ipairs(members) do
      members[i] = gathering:resolved(member)
    end
  end
  local function is_asked_for(member)
    return source:is_asked_for(member)
  end
  found.cibs = list.filter(found.cibs, is_asked_for)
  found.texts = list.filter(found.texts, is_asked_for)
  list.append(found.problems, source.closed)
  return found
end
