--- Finding a profile by its name, or in a file.
local Profile = require("roost.profile")
local expect = require("roost.expect")
local fault = require("roost.fault")
local list = require("roost.list")
local spec = require("roost.spec")

local OPTIONS = { base = "table", settings = "table", trust = "boolean" }

---@param text string  as for `--profile`
---@param bundled table<string, fun(): roost.Profile>
---@param default string  the bundled profile that a file gets, unless it is given another base
---@param options? roost.ProfileOptions
---@return roost.Profile
return function(text, bundled, default, options)
  expect.options(options, OPTIONS, "roost.profile")
  options = options or {}
  if options.base and not Profile.is(options.base) then
    expect.refuse("the option base of roost.profile", "a profile", options.base)
  end
  local name, settings = spec.parse(text, "profile", options.settings)
  if spec.is_file(name) then
    local base, given = options.base or bundled[default](), { trust = options.trust, settings = settings }
    return require("roost.profile.file").parse(spec.read_file(name), name, base, given)
  elseif not bundled[name] then
    fault.raise("usage", fault.unknown("profile", name, list.sorted_keys(bundled)))
  elseif options.base then
    fault.raise("usage", ("%s is a whole profile, so no other can come before it"):format(name))
  elseif next(settings) then
    fault.raise("usage", ("the profile %s takes no options"):format(name))
  end
  return bundled[name]()
end
