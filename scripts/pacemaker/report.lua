--- The part `report`: what the page shows of a CIB, beyond its result.
local cite = require("roost.pacemaker.explain.cite")
local core = require("roost.core")
local list = require("roost.list")
local ordering = require("roost.pacemaker.constraints.ordering")
local roles = require("roost.pacemaker.roles")
local values = require("roost.cib.values")
local words = require("roost.words")

local report = { failures = require("roost.pacemaker.failures") }

---@param plan roost.pacemaker.Plan
---@return roost.Pause?
local function pause_of(plan)
  if plan.config.options.maintenance then
    local text = "the cluster is in maintenance, and monitors, starts, stops and recovers nothing"
    return { state = "in maintenance", text = words.cited(text, cite.option(plan, "maintenance-mode")) }
  elseif plan.config.options.stop_all then
    local text = "the cluster is told to run nothing"
    return { state = "switched off", text = words.cited(text, cite.option(plan, "stop-all-resources")) }
  end
end

--- A time that was read from the clock is left out, so that the same input gives the same page.
---@param plan roost.pacemaker.Plan
---@return roost.ClusterDetails
function report.about(plan)
  local input = plan.before_events or plan.cluster
  local root = input.root
  local about = {
    name = plan.config.options.written["cluster-name"],
    written = root["cib-last-written"],
    is_fencing_off = #plan.nodes > 1 and not plan.config.options.fencing,
    lacks_status = not require("roost.pacemaker.status.is_given")(input),
    pause = pause_of(plan),
  }
  if plan.options.now or (values.integer(root["execution-date"]) or 0) > 0 then
    about.planned_for = os.date("!%Y-%m-%d %H:%M:%S UTC", plan.config.now.seconds) --[[@as string]]
  end
  return about
end

---@param primitive roost.pacemaker.Resource
---@return boolean?
function report.has_failed(primitive)
  return primitive.placement.failed
end

--- Whether or not `node-health-strategy` heeds them.
---@param node roost.pacemaker.Node
---@return string?
function report.bad_health(node)
  local cited = list.map(list.sorted_keys(node.attributes), function(name)
    local value = name:find("^#health") and node.attributes[name]:lower()
    if value and (value == "red" or value == "yellow" or value == "-infinity" or value:find("^%-0*[1-9]%d*$")) then
      return cite.attribute(node, name)
    end
  end)
  return cited[1] and table.concat(cited, ", ")
end

---@param resource roost.pacemaker.Resource
---@return roost.ResourceDetails
function report.details(resource)
  local definition, element = resource.definition, resource.definition.element
  local agent = list.map({ "class", "provider", "type" }, function(key)
    if element[key] ~= "" then
      return element[key]
    end
  end)
  local details = { agent = table.concat(agent, ":"), promotable = definition.promotable }
  if not resource.orphan then
    details.line = element.line
  end
  return details
end

---@param resource roost.pacemaker.Resource
---@param role integer?
---@return string
local function with_role(resource, role)
  return role and ("%s (%s)"):format(resource.id, roles.names[role]) or resource.id
end

---@param colocation roost.Colocation
---@return roost.ShownConstraint
local function shown_colocation(colocation)
  local is_mandatory, is_apart = math.abs(colocation.score) == core.INFINITY, colocation.score < 0
  return {
    id = colocation.element.id,
    kind = is_apart and "apart" or "with",
    needed = colocation.primary,
    dependent = colocation.dependent,
    mandatory = is_mandatory,
    text = ("%s %s run %s %s, score %s"):format(
      with_role(colocation.dependent, colocation.dependent_role),
      is_mandatory and "must" or "would rather",
      is_apart and "away from" or "with",
      with_role(colocation.primary, colocation.primary_role),
      core.format_score(colocation.score)
    ),
  }
end

---@param edge roost.Edge
---@param first roost.pacemaker.Resource
---@return roost.ShownConstraint
local function shown_ordering(edge, first)
  local is_mandatory = ordering.is_mandatory(edge)
  local text = ("%s %s, then %s %s"):format(edge.first_action, first.id, edge.after_action, edge.after.id)
  if not is_mandatory then
    text = text .. ", optional"
  elseif edge.inputs then
    text = ("%s, once %d of %d have"):format(text, edge.minimum, #edge.inputs)
  end
  return {
    id = edge.element.id,
    kind = "after",
    needed = first,
    dependent = edge.after,
    mandatory = is_mandatory,
    text = text,
  }
end

--- Such as "100 on n1 and n2, -INFINITY on n3".
---@param plan roost.pacemaker.Plan
---@param location roost.Location
---@return string
local function scores_given(plan, location)
  local scores, names = {}, {}
  for _, node in ipairs(plan.nodes) do
    local score = location.scores:get(node)
    if score and not names[score] then
      table.insert(scores, score)
      names[score] = {}
    end
    if score then
      table.insert(names[score], node.name)
    end
  end
  local given = list.map(scores, function(score)
    return ("%s on %s"):format(words.score(score), words.list(names[score]))
  end)
  return table.concat(given, ", ")
end

---@param plan roost.pacemaker.Plan
---@param location roost.Location
---@return roost.ShownConstraint
local function shown_location(plan, location)
  local subject, rule = with_role(location.resource, location.role), location.rule
  local text = ("%s gets %s"):format(subject, scores_given(plan, location))
  if rule then
    if not location.nodes[1] then
      text = ("%s would get %s, but no node meets the rule now"):format(subject, rule.score or "a score")
    end
    text = words.cited(text, (cite.location(plan, location, plan.nodes)))
  end
  return { id = location.element.id, kind = "location", dependent = location.resource, text = text }
end

--- Adds the tickets that a resource needs, and those of its parts.
---@param shown roost.ShownConstraint[]
---@param resource roost.pacemaker.Resource
local function add_tickets(shown, resource)
  for _, need in ipairs(resource.constraints.tickets or list.NONE) do
    local text = "%s needs the ticket %s, loss-policy=%s"
    text = text:format(with_role(resource, need.role), need.element.ticket, need.policy)
    table.insert(shown, { id = need.element.id, kind = "ticket", dependent = resource, text = text })
  end
  for _, part in ipairs(resource.children) do
    add_tickets(shown, part)
  end
end

---@param plan roost.pacemaker.Plan
---@return roost.ShownConstraint[]
function report.constraints(plan)
  local shown = list.map(plan.constraints.colocations, shown_colocation)
  for _, edge in ipairs(ordering.edges(plan)) do
    if not edge.inverse then
      for _, first in ipairs(edge.inputs or { edge.first }) do
        table.insert(shown, shown_ordering(edge, first))
      end
    end
  end
  for _, location in ipairs(plan.constraints.locations) do
    if location.kind == "location" then
      table.insert(shown, shown_location(plan, location))
    end
  end
  for _, top in ipairs(plan.resources) do
    add_tickets(shown, top)
  end
  return shown
end

return report
