--- Traps that lie between two things: two nodes that fence each other, a clone and what needs it, an agent and a rule.
local command = require("tests.support.command")

--- The findings on two nodes and some text of crm, each as "LEVEL CHECK ID". Monitors are left out.
local function found(text, ...)
  local words = { "lint", "--ignore", "no-monitor", "-", ... }
  words.input = "node 1: n1\nnode 2: n2\nproperty cib-bootstrap-options: dc-version=2.1.5 " .. text
  local lines = {}
  for i, finding in ipairs(command.json(words).findings) do
    lines[i] = ("%s %s %s"):format(finding.level, finding.check, finding.id)
  end
  return table.concat(lines, ", ")
end

describe("lint, on what an agent refuses,", function()
  local function cloned(agent, parameters)
    return found(("stonith-enabled=false\nprimitive r %s params %s\nclone rs r"):format(agent, parameters))
  end

  it("finds a clone of a file system that is for one node", function()
    assert.matches("error agent-refuses r", cloned("Filesystem", "fstype=xfs"), 1, true)
    assert.not_matches("refuses", cloned("Filesystem", "fstype=gfs2"))
    assert.not_matches("refuses", cloned("Filesystem", "fstype=xfs force_clones=true"))
    assert.not_matches("refuses", found("stonith-enabled=false\nprimitive r Filesystem params fstype=xfs"))
  end)

  it("finds a ping that can never reach its failure_score", function()
    assert.matches("refuses", cloned("ocf:pacemaker:ping", 'host_list="x y" multiplier=5 failure_score=11'))
    assert.not_matches("refuses", cloned("ocf:pacemaker:ping", 'host_list="x y" multiplier=5 failure_score=10'))
  end)
end)

describe("lint, on the fencing of two nodes,", function()
  local function devices(first, second, options)
    return ("%s\nprimitive f1 stonith:fence_x params pcmk_host_list=n1 %s\n"):format(options or "", first)
      .. ("primitive f2 stonith:fence_x params pcmk_host_list=n2 %s\n"):format(second)
  end

  it("finds a race where the delays are equal", function()
    assert.equal("note fence-race f1", found(devices("", "")))
    assert.equal("note fence-race f1", found(devices("pcmk_delay_base=5", "delay=5")))
  end)

  it("warns of it where both are known to go on", function()
    assert.equal("warning fence-race f1", found(devices("", "", "no-quorum-policy=ignore")))
  end)

  it("takes any kind of head start", function()
    assert.equal("", found(devices("pcmk_delay_base=5", "")))
    assert.equal("", found(devices("", "delay=5")))
    assert.equal("", found(devices("pcmk_delay_max=5", "pcmk_delay_max=5")))
    assert.equal("", found(devices("", "meta priority=1", "priority-fencing-delay=15")))
    assert.equal("", found('\nprimitive f stonith:fence_x params pcmk_delay_base="n1:5;n2:0"'))
  end)

  it("finds no race with a quorum device", function()
    assert.equal("", found(devices("", ""), "--quorum-device", "1"))
  end)

  it("finds a device that only its victim may use", function()
    assert.equal("warning unfenceable-node n1", found(devices("delay=5", "") .. "location l f1 -inf: n2"))
    assert.equal("", found(devices("delay=5", "") .. "location l f1 -inf: n1"))
  end)

  it("finds a watchdog that is never waited for", function()
    assert.equal("error watchdog-without-timeout stonith-watchdog-timeout", found("have-watchdog=true"))
  end)

  it("finds a watchdog's timeout where the cluster has said that it has none", function()
    local function with(options)
      return found(devices("delay=5", "", options))
    end
    local finding = "error timeout-without-watchdog stonith-watchdog-timeout"
    assert.equal(finding, with("have-watchdog=false stonith-watchdog-timeout=10s"))
    assert.equal(finding, with("have-watchdog=false stonith-watchdog-timeout=-1"))
    assert.equal("", with("have-watchdog=false stonith-watchdog-timeout=0s"))
    assert.equal("", with("stonith-watchdog-timeout=10s"))
  end)

  it("finds a watchdog that is the only fencing, unless a third vote lets a node lose quorum", function()
    local watchdog = "have-watchdog=true stonith-watchdog-timeout=10"
    assert.equal("note watchdog-alone stonith-watchdog-timeout", found(watchdog))
    assert.equal("", found(watchdog .. "\nnode 3: n3"))
    assert.equal("", found(devices("delay=5", "", watchdog)))
  end)

  it("finds a watchdog that is the only fencing where quorum is ignored", function()
    local text = "have-watchdog=true stonith-watchdog-timeout=10 no-quorum-policy=ignore\nnode 3: n3"
    assert.equal("warning watchdog-alone stonith-watchdog-timeout", found(text, "--ignore", "quorum-ignored"))
  end)

  it("finds a node whose only device cannot switch it off", function()
    for _, agent in ipairs({ "fence_kdump", "fence_heuristics_ping" }) do
      local text = devices("", ""):gsub("f2 stonith:fence_x", "f2 stonith:" .. agent)
      assert.equal("warning unfenceable-node n2", found(text))
    end
  end)
end)

describe("lint, on two things that look alike,", function()
  it("finds node attributes that differ only in case", function()
    local text = "stonith-enabled=false\nnode 3: n3 attributes site=a\nnode 4: n4 attributes %s=b"
    assert.matches("^warning attribute%-case [^,]*$", found(text:format("Site")))
    assert.equal("", found(text:format("site")))
  end)

  it("finds two monitors with one interval beside a third", function()
    local text = "stonith-enabled=false\nprimitive a Dummy op monitor interval=60 op monitor interval=%s"
      .. " op monitor interval=5"
    assert.equal("warning same-interval a", found(text:format("1min")))
    assert.equal("", found(text:format("2min")))
  end)
end)

describe("lint, on what needs a promoted instance,", function()
  local function on_disk(agent, constraints)
    local text = "\nprimitive f stonith:fence_x params pcmk_delay_max=5\nprimitive other Dummy\n"
      .. "primitive disk ocf:linbit:drbd\nclone disks disk meta promotable=true\nprimitive user %s\n%s"
    return found(text:format(agent, constraints))
  end
  local WITH, AFTER = "colocation c inf: user disks:Master\n", "order o Mandatory: disks:promote user:start\n"

  it("is content with both constraints, also by way of another resource", function()
    assert.equal("", on_disk("Filesystem", WITH .. AFTER))
    assert.equal("", on_disk("Filesystem", WITH:gsub("user", "other") .. AFTER .. "colocation d inf: user other"))
    local other = (WITH:gsub(" c ", " d ") .. AFTER):gsub("user", "other")
    assert.equal("", on_disk("Filesystem", WITH .. other .. "order p Mandatory: other user"))
  end)

  it("warns of a missing colocation only where the network cannot stand in for it", function()
    assert.equal("warning missing-colocation o", on_disk("IPaddr2", AFTER))
    assert.equal("note missing-colocation o", on_disk("apache", AFTER))
  end)

  it("finds an ordering after the start in place of the promotion", function()
    assert.equal("warning starts-before-promotion o", on_disk("apache", WITH .. "order o Mandatory: disks user"))
  end)

  it("asks for an ordering of a file system, and not of an address", function()
    assert.equal("warning starts-before-promotion c", on_disk("Filesystem", WITH))
    assert.equal("", on_disk("IPaddr2", WITH))
  end)
end)

describe("lint, on the attributes that agents set,", function()
  local function rule_on(attribute, primitive)
    local text = "stonith-enabled=false\nprimitive a Dummy\nlocation l a rule 5: %s eq 1\nprimitive %s"
    return found(text:format(attribute, primitive))
  end

  it("knows them by the agent, its id and its parameters", function()
    assert.equal("", rule_on("runs_ers_AB1", "ers SAPInstance params InstanceName=AB1_ERS10_x IS_ERS=true"))
    assert.equal("", rule_on("pg-main-status", "pg-main pgsql"))
    assert.equal("", rule_on("hana_ab1_roles", "hana SAPHana params SID=AB1"))
    assert.equal("", rule_on("db2ethmon-eth0", "link db2ethmon params interface=eth0"))
  end)

  it("still finds one that this agent will not set", function()
    local unknown = "warning unknown-attribute l"
    assert.equal(unknown, rule_on("runs_ers_AB2", "ers SAPInstance params InstanceName=AB1_ERS10_x IS_ERS=true"))
    assert.equal(unknown, rule_on("runs_ers_AB1", "ers SAPInstance params InstanceName=AB1_ERS10_x"))
  end)
end)

describe("lint, on replicas without a promotion score,", function()
  it("is content if a colocation promotes one", function()
    local roost = require("roost")
    local function checks(constraints)
      local resources = { "ip", { id = "db", promotable = true, running = { "n1", "n2" } } }
      local cluster = roost.cluster({ nodes = { "n1", "n2" }, resources = resources, constraints = constraints })
      return require("roost.lint").findings(cluster:plan())[1].check
    end
    assert.equal("no-promotion-score", checks({}))
    assert.equal("fencing-off", checks({ { colocate = "db", role = "Promoted", with = "ip" } }))
  end)
end)

describe("lint, on a clone with two instances to a node,", function()
  local CLONE = "stonith-enabled=false\nprimitive a Dummy\nclone as a meta clone-node-max=2"

  it("warns of the upgrade that makes it unique, unless it says which it is", function()
    assert.equal("note unique-by-default as", found(CLONE))
    assert.equal("warning unique-by-default as", found(CLONE, "--release", "3.0.0"))
    assert.equal("", found(CLONE .. " globally-unique=false", "--release", "3.0.0"))
  end)
end)
