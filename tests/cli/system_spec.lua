local command = require("tests.support.command")
local files = require("tests.support.files")

local EXAMPLE = "examples/whitebox-start.lua"

local function convert_to(path)
  return command.run({ "convert", "--to", "xml", EXAMPLE, "-o", path })
end

describe("an output file", function()
  local cib = command.output({ "convert", "--to", "xml", EXAMPLE })

  it("replaces what a link points to, and keeps it private", function()
    local folder = files.folder()
    local path = files.write("real", "old", folder)
    command.shell(("cd %s && chmod 600 real && ln -s real link"):format(files.quote(folder)))
    assert.equal(0, convert_to(folder .. "/link").status)
    assert.equal(cib, files.read(path))
    assert.equal("600\n", command.shell("stat -c %a " .. files.quote(path)).out)
  end)

  it("is private if it is new and holds parameters", function()
    local modes = {
      ["convert -o"] = "600\n",
      ["convert --to xml -o"] = "600\n",
      ["convert --to json -o"] = "600\n",
      ["export -o"] = "600\n",
      ["simulate -Q -O"] = "600\n",
      ["simulate -Q -D"] = "644\n",
      ["place -o"] = "644\n",
    }
    for words, mode in pairs(modes) do
      local line = 'F=%s/new; umask 022; "$ROOST" %s "$F" %s; stat -c %%a "$F"'
      assert.equal(mode, command.shell(line:format(files.quote(files.folder()), words, EXAMPLE)).out, words)
    end
  end)

  it("keeps its mode whatever the umask, and its owner", function()
    local line = 'F=%s; umask 077; chmod 664 "$F"; chown 1:2 "$F"; stat -c %%a:%%u:%%g "$F"; ' -- only root can chown
      .. '"$ROOST" convert %s -o "$F" && stat -c %%a:%%u:%%g "$F"'
    local out = command.shell(line:format(files.quote(files.write("out", "old")), EXAMPLE)).out
    assert.matches("^(664:%d+:%d+\n)%1$", out)
  end)

  it("may have as long a name as any file", function()
    assert.equal(0, convert_to(files.folder() .. "/" .. ("x"):rep(255)).status)
  end)

  it("leaves nothing beside it when a signal ends the run", function()
    local big = files.write("big.xml", (cib:gsub("\n", "\n" .. ("<!--" .. ("x"):rep(1e6) .. "-->\n"):rep(20), 1)))
    local folder = files.folder()
    files.write("out", "old", folder)
    local line = 'D=%s; "$ROOST" export %s -o "$D/out" & ' -- the signal comes once it has a file open in the folder
      .. 'while kill -0 $! && ! ls -l /proc/$!/fd | grep -qF "$D/" && [ $((tries += 1)) -lt 500 ]; do :; done; '
      .. 'kill $!; wait; ls -A "$D"'
    assert.equal("out\n", command.shell(line:format(files.quote(folder), files.quote(big))).out)
  end)

  it("is written through a link into a pipe, and replaces neither", function()
    local line = 'D=%s; mkfifo "$D/pipe"; ln -s pipe "$D/link"; "$ROOST" convert --to xml %s -o "$D/link" & '
      .. 'timeout 10 cat "$D/pipe"; wait; test -L "$D/link" -a -p "$D/pipe"'
    assert.same({ status = 0, out = cib, err = "" }, command.shell(line:format(files.quote(files.folder()), EXAMPLE)))
  end)

  it("does not replace a link that leads nowhere", function()
    local link = files.folder() .. "/link"
    command.shell("ln -s nowhere " .. files.quote(link))
    assert.matches("No such file or directory", convert_to(link).err)
    assert.equal("nowhere\n", command.shell("readlink " .. files.quote(link)).out)
  end)

  it("stays as it was, with nothing beside it, when there is no room", function()
    local folder = files.folder()
    local path = files.write("out", "old", folder)
    local result = command.shell(('ulimit -f 1; "$ROOST" convert --to xml %s -o %s'):format(EXAMPLE, files.quote(path)))
    assert.same({ 3, "roost: " .. path .. ": cannot be written: File too large\n" }, { result.status, result.err })
    assert.equal("old", files.read(path))
    assert.equal("out\n", command.shell("ls -A " .. files.quote(folder)).out)
  end)

  it("is an error in a folder that does not exist", function()
    local result = convert_to(files.folder() .. "/no/such")
    assert.equal(3, result.status)
    assert.matches("cannot be written: No such file or directory", result.err)
  end)

  it("is not the input under another path, but may be a copy of it", function()
    local folder = files.folder()
    local input, copy = files.write("a", cib, folder), files.write("b", cib, folder)
    assert.matches("would replace the input", command.run({ "convert", input, "-o", folder .. "/./a" }).err)
    assert.equal(0, command.run({ "convert", input, "-o", copy }).status)
  end)
end)

describe("a terminal", function()
  it("is not sent a report", function()
    assert.matches("give %-o FILE", command.on_terminal('"$ROOST" report ' .. EXAMPLE).out)
  end)
end)
