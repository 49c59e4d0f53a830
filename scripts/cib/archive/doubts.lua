--- What else an archive holds that speaks against the CIB that was taken.
local age = require("roost.cib.age")
local choice = require("roost.cib.archive.choice")
local layout = require("roost.cib.archive.layout")
local list = require("roost.list")
local stopped_nodes = require("roost.cib.archive.stopped")
local words = require("roost.words")

--- Whether two CIBs give the cluster different names, or have no node in common.
---@param a roost.ArchivedCib
---@param b roost.ArchivedCib
---@return boolean
local function are_strangers(a, b)
  if a.cluster_name and b.cluster_name and a.cluster_name ~= b.cluster_name then
    return true
  elseif not (a.nodes and b.nodes and next(a.nodes) and next(b.nodes)) then
    return false
  end
  return not list.any(list.sorted_keys(a.nodes), function(name)
    return b.nodes[name] ~= nil
  end)
end

--- The input with the highest number in each series of each folder. To open them all would be slow.
---@param inputs roost.Member[]
---@return roost.Member[]
local function last_of_each_series(inputs)
  local last, highest = {}, {}
  for _, member in ipairs(inputs) do
    local series, number = age.numbering(member.path)
    if series and number and number > (highest[series] or -1) then
      last[series] = member
      highest[series] = number
    end
  end
  return list.map(list.sorted_keys(last), function(series)
    return last[series]
  end)
end

--- The counters that an edit of the configuration raises.
---@param candidate roost.ArchivedCib
---@return roost.Age
local function version_of(candidate)
  return table.move(age.counters(candidate.root), 1, 2, 1, {})
end

---@param taken roost.ArchivedCib
---@param others roost.ArchivedCib[]
---@return string?
local function later_configuration(taken, others)
  local latest = taken
  for _, other in ipairs(others) do
    if age.compare(version_of(other), version_of(latest)) > 0 then
      latest = other
    end
  end
  if latest ~= taken then
    local theirs, ours = table.concat(version_of(latest), "."), table.concat(version_of(taken), ".")
    return ("%s has a later configuration: version %s, against %s"):format(latest.member.name, theirs, ours)
  end
end

--- The node that a running CIB names as the DC. Nothing during an election.
---@param candidate roost.ArchivedCib
---@return string?
local function dc_of(candidate)
  local id = candidate.is_running and candidate.root["dc-uuid"] or ""
  if id == "" or id == "0" then
    return nil
  end
  return list.first(list.sorted_keys(candidate.nodes), function(name)
    return candidate.nodes[name] == id
  end) or ("the node with id %.64s"):format(id)
end

--- Each side of a split has a DC of its own, and takes the other side for lost.
---@param cibs roost.ArchivedCib[]  the best first
---@return string?
local function split(cibs)
  local sides, is_named = {}, {}
  for _, candidate in ipairs(cibs) do
    local dc = dc_of(candidate)
    if dc and not is_named[dc] then
      is_named[dc] = true
      table.insert(sides, ("%s in %s"):format(words.printable(dc), candidate.member.name))
    end
  end
  if sides[2] then
    local warning = "the running CIBs name different DCs, as in a split brain, and the answer is for only one side: %s"
    return warning:format(words.list(sides))
  end
end

--- In a folder with several reports, more than one CIB is a DC's.
---@param taken roost.ArchivedCib
---@param cibs roost.ArchivedCib[]
---@return string?
local function other_dc(taken, cibs)
  local other = list.first(cibs, function(candidate)
    return candidate.is_dc and layout.split(candidate.member.path) ~= layout.split(taken.member.path)
  end)
  if other and not taken.member.is_section then
    return ("%s is a DC's too, and may tell another story"):format(other.member.name)
  end
end

--- supportconfig marks no stopped node. It takes along the reports that it finds on the node, however old.
---@param taken roost.ArchivedCib
---@param members roost.Member[]
---@return string?
local function unanswered_query(taken, members)
  local section = list.first(members, function(member)
    return member.is_section
  end)
  if not section or (taken.member.is_section and taken.is_running) then
    return nil
  end
  local down = "ha.txt has no running CIB, as when the cluster is down: "
  if not (taken.is_running or taken.member.kind == "input") then
    return down .. "the answer is for its configuration, not for what ran"
  end
  local time = age.time(taken.root)
  return down .. "this one may be much older" .. (time and os.date("!, and is dated %Y-%m-%d", time) or "")
end

--- Whether a file is of an older report that supportconfig has taken along, beside the running CIB that was taken.
---@param member roost.Member
---@param taken roost.ArchivedCib
---@return boolean
local function is_taken_along(member, taken)
  if member.is_section or not (taken.member.is_section and taken.is_running) then
    return false
  end
  return layout.is_within(member.path, (layout.split(taken.member.path)))
end

--- Leaves out the markers of other clusters, and those of older reports.
---@param markers roost.Member[]
---@param taken roost.ArchivedCib
---@param strangers roost.ArchivedCib[]
---@return roost.Member[]
local function own_markers(markers, taken, strangers)
  local is_strange = {}
  for _, stranger in ipairs(strangers) do
    is_strange[layout.split(stranger.member.path)] = true
  end
  return list.filter(markers, function(marker)
    return not (is_strange[layout.split(marker.path)] or is_taken_along(marker, taken))
  end)
end

---@param source roost.ArchiveSource
---@param found roost.ArchiveContents
---@param cibs roost.ArchivedCib[]  the best first
---@param taken roost.ArchivedCib
---@param root roost.Element  all of the one that was taken
---@return string[] warnings
return function(source, found, cibs, taken, root)
  local own, strangers = {}, {}
  for _, candidate in ipairs(cibs) do
    table.insert(are_strangers(candidate, taken) and strangers or own, candidate)
  end
  local warnings = {}
  local function add(warning)
    if warning then
      table.insert(warnings, warning)
    end
  end
  add(stopped_nodes(own_markers(found.stopped, taken, strangers), taken, root))
  add(unanswered_query(taken, found.cibs))
  if not taken.root then -- text has no version to compare
    return warnings
  end
  local recent = list.filter(own, function(candidate)
    return not is_taken_along(candidate.member, taken)
  end)
  add(split(recent) or other_dc(taken, own))
  if strangers[1] then -- whose the scheduler inputs are is then not known
    add(("%s is of another cluster: give its folder to see that one"):format(strangers[1].member.name))
  else
    list.append(own, choice.inputs(source, last_of_each_series(found.inputs), {}))
  end
  add(later_configuration(taken, own))
  return warnings
end
