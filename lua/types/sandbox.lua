---@meta

---@class (partial) roost.core
local core = {}

--- Like `xpcall(work, handler)`, within limits, and with `string_methods` as the methods of every string meanwhile.
---@param seconds number
---@param bytes integer  how much the heap may grow
---@param string_methods table
---@param handler fun(problem: any): any
---@param work fun(): any
---@return "done"|"error"|"time"|"memory" ending, any result_or_problem
function core.call_limited(seconds, bytes, string_methods, handler, work) end
