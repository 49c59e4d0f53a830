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

--- The standard output of a run that must succeed.
function command.output(words)
  local result = command.run(words)
  assert(result.status == 0, result.err)
  return result.out
end

--- The answer of a run with `--format json`, and its standard error.
function command.json(words)
  local with_format = table.move(words, 1, #words, 1, { input = words.input })
  table.insert(with_format, "--format=json")
  local result = command.run(with_format)
  return assert(require("dkjson").decode(result.out), result.err), result.err
end

--- Runs a line of shell on a terminal, by default of 80 columns.
function command.on_terminal(line, columns)
  local inner = ("stty cols %d -onlcr; %s"):format(columns or 80, line)
  local script = "export ROOST TERM=xterm SHELL=/bin/sh NO_COLOR=; script -qec %s %s"
  return command.shell(script:format(files.quote(inner), files.quote(files.folder() .. "/typescript")))
end

--- The verbs that the help lists.
function command.verbs()
  local verbs = {}
  for verb in command.output({ "--help" }):gmatch("\n +(%l+)  +%l") do
    table.insert(verbs, verb)
  end
  assert(#verbs > 0, "the help lists no verb")
  return verbs
end

return command
