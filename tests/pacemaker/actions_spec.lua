-- The graph of actions, on clusters small enough to work out by hand.
local roost = require("roost")

local FENCE = { id = "fence", agent = "stonith:fence_xvm", running = "n1" }
local NO_PARAMETERS = "f2317cad3d54cec5d7d7aa7d0bf35cf8"

local function graph_of(description, options)
  description.nodes = description.nodes or { "n1", "n2" }
  description.options = description.options or { enable_startup_probes = false }
  local plan = roost.cluster(description):plan()
  local actions = plan.profile:part("actions")
  return actions.graph(plan, options), actions
end

local function summary_of(description, options)
  local graph, actions = graph_of(description, options)
  local lines = {}
  for line in actions.summary(graph):gmatch("%* ([^\n]*)") do
    table.insert(lines, (line:gsub(" +", " ")))
  end
  return lines
end

local function document_of(description)
  local graph, actions = graph_of(description)
  return actions.document(graph)
end

local function words_for(action)
  return ("%s %s %s"):format(action.task, action.resource or action.operation or "-", action.node)
end

-- What happens, in order, without the recurring operations.
local function run_of(description)
  local run = {}
  for _, action in ipairs(document_of(description).actions) do
    if not action.interval_ms then
      table.insert(run, words_for(action))
    end
  end
  return run
end

local function find(graph, id, task)
  for _, action in ipairs(graph.actions) do
    if action.resource and action.resource.id == id and action.task == task then
      return action
    end
  end
end

-- web has the given parameters now, and its start was recorded with these attributes.
local function changed(params, recorded)
  return {
    nodes = { { name = "n1", history = { { resource = "web", { "start", xml = recorded } } } } },
    resources = { { id = "web", params = params }, { id = "mail", running = "n1" } },
    constraints = { { order = "web", before = "mail" } },
  }
end

describe("the actions", function()
  it("are none in a cluster at rest", function()
    assert.same({}, document_of({ resources = { { id = "web", running = "n1", monitor = "10s" } } }).actions)
  end)

  it("stop a group from its end, and start it from its beginning", function()
    local run = run_of({
      resources = { { group = "site", "ip", "web", running = "n1" } },
      constraints = { { ban = "site", node = "n1" } },
    })
    assert.same({ "stop web n1", "stop ip n1", "start ip n2", "start web n2" }, run)
  end)

  it("probe every node that does not know a resource before they start it", function()
    assert.same({ "monitor web n1", "monitor web n2", "start web n1" }, run_of({ options = {}, resources = { "web" } }))
  end)

  it("migrate what may migrate", function()
    local run = run_of({
      resources = { { id = "vm", allow_migrate = true, running = "n1" } },
      constraints = { { ban = "vm", node = "n1" } },
    })
    assert.same({ "migrate_to vm n1", "migrate_from vm n2", "stop vm n1" }, run)
  end)

  it("leave what has migrated on its new node, even if the start that stands for that waits for ever", function()
    local cluster = roost.cluster({
      nodes = { { name = "n1", transient = { ["#node-unfenced"] = 1 } }, "n2" },
      options = { enable_startup_probes = false },
      resources = {
        { id = "vm", allow_migrate = true, running = "n1" },
        { id = "web", running = "n2" },
        { id = "fence", agent = "stonith:fence_scsi", provides = "unfencing", running = "n2" },
      },
      constraints = { -- a loop: the start of vm, the stop of web, the unfencing of n2
        { ban = "vm", node = "n1" },
        { order = "vm", before = "web", then_action = "stop", kind = "Optional", symmetrical = false },
      },
    })
    local plan = cluster:plan()
    local result = plan:outcome()
    local vm = result.fates[plan.by_id.vm]
    assert.same({ 1, "migrate", "n2" }, { #result.stalls, vm.change, vm.node.name })
    assert.equal("n2", cluster:plan({ events = { "then" } }).by_id.vm.active[1].name)
  end)

  it("fence a lost node in place of the stops there, and before the starts elsewhere", function()
    local run = run_of({
      nodes = { "n1", { name = "n2", state = "lost" } },
      resources = { FENCE, { id = "web", running = "n2" } },
    })
    assert.same({ "stonith reboot n2", "start web n1" }, run)
  end)

  it("unfence a node before anything starts there", function()
    local run = run_of({
      nodes = { "n1" },
      resources = { { id = "fence", agent = "stonith:fence_scsi", provides = "unfencing" }, "web" },
    })
    assert.same({ "stonith on n1", "start fence n1", "start web n1" }, run)
  end)

  it("demote one instance before they promote another", function()
    local run = run_of({
      resources = { { id = "db", promotable = true, running = "n2", promoted = "n1", promotion = { n1 = 1, n2 = 9 } } },
    })
    assert.same({ "demote db:0 n1", "promote db:1 n2" }, run)
  end)

  it("tell a running instance before and after another starts, and the new one only after", function()
    local run = run_of({ resources = { { id = "web", notify = true, running = "n1" } } })
    assert.same({ "notify web:0 n1", "start web:1 n2", "notify web:0 n1", "notify web:1 n2" }, run)
  end)

  it("connect to a remote node before they start anything there", function()
    local run = run_of({
      nodes = { "n1" },
      resources = { "web", { remote = "far" } },
      constraints = { { location = "web", node = "far" } },
    })
    assert.same({ "start far n1", "start web far" }, run)
  end)

  it("stop a resource before its node shuts down", function()
    local run = run_of({
      nodes = { { name = "n1", transient = { shutdown = 1 } } },
      resources = { { id = "web", running = "n1" } },
    })
    assert.same({ "stop web n1", "do_shutdown - n1" }, run)
  end)

  it("have the timeout of their operation, or the default", function()
    local web = { id = "web", running = "n1", operations = { { "stop", interval = 0, timeout = "90s" } } }
    local actions = document_of({ resources = { web }, constraints = { { ban = "web", node = "n1" } } }).actions
    assert.same({ 90000, 20000 }, { actions[1].timeout_ms, actions[2].timeout_ms })
  end)

  it("do not happen in a loop, though the summary lists them", function()
    local loop = {
      nodes = { "n1" },
      resources = { "a", "b" },
      constraints = { { order = "a", before = "b" }, { order = "b", before = "a" } },
    }
    local document = document_of(loop)
    assert.same({ "Start a ( n1 )", "Start b ( n1 )" }, summary_of(loop))
    assert.same({}, document.actions)
    assert.same(
      { "start a n1", "start b n1" },
      { words_for(document.stalled[1]), words_for(document.stalled[1].waits_for) }
    )
  end)

  it("follow a chain of 10,000 orderings", function()
    local resources, constraints = { "r1" }, {}
    for i = 2, 10001 do
      resources[i] = { id = "r" .. i, running = "n1" }
      constraints[i - 1] = { order = "r" .. i - 1, before = "r" .. i }
    end
    local graph = graph_of({ nodes = { "n1" }, resources = resources, constraints = constraints })
    assert.is_true(find(graph, "r10001", "stop").happens)
  end)
end)

describe("a changed parameter", function()
  it("restarts its resource, and what is ordered after that", function()
    assert.same(
      { "Restart web ( n1 ) due to resource definition change", "Restart mail ( n1 ) due to required web start" },
      summary_of(changed({ port = 80 }, { ["op-digest"] = NO_PARAMETERS }))
    )
  end)

  it("only reloads a resource whose agent can take it so", function()
    local recorded =
      { ["op-digest"] = NO_PARAMETERS, ["op-force-restart"] = " ip ", ["op-restart-digest"] = NO_PARAMETERS }
    assert.same({ "Reload web ( n1 )" }, summary_of(changed({ port = 80 }, recorded)))
  end)

  it("is named at the end of the chain of causes", function()
    local cause = find(graph_of(changed({ port = 80 }, { ["op-digest"] = NO_PARAMETERS })), "mail", "start").required_by
    assert.equal("order-web-mail", cause.edge.origin.element.id)
    assert.same({ kind = "parameters-changed", detail = { "port" } }, cause.other.required_by)
  end)

  it("restarts nothing if its value is masked, but is reported if no digest can clear it", function()
    local document = document_of(changed({ passwd = "****" }, { ["op-digest"] = ("0"):rep(32) }))
    assert.same({}, document.actions)
    assert.same({ "web" }, document.unverified)
  end)

  it("restarts its resource even if it is masked, where the digest shows that it is new", function()
    local document = document_of(changed({ passwd = "****" }, { ["op-digest"] = NO_PARAMETERS }))
    assert.equal("the parameter passwd of web changed", document.restarts[1].reason)
  end)

  it("restarts its resource even if it is private, which crm_simulate does not see", function()
    local recorded =
      { ["op-digest"] = NO_PARAMETERS, ["op-secure-params"] = " passwd ", ["op-secure-digest"] = NO_PARAMETERS }
    assert.equal(2, #summary_of(changed({ passwd = "new" }, recorded)))
    assert.same({}, summary_of(changed({ passwd = "new" }, recorded), { as_simulated = true }))
  end)

  it("clears a failure whose record only says that the resource was not running", function()
    local record =
      { "monitor", result = "not running", id = "web_last_failure_0", xml = { ["op-digest"] = NO_PARAMETERS } }
    local run = run_of({
      nodes = { { name = "n1", history = { { resource = "web", record } } } },
      resources = { { id = "web", params = { port = 80 }, target_role = "Stopped" } },
    })
    assert.same({ "clear_failcount web n1" }, run)
  end)
end)

describe("a failure record whose parameters have changed", function()
  it("lifts the ban of migration-threshold, even if it says only that the resource was not running", function()
    local function node_with(params)
      local record =
        { "monitor", result = "not running", id = "web_last_failure_0", xml = { ["op-digest"] = NO_PARAMETERS } }
      local web = { id = "web", params = params, migration_threshold = 1, fail_count = { n1 = 1 } }
      local nodes = { { name = "n1", history = { { resource = "web", record } } } }
      return roost.cluster({ nodes = nodes, resources = { web } }):plan():nodes_of("web")[1]
    end
    assert.is_nil(node_with({}))
    assert.equal("n1", node_with({ port = 80 }))
  end)
end)

describe("an action that cannot run", function()
  it("holds up what is ordered after it, and what must run with that", function()
    local lines = summary_of({
      nodes = { "n1" },
      resources = { { id = "disk", target_role = "Stopped" }, "db", "web" },
      constraints = { { order = "disk", before = "db" }, { colocate = "web", with = "db" } },
    })
    assert.same({
      "Start db ( n1 ) due to unrunnable disk start (blocked)",
      "Start web ( n1 ) due to colocation with db (blocked)",
    }, lines)
  end)

  it("has its root cause", function()
    local graph = graph_of({ quorum = false, resources = { "web" } })
    assert.same({ kind = "no-quorum", detail = "stop" }, find(graph, "web", "start").unrunnable_by)
  end)
end)

describe("an instance that has no partner", function()
  -- n1 and n2 have four resources each until d leaves n2. Then b, which has lost n3, waits for a on the lighter one.
  it("takes its load off its node", function()
    local graph, actions = graph_of({
      nodes = { "n1", "n2", "n3" },
      resources = {
        { clone = "a-clone", "a" },
        { clone = "b-clone", "b", interleave = true },
        { clone = "c-clone", "c" },
        { clone = "d-clone", "d", interleave = true },
        "web",
      },
      constraints = {
        { location = "a-clone", node = "n3", score = "-INFINITY" },
        { location = "c-clone", node = "n2", score = "-INFINITY" },
        { location = "web", node = "n2", score = 100 },
        { order = "a-clone", before = "b-clone" },
        { order = "c-clone", before = "d-clone" },
      },
    })
    assert.matches('"a:%d_start_0 n2" %-> "b:%d_start_0 n3"', actions.dot(graph))
  end)
end)

describe("a bundle's node", function()
  local function held_addresses(nodes)
    local graph = graph_of({
      nodes = nodes,
      options = {},
      resources = { { bundle = "b", "app", image = "app", replicas = 2, ip_range_start = "192.0.2.1" } },
    })
    local waiting = {}
    for _, edge in ipairs(find(graph, "b-podman-0", "monitor").outputs) do
      if edge.after.resource.id:find("-ip-", 1, true) then
        table.insert(waiting, edge.after.resource.id)
      end
    end
    return waiting
  end

  it("holds up no address", function()
    assert.same({}, held_addresses({ "n1" }))
  end)

  it("holds up the addresses up to its own, to probe them, if it is listed among the nodes", function()
    assert.same({ "b-ip-192.0.2.1" }, held_addresses({ "n1", { name = "b-0", attributes = { rack = "a" } } }))
  end)
end)
