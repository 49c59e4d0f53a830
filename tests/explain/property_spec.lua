-- What must hold of the explanations of any cluster, under every release.
local clusters = require("tests.support.clusters")
local core = require("roost.core")
local explain = require("roost.explain")
local private = require("tests.support.private")
local releases = require("tests.support.releases")

local SEEDS = tonumber(os.getenv("ROOST_EXPLAIN_SEEDS")) or 10

-- Each release gets clusters of its own. `dump` has every score with its row's mark, as the dump prints it.
local function each_plan(number, check)
  for seed = number * 10000, number * 10000 + SEEDS - 1 do
    local plan, dump = private.plan_with_dump(clusters.random(seed), { release = releases[number], journal = true })
    check(plan, dump, seed)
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
local function has_root(result, resource)
  for _, text in ipairs(private.final_reasons(result, resource)) do
    if not (text:find("no node") or text:find("^any score below")) then
      return true
    end
  end
  return false
end

-- The node of the container, if the node is one of a generated bundle's.
local function host_of(result, node)
  local container = node.name:find("^bundle") and result.plan.by_id[node.name:gsub("%-(%d+)$", "-podman-%1")]
  return container and result.fates[container].node
end

-- A promotion table has a column for each node, so it tells instances apart only if each has a node of its own.
local function has_own_column(plan, instance)
  local clone = instance.parent
  return instance.meta["is-managed"] ~= "false"
    and (clone.meta["clone-node-max"] or "1") == "1"
    and #plan:nodes_of(clone) == #clone.children
end

-- Whether a resource runs where a goal asks, judged from the final copies alone.
local function achieves(result, goal)
  local resource, roles = result.plan:resource(goal.id), {}
  for _, primitive in ipairs(result.plan:primitives(resource)) do
    local found = false
    for _, copy in ipairs(result.fates[primitive].after) do
      local host = host_of(result, copy.node)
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

local function outcome_with(plan, release, changes, weaker)
  local events = {}
  for i, change in ipairs(changes) do
    local event = change.event
    events[i] = weaker and event.prefer and require("roost.tree").with(event, { score = event.score - 2 }) or event
  end
  return plan.cluster:plan({ release = release, events = events }):outcome()
end

for number, release in ipairs(releases) do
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
        local last_scores, promotion_scores = {}, {}
        for _, row in ipairs(dump.rows) do
          if row.stage == "primitive" then
            last_scores[row.resource] = row.scores
          end
        end
        for _, promotion in ipairs(dump.promotions) do
          promotion_scores[promotion.instance] = promotion.score
        end
        for _, primitive in ipairs(plan:primitives()) do
          local made = primitive.placed and last_scores[primitive] and private.score_table(plan, primitive)
          for name, score in pairs(made and made.scores or {}) do
            local where = ("seed %d: %s on %s"):format(seed, primitive.id, name)
            assert(replay(column(made.lines, name)) == score and last_scores[primitive][name] == score, where)
          end
        end
        for instance, score in pairs(promotion_scores) do
          local node = plan:node_of(instance)
          if node and has_own_column(plan, instance) then
            local lines = private.promotion_table(plan, instance.parent).lines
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
          assert(fate.node or has_root(result, fate.resource), told)
          stopped = stopped + (fate.node and 0 or 1)
        end
      end)
      assert.is_true(stopped > 0)
    end)

    it("each suggestion has the effect that it claims, and a preference that is lower by two has not", function()
      local suggested = 0
      each_plan(number, function(plan, _, seed)
        for i = 1, math.min(#plan.resources, 3) do
          local resource, result = plan.resources[i], plan:outcome()
          local goal = private.goal(result, resource, plan.nodes[(seed + i) % (#plan.nodes + 1)])
          for _, alternative in ipairs(goal and private.suggestions(result, goal) or {}) do
            local changes = alternative.changes
            local last = changes[#changes]
            local told = ("seed %d: %s on %s: %s"):format(seed, goal.id, goal.node, last.text)
            assert(achieves(outcome_with(plan, release, changes), goal), told)
            if last.event.prefer and last.event.score > 1 then
              local weaker = outcome_with(plan, release, changes, true)
              assert(private.goal(weaker, weaker.plan:resource(goal.id), weaker.plan:node(goal.node)), told)
            end
            suggested = suggested + 1
          end
        end
      end)
      assert.is_true(suggested > 0)
    end)
  end)
end
