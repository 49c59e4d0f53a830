local command = require("tests.support.command")
local files = require("tests.support.files")
local header = require("tests.support.tar").header
local roost = require("roost")

--- A cluster of three. The id of its one resource tells which file was taken.
local function cib(id, how)
  how = how or {}
  local nodes, states = {}, {}
  for i = 1, 3 do
    nodes[i] = ('<node id="%d" uname="n%d"/>'):format(i, i)
    local state = '<node_state id="%d" uname="n%d" in_ccm="true" crmd="online" join="member" expected="member"/>'
    states[i] = how.on_disk and "" or state:format(i, i)
  end
  return ([[<cib epoch="%d" have-quorum="1" dc-uuid="%s" execution-date="%d"><configuration>
    <crm_config><cluster_property_set id="o"><nvpair id="s" name="stonith-enabled" value="false"/>
    </cluster_property_set></crm_config><nodes>%s</nodes>
    <resources><primitive id="%s" class="ocf" provider="heartbeat" type="Dummy"/></resources><constraints/>
    </configuration><status>%s</status></cib>
]]):format(how.epoch or 1, how.dc or "", how.time or 0, table.concat(nodes), id, table.concat(states))
end

--- With three votes, n1 has quorum alone.
local function corosync(first_node)
  local node = "node {\nname: %s\nnodeid: %d\nquorum_votes: %d\n}\n"
  local nodes = node:format(first_node or "n1", 1, 3) .. node:format("n2", 2, 1) .. node:format("n3", 3, 1)
  return "nodelist {\n" .. nodes .. "}\nquorum {\nprovider: corosync_votequorum\n}\n"
end

local function section(subject, text)
  return ("#==[ Command ]======================================#\n# %s\n%s\n"):format(subject, text)
end

local function shell(line, ...)
  local words = {}
  for i, word in ipairs({ ... }) do
    words[i] = files.quote(word)
  end
  local result = command.shell(line:format(table.unpack(words)))
  assert(result.status == 0, result.err)
  return result.out
end

local function compressed(text, tool)
  return shell((tool or "bzip2") .. " < %s", files.write("plain", text))
end

--- Lays files out in a folder `top`. A value { link = TARGET } is a symbolic link.
local function folder(tree)
  local top = files.folder() .. "/top"
  for path, content in pairs(tree) do
    shell("mkdir -p %s", (top .. "/" .. path):match("^(.*)/"))
    if content.link then
      shell("ln -s %s %s", content.link, top .. "/" .. path)
    else
      files.write(path, content, top)
    end
  end
  return top
end

local function packed(top, flags)
  shell("tar -C %s --sort=name " .. (flags or "") .. " -cf %s top", top .. "/..", top .. ".packed")
  return top .. ".packed"
end

local function taken(path)
  return roost.read(path):plan({}).resources[1].id
end

local function notes(path)
  return table.concat(roost.read(path).notes, "\n")
end

local function warnings(path)
  return table.concat(roost.read(path).warnings, "\n")
end

local function refusal(path, verb)
  local result = command.run({ verb or "place", path })
  assert.equal(3, result.status, result.err)
  return result.err
end

local function keeps_quorum_on_n1(path)
  local plan = roost.read(path):plan({ events = { { node_down = "n2" }, { node_down = "n3" } } })
  return plan:outcome().resources[1].after[1] ~= nil
end

local KINDS = {
  crm_report = {
    flags = "-j",
    ["n1/cib.xml.live"] = cib("other", { epoch = 9 }),
    ["n1/cib.xml"] = cib("disk", { on_disk = true }),
    ["n2/cib.xml.live"] = cib("live"),
    ["n2/DC"] = "n2\n",
    ["n2/corosync.conf"] = corosync(),
    ["n2/pengine/pe-input-1.bz2"] = compressed(cib("input")),
  },
  ["crm report"] = {
    flags = "-z --format=pax",
    ["corosync.conf"] = corosync(),
    ["n1/cib.xml"] = cib("disk", { on_disk = true, epoch = 9 }),
    ["n1/STOPPED"] = "",
    ["n2/cib.xml"] = cib("other", { epoch = 9 }),
    ["n3/cib.xml"] = cib("live"),
    ["n3/DC"] = "",
    ["n3/corosync.conf"] = { link = "../corosync.conf" },
  },
  sos = {
    flags = "-J",
    ["etc/corosync/corosync.conf"] = corosync(),
    ["sos_commands/pacemaker/crm_configure_show"] = "node 1: n1\nprimitive text Dummy\n",
    ["sos_commands/pacemaker/crm_report/" .. ("n"):rep(120) .. "/cib.xml.live"] = cib("live"),
  },
  supportconfig = {
    flags = "",
    ["ha.txt"] = section("/var/lib/pacemaker/cib/cib.xml", cib("disk", { on_disk = true }))
      .. section("/usr/sbin/cibadmin -Q", cib("live"))
      .. section("/etc/corosync/corosync.conf", corosync()),
    ["hb_report/n1/cib.xml"] = cib("older"),
    ["hb_report/n1/DC"] = "",
  },
}

describe("a support archive", function()
  for kind, tree in pairs(KINDS) do
    it("of " .. kind .. " gives its running CIB and its votes, as a folder, packed or from a pipe", function()
      local top = folder(tree)
      local archive = packed(top, tree.flags)
      for _, path in ipairs({ top, archive }) do
        assert.equal("live", taken(path))
        assert.matches("took the running CIB", notes(path))
        assert.is_true(keeps_quorum_on_n1(path))
      end
      assert.matches("live", shell("cat %s | $ROOST place -", archive))
    end)
  end

  it("may be only a node's folder, or ha.txt", function()
    assert.equal("live", taken(folder(KINDS.crm_report) .. "/n2"))
    assert.equal("live", taken(folder(KINDS.supportconfig) .. "/ha.txt"))
  end)

  it("without a marker, gives the CIB that names its own node as the DC, or else the latest", function()
    local tree = { ["n1/cib.xml"] = cib("latest", { epoch = 9, dc = 3 }), ["n2/cib.xml"] = cib("own", { dc = 2 }) }
    assert.equal("own", taken(folder(tree)))
    tree["n2/cib.xml"] = cib("older", { dc = 3 })
    assert.equal("latest", taken(folder(tree)))
  end)

  it("warns when the running CIBs name different DCs, whoever has collected them", function()
    for _, path in ipairs({ "%s/cib.xml", "sos-%s/crm_report/node/cib.xml.live", "scc_%s/ha.txt" }) do
      local function saved(dc)
        return path:find("ha.txt") and section("/usr/sbin/cibadmin -Q", cib("a", { dc = dc })) or cib("a", { dc = dc })
      end
      local tree = { [path:format("a")] = saved(1), [path:format("b")] = saved(1), [path:format("c")] = saved("") }
      assert.equal("", warnings(folder(tree)))
      tree[path:format("d")] = saved(2)
      assert.matches("name different DCs.*: n1 in .* and n2 in %S*d/", warnings(packed(folder(tree))))
    end
  end)

  it("warns when it holds two reports of one DC", function()
    local top = folder({ ["a/n1/cib.xml"] = cib("a", { dc = 1 }), ["b/n1/cib.xml"] = cib("b", { dc = 1 }) })
    assert.matches("b/n1/cib.xml is a DC's too", warnings(top))
  end)

  it("warns that the cluster was stopped, whatever is taken in place of a running CIB", function()
    local tree = { ["n1/STOPPED"] = "", ["n2/STOPPED"] = "n2\n", ["n1/cib.txt"] = "node n1\nnode n2\n" }
    assert.matches("stopped on n1 and n2 when .*its configuration", warnings(folder(tree)))
    tree["n1/cib.xml"] = cib("disk", { on_disk = true })
    assert.matches("stopped on n1 and n2 when .*its configuration", warnings(folder(tree)))
    tree["n1/pengine/pe-input-1"] = cib("input")
    assert.matches("stopped on n1 and n2 when .*an earlier state", warnings(packed(folder(tree))))
    assert.matches("stopped on n1 when", warnings(folder(tree) .. "/n1"))
    assert.matches("stopped on the node of %S*/%./STOPPED when", warnings(folder(tree) .. "/n1/."))
  end)

  it("warns of a stopped node only if the running CIB shows it online", function()
    local tree = { ["n1/cib.xml"] = cib("live"), ["n3.example.org/STOPPED"] = "" }
    assert.matches("stopped on n3 when .*shows it running there", warnings(folder(tree)))
    tree["n1/cib.xml"] = cib("live"):gsub('(uname="n3" in_ccm=)"true" crmd="online"', '%1"0" crmd="0"')
    assert.equal("", warnings(folder(tree)))
  end)

  it("does not go by the markers of a report that supportconfig has taken along", function()
    local tree = { ["scc/ha.txt"] = section("/usr/sbin/cibadmin -Q", cib("live")), ["scc/old/n2/STOPPED"] = "" }
    assert.equal("", warnings(folder(tree)))
    tree["report/n3/STOPPED"] = ""
    assert.matches("stopped on n3 when", warnings(folder(tree)))
  end)

  it("does not take the DC of such a report for a sign of a split brain", function()
    local tree = { ["scc/ha.txt"] = section("/usr/sbin/cibadmin -Q", cib("live", { dc = 1 })) }
    tree["scc/old/n2/cib.xml"] = cib("old", { dc = 2 })
    assert.equal("", warnings(folder(tree)))
    tree["report/n2/cib.xml"] = cib("other side", { dc = 2 })
    assert.matches("name different DCs", warnings(folder(tree)))
  end)

  it("has its warnings printed, and given to the report", function()
    local top = folder({ ["n1/STOPPED"] = "", ["n1/pengine/pe-input-1"] = cib("input") })
    local result = command.run({ "report", "--no-sweep", "--format", "json", top })
    assert.matches("warning: the cluster was stopped on n1", result.err)
    assert.matches('"level":"warning","text":"the cluster was stopped on n1', result.out)
  end)

  it("says when a CIB or a scheduler input has a later configuration than the one taken", function()
    for _, path in ipairs({ "n2/cib.xml.live", "n2/cib.xml", "n2/pengine/pe-input-10" }) do
      local tree =
        { ["n1/DC"] = "", ["n1/cib.xml.live"] = cib("a", { epoch = 5 }), ["n2/pengine/pe-input-9"] = cib("b") }
      assert.not_matches("later", warnings(folder(tree)))
      tree[path] = cib("c", { epoch = 7, on_disk = path == "n2/cib.xml" })
      assert.matches(
        path .. " has a later configuration: version 0.7, against 0.5",
        warnings(packed(folder(tree))),
        1,
        true
      )
    end
  end)

  it("says when it holds another cluster, and does not compare the versions of the two", function()
    local other = cib("b", { epoch = 9 }):gsub('uname="n', 'uname="m')
    local said = warnings(folder({ ["a/n1/DC"] = "", ["a/n1/cib.xml"] = cib("a"), ["b/m1/cib.xml"] = other }))
    assert.matches("b/m1/cib.xml is of another cluster", said)
    assert.not_matches("later", said)
  end)

  it("says that a report is older than a supportconfig whose cluster did not answer", function()
    local top = folder({
      ["ha.txt"] = section("/usr/sbin/cibadmin -Q", "Signon to CIB failed"),
      ["hb_report/n1/cib.xml"] = cib("older", { time = 86400 }),
    })
    assert.matches("ha.txt has no running CIB.*dated 1970%-01%-02", warnings(top))
  end)

  it("warns that the CIB on disk is not what ran, if the cluster did not answer supportconfig", function()
    local disk = section("/var/lib/pacemaker/cib/cib.xml", cib("disk", { on_disk = true }))
    local path = files.write("ha.txt", section("/usr/sbin/cibadmin -Q", "Signon to CIB failed") .. disk)
    assert.matches("ha.txt has no running CIB.*not for what ran", warnings(path))
  end)

  it("keeps -o from replacing a file of its own that was not read, but not an earlier output", function()
    local top = folder({ ["n1/cib.xml"] = cib("a"), ["n1/cib.txt"] = "node n1\n", ["answer.txt"] = "" })
    assert.equal(2, command.run({ "place", top, "-o", top .. "/n1/cib.txt" }).status)
    assert.equal(0, command.run({ "place", top, "-o", top .. "/answer.txt" }).status)
  end)

  it("falls back on the newest scheduler input, then the CIB on disk, then text", function()
    local tree = { ["n1/cib.txt"] = "node 1: n1\nprimitive text Dummy\n" }
    assert.equal("text", taken(packed(folder(tree))))
    tree["n1/cib.xml"] = cib("disk", { on_disk = true })
    assert.equal("disk", taken(packed(folder(tree))))
    tree["n1/pengine/pe-input-9.bz2"] = compressed(cib("old", { time = 100 }))
    tree["n2/pengine/pe-warn-1.bz2"] = compressed(cib("new", { time = 200 }))
    assert.equal("new", taken(packed(folder(tree))))
  end)

  it("says why it passed over a running CIB", function()
    local disk = section("/var/lib/pacemaker/cib/cib.xml", cib("disk", { on_disk = true }))
    local path = files.write("ha.txt", section("/usr/sbin/cibadmin -Q", "Signon to CIB failed") .. disk)
    assert.equal("disk", taken(path))
    assert.matches("passed over .*%(cibadmin %-Q%): this is no CIB", notes(path))
    local top = folder({ ["cib.xml.live"] = cib("cut"):sub(1, 200), ["cib.xml"] = cib("disk", { on_disk = true }) })
    assert.matches("passed over .*cib.xml.live:%d", notes(top))
  end)

  it("assumes the votes, and says so, if its corosync.conf is of other nodes or cannot be read", function()
    for _, text in ipairs({ corosync("host0"), "*REMOVED BY SUPPORTCONFIG*\n" }) do
      local top = folder({ ["cib.xml"] = cib("live"), ["corosync.conf"] = text })
      assert.matches("passed over .*corosync.conf:%d.*votes are assumed", notes(top))
      assert.is_false(keeps_quorum_on_n1(top))
    end
  end)

  it("reads text in which sos has left half of a quoted password", function()
    for _, params in ipairs({ 'passwd=******** tail" a="b c"', 'passwd=******** t" passwd2=******** u" a="b c"' }) do
      local top = folder({ crm_configure_show = "node 1: n1\nprimitive p Dummy params " .. params .. "\n" })
      local found = {}
      require("roost.tree").walk(roost.read(top).root, function(element)
        found[element.name or ""] = element.value
      end)
      assert.same({ "********", "b c" }, { found.passwd, found.a })
    end
  end)

  it("follows a link to another of its files, and never one that leads out", function()
    local outside = files.write("cib.xml", cib("outside"))
    local inner = folder({ ["cib.xml"] = cib("one"), ["n2/cib.xml"] = { link = "../cib.xml" }, ["n2/DC"] = "" })
    assert.matches("of the DC: .*n2/cib.xml", notes(packed(inner)))
    local outer = folder({ ["n1/cib.xml"] = { link = outside }, n2 = { link = outside:match("^(.*)/") } })
    for _, path in ipairs({ outer, packed(outer), inner .. "/n2" }) do
      assert.matches("link that leads out", refusal(path))
    end
  end)

  it("never runs a file as a description", function()
    local top = folder({ ["cib.txt"] = 'return { nodes = { "n1" } }' })
    assert.matches("neither a CIB nor the text", refusal(top))
  end)

  it("prints the names of its files as text", function()
    local result = command.run({ "place", packed(folder({ ["n\27[2J\n1/cib.xml"] = cib("live") })) })
    assert.matches("top/n.*1/cib.xml", result.err)
    assert.is_nil(result.err:find("\27"))
  end)

  it("says which file was taken when it is the change under review", function()
    local result = command.run({ "review", files.write("cib.xml", cib("live")), folder(KINDS.crm_report) })
    assert.matches("took the running CIB of the DC: .*n2/cib.xml.live", result.err)
  end)

  it("keeps -o from replacing a file that was read from it", function()
    local top = folder(KINDS.crm_report)
    for _, case in ipairs({ { "place", "/n2/corosync.conf" }, { "timeline", "/n2/pengine/pe-input-1.bz2" } }) do
      assert.matches("would replace", command.run({ case[1], top, "-o", top .. case[2] }).err)
    end
  end)
end)

describe("a path into a packed archive", function()
  local function archive()
    return packed(
      folder({
        ["cib.xml"] = cib("shared"),
        ["corosync.conf"] = corosync(),
        ["n1/DC"] = "",
        ["n1/cib.xml.live"] = cib("live"),
        ["n1/pengine/pe-warn-3.bz2"] = compressed(cib("old", { time = 100 })),
        ["n1/pengine/pe-warn-30.bz2"] = compressed(cib("new", { time = 200 })),
        ["n1/cib-12.raw"] = cib("earlier"),
        ["n1/corosync.conf"] = corosync(),
        ["n10/cib.xml"] = { link = "../cib.xml" },
        ["n10/pengine/pe-input-1"] = cib("other", { time = 300 }),
      }),
      "-j"
    )
  end

  it("gives that file or the best of that folder, with the archive's votes", function()
    local path = archive()
    assert.equal("old", taken(path .. "/top/n1/pengine/pe-warn-3.bz2"))
    assert.is_true(keeps_quorum_on_n1(path .. "/top/n1/pengine/pe-warn-3.bz2"))
    assert.equal("new", taken(path .. "/top/n1/pengine/"))
    assert.equal("shared", taken(path .. "/top/n10"))
    assert.equal("live", taken(roost.read(path).name))
  end)

  it("gives a CIB of any name", function()
    local path = archive()
    assert.equal("earlier", taken(path .. "/top/n1/cib-12.raw"))
    assert.matches("was added", shell("$ROOST timeline %s %s", path .. "/top/cib.xml", path .. "/top/n1/cib-12.raw"))
  end)

  it("limits a timeline to that folder", function()
    local told = shell("$ROOST timeline %s", archive() .. "/top/n1")
    assert.matches("resource new was added", told)
    assert.not_matches("other", told)
  end)

  it("is refused if it leads to nothing, with the files of that name", function()
    local path = archive()
    assert.matches("or folder, but it has %S*/top/n1/pengine/pe%-warn%-3.bz2", refusal(path .. "/n1/pe-warn-3.bz2"))
    assert.matches("/top/n2: the archive has no such file or folder\n", refusal(path .. "/top/n2"))
    assert.matches("/top/corosync.conf: holds no CIB", refusal(path .. "/top/corosync.conf"))
    assert.matches("Not a directory", refusal(files.write("cib.xml", cib("live")) .. "/cib.xml"))
  end)

  it("keeps -o from replacing the archive", function()
    local path = archive()
    assert.matches("would replace", command.run({ "place", path .. "/top/cib.xml", "-o", path }).err)
  end)

  it("leaves the archive's own folder out of a report", function()
    local report = command.output({ "report", "--no-sweep", "--format", "json", archive() .. "/top/n1/cib.xml.live" })
    assert.matches("took the votes from top.packed/top/n1/corosync.conf", report, 1, true)
  end)

  it("is to be unpacked for --corosync", function()
    local path = archive()
    assert.matches("unpack it first", command.run({ "place", path, "--corosync", path .. "/top/corosync.conf" }).err)
  end)
end)

describe("an archive that is refused", function()
  it("has no CIB, or only another archive", function()
    assert.matches("holds no CIB", refusal(packed(folder({ ["version.txt"] = "4.7" }))))
    assert.matches("but the archive .*sos.tar.xz", refusal(packed(folder({ ["sos.tar.xz"] = "" }))))
  end)

  it("is encrypted", function()
    assert.matches("encrypted", refusal(files.write("secured.gpg", "\x8c\x0d\x04\x09\x03\x02" .. ("\0"):rep(20))))
  end)

  it("is cut short, or fails its checksum", function()
    local plain = files.read(packed(folder({ ["cib.xml"] = cib("live"), log = ("x"):rep(200000) })))
    local gzip = compressed(plain, "gzip")
    assert.matches("tar data is damaged or cut short", refusal(files.write("a", plain:sub(1, 100000))))
    assert.matches("gzip data is cut short", refusal(files.write("a", gzip:sub(1, -5))))
    assert.matches("gzip data is damaged", refusal(files.write("a", gzip:sub(1, -9) .. "wrong" .. gzip:sub(-3))))
  end)

  it("announces too much, in one file or in all", function()
    assert.matches("limit of 256 MiB", refusal(files.write("a", header("top/cib.xml", 1 << 29))))
    assert.matches("limit of 8192 MiB", refusal(files.write("a", header("top/log", 1 << 34))))
  end)

  it("has a compressed file that grows too large", function()
    local bomb = compressed(("\n"):rep(1 << 24), "gzip"):rep(17)
    local top = folder({ ["pengine/pe-input-1.gz"] = bomb, ["pengine/pe-input-2"] = cib("fine") })
    assert.matches("limit of 256 MiB", refusal(packed(top), "timeline"))
  end)

  it("has too many files", function()
    local many = compressed(header("top/empty", 0):rep(10001), "gzip"):rep(50)
    assert.matches("limit of 500000 files", refusal(files.write("a", many)))
  end)
end)

describe("the timeline of a support archive", function()
  local TREE = {
    ["n1/cib.xml.live"] = cib("live"),
    ["n1/pengine/pe-input-7.bz2"] = compressed(cib("a", { time = 100 })),
    ["n1/pengine/pe-input-7.dot"] = "digraph {}",
    ["n1/pengine/pe-input-8.bz2"] = compressed(cib("a", { time = 300 })),
    ["n2/pengine/pe-input-7.bz2"] = compressed(cib("b", { time = 200 })),
  }

  it("has the inputs of all nodes, in order of time", function()
    local top = folder(TREE)
    for _, line in ipairs({ "$ROOST timeline %s", "tar -C %s -cz . | $ROOST timeline -" }) do
      local told = shell(line, top)
      assert.matches("^[^\n]* n1/pe%-input%-7[^\n]*\n[^\n]* n2/pe%-input%-7.bz2  resource b was added", told)
      assert.matches("\n[^\n]* n1/pe%-input%-8.bz2  resource a was added; resource b was removed[^\n]*\n$", told)
    end
  end)

  it("has a gap for a damaged input, and for a link that leads out", function()
    local top = folder(TREE)
    files.write("n2/pengine/pe-input-8.bz2", "BZh9", top)
    shell("ln -s %s %s", files.write("x", cib("outside")), top .. "/n2/pengine/pe-input-9")
    for _, path in ipairs({ packed(top), top .. "/n2/pengine" }) do
      local result = command.run({ "timeline", path })
      assert.equal(1, result.status)
      assert.matches("%(gap%)  %S*pe%-input%-8.*%(gap%)  %S*pe%-input%-9", result.out)
    end
  end)
end)

describe("roost.read_each", function()
  it("visits each input of a folder with its cluster, or with its fault", function()
    local top, visited = folder({ a = cib("a"), b = "<cib>", ["pe-input.last"] = "2" }), {}
    roost.read_each(top, function(name, cluster, problem)
      table.insert(visited, { name, cluster and cluster.format or problem.kind })
    end)
    assert.same({ { top .. "/a", "xml" }, { top .. "/b", "input" } }, visited)
  end)
end)

describe("a compressed file", function()
  it("may be padded with zeros", function()
    for _, tool in ipairs({ "gzip", "bzip2", "xz" }) do
      assert.equal("live", taken(files.write("cib", compressed(cib("live"), tool) .. ("\0"):rep(100000))))
    end
  end)
end)
