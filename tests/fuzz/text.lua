--- The target for one syntax of shell text: parses the input, and plans the cluster if there is one.
local attempt = require("tests.fuzz.attempt")
local plan = require("tests.fuzz.plan")

return function(parse)
  local function run(text)
    -- The parser is called directly too, since `roost.parse` gives it only what looks like its syntax.
    if attempt(parse, text, "fuzz") then
      plan(text)
    end
  end

  return { run = run, mutate = require("tests.fuzz.mutate")({ value = "[%w_#.-]+", spell = "%s", pair = " +%S+" }) }
end
