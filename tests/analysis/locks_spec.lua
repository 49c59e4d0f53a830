-- What a shutdown lock holds is down, but is meant to come back. An edit that keeps it from that is no pass.
local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local tree = require("roost.tree")

local POWER = { id = "power", agent = "stonith:fence_ipmilan", running = "n1", probed = true }
local DB = { id = "db", probed = true }
local DISABLED = tree.with(DB, { target_role = "Stopped" })

--- A node that holds a lock for db.
local function holder(name, more)
  local history = { resource = "db", agent = "ocf:pacemaker:Dummy", "start", "stop", xml = { ["shutdown-lock"] = 1 } }
  return tree.with(more, { name = name, history = { history } })
end

---@param case { node: table, resources?: table[], constraints?: table[] }
---@param db? table
---@param constraint? table
local function site(case, db, constraint)
  local resources = { POWER, table.unpack(case.resources or {}) }
  local constraints = { table.unpack(db and case.constraints or {}) }
  table.insert(resources, db)
  table.insert(constraints, constraint)
  return clusters.file({
    nodes = { "n1", "n2", case.node },
    options = { shutdown_lock = true },
    defaults = { stickiness = 100 },
    resources = resources,
    constraints = constraints,
  })
end

local FOLLOWER = {
  node = holder("n3", { state = "offline" }),
  resources = { { id = "data", promotable = true, promoted = "n1", running = "n2", promotion = { n1 = 9, n2 = 5 } } },
  constraints = { { colocate = "db", with = "data", with_role = "Promoted" } },
  occasion = "n3 is back and the shutdown locks are lifted",
}

local CASES = {
  ["on a node that is down"] = { node = holder("n3", { state = "offline" }), occasion = "n3 is back" },
  ["on a node that is still shutting down"] = {
    node = holder("n3", { transient = { shutdown = 1 } }),
    occasion = "n3 has shut down and n3 is back",
  },
  ["on a remote node whose connection is disabled"] = {
    node = holder("r1", {}),
    resources = { { remote = "r1", target_role = "Stopped" } },
    occasion = "r1 is back",
  },
  ["on a remote node that has asked to shut down"] = {
    node = holder("r1", { transient = { shutdown = 1 } }),
    resources = { { remote = "r1" } },
    occasion = "r1 is back",
  },
  ["on a guest whose machine is disabled"] = {
    node = holder("g1", {}),
    resources = { { id = "vm", guest = "g1", target_role = "Stopped" } },
    occasion = "g1 is back",
  },
  ["of what follows a promoted instance"] = FOLLOWER,
}

for name, case in pairs(CASES) do
  describe("a shutdown lock " .. name, function()
    it("lets no edit pass that disables or removes what it holds", function()
      for _, changed in ipairs({ site(case, DISABLED), site(case) }) do
        local answer = command.json({ "review", site(case, DB), changed })
        assert.same({ false, 1 }, { answer.passes, #answer.troubles })
        assert.same({ "stopped", "db" }, { answer.troubles[1].kind, answer.troubles[1].id })
        assert.equal(case.occasion, command.json({ "diff", site(case, DB), changed }).condition)
      end
    end)

    it("is followed until what it holds would run", function()
      local answer = command.json({ "review", site(case, DB), site(case, DB, { ban = "db", rule = "#uname ne x" }) })
      assert.same({ "blocked", "once " .. case.occasion }, { answer.troubles[1].kind, answer.troubles[1].when })
    end)

    it("lets a harmless edit pass", function()
      local running, changed = site(case, DB), site(case, tree.with(DB, { stickiness = 200 }))
      assert.is_true(command.json({ "review", running, changed }).passes)
      assert.is_true(command.json({ "diff", running, changed }).passes)
      assert.is_true(command.json({ "review", site(case, DISABLED), site(case) }).passes)
    end)
  end)
end

describe("a shutdown lock", function()
  it("is not given up even where its resource is not seen to start again", function()
    local pinned = { ban = "db", rule = "#uname ne n3" }
    local running, changed = site(FOLLOWER, DB, pinned), site(FOLLOWER, DISABLED, pinned)
    assert.is_false(command.json({ "review", running, changed }).passes)
    local answer = command.json({ "diff", running, changed })
    assert.same({ false, "to" }, { answer.passes, answer.weakenings[1].side })
  end)

  it("does not hide that the edit keeps a remote node down", function()
    local case = CASES["on a remote node that has asked to shut down"]
    local disabled = tree.with(case, { resources = { { remote = "r1", target_role = "Stopped" } } })
    assert.is_false(command.json({ "review", site(case, DB), site(disabled, DB) }).passes)
  end)

  it("is not said to wait for a node that is up", function()
    assert.matches("waits for n3", command.run({ "place", site(FOLLOWER, DB) }).out)
    local out = command.run({ "place", "--node-up", "n3", site(FOLLOWER, DB) }).out
    assert.matches("may start only on n3", out)
    assert.not_matches("waits for", out)
  end)
end)
