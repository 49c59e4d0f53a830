--- Names things as the CIB does, so that they can be searched for. No agent's parameter is ever read here.
local histories = require("roost.pacemaker.status.histories")
local instances = require("roost.pacemaker.placement.instances")
local list = require("roost.list")
local operations = require("roost.pacemaker.operations")
local origins = require("roost.pacemaker.explain.origins")
local promotability = require("roost.pacemaker.placement.promotability")
local references = require("roost.pacemaker.references")
local tree = require("roost.tree")
local words = require("roost.explain.words")

local cite = {}

cite.option, cite.setting, cite.holder = origins.option, origins.setting, origins.holder

---@param node roost.pacemaker.Node
---@param name string
---@return string
function cite.attribute(node, name)
  return node.attributes[name] and name .. "=" .. node.attributes[name] or name .. " is not set"
end

--- The values of a node attribute: "pingd is 100 on n1 and not set on n2".
---@param name string
---@param nodes roost.pacemaker.Node[]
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

--- The promotion scores of an instance's primitives on some nodes. Older agents put an instance's number in the name.
---@param plan roost.pacemaker.Plan
---@param instance roost.pacemaker.Resource
---@param nodes roost.pacemaker.Node[]
---@return string
---@return boolean is_set  on any of them
function cite.promotion_scores(plan, instance, nodes)
  local names, holders, is_set = {}, {}, {}
  for _, node in ipairs(nodes) do
    local local_instance = instances.hosts(plan, instance.parent, nil, true).first[node] or instance
    for _, primitive in ipairs(plan:primitives(local_instance)) do
      local name, holder = promotability.attribute(plan, primitive, node)
      names[#names + 1], holders[name] = name, list.join(holders[name] or list.NONE, { holder or node })
      is_set[name] = is_set[name] or (holder or node).attributes[name] ~= nil
    end
  end
  local set = list.filter(names, function(name)
    return is_set[name]
  end)
  return words.list(words.distinct(set[1] and set or names, function(name)
    return cite.values(name, holders[name])
  end)),
    set[1] ~= nil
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

--- The name of the history that an entry is in.
---@param entry roost.Entry
---@return string
local function history_name(entry)
  return entry.key:sub(1, -#("_%s_%d"):format(entry.action, entry.interval) - 1)
end

--- A failure is often recorded twice: as the last operation, and as the last failure.
---@param plan roost.pacemaker.Plan
---@param entry roost.Entry
---@return string
local function ids_of(plan, entry)
  for _, node in ipairs(not entry.is_failure_record and plan.nodes or list.NONE) do
    local entries = histories.entries(plan.config, node.status.state, history_name(entry))
    for _, twin in ipairs(list.find(entries, entry) and entries or list.NONE) do
      if twin.is_failure_record and twin.key == entry.key then
        return twin.id .. " and " .. entry.id
      end
    end
  end
  return entry.id
end

--- 'db_last_failure_0: db_start_0 returned "not configured"'
---@param plan roost.pacemaker.Plan
---@param entry roost.Entry
---@return string
function cite.failure(plan, entry)
  local result = RESULTS[entry.result] and '"' .. RESULTS[entry.result] .. '"' or entry.result
  local operation = entry.key ~= entry.id and entry.key or entry.action
  return ("%s: %s %s"):format(ids_of(plan, entry), operation, STATUSES[entry.status] or ("returned %s"):format(result))
end

--- A failure, and the setting that chose the response to it.
---@param plan roost.pacemaker.Plan
---@param entry roost.Entry
---@return string
function cite.response(plan, entry)
  local name = history_name(entry)
  local resource, config = plan.by_id[name] or plan.by_id[name .. ":0"], plan.config
  local operation = resource and operations.definition(config, resource.definition, entry.action or "", entry.interval)
  local word = resource and operations.options(config, resource.definition, entry, plan.nodes[1], operation)["on-fail"]
  local implied = not word and entry.action == "stop" and (config.options.fencing and "fence" or "block")
  local needs_fencing = word == "fence" or implied
  return words.join(
    ", ",
    cite.failure(plan, entry),
    word and words.join(" in ", "on-fail=" .. word, operation and operation["on-fail"] and operation.id),
    implied and ("on-fail=%s by default"):format(implied),
    resource and resource.definition.reconnect_interval and "until reconnect_interval has passed",
    needs_fencing and not config.options.fencing and cite.option(plan, "stonith-enabled")
  )
end

--- The record of a resource's last failure on a node.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return roost.Entry?
function cite.last_failure(plan, resource, node)
  local name = resource.unique and resource.id or resource.name
  return list.filter(histories.entries(plan.config, node.status.state, name), function(entry)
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

---@param plan roost.pacemaker.Plan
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

--- How a constraint reaches a resource that it does not name.
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@return string?
local function reach(plan, constraint)
  local name, pattern = constraint.rsc, constraint["rsc-pattern"]
  return plan.config.templates[name] and "for template " .. name
    or plan.config.tags[name] and "for tag " .. name
    or pattern and "rsc-pattern=" .. pattern
end

--- A location constraint. For a rule, also what it tests and what it finds on some nodes.
---@param plan roost.pacemaker.Plan
---@param entry roost.Location
---@param nodes roost.pacemaker.Node[]
---@return string
---@return roost.Tested
function cite.location(plan, entry, nodes)
  local id, rule, tested = entry.element.id or "", entry.rule, { attributes = {}, dated = false }
  local text = words.join(
    ", ",
    "location " .. id,
    id:find("^cli%-") and "left by a manual move or ban",
    reach(plan, entry.element)
  )
  if not rule then
    return text, tested
  end
  local test, scoring = condition(plan, rule, tested, 0), not rule.score and rule["score-attribute"]
  tested.attributes[#tested.attributes + 1] = scoring or nil
  local found = words.distinct(tested.attributes, function(name)
    return name ~= "#uname" and not name:find("%%%d") and cite.values(name, nodes) or nil
  end)
  found[#found + 1] = tested.dated and os.date("!it is now %a %Y-%m-%d %H:%M UTC", plan.config.now.seconds) or nil
  local heading = words.join(", ", text, words.join(" ", "rule", rule.id), scoring and "score-attribute=" .. scoring)
  return words.join("; ", words.join(": ", heading, test), words.list(found, 3)), tested
end

--- What keeps a dependent from taking its primary along.
---@param plan roost.pacemaker.Plan
---@param colocation roost.Colocation
---@return string?
function cite.no_influence(plan, colocation)
  if not colocation.influence then
    local written = colocation.element and colocation.element.influence
    return written and "influence=" .. written or cite.setting(plan, colocation.dependent, "critical", "false")
  end
end

--- A colocation, or what implies one.
---@param colocation roost.Colocation
---@return string
function cite.colocation(colocation)
  local parent = colocation.dependent.parent
  if colocation.element then
    local attribute = colocation.attribute ~= "#uname" and "node-attribute=" .. colocation.attribute
    return words.join(", ", ("colocation %s"):format(colocation.element.id), attribute)
  elseif parent and parent.kind ~= "clone" and parent == colocation.primary.parent then
    return parent.kind .. " " .. parent.name
  end
  return colocation.dependent.definition.is_connection and "remote-node" or "container"
end

return cite
