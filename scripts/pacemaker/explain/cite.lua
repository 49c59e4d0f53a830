--- Names things as the CIB does, so that they can be searched for. No parameter's value is ever given.
local exit_reason = require("roost.pacemaker.explain.exit_reason")
local histories = require("roost.pacemaker.status.histories")
local instances = require("roost.pacemaker.placement.instances")
local list = require("roost.list")
local origins = require("roost.pacemaker.explain.origins")
local promotability = require("roost.pacemaker.placement.promotability")
local references = require("roost.pacemaker.references")
local secrets = require("roost.cib.secrets")
local tree = require("roost.tree")
local words = require("roost.words")

local cite = {}

cite.option = origins.option
cite.setting = origins.setting
cite.holder = origins.holder

---@param node roost.pacemaker.Node
---@param name string
---@return string
function cite.attribute(node, name)
  if node.attributes[name] then
    return name .. "=" .. secrets.shown(name, node.attributes[name])
  end
  return name .. " is not set"
end

--- The values of a node attribute: "pingd is 100 on n1 and not set on n2".
---@param name string
---@param nodes roost.pacemaker.Node[]
---@return string
function cite.values(name, nodes)
  local function value_of(node)
    return node.attributes[name] or "not set"
  end
  local parts = list.map(list.distinct(nodes, value_of), function(value)
    local alike = list.filter(nodes, function(node)
      return value_of(node) == value
    end)
    local shown = alike[1].attributes[name] and secrets.shown(name, value) or value
    return shown .. " on " .. words.names(alike, 3)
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
      names[#names + 1] = name
      holders[name] = list.join(holders[name] or list.NONE, { holder or node })
      is_set[name] = is_set[name] or (holder or node).attributes[name] ~= nil
    end
  end
  local set = list.filter(names, function(name)
    return is_set[name]
  end)
  local cited = list.distinct(set[1] and set or names, function(name)
    return cite.values(name, holders[name])
  end)
  return words.list(cited), set[1] ~= nil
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
  [190] = "degraded",
  [191] = "promoted, but degraded",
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
  if entry.is_failure_record then
    return entry.id
  end
  for _, node in ipairs(plan.nodes) do
    local entries = histories.entries(plan.config, node.status.state, history_name(entry))
    local twin = list.find(entries, entry)
      and list.first(entries, function(other)
        return other.is_failure_record and other.key == entry.key
      end)
    if twin then
      return twin.id .. " and " .. entry.id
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
  local ending = STATUSES[entry.status] or ("returned %s"):format(result)
  local reason = exit_reason(plan, entry, history_name(entry))
  return words.join(
    ", ",
    ("%s: %s %s"):format(ids_of(plan, entry), operation, ending),
    reason and ('saying "%s"'):format(reason)
  )
end

--- A failure, and the setting that chose the response to it.
---@param plan roost.pacemaker.Plan
---@param entry roost.Entry
---@return string
function cite.response(plan, entry)
  local response = (plan.status.responses or list.NONE)[entry]
  if not response then
    return cite.failure(plan, entry)
  end
  local setting, needs_fencing
  if response.setting then
    setting = words.join(" in ", "on-fail=" .. response.setting, response.operation and response.operation.id)
    needs_fencing = response.setting:lower() == "fence"
  elseif response.on_fail == "fence" or response.on_fail == "block" then
    setting = ("on-fail=%s by default"):format(response.on_fail)
    needs_fencing = true
  end
  return words.join(
    ", ",
    cite.failure(plan, entry),
    setting,
    response.resource.definition.reconnect_interval and "until reconnect_interval has passed",
    needs_fencing and not plan.config.options.fencing and cite.option(plan, "stonith-enabled")
  )
end

--- The record of a resource's last failure on a node.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return roost.Entry?
function cite.last_failure(plan, resource, node)
  local name = resource.unique and resource.id or resource.name
  return list.first(histories.entries(plan.config, node.status.state, name), function(entry)
    return entry.is_failure_record and entry.result ~= entry.expected
  end)
end

--- What a rule tests.
---@class roost.RuleSubjects
---@field attributes string[]  of nodes
---@field dated boolean

local DEEPEST_RULE, MOST_TESTS = 4, 4

---@param expression roost.Element
---@return string
local function date_test(expression)
  local spec = tree.child(expression, "date_spec")
  if spec then
    local fields = list.distinct(list.sorted_keys(tree.attributes(spec)), function(name)
      if name ~= "id" then
        return name .. "=" .. spec[name]
      end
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
---@param tested roost.RuleSubjects
---@param depth integer
---@return string?
local function condition(plan, element, tested, depth)
  if element.tag == "expression" then
    tested.attributes[#tested.attributes + 1] = element.attribute
    local source = element["value-source"] ~= "literal" and element["value-source"]
    if not element.value then
      return words.join(" ", element.operation, element.attribute)
    end
    local value = source and element.value or secrets.shown(element.attribute or "", element.value)
    return words.join(" ", element.attribute, element.operation, source, value)
  elseif element.tag == "date_expression" then
    tested.dated = true
    return date_test(element)
  end
  local rule = depth < DEEPEST_RULE and references.resolve(plan.config, element) or {}
  local parts = list.distinct(rule, function(child)
    return condition(plan, child, tested, depth + 1)
  end)
  local joint = (" %s "):format(rule["boolean-op"] or "and")
  local text = table.concat(parts, joint, 1, math.min(#parts, MOST_TESTS))
  if #parts > MOST_TESTS then
    text = text .. joint .. "..."
  end
  if depth > 0 and parts[2] then
    return "(" .. text .. ")"
  end
  return text
end

--- How a constraint reaches a resource that it does not name.
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@return string?
local function reach(plan, constraint)
  local name, pattern = constraint.rsc, constraint["rsc-pattern"]
  if plan.config.templates[name] then
    return "for template " .. name
  elseif plan.config.tags[name] then
    return "for tag " .. name
  elseif pattern then
    return "rsc-pattern=" .. pattern
  end
end

--- A location constraint. For a rule, also what it tests and what it finds on some nodes.
---@param plan roost.pacemaker.Plan
---@param entry roost.Location
---@param nodes roost.pacemaker.Node[]
---@return string
---@return roost.RuleSubjects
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
  if scoring then
    table.insert(tested.attributes, scoring)
  end
  local found = list.distinct(tested.attributes, function(name)
    if name ~= "#uname" and not name:find("%%%d") then
      return cite.values(name, nodes)
    end
  end)
  if tested.dated then
    found[#found + 1] = os.date("!it is now %a %Y-%m-%d %H:%M UTC", plan.config.now.seconds) --[[@as string]]
  end
  local heading = words.join(", ", text, words.join(" ", "rule", rule.id), scoring and "score-attribute=" .. scoring)
  return words.join("; ", words.join(": ", heading, test), words.list(found, 3)), tested
end

--- What keeps a dependent from taking its primary along.
---@param plan roost.pacemaker.Plan
---@param colocation roost.Colocation
---@return string?
function cite.no_influence(plan, colocation)
  if colocation.influence then
    return nil
  elseif colocation.element and colocation.element.influence then
    return "influence=" .. colocation.element.influence
  end
  return cite.setting(plan, colocation.dependent, "critical", "false")
end

---@param clone roost.pacemaker.Resource
---@return string
function cite.no_interleave(clone)
  return clone.name .. " lacks interleave=true"
end

--- Why the instances of a clone are told apart: "pg-ha is globally unique (...)".
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
---@return string
function cite.uniqueness(plan, clone)
  local why
  if clone.definition.bundled then
    why = "replicas-per-host is above 1"
  elseif clone.definition.is_unique_by_default then
    local text = "Pacemaker %s takes clone-node-max=%d to mean globally-unique=true"
    why = text:format(plan.profile.name, clone.definition.node_limit)
  else
    why = cite.setting(plan, clone, "globally-unique")
  end
  return ("%s is globally unique: %s"):format((clone.parent or clone).name, why)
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
