local clusters = require("tests.support.clusters")
local roost = require("roost")
local support = require("tests.policy.support")

local INFINITY, adding, refusing, layout = roost.INFINITY, support.adding, support.refusing, support.layout

for _, release in ipairs({ "2.0.5", "2.1.5", "3.0.0" }) do
  local function plan(description, ...)
    description.nodes = description.nodes or { "n1", "n2", "n3" }
    return roost.cluster(description):plan({ release = release, policies = { ... } })
  end

  describe("under " .. release .. ", a policy", function()
    it("moves a primitive by a score or by a refusal", function()
      local cluster = { resources = { "a" } }
      assert.same({ a = "n1" }, layout(plan(cluster)))
      assert.same({ a = "n3" }, layout(plan(cluster, adding("a", "n3", 5))))
      assert.same({ a = "n2" }, layout(plan(cluster, refusing("a", "n1"))))
    end)

    it("moves a whole group, whether it speaks of the group or of its last member", function()
      local cluster = { resources = { { group = "g", "a", "b", "c" } } }
      assert.same({ "n1" }, plan(cluster):nodes_of("g"))
      for _, id in ipairs({ "g", "c" }) do
        assert.same({ a = "n3", b = "n3", c = "n3" }, layout(plan(cluster, adding(id, "n3", 5))))
        assert.same({ a = "n2", b = "n2", c = "n2" }, layout(plan(cluster, refusing(id, "n1"))))
      end
    end)

    it("moves a primary off the nodes that are refused to what must run with it", function()
      local cluster = {
        resources = { { group = "g", "a", "b" }, { group = "h", "c", "d" }, "e" },
        constraints = { { colocate = "h", with = "g" }, { colocate = "e", with = "h" } },
      }
      assert.equal("n1", layout(plan(cluster)).e)
      assert.same(
        { a = "n3", b = "n3", c = "n3", d = "n3", e = "n3" },
        layout(plan(cluster, refusing("e", "n1", "n2")))
      )
    end)

    it("stops only the dependent to which it refuses every node", function()
      local cluster = { resources = { "a", "b" }, constraints = { { colocate = "b", with = "a" } } }
      assert.same({ a = "n1" }, layout(plan(cluster, refusing("b", "n1", "n2", "n3"))))
    end)

    it("brings an instance to where a clone's dependent may run", function()
      local cluster =
        { resources = { { id = "fs", instances = 2 }, "a" }, constraints = { { colocate = "a", with = "fs" } } }
      assert.same({ "n1", "n2" }, plan(cluster):nodes_of("fs"))
      assert.equal("n3", layout(plan(cluster, refusing("a", "n1", "n2"))).a)
    end)

    it("moves running instances, and a bundle's containers", function()
      local cluster = {
        resources = {
          { id = "web", instances = 2, running = { "n1", "n2" } },
          { bundle = "box", "inner", image = "x", replicas = 1, control_port = 3121 },
        },
      }
      assert.same({ "n1", "n2" }, plan(cluster):nodes_of("web"))
      assert.same({ "n2", "n3" }, plan(cluster, refusing("web-clone", "n1")):nodes_of("web"))
      assert.equal("n3", layout(plan(cluster))["box-podman-0"])
      local moved = layout(plan(cluster, adding("box", "n2", 50)))
      assert.same({ "n2", "box-0" }, { moved["box-podman-0"], moved["inner:0"] })
    end)

    describe("on promotion", function()
      local function database(more)
        return {
          resources = {
            { id = "db", promotable = true, running = { "n1", "n2", "n3" }, promotion = { n1 = 9, n2 = 5, n3 = 5 } },
            "ip",
          },
          constraints = more,
        }
      end

      it("scores and refuses, and leaves the instances running", function()
        assert.same({ "n1" }, support.promoted(plan(database())))
        assert.same({ "n3" }, support.promoted(plan(database(), adding("db-clone", "n3", 50, "Promoted"))))
        local refused = plan(database(), adding("db-clone", "n1", -INFINITY, "Promoted"))
        assert.same({ { "n2" }, { "n1", "n2", "n3" } }, { support.promoted(refused), refused:nodes_of("db") })
      end)

      it("breaks a tie", function()
        local last = {
          prefer = function(_, _, tied, role)
            return role == "Promoted" and tied:nodes()[tied:count()]
          end,
        }
        assert.same({ "n3" }, support.promoted(plan(database(), adding("db-clone", "n1", -50, "Promoted"), last)))
      end)

      it("is heard for what must run with the promoted instance", function()
        local cluster = database({ { colocate = "ip", with = "db", with_role = "Promoted" } })
        local result = plan(cluster, refusing("ip", "n1", "n2"))
        assert.same({ { "n3" }, "n3" }, { support.promoted(result), layout(result).ip })
      end)

      it("cannot promote where the agent has set no score", function()
        local cluster = database()
        cluster.resources[1].promotion.n3 = nil
        assert.same({ "n1" }, support.promoted(plan(cluster, adding("db-clone", "n3", INFINITY, "Promoted"))))
      end)
    end)

    it("cannot open a node that is banned, below 0, absent or in standby, whatever it does to its row", function()
      local cluster = {
        options = { symmetric_cluster = false },
        nodes = { "n1", "n2", "n3", { name = "n4", standby = true } },
        resources = { "a" },
        constraints = {
          { ban = "a", node = "n1" },
          { location = "a", node = "n2", score = -1 },
          { location = "a", node = "n4" },
        },
      }
      local forcing = {
        score = function(it, _, scores)
          for _, node in ipairs(it.nodes) do
            scores:put(node, INFINITY)
          end
        end,
        prefer = function()
          return "n1"
        end,
      }
      assert.same({}, layout(plan(cluster, forcing)))
      cluster.nodes[5], cluster.constraints[4] = "n5", { location = "a", node = "n5", score = 0 }
      assert.same({ a = "n5" }, layout(plan(cluster, forcing)))
    end)

    it("cannot outweigh a mandatory location or colocation", function()
      local cluster = {
        resources = { "a", "b", "c" },
        constraints = {
          { location = "a", node = "n3" },
          { colocate = "b", with = "a" },
          { colocate = "c", with = "a", score = "-INFINITY" },
        },
      }
      local policies = { adding("a", "n1", INFINITY), adding("b", "n1", INFINITY), adding("c", "n3", INFINITY) }
      assert.same({ a = "n3", b = "n3", c = "n1" }, layout(plan(cluster, table.unpack(policies))))
    end)

    it("stops nothing by a finite score", function()
      local dislike = {
        score = function(_, _, scores)
          scores:add_on(scores:nodes(), -600000)
        end,
      }
      assert.same({ a = "n1" }, layout(plan({ resources = { "a" } }, dislike, dislike)))
      local tight = {
        options = { placement_strategy = "utilization" },
        nodes = { { name = "n1", capacity = { cpu = 1 } }, { name = "n2", capacity = { cpu = 2 } } },
        resources = { { id = "a", needs = { cpu = 2 } } },
      }
      assert.same({ a = "n2" }, layout(plan(tight, adding("a", "n2", -50))))
    end)

    it("breaks a tie, and only a tie", function()
      local third = {
        prefer = function()
          return "n3"
        end,
      }
      assert.same({ a = "n3" }, layout(plan({ resources = { "a" } }, third)))
      assert.same({ a = "n1" }, layout(plan({ resources = { "a" } }, adding("a", "n3", -1), third)))
    end)

    it("can choose who is placed first", function()
      local cluster, order =
        { resources = { "a", "b" } }, {
          prepare = function()
            return { "b" }
          end,
        }
      assert.same({ a = "n1", b = "n2" }, layout(plan(cluster)))
      assert.same({ a = "n2", b = "n1" }, layout(plan(cluster, order)))
    end)

    it("is told of each final placement once, and of none that was taken back", function()
      local told, watcher = {}, adding("c", "n3", 50)
      function watcher.placed(_, resource, node)
        told[#told + 1] = resource.id .. " " .. node.name
      end
      local result = plan(
        { resources = { { clone = "c", { group = "g", "a", "b" }, instances = 2, running = { "n1", "n2" } } } },
        watcher
      )
      local final = {}
      for id, node in pairs(layout(result)) do
        final[#final + 1] = id .. " " .. node
      end
      table.sort(told)
      table.sort(final)
      assert.same(final, told)
      assert.equal(4, #told)
      assert.is_truthy(table.concat(told):find("n3"))
    end)
  end)
end

describe("the journal", function()
  it("has a policy's scores and refusals under its name, with the causes that it gave", function()
    local cluster = roost.cluster({ nodes = { "n1", "n2" }, resources = { "a" } })
    local plan = cluster:plan({ journal = true, policies = { refusing("a", "n1"), adding("a", "n2", 7) } })
    for node, score in pairs({ n1 = -INFINITY, n2 = 7 }) do
      local last = table.remove(plan.space:causes(plan:resource("a").row:mark(), node))
      assert.same(
        { score, "policy", "test", "a reason" },
        { last.score, last.cause.kind, last.cause.policy, last.cause.cause }
      )
    end
  end)
end)

describe("on random clusters", function()
  local SCORES = { 0, 5, -70, 600000, -600000, INFINITY, -INFINITY }

  local function dump(cluster, options)
    local lines = {}
    for i, primitive in ipairs(cluster:plan(options):primitives()) do
      lines[i] = primitive.row:format(primitive.id .. " ", " ", "\n") .. (primitive.node and primitive.node.name or "")
    end
    return table.concat(lines, "\n")
  end

  local wild = {
    score = function(plan, resource, scores)
      for i, node in ipairs(plan.nodes) do
        scores:put(node, SCORES[(i + #resource.id) % #SCORES + 1])
        scores:add(node, SCORES[(3 * i + resource.id:byte(-1)) % #SCORES + 1] // 3)
      end
    end,
  }
  local function nothing() end

  it("a silent policy changes no score, and the journal none of a policy's", function()
    for seed = 1, 40 do
      local cluster = clusters.random(seed)
      assert.equal(
        dump(cluster, {}),
        dump(cluster, { policies = { { filter = nothing, score = nothing, prefer = nothing } } })
      )
      assert.equal(dump(cluster, { policies = { wild } }), dump(cluster, { policies = { wild }, journal = true }))
    end
  end)
end)
