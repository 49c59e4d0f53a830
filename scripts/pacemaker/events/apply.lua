--- Applies events that happen at once, and then counts the votes again if any node has come or gone.
local Draft = require("roost.pacemaker.events.draft")

---@param cluster roost.Cluster
---@param happening roost.CheckedEvent[]
---@param options roost.PlanOptions
---@return roost.Cluster
---@return roost.EarlyWarning[] warnings
return function(cluster, happening, options)
  local draft = Draft.new(cluster, options)
  local changes_votes = false
  for _, event in ipairs(happening) do
    local kind = event.kind --[[@as roost.pacemaker.EventKind]]
    require("roost.pacemaker.events." .. kind.file)[kind.name](draft, event.subject, event)
    changes_votes = changes_votes or kind.changes_votes == true
  end
  if changes_votes and draft:counts_votes() then
    require("roost.pacemaker.quorum.recount").after_events(draft, happening)
  end
  return draft:finish(), draft.warnings
end
