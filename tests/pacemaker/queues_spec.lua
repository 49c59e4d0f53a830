-- Outages under the limits on how many actions run at once. An operation without a timeout has 20 s.
local roost = require("roost")

local function graph_of(description, limits)
  description.nodes = { "n1", "n2", "n3" }
  description.options = { enable_startup_probes = false }
  description.properties = limits
  local plan = roost.cluster(description):plan({ events = { { standby = "n1" } } })
  local actions = plan.profile:part("actions")
  return actions.graph(plan), actions
end

local function first_outage(resources, limits)
  local graph, actions = graph_of({ resources = resources }, limits)
  return actions.document(graph).outages[1]
end

local function on_n1(...)
  local resources = {}
  for i, id in ipairs({ ... }) do
    resources[i] = { id = id, running = "n1" }
  end
  return resources
end

describe("the bound of an outage under a limit", function()
  it("adds the other actions, divided by batch-limit", function()
    local outage = first_outage(on_n1("a", "b", "c"), { ["batch-limit"] = "2" })
    assert.equal(40000 + 80000 // 2, outage.bound_ms)
    assert.same({ { limit = "batch-limit", value = 2, others_ms = 80000, wait_ms = 40000 } }, outage.queues)
  end)

  it("adds nothing if the orderings keep the actions within the limit", function()
    local outage = first_outage({ { group = "site", "a", "b", "c", running = "n1" } }, { ["batch-limit"] = "1" })
    assert.equal(40000, outage.bound_ms)
    assert.is_nil(outage.queues)
  end)

  it("adds only the actions of a crowded node under node-action-limit", function()
    assert.equal(40000 + 60000 // 2, first_outage(on_n1("a", "b", "c"), { ["node-action-limit"] = "2" }).bound_ms)
  end)

  it("adds migrations only to what waits for one", function()
    local function bound(constraints)
      local resources = on_n1("web", "vm1", "vm2")
      resources[2].allow_migrate, resources[3].allow_migrate = true, true
      local graph, actions = graph_of(
        { resources = resources, constraints = constraints },
        { ["migration-limit"] = "1" }
      )
      return actions.outages(graph)[1].queue_ms
    end
    assert.is_nil(bound({}))
    assert.is_true(bound({ { order = "vm1", before = "web", kind = "Optional" } }) >= 40000)
  end)

  -- Runs a graph as a cluster might: ready actions begin in any order, and some are quicker than their timeout.
  local function run_at_random(graph, actions, batch, per_node)
    local begins, ends, now, left = {}, {}, 0, #graph.run
    local function may_begin(action)
      local all, here = 0, 0
      for _, wait in ipairs(action.waits) do
        if (ends[wait.first] or math.huge) > now then
          return false
        end
      end
      for other, time in pairs(ends) do
        if time > now then
          all = all + 1
          here = here + (other.node == action.node and 1 or 0)
        end
      end
      return not begins[action] and (action.pseudo or (all < batch and here < per_node))
    end
    while left > 0 do
      local ready = {}
      for _, action in ipairs(graph.run) do
        if may_begin(action) then
          table.insert(ready, action)
        end
      end
      if ready[1] then
        local action = ready[math.random(#ready)]
        begins[action], left = now, left - 1
        ends[action] = now + actions.timeout(graph, action) // ({ 1, 1, 1, 10 })[math.random(4)]
      else
        local soonest = math.huge
        for _, time in pairs(ends) do
          soonest = time > now and math.min(soonest, time) or soonest
        end
        now = soonest
      end
    end
    return begins, ends
  end

  it("holds in random runs of random clusters", function()
    math.randomseed(5)
    local beyond_path = 0
    for _ = 1, 40 do
      local resources, constraints = on_n1("r1", "r2", "r3", "r4", "r5", "r6"), {}
      for i, resource in ipairs(resources) do
        resource.operations = { { "start", interval = 0, timeout = math.random(90) .. "s" } }
        if i > 1 and math.random(2) == 1 then
          table.insert(constraints, { order = "r" .. math.random(i - 1), before = resource.id })
        end
      end
      local batch, per_node = math.random(6), math.random(3)
      local limits = { ["batch-limit"] = tostring(batch), ["node-action-limit"] = tostring(per_node) }
      local graph, actions = graph_of({ resources = resources, constraints = constraints }, limits)
      local begins, ends = run_at_random(graph, actions, batch, per_node)
      for _, outage in ipairs(actions.outages(graph)) do
        local down = ends[outage.to] - begins[outage.from]
        assert.is_true(down <= outage.bound_ms)
        if down > outage.bound_ms - (outage.queue_ms or 0) then
          beyond_path = beyond_path + 1
        end
      end
    end
    assert.is_true(beyond_path > 20)
  end)
end)
