--- Profile files. One returns a function from a base to the profile that shall plan.
local Profile = require("roost.profile")
local expect = require("roost.expect")
local fault = require("roost.fault")
local reach = require("roost.profile.reach")
local sandbox = require("roost.sandbox")
local spec = require("roost.spec")

local file = {}

---@class roost.ProfileOptions: roost.PolicyOptions
---@field base? roost.Profile  what a file is given. The default is the cluster's own release of Pacemaker

--- The file is run again for each plan, so that nothing it remembers outlives the plan.
---@param text string
---@param path string  what messages call it
---@param base roost.Profile
---@param options roost.PolicyOptions
---@return roost.Profile
function file.parse(text, path, base, options)
  local limits = options.trust and reach.trusted or reach.sandbox
  local function made_on(given)
    local make = sandbox.run(text, path, limits)
    if type(make) ~= "function" then
      fault.raise("script", "a profile file returns a function of its base, not " .. expect.described(make), path)
    end
    local parameters = { table.unpack(sandbox.parameters(make), 2) }
    local plain = Profile.altered(given, { for_cluster = false })
    local made = sandbox.call(make, plain, spec.arguments(parameters, options.settings or {}, "profile " .. path))
    if not Profile.is(made) then
      fault.raise("script", "its function must return a profile, not " .. expect.described(made), path)
    end
    return made
  end

  local sample = made_on(base)
  local function for_cluster(cluster, plan_options)
    local chosen, note = base, nil
    if sample.origin == base.origin and base.for_cluster then
      chosen, note = base.for_cluster(cluster, plan_options)
    end
    local made = made_on(chosen)
    if made.for_cluster then -- a trusted file has taken another base
      return made.for_cluster(cluster, plan_options)
    end
    return made, note
  end
  return Profile.altered(sample, { for_cluster = for_cluster, file = path })
end

return file
