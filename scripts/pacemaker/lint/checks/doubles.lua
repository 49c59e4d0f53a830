--- What the status shows running, or promoted, on more nodes than it may.
local doubles = require("roost.analysis.doubles")
local find_doubles = require("roost.pacemaker.doubles")

---@type roost.pacemaker.Check[]
return {
  {
    name = "runs-twice",
    level = "error",
    problem = "{claim}",
    consequence = "the copies can serve different data, or damage what they share; {reaction}",
    mend = "{mend}",
    find = function(survey, found)
      for _, double in ipairs(find_doubles(survey.plan)) do
        local facts = { claim = doubles.claim(double), id = double.name }
        if doubles.stays(survey.plan:outcome(), double) then
          facts.reaction = "the cluster leaves it so"
          facts.mend = ("find out which has the right data, and %s the rest by hand"):format(
            double.promoted and "demote" or "stop"
          )
        else
          facts.level = "warning"
          facts.reaction = "the cluster is about to end that, without regard to their data"
          facts.mend = "check the data, and find out how it came about: by hand, at boot, or in a split"
        end
        local primitive = double.copies[1].resource --[[@as roost.pacemaker.Resource]]
        found(primitive.definition.element, facts)
      end
    end,
  },
}
