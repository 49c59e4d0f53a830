--- Where a user's step meets Roost's own: its errors are given their place, and what it passes on is checked.
local expect = require("roost.expect")
local fault = require("roost.fault")
local list = require("roost.list")
local sandbox = require("roost.sandbox")

local steps = {}

--- The functions that `steps.for_users` has made. A sandboxed script may call them, and is not charged for their time.
---@type table<function, true>
steps.offered = setmetatable({}, { __mode = "k" })

--- The file of the user's function behind each step that `steps.named` has made.
---@type table<function, string>
steps.files = setmetatable({}, { __mode = "k" })

---@type table<roost.Fault, true>
local has_step = setmetatable({}, { __mode = "k" })

---@param plan roost.Plan
---@param value any
---@return boolean
local function is_in(plan, value)
  return type(value) == "table" and (plan.by_id[value.id] == value or list.find(plan.resources, value) ~= nil)
end

--- A step as a user's script may call it: with a plan, and with none but that plan's resources.
---@param step function
---@return function
function steps.for_users(step)
  local function checked(plan, resource)
    expect.plan(plan, "a step")
    if resource ~= nil and not is_in(plan, resource) then
      expect.refuse("the second argument of a step", "a resource of the plan", resource)
    end
    return step(plan, resource)
  end
  steps.offered[checked] = true
  return checked
end

--- A step whose errors name the file, the line and the step. Bad input is no error of the step's, and passes.
---@param name string
---@param written function  the user's own function
---@param run? function  what calls it, if it is not the step itself
---@return function
function steps.named(name, written, run)
  local function locate(problem)
    if fault.is(problem) and problem.kind == "input" or problem == "not enough memory" then
      return problem
    end
    local located = sandbox.blame(written, problem)
    if not has_step[located] and located.file == sandbox.file_of(written) then
      located.message = ('in the step "%s": %s'):format(name, located.message)
      has_step[located] = true
    end
    return located
  end
  local function step(plan, resource)
    local ok, result = xpcall(run or written, locate, plan, resource)
    if not ok then
      error(result, 0)
    end
    return result
  end
  steps.files[step] = sandbox.file_of(written)
  return step
end

return steps
