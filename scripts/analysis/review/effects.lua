--- All that an edit does at one time: two runs from one status, without the edit and with it, and how they differ.
local changes = require("roost.analysis.review.changes")
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local occasions = require("roost.analysis.review.occasions")
local tree = require("roost.tree")
local troubles = require("roost.analysis.review.troubles")
local twins = require("roost.analysis.review.twins")
local unwatched = require("roost.analysis.unwatched")
local words = require("roost.words")

local effects = {}

--- These take no service away.
local HARMLESS = { start = true, promote = true, reload = true, migrate = true }

---@alias roost.ReviewedRun { results: roost.Result[], settled: boolean, start: roost.Start }

---@class roost.ReviewedSides
---@field running roost.Cluster
---@field edited roost.Cluster
---@field twins? roost.Twin[]  those that its status may have on record, so that no probe finds them again
---@field done? roost.ReviewedChange[]  what the edit has caused on the way to its status

---@class roost.Consequences
---@field caused roost.ReviewedChange[]
---@field troubles roost.Trouble[]
---@field findings roost.LintFinding[]
---@field notes string[]
---@field is_weakening boolean  the edit takes a safeguard away, as a note says

---@class roost.Effects: roost.Consequences
---@field before roost.ReviewedRun
---@field after roost.ReviewedRun
---@field anyway roost.ReviewedChange[]
---@field averted roost.ReviewedChange[]
---@field twins roost.Twin[]
---@field done roost.ReviewedChange[]  what the edit has caused so far, at earlier times too

--- Every transition until the cluster rests, each with its journal.
---@param cluster roost.Cluster
---@param options roost.PlanOptions
---@return roost.ReviewedRun
local function run_of(cluster, options)
  local run = follow.start(cluster, tree.with(options, { journal = true }) --[[@as any]])
  local journalled = list.map(run.results, function(result)
    return follow.with_journal(run, { result = result } --[[@as any]])
  end)
  return { results = journalled, settled = run.settled, start = run }
end

--- The same with the edit, from a status that has what its probes are sure to find.
---@param part roost.Reviewer
---@param before roost.ReviewedRun
---@param edited roost.Cluster
---@param options roost.PlanOptions
---@return roost.ReviewedRun
---@return roost.Twin[]
local function edited_run_of(part, before, edited, options)
  local run = run_of(edited, options)
  local first = run.results[1]
  local found = part.twins and part.twins(before.results[1], first) or list.NONE
  local certain = twins.certain(found, first)
  if certain[1] then
    run = run_of(part.with_twins(edited, first.plan, certain), options)
  end
  return run, found
end

--- To manage less sets nothing off, and is harmless as long as nothing fails.
---@param before roost.Result
---@param after roost.Result
---@return string?
local function let_go(before, after)
  local was_managed = {}
  for _, fate in ipairs(before.resources) do
    was_managed[fate.resource.name] = not fate.unmanaged
  end
  local names = list.distinct(after.resources, function(fate)
    if fate.unmanaged and was_managed[fate.resource.name] then
      return fate.resource.name
    end
  end)
  return names[1] and ("The cluster no longer manages %s, so it recovers no failure there."):format(words.list(names))
end

--- An edit can switch off fencing or a monitor, or bring a constraint that does nothing, and set off no action.
---@param before roost.Plan
---@param after roost.Plan
---@return roost.LintFinding[]
local function new_findings(before, after)
  if not after.profile:find("lint") then
    return {}
  end
  return require("roost.lint").new_findings(before, after)
end

---@param part roost.Reviewer
---@param sides roost.ReviewedSides
---@param options roost.PlanOptions
---@return roost.Effects
function effects.of(part, sides, options)
  local before = run_of(sides.running, options)
  local after, found_twins = edited_run_of(part, before, sides.edited, options)
  local earlier, first = before.results[1], after.results[1]
  local caused, anyway, averted = changes.compare(part, before.results, after.results)
  local all_twins = list.join(sides.twins or list.NONE, found_twins)
  local shared, notes = twins.harm(all_twins, after.results)

  list.append(notes, { let_go(earlier, first) })
  local weakenings = part.weakenings and part.weakenings(earlier.plan, first.plan) or list.NONE
  local neglects = unwatched(before.results[#before.results], after.results[#after.results])
  for _, phrase in ipairs(list.join(neglects, weakenings)) do
    table.insert(notes, ("The edit %s."):format(phrase))
  end
  local told = list.join(sides.done or list.NONE, caused)
  return {
    before = before,
    after = after,
    caused = caused,
    anyway = anyway,
    averted = averted,
    twins = all_twins,
    done = told,
    troubles = list.join(troubles.all(part, before, after, told, occasions.has_maintenance(first.plan)), shared),
    findings = new_findings(earlier.plan, first.plan),
    notes = notes,
    is_weakening = weakenings[1] ~= nil,
  }
end

---@param found roost.Consequences
---@return boolean
function effects.are_harmless(found)
  local interrupts = list.any(found.caused, function(change)
    return not HARMLESS[change.change]
  end)
  local has_error = list.any(found.findings, function(finding)
    return finding.level == "error"
  end)
  return not (interrupts or has_error or found.troubles[1] or found.is_weakening)
end

return effects
