local roost = require("roost")

local function cluster(properties)
  return roost.parse("node n1\nprimitive web Dummy\nproperty " .. properties)
end

describe("fencing-enabled", function()
  it("counts in a cluster of 3.0.2, and in one that names no version", function()
    assert.same({ "n1" }, cluster("dc-version=3.0.2-1 fencing-enabled=false"):plan():nodes_of("web"))
    assert.same({ "n1" }, cluster("fencing-enabled=false"):plan():nodes_of("web"))
  end)

  it("means nothing to an older release, whoever wrote the file", function()
    assert.same({}, cluster("dc-version=3.0.1 fencing-enabled=false"):plan():nodes_of("web"))
    assert.same({}, cluster("dc-version=3.0.2 fencing-enabled=false"):plan({ release = "3.0.0" }):nodes_of("web"))
  end)

  it("cannot be undone by an event that sets the old name", function()
    local events = { { option = "stonith-enabled", value = "true" } }
    local _, problem = pcall(function()
      cluster("fencing-enabled=false"):plan({ events = events })
    end)
    assert.matches("sets fencing-enabled, which overrides", tostring(problem), 1, true)
  end)
end)

describe("default-resource-stickiness in an old schema", function()
  local function stickiness(defaults)
    local text = [[<cib validate-with="pacemaker-1.2" have-quorum="1"><configuration><crm_config>
      <cluster_property_set id="o"><nvpair id="s" name="default-resource-stickiness" value="100"/>
      </cluster_property_set>
      </crm_config><nodes/><resources><primitive id="web" class="lsb" type="web"/></resources><constraints/>%s
      </configuration></cib>]]
    return roost.parse(text:format(defaults)):plan():resource("web").meta["resource-stickiness"]
  end

  it("is lost beside a section of defaults that has no set", function()
    assert.equal("100", stickiness(""))
    assert.is_nil(stickiness("<rsc_defaults/>"))
  end)
end)
