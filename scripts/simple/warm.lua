--- Plans a kept plan again. What has been touched is seated afresh, with all that could have a say in its seat, so
--- that the plan stands as a fresh one would after the step `seat`. The turns are then the usual ones.
local keys = require("roost.simple.keys")
local kinds = require("roost.simple.kinds")
local lots = require("roost.simple.lots")
local seating = require("roost.simple.seating")
local turns = require("roost.simple.turns")

--- A `roost.Warm`.
local warm = { last_step = "stickiness", check_node = keys.check_node, check_resource = keys.check_resource }

warm.can_keep = turns.has_stock_steps

--- Whether a rule has a text of five words or more. The attributes of all the nodes decide how that is read.
---@param rule any
---@return boolean
local function has_long_text(rule)
  if type(rule) ~= "table" then
    return type(rule) == "string" and rule:find("%S%s+%S+%s+%S+%s+%S+%s+%S") ~= nil
  end
  for _, part in pairs(rule) do
    if has_long_text(part) then
      return true
    end
  end
  return false
end

---@param constraint roost.Constraint
---@return boolean
function warm.can_follow(constraint)
  local kind = constraint.kind
  if kind == kinds.location or kind == kinds.ban or kind == kinds.colocate then
    return not has_long_text(constraint.values.rule)
  end
  return kind.depends_on == "resources" and constraint.names_resources and not (kind.prepare or kind.placed)
end

---@param value any
---@param name string
---@return boolean
local function mentions(value, name)
  if type(value) ~= "table" then
    return type(value) == "string" and value:find(name, 1, true) ~= nil
  end
  for _, item in pairs(value) do
    if mentions(item, name) then
      return true
    end
  end
  return false
end

--- A user's kind needs no mention here, since its resources have a turn in every plan.
---@param constraint roost.Constraint
---@param name string
---@return boolean
function warm.reads_attribute(constraint, name)
  return constraint.values.attribute == name or mentions(constraint.values.rule, name)
end

--- A rule may be unable to compare a node's new attributes.
---@param constraint roost.Constraint
---@param node roost.Node
---@return boolean
function warm.can_judge(constraint, node)
  local is_location = constraint.kind == kinds.location or constraint.kind == kinds.ban
  return not (is_location and constraint.values.rule) or constraint.values.holds(node.attributes) ~= nil
end

--- Makes a resource as it was when it had just been read.
---@param plan roost.Plan
---@param part roost.simple.Resource
local function reset(plan, part)
  if part.node then
    plan:unassign(part)
  end
  part.placed = nil
  part.reason = nil
  part.row = nil
  part.first_row = nil
  part.last_node = nil
  part.fixed = nil
  part.unseated = nil
  part.put_out = nil
  part.taken = nil
  for i = 1, #part.children do
    reset(plan, part.children[i])
  end
end

--- Adds to some resources all that a chain of constraints ties them to.
---@param plan roost.Plan
---@param tops roost.simple.Resource[]
---@param touched table<roost.Resource, true>  the same
local function add_partners(plan, tops, touched)
  local seen = {}
  for _, top in ipairs(tops) do
    for _, primitive in ipairs(plan:primitives(top)) do
      for _, constraint in ipairs(plan:constraints_of(primitive)) do
        if not seen[constraint] and constraint.kind ~= kinds.location and constraint.kind ~= kinds.ban then
          seen[constraint] = true
          for _, partner in ipairs(constraint.primitives) do
            local other = lots.top_of(partner)
            if not touched[other] then
              touched[other] = true
              table.insert(tops, other)
            end
          end
        end
      end
    end
  end
end

--- Whether the order of seating may have mattered on a node where a primitive runs.
---@param plan roost.Plan
---@param primitive roost.simple.Resource
---@param node roost.Node
---@return boolean
local function is_contested(plan, primitive, node)
  if not plan.usable:has(node) then
    return false
  elseif node ~= primitive.node then
    return not plan.capacity:fits(node, primitive.needs)
  elseif primitive.fixed then
    for _, left in pairs(plan.capacity:left(node)) do
      if left < 0 then
        return true
      end
    end
  end
  return false
end

--- Adds to some resources those that they compete with for the room where they run.
---@param plan roost.Plan
---@param tops roost.simple.Resource[]
---@param touched table<roost.Resource, true>  the same
---@return boolean has_added
local function add_rivals(plan, tops, touched)
  local count = #tops
  local function look_at(part)
    if part.kind ~= "primitive" then
      for _, child in ipairs(part.children) do
        look_at(child)
      end
    elseif part.node ~= part.active[1] or part.fixed then
      for _, node in ipairs(part.active) do
        for resident in pairs(is_contested(plan, part, node) and node.residents or {}) do
          local rival = lots.top_of(resident)
          if not touched[rival] then
            touched[rival] = true
            table.insert(tops, rival)
          end
        end
      end
    end
  end
  for i = 1, count do
    look_at(tops[i])
  end
  return #tops > count
end

--- Whether each primitive in a resource has been left just where it runs.
---@param part roost.Resource
---@return boolean
local function stays(part)
  if part.kind == "primitive" then
    return part.node == part.active[1] and not part.active[2]
  end
  for _, child in ipairs(part.children) do
    if not stays(child) then
      return false
    end
  end
  return true
end

--- A plan that has just been read still has its `resources`, whose order spares most of the sorting.
---@param plan roost.simple.Plan
---@param touched table<roost.Resource, true>
---@return roost.simple.Resource[]
local function listed(plan, touched)
  local tops = plan.resources
  if tops[1] then
    plan.resources = {}
    return tops
  end
  tops = {}
  for top in pairs(touched) do
    tops[#tops + 1] = top
  end
  return tops
end

--- Gives all that has had a turn or does not stay, in the order of placing. The next plan must be given those again.
---@param plan roost.simple.Plan
---@param touched table<roost.Resource, true>  is used up
---@return roost.simple.Resource[]
function warm.replan(plan, touched)
  local is_new = plan.resources[1] ~= nil
  local tops = listed(plan, touched)
  repeat
    if plan.hooks then
      add_partners(plan, tops, touched)
    end
    for _, top in ipairs(tops) do
      if not is_new then
        reset(plan, top)
      end
      turns.set_priority(plan, top)
    end
    turns.sort(tops)
    seating.seat(plan, tops)
    is_new = false
  until not add_rivals(plan, tops, touched)

  local unsettled = turns.run(plan, tops)
  if plan.hooks then
    plan.hooks.finish()
  end
  local next_time = {}
  for _, top in ipairs(unsettled) do
    next_time[top] = true
  end
  for _, top in ipairs(tops) do
    if not (next_time[top] or stays(top)) then
      next_time[top] = true
      table.insert(unsettled, top)
    end
  end
  turns.sort(unsettled)
  return unsettled
end

return warm
