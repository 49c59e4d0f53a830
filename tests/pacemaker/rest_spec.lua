-- The graph leaves out the resources at rest. That must change nothing but the time that it takes.
local RELEASES = require("tests.support.releases")
local clusters = require("tests.support.clusters")
local mutate = require("tests.differential.mutations")
local new_dice = require("tests.support.dice")
local roost = require("roost")
local xml = require("tests.support.xml")

local CLUSTERS = tonumber(os.getenv("REST_CLUSTERS")) or 60

local function sorted_lines(text)
  local lines = {}
  for line in text:gmatch("[^\n]+") do
    table.insert(lines, line)
  end
  table.sort(lines)
  return lines
end

-- What the graph tells, and how many actions it took to find that out.
local function told(plan, is_whole)
  local actions = plan.profile:part("actions")
  local graph = actions.graph(plan, { whole = is_whole })
  local answer = { actions.summary(graph), sorted_lines(actions.dot(graph)), actions.document(graph) }
  return answer, #graph.actions
end

local function changed_plan(seed)
  local release = RELEASES[seed % #RELEASES + 1]
  local settled = clusters.random(seed):plan({ release = release, events = { "then", "then" } })
  local dice = new_dice(-seed)
  if dice:percent(50) then
    local event = { [dice:pick({ "node_fail", "standby" })] = dice:pick(settled.nodes).name }
    return settled.cluster:plan({ release = release, events = { event } })
  end
  local root = xml.plain(settled.cluster.root)
  mutate(root, dice)
  return roost.parse(xml.encode(root)):plan({ release = release })
end

describe("the graph without the resources at rest", function()
  it("has no start for a chain that stays where it is", function()
    local plan = roost
      .cluster({
        nodes = { "n1" },
        options = { enable_startup_probes = false },
        resources = { { id = "disk", running = "n1" }, { id = "db", running = "n1" }, "web" },
        constraints = { { order = "disk", before = "db" }, { order = "db", before = "web" } },
      })
      :plan()
    local starts = {}
    for _, action in ipairs(plan.profile:part("actions").graph(plan).actions) do
      if action.task == "start" then
        table.insert(starts, action.resource.id)
      end
    end
    assert.same({ "web" }, starts)
  end)

  it("tells the same as the whole graph, after a change to a cluster that had settled", function()
    local shortened = 0
    for seed = 1, CLUSTERS do
      local is_planned, plan = pcall(changed_plan, seed)
      if is_planned then -- a mutation can make a cluster that is refused
        local whole, whole_count = told(plan, true)
        local short, short_count = told(plan, false)
        assert.same(whole, short, "seed " .. seed)
        if short_count < whole_count then
          shortened = shortened + 1
        end
      end
    end
    assert.is_true(shortened > CLUSTERS // 8, "too few clusters have anything at rest: " .. shortened)
  end)
end)
