--- Writes changes to a cluster as commands to paste, for users of `pcs` and for users of `crm`.
--- Where a shell would refuse a change, misread a name or change more than was asked, Pacemaker's own tools do it.
local Target = require("roost.text.commands.target")
local list = require("roost.list")
local script = require("roost.text.commands.script")
local shell = require("roost.text.shell")
local tools = require("roost.text.commands.tools")

local commands = {}

local SHELLS = { pcs = require("roost.text.commands.pcs"), crm = require("roost.text.commands.crm") }

--- One change, as plain data. A setting with no `value` is removed. A role is "Started", "Promoted" or "Unpromoted".
---
--- | `kind`       | Fields |
--- |--------------|--------|
--- | `option`     | `name`, `value`: a cluster option |
--- | `default`    | `name`, `value`: a resource default |
--- | `meta`       | `resource`, `name`, `value` |
--- | `parameter`  | `resource`, `name`, `value` |
--- | `attribute`  | `node`, `name`, `value`, and `transient` for one that lasts until the node's next boot |
--- | `capacity`   | `node`, `name`, `value` |
--- | `location`   | `id`, `resource`, `node`, `score`, `role` |
--- | `colocation` | `id`, `resource`, `with`, `score`, `role`, `with_role` |
--- | `order`      | `id`, `first`, `next`, `first_action`, `next_action`, `strength` ("Optional", ...), `symmetrical` |
--- | `monitor`    | `resource`, `interval`, `timeout`, `role` |
--- | `amend`      | `id`, `attributes`: sets attributes of a constraint, a rule, an operation or any other element |
--- | `remove`     | `id`: of a constraint, or of any other element |
--- | `upgrade`    | the CIB gets the newest schema |
--- | `cleanup`    | `resource`, `node`; either may be left out |
--- | `start`      | `node` |
--- | `grant`, `activate` | `ticket` |
---@class roost.Edit
---@field kind string
---@field [string] any

---@alias roost.Words (string|integer)[]

--- By kind of edit. One of a shell's may give nothing, to leave the edit to Pacemaker's tools.
---@alias roost.CommandWriters table<string, fun(edit: roost.Edit, target: roost.CommandTarget): roost.Words?>

--- These act on the running cluster, and not on its configuration.
local IS_DIRECT = { cleanup = true, start = true, grant = true, activate = true }

---@param tool "pcs"|"crm"
---@param edit roost.Edit
---@param target roost.CommandTarget
---@return roost.Words
local function words_for(tool, edit, target)
  local writer = SHELLS[tool][edit.kind]
  if writer and not target.index.has_quoted_node then
    local words = writer(edit, target)
    local cannot_read_cib = words and words[2] == "configure" and target.index.has_new_bundle
    if words and not cannot_read_cib then
      return words
    end
  end
  return assert(tools[edit.kind](edit, target))
end

---@param tool "pcs"|"crm"
---@param edits roost.Edit[]
---@param cluster roost.CommandCluster
---@return string[]
local function lines_for(tool, edits, cluster)
  local target = Target.new(cluster)
  local before, staged, after = {}, {}, {}
  for _, edit in ipairs(edits) do
    local words = words_for(tool, edit, target)
    if edit.kind == "upgrade" then -- a difference cannot carry it
      table.insert(before, words)
    elseif IS_DIRECT[edit.kind] or edit.transient then
      table.insert(after, words)
    else
      table.insert(staged, words)
    end
    target:note(edit)
  end
  return script.lines(tool, before, staged, after)
end

--- For each shell, the lines of one command that makes all the edits. The configuration changes once, or not at all.
---@param edits roost.Edit[]
---@param cluster roost.CommandCluster
---@return { pcs: string[], crm: string[] }
function commands.scripts(edits, cluster)
  return { pcs = lines_for("pcs", edits, cluster), crm = lines_for("crm", edits, cluster) }
end

--- The same, and each on one line as well.
---@param edits roost.Edit[]
---@param cluster roost.CommandCluster
---@return { tool: string, line: string, lines: string[] }[]
function commands.lines(edits, cluster)
  return list.map({ "pcs", "crm" }, function(tool)
    local lines = lines_for(tool, edits, cluster)
    return { tool = tool, line = script.joined(lines), lines = lines }
  end)
end

--- One edit by Pacemaker's own tools, for a sentence that has no room for a command of each shell.
---@param edit roost.Edit
---@param cluster roost.CommandCluster
---@return string
function commands.plain(edit, cluster)
  return shell.line(assert(tools[edit.kind](edit, Target.new(cluster))))
end

return commands
