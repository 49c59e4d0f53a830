--- The part `refusal`: why a release would not read a CIB at all.
local releases = require("roost.pacemaker.releases")
local schemas = require("roost.pacemaker.schemas")

---@type roost.Refuser
return function(plan)
  ---@cast plan roost.pacemaker.Plan
  local refusal = schemas.refused_name(plan)
  if refusal then
    return refusal
  end
  local unknown = schemas.unknown_name(plan)
  if unknown then
    local element = unknown.element
    local where = element.line and ("on line %d, "):format(element.line) or ""
    local problem = 'Pacemaker refuses this configuration: %s%s names "%.64s", and nothing has that id'
    return {
      problem = problem:format(where, element.id or element.tag, unknown.name),
      mend = "correct it, or remove it",
    }
  end
  local flaws = schemas.refused_content(plan)
  if not flaws[1] then
    return nil
  end
  local first = require("roost.cib.grammar.wording")(flaws[1])
  local version = releases.nearest(plan.profile.origin.name).version
  return {
    problem = ("Pacemaker %s refuses this CIB: on line %d, %s"):format(version, first.line, first.problem),
    mend = flaws[2] and ("roost lint lists all %d flaws"):format(#flaws) or first.mend,
  }
end
