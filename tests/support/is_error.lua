--- Whether what was raised is an error as the manual describes them, and so no defect.
local KINDS = { usage = true, input = true, script = true, output = true }

return function(problem)
  return type(problem) == "table" and KINDS[problem.kind] ~= nil and type(problem.message) == "string"
end
