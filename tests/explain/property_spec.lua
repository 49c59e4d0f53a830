-- What must hold of the explanations of any cluster, under every release.
local Cluster = require("roost.cluster")
local core = require("roost.core")
local explain = require("roost.explain")
local ledger = require("roost.explain.ledger")
local random_cluster = require("tests.support.random_cluster")
local story = require("roost.explain.story")
local suggest = require("roost.explain.suggest")

local RELEASES = { "2.0.5", "2.1.4", "2.1.5", "2.1.6", "2.1.7", "2.1.9", "3.0.0" }
local SEEDS = tonumber(os.getenv("ROOST_EXPLAIN_SEEDS")) or 10

-- Each release gets clusters of its own. `dump` has every score with its row's mark, as the dump prints it.
local function each_plan(number, check)
  for seed = number * 10000, number * 10000 + SEEDS - 1 do
    local dump = { rows = {}, last = {}, promotion = {} }
    local observer = {
      scores = function(plan, stage, resource)
        local row = { resource = resource, mark = resource.row:mark(), scores = plan:scores_of(resource) }
        dump.rows[#dump.rows + 1], dump.last[resource] = row, stage == "primitive" and row or dump.last[resource]
      end,
      promotion = function(_, instance)
        dump.promotion[instance] = core.add(instance.promotion_score, 0)
      end,
    }
    local cluster =
      Cluster.new({ root = random_cluster(seed), name = "seed " .. seed }, require("roost").cluster({}).default_profile)
    check(cluster:plan({ release = RELEASES[number], journal = true, observer = observer }), dump, seed)
  end
end

local function replay(changes)
  local score = 0
  for _, change in ipairs(changes) do
    score = change.replaces and change.amount or core.add(score, change.amount)
  end
  return score
end

local function column(lines, node)
  local changes = {}
  for _, line in ipairs(lines) do
    changes[#changes + 1] = line.entries[node]
  end
  return changes
end

-- A root is a reason that raises no further question, and is more than an admission that no node was found.
local function has_root(findings)
  for _, finding in ipairs(findings) do
    for _, clause in ipairs(finding.clauses) do
      local text = clause.text
      local is_empty = text:find("no node") or text:find("^any score below")
      if not (is_empty or clause.next and clause.next[1]) then
        return true
      end
    end
  end
  return false
end

-- Whether a resource runs where a goal asks, judged from the final copies alone.
local function achieves(result, goal)
  local resource, roles = result.plan:resource(goal.id), {}
  for _, primitive in ipairs(result.plan:primitives(resource)) do
    local found = false
    for _, copy in ipairs(result.fates[primitive].after) do
      local host = copy.node.replica and result.fates[copy.node.replica.container].node
      if not copy.unknown and (not goal.node or copy.node.name == goal.node or host and host.name == goal.node) then
        found, roles[copy.role] = true, true
      end
    end
    if not found and (resource.kind == "primitive" or resource.kind == "group") then
      return false
    end
  end
  return next(roles) ~= nil and (not goal.promoted or roles.Promoted == true)
end

local function outcome_with(plan, changes, weaker)
  local events = {}
  for i, change in ipairs(changes) do
    local event = change.event
    events[i] = weaker and event.prefer and require("roost.tree").with(event, { score = event.score - 1 }) or event
  end
  return plan.cluster:plan({ release = plan.options.release, events = events }):outcome()
end

for number, release in ipairs(RELEASES) do
  describe("under " .. release, function()
    it("the causes of each score in the dump replay to exactly that score", function()
      each_plan(number, function(plan, dump, seed)
        for _, row in ipairs(dump.rows) do
          for name, score in pairs(row.scores) do
            local causes = explain.causes(plan, row.resource, plan:node(name), row.mark)
            assert(replay(causes) == score, ("seed %d: %s on %s"):format(seed, row.resource.id, name))
          end
        end
      end)
    end)

    it("each column of a table adds up to the dump's score", function()
      each_plan(number, function(plan, dump, seed)
        for _, primitive in ipairs(plan:primitives()) do
          local made = primitive.placed and dump.last[primitive] and ledger.allocation(plan, primitive)
          for name, score in pairs(made and made.scores or {}) do
            local where = ("seed %d: %s on %s"):format(seed, primitive.id, name)
            assert(replay(column(made.lines, name)) == score and dump.last[primitive].scores[name] == score, where)
          end
        end
        for instance, score in pairs(dump.promotion) do
          local node = instance.managed and instance.parent.node_limit == 1 and plan:node_of(instance)
          if node and instance.parent.counts and #plan:nodes_of(instance.parent) == #instance.parent.children then
            local lines = ledger.promotion(plan, instance.parent).lines
            assert(replay(column(lines, node.name)) == score, ("seed %d: promotion of %s"):format(seed, instance.id))
          end
        end
      end)
    end)

    it("every stopped resource has a root cause, within 12 lines", function()
      local stopped = 0
      each_plan(number, function(plan, _, seed)
        local result = plan:outcome()
        for _, fate in ipairs(result.resources) do
          local answer = explain.answer(result, fate.resource)
          local told = ("seed %d: %s"):format(seed, table.concat(answer, "\n"))
          assert(#answer >= 1 and #answer <= 12 and not explain.reason(result, fate.resource):find("\n"), told)
          assert(fate.node or has_root(story.of(result, fate.resource)), told)
          stopped = stopped + (fate.node and 0 or 1)
        end
      end)
      assert.is_true(stopped > 0)
    end)

    it("each suggestion has the effect that it claims, and a lower preference has not", function()
      local suggested = 0
      each_plan(number, function(plan, _, seed)
        for i = 1, math.min(#plan.resources, 3) do
          local resource, result = plan.resources[i], plan:outcome()
          local goal = suggest.goal(result, resource, plan.nodes[(seed + i) % (#plan.nodes + 1)])
          for _, changes in ipairs(goal and suggest.changes(result, goal) or {}) do
            local last = changes[#changes]
            local told = ("seed %d: %s on %s: %s"):format(seed, goal.id, goal.node, last.text)
            assert(achieves(outcome_with(plan, changes), goal), told)
            if last.event.prefer and last.event.score > 0 then
              local weaker = outcome_with(plan, changes, true)
              assert(suggest.goal(weaker, weaker.plan:resource(goal.id), weaker.plan:node(goal.node)), told)
            end
            suggested = suggested + 1
          end
        end
      end)
      assert.is_true(suggested > 0)
    end)
  end)
end
