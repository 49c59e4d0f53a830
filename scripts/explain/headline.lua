--- What becomes of a primitive, in the words that follow its id: "moves from n1 to n2", and the like.
local list = require("roost.list")
local words = require("roost.words")

local VERBS = {
  start = "starts on",
  restart = "is restarted on",
  reload = "is reloaded on",
  recover = "is restarted on",
  promote = "is promoted on",
  demote = "is demoted on",
}

---@param copies roost.Copy[]
---@return roost.Node[]
local function nodes_of(copies)
  return list.map(copies, function(copy)
    return copy.node
  end)
end

---@param fate roost.Fate
---@param asked? roost.Node
---@return string
return function(fate, asked)
  local before, after, change = nodes_of(fate.before), nodes_of(fate.after), fate.change
  if not after[1] and before[1] then
    return ("stops on %s and runs nowhere"):format(words.names(before))
  elseif not after[1] then
    return "is stopped"
  elseif not fate.node then
    return ("is stuck on %s, in an unknown state"):format(words.names(after))
  end
  local verb = VERBS[change] or "stays on"
  if fate.under_way and not change then
    verb = "is to run on"
  elseif change == "move" or change == "migrate" then
    verb = ("%ss from %s to"):format(change, words.names(before))
  end
  local text = verb .. " " .. words.names(after)
  if fate.role ~= "Started" and change ~= "promote" and change ~= "demote" then
    text = text .. ", " .. fate.role:lower()
  end
  if asked and not (list.find(after, asked) or list.find(before, asked)) then
    text = text .. ", not on " .. asked.name
  end
  return text
end
