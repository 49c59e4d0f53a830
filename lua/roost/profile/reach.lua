--- What a sandboxed profile file can reach: all that a policy can, and besides that the rows, `plan:assign`,
--- `plan:place` and the steps of its base. The cluster stays out of reach, since it holds the agents' parameters.
local Plan = require("roost.plan")
local Profile = require("roost.profile")
local core = require("roost.core")
local expect = require("roost.expect")
local fault = require("roost.fault")
local list = require("roost.list")
local policies = require("roost.policy.reach").sandbox
local roost = require("roost")
local steps = require("roost.profile.steps")
local tree = require("roost.tree")

local reach = {}

local space = core.space({ "node" })

--- The methods that a step may call and a policy may not, by the metatable of the object.
local STEP_METHODS = {
  [Plan] = { "assign", "open_nodes", "place" },
  [Profile] = { "replace", "with" },
  [getmetatable(space:row())] = { "add", "add_on", "add_row", "ban", "copy", "put", "restrict", "set_on" },
}

local PROFILE_FIELDS = { "name", "title", "resource_steps" }
local DEFINABLE = { "assign", "constraints", "formats", "name", "place", "resource_steps", "steps", "title" }

local model = steps.for_users(roost.model)

--- `roost.profile`, for a profile file: the errors of its steps name the step.
---@param definition any
---@param options? roost.ProfileOptions
---@return roost.Profile
local function define(definition, options)
  local profile = roost.profile(definition, options)
  if type(definition) ~= "table" then
    return profile
  end
  local named, for_one = {}, {}
  for i, step in ipairs(profile.steps) do
    named[i] = step
    if step[2] ~= roost.model then
      named[i] = { step[1], steps.named(step[1], step[2]) }
    end
  end
  for name, run in pairs(profile.resource_steps) do
    for_one[name] = steps.named(name, run)
  end
  return Profile.altered(profile, { steps = named, resource_steps = for_one })
end

--- Parts are handed clusters and a profile's own records, so only a trusted file may have them.
---@param given table
local function refuse_parts(given)
  if given.parts then
    fault.raise("usage", "only a trusted profile file may have parts")
  end
end

---@param definition any
---@return roost.Profile
local function define_in_sandbox(definition)
  expect.type(definition, "table", "in the sandbox, the argument of roost.profile")
  refuse_parts(definition)
  require("roost.profile.check").definition(definition)
  for _, key in ipairs(list.sorted_keys(definition)) do
    if not list.find(DEFINABLE, key) then
      fault.raise("usage", fault.unknown("field of a profile", key, DEFINABLE))
    end
  end
  for _, step in ipairs(definition.steps) do
    if step[2] == model then
      step[2] = roost.model
    end
  end
  return define(definition)
end

---@param profile roost.Profile
---@param additions any
---@return roost.Profile
local function with_in_sandbox(profile, additions)
  if type(additions) == "table" then
    refuse_parts(additions)
  end
  return profile:with(additions)
end

---@type table<table, table<string, function>>
local offered_steps = setmetatable({}, { __mode = "k" })

--- What a script gets in place of a field, if not the field itself.
---@param object any
---@param key any
---@return any
local function stand_in(object, key)
  if key == "with" and Profile.is(object) then
    return with_in_sandbox
  elseif key == "resource_steps" and Profile.is(object) then
    local own = object.resource_steps
    if not offered_steps[own] then
      offered_steps[own] = {}
      for name, step in pairs(own) do
        offered_steps[own][name] = steps.for_users(step)
      end
    end
    return offered_steps[own]
  end
end

local PLAN_FIELDS = list.join(policies.fields_of(setmetatable({}, Plan)) --[[@as string[] ]], { "profile" })

---@type roost.SandboxOptions
reach.sandbox = {
  modules = { roost = tree.with(policies.modules.roost, { model = model, profile = define_in_sandbox }) },
  stand_in = stand_in,
  fields_of = function(object)
    if getmetatable(object) == Plan then
      return PLAN_FIELDS
    elseif Profile.is(object) then
      return PROFILE_FIELDS
    end
    return policies.fields_of(object)
  end,
  may_call = function(object, name)
    return policies.may_call(object, name) or list.find(STEP_METHODS[getmetatable(object)] or list.NONE, name) ~= nil
  end,
  is_step = function(work)
    return steps.offered[work] or work == Plan.place or work == Plan.assign
  end,
}

---@type roost.SandboxOptions
reach.trusted = { trust = true, modules = { roost = tree.with(roost, { profile = define }) } }

return reach
