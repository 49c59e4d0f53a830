--- Puts into words the rule that broke a tie, as the resource's `choice` has recorded it.
local list = require("roost.list")
local words = require("roost.words")

local ties = {}

--- The rule by which a node lost to the chosen one, if one is recorded.
---@param primitive roost.Resource
---@param loser roost.Node
---@return string?
function ties.rule(primitive, loser)
  local by_rule = primitive.choice and primitive.choice.ties or list.NONE
  return list.first(list.sorted_keys(by_rule), function(rule)
    return by_rule[rule]:has(loser)
  end)
end

--- The capacities of which the chosen node had more left than another, and those of which it had less.
---@param plan roost.Plan
---@param primitive roost.Resource
---@param loser roost.Node
---@return string[] more  each as "cpu 4 against 2"
---@return integer fewer
function ties.room(plan, primitive, loser)
  local turn = primitive.choice.turn
  local here, there = plan.choices:fill(primitive.node, turn).left, plan.choices:fill(loser, turn).left
  local more, fewer = {}, 0
  for _, name in ipairs(list.sorted_keys(here)) do
    if here[name] > there[name] then
      more[#more + 1] = ("%s %d against %d"):format(name, here[name], there[name])
    elseif here[name] < there[name] then
      fewer = fewer + 1
    end
  end
  return more, fewer
end

--- Any rule but those of the chooser, "current" and "policy" is a phrase, and stands for itself.
---@param plan roost.Plan
---@param primitive roost.Resource
---@param loser roost.Node
---@param rule string
---@param setting? string  what has chosen the chooser's rules
---@return string
function ties.text(plan, primitive, loser, rule, setting)
  local winner = primitive.node --[[@as roost.Node]]
  local function goes(how, figures)
    return ("the tie goes to %s, %s"):format(winner.name, words.cited(how, words.join("; ", figures, setting)))
  end
  if rule == "policy" then
    return ("policy %s gave the tie to %s"):format(plan.hooks.policies.tie_breakers[primitive], winner.name)
  elseif rule == "current" or rule == "favourite" and winner == primitive.active[1] then
    return "the tie goes to the node where it runs already"
  elseif rule == "favourite" then
    return goes("the profile's favourite")
  elseif rule == "room" then
    return goes("which had more room left", words.list((ties.room(plan, primitive, loser))))
  elseif rule == "load" then
    local turn = primitive.choice.turn
    local figures = ("%d against %d"):format(plan.choices:fill(winner, turn).load, plan.choices:fill(loser, turn).load)
    return goes("which had been given fewer resources by then", figures)
  elseif rule == "name" then
    return goes("whose name comes first")
  elseif rule == "circle" then
    return goes("which came first in a ranking by room that goes round in a circle")
  end
  return ("the tie goes to %s: %s"):format(winner.name, rule)
end

return ties
