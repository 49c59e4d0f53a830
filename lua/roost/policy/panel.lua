--- The policies of one plan, and how they are asked. No hook is handed a row that the plan uses.
local INFINITY = require("roost.core").INFINITY
local fault = require("roost.fault")
local list = require("roost.list")
local outermost = require("roost.resource").outermost
local policy = require("roost.policy")
local reach = require("roost.policy.reach")
local sandbox = require("roost.sandbox")

---@class roost.Adviser
---@field name string
---@field file? string
---@field hooks roost.Policy
---@field ready boolean  it has been prepared, or does not need to be

--- What one hook has said about one resource.
---@class roost.Advice
---@field policy string
---@field resource roost.Resource
---@field scores roost.Row
---@field refused roost.Set

---@class roost.Panel
---@field plan roost.Plan
---@field advisers roost.Adviser[]
---@field zeros roost.Row
local Panel = {}
Panel.__index = Panel

---@param plan roost.Plan
---@param policies roost.Policy[]
---@return roost.Panel
function Panel.new(plan, policies)
  local advisers = {}
  for i, given in ipairs(policies) do
    local hooks = type(given) == "table" and given.new and given.new() or given
    local flaw = policy.flaw(hooks)
    if flaw then
      fault.raise("usage", ("policy %d: %s"):format(i, flaw))
    end
    advisers[i] =
      { name = given.name or hooks.name or "#" .. i, file = given.file, hooks = hooks, ready = not hooks.prepare }
  end
  return setmetatable({ plan = plan, advisers = advisers }, Panel)
end

---@param adviser roost.Adviser
---@param hook string
---@param resource roost.Resource?
---@param problem roost.Fault|string
local function blame(adviser, hook, resource, problem)
  local cause = fault.is(problem) and problem --[[@as roost.Fault]] or { message = problem }
  local subject = resource and ", placing " .. resource.id or ""
  local message = ('policy %s, hook "%s"%s: %s'):format(adviser.name, hook, subject, cause.message)
  fault.raise("script", message, cause.line and cause.file or adviser.file, cause.line)
end

---@param adviser roost.Adviser
---@param hook string
---@param resource? roost.Resource
---@return any
function Panel:call(adviser, hook, resource, ...)
  local ok, result = pcall(sandbox.call, adviser.hooks[hook], self.plan, resource, ...)
  if not ok then
    blame(adviser, hook, resource, result)
  end
  return result
end

--- Moves some resources, or the top-level ones that they are in, to the front of the plan's.
---@param plan roost.Plan
---@param first (roost.Resource|string)[]
local function put_first(plan, first)
  if type(first) ~= "table" then
    error(("it gave a %s, not a list of resources"):format(type(first)), 0)
  end
  local order, seen = {}, {}
  for _, named in ipairs(list.join(first, plan.resources)) do
    local resource = plan:resource(named)
    if not rawequal(resource, plan.by_id[resource.id]) and not list.find(plan.resources, resource) then
      error("it gave a list with something that is no resource", 0)
    end
    local top = outermost(resource)
    order[#order + 1], seen[top] = not seen[top] and top or nil, true
  end
  table.move(order, 1, #order, 1, plan.resources)
end

function Panel:prepare()
  self.zeros = self.plan.space:row()
  for _, node in ipairs(self.plan.space_nodes) do
    self.zeros:put(node, 0)
  end
  for _, adviser in ipairs(self.advisers) do
    local first = adviser.hooks.prepare and self:call(adviser, "prepare")
    if first then
      local ok, problem = pcall(put_first, self.plan, first)
      if not ok then
        blame(adviser, "prepare", nil, problem --[[@as string]])
      end
    end
    adviser.ready = true
  end
end

--- Asks one hook of every policy about each subject, and adds to `heard` what is not silence.
---@param hook "filter"|"score"
---@param subjects roost.Resource[]
---@param open roost.Set
---@param role "Started"|"Promoted"
---@param heard roost.Advice[]
---@return roost.Set open  less what was refused
function Panel:ask(hook, subjects, open, role, heard)
  for _, adviser in ipairs(self.advisers) do
    for _, subject in ipairs(adviser.ready and adviser.hooks[hook] and subjects or list.NONE) do
      if open:count() == 0 then
        return open
      end
      local scores = self.plan.space:row()
      scores:extend(open, self.zeros)
      reach.scratch[scores] = true
      self:call(adviser, hook, subject, scores, role)
      reach.scratch[scores] = nil
      if scores:nodes(1):count() > 0 or (open - scores:nodes(0)):count() > 0 then
        local refused = open - scores:nodes(1 - INFINITY)
        heard[#heard + 1] = { policy = adviser.name, resource = subject, scores = scores, refused = refused }
        open = open - refused
      end
    end
  end
  return open
end

--- The first of the tied nodes that some policy prefers, and that policy's name.
---@param subjects roost.Resource[]
---@param tied roost.Set
---@param role "Started"|"Promoted"
---@return roost.Node?, string?
function Panel:prefer(subjects, tied, role)
  for _, adviser in ipairs(tied:count() > 1 and self.advisers or list.NONE) do
    for _, subject in ipairs(adviser.hooks.prefer and subjects or list.NONE) do
      local wish = self:call(adviser, "prefer", subject, tied:copy(), role)
      if wish and not pcall(tied.has, tied, wish) then
        local given = type(wish) == "string" and ('"%s"'):format(wish) or "a " .. type(wish)
        blame(adviser, "prefer", subject, ("it gave %s, which is no node"):format(given))
      elseif wish and tied:has(wish) then
        return self.plan.space:set({ wish }):nodes()[1], adviser.name
      end
    end
  end
end

---@param resource roost.Resource
---@param node roost.Node
function Panel:placed(resource, node)
  for _, adviser in ipairs(self.advisers) do
    if adviser.hooks.placed then
      self:call(adviser, "placed", resource, node)
    end
  end
end

return Panel
