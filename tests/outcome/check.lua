--- Small clusters, and their outcomes in a form that is easy to compare.
local roost = require("roost")

local check = {}

check.FENCER = { id = "fencer", agent = "stonith:fence_dummy", running = "n2", stickiness = 1000 }

---@param description table  by default with the nodes n1 and n2, and with a stickiness
---@param release? string
function check.outcome(description, release)
  description.nodes = description.nodes or { "n1", "n2" }
  description.defaults = description.defaults or { stickiness = 100 }
  return roost.cluster(description):plan({ release = release }):outcome()
end

function check.fate(result, id)
  return result.fates[result.plan.by_id[id]]
end

--- Such as "move n2 Started", or "- Stopped" for what stays stopped.
function check.state(result, id)
  local fate = check.fate(result, id)
  return ("%s %s%s"):format(fate.change or "-", fate.node and fate.node.name .. " " or "", fate.role)
end

--- The kinds along a chain, each with the resource whose step it marks.
function check.chain(cause)
  local links = {}
  while cause do
    links[#links + 1], cause = cause.resource.id .. " " .. cause.kind, cause.from
  end
  return links
end

function check.why(result, id)
  return check.chain(check.fate(result, id).cause)
end

return check
