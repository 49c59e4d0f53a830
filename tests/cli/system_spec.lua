local command = require("tests.support.command")
local files = require("tests.support.files")

--- A script that prints these Lua expressions, in which `system` is the command's private module.
local function printing(expressions, ...)
  return 'local system = require("roost.cli.system"); print(' .. expressions:format(...) .. ")"
end

local function value_of(expressions, ...)
  return command.run({ "run", "-", input = printing(expressions, ...) }).out
end

describe("the command's calls to the system", function()
  it("are not in the library", function()
    assert.is_false((pcall(require, "roost.cli.system")))
    assert.is_nil(require("roost.core").fork)
  end)
end)

describe("write_file", function()
  it("replaces what a link points to, and keeps it private", function()
    local folder = files.folder()
    local path = files.write("real", "old", folder)
    command.shell(("cd %s && chmod 600 real && ln -s real link"):format(files.quote(folder)))
    assert.equal("true\n", value_of('system.write_file(%q, "new")', folder .. "/link"))
    assert.equal("new", files.read(path))
    assert.equal("600\n", command.shell("stat -c %a " .. files.quote(path)).out)
  end)

  it("writes through a link into a pipe, and replaces neither", function()
    local folder = files.folder()
    local path = files.write("s.lua", printing('system.write_file(%q, "through")', folder .. "/link"))
    local line = 'cd %s; mkfifo pipe; ln -s pipe link; timeout 10 cat pipe > got & cd "$OLDPWD"; "$ROOST" run %s; '
      .. 'wait; cd "$OLDPWD"; cat got; test -L link -a -p pipe'
    assert.same(
      { status = 0, out = "true\nthrough", err = "" },
      command.shell(line:format(files.quote(folder), files.quote(path)))
    )
  end)

  it("does not replace a link that leads nowhere", function()
    local link = files.folder() .. "/link"
    command.shell("ln -s nowhere " .. files.quote(link))
    assert.matches("^nil\tNo such file or directory", value_of('system.write_file(%q, "")', link))
  end)

  it("leaves the old file and nothing else when there is no room", function()
    local folder = files.folder()
    local path = files.write("out", "old", folder)
    local script = printing('system.write_file(%q, ("x"):rep(100000))', path)
    assert.equal("nil\tFile too large\n", command.shell('ulimit -f 8; "$ROOST" run -', script).out)
    assert.equal("old", files.read(path))
    assert.equal("out\n", command.shell("ls -A " .. files.quote(folder)).out)
  end)

  it("says why it cannot", function()
    local path = files.folder() .. "/no/such"
    assert.equal("nil\tNo such file or directory\n", value_of('system.write_file(%q, "")', path))
  end)
end)

describe("stat", function()
  it("knows two paths to one file", function()
    local folder = files.folder()
    local a, b = files.write("a", "", folder), files.write("b", "", folder)
    local same_file = "system.stat(%q).identity == system.stat(%q).identity"
    assert.equal("true\n", value_of(same_file, a, folder .. "/./a"))
    assert.equal("false\n", value_of(same_file, a, b))
  end)

  it("tells a file from a directory", function()
    local kinds = value_of("system.stat(%q).kind, system.stat(%q).kind", files.write("a", ""), files.folder())
    assert.equal("file\tdirectory\n", kinds)
  end)
end)

describe("list_directory", function()
  it("says why it cannot", function()
    assert.matches("^nil\tNot a directory", value_of("system.list_directory(%q)", files.write("a", "")))
  end)
end)

describe("a plain file", function()
  it("is no terminal", function()
    assert.equal("false\tnil\n", value_of("system.isatty(io.stdin), system.terminal_width(io.stdin)"))
  end)
end)
