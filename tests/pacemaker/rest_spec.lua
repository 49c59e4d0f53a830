-- The graph leaves out the resources at rest. That must change nothing but the time that it takes.
local RELEASES = require("tests.support.releases")
local clusters = require("tests.support.clusters")
local mutate = require("tests.differential.mutations")
local new_dice = require("tests.support.dice")
local random_riders = require("tests.support.random_riders")
local random_stack = require("tests.support.random_stack")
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

local function stack_plan(seed)
  return roost.cluster(random_stack(seed)):plan({ release = RELEASES[seed % #RELEASES + 1] })
end

local function riders_plan(seed)
  return roost.cluster(random_riders(seed)):plan({ release = RELEASES[seed % #RELEASES + 1] })
end

local function assert_same_as_whole(plan_of)
  local shortened = 0
  for seed = 1, CLUSTERS do
    local is_planned, plan = pcall(plan_of, seed)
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
end

local function graph_of(description)
  local plan = roost.cluster(description):plan()
  return plan.profile:part("actions").graph(plan)
end

-- Resources that are each ordered after the one before.
local function chain(length, running)
  local description = { nodes = { "n1", "n2" }, defaults = { stickiness = 100 }, resources = {}, constraints = {} }
  for i = 1, length do
    description.resources[i] = { id = "r" .. i, running = running }
    if i > 1 then
      table.insert(description.constraints, { order = "r" .. i - 1, before = "r" .. i })
    end
  end
  return description
end

local function count_edges(graph)
  local count = 0
  for _, action in ipairs(graph.actions) do
    count = count + #action.inputs
  end
  return count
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
    assert_same_as_whole(changed_plan)
  end)

  it("tells the same as the whole graph, for services that change on top of clones that stay", function()
    assert_same_as_whole(riders_plan)
  end)

  it("tells the same as the whole graph, for stacks of clones that are not all probed", function()
    assert_same_as_whole(stack_plan)
  end)

  it("restarts what the whole graph does behind interleaved clones, when a clone before them only stays", function()
    local everywhere = { "n1", "n2", "n3", "n4" }
    local function clone(id)
      return { clone = id, { id = id .. "x", running = everywhere, probed = true }, interleave = true }
    end
    local description = {
      nodes = { "n1", "n2", "n3", { name = "n4", state = "lost" } },
      defaults = { stickiness = 100 },
      resources = {
        clone("lock"),
        clone("net"),
        { id = "web", running = "n2", probed = true },
        clone("fs"),
        { id = "key", running = "n4", probed = true },
      },
      constraints = {
        { colocate = "fs", with = "lock" },
        { order = "fs", before = "web" },
        { colocate = "lock", with = "key" },
        { colocate = "web", with = "fs" },
        { order = "lock", before = "fs" },
        { order = "net", before = "key" },
        { order = "key", before = "lock" },
      },
    }
    local plan = roost.cluster(description):plan({ release = "2.1.9" })
    assert.same((told(plan, true)), (told(plan, false)))
  end)

  it("has stops for only one of the instances that stay in each of two interleaved clones", function()
    local running = { "n1", "n2", "n3", "n4" }
    local graph = graph_of({
      nodes = { "n1", "n2", "n3", { name = "n4", standby = true } },
      clones = { { id = "disk", running = running }, { id = "fs", running = running, interleave = true } },
      constraints = { { order = "disk-clone", before = "fs-clone" } },
    })
    local stops = { required = 0, optional = 0 }
    for _, action in ipairs(graph.actions) do
      if action.task == "stop" and not action.pseudo then
        local kind = action.required and "required" or "optional"
        stops[kind] = stops[kind] + 1
      end
    end
    assert.same({ required = 2, optional = 2 }, stops)
  end)

  it("has edges in proportion to a chain that stays where it is, and is only probed", function()
    assert.is_true(count_edges(graph_of(chain(200, "n1"))) < 2.1 * count_edges(graph_of(chain(100, "n1"))))
  end)
end)

describe("a chain of 10,000 orderings", function()
  it("restarts to its end when its head moves", function()
    local description = chain(10001, "n1")
    description.options = { enable_startup_probes = false }
    table.insert(description.constraints, { ban = "r1", node = "n1" })
    local result = roost.cluster(description):plan():outcome()
    assert.equal("restart", result.resources[10001].change)
  end)
end)
