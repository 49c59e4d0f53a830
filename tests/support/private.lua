--- All that the tests take from Roost's private parts. Each is needed so often that the command would be too slow.
local core = require("roost.core")

local private = {}

--- Plans, and also gives what `roost scores` prints, in its order: `rows`, each with its resource, stage, scores and
--- place in the journal; and `promotions`, each with its instance, node and score.
function private.plan_with_dump(cluster, options)
  local dump = { rows = {}, promotions = {} }
  local observer = {
    scores = function(plan, stage, resource)
      local scores, mark = plan:scores_of(resource), resource.row:mark()
      table.insert(dump.rows, { resource = resource, stage = stage, scores = scores, mark = mark })
    end,
    promotion = function(_, instance, node, score)
      table.insert(dump.promotions, { instance = instance, node = node, score = core.add(score, 0) })
    end,
  }
  return cluster:plan(require("roost.tree").with(options, { observer = observer })), dump
end

--- The sandbox itself, whose limits can be made small enough to reach quickly.
function private.sandbox()
  return require("roost.sandbox")
end

--- A primitive's score table, as one of the `tables` of `roost explain --format json`.
function private.score_table(plan, primitive)
  return require("roost.pacemaker.explain.tables").allocation(plan, primitive)
end

--- The score tables of a resource under any profile, as `roost explain` prints them.
function private.score_tables_text(plan, id)
  local tables = require("roost.explain.story").findings(plan).tables(plan, plan:resource(id))
  return require("roost.format.explain").text({ answer = {}, tables = tables })
end

function private.promotion_table(plan, clone)
  return require("roost.pacemaker.explain.tables").promotion(plan, clone)
end

--- The reasons in an explanation that raise no further question.
function private.final_reasons(result, resource)
  local texts = {}
  for _, finding in ipairs(require("roost.explain.story").of(result, resource)) do
    for _, clause in ipairs(finding.clauses) do
      if not (clause.next and clause.next[1]) then
        table.insert(texts, clause.text)
      end
    end
  end
  return texts
end

--- What `roost explain` aims at, as `{ id, node, promoted }`. Nothing if that is already so.
function private.goal(result, resource, node)
  return require("roost.explain.suggest").goal(result, resource, node)
end

--- The alternatives that reach a goal, each with `changes`, a list of `{ text, event }`.
function private.suggestions(result, goal)
  return require("roost.explain.suggest").alternatives(result, goal)
end

--- How many failures of single resources are followed by a shortcut, and how many by plans of the whole cluster.
function private.count_shortcuts(cluster, options)
  local follow = require("roost.analysis.check.follow")
  local start, taken = follow.start(cluster, options), 0
  local failures = require("roost.analysis.check.scenarios").of(start, { resources = 1 })
  for _, scenario in ipairs(failures) do
    if follow.failure(start, scenario, true).restarted then
      taken = taken + 1
    end
  end
  return taken, #failures - taken
end

--- For each loss of up to `depth` nodes, what runs where afterwards, which no verb tells for a shortcut. And how many
--- of the losses were followed by one.
function private.after_losses(cluster, options, depth)
  local follow = require("roost.analysis.check.follow")
  local start, endings, taken = follow.start(cluster, options), {}, 0
  for _, scenario in ipairs(require("roost.analysis.check.scenarios").of(start, { nodes = depth })) do
    local run, places = follow.failure(start, scenario, true), {}
    for name, service in pairs(run.services) do
      for _, instance in ipairs(service.instances) do
        table.insert(places, ("%s on %s%s"):format(name, instance.host, instance.is_promoted and ", promoted" or ""))
      end
    end
    table.sort(places)
    endings[table.concat(scenario.dead, " ")] = places
    if run.is_abridged then
      taken = taken + 1
    end
  end
  return endings, taken
end

--- For `pcs` and for `crm`, the command that makes some edits. No verb can be brought to print every kind.
function private.commands(plan, edits)
  return require("roost.pacemaker.commands").lines(plan, edits)
end

--- The answers of the verbs, for a profile that the command cannot be given.
function private.answers()
  local place = require("roost.analysis.place")
  return {
    diff = require("roost.analysis.diff"),
    follow = require("roost.analysis.check.follow"),
    place = place,
    report = require("roost.analysis.report"),
    place_text = function(result)
      return require("roost.format.place").text(place.summary(result))
    end,
    scores_text = function(plan_with)
      return require("roost.format.scores").text(require("roost.analysis.scores").of(plan_with))
    end,
    sweep_text = require("roost.format.sweep").text,
  }
end

return private
