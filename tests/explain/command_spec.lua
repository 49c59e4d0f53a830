local command = require("tests.support.command")
local files = require("tests.support.files")

local SITE = [[
return {
  defaults = { stickiness = 50 },
  nodes = { "n1", "n2", { name = "n3", standby = true } },
  resources = { { group = "site", "ip", "web", running = "n1" }, { id = "off", target_role = "Stopped" } },
  constraints = { { ban = "web", node = "n3", id = "it's-odd" }, { location = "site", node = "n2", score = 30 } },
}]]

local function explain(resource, ...)
  return command.run({ "explain", "--release", "2.1.5", resource, files.write("site.lua", SITE), ... })
end

describe("roost explain", function()
  it("prints the answer, the causes by nodes, and the least preference", function()
    assert.equal(
      [[
site stays on n1, not on n2:
  n1 leads n2 by 70 (100 against 30);
  it sticks to n1 (+100: resource-stickiness=50 in rsc_defaults, for each of ip and web);
  against that, it prefers n2 (+30: location location-site-n2).

Scores of ip                    n1   n2           n3
  location location-site-n2      .  +30            .
  resource-stickiness          +50    .            .
  from web (group site)        +50    .    -INFINITY
    location it's-odd            .    .  (-INFINITY)
    resource-stickiness      (+50)    .            .
  score                        100   30    -INFINITY

( ) the making of the score that the line above was taken from; not added again

To put site on n2 (checked by planning again):
  give site a preference of at least 71 for n2
      pcs constraint location site rule constraint-id=prefer-site-on-n2 score=71 '#uname' eq n2
      crm configure location prefer-site-on-n2 site 71: n2
]],
      explain("site", "--node", "n2").out
    )
  end)

  it("combines changes that need each other, and pushes them as one", function()
    local out = explain("site", "--node", "n3").out
    local changes =
      "  take n3 out of standby\n  and remove constraint it's-odd\n  and give site a preference of at least 101"
    assert.matches(changes, out, 1, true)
    assert.equal(1, select(2, out:gsub("cib%-push", "")))
  end)

  it("prints only the answer with --brief", function()
    assert.equal("off is stopped: it is disabled (target-role=Stopped on off).\n", explain("off", "--brief").out)
  end)

  it("suggests nothing for what is where it is wanted", function()
    assert.not_matches("pcs", explain("site", "--node", "n1").out)
  end)

  it("says of a dependent's score that it is weighted, and that promotion counts it again", function()
    local path = files.write(
      "pair.lua",
      [[return {
        nodes = { "n1", "n2" },
        resources = {
          { id = "db", promotable = true, promoted = "n1", running = "n2", promotion = { n1 = 9, n2 = 5 } },
          { id = "ip", stickiness = 1000, running = "n1" },
        },
        constraints = { { id = "c", colocate = "ip", with = "db", with_role = "Promoted", score = 2000 } },
      }]]
    )
    local text = command.output({ "explain", "--release", "2.0.5", "db-clone", path })
    assert.matches("from ip %(colocation c%), weighted 2000/1000000 +%+2 ", text)
    assert.matches("from ip %(colocation c%), weighted 2000/1000000, counted again +%+2 ", text)
  end)

  it("explains the cluster after events", function()
    assert.matches("^site moves from n1 to n2: n1 is in standby", explain("site", "--standby", "n1").out)
  end)

  it("gives the same as JSON", function()
    local out = explain("off", "--format", "json").out
    assert.matches('"answer":["off is stopped: it is disabled (target-role=Stopped on off)."]', out, 1, true)
    assert.matches('"pcs":"pcs resource meta off target-role=Started"', out, 1, true)
    assert.matches('"scores":{"n1":-1000000,"n2":-1000000,"n3":-1000000}', out, 1, true)
  end)

  it("refuses an unknown resource or node, with the nearest name", function()
    local resource, node = explain("sight"), explain("site", "--node", "n22")
    assert.same({ 2, 2 }, { resource.status, node.status })
    assert.matches('did you mean "site"', resource.err, 1, true)
    assert.matches('did you mean "n2"', node.err, 1, true)
  end)
end)
