local command = require("tests.support.command")
local files = require("tests.support.files")

describe("an installed copy", function()
  local prefix, cluster

  --- Runs a line of shell in the prefix, where only what is installed can be found, and gives what it prints.
  local function there(line)
    local result = command.shell(([[
      cd %s && export PKG_CONFIG_PATH="$PWD/lib/pkgconfig" LD_LIBRARY_PATH="$PWD/lib"
      HOSTS=share/doc/roost/examples/hosts
      export LUA_PATH_5_4='share/lua/5.4/?.lua;share/lua/5.4/?/init.lua' LUA_CPATH_5_4='lib/lua/5.4/?.so'
      %s]]):format(files.quote(prefix), line))
    assert.same({ 0, "" }, { result.status, result.err })
    return result.out
  end

  local function compiled(source, words, libraries)
    local line = "cc -std=c11 -Wall -Wextra -Werror %s $(pkg-config --cflags roost) %s -o host && ./host %s"
    return there(line:format(source, libraries or "$(pkg-config --libs roost)", words or ""))
  end

  lazy_setup(function()
    prefix = files.folder()
    local line = 'MAKEFLAGS= make -s install BUILD="$(dirname "$ROOST")" LDCONFIG=true PREFIX=' .. files.quote(prefix)
    local result = command.shell(line)
    assert(result.status == 0, result.err)
    cluster = files.write(
      "cluster.lua",
      [[return {
        nodes = { "n1", "n2", "n3" },
        resources = { { id = "fence", agent = "stonith:fence_xvm", running = "n2" }, { id = "web", running = "n1" } },
        constraints = {
          { location = "fence", node = "n2", score = 10 },
          { location = "web", node = "n3", score = 10 },
        },
      }]]
    )
  end)

  local AFTER_N3_FAILS = "fence n2\nweb n1\n"

  it("serves a host in C", function()
    assert.equal("fence n2\nweb n3\n", compiled("$HOSTS/place.c", cluster .. " n1"))
    assert.equal(AFTER_N3_FAILS, there("./host " .. cluster .. " n3"))
  end)

  it("serves a host that links the static library", function()
    local libraries = "$(pkg-config --static --libs roost | sed 's/-lroost/-l:libroost.a/')"
    assert.equal(AFTER_N3_FAILS, compiled("$HOSTS/place.c", cluster .. " n3", libraries))
  end)

  it("serves a host with a policy in C", function()
    assert.equal("web runs on n3, with a score of 60\n", compiled("$HOSTS/scorer.c"))
  end)

  it("serves a host with a Lua state of its own", function()
    assert.equal("web runs on n1\n", compiled("$HOSTS/own_state.c", "", "$(pkg-config --cflags --libs roost lua5.4)"))
  end)

  it("serves Python", function()
    assert.equal(AFTER_N3_FAILS, there("python3 $HOSTS/place.py " .. cluster .. " n3"))
  end)

  it("serves stock Lua", function()
    assert.equal(AFTER_N3_FAILS, there("lua5.4 $HOSTS/place.lua " .. cluster .. " n3"))
  end)

  it("serves a manager of machines in C, which starts again from its state", function()
    there("cp $HOSTS/fleet.json . && printf 'fits huge 9\\nbreak n2\\nadd web 2\\nadd odd many\\n' > requests")
    assert.equal(
      "huge would not fit: no node that is open to it has room\n"
        .. "start web on n2: FAILED\n"
        .. "start web on n3: it is to run, and that is the best node with room\n"
        .. 'refused: update: resources["odd"].needs.cpu: expected an integer, got "many"\n',
      compiled("$HOSTS/fleet.c", "fleet.json < requests", "$(pkg-config --cflags --libs roost jansson)")
    )
    assert.matches(
      "^move db on n3: n1 is lost\nbig waits: no node .* has room\nstart big on n3: .*\nbig .*n3",
      there("printf 'lose n1\\nadd big 4\\nremove web\\nwhy big\\n' | ./host fleet.json")
    )
  end)

  it("serves such a manager in Python and in Lua", function()
    local day = "huge would not fit: no node that is open to it has room\n"
      .. "start web on n2\nstart web on n3\nmove db on n2\n"
    assert.equal(day, there("python3 $HOSTS/fleet.py $HOSTS/fleet.json"))
    assert.equal(day, there("lua5.4 $HOSTS/fleet.lua $HOSTS/fleet.json"))
  end)

  it("runs the manual's sample of a warm engine", function()
    files.write("sample.c", files.read("docs/engine.md"):match("```c\n(.-)```"), prefix)
    assert.matches('^{"changes":%[{"change":"start","id":"vm1",.*"to":"n1"}%],"waiting":%[%]}', compiled("sample.c"))
  end)

  it("runs the manual's sample, which prints what the command does", function()
    files.write("sample.c", files.read("docs/c-api.md"):match("```c\n(.-)```"), prefix)
    assert.equal(there("bin/roost place --format json " .. cluster), compiled("sample.c", cluster))
  end)

  it("exports just what the header declares, under a soname", function()
    local declared = there([[grep -o '\broost_[a-z_]*([a-zR]' include/roost.h | sed 's/(.*//' | sort]])
    assert.equal(declared, there("nm -D --defined-only lib/libroost.so | cut -d' ' -f3 | sort"))
    assert.matches("soname: %[libroost%.so%.0%]", there("readelf -d lib/libroost.so"))
  end)

  it("has no name in its static library that could clash with a host's", function()
    local others = "nm -g --defined-only lib/libroost.a | awk 'NF == 3 && $3 !~ /^roost_/ { print $3 }'"
    assert.equal("luaopen_roost_core\n", there(others))
  end)

  it("completes verbs, options and their values in bash", function()
    local function offers(words)
      local script = ". share/bash-completion/completions/roost; COMP_WORDS=(roost %s); "
        .. "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _roost; echo ${COMPREPLY[@]}"
      return there("bash -c " .. files.quote(script:format(words)))
    end
    assert.equal("scores\n", offers("sc"))
    assert.equal("--sort\n", offers("scores --so"))
    assert.equal("json\n", offers("scores --format j"))
  end)

  it("has the core's types beside the modules, for an editor", function()
    assert.equal("---@meta roost.core\n", there("head -1 share/lua/5.4/roost/types/core.lua"))
  end)

  it("has a manual whose links all lead somewhere, and whose index leads to every page", function()
    local home, is_linked = prefix .. "/share/doc/roost/", {}
    local pages = there("cd share/doc/roost && find . -name '*.md' -printf '%P\\n'")
    for page in pages:gmatch("[^\n]+") do
      local prose = files.read(home .. page):gsub("```.-```", "")
      for target in prose:gmatch("%]%(([^#:)]+)[#)]") do
        local path = (page:match(".*/") or "") .. target
        assert(io.open(home .. path), ("%s links to %s"):format(page, target)):close()
        is_linked[path] = is_linked[path] or page == "README.md"
      end
    end
    assert.is_true(is_linked["CHANGELOG.md"])
    assert.matches("docs/install.md", pages, 1, true)
    for page in pages:gmatch("docs/[^\n]+") do
      assert(is_linked[page], "the index lacks " .. page)
    end
  end)

  it("has every verb in its man page", function()
    local page = there("cat share/man/man1/roost.1")
    for _, verb in ipairs(command.verbs()) do
      assert.matches("\n%.SS \\&roost " .. verb .. " ", page)
    end
  end)
end)
