--- What a file of a support archive holds, by its name. The tools agree on the names more than on the folders, and
--- people hand over any part of an archive, so the folders do not count.
local layout = {}

---@alias roost.MemberKind
---| "live"     # the running CIB, as it was queried
---| "cib"      # the running CIB or the copy on disk, as its status tells
---| "input"    # of the scheduler
---| "text"     # the configuration, as crm or pcs shows it
---| "corosync"
---| "dc"       # marks the folder of the DC
---| "stopped"  # marks the folder of a node on which the cluster did not run
---| "sections" # supportconfig's ha.txt
---| "archive"  # another one, which is not opened

---@type table<string, roost.MemberKind>
local KINDS = {
  ["cib.xml.live"] = "live",
  ["cib.xml"] = "cib",
  ["cib.txt"] = "text",
  ["configure_show.txt"] = "text",
  ["crm_configure_show"] = "text",
  ["pcs_config"] = "text",
  ["corosync.conf"] = "corosync",
  ["DC"] = "dc",
  ["STOPPED"] = "stopped",
  ["ha.txt"] = "sections",
}

local COMPRESSED = { bz2 = true, gz = true, xz = true }
local PACKED = { tar = true, tbz = true, tgz = true, txz = true, zip = true }
local SERIES = { input = true, warn = true, error = true }

---@param path string
---@return string folder  with its last slash, or empty
---@return string file
function layout.split(path)
  local slash = path:match("^.*()/") or 0
  return path:sub(1, slash), path:sub(slash + 1)
end

---@param path string
---@return roost.MemberKind?
function layout.kind_of(path)
  local _, file = layout.split(path)
  local stem, suffix = file:match("^(.*)%.(%w+)$")
  if COMPRESSED[suffix] then
    file = stem
  end
  local series, rest = file:match("^pe%-(%l+)%-%d+(.*)$")
  if SERIES[series] and (rest == "" or rest == ".xml") then
    return "input"
  elseif PACKED[file:match("%.(%l+)$")] then
    return "archive"
  end
  return KINDS[file]
end

--- A path without its "." and "..". Nothing if it leads above the place where it starts.
---@param path string
---@return string?
function layout.normal(path)
  local parts = {}
  for part in path:gmatch("[^/]+") do
    if part == ".." then
      if not table.remove(parts) then
        return nil
      end
    elseif part ~= "." then
      table.insert(parts, part)
    end
  end
  return table.concat(parts, "/")
end

--- Whether a path is another, or lies in the folder of that name. The top of the archive is "".
---@param path string
---@param place string
---@return boolean
function layout.is_within(path, place)
  local folder = place:gsub("[^/]$", "%0/")
  return path == place or path:sub(1, #folder) == folder
end

--- How many folders two paths have in common, from the top.
---@param a string
---@param b string
---@return integer
function layout.nearness(a, b)
  local count, next_of_b = 0, b:gmatch("[^/]*/")
  for folder in a:gmatch("[^/]*/") do
    if folder ~= next_of_b() then
      break
    end
    count = count + 1
  end
  return count
end

return layout
