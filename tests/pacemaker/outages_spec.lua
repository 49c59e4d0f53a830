-- Outages, on clusters small enough to add up by hand. An operation without a timeout has 20 s, and a fencing 60 s.
local roost = require("roost")

local FENCE = { id = "fence", agent = "stonith:fence_xvm", running = "n1" }
local ONE_LOST = { "n1", { name = "n2", state = "lost" } }

local function document_of(description, events)
  description.nodes = description.nodes or { "n1", "n2" }
  description.options = description.options or {}
  description.options.enable_startup_probes = false
  local plan = roost.cluster(description):plan({ events = events })
  local actions = plan.profile:part("actions")
  return actions.document(actions.graph(plan))
end

-- For each service, its bound in seconds.
local function bounds(description, events)
  local found = {}
  for _, outage in ipairs(document_of(description, events).outages) do
    local name = outage.promoted and outage.service .. " promoted" or outage.service
    found[name] = outage.returns and outage.bound_ms // 1000 or "for good"
  end
  return found
end

local function timed(id, running, timeouts)
  local operations = {}
  for _, task in ipairs({ "start", "stop", "promote", "demote" }) do
    if timeouts[task] then
      table.insert(operations, { task, interval = 0, timeout = timeouts[task] .. "s" })
    end
  end
  return { id = id, running = running, operations = operations }
end

local STANDBY = { { standby = "n1" } }

describe("an outage", function()
  it("lasts from the beginning of the stop to the end of the start", function()
    local ip, web = timed("ip", "n1", { stop = 1, start = 2 }), timed("web", "n1", { stop = 10, start = 30 })
    assert.same({ ip = 3, web = 43 }, bounds({ resources = { { group = "site", ip, web } } }, STANDBY))
  end)

  it("befalls what is unmanaged in a guest that moves, and nothing starts it again", function()
    local resources = { { id = "vm", guest = "g", running = "n1" }, { id = "app", running = "g", managed = false } }
    assert.is_nil(bounds({ resources = resources }).app)
    assert.equal("for good", bounds({ resources = resources }, STANDBY).app)
  end)

  it("shows the path that decides it", function()
    local document = document_of({ resources = { { group = "site", "ip", "web", running = "n1" } } }, STANDBY)
    assert.same({ { 2, 3 }, { 1, 2, 3, 4 } }, { document.outages[1].path, document.outages[2].path })
  end)

  it("allows for a stop that comes early, while the start waits for something slow", function()
    local found = bounds({
      resources = {
        timed("db", "n1", { stop = 1, start = 2 }),
        timed("web", "n1", { stop = 100, start = 4 }),
        timed("disk", nil, { start = 50 }),
      },
      constraints = { { order = "db", before = "web" }, { order = "disk", before = "db", kind = "Optional" } },
    }, STANDBY)
    assert.same({ db = 52, web = 107, disk = 50 }, found)
  end)

  it("is exact for each member of a long group", function()
    local group = { group = "all", running = "n1" }
    for i = 1, 400 do
      group[i] = "r" .. i
    end
    local found = bounds({ resources = { group } }, STANDBY)
    assert.same({ 40, 40 * 200, 40 * 400 }, { found.r1, found.r200, found.r400 })
  end)

  it("is for good if the service has nowhere to go", function()
    assert.same({ web = "for good" }, bounds({ nodes = { "n1" }, resources = { timed("web", "n1", {}) } }, STANDBY))
  end)

  it("is for good if the start waits for ever", function()
    local constraints = { { order = "a", before = "b" }, { order = "b", before = "a" } }
    assert.same({ a = "for good", b = "for good" }, bounds({ resources = { "a", "b" }, constraints = constraints }))
  end)

  it("is none for what is disabled and stopped", function()
    assert.same({}, bounds({ resources = { { id = "web", target_role = "Stopped" } } }))
  end)

  it("is none in a live migration", function()
    assert.same({}, bounds({ resources = { { id = "vm", allow_migrate = true, running = "n1" } } }, STANDBY))
  end)

  it("is none while an instance of an anonymous clone keeps running", function()
    assert.same({}, bounds({ resources = { { id = "web", instances = 2, running = { "n1", "n2" } } } }, STANDBY))
  end)

  it("is each instance's own in a unique clone", function()
    local web = { id = "web", instances = 2, unique = true, running = { "n1", "n2" } }
    assert.same({ ["web:0"] = "for good" }, bounds({ resources = { web } }, STANDBY))
  end)

  it("of the promoted role lasts from the demotion to the promotion", function()
    local db = timed("db", "n2", { demote = 7, promote = 11 })
    db.promotable, db.promoted, db.promotion = true, "n1", { n1 = 1, n2 = 9 }
    assert.same({ ["db promoted"] = 18 }, bounds({ resources = { db } }))
  end)

  it("in a guest includes the move of the guest", function()
    local found = bounds({
      resources = { { id = "vm", guest = "inner", running = "n1" }, { id = "web", running = "inner" } },
      constraints = { { location = "web", node = "inner" } },
    }, STANDBY)
    assert.same({ vm = 40, inner = 40 + 20 + 60, web = 120 + 40 }, found)
  end)

  it("has a likely time if the history holds durations", function()
    local function history(task, time)
      return { { resource = "web", { task, xml = { ["exec-time"] = time } } } }
    end
    local function outage(on_n2)
      local nodes = { { name = "n1", history = history("start", "3000") }, { name = "n2", history = on_n2 } }
      local found = document_of({ nodes = nodes, resources = { "web" } }, STANDBY).outages[1]
      return { found.likely_ms, found.untimed_ms }
    end
    assert.same({ 3500, 0 }, outage(history("stop", "500")))
    assert.same({ 3000, 20000 }, outage(history("stop", "0")))
  end)
end)

describe("an outage after the loss of a node", function()
  local function option(name, value)
    return { { tag = "crm_config", { tag = "cluster_property_set", { tag = "nvpair", name = name, value = value } } } }
  end

  local function after_loss(params, options, xml)
    local fence = { id = "fence", agent = FENCE.agent, running = "n1", params = params }
    local spare = { id = "spare", agent = FENCE.agent, running = "n1", params = { pcmk_host_list = "n1" } }
    local resources = { { id = "web", running = "n2", priority = 5 }, fence, spare }
    return bounds({ nodes = ONE_LOST, options = options, resources = resources, xml = xml }).web
  end

  it("includes the fencing", function()
    assert.equal(60 + 20, after_loss())
    assert.equal(90 + 20, after_loss(nil, nil, option("stonith-timeout", "90s")))
    assert.equal(5 + 20, after_loss({ pcmk_reboot_timeout = "5s" }))
  end)

  it("includes the delays of the fencing", function()
    assert.equal(15 + 80, after_loss({ pcmk_delay_max = "15" }))
    assert.equal(3 + 80, after_loss({ pcmk_delay_base = "n1:9s;n2:3s" }))
    assert.equal(30 + 80, after_loss(nil, { priority_fencing_delay = "30s" }))
  end)

  it("includes the wait for the watchdog", function()
    assert.equal(12 + 80, after_loss(nil, { have_watchdog = true }, option("stonith-watchdog-timeout", "12s")))
  end)

  it("includes every level of fencing", function()
    local topology = {
      tag = "fencing-topology",
      { tag = "fencing-level", id = "first", target = "n2", index = "1", devices = "fence" },
      { tag = "fencing-level", id = "second", target = "n2", index = "2", devices = "fence" },
    }
    assert.equal(5 + 5 + 20, after_loss({ pcmk_reboot_timeout = "5s" }, nil, { topology }))
  end)

  it("is for good if no device covers the node", function()
    assert.equal("for good", after_loss({ pcmk_host_list = "n1" }))
  end)
end)

describe("an outage that outlasts its transition", function()
  -- The stop of db waits for that of web, which may take 100 s or no time. The start of disk waits for nothing.
  local function remaining_for_db(disk_start)
    local plan = roost
      .cluster({
        nodes = { "n1" },
        options = { enable_startup_probes = false },
        resources = {
          timed("db", "n1", { stop = 3 }),
          timed("web", "n1", { stop = 100 }),
          timed("disk", nil, { start = disk_start }),
        },
        constraints = { { order = "db", before = "web" }, { ban = "db", node = "n1" } },
      })
      :plan()
    local actions = plan.profile:part("actions")
    for _, outage in ipairs(actions.outages(actions.graph(plan))) do
      if outage.service == "db" then
        return outage.remaining_ms // 1000
      end
    end
  end

  it("leaves out what is over before its stop", function()
    assert.equal(3, remaining_for_db(1))
  end)

  it("allows for a stop that comes early, while something slow holds up the next transition", function()
    assert.equal(50, remaining_for_db(50))
  end)
end)

describe("what an action waits for", function()
  it("leaves out what its other waits imply", function()
    local document = document_of({ resources = { { group = "site", "ip", "web", running = "n1" } } }, STANDBY)
    local after = {}
    for i, action in ipairs(document.actions) do
      after[i] = action.after
    end
    assert.same({ {}, { 1 }, { 2 }, { 3 } }, after)
  end)
end)

describe("the bound of an outage", function()
  -- The longest path to an action, on which all that comes before `from` takes no time.
  local function by_brute_force(actions, graph, from, to)
    local past, lengths = {}, {}
    local function mark(action)
      for _, wait in ipairs(action.waits) do
        if not past[wait.first] then
          past[wait.first] = true
          mark(wait.first)
        end
      end
    end
    mark(from or { waits = {} })
    for _, action in ipairs(graph.run) do
      local longest = 0
      for _, wait in ipairs(action.waits) do
        longest = math.max(longest, lengths[wait.first])
      end
      lengths[action] = past[action] and 0 or longest + actions.timeout(graph, action)
    end
    return lengths[to]
  end

  local function random_cluster()
    local resources, constraints = {}, {}
    for i = 1, 12 do
      local running = ({ "n1", "n1", "n2" })[math.random(4)]
      resources[i] = timed("r" .. i, running, { start = math.random(50), stop = math.random(50) })
      for j = 1, i - 1 do
        if math.random(5) == 1 then
          local kind = ({ "Mandatory", "Optional" })[math.random(2)]
          table.insert(constraints, { order = "r" .. j, before = "r" .. i, kind = kind })
        end
      end
    end
    return roost.cluster({ nodes = { "n1", "n2" }, resources = resources, constraints = constraints })
  end

  it("is the longest path, and its path adds up to it, on random clusters", function()
    math.randomseed(14)
    local checked = 0
    for _ = 1, 25 do
      local plan = random_cluster():plan({ events = STANDBY })
      local actions = plan.profile:part("actions")
      local graph = actions.graph(plan)
      for _, outage in ipairs(actions.outages(graph)) do
        local sum = 0
        for _, action in ipairs(outage.path) do
          sum = sum + actions.timeout(graph, action)
        end
        local expected = by_brute_force(actions, graph, outage.from, outage.to)
        assert.same({ expected, expected }, { outage.bound_ms, sum })
        checked = checked + 1
      end
    end
    assert.is_true(checked > 200)
  end)

  it("is the longest path to any action if the service does not come back, on random clusters", function()
    math.randomseed(15)
    local checked = 0
    for _ = 1, 25 do
      local plan = random_cluster():plan({ events = { { standby = "n1" }, { disable = "r2" }, { disable = "r5" } } })
      local actions = plan.profile:part("actions")
      local graph = actions.graph(plan)
      for _, outage in ipairs(actions.outages(graph)) do
        if not outage.to then
          local expected = 0
          for _, last in ipairs(graph.run) do
            expected = math.max(expected, by_brute_force(actions, graph, outage.from, last))
          end
          assert.equal(expected, outage.remaining_ms)
          checked = checked + 1
        end
      end
    end
    assert.is_true(checked > 50)
  end)
end)
