-- Profile files, formats and altered scripts, through the command and the sandbox.
local command = require("tests.support.command")
local files = require("tests.support.files")
local roost = require("roost")

local FLEET = files.write("fleet.lua", 'return { nodes = { "n1", "n2" }, resources = { "web" } }')

--- A profile file whose function has this body, which begins on line 2.
local function profile_file(body)
  return files.write("mine.lua", "return function(base, extra)\n" .. body .. "\nend")
end

--- The same, for the body of the step "place".
local function place_step(body)
  return profile_file('return base:replace("place", function(plan, original) ' .. body .. " end)")
end

local LIST = profile_file([[
  return base:with({ formats = { list = { place = function(answer, write)
    table.insert(answer.resources, { id = extra or "end", nodes = {} })
    for _, entry in ipairs(answer.resources) do write(entry.id, "=", #entry.nodes, " ") end
  end } } })]])

describe("a profile file", function()
  it("keeps the CIB's own release, unless one is asked for", function()
    local old = roost.cluster({ release = "2.0.5", nodes = { "n1" } })
    assert.equal("2.0.5", old:plan({ profile = roost.profile(LIST) }).profile.name)
    assert.equal("2.1.5", old:plan({ profile = roost.profile(LIST), release = "2.1.5" }).profile.name)
  end)

  it("gets the one before it as its base", function()
    local rename = profile_file('return base:with({ name = base.name .. "+" })')
    local answer = command.json({ "scores", "--profile=simple", "--profile", rename, "--prof", rename, FLEET })
    assert.equal("simple++", answer.release)
  end)

  it("remembers nothing from one plan to the next", function()
    local profile = roost.profile(profile_file([[
      local count = 0
      return base:replace("place", function(plan) count = count + 1 plan:warn("run " .. count) end)]]))
    local cluster = roost.read(FLEET)
    cluster:plan({ profile = profile })
    assert.equal("run 1", cluster:plan({ profile = profile }).warnings[1].message)
  end)

  it("fails with status 4, its line and its step", function()
    local result = command.run({ "place", "--profile", place_step('error("no luck")'), FLEET })
    assert.equal(4, result.status)
    assert.matches('mine.lua:2: in the step "place": no luck\n$', result.err)
  end)

  it("is not blamed for a policy that fails under it", function()
    local policy = files.write("bad.lua", 'return { score = function() error("bad luck") end }')
    local result = command.run({ "place", "--profile", place_step("original(plan)"), "--policy", policy, FLEET })
    assert.matches("^roost: [^:]*bad.lua:1: policy bad", result.err)
  end)

  it("must return a profile", function()
    local result = command.run({ "place", "--profile", profile_file(""), FLEET })
    assert.equal(4, result.status)
    assert.matches("must return a profile, not nothing", result.err)
  end)

  it("is never replaced by the output", function()
    assert.equal(2, command.run({ "place", "--profile", LIST, "-o", LIST, FLEET }).status)
  end)
end)

describe("a sandboxed step", function()
  local function failure(body)
    local result = command.run({ "place", "--profile", place_step(body), FLEET })
    assert.equal(4, result.status)
    return result.err
  end

  it("may write to a row", function()
    local step = place_step('plan:resource("web").row:ban(plan.space:set({ "n1" }), "mine") original(plan)')
    assert.same({ "n2" }, command.json({ "place", "--profile", step, FLEET }).resources[1].nodes)
  end)

  it("may ask whether something fits on a node", function()
    local profile = roost.profile(place_step('plan:warn(tostring(plan.capacity:fits(plan:node("n1"), {})))'))
    assert.equal("true", roost.read(FLEET):plan({ profile = profile }).warnings[1].message)
  end)

  it("may write to nothing else", function()
    assert.matches("read%-only", failure('plan:resource("web").node = plan.nodes[1]'))
    assert.matches("cannot be called", failure("plan.usable:remove(plan.nodes[1])"))
    assert.matches("cannot be called", failure("plan.capacity:take(plan.nodes[1], {})"))
  end)

  it("finds no agent's parameter in all that it can reach", function()
    local secret = files.write(
      "secret.lua",
      'return { nodes = { "n1" }, resources = { { group = "g", { id = "db", params = { password = "hunter2" } } } } }'
    )
    local search = place_step([[
      original(plan)
      local found, seen = { plan, base }, {}
      local function add(value)
        assert(value ~= "hunter2", "found")
        if type(value) == "table" and not seen[value] then
          seen[value] = true
          table.insert(found, value)
        end
      end
      add(plan.cluster)
      for _, object in ipairs(found) do
        if pcall(next, object) then -- a row or a set has no fields
          for key, item in pairs(object) do add(key) add(item) end
        end
      end]])
    assert.equal(0, command.run({ "place", "--profile", search, secret }).status)
    assert.matches("found", command.run({ "place", "--trust", "--profile", search, secret }).err)
  end)

  it("cannot hand the original a plan of its own making", function()
    assert.matches("must be a plan", failure("original({ resources = plan.resources })"))
  end)

  it("is held to its limits again after the original", function()
    assert.matches("limit of 256 MiB", failure('original(plan) local text = ("x"):rep(1 << 29)'))
  end)

  it("may not bring parts", function()
    local parts = profile_file("return base:with({ parts = { read = function() end } })")
    assert.matches("only a trusted", command.run({ "place", "--profile", parts, FLEET }).err)
  end)
end)

describe("a format", function()
  it("gets a copy of the verb's JSON, and the file its settings", function()
    assert.equal(
      "web=1 more=0 ",
      command.output({ "place", "--format", "list", "--profile", LIST .. ":extra=more", FLEET })
    )
  end)

  it("is the same from Lua", function()
    assert.equal("web=1 end=0 ", roost.read(FLEET):plan({ profile = roost.profile(LIST) }):format("place", "list"))
  end)

  it("is offered only by its verbs", function()
    assert.matches("text|json|list", command.output({ "place", "--profile", LIST, "--help" }))
    assert.equal(2, command.run({ "scores", "--profile", LIST, "--format", "list", FLEET }).status)
  end)
end)

describe("the command, under a profile of one's own,", function()
  local own = profile_file([[
    local roost = require("roost")
    local function place(plan) plan:place("web") end
    return roost.profile({ name = "tiny", steps = { { "read", roost.model }, { "place", place } } })]])

  it("says no word of Pacemaker", function()
    for _, verb in ipairs({ "place", "explain web", "scores", "diff --standby n1", "sweep", "report" }) do
      local result = command.shell(("$ROOST %s --profile %s %s"):format(verb, own, FLEET))
      assert.same({ verb, 0, "" }, { verb, result.status // 2, result.err })
      assert.is_nil(result.out:lower():find("pacemaker"), verb)
    end
  end)

  it("says which event, part or release the profile lacks", function()
    assert.matches("tiny has no event %-%-quorum", command.run({ "place", "-q", "no", "--profile", own, FLEET }).err)
    assert.matches('tiny has no part "lint"', command.run({ "lint", "--profile", own, FLEET }).err)
    assert.matches("tiny has no releases", command.run({ "place", "--release=2.1.5", "--profile", own, FLEET }).err)
  end)
end)

describe("export", function()
  it("refuses a replaced step, which Pacemaker would not follow", function()
    assert.matches("has replaced a step", command.run({ "export", "--profile", place_step(""), FLEET }).err)
  end)
end)

describe("--scripts", function()
  local function folder_with(text)
    local folder = files.folder()
    assert(os.execute("mkdir " .. files.quote(folder .. "/format")))
    files.write("format/place.lua", text, folder)
    return folder
  end

  it("takes an altered copy, and names it", function()
    local folder = folder_with('return { text = function() return "mine" end }')
    local result = command.run({ "place", "--scripts", folder, FLEET })
    assert.equal("mine", result.out)
    assert.equal(("roost: note: altered scripts: %s/format/place.lua\n"):format(folder), result.err)
  end)

  it("blames the copy for its error", function()
    local result =
      command.run({ "place", "--scripts", folder_with('return { text = function() error("oh") end }'), FLEET })
    assert.equal(4, result.status)
    assert.matches("place.lua:1: oh\n$", result.err)
  end)

  it("warns of a folder that gave nothing, and refuses one that is not there", function()
    assert.matches("has none of the scripts", command.run({ "place", "--scripts", files.folder(), FLEET }).err)
    assert.equal(3, command.run({ "place", "--scripts", files.folder() .. "/gone", FLEET }).status)
  end)
end)
