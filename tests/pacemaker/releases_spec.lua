local command = require("tests.support.command")
local files = require("tests.support.files")
local planning = require("tests.support.planning")
local roost = require("roost")

describe("a version", function()
  local path = files.write("cluster.lua", 'return { nodes = { "n1" }, resources = { "a" } }')

  it("picks its profile, vendor suffixes and all", function()
    for version, profile in pairs({
      ["2.0.1"] = "2.0.5",
      ["2.1.2-ada5c3b36e2"] = "2.1.4",
      ["2.1.5+20221208.a3f44794f-150500.6.5.8-2.1.5"] = "2.1.5",
      ["2.1.7-5.el9_4-0f7f88312"] = "2.1.7",
      ["2.1.8"] = "2.1.9",
      ["2.1.10"] = "2.1.9",
      ["3.0.1"] = "3.0.0",
      ["3"] = "3.0.0",
    }) do
      local result = command.run({ "scores", "--format", "json", "--release", version, path })
      assert.equal(profile, result.out:match('"release":"(.-)"'), version)
      assert.equal("", result.err, version)
    end
  end)

  it("comes from dc-version, and is otherwise the newest", function()
    assert.equal("2.1.6", roost.cluster({ release = "2.1.6-6fdc9deea29", nodes = { "n1" } }):plan().profile.name)
    assert.equal("3.0.0", roost.cluster({ nodes = { "n1" } }):plan().profile.name)
  end)

  it("outside all profiles gets the nearest, and one line that says so", function()
    for version, label in pairs({ ["1.1.23"] = "pcmk__native_allocate", ["3.1.0"] = "pcmk__primitive_assign" }) do
      local result = command.run({ "scores", "--release", version, path })
      assert.equal(label .. ": a allocation score on n1: 0\n", result.out)
      assert.matches("^[^\n]*no profile for Pacemaker " .. version .. "[^\n]*\n$", result.err)
    end
    assert.equal(2, command.run({ "scores", "--release", "newest", path }).status)
  end)
end)

describe("an old release", function()
  -- A loop through container 1 has the bundle placed again, when container 0 is on n1 already. So container 3 goes
  -- ahead of container 2, which finds n3 full.
  it("takes the containers on emptier nodes first when it places a bundle again, as the new ones do", function()
    for _, release in ipairs({ "2.0.5", "2.1.5" }) do
      local scores = planning({
        schema = "none",
        nodes = {
          { name = "n1", history = { { resource = "box-podman-0", "start" }, { resource = "box-podman-2", "start" } } },
          { name = "n2", history = { { resource = "box-podman-1", "start" } } },
          { name = "n3", history = { { resource = "box-podman-3", "start" } } },
        },
        resources = { { bundle = "box", replicas = 4 }, "web" },
        constraints = {
          { tag = "rsc_colocation", rsc = "box-podman-1", ["with-rsc"] = "web", score = 1 },
          { colocate = "web", with = "box", score = 1 },
        },
      }, release)
      assert.equal(-roost.INFINITY, scores["box-podman-2"].n3, release)
    end
  end)
end)

describe("roost scores", function()
  local path = files.write(
    "cluster.lua",
    'return { nodes = { "n1" }, resources = { { id = "db", promotable = true, promotion = { n1 = 5 } } } }'
  )

  it("prints lines in Pacemaker's order", function()
    assert.equal(
      "pcmk__clone_assign: db-clone allocation score on n1: 0\n"
        .. "pcmk__clone_assign: db:0 allocation score on n1: 5\n"
        .. "pcmk__primitive_assign: db:0 allocation score on n1: 5\n"
        .. "db:0 promotion score on n1: 5\n",
      command.run({ "scores", path }).out
    )
  end)

  it("gives the same as JSON", function()
    local out = command.run({ "scores", "--format", "json", path }).out
    assert.matches(
      '{"label":"pcmk__primitive_assign","resource":"db:0","scores":{"n1":5},"stage":"primitive"}',
      out,
      1,
      true
    )
    assert.matches('"promotions":[{"node":"n1","resource":"db:0","score":5}],"release":"3.0.0"', out, 1, true)
  end)
end)
