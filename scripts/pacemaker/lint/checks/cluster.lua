--- Cluster options that hold everything back, or that leave part of the configuration unused.
local edits = require("roost.pacemaker.lint.edits")

---@type roost.pacemaker.Check[]
return {
  {
    name = "no-quorum",
    level = "warning",
    problem = "the cluster has no quorum, and no-quorum-policy is {policy}",
    consequence = "nothing may start",
    mend = "bring more nodes up; a cluster of two needs two_node or a quorum device in corosync.conf",
    find = function(survey, found)
      local plan = survey.plan
      if not plan.status.has_quorum and plan.status.quorum_policy ~= "ignore" and survey.primitives[1] then
        found(survey:option("no-quorum-policy"), { policy = plan.status.quorum_policy })
      end
    end,
  },
  {
    name = "quorum-ignored",
    level = "note",
    problem = "no-quorum-policy is ignore in a cluster of {count} nodes",
    consequence = "if the network splits, each part tries to run everything",
    mend = "remove the option: with three nodes or more a majority can decide",
    find = function(survey, found)
      if survey.options.quorum_policy == "ignore" and #survey.members >= 3 then
        -- Without quorum, that change would stop everything.
        local removal = survey.plan.status.has_quorum and edits.option("no-quorum-policy")
        found(survey:option("no-quorum-policy"), { count = #survey.members, edits = removal })
      end
    end,
  },
  {
    name = "cluster-paused",
    level = "warning",
    problem = "{option} is on",
    consequence = "{effect}",
    mend = "when the work is done, set {option}=false",
    find = function(survey, found)
      local function pause(is_on, option, effect)
        if is_on then
          found(survey:option(option), { option = option, effect = effect, edits = edits.option(option, "false") })
        end
      end
      pause(survey.options.maintenance, "maintenance-mode", "nothing is monitored or recovered")
      pause(survey.options.stop_all, "stop-all-resources", "nothing may run")
    end,
  },
  {
    name = "health-unused",
    level = "warning",
    problem = "{resource} reports the health of nodes, but node-health-strategy is none",
    consequence = "nothing leaves a node that turns red",
    mend = "set node-health-strategy, for example to migrate-on-red",
    find = function(survey, found)
      if survey.options.health_strategy ~= "none" then
        return
      end
      for _, primitive in ipairs(survey.primitives) do
        local element = primitive.definition.element
        if element.provider == "pacemaker" and (element.type or ""):find("^Health") then
          found(element, { resource = primitive, edits = edits.option("node-health-strategy", "migrate-on-red") })
        end
      end
    end,
  },
}
