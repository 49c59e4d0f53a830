--- A result as plain data, for `place`. There are reasons only if the plan has a journal.
local clone_of = require("roost.analysis.services").clone_of
local cut_off = require("roost.analysis.cut_off")
local doubles = require("roost.analysis.doubles")
local list = require("roost.list")
local quorum_loss = require("roost.analysis.quorum_loss")
local stalls_of = require("roost.analysis.stalls")
local still = require("roost.explain.still")
local tree = require("roost.tree")

local place = {}

--- What ends up stopped or stuck, or unpromoted in a clone where nothing is promoted.
---@param result roost.Result
---@return roost.Fate[]
function place.held_back(result)
  local has_promoted = {}
  for _, fate in ipairs(result.resources) do
    if fate.role == "Promoted" then
      has_promoted[clone_of(fate.resource)] = true
    end
  end
  return list.filter(result.resources, function(fate)
    if fate.stuck then
      return true
    elseif fate.role == "Unpromoted" then
      return not has_promoted[clone_of(fate.resource)]
    elseif fate.surplus and not fate.before[1] then
      return false
    end
    return not fate.node
  end)
end

---@param result roost.Result
---@param fate roost.Fate
---@return string?
local function reason_for(result, fate)
  if result.plan.journal then
    return require("roost.explain").reason(result, fate.resource)
  end
end

--- A cause, if there is one, in one of the forms of `roost.OutcomeWords`.
---@param result roost.Result
---@param form "chain"|"restart"|"fencing"
---@param cause? roost.ActionCause
---@return any
local function told(result, form, cause)
  return cause and result.plan.profile:part("outcome_words")[form](cause)
end

---@param node roost.Node
---@return string
local function name_of(node)
  return node.name
end

---@alias roost.NamedCopy { node: string, role: string, unknown?: true }

---@param copies roost.Copy[]
---@return roost.NamedCopy[]
local function named(copies)
  return list.map(copies, function(copy)
    return { node = copy.node.name, role = copy.role, unknown = copy.unknown }
  end)
end

---@param fate roost.Fate
---@return { action: string, node: string }?
local function under_way_of(fate)
  return fate.under_way and { action = fate.under_way.action, node = fate.under_way.node.name }
end

--- For a program: every primitive.
---@param result roost.Result
---@return table
function place.document(result)
  local reasons = {}
  for _, fate in ipairs(place.held_back(result)) do
    reasons[fate] = reason_for(result, fate)
  end

  local function entry_of(fate)
    return {
      id = fate.resource.id,
      nodes = list.map(fate.after, function(copy)
        return copy.node.name
      end),
      role = fate.role,
      change = fate.change,
      under_way = under_way_of(fate),
      assigned = fate.resource.node and fate.resource.node.name,
      before = named(fate.before),
      after = named(fate.after),
      cause = told(result, "chain", fate.cause),
      trigger = told(result, "chain", fate.trigger),
      reason = reasons[fate],
    }
  end

  return {
    release = result.plan.profile.name,
    resources = list.map(result.resources, entry_of),
    fenced = list.map(result.fenced, function(fencing)
      return { node = fencing.node.name, action = fencing.action }
    end),
    unfenced = list.map(result.unfenced, name_of),
    stalls = stalls_of(result),
    quorum_loss = quorum_loss(result.plan),
    cut_off = cut_off(result),
    doubles = doubles.of(result),
    unverified = result.unverified and result.unverified[1] and result.unverified,
  }
end

---@class roost.SimulatedState
---@field release string
---@field resources { id: string, nodes: string[], role: string }[]

--- Only the final state, as the tool that the profile imitates would report it.
---@param plan roost.Plan
---@return roost.SimulatedState
function place.as_simulated(plan)
  local profile = plan.profile
  local simulated = profile:part("simulated") ---@type roost.Simulated
  local resources = list.map(simulated.of(plan), function(entry)
    return { id = entry.resource.id, nodes = list.map(entry.nodes, name_of), role = entry.role }
  end)
  return { release = profile.name, resources = resources }
end

---@class roost.Summary
---@field fenced { node: string, action: string, why?: string }[]
---@field unfenced string[]
---@field stalls string[]
---@field quorum_loss? roost.QuorumLoss
---@field cut_off? roost.OtherSide
---@field doubles roost.ShownDouble[]
---@field unverified string[]
---@field under_way { id: string, action: string, node: string, text: string }[]
---@field unwell roost.Unwell[]
---@field changes roost.SummaryChange[]
---@field held_back { id: string, name: string, state: string, reason?: string }[]
---@field nodes { name: string, state: string, copies: roost.HeldCopy[] }[]

---@class roost.SummaryChange
---@field id string
---@field change string
---@field before roost.NamedCopy[]
---@field after roost.NamedCopy[]
---@field why? string  of a restart or a reload

---@alias roost.HeldCopy { id: string, role: string, unknown?: true, unmanaged?: true }

---@param fate roost.Fate  that is held back
---@return string
local function state_of(fate)
  if not fate.node then
    return fate.role:lower()
  elseif fate.role == "Unpromoted" and (not fate.cause or fate.cause.action == "promote") then
    return "unpromoted"
  end
  return "blocked"
end

---@param result roost.Result
---@return table[]
local function nodes_of(result)
  local nodes, entries = {}, {}
  for i, node in ipairs(result.plan.nodes) do
    nodes[i] = { name = node.name, state = result.nodes[node].state, copies = {} }
    entries[node] = nodes[i]
  end
  for _, fate in ipairs(result.resources) do
    for _, copy in ipairs(fate.after) do
      local held = { id = fate.resource.id, role = copy.role, unknown = copy.unknown, unmanaged = fate.unmanaged }
      table.insert(entries[copy.node].copies, held)
    end
  end
  return nodes
end

---@alias roost.Unwell { id: string, node: string, state: "ignored"|"degraded", last?: string }

--- What stays on a node though its last result there is bad. The cluster counts it as running.
---@param result roost.Result
---@return roost.Unwell[]
local function unwell_of(result)
  local plan, found = result.plan, {}
  local reporter = plan.journal and plan.profile:find("report") ---@type roost.Reporter?
  if not (reporter and reporter.failures) then
    return found
  end
  for _, fate in ipairs(result.resources) do
    if fate.node and not fate.change then
      for _, failure in ipairs(reporter.failures(plan, { fate.resource })) do
        if failure.state then
          local id, node = fate.resource.id, failure.node.name
          table.insert(found, { id = id, node = node, state = failure.state, last = failure.last })
        end
      end
    end
  end
  return found
end

--- For a person: what changes, what does not run as it should, and what each node holds.
---@param result roost.Result
---@return roost.Summary
function place.summary(result)
  local function fenced(fencing)
    return { node = fencing.node.name, action = fencing.action, why = told(result, "fencing", fencing.cause) }
  end

  local function change(fate)
    if fate.change then
      local why = told(result, "restart", fate.trigger)
      return {
        id = fate.resource.id,
        change = fate.change,
        before = named(fate.before),
        after = named(fate.after),
        why = why,
      }
    end
  end

  local function under_way(fate)
    local begun = under_way_of(fate)
    return begun and tree.with(begun, { id = fate.resource.id, text = still.text(fate.under_way) })
  end

  local function held_back(fate)
    local primitive = fate.resource
    return { id = primitive.id, name = primitive.name, state = state_of(fate), reason = reason_for(result, fate) }
  end

  return {
    fenced = list.map(result.fenced, fenced),
    unfenced = list.map(result.unfenced, name_of),
    stalls = stalls_of(result),
    quorum_loss = quorum_loss(result.plan),
    cut_off = cut_off(result),
    doubles = doubles.of(result),
    unverified = result.unverified or {},
    under_way = list.map(result.resources, under_way),
    unwell = unwell_of(result),
    changes = list.map(result.resources, change),
    held_back = list.map(place.held_back(result), held_back),
    nodes = nodes_of(result),
  }
end

return place
