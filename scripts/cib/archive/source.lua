--- The members of a tar file or a folder, within the limits of size. A tar file is read once, from start to end, so it
--- may come from a pipe. No link is ever followed on disk.
local core = require("roost.core")
local fault = require("roost.fault")
local layout = require("roost.cib.archive.layout")
local words = require("roost.words")

local MIB = 1024 * 1024
local MAX_MEMBER_SIZE = 256 * MIB
local MAX_SIZE = 8192 * MIB
local MAX_MEMBERS = 500000
local MAX_PATH = 4096
local MAX_DEPTH = 10 -- of folders on disk; sos has the deepest, with six

---@class roost.Member
---@field path string  from the top of the archive
---@field name string  for messages
---@field kind? roost.MemberKind
---@field size integer
---@field file? string  its path on disk, if the archive is a folder
---@field bytes? string  once it is held
---@field is_link? boolean
---@field target? string  the path that a link names, unless that is outside
---@field is_section? boolean  it was cut from ha.txt

---@class roost.ArchiveSource
---@field name string
---@field packing roost.Packing
---@field part string  the file or folder that is asked for. The whole is ""
---@field stream? roost.Stream  a folder has none
---@field tarball? roost.Tarball
---@field count integer  of the members so far
---@field size integer  of the members so far, and of what they were decompressed to
---@field closed roost.Fault[]  for the folders that could not be listed
---@field refusal? roost.Fault  a limit was passed or the archive is damaged, so that no other member will do instead
local Source = {}
Source.__index = Source

---@param packing roost.Packing
---@param name string  of a folder, its path
---@param stream? roost.Stream
---@param part? string
---@return roost.ArchiveSource
function Source.new(packing, name, stream, part)
  local source = { packing = packing, name = name, stream = stream, count = 0, size = 0, closed = {} }
  source.part = part and (layout.normal(part) or part) or ""
  return setmetatable(source, Source)
end

---@param member roost.Member
---@return boolean
function Source:is_asked_for(member)
  return layout.is_within(member.path, self.part)
end

---@param message string
---@param name? string  of the member that is to blame
function Source:refuse(message, name)
  self.refusal = fault.new("input", message, name or self.name)
  error(self.refusal)
end

--- Calls a function that reads one member. A fault of that member is returned, and any other error is raised.
---@generic T
---@param read fun(...): T
---@return T?
---@return roost.Fault?
function Source:attempt(read, ...)
  local ok, result = pcall(read, ...)
  if ok then
    return result
  elseif self.refusal or not fault.is(result) then
    error(result, 0)
  end
  return nil, result
end

---@param size integer
function Source:add_size(size)
  if size > MAX_SIZE - self.size then
    self:refuse(("larger than the limit of %d MiB for an archive, once decompressed"):format(MAX_SIZE // MIB))
  end
  self.size = self.size + size
end

---@param member roost.Member
---@param size integer
function Source:check_size(member, size)
  if size > MAX_MEMBER_SIZE then
    self:refuse(
      ("larger than the limit of %d MiB for a file in an archive"):format(MAX_MEMBER_SIZE // MIB),
      member.name
    )
  end
end

---@param entry roost.FolderEntry
function Source:count_in(entry)
  self.count = self.count + 1
  if self.count > MAX_MEMBERS then
    self:refuse(("more than the limit of %d files for an archive"):format(MAX_MEMBERS))
  elseif #entry.path > MAX_PATH or #(entry.target or "") > MAX_PATH then
    self:refuse(("a path in the archive is longer than the limit of %d bytes"):format(MAX_PATH))
  end
end

---@param path string
---@return string
function Source:place_of(path)
  return self.name:gsub("/$", "") .. "/" .. path
end

---@param entry roost.FolderEntry  a file or a link
---@param path string
---@return roost.Member
function Source:member_of(entry, path)
  local place = self:place_of(path)
  local member = { path = path, name = words.printable(place), kind = layout.kind_of(path), size = entry.size }
  if path == self.part and not member.kind then -- a file that is asked for by name may have any
    member.kind = "input"
  end
  if entry.type == "file" then
    if self.packing == "folder" then
      member.file = place
      if member.kind then
        core.count_as_opened(place) -- so that no output replaces it, even if another file is taken
      end
    end
    return member
  end
  member.is_link = true
  if entry.type == "hard link" then
    member.target = layout.normal(entry.target)
  elseif not entry.target:find("^/") then
    member.target = layout.normal(layout.split(path) .. entry.target)
  end
  return member
end

---@param a roost.FolderEntry
---@param b roost.FolderEntry
---@return boolean
local function by_path(a, b)
  return a.path < b.path
end

---@param visit fun(member: roost.Member)
---@param folder string  from the top, with its last slash
---@param depth integer  how many levels of folders are still to be entered
function Source:walk(visit, folder, depth)
  local place = self:place_of(folder)
  local entries, message = core.list_folder(place)
  if not entries then
    table.insert(self.closed, fault.new("input", tostring(message), words.printable(place)))
    return
  end
  table.sort(entries, by_path)
  for _, entry in ipairs(entries) do
    self:count_in(entry)
    if entry.type == "file" or entry.target then
      visit(self:member_of(entry, folder .. entry.path))
    elseif entry.type == "folder" and depth > 0 then
      self:walk(visit, folder .. entry.path .. "/", depth - 1)
    end
  end
end

---@param visit fun(member: roost.Member)
function Source:untar(visit)
  local tarball <close> = core.open_tarball(self.stream, MAX_SIZE)
  self.tarball = tarball
  local entry, message = tarball:next()
  while entry do
    self:count_in(entry)
    self:add_size(entry.size)
    if entry.type == "file" or entry.target then
      visit(self:member_of(entry, layout.normal(entry.path) or entry.path))
    end
    entry, message = tarball:next()
  end
  if message then
    self:refuse(message)
  end
end

--- Visits the files and the links.
---@param visit fun(member: roost.Member)
---@param depth? integer  how many levels of folders to enter, on disk
function Source:each(visit, depth)
  if self.packing == "folder" then
    self:walk(visit, "", depth or MAX_DEPTH)
  elseif self.packing == "tar" then
    self:untar(visit)
  else
    local bytes, message = self.stream:read(MAX_MEMBER_SIZE + 1)
    if not bytes then
      return self:refuse(tostring(message))
    end
    local member = { path = "ha.txt", name = self.name, kind = "sections", size = #bytes, bytes = bytes }
    self:check_size(member, #bytes)
    visit(member)
  end
end

--- Keeps the bytes of the member that is being visited, as a tar file cannot be read again.
---@param member roost.Member
function Source:hold(member)
  if self.tarball and not member.is_link then
    self:check_size(member, member.size)
    local bytes, message = self.tarball:read(member.size)
    member.bytes = bytes or self:refuse(tostring(message))
  end
end

---@param member roost.Member  a held one, or one on disk
---@return roost.Stream?
---@return string? message
local function open(member)
  if member.bytes then
    return core.string_stream(member.bytes)
  elseif member.file then
    return core.open_stream(member.file)
  elseif member.target then
    return nil, "a link to nothing that Roost has read"
  end
  return nil, "a link that leads out of the archive or folder, which is not followed"
end

--- What a member holds, decompressed.
---@param member roost.Member
---@param size? integer  if only its start is needed
---@return string
function Source:text(member, size)
  local stream <close>, message = open(member)
  local text
  if stream then
    self:check_size(member, member.size)
    text, message = stream:read(size or MAX_MEMBER_SIZE + 1)
  end
  if not text then
    error(fault.new("input", tostring(message), member.name))
  end
  self:check_size(member, #text)
  self:add_size(math.max(#text - member.size, 0))
  return text
end

return Source
