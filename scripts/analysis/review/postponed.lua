--- What an edit does only later: once maintenance ends or a holdup passes, when a timeout runs out, or when rules on
--- dates read otherwise. Each such occasion is reviewed like the present.
local effects = require("roost.analysis.review.effects")
local list = require("roost.list")
local newcomers = require("roost.analysis.review.newcomers")
local occasions = require("roost.analysis.review.occasions")
local tree = require("roost.tree")
local words = require("roost.words")

--- Both sides as they are once they rest, which is how a later time finds them.
---@param found roost.Effects
---@return roost.ReviewedSides
local function at_rest(found)
  return {
    running = found.before.start.result.plan.cluster,
    edited = found.after.start.result.plan.cluster,
    twins = found.twins,
    done = found.done,
  }
end

--- For each list of consequences, what is equal for two items that say the same.
---@type table<string, fun(item: any): string>
local KEYS = {
  caused = function(change)
    return words.join(" ", change.change, change.service or change.id, table.concat(change.from, " "))
  end,
  troubles = function(trouble)
    return words.join(" ", trouble.kind, trouble.id or trouble.reason)
  end,
  findings = function(finding)
    return words.join(" ", finding.check, finding.id, finding.level)
  end,
  notes = tostring,
}

--- The consequences that no earlier occasion has had.
---@param found roost.Consequences
---@param is_told table<string, true>  is added to
---@return roost.Consequences
local function untold(found, is_told)
  local new = {}
  for name, key_of in pairs(KEYS) do
    new[name] = list.filter(found[name], function(item)
      return not is_told[name .. key_of(item)]
    end)
    for _, item in ipairs(new[name]) do
      is_told[name .. key_of(item)] = true
    end
  end
  return new --[[@as roost.Consequences]]
end

---@param all roost.Consequences  is added to
---@param new roost.Consequences
---@param when string
local function add(all, new, when)
  local function dated(item)
    return tree.with(item, { when = when })
  end
  local errors = list.filter(new.findings, function(finding)
    return finding.level == "error" -- the rest would be news such as that a rule has expired
  end)
  list.append(all.caused, list.map(new.caused, dated))
  list.append(all.troubles, list.map(new.troubles, dated))
  list.append(all.findings, list.map(errors, dated))
  for _, note in ipairs(new.notes) do
    table.insert(all.notes, ("%s, %s"):format(when:gsub("^%l", string.upper), (note:gsub("^%u", string.lower))))
  end
end

---@param part roost.Reviewer
---@param options roost.PlanOptions
---@param now roost.Effects
---@return roost.Consequences  each is told once, for the first occasion that has it
return function(part, options, now)
  local all, is_told = { caused = {}, troubles = {}, findings = {}, notes = {}, is_weakening = false }, {}
  local eventless = tree.with(options, { events = false }) -- for clusters that have had the events
  local function tell(found, when)
    add(all, untold(found, is_told), when)
    all.is_weakening = all.is_weakening or found.is_weakening
  end
  local function tell_later_times(present, once)
    for _, time in ipairs(occasions.times(present.before.start, present.after.start)) do
      local found = effects.of(part, at_rest(present), tree.with(eventless, { now = time.now }))
      tell(newcomers.excused(present, found), words.join(", ", "at " .. time.text, once))
    end
  end
  local function tell_sequels(present, ending)
    tell_later_times(present, ending and "once " .. ending)
    for _, passing in ipairs(occasions.passings(present.before.start, present.after.start)) do
      local sides = tree.with(at_rest(present), { running = passing.from, edited = passing.to })
      local found, once = effects.of(part, sides, eventless), "once " .. words.join(" and ", ending, passing.clause)
      tell(newcomers.excused(present, found), once)
      tell_later_times(found, once)
      present = found
    end
  end

  untold(now, is_told)
  tell_sequels(now)
  -- Maintenance ends on both sides, so that an edit which only begins it is harmless.
  local running = now.before.results[1].plan
  for _, ending in ipairs(occasions.endings(running, now.after.results[1].plan)) do
    if ending.to then
      local released = { running = ending.from or running.cluster, edited = ending.to, twins = now.twins }
      local found = effects.of(part, released, eventless)
      tell(found, "once " .. ending.clause)
      tell_sequels(found, ending.clause)
    end
  end
  list.append(all.notes, { occasions.caveat(running, now.after.results[1].plan) })
  return all
end
