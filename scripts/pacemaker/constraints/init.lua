--- The `constraints` section, in document order. It is read after the status, and sees what that added.
local colocations = require("roost.pacemaker.constraints.colocations")
local names = require("roost.pacemaker.constraints.names")
local tree = require("roost.tree")

--- An ordering changes no score, so it is only kept for the outcome. Its names are checked now, with all the others.
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
local function keep_ordering(plan, constraint)
  plan.constraints.orderings[#plan.constraints.orderings + 1] = constraint
  if plan.by_id[constraint.first] and plan.by_id[constraint["then"]] then
    return
  end
  local sets = names.sets(plan, constraint) or { { names = { constraint.first or "", constraint["then"] or "" } } }
  for _, set in ipairs(sets) do
    for _, name in ipairs(set.names) do
      if not (names.tag(plan, name) or names.resource(plan, constraint, name)) then
        return
      end
    end
  end
end

local READERS = {
  rsc_location = require("roost.pacemaker.constraints.location").read,
  rsc_colocation = require("roost.pacemaker.constraints.colocation_reader").read,
  rsc_order = keep_ordering,
  rsc_ticket = function(plan, constraint)
    require("roost.pacemaker.constraints.ticket").read(plan, constraint)
  end,
}

---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@return boolean
local function is_in_force(plan, constraint)
  local lifetime = constraint[1] and tree.child(constraint, "lifetime")
  if not lifetime or plan.switches.modern_schema then
    return true
  end
  for _, rule in ipairs(tree.children(lifetime, "rule")) do
    if require("roost.pacemaker.rules").compile(plan.config, rule)({}) then
      return true
    end
  end
  return false
end

---@param plan roost.pacemaker.Plan
local function read(plan)
  for _, constraint in ipairs(tree.child(plan.config.element, "constraints") or {}) do
    if READERS[constraint.tag] and is_in_force(plan, constraint) then
      READERS[constraint.tag](plan, constraint)
    end
  end
  colocations.link(plan)
  if plan.cluster.own_constraints then
    require("roost.pacemaker.constraints.own").read(plan)
  end
end

return { read = read }
