--- Making one profile from another: `profile:with` and `profile:replace`.
local Profile = require("roost.profile")
local check = require("roost.profile.check")
local expect = require("roost.expect")
local fault = require("roost.fault")
local list = require("roost.list")
local steps = require("roost.profile.steps")
local tree = require("roost.tree")

local derive = {}

--- Where a profile stands for one for each cluster, each of those is changed in the same way.
---@param profile roost.Profile
---@param changes fun(profile: roost.Profile): table<string, any>  gives the fields that differ
---@return roost.Profile
local function changed(profile, changes)
  local fields, choose = changes(profile), profile.for_cluster
  if choose then
    function fields.for_cluster(cluster, options)
      local chosen, note = choose(cluster, options)
      return changed(chosen, changes), note
    end
  end
  return Profile.altered(profile, fields)
end

---@param profile any
---@param method string
local function check_self(profile, method)
  if not Profile.is(profile) then
    fault.raise("usage", ("%s is a method of a profile: call it with a colon"):format(method))
  end
end

---@param profile roost.Profile
---@param additions roost.ProfileAdditions
---@return roost.Profile
function derive.with(profile, additions)
  check_self(profile, "with")
  check.additions(additions)
  return changed(profile, function(base)
    local fields = {
      constraints = tree.with(base.constraints, additions.constraints or {}),
      formats = tree.with(base.formats),
      parts = tree.with(base.parts, additions.parts or {}),
    }
    for name, by_verb in pairs(additions.formats or {}) do
      fields.formats[name] = tree.with(base.formats[name] or {}, by_verb)
    end
    if additions.name then
      fields.name = additions.name
      fields.title = false
    end
    return fields
  end)
end

---@param name string
---@param run function
---@param original function
---@return function
local function replacement(name, run, original)
  local callable = steps.for_users(original)
  return steps.named(name, run, function(plan, resource)
    return run(plan, callable, resource)
  end)
end

---@param profile roost.Profile
---@param name string
---@param run function
---@return roost.Profile
function derive.replace(profile, name, run)
  check_self(profile, "replace")
  expect.type(name, "string", "the name of a step")
  expect.type(run, "function", ('what replaces the step "%s"'):format(name))
  return changed(profile, function(base)
    local names = {}
    for i, step in ipairs(base.steps) do
      if step[1] == name then
        return { steps = tree.with(base.steps, { [i] = { name, replacement(name, run, step[2]) } }) }
      end
      names[i] = step[1]
    end
    local original = base.resource_steps[name]
    if not original then
      fault.raise("usage", fault.unknown("step", name, list.join(names, list.sorted_keys(base.resource_steps))))
    end
    return { resource_steps = tree.with(base.resource_steps, { [name] = replacement(name, run, original) }) }
  end)
end

return derive
