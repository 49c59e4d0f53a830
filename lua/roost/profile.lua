--- A profile is a whole scheduler: named steps that a plan goes through in order, and the parts that go with them.
local fault = require("roost.fault")
local tree = require("roost.tree")

---@alias roost.Step { [1]: string, [2]: fun(plan: roost.Plan) }  a name, and what to do

---@class roost.ProfileDefinition
---@field name? string
---@field title? string  what a sentence calls it, if not by its name
---@field steps roost.Step[]
---@field parts? table<string, fun(): any>  each function loads one part, since most runs need few of them

--- The library asks for the parts below. Those of the analyses and the command are in lua/types/parts.lua.
--- - `read`: a function from a cluster to that cluster in the form that the steps take
--- - `events`: a `roost.Events`
--- - `outcome`: a function from a plan to its result
--- - `next_status`: a function from a result to the cluster that it leaves
--- - `together`: some or all of a `roost.Together`
---@class roost.Profile: roost.ProfileDefinition
---@field name string
---@field parts table<string, fun(): any>
local Profile = {}
Profile.__index = Profile

---@param steps any
local function check_steps(steps)
  if type(steps) ~= "table" then
    fault.raise("usage", "a profile needs steps")
  end
  for i, step in ipairs(steps) do
    if type(step) ~= "table" or type(step[1]) ~= "string" or type(step[2]) ~= "function" then
      fault.raise("usage", ("step %d of a profile is not { name, function }"):format(i))
    end
  end
end

--- Any other fields of the definition are kept, for the profile's own steps to read.
---@param definition roost.ProfileDefinition
---@return roost.Profile
function Profile.new(definition)
  check_steps(definition.steps)
  local profile = tree.with(definition, { name = definition.name or "custom", parts = definition.parts or {} })
  return setmetatable(profile, Profile) --[[@as roost.Profile]]
end

--- A new profile in which `run` takes the place of one step. It is given that step too, to call if it likes.
---@param name string
---@param run fun(plan: roost.Plan, original: fun(plan: roost.Plan))
---@return roost.Profile
function Profile:replace(name, run)
  local steps, names, is_found = {}, {}, false
  for i, step in ipairs(self.steps) do
    names[i] = step[1]
    if step[1] == name then
      local function replacement(plan)
        run(plan, step[2])
      end
      steps[i] = { name, replacement }
      is_found = true
    else
      steps[i] = step
    end
  end
  if not is_found then
    fault.raise("usage", fault.unknown("step", name, names))
  end
  return Profile.new(tree.with(self, { steps = steps }))
end

--- A part, or nothing if the profile has none of that name.
---@param name string
---@return any
function Profile:find(name)
  local load = self.parts[name]
  return load and load()
end

--- A part that the caller cannot do without.
---@param name string
---@return any
function Profile:part(name)
  return self:find(name) or fault.raise("usage", ('the profile %s has no part "%s"'):format(self.name, name))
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
