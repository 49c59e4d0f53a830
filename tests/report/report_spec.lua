local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local files = require("tests.support.files")
local json = require("dkjson")

--- The data that a report's page holds.
local function data_of(path, ...)
  local page = command.output({ "report", "--no-sweep", path, ... })
  return (json.decode(page:match('type="application/json"[^>]*>(.-)</script>')))
end

local function document_of(description)
  return data_of(clusters.file(description))
end

--- The score of a cell, and its changes.
local function cell(data, row, node)
  local stored, changes = data.cells[data.rows[row].cells[node] + 1], {}
  for i = 2, #stored do
    changes[i - 1] = data.changes[stored[i] + 1]
  end
  return stored[1], changes
end

describe("roost report", function()
  it("writes one page that refers to nothing outside it, the same each time", function()
    local path = files.folder() .. "/shop.html"
    assert.equal(0, command.run({ "report", "-o", path, "tests/browser/shop.lua" }).status)
    local page = files.read(path)
    assert.matches("^<!DOCTYPE html>.*</html>\n$", page)
    assert.is_nil(page:find("src=") or page:find('href="[^#]') or page:find("url%(") or page:find("@import"))
    assert.equal(page, command.run({ "report", "--jobs", "1", "tests/browser/shop.lua" }).out)
  end)

  it("shows a guest as offline if its container cannot start", function()
    local data = document_of({
      nodes = { "n1" },
      resources = { { id = "disk", target_role = "Stopped" }, { id = "vm", guest = "g" } },
      constraints = { { order = "disk", before = "vm" } },
    })
    assert.same({ "g", "guest", "offline" }, { data.nodes[1].name, data.nodes[1].kind, data.nodes[1].state })
  end)

  it("holds no parameter's value, even where a rule, a check or a failure reads it", function()
    local result = command.run({
      "report",
      "-",
      input = [[return {
        nodes = { { name = "n1", site = "a" }, { name = "n2", site = "b" } },
        resources = {
          { id = "fence", agent = "stonith:x", params = { password = "SECRET", pcmk_host_list = "n1 SECRET" } },
          { id = "ping", agent = "ocf:pacemaker:ping", params = { host_list = "SECRET" }, instances = 2 },
          { id = "db", params = { site = "SECRET", ["target-role"] = "SECRET" }, failed = "n1" },
          { bundle = "box", image = "SECRET", options = "-e KEY=SECRET" },
        },
        constraints = {
          { ban = "db", rule = { { test = "site ne site", source = "param" } } },
          { ban = "db", rule = "pingd lt 1" },
        },
      }]],
    })
    assert.equal(0, result.status)
    assert.matches("unfenceable%-node.*misplaced%-setting", result.out)
    assert.is_nil(result.out:upper():find("SECRET"))
  end)

  it("names the events as they were typed, but no secret in them", function()
    local data = data_of("examples/shop.lua", "-f", "n1", "--then", "--attribute", "n2:password=SECRET")
    assert.same({ "--node-fail n1", "--then" }, { data.what_if[1], data.what_if[2] })
    assert.matches("^%-%-attribute n2:password=", data.what_if[3])
    assert.not_matches("SECRET", json.encode(data))
  end)

  it("names a policy and a profile of one's own as a what-if, with no secret and no folder", function()
    local profile = files.write("mine.lua", "return function(base) return base end")
    local policy = files.write("vault.lua", "return function(token) return { prepare = function() end } end")
    local data = data_of("examples/shop.lua", "--profile", profile, "--policy", policy .. ":token=SECRET")
    assert.same({ "--policy vault.lua:token=(hidden)", "--profile mine.lua" }, data.what_if)
  end)

  it("has no time of its own, and does not tell where its input was kept", function()
    local text = 'return { release = "1.1.24", nodes = { "n1" }, resources = { "a" } }'
    local here, there = files.write("old.lua", text), files.folder() .. "/old.lua"
    assert(io.open(there, "w")):write(text):close()
    assert.not_equal(here, there)
    assert.equal(command.run({ "report", here }).out, command.run({ "report", there }).out)
    assert.is_nil(data_of("examples/shop.lua", "--standby", "n1", "--then").about.planned_for)
    local about = data_of("examples/shop.lua", "-t", "2030-01-02 03:04:05Z").about
    assert.equal("2030-01-02 03:04:05 UTC", about.planned_for)
  end)

  it("says on the time line what holds a step up, if that is no step", function()
    local lanes = document_of({ nodes = { "n1" }, resources = { "a" } }).transition.lanes
    assert.equal("up to 20s, from 20s, as it waits for: probe a on n1", lanes[#lanes].text)
  end)

  it("holds each warning that it prints", function()
    local path = clusters.file({ release = "1.1.24", nodes = { "n1" }, resources = { "a" } })
    local run = command.run({ "report", "--format", "json", path })
    local remark = json.decode(run.out).remarks[1]
    assert.matches("no profile for Pacemaker 1.1.24", remark.text)
    assert.equal(("roost: %s: %s%s\n"):format(remark.level, path:match("^.*/"), remark.text), run.err)
  end)

  it("does not blame the file for a ban that an event makes", function()
    local bans = {}
    for _, finding in ipairs(data_of("examples/shop.lua", "--clear", "db", "--ban", "web@n2").findings) do
      if finding.check == "leftover-ban" then
        bans[finding.id] = { finding.only, #finding.commands }
      end
    end
    assert.same({ ["cli-ban-db-on-n3"] = { "before", 2 }, ["cli-ban-web-on-n2"] = { "after", 0 } }, bans)
  end)

  it("tells an instance that goes with its node from a resource that recovers", function()
    local path = clusters.file({
      nodes = { "n1", "n2" },
      resources = {
        { id = "fence", agent = "stonith:fence_ipmilan", running = "n1" },
        { id = "web", instances = 2, running = { "n1", "n2" } },
      },
    })
    local failure = json.decode(command.output({ "report", "--format", "json", path })).sweep.failures[1]
    assert.same({ "n1", { "fence", "web" }, { "web" } }, { failure.name, failure.disturbed, failure.reduced })
  end)

  it("puts the outages and the steps of a move on one time line", function()
    local site = { group = "site", "ip", "web", running = "n1", probed = true }
    local data = data_of(clusters.file({ nodes = { "n1", "n2" }, resources = { site } }), "--standby", "n1")
    local lanes = {}
    for i, lane in ipairs(data.transition.lanes) do
      lanes[i] = ("%s: %d-%d"):format(lane.name, lane.begins // 1000, lane.ends // 1000)
    end
    assert.same({
      "web: 0-80",
      "ip: 20-60",
      "1. stop web on n1: 0-20",
      "2. stop ip on n1, after 1: 20-40",
      "3. start ip on n2, after 2: 40-60",
      "4. start web on n2, after 3: 60-80",
    }, lanes)
  end)

  it("leaves the sweep out when asked", function()
    assert.matches('"sweep":', command.run({ "report", "tests/browser/shop.lua" }).out)
    assert.not_matches('"sweep":', command.run({ "report", "--no-sweep", "tests/browser/shop.lua" }).out)
  end)
end)

describe("the report's data", function()
  it("has one row for an anonymous clone, with the instance that each node was given", function()
    local web = { id = "web", instances = 2, stickiness = 7, running = { "n1", "n2" } }
    local data = document_of({ nodes = { "n1", "n2" }, resources = { web } })
    assert.equal(1, #data.rows)
    assert.same({ 0, 1 }, data.rows[1].shown)
    assert.same({ 7, 7 }, { (cell(data, 1, 1)), (cell(data, 1, 2)) })
  end)

  it("takes no score from an instance that only the status knows", function()
    local web = { id = "web", instances = 1, running = { "n1", "n2" } }
    local constraints = { { location = "web", node = "n1", score = 9 }, { location = "web", node = "n3", score = 4 } }
    local data = document_of({ nodes = { "n1", "n2", "n3" }, resources = { web }, constraints = constraints })
    assert.same({ 2, 4 }, { #data.rows[1].instances, (cell(data, 1, 3)) })
  end)

  it("has the printed score of a node that lacks room, and the ban after it", function()
    local score, changes = cell(
      document_of({
        options = { placement_strategy = "utilization" },
        nodes = { { name = "n1", capacity = { cpu = 1 } }, { name = "n2", capacity = { cpu = 4 } } },
        resources = { { id = "a", needs = { cpu = 2 } } },
        constraints = { { location = "a", node = "n1", score = 5 } },
      }),
      1,
      1
    )
    assert.same({ 5, 5, -1000000, true }, { score, changes[1].total, changes[2].total, changes[2].later })
  end)

  it("abridges a long list of causes, and still ends at the score", function()
    local constraints = {}
    for i = 1, 100 do
      constraints[i] = { id = "l" .. i, location = "a", node = "n1", score = 2 }
    end
    local score, changes = cell(document_of({ nodes = { "n1" }, resources = { "a" }, constraints = constraints }), 1, 1)
    assert.same({ 200, 31, 200 }, { score, #changes, changes[#changes].total })
    assert.same({ text = "70 more", total = 170 }, changes[16])
  end)

  it("ends every cell's causes at its score, on random clusters, where lint runs too", function()
    for seed = 1, 40 do
      local path = files.write("random.xml", clusters.random_cib(seed))
      local data = data_of(path, "--release", seed % 2 == 0 and "2.0.5" or "3.0.0")
      for row in ipairs(data.rows) do
        for node in ipairs(data.nodes) do
          local score, changes = cell(data, row, node)
          while changes[1] and changes[#changes].later do
            table.remove(changes)
          end
          assert.equal(score or 0, changes[1] and changes[#changes].total or 0, "seed " .. seed)
        end
      end
      for _, finding in ipairs(data.findings) do
        assert.not_matches("table: ", finding.problem .. finding.consequence .. finding.mend)
      end
    end
  end)
end)
