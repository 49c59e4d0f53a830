--- The Transition Summary as crm_simulate prints it.
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local roles = require("roost.pacemaker.roles")
local words = require("roost.words")

local OLDER_ROLE_NAMES = { [roles.UNPROMOTED] = "Slave", [roles.PROMOTED] = "Master" }
local LEAST_WIDTH, WORD_WIDTH = 5, 8

---@param action roost.pacemaker.Action
---@return string
local function node_line(action)
  local node = action.node --[[@as roost.pacemaker.Node]]
  if action.task == "do_shutdown" then
    return "Shutdown " .. node.name
  end
  local text, container = ("Fence (%s) %s"):format(action.operation, node.name), nodes.container_of(node)
  if container then
    text = ("%s (resource: %s)"):format(text, container.id)
  end
  return action.reason and ("%s '%s'"):format(text, action.reason) or text
end

---@param graph roost.ActionGraph
---@param role integer
---@return string
local function name_of(graph, role)
  if graph.switches.newer_wording then
    return roles.names[role]
  end
  return OLDER_ROLE_NAMES[role] or roles.names[role]
end

---@param graph roost.ActionGraph
---@param line roost.SummaryLine
---@return string
local function details_of(graph, line)
  local state, from, to = line.state, line.from and line.from.name, line.to and line.to.name
  local role, next_role = name_of(graph, state.role), name_of(graph, state.next_role)
  local names_roles = state.role >= roles.UNPROMOTED or state.next_role == roles.PROMOTED
  if not from then
    to = to or ""
    return names_roles and ("%s -> %s %s"):format(role, next_role, to) or to
  elseif not to or (from == to and role == next_role) then
    return names_roles and role .. " " .. from or from
  elseif role == next_role then
    return ("%s -> %s%s"):format(from, to, names_roles and " " .. role or "")
  elseif from == to then
    return ("%s -> %s %s"):format(role, next_role, from)
  end
  return ("%s %s -> %s %s"):format(role, from, next_role, to)
end

---@param graph roost.ActionGraph
---@param line roost.SummaryLine
---@return string
local function tail_of(graph, line)
  local tail = ""
  if line.reason then
    tail = " due to " .. line.reason .. (line.blocked and " (blocked)" or "")
  elseif line.blocked then
    tail = " blocked"
  end
  if not graph.switches.newer_wording then
    return "  " .. tail
  end
  return tail == "" and tail or " " .. tail
end

---@param text string
---@param width integer
---@return string
local function padding(text, width)
  return (" "):rep(width - #text)
end

---@param graph roost.ActionGraph
---@return string
return function(graph)
  local bullet = graph.switches.newer_wording and "  * " or " * "
  local out, details, id_width, details_width = { "Transition Summary:" }, {}, LEAST_WIDTH, LEAST_WIDTH
  for _, action in ipairs(graph.summary.nodes) do
    table.insert(out, bullet .. node_line(action))
  end
  for i, line in ipairs(graph.summary.lines) do
    details[i] = details_of(graph, line)
    details_width = math.max(details_width, #details[i])
    if #line.state.resource.id > id_width then
      id_width = #line.state.resource.id + 2
    end
  end
  for i, line in ipairs(graph.summary.lines) do
    local id = line.state.resource.id
    local word = line.word .. padding(line.word, WORD_WIDTH)
    local aligned = padding(details[i], details_width) .. details[i]
    table.insert(
      out,
      ("%s%s   %s   ( %s )%s"):format(bullet, word, id .. padding(id, id_width), aligned, tail_of(graph, line))
    )
  end
  return table.concat(list.map(out, words.printable), "\n") .. "\n"
end
