local clusters = require("tests.support.clusters")
local private = require("tests.support.private")
local releases = require("tests.support.releases")
local roost = require("roost")
local xml = require("tests.support.xml")

local function dump(cluster, options)
  local _, printed = private.plan_with_dump(cluster, options)
  local lines = {}
  for _, row in ipairs(printed.rows) do
    local scores = {}
    for node, score in pairs(row.scores) do
      table.insert(scores, node .. "=" .. score)
    end
    table.sort(scores)
    table.insert(lines, ("%s %s %s"):format(row.stage, row.resource.id, table.concat(scores, " ")))
  end
  for _, promotion in ipairs(printed.promotions) do
    table.insert(
      lines,
      ("%s %s %d"):format(promotion.instance.id, promotion.node and promotion.node.name, promotion.score)
    )
  end
  return table.concat(lines, "\n")
end

describe("a cluster", function()
  it("gives the same scores however often it is planned, with or without the journal", function()
    for seed = 1, 40 do
      local text = clusters.random_cib(seed)
      local reused = roost.parse(text)
      for _, release in ipairs(releases) do
        local fresh = dump(roost.parse(text), { release = release })
        assert.equal(fresh, dump(reused, { release = release, journal = true }))
        assert.equal(fresh, dump(reused, { release = release }))
      end
      assert.equal(text, xml.encode(reused.root))
    end
  end)
end)

describe("a plan", function()
  local cluster =
    roost.cluster({ nodes = { "n1", "n2" }, resources = { { group = "site", "ip", "web" } }, clones = { "ping" } })

  it("has one node for a group, and none for what is spread out", function()
    local plan = cluster:plan()
    assert.same({ "n1" }, { plan:node_of("site").name, plan:node_of("ping") })
  end)

  it("suggests the nearest id for one that it does not know", function()
    local _, failure = pcall(cluster:plan().nodes_of, cluster:plan(), "wbe")
    assert.equal('unknown resource "wbe" (did you mean "web"?)', tostring(failure))
  end)

  it("can be made by a profile that has only borrowed Pacemaker's steps", function()
    local small = roost.cluster({ nodes = { "n1", "n2" }, resources = { { id = "web", running = "n2" } } })
    local borrowed = roost.profile({ steps = roost.release().steps })
    assert.same({ "n2" }, small:plan({ profile = borrowed }):nodes_of("web"))
  end)

  it("can have a step of its profile replaced", function()
    local sticky =
      roost.cluster({ nodes = { "n1", "n2" }, resources = { { id = "a", running = "n2", stickiness = 5 } } })
    local forgetful = roost.release():replace("stickiness", function() end)
    assert.same({ 5, 0 }, { sticky:plan():scores_of("a").n2, sticky:plan({ profile = forgetful }):scores_of("a").n2 })
  end)
end)
