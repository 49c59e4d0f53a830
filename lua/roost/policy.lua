--- Policies: finding one by name or in a file, and giving it its options. `roost.policy.hooks` runs them.
local fault = require("roost.fault")
local list = require("roost.list")
local sandbox = require("roost.sandbox")
local spec = require("roost.spec")

local policy = {}

--- Every hook is optional. `scores` is a row of zeros for the nodes that are still open.
---@class roost.Policy
---@field name? string
---@field file? string
---@field narrow? boolean  its hooks concern only what its `prepare` gives, so a profile need not call them for the rest
---@field prepare? fun(plan: roost.Plan): any  may give a list of the resources to place first
---@field filter? fun(plan: roost.Plan, resource: roost.Resource, scores: roost.Row, role: "Started"|"Promoted")
---@field score? fun(plan: roost.Plan, resource: roost.Resource, scores: roost.Row, role: "Started"|"Promoted")
---@field prefer? fun(plan: roost.Plan, resource: roost.Resource, tied: roost.Set, role: "Started"|"Promoted"): any
---@field placed? fun(plan: roost.Plan, resource: roost.Resource, node: roost.Node)
---@field new? fun(): roost.Policy  in place of hooks: makes them afresh for each plan

---@class roost.BundledPolicies
---@field names string[]
---@field load fun(name: string): any  what the policy's file returns

local HOOKS = { "prepare", "filter", "score", "prefer", "placed" }

--- What keeps a value from being a table of hooks.
---@param hooks any
---@return string?
function policy.flaw(hooks)
  if type(hooks) ~= "table" then
    return ("a policy is a table of hooks, not %s"):format(hooks == nil and "nothing" or "a " .. type(hooks))
  end
  local flaws, has_hook = {}, false
  for key, value in pairs(hooks) do
    if list.find(HOOKS, key) then
      has_hook = true
      if type(value) ~= "function" then
        flaws[#flaws + 1] = ('the hook "%s" is not a function'):format(key)
      end
    elseif key == "name" and type(value) ~= "string" then
      flaws[#flaws + 1] = "the name of a policy is a string"
    elseif type(key) == "string" and type(value) == "function" then
      flaws[#flaws + 1] = fault.unknown("hook", key, HOOKS)
    end
  end
  if not (flaws[1] or has_hook) then
    return "a policy needs one of the hooks " .. table.concat(HOOKS, ", ")
  end
  table.sort(flaws)
  return flaws[1]
end

--- `evaluate` is called again for each plan, so that nothing a policy remembers outlives the plan.
---@param evaluate fun(): any  gives a table of hooks, or a function that makes one
---@param settings table<string, any>
---@param name string
---@param file? string
---@return roost.Policy
local function renewable(evaluate, settings, name, file)
  local function new()
    local hooks = evaluate()
    if type(hooks) == "function" then
      hooks = sandbox.call(hooks, spec.arguments(sandbox.parameters(hooks), settings, "policy " .. name))
    else
      spec.arguments({}, settings, "policy " .. name)
    end
    local flaw = policy.flaw(hooks)
    if flaw then
      fault.raise("script", flaw, file)
    end
    return hooks
  end
  return { name = new().name or name, file = file, new = new }
end

---@param bundled roost.BundledPolicies
---@param name string
---@param settings table<string, any>
---@return roost.Policy
local function load_bundled(bundled, name, settings)
  if not list.find(bundled.names, name) then
    fault.raise("usage", fault.unknown("policy", name, bundled.names))
  end
  local ok, result = pcall(renewable, function()
    return bundled.load(name)
  end, settings, name)
  if ok then
    return result
  end
  local problem = result --[[@as roost.Fault]]
  if fault.is(problem) and problem.kind == "script" then -- it has refused an option's value
    fault.raise("usage", ("policy %s: %s"):format(name, problem.message))
  end
  error(problem, 0)
end

---@class roost.PolicyOptions
---@field trust? boolean  run it outside the sandbox
---@field settings? table<string, any>  its options, besides those in the name

--- Whether a script has one of the calls that give a profile.
---@param text string
---@return boolean
local function makes_profile(text)
  return list.any({ ":with%s*[({]", ":replace%s*%(", "roost%.profile%s*[({]" }, function(call)
    return text:find(call)
  end)
end

--- A policy from the text of a file.
---@param text string
---@param file string  what messages call it
---@param options? roost.PolicyOptions
---@return roost.Policy
function policy.parse(text, file, options)
  options = options or {}
  local limits = options.trust and { trust = true } or require("roost.policy.reach").sandbox
  local ok, result = pcall(renewable, function()
    return sandbox.run(text, file, limits)
  end, options.settings or {}, file:match("([^/]*)%.lua$") or file, file)
  if ok then
    return result
  end
  local problem = result --[[@as roost.Fault]]
  if fault.is(problem) and problem.kind == "script" and makes_profile(text) then
    problem.message = "this looks like a profile file, not a policy: give it as --profile (" .. problem.message .. ")"
  end
  error(problem, 0)
end

---@param text string  `NAME` or `FILE.lua`, and then perhaps `:key=value,...`
---@param bundled roost.BundledPolicies
---@param options? roost.PolicyOptions
---@return roost.Policy
function policy.load(text, bundled, options)
  options = options or {}
  local name, settings = spec.parse(text, "policy", options.settings)
  if spec.is_file(name) then
    return policy.parse(spec.read_file(name), name, { trust = options.trust, settings = settings })
  end
  return load_bundled(bundled, name, settings)
end

return policy
