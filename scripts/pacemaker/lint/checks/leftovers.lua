--- What a command or a handler put there for a while, and nobody took away.
local DRBD_FENCE = require("roost.pacemaker.agents").DRBD_FENCE
local dates = require("roost.pacemaker.dates")
local edits = require("roost.pacemaker.lint.edits")
local list = require("roost.list")
local tree = require("roost.tree")

--- Calls `visit` on each location constraint whose id matches, with its facts and the time at which it ends, if any.
---@param survey roost.Survey
---@param id_pattern string
---@param visit fun(constraint: roost.Element, facts: table, ends: roost.Time?)
local function each_leftover(survey, id_pattern, visit)
  for _, constraint in ipairs(survey:all("rsc_location")) do
    if constraint.rsc and (constraint.id or ""):find(id_pattern) then
      local test = survey:within(constraint, "expression")[1]
      local limit = survey:within(constraint, "date_expression")[1]
      local node = constraint.node or (test and test.value)
      local role = (constraint.role or ""):lower()
      local what = (role == "master" or role == "promoted") and "be promoted" or "run"
      local facts = { id = constraint.id, resource = constraint.rsc, node = node or "a node", what = what }
      if constraint.id:find("^cli%-") then -- by its id, since to clear the resource would remove its other bans too
        facts.edits = edits.remove(constraint)
      end
      visit(constraint, facts, limit and dates.parse(limit["end"]))
    end
  end
end

--- Finds the leftovers that have no end.
---@param ... string  patterns for their ids
---@return fun(survey: roost.Survey, found: roost.Found)
local function lasting(...)
  local id_patterns = { ... }
  return function(survey, found)
    for _, id_pattern in ipairs(id_patterns) do
      each_leftover(survey, id_pattern, function(constraint, facts, ends)
        if not ends then
          found(constraint, facts)
        end
      end)
    end
  end
end

--- Removes a node's attribute, both from the configuration and from the status.
---@param survey roost.Survey
---@param node roost.pacemaker.Node
---@param name string
---@return roost.Edit[]?
local function lifting(survey, node, name)
  local removals = {}
  if edits.written(node.definition.element, "instance_attributes", name) then
    table.insert(removals, { kind = "attribute", node = node.name, name = name })
  end
  for _, state in ipairs(tree.children(tree.child(survey.plan.cluster.root, "status"), "node_state")) do
    if
      state.uname == node.name and edits.written(tree.child(state, "transient_attributes"), "instance_attributes", name)
    then
      table.insert(removals, { kind = "attribute", node = node.name, name = name, transient = true })
    end
  end
  return removals[1] and removals
end

local CLEAR = "remove the constraint"

---@type roost.pacemaker.Check[]
return {
  {
    name = "leftover-ban",
    level = "warning",
    problem = "a manual move or ban has left {resource} banned from {node}",
    consequence = "it cannot {what} there, even if no other node is left",
    mend = CLEAR,
    find = lasting("^cli%-ban%-", "^cli%-standby%-"),
  },
  {
    name = "leftover-move",
    level = "warning",
    problem = "a manual move has left {resource} tied to {node}",
    consequence = "after a failover it goes back as soon as that node returns, which is a second outage",
    mend = CLEAR,
    find = lasting("^cli%-prefer%-"),
  },
  {
    name = "leftover-drbd-fence",
    level = "warning",
    problem = "DRBD's fence handler has left {resource} promotable on {node} alone",
    consequence = "if that node fails, no other takes over",
    mend = "let the peers finish their resync, which removes it; delete it by hand only when all are UpToDate",
    find = lasting(DRBD_FENCE),
  },
  {
    name = "expired-move",
    level = "note",
    problem = "the time of this manual move of {resource} is over",
    consequence = "it does nothing, but looks as if it did",
    mend = CLEAR,
    find = function(survey, found)
      each_leftover(survey, "^cli%-", function(constraint, facts, ends)
        if ends and ends.seconds <= survey.plan.config.now.seconds then
          facts.is_harmless = true
          found(constraint, facts)
        end
      end)
    end,
  },
  {
    name = "node-set-aside",
    level = "note",
    problem = "{node} is in {mode}",
    consequence = "nothing can fail over to it",
    mend = "when the work is done, take it out of {mode}",
    find = function(survey, found)
      for _, node in ipairs(survey.plan.nodes) do
        if node.definition.element and (node.status.standby or node.status.maintenance) then
          local mode = node.status.standby and "standby" or "maintenance"
          found(
            node.definition.element,
            { id = node.name, node = node, mode = mode, edits = lifting(survey, node, mode) }
          )
        end
      end
    end,
  },
  {
    name = "unmanaged",
    level = "note",
    problem = "{setting} leaves {resources} unmanaged",
    consequence = "a failure is not recovered, and what must start or stop afterwards may wait for ever",
    mend = "when the work is done, remove {setting}",
    find = function(survey, found)
      for _, setting in ipairs({ "is-managed", "maintenance" }) do
        local unmanaged = list.filter(survey.primitives, function(primitive)
          return primitive.definition.unmanaged_by == setting
        end)
        if unmanaged[1] then
          found(
            unmanaged[1].definition.element,
            { setting = setting, resources = unmanaged, edits = edits.unset(survey, unmanaged, setting) }
          )
        end
      end
    end,
  },
}
