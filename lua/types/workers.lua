---@meta

---@class (partial) roost.core
local core = {}

--- Calls `work` in a copy of this process, which ends when it returns. What it writes and flushes can be read from the
--- file that the caller gets, and closing that file ends the copy.
---@param work fun(file: file*)
---@return file*?, string? reason
function core.fork(work) end
