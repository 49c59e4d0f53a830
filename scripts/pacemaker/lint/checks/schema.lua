--- What makes Pacemaker refuse the whole CIB. No cluster holds such a CIB, so it is mended in the file, by no command.
local schemas = require("roost.pacemaker.schemas")
local wording = require("roost.cib.grammar.wording")

--- The nearest element that has an id of its own: a flawed one, or one that it lies in.
---@param survey roost.Survey
---@param element roost.Element
---@return string
local function id_near(survey, element)
  local named = element ---@type roost.Element?
  while named and not named.id do
    named = survey.parents[named]
  end
  return named and named.id or element.tag
end

--- Whether `duplicate-id` or `ignored` has the same to say.
---@param flaw roost.cib.Flaw
---@param ignored table<integer, true>  by line
---@return boolean
local function is_reported_elsewhere(flaw, ignored)
  return flaw.kind == "duplicate" or (flaw.kind == "dangling" and ignored[flaw.element.line] == true)
end

---@type roost.pacemaker.Check[]
return {
  {
    name = "refused-schema",
    level = "error",
    problem = "{problem}",
    consequence = "it plans nothing, so nothing is started or recovered",
    mend = "{mend}",
    find = function(survey, found)
      local refusal = schemas.refused_name(survey.plan)
      if refusal then
        found({ id = "validate-with", line = survey.plan.cluster.root.line }, refusal)
      end
    end,
  },
  {
    name = "refused-content",
    level = "error",
    problem = "{problem}",
    consequence = "Pacemaker refuses the whole configuration",
    mend = "{mend}",
    find = function(survey, found)
      local ignored = {}
      for _, warning in ipairs(survey:once(survey.ignored)) do
        ignored[warning.line or 0] = true
      end
      for _, flaw in ipairs(survey:once(survey.flaws)) do
        if not is_reported_elsewhere(flaw, ignored) then
          local said = wording(flaw)
          found({ id = id_near(survey, flaw.child or flaw.element), line = said.line }, said)
        end
      end
    end,
  },
}
