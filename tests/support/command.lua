--- Runs the built command, as a user would.
local files = require("tests.support.files")

local command = { path = os.getenv("ROOST") or "build/roost" }

--- Runs a line of shell, in which $ROOST is the command. Gives `{ status, out, err }`.
function command.shell(line, input)
  local stdin = files.write("in", input or "")
  local stderr = stdin .. ".err"
  local script = "ROOST=%s; (%s\n) <%s 2>%s"
  local pipe = assert(io.popen(script:format(files.quote(command.path), line, files.quote(stdin), files.quote(stderr))))
  local out = pipe:read("a")
  local _, _, status = pipe:close()
  return { status = status, out = out, err = files.read(stderr) }
end

--- Runs roost with these words. The field `input` is its standard input, and `env` a list of NAME=VALUE.
function command.run(words)
  local line = { "env" }
  for _, list in ipairs({ words.env or {}, { command.path }, words }) do
    for _, word in ipairs(list) do
      line[#line + 1] = files.quote(word)
    end
  end
  return command.shell(table.concat(line, " "), words.input)
end

return command
