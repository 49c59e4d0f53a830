--- A scheduler for jobs, shards or machines, with none of Pacemaker's rules. It repairs rather than rebuilds: what runs
--- is seated where it is, and then only what is unsettled gets a turn.
local attributes = require("roost.simple.attributes")
local choice = require("roost.simple.choice")
local core = require("roost.core")
local keys = require("roost.simple.keys")
local kinds = require("roost.simple.kinds")
local lots = require("roost.simple.lots")
local model = require("roost.model")
local roost = require("roost")
local seating = require("roost.simple.seating")
local turns = require("roost.simple.turns")

---@param plan roost.Plan
local function stickiness(plan)
  model.write_rows(plan, function(primitive, row)
    local score = core.parse_score(primitive.meta["resource-stickiness"] or "") or 0
    for _, node in ipairs(primitive.active) do
      row:add(node, score, plan:cause("stickiness", primitive))
    end
  end)
end

---@param plan roost.simple.Plan
local function order(plan)
  for _, top in ipairs(plan.resources) do
    turns.set_priority(plan, top)
  end
  turns.sort(plan.resources)
end

--- The policies may change the order of the turns, but not who keeps a seat.
---@param plan roost.simple.Plan
local function seat(plan)
  local by_priority = table.move(plan.resources, 1, #plan.resources, 1, {})
  if plan.hooks then
    plan.hooks.prepare()
  end
  seating.seat(plan, by_priority)
end

---@param plan roost.simple.Plan
local function place(plan)
  turns.run(plan, plan.resources)
end

--- What `plan:place` does.
---@param plan roost.simple.Plan
---@param part roost.simple.Resource
local function place_freely(plan, part)
  if part.kind == "clone" then
    return turns.clone(plan, part)
  end
  lots.lift(plan, part)
  choice.settle(plan, part, true)
end

return roost.profile({
  name = "simple",
  steps = {
    { "keys", keys.check },
    { "read", roost.model },
    { "stickiness", stickiness },
    { "attributes", attributes },
    { "order", order },
    { "seat", seat },
    { "place", place },
  },
  resource_steps = {
    primitive = choice.settle,
    group = choice.settle,
    clone = turns.clone,
    instances = model.instances,
  },
  constraints = kinds,
  place = place_freely,
  parts = {
    causes = function()
      return (require("roost.simple.causes"))
    end,
    warm = function()
      return (require("roost.simple.warm"))
    end,
    together = function()
      return (require("roost.simple.together"))
    end,
  },
})
