-- Each switch has a case in one of the files beside this one, under the switch's name:
--
--   cluster   a description; without `nodes` it has n1 and n2
--   events    what happens first, if anything
--   simulated true if the events must be those of crm_simulate
--   before    the answer of the release before `since`
--   since     the release that turns the switch on
--   sharing   for a version that has no profile of its own, the version before it
--   after     the answer of that release
--
-- and one question, which names a resource:
--
--   scores_of      the last scores that a dump shows for it
--   promotion_of   its promotion score
--   outcome_of     its role and its node in the end
--   change_of      what happens to it
--
-- or asks about the actions:
--
--   summary_has    whether the Transition Summary has this text
--   graph_has      whether the DOT graph has this text
local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local roost = require("roost")

local TOPICS = { "rules", "resources", "status", "colocations", "clones", "outcome", "actions", "later" }

local function answer(case, profile)
  local description = { nodes = { "n1", "n2" } }
  for key, value in pairs(case.cluster) do
    description[key] = value
  end

  local scores, promotion_scores = {}, {}
  local observer = {
    scores = function(plan, _, resource)
      scores[resource.id] = plan:scores_of(resource)
    end,
    promotion = function(_, instance)
      promotion_scores[instance.id] = instance.placement.promotion_score
    end,
  }
  local cluster = roost.cluster(description)
  if case.simulated then
    cluster = clusters.as_simulated(clusters.cib(description))
  end
  local plan = cluster:plan({ profile = profile, events = case.events, observer = observer })

  if case.summary_has or case.graph_has then
    local actions = profile:part("actions")
    local write = case.summary_has and actions.summary or actions.dot
    local text = write(actions.graph(plan)):gsub(" +", " ")
    return text:find(case.summary_has or case.graph_has, 1, true) ~= nil
  elseif case.scores_of then
    return scores[case.scores_of]
  elseif case.promotion_of then
    return promotion_scores[case.promotion_of]
  end
  local fate = plan:outcome().fates[plan:resource(case.change_of or case.outcome_of)]
  if case.change_of then
    return fate.change
  end
  return fate.node and fate.role .. " on " .. fate.node.name or fate.role
end

local function copy(original)
  local result = {}
  for key, value in pairs(original) do
    result[key] = value
  end
  return setmetatable(result, getmetatable(original))
end

-- The public API cannot turn a switch off, so this reaches into a profile.
local function without(switch, version)
  local profile = copy(roost.release(version))
  profile.switches = copy(profile.switches)
  profile.switches[switch] = nil
  return profile
end

-- For each release, the one before it and the number of changes that `roost releases` lists.
local function listed_releases()
  local previous, changes, current = {}, {}, nil
  for line in command.run({ "releases" }).out:gmatch("[^\n]+") do
    local version = line:match("^%d%S*")
    if version then
      previous[version] = current
      current = version
    elseif previous[current] then
      changes[current] = (changes[current] or 0) + 1
    end
  end
  return previous, changes
end

local cases, switches = {}, {}
for _, topic in ipairs(TOPICS) do
  for switch, case in pairs(require("tests.releases." .. topic)) do
    assert(not cases[switch], switch .. " has two cases")
    cases[switch] = case
    table.insert(switches, switch)
  end
end
table.sort(switches)

local previous, changes = listed_releases()

describe("the switch", function()
  for _, switch in ipairs(switches) do
    local case = cases[switch]
    it(("%s alone changes its cluster's answer, in %s"):format(switch, case.since), function()
      assert.are_not.same(case.before, case.after)
      assert.same(
        case.before,
        answer(case, roost.release(case.sharing or previous[case.since])),
        "in the release before"
      )
      assert.same(case.after, answer(case, roost.release(case.since)), "in its own release")
      assert.same(case.before, answer(case, without(switch, case.since)), "with only this switch off")
    end)
  end
end)

describe("there is a case", function()
  it("for each change that `roost releases` lists", function()
    local counted = {}
    for _, case in pairs(cases) do
      if not case.sharing then
        counted[case.since] = (counted[case.since] or 0) + 1
      end
    end
    assert.same(changes, counted)
  end)

  -- A misspelt switch would be off in every release.
  it("for each switch that the scripts ask about", function()
    local sources = command.shell("find scripts -name '*.lua' -exec cat {} +").out
    for _, pattern in ipairs({ "%f[%w_]on%.([%w_]+)", "[%s.]switches%.([%w_]+)[^`%w_]" }) do
      for switch in sources:gmatch(pattern) do
        assert.is_table(cases[switch], switch)
      end
    end
  end)
end)
