-- Steps and kinds of constraint of one's own, under the oldest and the newest Pacemaker and under simple.
local command = require("tests.support.command")
local explain = require("roost.explain")
local files = require("tests.support.files")
local roost = require("roost")

local function cluster_with(resource, constraints)
  return roost.cluster({
    options = { placement_strategy = "utilization" },
    nodes = {
      { name = "n1", capacity = { cpu = 4 } },
      { name = "n2", capacity = { cpu = 4 } },
      { name = "n3", capacity = { cpu = 4 } },
    },
    resources = { { id = "log", running = "n2", stickiness = 1 }, resource },
    constraints = constraints,
  })
end

--- Each member fits on any node, and the two on none.
local SHOP = { group = "shop", { id = "db", needs = { cpu = 3 } }, { id = "web", needs = { cpu = 3 } } }

local function split(plan, _, collective)
  for _, part in ipairs(collective.children) do
    plan:place(part)
  end
end

local function all_on(name)
  return function(plan, _, collective)
    for _, primitive in ipairs(plan:primitives(collective)) do
      plan:assign(primitive, name, "the boss said so")
    end
  end
end

--- Where each of some primitives really runs.
local function homes(plan, ...)
  local names = {}
  for i, id in ipairs({ ... }) do
    local node = plan:outcome().fates[plan:resource(id)].node
    names[i] = node and node.name or "-"
  end
  return table.concat(names, " ")
end

local alone = { keys = { alone = "resources" } }

function alone.filter(plan, resource, scores, _, constraint)
  for _, other in ipairs(constraint.alone) do
    if other ~= resource and other.node then
      scores:restrict(plan.space:set(), "one is enough")
    end
  end
end

for _, base in ipairs({ roost.release("2.0.5"), roost.release(), roost.profile("simple") }) do
  local function plan_with(step, run, cluster)
    return cluster:plan({ profile = base:replace(step, run), journal = true })
  end

  describe("the step group, under " .. base.name .. ",", function()
    it("is told the needs of all the members", function()
      local needs
      plan_with("group", function(_, _, group)
        needs = group.needs
      end, cluster_with(SHOP))
      assert.same({ cpu = 6 }, needs)
    end)

    it("can place the members apart", function()
      assert.equal("-", homes(cluster_with(SHOP):plan({ profile = base }), "web"))
      assert.same(2, #plan_with("group", split, cluster_with(SHOP)):nodes_of("shop"))
    end)

    it("cannot take a member to a node that the group is banned from", function()
      local plan = plan_with("group", split, cluster_with(SHOP, { { ban = "shop", node = "n2" } }))
      assert.same({ "n1", "n3" }, plan:nodes_of("shop"))
    end)

    it("leaves each member bound by the group's colocations", function()
      local constraints = { { colocate = "shop", with = "log", score = "-INFINITY" } }
      assert.same({ "n1", "n3" }, plan_with("group", split, cluster_with(SHOP, constraints)):nodes_of("shop"))
    end)

    it("can try the original first", function()
      local plan = plan_with("group", function(plan, original, group)
        original(plan, group)
        split(plan, original, group)
      end, cluster_with(SHOP))
      assert.same(2, #plan:nodes_of("shop"))
    end)

    it("has its cause told by explain", function()
      local plan = plan_with("group", all_on("n3"), cluster_with({ group = "pair", "ip", "app" }))
      assert.equal("n3 n3", homes(plan, "ip", "app"))
      assert.matches("the boss said so", explain.reason(plan:outcome(), "app"))
    end)

    it("fails with its file, line and name if it overfills a node", function()
      local ok, problem = pcall(plan_with, "group", all_on("n3"), cluster_with(SHOP))
      assert.is_false(ok)
      assert.equal("script", problem.kind)
      assert.matches('steps_spec.lua:%d+: in the step "group": web cannot be assigned to n3', tostring(problem))
    end)
  end)

  describe("the step clone, under " .. base.name .. ",", function()
    it("can put two instances on one node", function()
      local plan = plan_with("clone", all_on("n2"), cluster_with({ id = "cache", instances = 2, per_node = 2 }))
      assert.equal("n2 n2", homes(plan, "cache:0", "cache:1"))
    end)
  end)

  describe("a kind of constraint, under " .. base.name .. ",", function()
    local profile = base:with({ constraints = { alone = alone } })
    local cluster = roost.cluster({
      nodes = { "n1", "n2" },
      resources = { "new", { id = "old", running = "n2", stickiness = 1 } },
      constraints = { { id = "licence", alone = { "new", "old" } } },
    })

    it("is asked first about what runs, and is named by explain", function()
      local plan = cluster:plan({ profile = profile, journal = true })
      assert.equal("- n2", homes(plan, "new", "old"))
      assert.matches("licence: one is enough", explain.reason(plan:outcome(), "new"))
    end)

    it("keeps the share of what is drained from something new", function()
      local plan = cluster:plan({ profile = profile, events = { { standby = "n2" } } })
      assert.equal("- n1", homes(plan, "new", "old"))
    end)

    it("keeps the share of what may stay from something that is drained", function()
      local both = roost.cluster({
        nodes = { { name = "n1", standby = true }, "n2" },
        resources = { { id = "drained", running = "n1" }, { id = "old", running = "n2" } },
        constraints = { { id = "licence", alone = { "drained", "old" } } },
      })
      assert.equal("- n2", homes(both:plan({ profile = profile }), "drained", "old"))
    end)

    it("may have a key called tag", function()
      local told
      local kind = { keys = { billed = "resources", tag = "string" } }
      function kind.filter(_, _, _, _, constraint)
        told = constraint.tag
      end
      local billed = roost.cluster({
        nodes = { "n1" },
        resources = { "vm" },
        constraints = { { billed = "vm", tag = "gold" } },
      })
      billed:plan({ profile = base:with({ constraints = { billed = kind } }) })
      assert.equal("gold", told)
    end)

    it("is refused if what it depends on is misspelt", function()
      local kind = { keys = { billed = "resources" }, depends_on = "resource" }
      local _, problem = pcall(base.with, base, { constraints = { billed = kind } })
      assert.matches('can only be "resources"', problem.message)
    end)

    it("still holds after events", function()
      local plan = cluster:plan({ profile = profile, events = { { standby = "n1" }, "then", { unstandby = "n1" } } })
      assert.equal("- n2", homes(plan, "new", "old"))
    end)

    it("is removed by the event without", function()
      assert.equal(
        "n1 n2",
        homes(cluster:plan({ profile = profile, events = { { without = "licence" } } }), "new", "old")
      )
    end)

    it("is bad input to a profile that lacks it", function()
      assert.equal("input", select(2, pcall(cluster.plan, cluster, { profile = base })).kind)
    end)
  end)
end

describe("under Pacemaker, explain", function()
  it("suggests removing a constraint of a user's kind", function()
    local rules = files.write(
      "never.lua",
      [[local never = { keys = { never = "resources" } }
      function never.filter(plan, _, scores) scores:ban(plan.usable, "not now") end
      return function(base) return base:with({ constraints = { never = never } }) end]]
    )
    local cluster = files.write(
      "held.lua",
      'return { nodes = { "n1" }, resources = { "web" }, constraints = { { id = "hold", never = "web" } } }'
    )
    local answer = command.output({ "explain", "web", "--profile", rules, cluster })
    assert.matches("planning again%):\n  remove constraint hold\n$", answer)
  end)
end)

describe("a label", function()
  for _, name in ipairs({ "class", "description", "id", "provider", "template", "type" }) do
    for _, profile in ipairs({ roost.release("2.0.5"), roost.release(), roost.profile("simple") }) do
      it(("may be called %s, under %s"):format(name, profile.name), function()
        local plan = roost
          .cluster({
            nodes = { "n1" },
            resources = {
              "bare",
              { id = "own", meta = { [name] = "x" } },
              { group = "g", "heir", meta = { [name] = "y" } },
            },
          })
          :plan({ profile = profile })
        assert.is_nil(plan:resource("bare").meta[name])
        assert.same({ "x", "y" }, { plan:resource("own").meta[name], plan:resource("heir").meta[name] })
      end)
    end
  end

  it("does not hide the agent's attribute of that name from a rule of Pacemaker's", function()
    local rule = [[<rsc_location id="by-type" rsc="web"><rule id="r" score="7">
      <expression id="e" attribute="runs" operation="eq" value="type" value-source="meta"/></rule></rsc_location>]]
    local cib = ([[<cib validate-with="pacemaker-3.9"><configuration><crm_config/><nodes>%s</nodes><resources>
      <primitive id="web" class="lsb" type="httpd">
        <meta_attributes id="m"><nvpair id="m-type" name="type" value="shop"/></meta_attributes>
      </primitive></resources><constraints>%s</constraints></configuration><status/></cib>]]):format(
      [[<node id="1" uname="n1">
        <instance_attributes id="a"><nvpair id="a-runs" name="runs" value="httpd"/></instance_attributes></node>]],
      rule
    )
    local row
    local profile = roost.release():replace("place", function(plan)
      row = plan:scores_of("web")
    end)
    local plan = roost.parse(cib):plan({ profile = profile })
    assert.same({ "shop", 7 }, { plan:resource("web").meta.type, row.n1 })
  end)
end)

describe("under Pacemaker, a step", function()
  it("that places a promotable clone still has an instance promoted", function()
    local cluster = roost.cluster({
      nodes = { { name = "n1", ["master-db"] = 5 }, "n2" },
      resources = { { id = "db", instances = 2, promotable = true, running = { "n1", "n2" }, stickiness = 1 } },
    })
    local roles = {}
    for _, fate in ipairs(cluster:plan({ profile = roost.release():replace("clone", split) }):outcome().resources) do
      roles[fate.node.name] = fate.role
    end
    assert.same({ n1 = "Promoted", n2 = "Unpromoted" }, roles)
  end)

  it("cannot start what is to be stopped", function()
    local cluster = cluster_with({ group = "pair", "ip", { id = "app", target_role = "Stopped" } })
    assert.equal("n3 -", homes(cluster:plan({ profile = roost.release():replace("group", all_on("n3")) }), "ip", "app"))
  end)
end)
