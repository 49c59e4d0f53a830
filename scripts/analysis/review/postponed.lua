--- What an edit does only later: once maintenance ends, or when rules on dates read otherwise. Each such occasion is
--- reviewed like the present, from the same status.
local effects = require("roost.analysis.review.effects")
local list = require("roost.list")
local tree = require("roost.tree")
local words = require("roost.words")

local MANAGED_AGAIN = "once maintenance ends"

---@class roost.Occasion
---@field when string
---@field sides roost.ReviewedSides
---@field options roost.PlanOptions

--- The times at which the rules of either side begin to read otherwise, in order.
---@param now roost.Effects
---@return roost.OtherTime[]
local function later_times(now)
  local by_second = {}
  for _, time in ipairs(list.join(now.before.later, now.after.later)) do
    by_second[time.now] = time
  end
  return list.map(list.sorted_keys(by_second), function(second)
    return by_second[second]
  end)
end

--- Maintenance ends on both sides, so that an edit which only begins it is harmless. The events come first, as they
--- may have begun it.
---@param part roost.Reviewer
---@param options roost.PlanOptions
---@param now roost.Effects
---@return roost.Occasion?
local function end_of_maintenance(part, options, now)
  if not now.released then
    return nil
  end
  local running = now.before.results[1].plan.cluster
  local sides = { running = part.after_maintenance(running) or running, edited = now.released, twins = now.twins }
  return { when = MANAGED_AGAIN, sides = sides, options = tree.with(options, { events = false }) }
end

---@param part roost.Reviewer
---@param sides roost.Sides
---@param options roost.PlanOptions
---@param now roost.Effects
---@return roost.Occasion[]
local function occasions_of(part, sides, options, now)
  local managed = end_of_maintenance(part, options, now)
  local occasions = { managed }
  for _, time in ipairs(later_times(now)) do
    local when, at = "at " .. time.text, { now = time.now }
    table.insert(occasions, { when = when, sides = sides, options = tree.with(options, at) })
    if managed then
      when = words.join(", ", when, MANAGED_AGAIN)
      table.insert(occasions, { when = when, sides = managed.sides, options = tree.with(managed.options, at) })
    end
  end
  return occasions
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
---@param sides roost.Sides
---@param options roost.PlanOptions
---@param now roost.Effects
---@return roost.Consequences  each is told once, for the first occasion that has it
return function(part, sides, options, now)
  local all, is_told = { caused = {}, troubles = {}, findings = {}, notes = {}, is_weakening = false }, {}
  untold(now, is_told)
  for _, occasion in ipairs(occasions_of(part, sides, options, now)) do
    local found = effects.of(part, occasion.sides, occasion.options)
    add(all, untold(found, is_told), occasion.when)
    all.is_weakening = all.is_weakening or found.is_weakening
  end
  return all
end
