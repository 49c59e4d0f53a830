--- What a verdict takes for granted, in sentences.
local agents = require("roost.pacemaker.agents")
local condition = require("roost.pacemaker.condition")
local fencers = require("roost.pacemaker.fencers")
local has_status = require("roost.pacemaker.status.is_given")
local list = require("roost.list")
local releases = require("roost.pacemaker.releases")
local roles = require("roost.pacemaker.roles")
local still = require("roost.explain.still")
local words = require("roost.words")

---@param plan roost.pacemaker.Plan
---@return string?
local function of_agents(plan)
  local unscored, scorers, keepers = agents.unscored(plan), {}, {}
  for _, primitive in ipairs(plan:primitives()) do
    local is_idle = primitive.orphan or primitive.definition.target_role == roles.STOPPED
    local is_starting = primitive.node and not list.find(primitive.active, primitive.node)
    if unscored[primitive.name] and not is_idle then
      table.insert(scorers, primitive.name)
    elseif (is_starting or not (is_idle or has_status(plan.cluster))) and agents.attribute(plan, primitive) then
      table.insert(keepers, primitive.name)
    end
  end
  local jobs = {}
  if scorers[1] then
    table.insert(jobs, "a promotion score is set for " .. words.list(list.distinct(scorers)))
  end
  if keepers[1] then
    table.insert(jobs, "pingd or the like is set by " .. words.list(list.distinct(keepers)))
  end
  if jobs[1] then
    return ("Agents are assumed to do their jobs on each node where they start: %s."):format(table.concat(jobs, "; "))
  end
end

---@param plan roost.pacemaker.Plan
---@return string?
local function of_operations(plan)
  local begun = list.map(plan:primitives(), function(primitive)
    local under_way = condition.under_way(plan, primitive)
    return under_way and ("%s %s"):format(primitive.id, still.text(under_way))
  end)
  if begun[1] then
    return ("What is under way is assumed to succeed: %s."):format(words.list(begun))
  end
end

---@param plan roost.pacemaker.Plan
---@return string?
local function of_fencing(plan)
  if plan.nodes[2] and not plan.config.options.fencing then
    return "Fencing is off, so a node that fails is taken to be truly dead. If it is not, its services can run twice."
  end
end

---@param plan roost.pacemaker.Plan
---@return string?
local function of_devices(plan)
  local unlisted = {}
  for _, node in ipairs(plan.nodes) do
    list.append(unlisted, fencers.relied_on(plan, node, fencers.is_unlisted, true))
  end
  if unlisted[1] then
    return ("A fence device that lists no hosts is taken to cover every node: %s."):format(
      words.names(list.distinct(unlisted))
    )
  end
end

---@param plan roost.pacemaker.Plan
---@return string?
local function of_release(plan)
  local profile = plan.options.profile
  local is_chosen = plan.options.release or (profile and not profile.for_cluster)
  if not (is_chosen or releases.writer_of(plan.cluster.root)) then
    return ("The input names no release, so %s is assumed; --release gives another."):format(plan.profile.origin.title)
  end
end

---@param plan roost.pacemaker.Plan
---@return string[]
return function(plan)
  return list.map({ of_agents, of_operations, of_fencing, of_devices, of_release }, function(sentence_for)
    return sentence_for(plan)
  end)
end
