local command = require("tests.support.command")
local files = require("tests.support.files")

local MONITOR = '<op id="m" name="monitor" interval="10s"/>'

local function cib(constraints)
  return ([[<cib have-quorum="1"><configuration>
  <crm_config><cluster_property_set id="o"><nvpair id="f" name="stonith-enabled" value="false"/></cluster_property_set>
  </crm_config><nodes><node id="1" uname="n1"/><node id="2" uname="n2"/></nodes>
  <resources><primitive id="it's" class="lsb" type="y"><operations>%s</operations></primitive></resources><constraints>
  %s
  </constraints></configuration></cib>]]):format(MONITOR, constraints)
end

local MOVED = cib([[<rsc_location id="cli-prefer-it" rsc="it's" node="n1" score="INFINITY"/>]])

local function run(input, ...)
  local words = { "lint", ... }
  words[#words + 1], words.input = "-", input
  return command.run(words)
end

describe("roost lint", function()
  it("gives the line, the id, the consequence and a mend that is safe to paste, and exits 1", function()
    local result = run(MOVED)
    assert.equal(1, result.status)
    assert.equal(
      [[
(standard input):5: warning: cli-prefer-it: a manual move has left it's tied to n1 [leftover-move]
    so:   after a failover it goes back as soon as that node returns, which is a second outage
    mend: remove the constraint
    pcs:  pcs constraint remove cli-prefer-it
    crm:  crm configure delete cli-prefer-it

1 warning
]],
      result.out
    )
  end)

  it("exits 0 with no findings, or only notes", function()
    local result = run(cib(""))
    assert.same({ 0, "no findings\n" }, { result.status, result.out })
    result = run('return { nodes = { { name = "n1", standby = true } } }')
    assert.same({ 0, "1 note\n" }, { result.status, result.out:match("[^\n]*\n$") })
  end)

  it("ignores a check, or one of its findings, and refuses a check that it does not have", function()
    assert.equal(0, run(MOVED, "--ignore", "leftover-move").status)
    assert.equal(0, run(MOVED, "--ignore", "leftover-move:cli-prefer-it").status)
    assert.equal(1, run(MOVED, "--ignore", "leftover-move:other").status)
    local result = run(MOVED, "--ignore", "leftover-mov")
    assert.equal(2, result.status)
    assert.matches('did you mean "leftover-move"', result.err, 1, true)
  end)

  it("writes JSON", function()
    local out = run(MOVED, "--format", "json").out
    assert.matches('"counts":{"error":0,"note":0,"warning":1}', out, 1, true)
    assert.matches('"id":"cli-prefer-it","level":"warning","line":5,', out, 1, true)
  end)

  it("shows five findings of a check unless asked for all", function()
    local many = cib(("1234567"):gsub(".", [[<rsc_location id="l%0" rsc="it's" node="gone" score="1"/>]]))
    assert.matches("l5: .*and 2 more of %[unknown%-node%].*7 warnings", run(many).out)
    assert.not_matches("l6", run(many).out)
    assert.matches("l7", run(many, "--all").out)
  end)

  it("has each check in the manual, at its level", function()
    local listed, checks = {}, {}
    for name, level in files.read("docs/lint.md"):gmatch("\n| `([%w-]+)` | (%a+)") do
      listed[name] = level
    end
    for _, check in ipairs(require("roost.lint").checks(require("roost").release())) do
      checks[check.name] = check.level
    end
    assert.same(checks, listed)
  end)
end)
