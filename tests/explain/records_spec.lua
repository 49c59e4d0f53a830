-- An explanation tells what the scheduler did, also where another reading of the configuration would be plausible.
local Cib = require("tests.support.cib")
local explain = require("roost.explain")
local roost = require("roost")
local xml = require("tests.support.xml")

local function answer(cluster, id, release)
  local result = cluster:plan({ journal = true, release = release or "2.1.5" }):outcome()
  return table.concat(explain.answer(result, id), "\n")
end

local function says(text, phrase)
  assert(text:find(phrase, 1, true), ("%s\nin: %s"):format(phrase, text))
end

-- One node, and the primitive `a` with an empty history there.
local function one_primitive()
  local cib = Cib.new()
  cib:option("stonith-enabled", false)
  cib:node("n1")
  local primitive = Cib.primitive(cib.resources, "a")
  return cib, cib:history("n1", primitive), primitive
end

local function parsed(cib)
  return roost.parse(xml.encode(cib.root))
end

describe("a resource that is recovered in place", function()
  it("is said to have failed, though the history has the failure only as the last operation", function()
    local cib, history = one_primitive()
    cib:record("n1", history, { "start", result = 1 }).id = "a_last_0"
    local text = answer(parsed(cib), "a")
    says(text, 'it has failed on n1 (a_last_0: a_start_0 returned "error")')
    says(text, "but has no fail count there that could move it")
  end)

  it("is said to have failed, though it is an instance of a clone that runs everywhere", function()
    local resources = { { clone = "c", { id = "a", running = "n2", failed = "n1" } } }
    local cluster = roost.cluster({ nodes = { "n1", "n2" }, resources = resources })
    says(answer(cluster, "a:0") .. answer(cluster, "a:1"), "it has failed on n1 (a_last_failure_0")
  end)

  it("is not said to be below a threshold that it has reached, when new parameters clear its count", function()
    local cib, history, primitive = one_primitive()
    cib:record("n1", history, { "start", result = 1 })
    cib:fail_count("n1", "a", "start_0", 1000000)
    cib:set(primitive, "instance_attributes", "state", "new")
    says(answer(parsed(cib), "a"), "its parameters have changed since, which clears the count (fail-count-a#start_0=")
  end)
end)

describe("a failure that has expired", function()
  it("is named if its count would have been a ban", function()
    local cib, history, primitive = one_primitive()
    cib:meta(primitive, "failure-timeout", 60)
    cib:fail_count("n1", "a", "start_0", 1000000)
    says(answer(parsed(cib), "a"), "it has failed on n1, but that has expired")
    cib:record("n1", history, { "start", result = 1 })
    says(answer(parsed(cib), "a"), "it has failed on n1, but that has expired")
  end)
end)

describe("the on-fail that is cited", function()
  it("is the default where the setting is not allowed for a stop", function()
    local cib, history, primitive = one_primitive()
    Cib.add(Cib.add(primitive, "operations"), "op", { id = "halt", name = "stop", interval = 0, ["on-fail"] = "stop" })
    cib:record("n1", history, { "stop", result = 1 })
    says(answer(parsed(cib), "a"), "on-fail=block by default, stonith-enabled=false")
  end)

  it("is that of the promoted role's monitor for a demotion that has none", function()
    local cib, history, primitive = one_primitive()
    local monitor = { id = "watch", name = "monitor", interval = 10, role = "Promoted", ["on-fail"] = "stop" }
    Cib.add(Cib.add(primitive, "operations"), "op", monitor)
    cib:record("n1", history, { "demote", result = 1 })
    says(answer(parsed(cib), "a"), "on-fail=stop in watch")
  end)
end)

describe("the colocations that are cited", function()
  it("are those that carried a score, and not a shorter chain without influence", function()
    local cluster = roost.cluster({
      nodes = { "n1", "n2" },
      resources = { "a", "b", "c", { id = "d", running = "n2" }, "e" },
      constraints = {
        { colocate = "e", with = "d", id = "e-d" },
        { tag = "rsc_colocation", id = "idle", rsc = "d", ["with-rsc"] = "a", score = "1", influence = "false" },
        { colocate = "d", with = "c", id = "d-c" },
        { colocate = "c", with = "b", id = "c-b" },
        { colocate = "b", with = "a", id = "b-a" },
        { location = "e", node = "n2", score = 100 },
      },
    })
    says(answer(cluster, "a"), "(colocation e-d, colocation d-c, colocation c-b and colocation b-a)")
  end)

  it("are all those by which others must fit on the same node", function()
    local cluster = roost.cluster({
      options = { placement_strategy = "utilization" },
      nodes = { { name = "n1", capacity = { cpu = 2 } }, { name = "n2", capacity = { cpu = 3 } } },
      resources = {
        { id = "a", needs = { cpu = 1 }, running = "n1" },
        { id = "b", needs = { cpu = 1 } },
        { id = "c", needs = { cpu = 1 } },
      },
      constraints = { { colocate = "b", with = "a", id = "b-a" }, { colocate = "c", with = "b", id = "c-b" } },
    })
    says(answer(cluster, "a"), "cpu=3 together with what must run with it (colocation b-a and colocation c-b)")
  end)
end)
