--- Calls a function that may refuse its input, and gives nothing if it does. Any error but a fault is a finding.
local is_error = require("tests.support.is_error")

local function keep_trace(problem)
  return is_error(problem) and problem or debug.traceback(tostring(problem), 2)
end

return function(action, ...)
  local ok, result = xpcall(action, keep_trace, ...)
  if ok then
    return result
  end
  assert(is_error(result), result)
  assert(not tostring(result):find("\n"), "a message of several lines")
end
