--- The orderings that the constraints ask for: those of `rsc_order`, and those that keep two resources apart.
local INFINITY = require("roost.core").INFINITY
local flag = require("roost.pacemaker.actions.flags")
local parts = require("roost.pacemaker.actions.parts")
local roles = require("roost.pacemaker.roles")
local tree = require("roost.tree")

local LEAVING = { [roles.UNPROMOTED] = { "stop", "promote" }, [roles.PROMOTED] = { "demote" }, any = { "stop" } }
local ARRIVING = { [roles.UNPROMOTED] = { "start", "demote" }, [roles.PROMOTED] = { "promote" }, any = { "start" } }

local FLAG_OF = { forces = flag.FORCES, gates = flag.GATES, one_way = flag.ONE_WAY, backward = flag.BACKWARD }

---@param graph roost.ActionGraph
---@param edge roost.Edge
---@return integer
local function flags_of(graph, edge)
  local flags = flag.PLAIN
  if edge.serial then
    flags = graph.switches.bare_serialize and flag.SERIAL or flag.SERIAL | flag.PLAIN
  end
  for field, bit in pairs(FLAG_OF) do
    if edge[field] then
      flags = flags | bit
    end
  end
  if edge.gate_forces then
    flags = flags | flag.FORCES
  end
  return flags
end

--- A gate is runnable once enough of its inputs are.
---@param graph roost.ActionGraph
---@param edge roost.Edge
---@return roost.pacemaker.Action
local function add_gate(graph, edge)
  local gate = graph:add_pseudo(nil, edge.gate_name)
  gate.minimum = edge.minimum
  local inputs = {}
  if edge.inputs == edge.first.children then
    inputs = parts.by_number(graph.states[edge.first])
  else
    for i, input in ipairs(edge.inputs) do
      inputs[i] = graph.states[input]
    end
  end
  for _, input in ipairs(inputs) do
    graph:order(input, edge.first_action, gate, nil, flag.COUNTS | flag.SHOWS_AFTER, edge)
  end
  return gate
end

---@param graph roost.ActionGraph
---@param edge roost.Edge
---@param gates table<string, roost.pacemaker.Action>
local function add_edge(graph, edge, gates)
  local after = graph.states[edge.after]
  if not edge.inputs then
    local first = graph.states[edge.first]
    if not first.is_at_rest then
      graph:order(first, edge.first_action, after, edge.after_action, flags_of(graph, edge), edge)
    end
    return
  end
  gates[edge.inputs] = gates[edge.inputs] or {}
  local gate = gates[edge.inputs][edge.element]
  if not gate or gate.task ~= edge.gate_name then
    gate = add_gate(graph, edge)
    gates[edge.inputs][edge.element] = gate
  end
  graph:order(gate, nil, after, edge.after_action, flags_of(graph, edge), edge)
end

---@param graph roost.ActionGraph
---@param colocation roost.Colocation
---@param leaving "dependent"|"primary"
---@param arriving "dependent"|"primary"
local function keep_apart(graph, colocation, leaving, arriving)
  local first, after = graph.states[colocation[leaving]], graph.states[colocation[arriving]]
  if first.is_at_rest then
    return
  end
  for _, first_task in ipairs(LEAVING[colocation[leaving .. "_role"]] or LEAVING.any) do
    for _, after_task in ipairs(ARRIVING[colocation[arriving .. "_role"]] or ARRIVING.any) do
      graph:order(first, first_task, after, after_task, flag.APART, colocation)
    end
  end
end

---@param graph roost.ActionGraph
return function(graph)
  local plan = graph.plan
  local edges, colocations, gates = graph.constraint_edges, plan.constraints.colocations, {}
  local next_edge, next_colocation = 1, 1
  -- Both lists are in the order of the document, and are taken as the document mixes them.
  for _, element in ipairs(tree.child(plan.config.element, "constraints") or {}) do
    while edges[next_edge] and edges[next_edge].element == element do
      add_edge(graph, edges[next_edge], gates)
      next_edge = next_edge + 1
    end
    while colocations[next_colocation] and colocations[next_colocation].element == element do
      local colocation = colocations[next_colocation]
      if colocation.score == -INFINITY then
        keep_apart(graph, colocation, "dependent", "primary")
        keep_apart(graph, colocation, "primary", "dependent")
      end
      next_colocation = next_colocation + 1
    end
  end
end
