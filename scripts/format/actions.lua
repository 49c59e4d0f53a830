--- The actions of a transition, as text for someone who is about to set it off.
local list = require("roost.list")
local words = require("roost.words")

local actions = {}

local PATH_ENDS = 3 -- how many actions are named at each end of a long path

local VERBS = {
  cancel = "cancel a monitor of %s on %s",
  migrate_to = "migrate %s from %s",
  migrate_from = "finish migrating %s to %s",
  clear_failcount = "clear the failures of %s on %s",
  lrm_delete = "forget %s on %s",
  delete = "forget %s on %s",
  ["reload-agent"] = "reload %s on %s",
}

local SINCE = {
  stop = "",
  loss = " from the loss of its node",
  failure = " from its failure",
}

local FOR_GOOD = {
  stop = "for good",
  loss = "for good, since its node was lost",
  failure = "for good, since it failed",
}

local NOT_COUNTED = {
  "Not counted: the time to notice a failure, actions that fail or wait for a busy node,",
  "and what a service still needs once its start has returned.",
}

---@param action roost.ShownAction
---@return string
local function kind_of(action)
  if action.task == "monitor" and not action.interval_ms then
    return "probe"
  end
  return action.task
end

---@param action roost.ShownAction
---@return string
local function words_for(action)
  if action.operation == "on" then
    return "unfence " .. action.node
  elseif action.operation then
    return ("fence %s (%s)"):format(action.node, action.operation)
  elseif action.task == "do_shutdown" then
    return "shut down " .. action.node
  elseif VERBS[action.task] then
    return VERBS[action.task]:format(action.resource, action.node)
  end
  return words.join(" ", kind_of(action), action.resource, action.node and "on " .. action.node)
end

---@param action roost.ShownAction
---@return string
local function without_node(action)
  if not action.resource then
    return words_for(action)
  elseif action.task == "cancel" then
    return "cancel a monitor of " .. action.resource
  end
  return kind_of(action) .. " " .. action.resource
end

--- Such as "1, 2, 5-9".
---@param numbers integer[]  in order
---@return string
local function ranges(numbers)
  local pieces, i = {}, 1
  while numbers[i] do
    local last = i
    while numbers[last + 1] == numbers[last] + 1 do
      last = last + 1
    end
    if last - i >= 2 then
      table.insert(pieces, numbers[i] .. "-" .. numbers[last])
      i = last + 1
    else
      table.insert(pieces, numbers[i])
      i = i + 1
    end
  end
  return table.concat(pieces, ", ")
end

---@param fencing roost.FencingTime
---@return string
local function fencing_words(fencing)
  return words.join(
    " + ",
    fencing.delay_ms > 0 and words.span(fencing.delay_ms) .. " of delay",
    fencing.timeout_ms > 0 and "up to " .. words.span(fencing.timeout_ms),
    fencing.watchdog_ms > 0 and words.span(fencing.watchdog_ms) .. " for the watchdog"
  )
end

local ROUTINE_NOUNS = { notify = "notification", cancel = "cancelled monitor" }

---@param document roost.ActionsDocument
---@return string
local function idleness(document)
  local stays_down = list.any(document.outages, function(outage)
    return not outage.returns
  end)
  if document.unverified[1] then
    return "No action is known, but masked values may hide a restart."
  elseif document.stalled[1] or document.blocked[1] or stays_down then
    return "The cluster can do nothing."
  end
  return "The cluster has nothing to do."
end

---@param action roost.ShownAction  that is a step
---@param time? string
---@return string
local function step_line(action, time)
  local line = ("%d. %s"):format(action.step, words_for(action))
  line = words.join(", after ", line, ranges(action.after_steps))
  line = words.join(": ", line, time)
  return words.join("; this fences ", line, action.fences and words.list(action.fences))
end

--- What there is to say besides the steps, if anything.
---@param document roost.ActionsDocument
---@return string?
local function routine_line(document)
  local counts, has_steps = {}, false
  for _, action in ipairs(document.actions) do
    if action.step then
      has_steps = true
    else
      local noun = ROUTINE_NOUNS[action.task] or kind_of(action)
      counts[noun] = (counts[noun] or 0) + 1
    end
  end
  local routine = list.map(list.sorted_keys(counts), function(noun)
    return words.count(counts[noun], noun)
  end)
  if routine[1] then
    return (has_steps and "Also %s." or "Only %s."):format(words.list(routine))
  elseif not has_steps then
    return idleness(document)
  end
end

---@param document roost.ActionsDocument
---@return string[]
local function steps(document)
  local lines = list.map(document.actions, function(action)
    return action.step and step_line(action, action.fencing and fencing_words(action.fencing))
  end)
  return list.join(lines, { routine_line(document) })
end

---@param document roost.ActionsDocument
---@return string[]
local function restarts(document)
  return list.map(document.restarts, function(restart)
    return ("Why %s %ss on %s: %s"):format(restart.resource, restart.change, restart.node, restart.reason)
  end)
end

--- One line for each cause, with all that it holds up.
---@param stalled roost.ShownAction[]
---@return string[]
local function stalls(stalled)
  local reasons, held = {}, {}
  for _, action in ipairs(stalled) do
    local reason = action.reason --[[@as string]]
    if not held[reason] then
      held[reason] = { steps = {}, routine = {} }
      table.insert(reasons, reason)
    end
    if action.task == "monitor" or ROUTINE_NOUNS[action.task] then
      table.insert(held[reason].routine, words_for(action))
    else
      table.insert(held[reason].steps, words_for(action))
    end
  end
  return list.map(reasons, function(reason)
    local named = held[reason].steps[1] and held[reason].steps or held[reason].routine
    return ("Stalled: %s, as %s"):format(words.list(named), reason)
  end)
end

---@param document roost.ActionsDocument
---@return string[]
local function troubles(document)
  local lines = stalls(document.stalled)
  for _, blocked in ipairs(document.blocked) do
    local reason = blocked.reason and ", due to " .. blocked.reason or ""
    table.insert(lines, ("Blocked: %s %s%s"):format(blocked.change, blocked.resource, reason))
  end
  for _, changed in ipairs(document.not_restarted) do
    table.insert(lines, ("Not restarted: %s is migrated live, though %s"):format(changed.resource, changed.reason))
  end
  if document.unverified[1] then
    local ids = words.list(document.unverified, math.maxinteger)
    table.insert(lines, ("Unknown: masked values hide whether the parameters of %s have changed"):format(ids))
  end
  return lines
end

---@param document roost.ActionsDocument
---@param outage roost.ShownOutage
---@return string
local function path_words(document, outage)
  local path, terms = outage.path or list.NONE, {}
  local is_long = outage.is_path_cut or #path > 3 * PATH_ENDS
  local head = outage.is_path_cut and 0 or PATH_ENDS
  local rest = outage.bound_ms - (outage.queue_ms or 0)
  for i, number in ipairs(path) do
    if not is_long or i <= head or i > #path - PATH_ENDS then
      local action = document.actions[number]
      table.insert(terms, words.cited(without_node(action), action.notice) .. " " .. words.span(action.timeout_ms))
      rest = rest - action.timeout_ms
    end
  end
  if outage.is_path_cut then
    table.insert(terms, 1, "others " .. words.span(rest))
  elseif is_long then
    table.insert(terms, head + 1, ("%d others %s"):format(#path - #terms, words.span(rest)))
  end
  return table.concat(terms, " + ")
end

---@param outage roost.ShownOutage
---@return string
local function service_of(outage)
  return outage.promoted and outage.service .. " (promoted)" or outage.service
end

---@param outage roost.ShownOutage
---@return string
local function time_words(outage)
  local text = ("at most %s%s"):format(words.span(outage.bound_ms), SINCE[outage.since])
  if not outage.likely_ms then
    return text
  elseif outage.untimed_ms == 0 then
    return ("%s; likely %s"):format(text, words.span(outage.likely_ms))
  end
  local sum = words.span(outage.likely_ms + outage.untimed_ms)
  local parts = "%s for the actions that were timed before, up to %s for the rest"
  parts = parts:format(words.span(outage.likely_ms), words.span(outage.untimed_ms))
  return words.cited(("%s; likely within %s"):format(text, sum), parts)
end

---@param wait roost.QueueWait
---@return string
local function queue_words(wait)
  local text = "+ %s of waiting under %s=%d (%s of other actions, %d at a time)"
  return text:format(words.span(wait.wait_ms), wait.limit, wait.value, words.span(wait.others_ms), wait.value)
end

--- How long a service is down, and the lines that say why.
---@param document roost.ActionsDocument
---@param outage roost.ShownOutage
---@return string
---@return string[]
local function outage_words(document, outage)
  if outage.unfenceable then
    return ("for good, as %s cannot be fenced"):format(outage.unfenceable), {}
  elseif outage.since == "before" and outage.returns then
    return "not running now, and up within " .. words.span(outage.bound_ms), {}
  elseif outage.since == "before" then
    return "not running now, and not brought up", {}
  elseif not outage.returns then
    return FOR_GOOD[outage.since], { outage.reason }
  end
  return time_words(outage),
    list.join({ path_words(document, outage) }, list.map(outage.queues or list.NONE, queue_words))
end

--- What does not come back is first, and then the longest outage. What was not up before is only summed up.
---@param document roost.ActionsDocument
---@return string[]
local function outages(document)
  local lines, returning, never_up, coming, last_up = {}, {}, {}, {}, 0
  local function add(outage)
    local text, details = outage_words(document, outage)
    table.insert(lines, ("  %s: %s"):format(service_of(outage), text))
    for _, detail in ipairs(details) do
      table.insert(lines, "    " .. detail)
    end
  end
  for _, outage in ipairs(document.outages) do
    if outage.unfenceable then
      add(outage)
    elseif outage.since ~= "before" and outage.returns then
      table.insert(returning, outage)
    elseif outage.since ~= "before" then
      add(outage)
    elseif outage.returns then
      table.insert(coming, service_of(outage))
      last_up = math.max(last_up, outage.bound_ms)
    else
      table.insert(never_up, service_of(outage))
    end
  end
  list.sort(returning, function(a, b)
    return b.bound_ms - a.bound_ms
  end)
  for _, outage in ipairs(returning) do
    add(outage)
  end
  local has_steps = list.any(document.actions, function(action)
    return action.step
  end)
  if lines[1] then
    table.insert(lines, 1, "Down:")
  elseif has_steps then
    lines[1] = document.unverified[1] and "No service is known to go down." or "No service goes down."
  end
  if never_up[1] then
    table.insert(lines, "Not running now, and not brought up: " .. words.list(never_up, math.maxinteger))
  end
  if coming[1] then
    table.insert(lines, ("Not running now, and up within %s: %s"):format(words.span(last_up), words.list(coming)))
  end
  if returning[1] or coming[1] then
    list.append(lines, NOT_COUNTED)
  end
  return lines
end

---@param document roost.ActionsDocument
---@return string
function actions.text(document)
  local paragraphs = {}
  if document.quorum_loss then
    paragraphs[1] = words.printable(document.quorum_loss.text) .. "\n"
  end
  for _, section in ipairs({ steps, restarts, troubles, outages }) do
    local lines = list.map(section(document), words.printable)
    if lines[1] then
      table.insert(paragraphs, table.concat(lines, "\n") .. "\n")
    end
  end
  return table.concat(paragraphs, "\n")
end

--- The pieces of the text, for an output that lays them out in its own way.
actions.phrases = {
  action = words_for,
  step = step_line,
  fencing = fencing_words,
  routine = routine_line,
  restarts = restarts,
  troubles = troubles,
  service = service_of,
  outage = outage_words,
  not_counted = table.concat(NOT_COUNTED, " "),
}

return actions
