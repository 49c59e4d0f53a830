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

--- From within `call_limited`: like `pcall`, for one result, with the limits lifted and the clock standing still.
---@param string_methods table  the methods of every string meanwhile
---@param work function
---@return boolean ok, any result_or_problem
function core.call_unlimited(string_methods, work, ...) end
