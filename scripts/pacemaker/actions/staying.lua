--- Whether a resource, taken by itself, has nothing to do. The tests are cautious: to miss one only costs time.
local recurring = require("roost.pacemaker.actions.recurring")
local roles = require("roost.pacemaker.roles")

local staying = {}

---@class roost.StaySurvey
---@field graph roost.ActionGraph
---@field outdated table<roost.ResourceState, true>  the primitives whose histories do not match the configuration

--- Whether only a change of its node or role could give a primitive an action.
---@param survey roost.StaySurvey
---@param state roost.ResourceState
---@return boolean
local function is_ordinary(survey, state)
  local resource = state.resource
  local status, placement, requires = resource.status, resource.placement, resource.definition.requires
  if survey.outdated[state] or status.troubled or placement.failed or placement.blocked then
    return false
  elseif state.start_pending or state.partial_source or status.dangling or resource.active[2] then
    return false
  elseif resource.container or resource.fillers or resource.definition.is_connection then
    return false
  elseif requires == "unfencing" or (requires == "quorum" and survey.graph.plan.status.has_guests) then
    return false -- its start can depend on a fencing
  end
  for _, action in ipairs(state.actions) do
    if action.required or action.interval == 0 then
      return false
    end
  end
  return placement.managed
end

---@param graph roost.ActionGraph
---@param node roost.pacemaker.Node
---@return boolean
local function is_steady(graph, node)
  local is_changing = node.status.pending or node.status.maintenance or node.placement.shutting_down
  return graph:is_sound(node) and not (is_changing or node.definition.remote)
end

--- An instance of an anonymous clone that runs nowhere, and is not to run.
---@param state roost.ResourceState
---@return boolean
local function is_spare(state)
  return state.role == roles.STOPPED and not (state.resource.active[1] or state.resource.unique or state.actions[1])
end

--- Whether a primitive stays on its node in its role, with its monitors running.
---@param survey roost.StaySurvey
---@param state roost.ResourceState
---@return boolean
local function keeps_place(survey, state)
  local node, next_role = state.node, state.next_role
  if next_role == roles.UNKNOWN then
    next_role = roles.STARTED
  end
  if not node or node ~= state.resource.active[1] or next_role ~= state.role or next_role == roles.STOPPED then
    return false
  end
  return is_steady(survey.graph, node) and is_ordinary(survey, state) and recurring.are_running(survey.graph, state)
end

--- A resource "stays" if something of it runs, and nothing changes. A clone "shrinks" if it loses instances, but gains
--- none and keeps some, which restarts nothing that follows it. Anything else gets no answer here.
---@param survey roost.StaySurvey
---@param state roost.ResourceState
---@return "stays"|"shrinks"|nil
function staying.outlook_of(survey, state)
  if state.kind == "primitive" then
    return keeps_place(survey, state) and "stays" or nil
  elseif state.kind == "bundle" then
    return nil
  end
  local runs, outlook = false, "stays"
  for _, part in ipairs(state.parts) do
    if state.kind == "clone" and part.kind == "primitive" and not part.node then
      if not is_ordinary(survey, part) then
        return nil
      elseif not is_spare(part) then
        outlook = "shrinks"
      end
    elseif staying.outlook_of(survey, part) then
      runs = true
    else
      return nil
    end
  end
  return runs and outlook or nil
end

return staying
