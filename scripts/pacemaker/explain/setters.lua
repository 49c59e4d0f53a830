--- Leads from a node attribute that a rule tests to the resource whose agent sets it.
local agents = require("roost.pacemaker.agents")
local list = require("roost.list")
local words = require("roost.words")

local setters = {}

--- The primitives that set one attribute.
---@class roost.Setter
---@field attribute roost.AgentAttribute
---@field primitives roost.pacemaker.Resource[]

---@type table<roost.pacemaker.Plan, table<string, roost.Setter>>
local known = setmetatable({}, { __mode = "k" })

---@param plan roost.pacemaker.Plan
---@return table<string, roost.Setter>  by the attribute's name
local function setters_of(plan)
  if not known[plan] then
    local by_name = {}
    for _, primitive in ipairs(plan:primitives()) do
      local attribute = not primitive.orphan and agents.attribute(plan, primitive)
      if attribute then
        by_name[attribute.name] = by_name[attribute.name] or { attribute = attribute, primitives = {} }
        table.insert(by_name[attribute.name].primitives, primitive)
      end
    end
    known[plan] = by_name
  end
  return known[plan]
end

---@param result roost.pacemaker.Result
---@param setter roost.Setter
---@param when "before"|"after"
---@return table<roost.pacemaker.Node, true>
local function hosts_of(result, setter, when)
  local hosts = {}
  for _, primitive in ipairs(setter.primitives) do
    for _, copy in ipairs(result.fates[primitive][when]) do
      hosts[copy.node] = true
    end
  end
  return hosts
end

--- What the setter does on the nodes where the attribute is missing, or says that something is wrong.
---@param result roost.pacemaker.Result
---@param setter roost.Setter
---@param nodes roost.pacemaker.Node[]
---@return string?
---@return roost.Question[]?
local function conduct(result, setter, nodes)
  local attribute, first = setter.attribute, setter.primitives[1]
  local named = first.top.kind == "clone" and first.top or first
  local before, after = hosts_of(result, setter, "before"), hosts_of(result, setter, "after")
  local absent, starting, running = {}, {}, {}
  for _, node in ipairs(nodes) do
    local value = node.attributes[attribute.name]
    local is_lacking = not value or value == attribute.stopped or value == "0"
    if is_lacking and result.plan.usable:has(node) then
      if not after[node] then
        table.insert(absent, node)
      elseif not before[node] then
        table.insert(starting, node)
      else
        table.insert(running, node)
      end
    end
  end
  local text = ("%s is set by %s, which "):format(attribute.name, named.name)
  if absent[1] and not next(after) then
    return text .. "is stopped", { { "state", named } }
  elseif absent[1] then
    return text .. "does not run on " .. words.names(absent), { { "state", named, absent[1] } }
  elseif starting[1] then
    return text .. "has yet to start on " .. words.names(starting)
  elseif running[1] then
    return text .. "runs on " .. words.names(running)
  end
end

--- The end of a clause about a rule, and what to ask next, if an agent should have set what the rule tests.
---@param scene roost.pacemaker.Scene
---@param attributes string[]
---@param nodes roost.pacemaker.Node[]
---@return string?
---@return roost.Question[]?
function setters.behind(scene, attributes, nodes)
  for _, name in ipairs(list.distinct(attributes)) do
    local setter = setters_of(scene.plan)[name]
    if setter then
      local text, questions = conduct(scene.result, setter, nodes)
      if text then
        return ", and " .. text, questions
      end
    end
  end
end

return setters
