--- A profile is a whole scheduler: named steps that a plan goes through in order.
local fault = require("roost.fault")

---@alias roost.Step { [1]: string, [2]: fun(plan: roost.Plan) }  a name, and what to do

---@class roost.Profile
---@field name string
---@field steps roost.Step[]
---@field switches table<string, boolean>  the behaviours that the steps are to show
---@field labels? table<string, string>  what a dump calls the scores of each kind of resource
local Profile = {}
Profile.__index = Profile

---@param definition { name: string, steps: roost.Step[], switches?: table<string, boolean>, labels?: table }
---@return roost.Profile
function Profile.new(definition)
  for i, step in ipairs(definition.steps or fault.raise("usage", "a profile needs steps")) do
    if type(step) ~= "table" or type(step[1]) ~= "string" or type(step[2]) ~= "function" then
      fault.raise("usage", ("step %d of a profile is not { name, function }"):format(i))
    end
  end
  return setmetatable({
    name = definition.name or "custom",
    steps = definition.steps,
    switches = definition.switches or {},
    labels = definition.labels,
  }, Profile)
end

--- A new profile in which `run` takes the place of one step. It is given that step too, to call if it likes.
---@param name string
---@param run fun(plan: roost.Plan, original: fun(plan: roost.Plan))
---@return roost.Profile
function Profile:replace(name, run)
  local steps, names, found = {}, {}, false
  for i, step in ipairs(self.steps) do
    local function replacement(plan)
      run(plan, step[2])
    end
    steps[i], names[i] = step[1] == name and { name, replacement } or step, step[1]
    found = found or step[1] == name
  end
  if not found then
    fault.raise("usage", fault.unknown("step", name, names))
  end
  return Profile.new({ name = self.name, steps = steps, switches = self.switches, labels = self.labels })
end

---@param plan roost.Plan
function Profile:run(plan)
  for _, step in ipairs(self.steps) do
    step[2](plan)
  end
  if plan.hooks then
    plan.hooks.finish()
  end
end

return Profile
