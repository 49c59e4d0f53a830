--- Hands a resource to the code that places its kind.
--- Placing is recursive: a resource has its primaries placed first, and a collective its parts.
local limits = require("roost.pacemaker.limits")

local dispatch = {}

--- It takes the arguments of `dispatch.place`.
---@alias roost.Placer fun(plan: roost.pacemaker.Plan, resource: roost.pacemaker.Resource, ...): any

--- Each kind has a file of its own, which is loaded when the first of that kind is met.
---@type table<string, roost.Placer>
local placers = setmetatable({}, {
  __index = function(loaded, kind)
    loaded[kind] = require("roost.pacemaker.placement." .. kind)
    return loaded[kind]
  end,
})

dispatch.placers = placers

--- The step for one resource that a user can replace, `group` or `clone`.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Node?
function dispatch.step(plan, resource)
  return require("roost.pacemaker.placement.own_steps").bundled(plan, resource)
end

--- The placers of a profile, by kind.
---@param profile roost.Profile
---@return table<string, roost.Placer>
function dispatch.placers_of(profile)
  local own = placers
  for kind, step in pairs(profile.resource_steps) do
    if step ~= dispatch.step then
      own = setmetatable({ [kind] = require("roost.pacemaker.placement.own_steps").run }, { __index = own })
    end
  end
  return own
end

--- Places a resource, and returns its node if it has just one.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param preferred? roost.pacemaker.Node  wins a tie
---@param trial? boolean  the caller may take the result back
---@return roost.pacemaker.Node?
function dispatch.place(plan, resource, preferred, trial)
  local placement = plan.placement
  local depth = placement.depth + 1
  if depth > limits.chain then
    limits.check(plan.config, depth, limits.chain, "colocations in one chain", resource.definition.element)
  end
  placement.depth = depth
  local node = placement.placers[resource.kind](plan, resource, preferred, trial)
  placement.depth = depth - 1
  return node
end

--- Shows the observer the rows of a resource and of all that is in it. This is where a dump gets its lines.
---@param plan roost.pacemaker.Plan
---@param stage string
---@param resource roost.pacemaker.Resource
function dispatch.show(plan, stage, resource)
  local observe = plan.observer.scores
  if observe and not resource.orphan then
    observe(plan, stage, resource)
    local children = resource.children
    for i = 1, #children do
      dispatch.show(plan, stage, children[i])
    end
  end
end

return dispatch
