--- Reads one cluster from a support archive: the best of its CIBs, with the votes of its corosync.conf.
local Source = require("roost.cib.archive.source")
local choice = require("roost.cib.archive.choice")
local contents_of = require("roost.cib.archive.contents")
local doubts_of = require("roost.cib.archive.doubts")
local fault = require("roost.fault")
local layout = require("roost.cib.archive.layout")
local list = require("roost.list")
local words = require("roost.words")

local archive = {}

--- Reads a corosync.conf, and raises a fault if it does not fit the CIB.
---@alias roost.VotesParser fun(text: string, name: string, root: roost.Element): roost.Corosync

local MOST_PROBLEMS_TOLD = 5

---@param member roost.Member
---@return roost.ArchivedCib
local function text_candidate_of(member)
  return { member = member, what = "the configuration as text", rank = {} }
end

--- The first candidate that can be read.
---@param source roost.ArchiveSource
---@param candidates roost.ArchivedCib[]
---@param parse roost.MemberParser
---@param problems roost.Fault[]  is added to
---@return { candidate: roost.ArchivedCib, input: roost.Input }?
local function first_readable(source, candidates, parse, problems)
  local function read(member)
    return parse(source:text(member), member.name)
  end
  for _, candidate in ipairs(candidates) do
    local input, problem = source:attempt(read, candidate.member)
    if input then
      return { candidate = candidate, input = input }
    end
    table.insert(problems, problem)
  end
end

---@param source roost.ArchiveSource
---@param found roost.ArchiveContents
---@return string
local function why_no_cib(source, found)
  if source.part ~= "" and not found.has_part then
    local others = found.namesakes[1] and ", but it has " .. words.list(found.namesakes) or ""
    return "the archive has no such file or folder" .. others
  elseif found.problems[1] then
    return "holds no CIB that can be read: " .. tostring(found.problems[1])
  elseif found.archive then
    return ("holds no CIB, but the archive %s: give that one"):format(found.archive.name)
  end
  return "holds no CIB: there is no cib.xml, pe-input, ha.txt with a CIB, or text of crm or pcs in it"
end

--- The votes of the corosync.conf that lies nearest to the CIB, of those that fit it.
---@param source roost.ArchiveSource
---@param members roost.Member[]
---@param cib roost.Member
---@param input roost.Input
---@param votes_of roost.VotesParser
---@return roost.Corosync?
---@return string[] notes
local function nearest_votes(source, members, cib, input, votes_of)
  local function read(member)
    return votes_of(source:text(member), member.name, input.root)
  end
  local notes = {}
  local nearest_first = list.sort(members, function(a, b)
    return layout.nearness(b.path .. "/", cib.path .. "/") - layout.nearness(a.path .. "/", cib.path .. "/")
  end)
  for _, member in ipairs(nearest_first) do
    local corosync, problem = source:attempt(read, member)
    if corosync then
      return corosync, list.join(notes, { "took the votes from " .. member.name })
    end
    if not notes[1] then -- the other nodes' copies are mostly the same
      notes[1] = ("passed over %s"):format(problem)
    end
  end
  if not input.corosync then
    table.insert(notes, "there is no corosync.conf to go by, so the votes are assumed unless you give --corosync")
  end
  return input.corosync, notes
end

---@param packed roost.Packed
---@param votes_of roost.VotesParser
---@return roost.Input
function archive.read(packed, votes_of)
  local source = Source.new(packed.packing, packed.name, packed.stream, packed.part)
  local found = contents_of(source)
  local problems, parse = found.problems, packed.parse
  local running, on_disk = choice.cibs(source, found.cibs, found.dc_folders, problems)
  local taken = first_readable(source, running, parse, problems)
    or first_readable(source, choice.inputs(source, found.inputs, problems), parse, problems)
    or first_readable(source, on_disk, parse, problems)
    or first_readable(source, list.map(found.texts, text_candidate_of), parse, problems)
  if not taken then
    error(fault.new("input", why_no_cib(source, found), packed.part and source:place_of(packed.part) or packed.name))
  end

  local input, member, notes = taken.input, taken.candidate.member, {}
  for i = 1, math.min(#problems, MOST_PROBLEMS_TOLD) do
    notes[i] = ("passed over %s"):format(problems[i])
  end
  if member.path ~= source.part or member.is_section then
    table.insert(notes, ("took %s: %s"):format(taken.candidate.what, member.name))
  end
  input.warnings = doubts_of(source, found, list.join(running, on_disk), taken.candidate, input.root)
  local corosync, about_votes = nearest_votes(source, found.corosyncs, member, input, votes_of)
  input.corosync = corosync
  input.choice_notes = notes
  input.notes = list.join(list.join(notes, about_votes), input.notes)
  return input
end

return archive
