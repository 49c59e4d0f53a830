--- Inputs that may hold several files. The library only recognizes them: a script knows which of the files to read.
local core = require("roost.core")
local fault = require("roost.fault")

local packed = {}

---@alias roost.Packing "folder"|"tar"|"sections"
---@alias roost.MemberParser fun(text: string, name: string): roost.Input
---@alias roost.InputVisitor fun(name: string, input: roost.Input?, problem: roost.Fault?)

---@class roost.Packed
---@field packing roost.Packing
---@field name string  of a folder, its path
---@field stream roost.Stream
---@field part? string  the file or folder in a tar file that is asked for, if not all of it
---@field parse roost.MemberParser  which takes neither a description nor another archive

--- The first packet of an OpenPGP message holds its key, for a public key or a passphrase: a tag, a length, a version.
local ENCRYPTED = { "^[\x84\x8c\xc1\xc3].[\3-\6]", "^[\x85\xc1]..[\3\6]", "^%s*%-%-%-%-%-BEGIN PGP MESSAGE" }
local TAR_HEADER_SIZE = 512
local UNREAD = { ["PK\3\4"] = "zip", ["\x28\xb5\x2f\xfd"] = "zstd" }

---@param head string?
---@return boolean
local function is_tar(head)
  return head ~= nil and (head:find("^ustar\0", 258) or head:find("^ustar  \0", 258)) ~= nil
end

--- Splits a path that leads through a tar file, as messages name its members.
---@param path string
---@return string? archive
---@return string? part
function packed.split(path)
  for slash in path:gmatch("()/") do
    local archive = path:sub(1, slash - 1)
    local stream <close> = core.open_stream(archive)
    if stream and is_tar((stream:peek(TAR_HEADER_SIZE))) then
      return archive, path:sub(slash + 1)
    end
  end
end

---@param head string?  the first bytes, unless they cannot be read
---@param path string?  if it is on disk
---@param name string
---@return roost.Packing?
function packed.packing(head, path, name)
  if not head then
    if path and core.list_folder(path) then
      return "folder"
    end
    return nil
  elseif is_tar(head) then
    return "tar"
  elseif head:find("^%s*#==%[ ") then
    return "sections"
  end
  for _, start in ipairs(ENCRYPTED) do
    if head:find(start) then
      fault.raise("input", "this is encrypted: decrypt it first, as in gpg --decrypt FILE | roost place -", name)
    end
  end
  local packer = UNREAD[head:sub(1, 4)]
  if packer then
    fault.raise("input", ("this is packed with %s: unpack it first"):format(packer), name)
  end
end

return packed
