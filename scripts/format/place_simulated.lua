--- `place --as-simulated`: only the final state, in forms that are easy to compare.
local form = {}

---@param plan roost.pacemaker.Plan
---@param report roost.Reported[]
---@return table
function form.document(plan, report)
  local resources = {}
  for i, entry in ipairs(report) do
    resources[i] = { id = entry.resource.id, nodes = {}, role = entry.role }
    for j, node in ipairs(entry.nodes) do
      resources[i].nodes[j] = node.name
    end
  end
  return { release = plan.profile.name, resources = resources }
end

--- A line `RESOURCE NODE ROLE` for each active copy.
---@param report roost.Reported[]
---@return string
function form.text(report)
  local lines = {}
  for _, entry in ipairs(report) do
    for _, node in ipairs(entry.nodes) do
      lines[#lines + 1] = ("%s %s %s"):format(entry.resource.id, node.name, entry.role):gsub("%c", " ") .. "\n"
    end
  end
  return table.concat(lines)
end

return form
