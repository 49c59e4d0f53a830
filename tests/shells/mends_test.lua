-- Each command of lint is run for real, on a file, and must take its finding away and bring no new one.
local command = require("tests.support.command")
local files = require("tests.support.files")
local on_file = require("tests.shells.on_file")

local START = [[
node 1: n1
node 2: n2
node 3: n3
property cib-bootstrap-options: dc-version=2.1.5 stonith-enabled=false
]]

local A = "primitive a ocf:pacemaker:Dummy op monitor interval=10\n"
local B = "primitive b ocf:pacemaker:Dummy op monitor interval=10\n"
local DB = [[
primitive db ocf:pacemaker:Stateful op monitor interval=10 op monitor interval=11 role=Master
clone dbs db meta promotable=true
]]

local function fenced(text)
  return START:gsub("enabled=false", "enabled=true") .. text
end

-- A promotable clone without fencing is a finding of its own.
local SAFE = fenced("primitive f stonith:fence_x op monitor interval=60\n")

local function with_option(option, text)
  return START:gsub("\n$", " " .. option .. "\n") .. (text or A)
end

local TRAPS = {
  { "leftover-ban", START .. A .. "location cli-ban-a-on-n1 a -inf: n1" },
  { "cluster-paused", with_option("maintenance-mode=true") },
  { "quorum-ignored", with_option("no-quorum-policy=ignore") },
  { "misspelt-setting", with_option("symetric-cluster=true") },
  { "misspelt-setting", with_option("maintenence-mode=true") },
  { "misplaced-setting", with_option("target-role=Stopped") },
  { "no-monitor", SAFE .. DB:gsub(" op monitor interval=11 role=Master", " timeout=90") },
  { "misplaced-setting", with_option("resource-stickiness=5") },
  { "health-unused", START .. "primitive a ocf:pacemaker:HealthCPU op monitor interval=10" },
  { "watchdog-without-timeout", fenced(A):gsub("enabled=true", "%0 have-watchdog=true") },
  { "fence-devices-disabled", fenced("primitive f stonith:fence_x meta target-role=Stopped") },
  { "unfenceable-node", fenced("primitive f stonith:fence_x\nlocation l2 f -inf: n2\nlocation l3 f -inf: n3") },
  { "fence-race", fenced("primitive f stonith:fence_x"):gsub("node 3: n3\n", "") },
  { "node-set-aside", START:gsub("n3", "n3 attributes standby=on") .. A },
  { "unmanaged", START .. A .. B .. "group g a b meta is-managed=false" },
  { "no-monitor", SAFE .. "primitive db ocf:pacemaker:Stateful\nclone dbs db meta promotable=true" },
  { "unknown-node", START:gsub("n3", "berlin") .. A .. "location l a 5: berlim" },
  { "unknown-attribute", START:gsub("n3", "n3 attributes site=x") .. A .. "location l a rule 5: sitte eq x" },
  { "one-node", START .. A .. "location l2 a -inf: n2\nlocation l3 a -inf: n3" },
  { "one-node", START .. A .. "location l2 a -50: n2\nlocation l3 a -inf: n3" },
  { "one-node", with_option("symmetric-cluster=false", A .. "location l a 0: n1") },
  { "idle-pattern", START .. A .. "location l /^none/ 5: n1" },
  { "idle-set", START .. A .. B .. "colocation c inf: ( a b )" },
  { "unique-by-default", START .. A .. "clone as a meta clone-node-max=2" },
  { "not-promotable", START .. A .. B .. "order o Mandatory: a:start b:promote" },
  { "role-not-read", SAFE .. DB .. "location l dbs role=Master rule -inf: #uname eq n1" },
  { "missing-role", SAFE .. A .. DB .. "order o Mandatory: dbs:promote a:start\ncolocation c inf: a dbs" },
  { "missing-colocation", SAFE .. A .. DB .. "order o Mandatory: dbs:promote a:start" },
  { "starts-before-promotion", SAFE .. A .. DB .. "order o Mandatory: dbs a\ncolocation c inf: a dbs:Master" },
  { "utilization-unused", START:gsub("n3", "n3 utilization cpu=2") .. A:gsub("\n", " utilization cpu=1") },
  { "dependent-pulls-primary", START .. A .. B .. "colocation c inf: a b\nlocation l a -inf: n1" },
  { "dependent-stops-primary", START .. A:gsub("\n", " on-fail=standby\n") .. B .. "colocation c inf: a b" },
  { "needs-disabled", START .. A:gsub("\n", " meta target-role=Stopped\n") .. B .. "order o Mandatory: a b" },
  { "not-interleaved", START .. A .. B .. "clone as a\nclone bs b\norder o Mandatory: as bs" },
}

local function as_cib(text)
  return files.write("cib.xml", command.output({ "convert", "--to", "xml", "-", input = text }))
end

local function findings(path)
  return command.json({ "lint", "--release", "2.1.5", path }).findings
end

describe("the command of a finding", function()
  for _, trap in ipairs(TRAPS) do
    local check, text = trap[1], trap[2]
    for position, tool in ipairs({ "pcs", "crm" }) do
      it(("mends %s with %s"):format(check, tool), function()
        local path = as_cib(text)
        local before = findings(path)
        assert.same({ 1, check, tool }, { #before, before[1].check, before[1].commands[position].tool })
        local line = before[1].commands[position].line
        local result = on_file(line, path)
        assert(result.status == 0, line .. "\n" .. result.out .. result.err)
        assert.same({}, findings(path))
      end)
    end
  end
end)
