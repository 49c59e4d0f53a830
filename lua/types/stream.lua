---@meta

--- Bytes, decompressed if they are gzip, bzip2 or xz. Closed by `<close>` or when collected.
---@class roost.Stream
local Stream = {}

--- What comes next, left unread: at the start, the first 64 KiB. Empty at the end.
---@param size? integer  no more than this
---@return string? bytes
---@return string? message
function Stream:peek(size) end

--- The next `size` bytes, or as many as are left.
---@param size? integer  all, if absent
---@return string? bytes
---@return string? message
function Stream:read(size) end

---@class (partial) roost.core
local core = {}

---@param path? string  standard input, if absent
---@param limit? integer  reading fails past this many bytes, before or after decompression
---@param decompressed_limit? integer  a lower one for data that is compressed
---@return roost.Stream? stream
---@return string? message
function core.open_stream(path, limit, decompressed_limit) end

--- The paths that `open_stream` has been given since the first call of this. Before that, none is kept.
---@return string[]
function core.opened_files() end

--- Adds a path to those, without opening it.
---@param path string
function core.count_as_opened(path) end

---@param bytes string
---@param limit? integer
---@return roost.Stream
function core.string_stream(bytes, limit) end

--- UTF-8 for UTF-16 that starts with a byte order mark; nothing if it is not valid.
---@param bytes string
---@return string?
function core.from_utf16(bytes) end
