--- Puts a stall into words: which actions wait for ever, and for what.
local list = require("roost.list")
local stalls = require("roost.pacemaker.result.stalls")
local words = require("roost.words")

local LONGEST_LOOP = 6

local NOUNS = {
  promote = "promotion",
  demote = "demotion",
  migrate_to = "migration",
  migrate_from = "migration",
  running = "start",
  stopped = "stop",
  promoted = "promotion",
  demoted = "demotion",
  notify = "notification",
  notified = "notification",
  ["reload-agent"] = "reload",
  stonith = "fencing",
  do_shutdown = "shutdown",
}

--- Such as "the start of db on n1".
---@param action roost.pacemaker.Action
---@return string
local function name_of(action)
  local noun, node = NOUNS[action.task] or action.task, action.node
  if action.task == "monitor" and action.interval == 0 then
    noun = "probe"
  elseif action.operation == "on" then
    noun = "unfencing"
  end
  if action.resource then
    return ("the %s of %s%s"):format(noun, action.resource.id, node and " on " .. node.name or "")
  elseif action.minimum then
    return "a set of an ordering"
  elseif node and action.pseudo and not action.operation then
    return "the freeing of room on " .. node.name
  end
  return node and ("the %s of %s"):format(noun, node.name) or "the " .. noun
end

---@param stall roost.pacemaker.Stall
---@return string
return function(stall)
  local awaited = stall.awaited
  if awaited.obstacle then
    return require("roost.pacemaker.fencers").text(awaited.obstacle, assert(awaited.node))
  end
  local ids = list.map(stalls.constraints(stall), function(element)
    return ("%s %s"):format(element.tag:gsub("^rsc_", ""), element.id)
  end)
  local cited = ids[1] and table.concat(ids, ", ", 1, math.min(#ids, LONGEST_LOOP))
  if stall.kind == "stalled" then
    local wait = stall.waits[1]
    local text = ("%s waits for %s, which never comes"):format(name_of(wait.after), name_of(wait.first))
    if wait.first.state and not wait.first.state.managed then
      text = ("%s, because %s is not managed"):format(text, wait.first.resource.id)
    end
    return words.cited(text, cited)
  end
  local names = list.distinct(stall.waits, function(wait)
    return name_of(wait.after)
  end)
  local listed = table.concat(names, ", ", 1, math.min(#names - 1, LONGEST_LOOP - 1))
  local last = names[LONGEST_LOOP + 1] and #names - LONGEST_LOOP + 1 .. " more" or names[#names]
  return words.cited(
    names[2] and ("%s and %s wait for each other"):format(listed, last) or last .. " waits for itself",
    cited
  )
end
