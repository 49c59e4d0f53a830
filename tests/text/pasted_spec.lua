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
  ["a Jira block in prose"] = { ".+", "Hello,\nthis is ours:\n{code:none}\n%0{code}\nwhy (a=b)?" },
  ["Jira's marks on its own lines"] = { "^(.+)\n$", "{code:java}%1{code}" },
  ["sudo's question on its first line"] = { "^", "[sudo] password for ann: " },
  ["the prompts of PowerShell"] = { ".+", "PS C:\\> ssh a COMMAND\n%0PS C:\\>" },
  ["a block of HTML"] = { ".+", "<pre>\n%0</pre>" },
  ["a mail around it"] = { ".+", "From: ann\nDear all,\nhere it is.\n\n%0\nThanks,\nAnn\n-- \nExample Ltd" },
  ["a banner, and ssh's farewell"] = { ".+", "-----\nAuthorized (only) use\n-----\n%0Connection to a closed.\r\n" },
  ["a login and sudo"] = { "^", "$ ssh a\nload=0.1\nann@a:~> sudo -i COMMAND\n[sudo] password for ann: \n" },
  ["the command given to ssh"] = { "^", "ann@pc:~$ ssh -t a 'sudo COMMAND'\n" },
  ["a change before the listing"] = { "^", "a:~ # pcs resource enable db\na:~ # COMMAND\n" },
  ["the status on both sides"] = { ".+", "a:~ # crm_mon -1\nNode Attributes:\na:~ # COMMAND\n%0a:~ # pcs status\nx=y" },
  ["the codes of bash"] = { "^", "\27[?2004h\27]0;a\aa:~ # lx\b\b\27[KCOMMAND\r\n\27[?2004l\r" },
  ["a pager that was read to its end"] = { "(.-\n.-\n)(.*)", "%1:\27[K\r\27[K%2\27[7m(END)\27[27m\r\27[K" },
  ["the prompt of more"] = { "^(.-\n.-\n)", "%1--More--(40%%)\r     \r" },
  ["the header of Ansible"] = { "^", "a | CHANGED | rc=0 >>\n" },
  ["the host before each line"] = { "[^\n]*\n", "node-a: %0" },
  ["the time before each line"] = { "[^\n]*\n", "[2024-05-01 10:00:00] %0" },
  ["a log of script"] = { ".+", "Script started on 1\na:~ # COMMAND\n%0a:~ # exit\nexit\n\nScript done on 2\n" },
  ["a shell that Ctrl+D has ended"] = { "$", "a:~ # \nexit\n" },
  ["another file after it"] = { "$", "a:~ # cat /etc/hosts\n10.0.0.1 a\n::1 localhost\na:~ # " },
  ["corosync.conf after it"] = { "$", "a:~ # cat /etc/corosync/corosync.conf\nnodelist {\n node {\n }\n}\n" },
  ["the state of the host after it"] = { "$", "a:~ # ip -4 addr\n1: lo\na:~ # systemctl status sbd\nLoaded: x=y\n" },
  ["a command that follows another on its line"] = { "^", "a:~ # crm_mon -1 >/tmp/status; COMMAND\n" },
  ["a command that follows the date"] = { "^", "a:~ # date >/tmp/date && COMMAND\n" },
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

    local start = text:match("^.-\n.-\n.-\n") .. (shell == "crm" and " params a=hunter2\n" or "\n")
    for cause, rest in pairs({
      ["a pager has cut"] = "--More--(40%)\r   \ra:~ # ",
      ["has been left out"] = "[...]\n",
      ["may have changed the cluster"] = "a:~ # crm_resource -r db --move\n",
    }) do
      it("is refused on the user's own line, with the words: " .. cause, function()
        check.refuses("a:~ # " .. COMMANDS[shell] .. "\r\n\27[?2004l\r" .. start .. rest, 6, cause)
      end)
    end

    it("says which file it has passed over, and passes over none that may hold more of the listing", function()
      local line = select(2, text:gsub("\n", "")) + 1
      assert.matches("file that line " .. line .. " shows", check.notes(text .. "a:~ # cat /etc/hosts\n10.0.0.1 a\n"))
      check.refuses(text .. "a:~ # cat rest\n10.0.0.1 a\nstickiness=1\n", line + 1, "not understood")
    end)

    it("is refused if a harmless command leads on to one that changes the cluster", function()
      for _, later in ipairs({
        "cat new | sudo crm configure load update -",
        "df -h && pcs node standby a",
        "crm_mon -1 && crm configure delete web",
        "pcs status --full; pcs node standby a",
      }) do
        check.refuses(text .. "a:~ # " .. later, select(2, text:gsub("\n", "")) + 1, "may have changed the cluster")
      end
    end)

    it("is refused if head has cut it, or if a part stands outside the fence", function()
      check.refuses("$ " .. COMMANDS[shell] .. " | head -20\n" .. text, 1, "head has cut")
      check.refuses("```\n```\n" .. text, 3, "outside the code fence")
    end)

    it("is refused if it is listed twice, or by several hosts", function()
      local prompt = "a:~ # " .. COMMANDS[shell] .. "\n"
      check.refuses(prompt .. text:match("^.-\n") .. prompt .. text, 3, "repeats the listing of line 1")
      check.refuses(text:gsub("[^\n]*\n", "a: %0b: %0"), 2, "several hosts")
    end)

    it("is refused as the source of a mail", function()
      assert.error_matches(function()
        roost.parse((text:gsub("=", "=3D")))
      end, "quoted%-printable")
    end)

    it("says what it has taken for prose", function()
      assert.matches("up to line 2 is taken as no part", check.notes("Hello,\nlook:\n" .. text))
    end)

    it("is the same as sos masks it, but for the password", function()
      local masked = text:gsub('motd="good day"', 'password=******** good day"')
      assert.same(check.parse((text:gsub('motd="good day"', "password=********"))), (check.parse(masked)))
    end)

    it("keeps the next value where sos has masked the quote that ends one", function()
      local masked = text:gsub('motd="good day"', 'opts="-u x password=******** motd="good day"')
      local whole = masked:gsub("%*+", '%0"')
      assert.same(check.parse(whole), (check.parse(masked)))
    end)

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

describe("a part of a listing", function()
  local function notes(text)
    return table.concat(roost.parse(text).notes, "\n")
  end

  it("is known by what the command of crm selects", function()
    assert.matches("line 1 has only what", notes("a:~ # crm configure show type:node db\n" .. TEXTS.crm))
    assert.not_matches("may lack", notes("a:~ # crm configure show obscure:passw* 2>&1 | tee f\n" .. TEXTS.crm))
  end)

  it("is known by the last section that pcs always prints", function()
    assert.matches("seems cut short", notes(TEXTS.pcs:match("^(.*)Colocation")))
    assert.not_matches("cut short", notes(TEXTS.pcs))
  end)
end)

describe("a batch for crm configure", function()
  local check = require("tests.text.check")("crm")

  it("is read without the commands that frame it", function()
    local clean = check.outline(roost.parse(TEXTS.crm).root)
    for _, first in ipairs({ "", "configure\n", "crm(live/a)configure# show\n" }) do
      assert.same(clean, check.outline(roost.parse(first .. TEXTS.crm .. "verify\ncommit\nquit\n").root))
    end
  end)

  it("is refused if it edits what is there", function()
    check.refuses("node a\n\ndelete db\ncommit", 3, "CIB_file=FILE crm")
  end)

  it("is refused with the cause where a terminal has wrapped a line", function()
    check.refuses("node a\nprimitive db Dummy params a=" .. ("x"):rep(52) .. "\nhunter2", 3, "has wrapped line 2")
  end)

  it("keeps a quoted value in which sos has masked a password", function()
    local text = 'primitive a Dummy params opts="-u x password=******** -v" b="c d"'
    local set = check.parse(text)[1][3][1][1]
    assert.same({ "-u x password=******** -v", "c d" }, { set[1].value, set[2].value })
  end)

  it("keeps a misspelt first statement from passing for prose", function()
    check.refuses("Primitve db Dummy\nnode a", 1, "not understood")
  end)
end)

describe("a script of commands", function()
  for script, advice in pairs({
    ["#!/bin/sh\nIP=1\npcs resource create ip IPaddr2 \\\n ip=$IP\npcs config\n"] = "^f:3: .*`pcs %-f FILE",
    ["$ sudo pcs property set a=b\n"] = "^f:1: .*`pcs %-f FILE",
    ["crm configure primitive db Dummy\n"] = "^f:1: .*`CIB_file=FILE crm",
    ["crm configure <<END\nprimitive db Dummy\nEND\n"] = "^f:1: .*`CIB_file=FILE crm",
  }) do
    it("is refused with the way to a CIB: " .. script:match("%C*"), function()
      assert.matches(advice, tostring(select(2, pcall(roost.parse, script, "f"))))
    end)
  end
end)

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
