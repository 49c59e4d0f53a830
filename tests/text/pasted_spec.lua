local is_error = require("tests.support.is_error")
local kind = require("roost.text").kind
local roost = require("roost")

--- One cluster, as each shell prints it: the database prefers node b, and the address follows it.
local TEXTS = {
  crm = [[
node 1: a
node 2: b
primitive db Dummy \
    params motd="good day" \
    op monitor interval=5s
primitive ip Dummy
location near db 50: b
colocation with inf: ip db
property cib-bootstrap-options: \
    stonith-enabled=false
]],
  pcs = [[
Cluster Name: c
Pacemaker Nodes:
 a b

Resources:
  Resource: db (class=ocf provider=heartbeat type=Dummy)
    Attributes: db-params
      motd="good day"
  Resource: ip (class=ocf provider=heartbeat type=Dummy)
Location Constraints:
  resource 'db' prefers node 'b' with score 50
Colocation Constraints:
  resource 'ip' with resource 'db'
    score=INFINITY
Cluster Properties: cib-bootstrap-options
  stonith-enabled=false
]],
}
local COMMANDS = { crm = "crm configure show", pcs = "pcs config --full" }

--- Each is a pattern and its replacement, in which COMMAND stands for the shell's.
local PASTES = {
  ["CRLF"] = { "\n", "\r\n" },
  ["CR"] = { "\n", "\r" },
  ["blanks at the ends of lines"] = { "\n", " \t \n" },
  ["empty lines between all lines"] = { "\n", "\n\n" },
  ["tabs"] = { "    ", "\t" },
  ["non-breaking spaces"] = { " ", "\u{A0}" },
  ["a byte order mark"] = { "^", "\u{FEFF}" },
  ["colours"] = { "%w+", "\27[1;33m%0\27(B\27[m" },
  ["indentation as a whole"] = { "[^\n]+", "    %0" },
  ["indentation of all but the first line"] = { "\n", "\n      " },
  ["the marks of a quoted mail"] = { "[^\n]*\n", "> %0" },
  ["curled quotes"] = { '"(.-)"', "\u{201C}%1\u{201D}" },
  ["a Markdown fence"] = { ".+", "```console\n%0```" },
  ["the bare command"] = { "^", "sudo COMMAND\n" },
  ["a short prompt"] = { "^", "$ COMMAND | tee saved\n" },
  ["prompts before and after"] = { ".+", "[root@a ~]# COMMAND\n%0[root@a ~]# " },
  ["prompts with a blank in them"] = { ".+", "a:~ # COMMAND\n%0a:~ #" },
  ["a saved file being shown"] = { "^", "ann@a:/tmp$ cat saved\n" },
  ["a warning of the shell"] = { "^", "WARNING: no cluster is running\n" },
}

for _, shell in ipairs({ "crm", "pcs" }) do
  local check, text = require("tests.text.check")(shell), TEXTS[shell]

  describe("pasted text of " .. shell, function()
    it("places resources on nodes that are taken as online", function()
      local plan = roost.parse(text, "pasted"):plan({})
      assert.same({ { "b" }, { "b" } }, { plan:nodes_of("db"), plan:nodes_of("ip") })
    end)

    for name, paste in pairs(PASTES) do
      it("is the same with " .. name, function()
        local pasted = text:gsub(paste[1], (paste[2]:gsub("COMMAND", COMMANDS[shell])))
        assert.not_equal(text, pasted)
        assert.equal(shell, kind(pasted))
        assert.same(check.outline(roost.parse(text).root), check.outline(roost.parse(pasted).root))
      end)
    end

    it("gives a tree or an input fault, whatever is cut out of it", function()
      math.randomseed(1)
      for _ = 1, 500 do
        local from = math.random(#text)
        local cut = text:sub(1, from - 1) .. text:sub(from + math.random(12))
        local ok, problem = pcall(check.parse, cut)
        assert.is_true(ok or is_error(problem) and problem.line ~= nil, tostring(problem))
      end
    end)
  end)
end

describe("the kind of a text", function()
  it("is none for XML, Lua and prose", function()
    assert.is_nil(kind("<cib>\n<!--\nnode a\n-->"))
    assert.is_nil(kind("--[[\nnode a\n]]"))
    assert.is_nil(kind("Dear all,\nnothing starts."))
  end)

  it("is that of the first line that tells", function()
    assert.equal("crm", kind("Here it is:\nnode a"))
  end)
end)
