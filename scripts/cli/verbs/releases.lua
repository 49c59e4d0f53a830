---@return { releases: roost.Releases }
local function run()
  return { releases = require("roost").release():part("releases") }
end

---@param answer { releases: roost.Releases }
---@param to roost.Output
local function text(answer, to)
  for i, release in ipairs(answer.releases) do
    local changes = release.changes
    if i == 1 then
      changes = { "The oldest profile. Each later one lists what it changes." }
    else
      to:write("\n")
    end
    to:write(release.version)
    if release.from ~= release.to then
      to:write((" (for %s to %s)"):format(release.from, release.to))
    end
    to:write("\n")
    for _, change in ipairs(changes) do
      to:write("- ", change, "\n")
    end
  end
end

---@type roost.Verb
return {
  summary = "list the releases of Pacemaker, and what each changed in placement",
  run = run,
  formats = { text = text },
}
