--- What needs a promoted instance needs two constraints: to run with it, and to start after its promotion.
local INFINITY = require("roost.core").INFINITY
local Graph = require("roost.pacemaker.lint.graph")
local Classes = require("roost.pacemaker.lint.classes")
local edits = require("roost.pacemaker.lint.edits")
local list = require("roost.list")
local ordering = require("roost.pacemaker.constraints.ordering")
local roles = require("roost.pacemaker.roles")

--- Agents that are of no use but on the promoted node: they give the way to it, or open its disk.
local ADDRESSES = require("roost.pacemaker.agents").ADDRESSES
local DISK_USERS = { Filesystem = true, LVM = true, ["LVM-activate"] = true, VirtualDomain = true, Xen = true }
local DISKS = { drbd = true }

---@param survey roost.Survey
---@param resource roost.pacemaker.Resource
---@param agents table<string, true>
---@return boolean
local function has_agent(survey, resource, agents)
  return list.any(survey.plan:primitives(resource), function(primitive)
    return agents[primitive.definition.element.type]
  end)
end

---@param survey roost.Survey
---@param dependent roost.pacemaker.Resource
---@param clone roost.pacemaker.Resource
---@return boolean
local function opens_disk_of(survey, dependent, clone)
  return has_agent(survey, dependent, DISK_USERS) and has_agent(survey, clone, DISKS)
end

--- The top-level resources, in classes that are joined by colocations of any strength, in either direction.
---@param survey roost.Survey
---@return roost.Classes
local function colocated(survey)
  local classes = Classes.new()
  for _, colocation in ipairs(survey.plan.constraints.colocations) do
    classes:join(colocation.dependent.top, colocation.primary.top)
  end
  return classes
end

---@param resource roost.pacemaker.Resource
---@param action string
---@return string
local function vertex(resource, action)
  return resource.top.id .. " " .. action
end

--- All orderings between top-level resources, as a graph of actions and by their two ends.
---@param survey roost.Survey
---@return { graph: roost.Graph, between: table<string, roost.Edge> }
local function orderings(survey)
  local graph, between = Graph.new(), {}
  for _, edge in ipairs(ordering.edges(survey.plan)) do
    if not edge.inverse then
      local after = vertex(edge.after, edge.after_action)
      for _, first in ipairs(edge.inputs or { edge.first }) do
        graph:link(vertex(first, edge.first_action), after, edge)
        between[vertex(first, edge.first_action) .. " " .. after] = edge
      end
      if edge.after_action == "start" and survey.is_promotable(edge.after) then
        graph:link(after, vertex(edge.after, "promote"), edge)
      end
    end
  end
  return { graph = graph, between = between }
end

--- Makes the dependent wait for the promotion: by the ordering that waits for the start, or else by a new one.
---@param survey roost.Survey
---@param colocation roost.Colocation
---@param on_start roost.Edge?
---@return roost.Edit[]?
local function awaiting(survey, colocation, on_start)
  local element = on_start and on_start.element
  if element and element.first == colocation.primary.id then
    return edits.amend(element, { ["first-action"] = "promote", ["then-action"] = "start" })
  end
  local first, next = colocation.primary.id, colocation.dependent.id
  local id = edits.new_id(survey, ("%s-after-%s"):format(next, first))
  return { { kind = "order", id = id, first = first, first_action = "promote", next = next, next_action = "start" } }
end

--- Calls `visit` on each mandatory ordering that has a single resource start after a promotion.
---@param survey roost.Survey
---@param visit fun(edge: roost.Edge)
local function each_wait(survey, visit)
  for _, edge in ipairs(survey:once(survey.orderings)) do
    if edge.first_action == "promote" and survey.is_promotable(edge.first) and not survey.is_multiple(edge.after) then
      visit(edge)
    end
  end
end

--- The nodes on which placement promotes a clone.
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
---@return roost.pacemaker.Node[]
local function promoted_nodes(plan, clone)
  return list.map(clone.children, function(instance)
    return roles.highest(instance, "next_role") == roles.PROMOTED and plan:node_of(instance)
  end)
end

---@type roost.pacemaker.Check[]
return {
  {
    name = "missing-role",
    level = "warning",
    problem = "{dependent} waits for the promotion of {clone} ({ordering}), but may run with any of its instances",
    consequence = "it can be started beside a replica",
    mend = "set with-rsc-role to Master (or Promoted)",
    find = function(survey, found)
      each_wait(survey, function(edge)
        local colocations = list.filter(edge.after.placement.primaries, function(colocation)
          return colocation.primary == edge.first
        end)
        local only = #colocations == 1 and colocations[1]
        if only and only.score == INFINITY and not only.primary_role then
          found(only.element, {
            dependent = edge.after,
            clone = edge.first,
            ordering = edge.element,
            edits = only.element["with-rsc"] and edits.amend(only.element, { ["with-rsc-role"] = "Promoted" }),
          })
        end
      end)
    end,
  },
  {
    name = "missing-colocation",
    level = "warning",
    problem = "{dependent} waits for the promotion of {clone}, but no colocation ties it to that",
    consequence = "it can be started on a node where {clone} is not promoted",
    mend = "unless it reaches {clone} over the network, colocate it with the promoted instance",
    find = function(survey, found)
      each_wait(survey, function(edge)
        local dependent, clone = edge.after, edge.first
        if edge.after_action ~= "start" or survey:once(colocated):are_joined(dependent.top, clone.top) then
          return
        end
        local is_local = has_agent(survey, dependent, ADDRESSES) or opens_disk_of(survey, dependent, clone)
        local colocation = {
          kind = "colocation",
          id = edits.new_id(survey, ("%s-with-%s"):format(dependent.id, clone.id)),
          resource = dependent.id,
          with = clone.id,
          with_role = "Promoted",
          score = INFINITY,
        }
        local level = is_local and "warning" or "note"
        found(edge.element, { dependent = dependent, clone = clone, level = level, edits = { colocation } })
      end)
    end,
  },
  {
    name = "parted-from-promoted",
    level = "warning",
    problem = "the address {dependent} is placed on {node}, though {clone} is promoted on {promoted}",
    consequence = "its clients do not reach the promoted instance",
    mend = "remove what outweighs this colocation; roost explain {dependent} shows it",
    find = function(survey, found)
      local plan = survey.plan
      for _, colocation in ipairs(plan.constraints.colocations) do
        local dependent, clone = colocation.dependent, colocation.primary
        local wants_promoted = colocation.primary_role == roles.PROMOTED and colocation.score > 0
        local is_by_node = colocation.element and not colocation.element["node-attribute"]
        if wants_promoted and is_by_node and clone.kind == "clone" and not survey.is_multiple(dependent) then
          local node, promoted = plan:node_of(dependent), promoted_nodes(plan, clone)
          if node and promoted[1] and not list.find(promoted, node) and has_agent(survey, dependent, ADDRESSES) then
            found(colocation.element, { dependent = dependent, node = node, clone = clone, promoted = promoted })
          end
        end
      end
    end,
  },
  {
    name = "starts-before-promotion",
    level = "warning",
    problem = "{dependent} runs with the promoted instance of {clone}, but {flaw}",
    consequence = "in a failover it can be started before the promotion, and fail",
    mend = "order its start after the promotion",
    find = function(survey, found)
      for _, colocation in ipairs(survey.plan.constraints.colocations) do
        local dependent, clone = colocation.dependent, colocation.primary
        local needs_promoted = colocation.primary_role == roles.PROMOTED and colocation.score > 0
        if needs_promoted and survey.is_promotable(clone) and not colocation.dependent_role then
          local order, start = survey:once(orderings), vertex(dependent, "start")
          local promotion, on_start = vertex(clone, "promote"), order.between[vertex(clone, "start") .. " " .. start]
          local opens_disk = opens_disk_of(survey, dependent, clone)
          -- An address needs no ordering at all, and some agents want theirs up before the promotion.
          local is_suspect = (on_start or opens_disk) and not order.between[promotion .. " " .. start]
          if is_suspect and not (order.graph:leads(promotion, start) or order.graph:leads(start, promotion)) then
            local is_harmless = has_agent(survey, dependent, ADDRESSES) and not opens_disk
            found(assert((on_start or colocation).element), {
              dependent = dependent,
              clone = clone,
              flaw = on_start and "waits only for its start" or "does not wait for it",
              level = is_harmless and "note" or "warning",
              edits = awaiting(survey, colocation, on_start),
            })
          end
        end
      end
    end,
  },
}
