--- The part `releases`: each release that is imitated, and what it changed in words.
local releases = require("roost.pacemaker.releases")

---@type roost.Releases
local listed = {}

for i, release in ipairs(releases.all) do
  local changes = {}
  for j, switch in ipairs(release.turns_on) do
    changes[j] = switch[2]
  end
  listed[i] = { version = release.version, from = release.from, to = release.to, changes = changes }
end

return listed
