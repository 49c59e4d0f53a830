--- The part `dump`: the lines of `crm_simulate -s`.
local core = require("roost.core")
local values = require("roost.cib.values")

local dump = {}

---@param plan roost.pacemaker.Plan
---@param stage string
---@return string
function dump.label(plan, stage)
  return plan.profile.labels[stage] or stage
end

--- Writes the lines as they come, in Pacemaker's order.
---@param to roost.Output
---@return roost.Observer
function dump.observer(to)
  local observer = {}

  ---@param plan roost.pacemaker.Plan
  function observer.scores(plan, stage, resource)
    local id = core.printable(resource.id)
    to:write_row(resource.row, dump.label(plan, stage) .. ": " .. id .. " allocation score on ", ": ", "\n")
  end

  ---@param plan roost.pacemaker.Plan
  function observer.promotion(plan, instance, node, score)
    local where = "on none"
    if node then
      where = "on " .. node.name
    elseif plan.switches.inactive_instances_last then
      where = "(inactive)"
    end
    to:write(core.printable(instance.id .. " promotion score " .. where) .. ": " .. core.format_score(score) .. "\n")
  end

  return observer
end

--- What a release with headings says when it takes the time from the CIB.
---@param plan roost.pacemaker.Plan
---@return string?
function dump.date_line(plan)
  if not plan.options.now and (values.integer(plan.cluster.root["execution-date"]) or 0) > 0 then
    return tostring(os.date("!Using the original execution date of: %Y-%m-%d %H:%M:%SZ\n", plan.config.now.seconds))
  end
end

--- The form in which Pacemaker's own tests keep a dump: sorted bytewise, together with the release's headings.
---@param plan_with roost.Planner
---@return string
local function sorted_text(plan_with)
  local lines, collector = {}, {}
  function collector.write(_, line)
    lines[#lines + 1] = line
  end
  function collector.write_row(_, row, ...)
    for line in row:format(...):gmatch(".-\n") do
      lines[#lines + 1] = line
    end
  end

  local plan = plan_with(dump.observer(collector)) --[[@as roost.pacemaker.Plan]]
  local heading = dump.label(plan, "heading")
  table.insert(lines, heading .. "\n")
  if heading ~= "" then
    table.insert(lines, dump.date_line(plan) or "")
  end
  table.sort(lines)
  return table.concat(lines)
end

---@param plan_with roost.Planner
---@param to roost.Output
---@param sorted? boolean
function dump.write(plan_with, to, sorted)
  if sorted then
    to:write(sorted_text(plan_with))
  else
    plan_with(dump.observer(to))
  end
end

return dump
