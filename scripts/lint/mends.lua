--- Gives findings their commands. Each mend is tried first, so that it can say what else it does, and so that none
--- which stops a service is offered.
local list = require("roost.list")
local side_effects = require("roost.explain.side_effects")
local wording = require("roost.lint.wording")

--- A trial plans the whole cluster. So that time stays linear, a check has trials for this many resources in all,
--- but never fewer than the findings that the text shows.
local EFFORT, FEWEST_TRIALS = 2000, 5

local UNTRIED = "may stop or move resources: it was not tried, so give a changed copy of the CIB to roost review"

---@class roost.Mends
---@field private plan roost.Plan
---@field private part roost.Lint
---@field private most_trials integer
---@field private trials table<string, integer>  by check
local Mends = {}
Mends.__index = Mends

---@param plan roost.Plan
---@return roost.Mends
function Mends.new(plan)
  return setmetatable({
    plan = plan,
    part = plan.profile:part("lint"),
    most_trials = math.max(FEWEST_TRIALS, EFFORT // (#plan:primitives() + 1)),
    trials = {},
  }, Mends)
end

--- What some edits do to the cluster. Nothing if they were not tried.
---@private
---@param check string
---@param edits any
---@return roost.SideEffect[]?
function Mends:try(check, edits)
  self.trials[check] = (self.trials[check] or 0) + 1
  if self.part.try and self.trials[check] <= self.most_trials then
    return side_effects.between({ self.plan:outcome() }, { self.part.try(self.plan, edits):outcome() })
  end
end

---@param effect roost.SideEffect
---@return boolean
local function is_harm(effect)
  return effect.change == "stop" or effect.change == "fence"
end

--- Fills in a finding's commands, and what else they do.
---@param finding roost.LintFinding
---@param facts table<string, any>  as the check gave them
function Mends:offer(finding, facts)
  local edits = facts.edits
  if not edits then
    return
  end
  local effects = {} ---@type roost.SideEffect[]?
  if not facts.is_harmless then
    effects = self:try(finding.check, edits)
  end

  if effects and list.any(effects, is_harm) then
    local harm = side_effects.in_words(list.filter(effects, is_harm))
    if not facts.fallback then
      finding.mend = ("%s. There is no command, because as things are that %s"):format(finding.mend, harm)
      return
    end
    finding.mend = ("%s, because that %s"):format(wording.fill(facts.fallback.mend, facts), harm)
    edits = facts.fallback.edits
    effects = {}
  end

  finding.commands = self.part.commands(self.plan, edits)
  finding.side_effects = effects
  if effects then
    finding.also = side_effects.in_words(effects)
  else
    finding.also = UNTRIED
  end
end

return Mends
