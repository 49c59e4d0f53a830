local roost = require("roost")

local function plan_of(resources, constraints, release, schema, options)
  local text = [[<cib validate-with="%s" have-quorum="1"><configuration>
    <crm_config><cluster_property_set id="o"><nvpair name="stonith-enabled" value="false"/>%s
    </cluster_property_set></crm_config><nodes><node id="1" uname="n1"/></nodes>
    <resources>%s</resources>
    <constraints>%s</constraints></configuration></cib>]]
  text = text:format(schema or "pacemaker-3.5", options or "", resources, constraints or "")
  return roost.parse(text, "test.xml"):plan({ release = release })
end

--- The plan after the cluster has started, and after any further event.
local function once_started(plan, event)
  return plan.cluster:plan({ events = { "then", event } })
end

local function primitive(id, inside)
  return ('<primitive id="%s" class="ocf" provider="test" type="Dummy">%s</primitive>'):format(id, inside or "")
end

local function meta(name, value, attributes)
  return ('<meta_attributes %s><nvpair name="%s" value="%s"/></meta_attributes>'):format(attributes or "", name, value)
end

local function colocation(dependent, primary)
  return ('<rsc_colocation id="c" rsc="%s" with-rsc="%s" score="1"/>'):format(dependent, primary)
end

local function refusal(...)
  local planned, failure = pcall(plan_of, ...)
  assert.is_false(planned)
  assert.equal("input", failure.kind)
  return tostring(failure)
end

describe("name/value sets", function()
  it("are led by the highest score, and among equals by the last", function()
    local function priority(first)
      return plan_of(primitive("a", meta("priority", 1, first) .. meta("priority", 2))):resource("a").priority
    end
    assert.same({ 2, 1 }, { priority(""), priority('score="1"') })
  end)

  it("can be shared by id-ref, but not into a clone from 2.1.8", function()
    local resources = primitive("a", meta("priority", 7, 'id="m"'))
      .. ('<clone id="c">%s</clone>'):format(primitive("b", '<meta_attributes id-ref="m"/>'))
    assert.equal(7, plan_of(resources, nil, "2.1.7"):resource("b:0").priority)
    assert.equal(0, plan_of(resources, nil, "2.1.9"):resource("b:0").priority)
  end)

  it("can take a pair's value under another name, in 3.0 even into a clone", function()
    local resources = primitive("a", '<meta_attributes><nvpair id="p" name="x" value="7"/></meta_attributes>')
      .. ('<clone id="c">%s</clone>'):format(
        primitive("b", '<meta_attributes><nvpair id-ref="p" name="priority"/></meta_attributes>')
      )
    assert.equal(7, plan_of(resources, nil, "3.0.0"):resource("b:0").priority)
  end)

  it("are inherited from a template and a parent", function()
    local resources = ('<template id="t" class="lsb" type="x">%s</template>'):format(meta("priority", 3))
      .. ('<group id="g">%s<primitive id="a" template="t"/></group>'):format(meta("resource-stickiness", 4))
    local plan = plan_of(resources)
    assert.same({ 3, 4 }, { plan:resource("a").priority, once_started(plan):scores_of("a").n1 })
  end)
end)

describe("a duration", function()
  it("is read as Pacemaker reads it, lost day and all", function()
    -- on-fail applies only to a failure whose interval is exactly that of the monitor.
    local function is_read_as(text, milliseconds)
      local monitor = ('<operations><op id="m" name="monitor" interval="%s" on-fail="stop"/></operations>'):format(text)
      local failure = { op_inject = ("a_monitor_%d@n1=7"):format(milliseconds) }
      local is_taken, plan = pcall(once_started, plan_of(primitive("a", monitor)), failure)
      return is_taken and plan:node_of("a") == nil
    end
    local expected = {
      ["90"] = 90000,
      ["2 min"] = 120000,
      ["1.9h"] = 3600000,
      PT1M30S = 90000,
      P10S = 10000,
      P2D = 86400000,
    }
    for text, milliseconds in pairs(expected) do
      assert.same({ true, false }, { is_read_as(text, milliseconds), is_read_as(text, milliseconds + 1) }, text)
    end
    assert.same({ false, false }, { is_read_as("1d", 86400000), is_read_as("1d", 1000) })
  end)
end)

describe("an old schema", function()
  it("has its default stickiness moved from the cluster options", function()
    local option = '<nvpair name="default-resource-stickiness" value="9"/>'
    assert.equal(9, once_started(plan_of(primitive("a"), nil, nil, "pacemaker-1.2", option)):scores_of("a").n1)
    assert.equal(0, once_started(plan_of(primitive("a"), nil, nil, "pacemaker-3.0", option)):scores_of("a").n1)
  end)

  it("loses its upstart resources and their constraints in 3.0", function()
    local resources = primitive("a") .. '<primitive id="old" class="upstart" type="x"/>'
    local plan = plan_of(resources, colocation("a", "old"), "3.0.0")
    assert.same({ 1, 0 }, { #plan.resources, #plan.warnings })
    assert.equal(2, #plan_of(resources, nil, "2.1.9").resources)
  end)

  it("is the only place where 3.0 reads a master element", function()
    local master = ('<master id="m">%s</master>'):format(primitive("a"))
    assert.equal("Unpromoted", plan_of(master, nil, "3.0.0"):outcome().resources[1].role)
    assert.matches("m is ignored", tostring(plan_of(master, nil, "3.0.0", "none").warnings[1]))
  end)

  it("is the only place where 3.0 reads a ping node, which it bans", function()
    local function scores(schema)
      local cluster =
        roost.cluster({ schema = schema, nodes = { "n1", { name = "n2", type = "ping" }, "n3" }, resources = { "a" } })
      return cluster:plan({ release = "3.0.0" }):scores_of("a")
    end
    assert.same({ { n1 = 0, n2 = -roost.INFINITY, n3 = 0 }, { n1 = 0 } }, { scores("pacemaker-3.5"), scores("none") })
  end)

  it("is the only place where 3.0 reads a location's second rule", function()
    local location = '<rsc_location id="l" rsc="a"><rule score="1"/><rule score="20"/></rsc_location>'
    assert.equal(21, plan_of(primitive("a"), location, "3.0.0"):scores_of("a").n1)
    assert.equal(1, plan_of(primitive("a"), location, "3.0.0", "none"):scores_of("a").n1)
  end)

  it("is the only place where 3.0 understands a bundle's masters", function()
    local bundle = ('<bundle id="b"><podman image="i" masters="1"/><network control-port="1"/>%s</bundle>'):format(
      primitive("a")
    )
    assert.equal("b-master", plan_of(bundle, nil, "3.0.0"):resource("a").id)
    assert.equal("b-clone", plan_of(bundle, nil, "3.0.0", "none"):resource("a").id)
  end)
end)

describe("a constraint on an unknown resource", function()
  it("is a warning with its line and the nearest name", function()
    local plan = plan_of(primitive("web"), colocation("web", "wbe"))
    assert.equal(
      'test.xml:5: constraint c is ignored: unknown resource "wbe" (did you mean "web"?)',
      tostring(plan.warnings[1])
    )
    assert.same({ "n1" }, plan:nodes_of("web"))
  end)
end)

describe("a cloned primitive that avoids a tag", function()
  it("makes its clone avoid itself too", function()
    local cluster = roost.cluster({
      nodes = { { name = "n1", score = 500 } },
      resources = { "a", { id = "b", instances = 1, running = "n1" } },
      tags = { t = { "a" } },
      constraints = { { tag = "rsc_colocation", rsc = "b", ["with-rsc"] = "t", score = -1 } },
    })
    assert.equal(499, cluster:plan({ release = "2.0.5" }):scores_of("b-clone").n1)
  end)
end)

describe("input past a limit", function()
  it("is refused when it asks for too many instances", function()
    local clone = ('<clone id="c">%s%s</clone>'):format(meta("clone-max", 2000000000), primitive("a"))
    assert.equal("test.xml:4: c: past the limit of 100000 resources and instances", refusal(clone))
  end)

  it("is refused when a rule or a tag contains itself", function()
    local rule = '<rsc_location id="l" rsc="a"><rule id="r" score="1"><rule id-ref="r"/></rule></rsc_location>'
    assert.matches("past the limit of 200 nested rules", refusal(primitive("a"), rule), 1, true)
    local tag = '<rsc_colocation id="c" score="1"><resource_set id="s"><resource_ref id="t"/></resource_set>'
      .. '</rsc_colocation></constraints><tags><tag id="t"><obj_ref id="t"/></tag></tags><constraints>'
    assert.matches("past the limit of 200 nested tags", refusal(primitive("a"), tag), 1, true)
  end)

  it("is refused when a pattern would be huge", function()
    local location = '<rsc_location id="l" rsc-pattern="((a{99}){99}){99}" node="n1" score="1"/>'
    assert.matches("in an rsc-pattern", refusal(primitive("a"), location), 1, true)
    assert.matches("back-references", refusal(primitive("a"), (location:gsub("%(%(.*}", "(a*)*\\1"))), 1, true)
  end)

  local function linked(count, links_of)
    local resources, constraints = {}, {}
    for i = 1, count do
      resources[i], constraints[i] = primitive("r" .. i), links_of(i)
    end
    return table.concat(resources), table.concat(constraints)
  end

  it("is refused when a chain of colocations is too long", function()
    local message = refusal(linked(5100, function(i)
      return i > 1 and colocation("r" .. i, "r" .. i - 1) or ""
    end))
    assert.matches("past the limit of 5000 colocations in one chain", message, 1, true)
  end)

  it("is refused when the routes through the colocations multiply", function()
    local message = refusal(linked(60, function(i)
      return i > 2 and colocation("r" .. i, "r" .. i - 1) .. colocation("r" .. i, "r" .. i - 2) or ""
    end))
    assert.matches("steps along routes through the colocations", message, 1, true)
  end)
end)
