--- What the commands around a pasted CIB say of it: that it may be only a part, or no longer true.
local lines = require("roost.text.lines")
local list = require("roost.list")
local terminal = require("roost.input.terminal")
local typed = require("roost.text.typed")

local session = {}

---@param line roost.text.Line
---@return boolean
local function may_print_cib(line)
  return (terminal.command(line.text) or typed.read(line.text) or line.text:find("cibadmin ", 1, true)) ~= nil
end

---@param line roost.text.Line
---@return boolean
local function may_change_cluster(line)
  local command = typed.read(line.text)
  return command ~= nil and command.effect == "unknown"
end

---@param before string
---@param after roost.Excerpt?
---@return string[]
function session.notes(before, after)
  local notes = {}
  local query = table.remove(list.filter(lines.split(before), may_print_cib))
  local loss = query and typed.loss(query.text)
  if loss then
    table.insert(notes, ("the CIB of line %d %s, and may lack a part of the cluster"):format(query.number, loss))
  end
  local later = after and list.first(lines.split(after.text), may_change_cluster)
  if after and later then
    local note = "the command on line %d may have changed the cluster: the answer is for the CIB from before it"
    table.insert(notes, note:format(after.line + later.number - 1))
  end
  return notes
end

return session
