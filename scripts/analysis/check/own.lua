--- Calls a user's own `holds`.
local fault = require("roost.fault")
local list = require("roost.list")
local sandbox = require("roost.sandbox")

local FATE_FIELDS = { "resource", "node", "role", "change", "service", "failed", "stuck", "surplus", "unmanaged" }

---@param copy roost.Copy
---@return roost.Copy
local function public_copy(copy)
  return { node = copy.node, role = copy.role, unknown = copy.unknown }
end

--- A result with only its documented fields. A profile's own would lead a sandboxed script to the agents' parameters.
---@param result roost.Result
---@return table
local function public_result(result)
  local shown = { plan = result.plan, quorum = result.quorum, resources = {}, fates = {}, nodes = {} }
  for i, fate in ipairs(result.resources) do
    local public = { before = list.map(fate.before, public_copy), after = list.map(fate.after, public_copy) }
    for _, field in ipairs(FATE_FIELDS) do
      public[field] = fate[field]
    end
    shown.resources[i] = public
    shown.fates[fate.resource] = public
  end
  for _, node in ipairs(result.plan.nodes) do
    shown.nodes[node] = { state = result.nodes[node].state }
  end
  return shown
end

--- The plan at rest has nothing left to fence, so the function is shown all that was fenced on the way.
---@param side roost.ClusterSide
---@return table
local function at_rest(side)
  local shown, plan, is_listed = public_result(side.run.result), side.run.result.plan, {}
  shown.fenced = {}
  for _, result in ipairs(side.transitions) do
    for _, fencing in ipairs(result.fenced) do
      local name = fencing.node.name
      if not is_listed[name] then
        is_listed[name] = true
        table.insert(shown.fenced, { node = plan:node(name), action = fencing.action })
      end
    end
  end
  return shown
end

--- Why the function does not hold once a side rests. Nothing if it does.
---@param expectation roost.Expectation
---@param side roost.ClusterSide
---@return string?
return function(expectation, side)
  local answer, why = sandbox.call(expectation.holds, at_rest(side))
  if type(answer) == "number" or type(answer) == "string" then -- 0 and "no" would pass
    local message = ("%s.holds must return true or false, not a %s"):format(expectation.path, type(answer))
    fault.raise("script", message, expectation.file)
  elseif not answer then
    return type(why) == "string" and why or ("the function returns %s"):format(answer)
  end
end
