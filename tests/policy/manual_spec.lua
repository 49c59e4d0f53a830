-- A Lua sample is saved under the name in its first line. A console sample must print what the page shows.
local command = require("tests.support.command")
local files = require("tests.support.files")

local function run(folder, line)
  local script = 'program=$(realpath "$ROOST"); roost() { "$program" "$@"; }; cd %s && %s'
  return command.shell(script:format(files.quote(folder), line))
end

for _, page in ipairs({ "tutorial", "policies", "export", "lua-api" }) do
  it("the samples in docs/" .. page .. ".md work as shown", function()
    local folder, commands = files.folder(), 0
    for language, sample in files.read("docs/" .. page .. ".md"):gmatch("```(%a+)\n(.-)```") do
      if language == "lua" then
        files.write(assert(sample:match("^%-%- (%S+)\n"), sample), sample, folder)
      elseif language == "console" then
        for line, shown in sample:gmatch("%$ ([^\n]+)\n([^$]*)") do
          local result = run(folder, line)
          assert.same({ 0, shown }, { result.status, result.out }, line .. "\n" .. result.err)
          commands = commands + 1
        end
      else
        for line in sample:gmatch("[^\n]+") do
          local result = run(folder, line)
          assert.equal(line:find("^roost diff") and 1 or 0, result.status, line .. "\n" .. result.err)
        end
      end
    end
    assert.is_true(commands > 0)
  end)
end

it("the question in README.md is answered as shown", function()
  local line, shown = files.read("README.md"):match("```console\n%$ build/([^\n]+)\n(.-)```")
  assert.equal(shown, run(".", line).out)
end)
