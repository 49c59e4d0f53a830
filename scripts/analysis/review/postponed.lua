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

--- What is kept of the review of an occasion. Its plans are not, as there may be hundreds of occasions.
---@class roost.Sequel: roost.Consequences
---@field when string

--- The review of all occasions, while it is under way.
---@class roost.Outlook
---@field part roost.Reviewer
---@field options roost.PlanOptions  without events, which the clusters have had
---@field sequels roost.Sequel[]
---@field is_waiting table<roost.Trouble, true>  something has not started, while the cluster is still held up
---@field comebacks roost.Comebacks

--- By service, the first occasion on which it runs with the edit, and the first on which it is promoted.
---@alias roost.Comebacks { running: table<string, string>, promoted: table<string, string> }

---@param outlook roost.Outlook
---@param found roost.Effects
---@param when string
local function record(outlook, found, when)
  table.insert(outlook.sequels, {
    when = when,
    caused = found.caused,
    troubles = found.troubles,
    findings = found.findings,
    notes = found.notes,
    is_weakening = found.is_weakening,
  })
  for _, name in ipairs(found.after.start.names) do
    for count, first in pairs(outlook.comebacks) do
      if found.after.start.services[name][count] > 0 and not first[name] then
        first[name] = when
      end
    end
  end
end

--- Reviews the times that follow an occasion.
---@param outlook roost.Outlook
---@param present roost.Effects
---@param once? string  the occasion, unless it is the present
---@param is_held_up boolean
local function review_times(outlook, present, once, is_held_up)
  local starts_must_wait = is_held_up or occasions.has_maintenance(present.after.start.first.plan)
  local function note_waiting(found)
    if starts_must_wait then
      for trouble in pairs(newcomers.unstarted(found)) do
        outlook.is_waiting[trouble] = true
      end
    end
  end
  note_waiting(present)
  for _, time in ipairs(occasions.times(present.before.start, present.after.start)) do
    local found = effects.of(outlook.part, at_rest(present), tree.with(outlook.options, { now = time.now }))
    record(outlook, newcomers.excused(present, found), words.join(", ", "at " .. time.text, once))
    note_waiting(found)
  end
end

--- Reviews the passing of each holdup in turn, and the times before and after each.
---@param outlook roost.Outlook
---@param present roost.Effects
---@param ending? string  the end of maintenance that has led to it
---@return roost.Effects  once all have passed
local function review_holdups(outlook, present, ending)
  local once = ending and "once " .. ending
  for _, passing in ipairs(occasions.passings(present.before.start, present.after.start)) do
    review_times(outlook, present, once, true)
    local sides = tree.with(at_rest(present), { running = passing.from, edited = passing.to })
    local found = effects.of(outlook.part, sides, outlook.options)
    once = "once " .. words.join(" and ", ending, passing.clause)
    record(outlook, newcomers.excused(present, found), once)
    present = found
  end
  review_times(outlook, present, once, false)
  return present
end

--- Maintenance ends on both sides, so that an edit which only begins it is harmless.
---@param outlook roost.Outlook
---@param now roost.Effects
---@return roost.Effects?  once all of it has ended and all holdups have passed, if the edited side has any
local function review_endings(outlook, now)
  local running, free = now.before.results[1].plan, nil
  for _, ending in ipairs(occasions.endings(running, now.after.results[1].plan)) do
    if ending.to then
      local released = { running = ending.from or running.cluster, edited = ending.to, twins = now.twins }
      local found = effects.of(outlook.part, released, outlook.options)
      record(outlook, found, "once " .. ending.clause)
      local last = review_holdups(outlook, found, ending.clause)
      free = free or last
    end
  end
  return free
end

---@param part roost.Reviewer
---@param options roost.PlanOptions
---@param now roost.Effects
---@return roost.Effects  `now`, less the troubles of what only starts late
---@return roost.Consequences  the later ones. Each is told once, for the first occasion that has it
---@return roost.Comebacks
return function(part, options, now)
  local outlook = {
    part = part,
    options = tree.with(options, { events = false }),
    sequels = {},
    is_waiting = {},
    comebacks = { running = {}, promoted = {} },
  }
  local unblocked = review_holdups(outlook, now)
  local starts_in_the_end = newcomers.started(review_endings(outlook, now) or unblocked)
  local function without_delays(found)
    local troubles = list.filter(found.troubles, function(trouble)
      return not (outlook.is_waiting[trouble] and starts_in_the_end[trouble.id])
    end)
    return tree.with(found, { troubles = troubles })
  end

  local all, is_told = { caused = {}, troubles = {}, findings = {}, notes = {}, is_weakening = false }, {}
  now = without_delays(now)
  untold(now, is_told)
  for _, sequel in ipairs(outlook.sequels) do
    add(all, untold(without_delays(sequel), is_told), sequel.when)
    all.is_weakening = all.is_weakening or sequel.is_weakening
  end
  list.append(all.notes, { occasions.caveat(now.before.results[1].plan, now.after.results[1].plan) })
  return now, all, outlook.comebacks
end
