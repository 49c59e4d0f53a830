--- What a running cluster would do because of an edit: two runs from one status, without the edit and with it.
local effects = require("roost.analysis.review.effects")
local events = require("roost.events")
local fault = require("roost.fault")
local list = require("roost.list")
local outages_of = require("roost.analysis.review.outages")
local postponed = require("roost.analysis.review.postponed")
local tree = require("roost.tree")

local review = {}

---@class roost.Review
---@field running string  the name of that input
---@field changed string
---@field profile string
---@field passes boolean  nothing is interrupted, and there is no trouble and no new error, now or later
---@field changes roost.ReviewedChange[]  of resources, due to the edit, in the transition that it sets off
---@field later roost.ReviewedChange[]  the same, in the transitions after that
---@field fenced roost.ReviewedChange[]
---@field postponed roost.ReviewedChange[]  once maintenance ends or at a later time, each with its `when`
---@field outages roost.ReviewedOutage[]
---@field troubles roost.Trouble[]
---@field findings roost.LintFinding[]  those of lint that come with the edit
---@field anyway roost.ReviewedChange[]
---@field averted roost.ReviewedChange[]
---@field uncompared roost.Uncompared[]
---@field unshown string[]  what else may have changed, as the changed input cannot show it
---@field notes string[]

---@param part roost.Reviewer
---@param running roost.Cluster
---@param changed roost.Cluster
local function require_status(part, running, changed)
  if part.has_status(running) then
    return
  end
  local advice = "give the whole CIB, from cibadmin -Q or --live, or a description that says what is running"
  if part.has_status(changed) then
    advice = ("%s has one: are the two the wrong way round?"):format(changed.name)
  end
  fault.raise("input", "the running cluster needs a status, and this has none; " .. advice, running.name)
end

--- The events up to the last "then" are over when the edit comes. Else they would hide its first transition.
---@param all roost.Event[]
---@return roost.Event[] past
---@return roost.Event[] present
local function split(all)
  local last = 0
  for i, event in ipairs(all) do
    if event == "then" then
      last = i
    end
  end
  return table.move(all, 1, last, 1, {}), table.move(all, last + 1, #all, 1, {})
end

--- If both have a status, only what it fits can show that they were swapped.
---@param answer roost.Review
---@param caused roost.ReviewedChange[]
---@return string?
local function swap_warning(answer, caused)
  if answer.averted[1] and not (caused[1] or answer.anyway[1]) then
    local note =
      "%s fits the status, and %s does not. Unless the edit takes another back, they are the wrong way round."
    return note:format(answer.changed, answer.running)
  end
end

---@param answer roost.Review
---@param caused roost.ReviewedChange[]
local function add_changes(answer, caused)
  for _, change in ipairs(caused) do
    if change.change == "fence" then
      table.insert(answer.fenced, change)
    elseif change.transition == 1 then
      table.insert(answer.changes, change)
    else
      table.insert(answer.later, change)
    end
  end
end

--- A history that fits neither side restarts its resource on both, and so cannot show that a masked value was edited.
---@param sides roost.Sides
---@param anyway roost.ReviewedChange[]
---@return roost.Uncompared[]
local function uncompared_of(sides, anyway)
  local undecided = list.filter(sides.revealed or list.NONE, function(item)
    return list.any(anyway, function(change)
      local is_renewed = change.change == "restart" or change.change == "reload"
      return is_renewed and change.id:gsub(":%d+$", "") == item.id
    end)
  end)
  return list.join(sides.uncompared, undecided)
end

---@param running roost.Cluster
---@param changed roost.Cluster  its status is not read
---@param options roost.PlanOptions  for both
---@return roost.Review
---@return (roost.Warning|string)[]  about the changed configuration
---@return roost.EarlyWarning[]  those that the running one has too
function review.run(running, changed, options)
  local profile, nearest = running:profile_for(options)
  local part = profile:find("review") or require("roost.analysis.review.described") ---@type roost.Reviewer
  running = profile:read(running)
  changed = profile:read(changed)
  require_status(part, running, changed)
  if part.completed then
    running = part.completed(running)
  end

  local past, present = split(options.events or list.NONE)
  options = tree.with(options, { events = false })
  local warnings, early = { nearest }, list.NONE
  if past[1] then
    running, early = events.apply(running, profile, tree.with(options, { events = past }))
    for _, warning in ipairs(early) do
      table.insert(warnings, warning.message)
    end
  end
  local sides = part.sides(running, changed, options)
  options = tree.with(options, { profile = profile, events = present }) -- an edit changes no release
  local at_once = effects.of(part, { running = sides.running, edited = sides.edited }, options)
  local now, later, comebacks = postponed(part, options, at_once)

  local answer = {
    running = running.name,
    changed = changed.name,
    profile = profile.title or profile.name,
    passes = effects.are_harmless(now) and effects.are_harmless(later),
    changes = {},
    later = {},
    fenced = {},
    postponed = later.caused,
    outages = {},
    troubles = list.join(now.troubles, later.troubles),
    findings = list.join(now.findings, later.findings),
    anyway = now.anyway,
    averted = now.averted,
    uncompared = uncompared_of(sides, now.anyway),
    unshown = {},
    notes = list.join(sides.notes, list.join(now.notes, later.notes)),
  }
  add_changes(answer, now.caused)
  if part.outages and now.caused[1] then
    answer.outages = outages_of(part, now.after.results, now.caused, comebacks)
  end
  local unshown = part.unshown and part.unshown(changed)
  if unshown then
    answer.unshown = unshown.things
    table.insert(answer.notes, unshown.note)
  end
  if part.has_status(changed) then
    list.append(answer.notes, { swap_warning(answer, now.caused) })
  end

  local earlier, first = now.before.results[1], now.after.results[1]
  local common = events.common_warnings(earlier.plan.warnings, first.plan.warnings)
  return answer, list.join(warnings, first.plan.warnings), list.join(early, common)
end

return review
