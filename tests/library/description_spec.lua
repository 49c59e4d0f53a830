local command = require("tests.support.command")
local files = require("tests.support.files")
local roost = require("roost")
local simple = require("roost.simple")
local support = require("tests.policy.support")

local function message_of(run, ...)
  local succeeded, problem = pcall(run, ...)
  assert.is_false(succeeded)
  return tostring(problem)
end

describe("a description", function()
  it("is read, planned and explained with Pacemaker's scripts out of reach", function()
    local script = files.write(
      "alone.lua",
      [[
      for _, room in ipairs({ "pacemaker", "cib", "text" }) do
        local function is_in_room(name)
          return (name .. "."):find("^roost%." .. room .. "%.")
        end
        for name in pairs(package.loaded) do
          if is_in_room(name) then
            package.loaded[name] = nil
          end
        end
        table.insert(package.searchers, 1, function(name)
          if is_in_room(name) then
            error("out of reach", 0)
          end
        end)
      end
      package.loaded.roost = nil
      local roost = require("roost")
      local text = 'return { nodes = { "n1", "n2" }, resources = { { id = "job", running = "n1" } } }'
      local cluster = roost.parse("-- a farm\n" .. text)
      local events = { { node_fail = "n1" }, "then", { node_up = "n1" } }
      local plan = cluster:plan({ profile = require("roost.simple"), events = events })
      print(plan:outcome().resources[1].node.name)
      local down = cluster:plan({ profile = plan.profile, journal = true, events = { { node_fail = "n1" } } })
      print(require("roost.explain").answer(down:outcome(), down:resource("job"), down:node("n1"))[1])
      print(select(2, pcall(cluster.plan, cluster)))
      ]]
    )
    assert.equal("n2\njob moves from n1 to n2: n1 is lost.\nout of reach\n", command.output({ "run", script }))
  end)

  it("has no tree", function()
    local cluster = roost.cluster({ nodes = { "n1" } })
    assert.is_nil(cluster.root)
    assert.is_nil(cluster:plan({ profile = simple }).cluster.root)
    assert.equal("n1", cluster.description.nodes[1].name)
  end)

  it("becomes a CIB once, however often Pacemaker plans it", function()
    local cluster = roost.cluster({ nodes = { "n1" } })
    local root = cluster:plan().cluster.root
    assert.equal("cib", root.tag)
    assert.equal(root, cluster:plan({ release = "2.1.4" }).cluster.root)
  end)

  it("has its common keys checked when it is read", function()
    local text = 'return { nodes = { "n1" }, resources = { { id = "a", running = "n9" } } }'
    assert.matches('^site.lua: resources%[1%].running: unknown node "n9"', message_of(roost.parse, text, "site.lua"))
  end)

  it("has its other keys checked by the profile", function()
    local cluster = roost.parse('return { resources = { { id = "a", agnt = "systemd:a" } } }', "site.lua")
    assert.matches('^site.lua: resources%[1%]: unknown key "agnt"', message_of(cluster.plan, cluster))
    assert.matches('does not take the key "agnt"', message_of(cluster.plan, cluster, { profile = simple }))
  end)
end)

describe("roost.model", function()
  local function model(description)
    return roost.cluster(description):plan({ profile = roost.profile({ steps = { { "read", roost.model } } }) })
  end

  it("fills the nodes, and takes no room", function()
    local plan = model({
      nodes = { { name = "n1", rack = "a", capacity = { cpu = 4 } }, { name = "n2", standby = true } },
      resources = { { id = "a", needs = { cpu = 3 }, running = "n1" } },
    })
    assert.equal("a", plan:node("n1").attributes.rack)
    assert.same({ true, false }, { plan.usable:has("n1"), plan.usable:has("n2") })
    assert.same({ cpu = 4 }, plan.capacity:left("n1"))
  end)

  it("hands settings down, and applies none", function()
    local plan = model({
      nodes = { "n1", "n2" },
      defaults = { stickiness = 5 },
      resources = { { group = "g", "a", priority = 2, running = "n2" } },
    })
    local member = plan:resource("a")
    assert.same({ 2, "5", "n2" }, { member.priority, member.meta["resource-stickiness"], member.active[1].name })
    assert.same({ n1 = 0, n2 = 0 }, plan:scores_of("a"))
    assert.is_nil(member.node)
  end)

  it("numbers instances in the order of the nodes, whatever their role", function()
    local db = { id = "db", promotable = true, running = "n3", promoted = "n2" }
    local by_id = model({ nodes = { "n1", "n2", "n3" }, resources = { db } }).by_id
    assert.same({ "n2", "n3" }, { by_id["db:0"].active[1].name, by_id["db:1"].active[1].name })
    assert.same({}, by_id["db:2"].active)
  end)
end)

describe("the simple profile's events", function()
  local function layout(...)
    local cluster = roost.cluster({ nodes = { "n1", "n2" }, resources = { { id = "a", running = "n1" } } })
    return support.layout(cluster:plan({ profile = simple, events = { ... } }))
  end

  it("move a resource off a node that is lost, drained or banned", function()
    assert.same({ a = "n1" }, layout())
    for _, event in ipairs({ { node_fail = "n1" }, { node_down = "n1" }, { standby = "n1" }, { ban = "a" } }) do
      assert.same({ a = "n2" }, layout(event))
    end
  end)

  it("let the cluster react at then", function()
    assert.same({ a = "n2" }, layout({ move = "a", node = "n2" }, "then", { clear = "a" }))
  end)

  it("refuse an unknown node", function()
    assert.matches('unknown node "n9"', message_of(layout, { standby = "n9" }))
  end)
end)

describe("the simple profile, given a CIB,", function()
  local CIB = [[
<cib><configuration>
  <nodes><node id="1" uname="n1"/><node id="2" uname="n2"/><node id="3" uname="n3"/></nodes>
  <resources><clone id="c"><primitive id="a"/></clone><primitive id="b"/></resources>
  <constraints>
    <rsc_location id="l" rsc="b" node="n2" score="5"/>
  </constraints>
</configuration><status>
  <node_state uname="n2" crmd="1700000000"><lrm><lrm_resources>
    <lrm_resource id="a"><lrm_rsc_op id="x" operation="start" rc-code="0"/></lrm_resource>
  </lrm_resources></lrm></node_state>
  <node_state uname="n1" crmd="online"/>
  <node_state uname="n3" crmd="offline"/>
</status></cib>]]

  it("reads its nodes, its locations and what runs", function()
    local plan = roost.parse(CIB):plan({ profile = simple })
    assert.same({ ["a:0"] = "n2", ["a:1"] = "n1", b = "n2" }, support.layout(plan))
  end)

  it("gives the line of what it refuses", function()
    local cluster = roost.parse((CIB:gsub("</constraints>", '<rsc_order id="o" first="c" then="b"/>%0')))
    assert.matches("^input:6: .* the constraint o,", message_of(cluster.plan, cluster, { profile = simple }))
  end)

  it("takes events", function()
    local plan = roost.parse(CIB):plan({ profile = simple, events = { { node_down = "n2" } } })
    assert.same({ ["a:0"] = "n1", b = "n1" }, support.layout(plan))
  end)
end)
