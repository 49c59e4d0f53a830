local command = require("tests.support.command")
local core = require("roost.core")
local files = require("tests.support.files")

describe("core.write_file", function()
  it("replaces what a link points to, and keeps it private", function()
    local folder = files.folder()
    local path = files.write("real", "old", folder)
    command.shell(("cd %s && chmod 600 real && ln -s real link"):format(files.quote(folder)))
    assert.is_true(core.write_file(folder .. "/link", "new"))
    assert.equal("new", files.read(path))
    assert.equal("600\n", command.shell("stat -c %a " .. files.quote(path)).out)
  end)

  it("writes through a link into a pipe, and replaces neither", function()
    local folder = files.folder()
    local path =
      files.write("s.lua", ('assert(require("roost.core").write_file(%q, "through"))'):format(folder .. "/link"))
    local line = 'D=%s; mkfifo "$D/pipe"; ln -s pipe "$D/link"; "$ROOST" run %s & timeout 10 cat "$D/pipe"; '
      .. 'wait; test -L "$D/link" -a -p "$D/pipe"'
    assert.same(
      { status = 0, out = "through", err = "" },
      command.shell(line:format(files.quote(folder), files.quote(path)))
    )
  end)

  it("does not replace a link that leads nowhere", function()
    local link = files.folder() .. "/link"
    command.shell("ln -s nowhere " .. files.quote(link))
    assert.equal("No such file or directory", (select(2, core.write_file(link, ""))))
  end)

  it("leaves the old file and nothing else when there is no room", function()
    local folder = files.folder()
    local path = files.write("out", "old", folder)
    local script = ('print(require("roost.core").write_file(%q, ("x"):rep(100000)))'):format(path)
    assert.equal("nil\tFile too large\n", command.shell('ulimit -f 8; "$ROOST" run -', script).out)
    assert.equal("old", files.read(path))
    assert.same({ "out" }, core.list_directory(folder))
  end)

  it("says why it cannot", function()
    assert.same({ nil, "No such file or directory" }, { core.write_file(files.folder() .. "/no/such", "") })
  end)
end)

describe("core.stat", function()
  it("knows two paths to one file", function()
    local folder = files.folder()
    local a, b = files.write("a", "", folder), files.write("b", "", folder)
    assert.equal(core.stat(a).identity, core.stat(folder .. "/./a").identity)
    assert.not_equal(core.stat(a).identity, core.stat(b).identity)
    assert.same({ "file", "directory" }, { core.stat(a).kind, core.stat(folder).kind })
  end)
end)

describe("core.list_directory", function()
  it("says why it cannot", function()
    assert.equal("Not a directory", (select(2, core.list_directory(files.write("a", "")))))
  end)
end)

describe("a plain file", function()
  it("is no terminal", function()
    local file <close> = assert(io.open(files.write("a", "")))
    assert.is_false(core.isatty(file))
    assert.is_nil(core.terminal_width(file))
  end)
end)
