--- `rsc_location`. Reading gives one entry for each resource and rule, which placement applies to the rows.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")
local names = require("roost.pacemaker.constraints.names")
local nodes = require("roost.pacemaker.nodes")
local record = require("roost.pacemaker.constraints.record")
local references = require("roost.pacemaker.references")
local roles = require("roost.pacemaker.roles")
local tree = require("roost.tree")

local location = {}

--- In the journal, it is the cause of the changes that it makes.
---@class roost.Location
---@field kind "location"|"health"
---@field resource roost.pacemaker.Resource
---@field element? roost.Element  the constraint
---@field rule? roost.Element
---@field nodes roost.pacemaker.Node[]
---@field scores roost.Row
---@field role? integer
---@field discovery? string  `resource-discovery`

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param constraint roost.Element
---@param role integer?
---@return roost.Location
local function new_entry(plan, resource, constraint, role)
  local discovery = constraint["resource-discovery"] and constraint["resource-discovery"]:lower()
  if role == roles.UNPROMOTED then
    role = nil -- the same as any role
  end
  local entry = {
    kind = "location",
    resource = resource,
    element = constraint,
    nodes = {},
    scores = plan.space:row(),
    role = role,
    discovery = discovery,
  }
  plan.constraints.locations[#plan.constraints.locations + 1] = entry
  if discovery == "exclusive" then
    record.open(resource).exclusive = true
  end
  return entry
end

--- What a rule's `score-attribute` is worth on a node. Nothing if the rule is to skip the node.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param attribute string
---@return roost.Score?
local function attribute_score(plan, resource, node, attribute)
  local holder = node ---@type roost.pacemaker.Node?
  local container = nodes.container_of(node)
  if container and resource.definition.targets_host then
    holder = container.active[1]
  end
  local text = holder and holder.attributes[attribute]
  if plan.switches.lenient_score_attribute then
    return text and plan.config:valid_score(text)
  end
  return text and plan.config:score(text) or -INFINITY
end

--- What a rule sees of one resource. The caller sets `node` and `attributes`.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param captures string[]?
---@return roost.View|{ node: roost.pacemaker.Node }
local function view_of(plan, resource, captures)
  local view = { captures = captures }
  local function known(kind, name, node)
    if kind == "meta" then
      return require("roost.pacemaker.config.meta").for_rule(plan.config, resource.definition, name)
    end
    return require("roost.pacemaker.operations").parameters(plan.config, resource.definition, node)[name]
  end
  function view.source(kind, name)
    if plan.switches.value_source_everywhere then
      return known(kind, name, view.node)
    elseif captures then
      return known(kind, name) or name
    end
    return name
  end
  return view
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param constraint roost.Element
---@param rule roost.Element
---@param captures string[]?
local function read_rule(plan, resource, constraint, rule, captures)
  local rules = require("roost.pacemaker.rules")
  local on = plan.switches
  local role = roles.parse(on, rule.role)
  local attribute = not rule.score and rule["score-attribute"]
  if rule.role and not role then
    return
  elseif on.lenient_score_attribute and not (rule.score or attribute) then
    return
  elseif role == roles.STARTED and on.started_rules_apply then
    role = nil
  end
  local entry = new_entry(plan, resource, constraint, role)
  entry.rule = rule
  local holds = rules.compile(plan.config, rule)
  local view = view_of(plan, resource, captures)
  local fixed_score = plan.config:score(rule.score)
  local adds_base = rules.is_or(rule) and not on.plain_or_rules
  local in_order = adds_base and plan.nodes or list.reversed(plan.nodes)
  for _, node in ipairs(in_order) do
    view.node, view.attributes = node, node.attributes
    local score ---@type roost.Score?
    if holds(view) then
      if attribute then
        score = attribute_score(plan, resource, node, rules.substitute(attribute, captures))
      else
        score = fixed_score
      end
    end
    if score then
      entry.nodes[#entry.nodes + 1] = node
      entry.scores:put(node, score)
      if adds_base then
        entry.scores:add(node, node.status.base)
      end
    end
  end
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param constraint roost.Element
---@param set? table
---@param captures? string[]
local function locate(plan, resource, constraint, set, captures)
  local score = set and set.score or constraint.score
  if constraint.node and score then
    local node = nodes.find(plan, constraint.node)
    local role = set and set.role or constraint.role
    if node and not names.refuses_role(plan, role) then
      local entry = new_entry(plan, resource, constraint, names.role(plan, role))
      entry.nodes[1] = node
      entry.scores:put(node, plan.config:score(score))
    end
    return
  end
  for _, written in ipairs(tree.children(constraint, "rule")) do
    local rule = references.resolve(plan.config, written)
    if rule then
      read_rule(plan, resource, constraint, rule, captures)
    end
  end
end

---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
function location.read(plan, constraint)
  if constraint["rsc-pattern"] and not constraint.rsc then
    require("roost.pacemaker.constraints.pattern").each(plan, constraint, function(resource, captures)
      locate(plan, resource, constraint, nil, captures)
    end)
  else
    names.each(plan, constraint, function(resource, set)
      locate(plan, resource, constraint, set)
    end)
  end
end

return location
