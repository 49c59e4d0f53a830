--- Names things as the CIB does, so that they can be searched for. No agent's parameter is ever read here.
local histories = require("roost.pacemaker.status.histories")
local list = require("roost.list")
local operations = require("roost.pacemaker.operations")
local references = require("roost.pacemaker.references")
local settings = require("roost.pacemaker.settings")
local tree = require("roost.tree")
local words = require("roost.explain.words")

local cite = {}

---@param plan roost.Plan
---@param name string
---@param default? string
---@return string
function cite.option(plan, name, default)
  local value = plan.config.options.written[name]
  return value and name .. "=" .. value or default and ("%s=%s by default"):format(name, default) or name
end

--- The set under an element that gives a meta-attribute the value that a resource has.
---@param plan roost.Plan
---@param resource roost.Resource
---@param holder roost.Element?
---@param name string
---@return roost.Element?
local function giving_set(plan, resource, holder, name)
  for _, set in ipairs(list.reversed(tree.children(holder, "meta_attributes"))) do
    local given = settings.fill(plan.config, {}, { tag = "", set }, "meta_attributes", { agent = resource.element })
    if given[name] == resource.meta[name] then
      return set
    end
  end
end

--- Where a meta-attribute is set, in words, and the set that holds it.
---@param plan roost.Plan
---@param resource roost.Resource
---@param name string
---@return string? place
---@return roost.Element? set
---@return roost.Resource? holder  the resource or the ancestor that has it
function cite.origin(plan, resource, name)
  local holder = resource ---@type roost.Resource?
  while holder do
    local set = giving_set(plan, resource, holder.element, name)
    for _, template in ipairs(set and tree.children(tree.child(plan.config.element, "resources"), "template") or {}) do
      if list.find(template, set) then
        return "in template " .. template.id, set
      end
    end
    if set or holder.element[name] == resource.meta[name] then
      return "on " .. holder.name, set, holder
    end
    holder = holder.parent
  end
  local set = giving_set(plan, resource, plan.config.rsc_defaults, name)
  return set and "in rsc_defaults", set
end

--- "resource-stickiness=100 in rsc_defaults"
---@param plan roost.Plan
---@param resource roost.Resource
---@param name string
---@param default? string|integer
---@return string
function cite.setting(plan, resource, name, default)
  local value, place, set = resource.meta[name], nil, nil
  if value then
    place, set = cite.origin(plan, resource, name)
  end
  local rule = tree.child(set, "rule")
  local condition = set and rule and (", set %s under rule %s"):format(set.id, rule.id or rule["id-ref"]) or ""
  return ("%s=%s %s%s"):format(name, value or default, place or "by default", condition)
end

---@param node roost.Node
---@param name string
---@return string
function cite.attribute(node, name)
  return node.attributes[name] and name .. "=" .. node.attributes[name] or name .. " is not set"
end

--- The values of a node attribute: "pingd is 100 on n1 and not set on n2".
---@param name string
---@param nodes roost.Node[]
---@return string
function cite.values(name, nodes)
  local function value_of(node)
    return node.attributes[name] or "not set"
  end
  local parts = words.distinct(words.distinct(nodes, value_of), function(value)
    return value
      .. " on "
      .. words.names(
        list.filter(nodes, function(node)
          return value_of(node) == value
        end),
        3
      )
  end)
  return ("%s is %s"):format(name, words.list(parts, 3))
end

local RESULTS = {
  [0] = "success",
  "error",
  "invalid parameter",
  "unimplemented",
  "insufficient privileges",
  "not installed",
  "not configured",
  "not running",
  "promoted",
  "failed promoted",
}
local STATUSES = { [2] = "timed out", [3] = "is not supported", [7] = "found no agent", [8] = "found no connection" }

--- 'db_last_failure_0: db_start_0 returned "not configured"'
---@param entry roost.Entry
---@return string
function cite.failure(entry)
  local result = RESULTS[entry.result] and '"' .. RESULTS[entry.result] .. '"' or entry.result
  local operation = entry.key ~= entry.id and entry.key or entry.action
  return ("%s: %s %s"):format(entry.id, operation, STATUSES[entry.status] or ("returned %s"):format(result))
end

--- A failure, and the setting that chose the response to it.
---@param plan roost.Plan
---@param entry roost.Entry
---@return string
function cite.response(plan, entry)
  local name = entry.key:sub(1, -#("_%s_%d"):format(entry.action, entry.interval) - 1)
  local resource, config = plan.by_id[name] or plan.by_id[name .. ":0"], plan.config
  local operation = resource and operations.definition(config, resource, entry.action or "", entry.interval)
  local word = resource and operations.options(config, resource, entry, plan.nodes[1], operation)["on-fail"]
  local needs_fencing = word == "fence" or (not word and entry.action == "stop")
  return words.join(
    ", ",
    cite.failure(entry),
    word and words.join(" in ", "on-fail=" .. word, operation and operation["on-fail"] and operation.id),
    needs_fencing and not config.options.fencing and cite.option(plan, "stonith-enabled")
  )
end

--- The record of a resource's last failure on a node.
---@param plan roost.Plan
---@param resource roost.Resource
---@param node roost.Node
---@return roost.Entry?
function cite.last_failure(plan, resource, node)
  local name = resource.unique and resource.id or resource.name
  return list.filter(histories.entries(plan.config, node.state, name), function(entry)
    return entry.is_failure_record and entry.result ~= entry.expected
  end)[1]
end

--- What a rule tests.
---@class roost.Tested
---@field attributes string[]  of nodes
---@field dated boolean

local DEEPEST_RULE = 4

---@param expression roost.Element
---@return string
local function date_test(expression)
  local spec = tree.child(expression, "date_spec")
  if spec then
    local fields = words.distinct(words.sorted_keys(tree.attributes(spec)), function(name)
      return name ~= "id" and name .. "=" .. spec[name] or nil
    end)
    return "date " .. table.concat(fields, " ")
  elseif expression.operation == "gt" or expression.operation == "lt" then
    return ("date %s %s"):format(expression.operation, expression[expression.operation == "gt" and "start" or "end"])
  end
  local duration = tree.child(expression, "duration") and "for a duration"
  local from, to = expression.start and "from " .. expression.start, expression["end"] and "to " .. expression["end"]
  return words.join(" ", "date", from, to or duration)
end

---@param plan roost.Plan
---@param element roost.Element
---@param tested roost.Tested
---@param depth integer
---@return string?
local function condition(plan, element, tested, depth)
  if element.tag == "expression" then
    tested.attributes[#tested.attributes + 1] = element.attribute
    local source = element["value-source"] ~= "literal" and element["value-source"]
    return not element.value and words.join(" ", element.operation, element.attribute)
      or words.join(" ", element.attribute, element.operation, source, element.value)
  elseif element.tag == "date_expression" then
    tested.dated = true
    return date_test(element)
  end
  local rule = depth < DEEPEST_RULE and references.resolve(plan.config, element) or {}
  local parts = words.distinct(rule, function(child)
    return condition(plan, child, tested, depth + 1)
  end)
  local joint = (" %s "):format(rule["boolean-op"] or "and")
  local text = table.concat(parts, joint, 1, math.min(#parts, 4)) .. (parts[5] and joint .. "..." or "")
  return depth > 0 and parts[2] and "(" .. text .. ")" or text
end

--- A location constraint. For a rule, also what it tests and what it finds on some nodes.
---@param plan roost.Plan
---@param entry roost.Location
---@param nodes roost.Node[]
---@return string
---@return roost.Tested
function cite.location(plan, entry, nodes)
  local id, rule, tested = entry.element.id or "", entry.rule, { attributes = {}, dated = false }
  local text = "location " .. id .. (id:find("^cli%-") and ", left by a manual move or ban" or "")
  if not rule then
    return text, tested
  end
  local test, scoring = condition(plan, rule, tested, 0), not rule.score and rule["score-attribute"]
  tested.attributes[#tested.attributes + 1] = scoring or nil
  local found = words.distinct(tested.attributes, function(name)
    return name ~= "#uname" and not name:find("%%%d") and cite.values(name, nodes) or nil
  end)
  found[#found + 1] = tested.dated and os.date("!it is now %a %Y-%m-%d %H:%M UTC", plan.now) or nil
  local heading = words.join(", ", text, words.join(" ", "rule", rule.id), scoring and "score-attribute=" .. scoring)
  return words.join("; ", words.join(": ", heading, test), words.list(found, 3)), tested
end

--- A colocation, or what implies one.
---@param pair roost.Pair
---@return string
function cite.pair(pair)
  local parent = pair.dependent.parent
  if pair.element then
    local attribute = pair.attribute ~= "#uname" and "node-attribute=" .. pair.attribute
    return words.join(", ", ("colocation %s"):format(pair.element.id), attribute)
  elseif parent and parent.kind ~= "clone" and parent == pair.primary.parent then
    return parent.kind .. " " .. parent.name
  end
  return pair.dependent.is_connection and "remote-node" or "container"
end

return cite
