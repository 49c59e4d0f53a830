--- What else an archive holds that speaks against the CIB that was taken.
local age = require("roost.cib.age")
local choice = require("roost.cib.archive.choice")
local layout = require("roost.cib.archive.layout")
local list = require("roost.list")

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

--- After a split, or in a folder with several reports, more than one node has been the DC.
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

--- supportconfig takes along the reports that it finds on the node, however old.
---@param taken roost.ArchivedCib
---@param members roost.Member[]
---@return string?
local function earlier_report(taken, members)
  local section = list.first(members, function(member)
    return member.is_section
  end)
  if not section or taken.member.is_section then
    return nil
  end
  local note = "ha.txt has no running CIB, as when the cluster is down: this one may be much older"
  local time = age.time(taken.root)
  if time then
    return note .. os.date("!, and is dated %Y-%m-%d", time)
  end
  return note
end

---@param source roost.ArchiveSource
---@param found roost.ArchiveContents
---@param cibs roost.ArchivedCib[]  the best first
---@param taken roost.ArchivedCib
---@return string[] notes
return function(source, found, cibs, taken)
  if not taken.root then
    return {}
  end
  local own, stranger = {}, nil
  for _, candidate in ipairs(cibs) do
    if are_strangers(candidate, taken) then
      stranger = stranger or candidate
    else
      table.insert(own, candidate)
    end
  end
  local notes = {}
  local function add(note)
    if note then
      table.insert(notes, note)
    end
  end
  add(earlier_report(taken, found.cibs))
  add(other_dc(taken, own))
  if stranger then -- whose the scheduler inputs are is then not known
    add(("%s is of another cluster: give its folder to see that one"):format(stranger.member.name))
  else
    list.append(own, choice.inputs(source, last_of_each_series(found.inputs), {}))
  end
  add(later_configuration(taken, own))
  return notes
end
