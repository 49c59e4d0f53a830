--- Which of an archive's CIBs is the best. It looks at a few tags of each, and parses none of them whole.
local age = require("roost.cib.age")
local core = require("roost.core")
local fault = require("roost.fault")
local layout = require("roost.cib.archive.layout")
local list = require("roost.list")

local choice = {}

---@class roost.ArchivedCib
---@field member roost.Member
---@field what string  in words
---@field rank roost.Age
---@field root? roost.Element  without its children. Text has none
---@field nodes? table<string, string>  the id for each name. Only a CIB's are looked up
---@field cluster_name? string
---@field is_running? boolean
---@field is_dc? boolean

local HEAD_SIZE = 64 * 1024 -- in which the root element must start, as in any input
local MOST_NODES = 1000 -- that are looked at

--- How far a running CIB is believed. A report that supportconfig has taken along can be a month older than ha.txt.
local WEIGHTS = { section = 3, marked_dc = 2, own_dc = 1, other = 0 }

--- The first element with a tag, without its children.
---@param text string
---@param tag string
---@param from? integer
---@return roost.Element?
---@return integer? stop
local function element_in(text, tag, from)
  local start = text:find("<" .. tag .. "[%s>]", from)
  local stop = start and text:find(">", start, true)
  if start and stop then
    return core.parse_xml(text:sub(start, stop - 1):gsub("/$", "") .. "/>"), stop
  end
end

---@param text string
---@param member roost.Member
---@return roost.Element
local function root_of(text, member)
  return element_in(text:sub(1, HEAD_SIZE), "cib") or error(fault.new("input", "this is no CIB", member.name))
end

---@param text string
---@return table<string, string>  the id for each name
local function nodes_in(text)
  local ids, from = {}, 1 ---@type table<string, string>, integer?
  for _ = 1, MOST_NODES do
    local node, stop = element_in(text, "node", from)
    from = stop
    if not node then
      break
    elseif node.uname then
      ids[node.uname] = node.id
    end
  end
  return ids
end

--- Whether a CIB has a status, or may have lost it by being cut short.
---@param text string
---@param member roost.Member
---@return boolean
local function is_running(text, member)
  if text:find("<node_state", 1, true) then
    return true
  end
  return member.kind == "live" and not text:find("</cib>", 1, true)
end

---@param source roost.ArchiveSource
---@param member roost.Member
---@param dc_folders table<string, true>
---@return roost.ArchivedCib
local function candidate_of(source, member, dc_folders)
  local text, folder = source:text(member), layout.split(member.path)
  local root, nodes = root_of(text, member), nodes_in(text)
  local candidate = { member = member, root = root, nodes = nodes, is_running = is_running(text, member) }
  candidate.cluster_name = text:sub(1, HEAD_SIZE):match(' name="cluster%-name" value="([^"]*)"')
  if not candidate.is_running then
    candidate.what = "the CIB on disk"
    candidate.rank = age.counters(root)
    return candidate
  end
  local own_id, standing = nodes[folder:match("([^/]+)/$")], "other"
  if member.is_section then
    standing = "section"
  elseif dc_folders[folder] then
    standing = "marked_dc"
  elseif own_id and own_id == root["dc-uuid"] then
    standing = "own_dc"
  end
  candidate.is_dc = standing == "marked_dc" or standing == "own_dc"
  candidate.what = candidate.is_dc and "the running CIB of the DC" or "the running CIB"
  candidate.rank = list.join({ WEIGHTS[standing] }, age.counters(root))
  return candidate
end

---@param a roost.ArchivedCib
---@param b roost.ArchivedCib
---@return integer
local function best_first(a, b)
  local order = age.compare(b.rank, a.rank)
  if order == 0 then
    return age.compare({ a.member.path }, { b.member.path })
  end
  return order
end

--- The CIBs with a status and those without, each with the best first.
---@param source roost.ArchiveSource
---@param members roost.Member[]
---@param dc_folders table<string, true>
---@param problems roost.Fault[]  is added to
---@return roost.ArchivedCib[] running
---@return roost.ArchivedCib[] on_disk
function choice.cibs(source, members, dc_folders, problems)
  local running, on_disk = {}, {}
  for _, member in ipairs(members) do
    local candidate, problem = source:attempt(candidate_of, source, member, dc_folders)
    if not candidate then
      table.insert(problems, problem)
    elseif candidate.is_running then
      table.insert(running, candidate)
    else
      table.insert(on_disk, candidate)
    end
  end
  return list.sort(running, best_first), list.sort(on_disk, best_first)
end

---@param source roost.ArchiveSource
---@param member roost.Member
---@return roost.ArchivedCib
local function input_candidate_of(source, member)
  local root = root_of(source:text(member, HEAD_SIZE), member)
  return { member = member, root = root, what = "the newest scheduler input", rank = age.of_input(root, member.path) }
end

--- The scheduler inputs, the newest first.
---@param source roost.ArchiveSource
---@param members roost.Member[]
---@param problems roost.Fault[]  is added to
---@return roost.ArchivedCib[]
function choice.inputs(source, members, problems)
  local candidates = {}
  for _, member in ipairs(members) do
    local candidate, problem = source:attempt(input_candidate_of, source, member)
    if candidate then
      table.insert(candidates, candidate)
    else
      table.insert(problems, problem)
    end
  end
  return list.sort(candidates, best_first)
end

return choice
