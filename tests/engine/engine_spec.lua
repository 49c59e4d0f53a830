local roost = require("roost")
local simple = require("roost.simple")
local support = require("tests.policy.support")

--- Two nodes with room for 4 each.
local function engine_with(resources, more, options)
  local description = more or {}
  description.nodes = description.nodes
    or { { name = "n1", capacity = { cpu = 4 } }, { name = "n2", capacity = { cpu = 4 } } }
  description.resources = resources
  local engine = roost.engine(options or { profile = "simple" })
  engine:load(description)
  return engine
end

local vm = support.vm

--- Plans, and gives the changes and what waits as short lines.
local function decide(engine, update)
  if update then
    engine:update(update)
  end
  engine:plan()
  local lines = {}
  for _, change in ipairs(engine:changes().changes) do
    table.insert(lines, ("%s %s %s>%s"):format(change.change, change.id, change.from or "", change.to or ""))
  end
  for _, waiting in ipairs(engine:changes().waiting) do
    table.insert(lines, "wait " .. waiting.id)
  end
  return lines
end

local function refusal(method, engine, ...)
  local succeeded, problem = pcall(method, engine, ...)
  assert.is_false(succeeded)
  return problem.kind .. ": " .. tostring(problem)
end

describe("a group's new list of members", function()
  it("keeps what is known of those that it names again", function()
    local engine = engine_with({ { group = "g", vm("a", 4, "n1") }, vm("z", 4, "n2") })
    local update = { resources = { { group = "g", members = { "a", "b" } }, vm("x", 4) } }
    assert.same({ "start b >n1", "wait x" }, decide(engine, update))
  end)

  it("does not take a new member to run where the group does", function()
    local engine = engine_with({ { group = "g", "a", running = "n2" } })
    assert.same({ "start b >n2" }, decide(engine, { resources = { { group = "g", { id = "a" }, "b" } } }))
  end)
end)

describe("an engine", function()
  it("takes updates under a profile file on simple, and not under one on Pacemaker", function()
    local path = require("tests.support.files").write("same.lua", "return function(base) return base end")
    local engine = engine_with({ vm("a", 3, "n1") }, nil, { profile = roost.profile(path, { base = simple }) })
    assert.same({ "start b >n2" }, decide(engine, { resources = { vm("b", 2) } }))
    engine = engine_with({ vm("a", 3, "n1") }, nil, { profile = roost.profile(path) })
    assert.matches("^usage: .*plans descriptions", refusal(engine.update, engine, {}))
  end)

  it("refuses a misspelt key that is null, and takes an update with a byte order mark", function()
    local engine = engine_with({ vm("a", 3, "n1") })
    local slip = '{"resources": [{"id": "a", "runing": null}]}'
    assert.matches('did you mean "running"', refusal(engine.update, engine, slip), 1, true)
    assert.same({ "start a >n1" }, decide(engine, "\u{FEFF}" .. slip:gsub("runing", "running")))
  end)

  it("gives its changes again after a host has used the list up", function()
    local engine = engine_with({ vm("a", 3) })
    engine:plan()
    table.remove(engine:changes().changes)
    assert.equal(1, #engine:changes().changes)
  end)

  it("names the lost node of what is not managed", function()
    local engine = engine_with({ { id = "a", managed = false, running = "n1" } })
    decide(engine, { nodes = { { name = "n1", state = "lost" } } })
    assert.equal("n1 is down, and it is not managed", engine:changes().changes[1].reason)
  end)

  it("starts what is added where there is room, and says why", function()
    local engine = engine_with({ vm("a", 3, "n1") })
    engine:update({ resources = { vm("b", 2), vm("c", 5) } })
    engine:plan()
    assert.same({
      changes = {
        { id = "b", change = "start", to = "n2", reason = "it is to run, and that is the best node with room" },
      },
      waiting = { { id = "c", reason = "no node that is open to it has room" } },
    }, engine:changes())
  end)

  it("has nothing more to do once a plan is committed", function()
    local engine = engine_with({ vm("a", 3) })
    assert.same({ "start a >n1" }, decide(engine))
    engine:commit()
    assert.same({}, decide(engine))
    assert.equal("n1", engine:state().resources[1].running)
  end)

  it("keeps no trace of what is discarded", function()
    local engine = engine_with({ vm("a", 3, "n1") })
    local before = engine:state()
    assert.same({ "move a n1>n2" }, decide(engine, { nodes = { { name = "n1", state = "lost" } } }))
    engine:discard()
    assert.same(before, engine:state())
    assert.same({}, decide(engine))
  end)

  it("starts again what has failed to start", function()
    local engine = engine_with({ vm("a", 1, "n1") })
    assert.same({ "start a >n1" }, decide(engine, '{"resources": [{"id": "a", "running": null}]}'))
  end)

  it("takes word of one member of a group", function()
    local engine = engine_with({ { group = "g", running = "n2", vm("a", 1), vm("b", 1) } })
    assert.same({ "start b >n2" }, decide(engine, { resources = { { id = "b", running = roost.null } } }))
    engine:commit()
    assert.same(
      { "start a >n1", "start b >n1" },
      decide(engine, { resources = { { id = "g", running = roost.null } } })
    )
  end)

  it("merges an entry key by key, and replaces a list whole", function()
    local engine = engine_with({ { id = "a", needs = { cpu = 1, disk = 2 }, running = { "n1", "n2" }, agent = "x" } })
    engine:update('{"resources": [{"id": "a", "needs": {"disk": null, "gpu": 0}, "running": ["n2"]}]}')
    assert.same(
      { id = "a", needs = { cpu = 1, gpu = 0 }, running = { "n2" }, agent = "x" },
      engine:state().resources[1]
    )
  end)

  it("remembers every copy of what is unmanaged, when another member of its group starts", function()
    local engine = engine_with({ { group = "g", { id = "a", managed = false, running = { "n1", "n2" } }, "b" } })
    assert.same({ "start b >n1" }, decide(engine))
    engine:commit()
    assert.same({ "n1", "n2" }, engine:state().resources[1].members[1].running)
  end)

  it("takes a key with a hyphen for the one with an underscore", function()
    local engine = engine_with({ { id = "a", target_role = "Stopped" } })
    assert.same({ "start a >n1" }, decide(engine, '{"resources": [{"id": "a", "target-role": null}]}'))
    assert.same({ "start a >n1" }, decide(engine, { defaults = { ["target-role"] = "Started" } }))
    assert.same({}, decide(engine, { defaults = { target_role = "Stopped" } }))
  end)

  it("does not take an instance of a clone for a new resource", function()
    local engine = engine_with({ { id = "web", instances = 1, running = "n1" } })
    local update = '{"resources": [{"id": "web:1", "running": null}]}'
    assert.matches('"web:1" is an instance: change "web"', refusal(engine.update, engine, update))
  end)

  it("frees room before it takes it", function()
    local engine = engine_with({ vm("low", 3, "n1"), vm("small", 1, "n2") })
    local update = { resources = { vm("high", 4, nil, 5) }, constraints = { { ban = "high", node = "n2" } } }
    assert.same({ "move low n1>n2", "start high >n1" }, decide(engine, update))
  end)

  it("stops what was put out, where two moves wait for each other", function()
    local engine = engine_with({ vm("high", 4, "n1", 5), vm("low", 4, "n2") })
    assert.same(
      { "stop low n2>", "move high n1>n2", "start low >n1" },
      decide(engine, { constraints = { { ban = "high", node = "n1" } } })
    )
  end)

  it("does not count what is meant to be stopped as waiting", function()
    local engine = engine_with({ vm("a", 1, "n1") })
    assert.same({ "stop a n1>" }, decide(engine, { resources = { { id = "a", target_role = "Stopped" } } }))
  end)

  it("scales a clone down to nothing, though a constraint names it", function()
    local engine = engine_with(
      { { id = "web", instances = 1, running = "n1" } },
      { constraints = { { ban = "web", node = "n2" } } }
    )
    assert.same({ "stop web:0 n1>" }, decide(engine, { resources = { { id = "web", instances = 0 } } }))
    engine:commit()
    assert.same({}, decide(engine))
  end)

  it("gives a state with every key that it was given, and a version", function()
    local given = {
      options = { cluster_name = "c" },
      defaults = { stickiness = 1 },
      nodes = { "n1", { name = "n2", rack = 7 } },
      resources = { { group = "g", members = { { id = "a", params = { port = 80 } }, "b" } } },
      clones = { { id = "web", meta = { owner = "me" } } },
      tags = { both = { "g", "web" } },
      constraints = { { ban = "both", node = "n1" } },
    }
    local engine = roost.engine({ profile = simple })
    engine:load(given)
    given.version = 1
    assert.same(given, engine:state())
    given.version = 2
    assert.matches("reads version 1 of descriptions, not 2", refusal(engine.load, engine, given))
  end)

  it("explains the last plan, also once it is committed", function()
    local engine = engine_with({ vm("a", 3, "n1") })
    decide(engine, { nodes = { { name = "n1", standby = true } } })
    engine:commit()
    assert.matches("n1 is in standby", engine:explain("a", "n1").answer[1])
    assert.matches('"change":"move"', engine:format("place", "json"))
  end)

  for message, update in pairs({
    ['unknown key "resource" %(did you mean "resources"'] = { resource = {} },
    ["resources: expected a list"] = { resources = { id = "b" } },
    ['resources%["b"%].needs.cpu: expected an integer'] = { resources = { vm("c", 1), vm("b", "many") } },
    ['running: unknown node "n3"'] = { resources = { vm("b", 1, "n3") } },
    ['running: unknown node "n1"'] = { remove = { nodes = { "n1" } } },
    ['ban: unknown resource "a"'] = { remove = { resources = { "a" } } },
    ['tags.t: it still names "z"'] = { remove = { resources = { "z" } } },
    ['remove.constraints: unknown constraint "x"'] = { remove = { constraints = { "x" } } },
    ['the id "a" is already in use'] = { resources = { { group = "g", "a" } } },
    ['does not take the key "promotable"'] = { resources = { { id = "b", promotable = true } } },
    ["larger than the limit of 16 MiB"] = (" "):rep(16 << 20) .. "{}",
    [":2: not valid JSON"] = '{"nodes":\n[}',
  }) do
    it("refuses a whole update, and goes on: " .. message, function()
      local more = { constraints = { { ban = "a", node = "n2" } }, tags = { t = { "z" } } }
      local engine = engine_with({ vm("a", 3, "n1"), vm("z", 1, "n1") }, more)
      engine:update({ resources = { vm("pending", 1) } })
      local before = engine:state()
      assert.matches("^input: update.*" .. message, refusal(engine.update, engine, update))
      assert.same(before, engine:state())
      assert.same({ "start pending >n2" }, decide(engine))
    end)
  end

  it("keeps its state when a policy fails", function()
    local is_broken = true
    local policy = {
      filter = function()
        assert(not is_broken, "broken")
      end,
    }
    local engine = engine_with({}, nil, { profile = simple, policies = { policy } })
    engine:update({ resources = { vm("a", 1) } })
    assert.matches("^script: .*broken", refusal(engine.plan, engine))
    assert.matches("there is no plan", refusal(engine.commit, engine))
    is_broken = false
    assert.same({ "start a >n1" }, decide(engine))
  end)

  it("commits no plan that an update has made stale", function()
    local engine = engine_with({ vm("a", 1) })
    decide(engine)
    engine:update({ nodes = { { name = "n1", state = "lost" } } })
    assert.matches("^usage: there is no plan", refusal(engine.commit, engine))
  end)

  it("takes no update under Pacemaker", function()
    local engine = engine_with({ "a" }, nil, {})
    assert.matches("^usage: an update needs a profile .* pacemaker does not", refusal(engine.update, engine, {}))
  end)

  it("plans a profile of one's own in full", function()
    local function last_node(plan)
      for _, primitive in ipairs(plan:primitives()) do
        plan:assign(primitive, plan.nodes[#plan.nodes], "it is the last")
      end
    end
    local profile = roost.profile({ steps = { { "model", roost.model }, { "place", last_node } } })
    local engine = engine_with({ vm("a", 0, "n2") }, nil, { profile = profile })
    assert.same({ "move a n2>n3" }, decide(engine, { nodes = { "n3" } }))
    assert.equal("it is the last", engine:changes().changes[1].reason)
  end)

  describe("with a kind of constraint of one's own", function()
    --- How many constraints of the kind are read for a decision that concerns none of them.
    local function readings(depends_on)
      local count = 0
      local kind = { keys = { off = "resources" }, depends_on = depends_on }
      function kind.check()
        count = count + 1
      end
      function kind.filter(plan, _, scores)
        scores:add(plan:node("n1"), -roost.INFINITY)
      end
      local options = { profile = simple:with({ constraints = { off = kind } }) }
      local engine = engine_with({ vm("a", 1, "n1") }, { constraints = { { off = "a" } } }, options)
      count = 0
      assert.same({ "move a n1>n2", "start b >n1" }, decide(engine, { resources = { vm("b", 1) } }))
      return count
    end

    it("plans in full, unless the kind says what it depends on", function()
      assert.same({ 1, 0 }, { readings(nil), readings("resources") })
    end)
  end)

  --- A fleet in which every machine is banned from one node, and each pair is kept apart.
  local function large_engine(size)
    local resources, constraints = {}, {}
    for i = 1, size do
      resources[i] = vm("vm" .. i, 0, "n" .. i % 2 + 1)
      constraints[i] = { ban = "vm" .. i, node = "n3" }
      if i % 2 == 0 then
        constraints[i] = { colocate = "vm" .. i, with = "vm" .. i - 1, score = "-INFINITY" }
      end
    end
    local engine = engine_with(resources, { nodes = { "n1", "n2", "n3" }, constraints = constraints })
    decide(engine)
    return engine
  end

  local function come_and_go(engine, id)
    decide(engine, { resources = { vm(id, 0) }, constraints = { { id = id, ban = id, node = "n1" } } })
    engine:commit()
    decide(engine, { resources = { vm("asked", 0) } })
    engine:discard()
    decide(engine, { remove = { resources = { id }, constraints = { id } } })
    engine:commit()
  end

  it("runs no more of its code for a decision in a larger fleet", function()
    local function calls(size)
      local engine, count = large_engine(size), 0
      come_and_go(engine, "first")
      debug.sethook(function()
        count = count + 1
      end, "c")
      come_and_go(engine, "second")
      debug.sethook()
      return count
    end
    assert.near(calls(10), calls(200), 50)
  end)

  it("does not grow with the number of decisions", function()
    local engine = large_engine(4)
    local function kibibytes_after(first, last)
      for i = first, last do
        come_and_go(engine, "new" .. i)
      end
      collectgarbage()
      collectgarbage()
      return collectgarbage("count")
    end
    local before = kibibytes_after(1, 50)
    assert(kibibytes_after(51, 350) - before < 64) -- one resource left behind each time would be 200
  end)
end)
