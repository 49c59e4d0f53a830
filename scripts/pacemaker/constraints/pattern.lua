--- `rsc-pattern`: a POSIX extended regular expression over the ids of the top-level resources.
local core = require("roost.core")
local fault = require("roost.fault")
local limits = require("roost.pacemaker.limits")
local names = require("roost.pacemaker.constraints.names")

local pattern = {}

--- The C library writes each repetition out when it compiles, so nested ones multiply. This is an upper bound.
---@param expression string
---@return number
local function written_out_size(expression)
  local sizes = { 0.0 } -- of each open group; floats, since integers could overflow
  local last = 0.0 -- the size of what a repetition would repeat
  for position = 1, #expression do
    local character = expression:sub(position, position)
    local low, high = expression:match("^{(%d*),?(%d*)}", position)
    if character == "(" then
      table.insert(sizes, 0.0)
      last = 0.0
    elseif character == ")" and #sizes > 1 then
      last = table.remove(sizes) + 1
      sizes[#sizes] = sizes[#sizes] + last
    elseif low or character == "+" then
      local times = math.max(tonumber(low) or 1, tonumber(high) or 1) + 1
      sizes[#sizes] = sizes[#sizes] + last * (times - 1)
      last = last * times
    else
      sizes[#sizes] = sizes[#sizes] + 1
      local may_be_in_repetition = character:find("[%d,}*?]")
      last = may_be_in_repetition and math.max(last, 1) or 1
    end
  end
  return sizes[1] + #sizes
end

--- Refuses an expression that could take too long. Gives nothing for one that is not valid.
---@param plan roost.pacemaker.Plan
---@param expression string
---@param element roost.Element  that has it
---@param what string  what messages call it
---@return roost.Regex?
function pattern.compile(plan, expression, element, what)
  local size = math.max(written_out_size(expression), #expression)
  limits.check(plan.config, size, limits.pattern_size, ("characters in %s with its repetitions"):format(what), element)
  if expression:gsub("\\\\", ""):find("\\[1-9]") then -- no part of POSIX, and they can take exponential time
    local message = "%s: back-references in %s are not supported"
    fault.raise("input", message:format(element.id, what), plan.config.file, element.line)
  end
  return (core.regex(expression))
end

--- Calls `visit` on each resource that matches, or that does not if the pattern starts with "!".
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@param visit fun(resource: roost.pacemaker.Resource, captures: string[]?)
function pattern.each(plan, constraint, visit)
  local negation, expression = constraint["rsc-pattern"]:match("^(!?)(.*)")
  local regex = pattern.compile(plan, expression, constraint, "an rsc-pattern")
  if not regex then
    return names.ignore(plan, constraint, "its rsc-pattern is not valid")
  end
  local is_idle = true
  for _, resource in ipairs(plan.resources) do
    local captures = regex:match(resource.id)
    if (captures == nil) == (negation == "!") then
      is_idle = false
      visit(resource, captures)
    end
  end
  if is_idle then
    table.insert(plan.constraints.idle_patterns, constraint)
  end
end

return pattern
