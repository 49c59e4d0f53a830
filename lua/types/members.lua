---@meta

--- A member of a tar file or a folder.
---@class roost.FolderEntry
---@field path string  in a folder, only the name
---@field type "file"|"folder"|"link"|"hard link"|"other"
---@field target? string  of a link
---@field size integer

--- A tar file, read from start to end. Closed by `<close>` or when collected.
---@class roost.Tarball
local Tarball = {}

--- At the end, neither a member nor a message.
---@return roost.FolderEntry? member
---@return string? message
function Tarball:next() end

--- The next `size` bytes of the current member, or as many as are left.
---@param size integer
---@return string? bytes
---@return string? message
function Tarball:read(size) end

---@class (partial) roost.core
local core = {}

---@param stream roost.Stream  is taken over, and then counts as closed
---@param limit integer  in place of the stream's own
---@return roost.Tarball
function core.open_tarball(stream, limit) end

--- In no order, and without the hidden files. Links are not followed.
---@param path string
---@return roost.FolderEntry[]? members
---@return string? message
function core.list_folder(path) end
