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
---@field parse roost.MemberParser  which takes neither a description nor another archive

--- The first packet of an OpenPGP message holds its key, for a public key or a passphrase: a tag, a length, a version.
local ENCRYPTED = { "^[\x84\x8c\xc1\xc3].[\3-\6]", "^[\x85\xc1]..[\3\6]", "^%s*%-%-%-%-%-BEGIN PGP MESSAGE" }
local UNREAD = { ["PK\3\4"] = "zip", ["\x28\xb5\x2f\xfd"] = "zstd" }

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
  elseif head:find("^ustar\0", 258) or head:find("^ustar  \0", 258) then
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
