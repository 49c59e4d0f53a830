--- The warm engine: a cluster that is kept in memory, changed by small updates, and planned again and again.
---
--- The state is the truth, and the kept plan a cache. No call needs to clean up after an error, which it could not do
--- without memory: it notes beforehand how far the state is to be undone, and holds the kept plan only in a local.
local Cluster = require("roost.cluster")
local Kept = require("roost.engine.kept")
local State = require("roost.engine.state")
local changes = require("roost.engine.changes")
local check = require("roost.description.check")
local description = require("roost.description")
local expect = require("roost.expect")
local fault = require("roost.fault")
local roost = require("roost")
local tree = require("roost.tree")
local update = require("roost.engine.update")

local MOST_MIB = 16 -- of an update in JSON

--- What `plan` has decided.
---@class roost.engine.Decision
---@field options roost.PlanOptions
---@field changes? roost.Changes
---@field afterwards? table<string, table<string, string[]>>  where things then run, for each entry that changes
---@field plan? roost.Plan  in full
---@field journaled? roost.Plan  the same, with the journal
---@field earlier? table<string, roost.engine.Entry>  once it is committed: the entries that it has replaced

---@class roost.Engine
---@field options roost.PlanOptions
---@field explanation fun(plan: roost.Plan, id: string, node: string?): table
---@field cluster? roost.Cluster  the state as a cluster, if that is at hand
---@field known? roost.engine.State  none if what was loaded is no description
---@field undo_to? integer  how long the state's log must be before the state is read again
---@field kept? roost.engine.Kept
---@field decision? roost.engine.Decision
local Engine = {}
Engine.__index = Engine

---@param options roost.PlanOptions
---@param explanation fun(plan: roost.Plan, id: string, node: string?): table
---@return roost.Engine
function Engine.new(options, explanation)
  return setmetatable({ options = options, explanation = explanation }, Engine)
end

--- The profile, unless it plans something else than the description, as Pacemaker's do.
---@param options roost.PlanOptions
---@return roost.Profile?
local function profile_of_descriptions(options)
  local profile = options.profile
  if profile and not profile.parts.read then
    return profile
  end
end

---@param options roost.PlanOptions
---@param call string
---@return roost.Profile
local function profile_for(options, call)
  local message = "%s needs a profile that plans descriptions, such as simple, and %s does not"
  return profile_of_descriptions(options)
    or error(fault.new("usage", message:format(call, options.profile and options.profile.name or "pacemaker")))
end

---@param engine roost.Engine
---@return roost.engine.State?
local function current_state(engine)
  if not (engine.known or engine.cluster) then
    fault.raise("usage", "there is no cluster: load one first")
  elseif engine.undo_to then
    engine.known:undo(engine.undo_to)
    engine.undo_to = nil
  end
  return engine.known
end

---@param engine roost.Engine
---@param call string
---@return roost.engine.State
local function state_for(engine, call)
  return current_state(engine) or error(fault.new("usage", call .. " needs a cluster that was loaded as a description"))
end

---@param engine roost.Engine
---@return roost.Cluster
local function current_cluster(engine)
  local state = current_state(engine)
  engine.cluster = engine.cluster or assert(state):cluster()
  return engine.cluster
end

--- Takes the kept plan out of the engine, if it can be brought up to date.
---@param engine roost.Engine
---@param state roost.engine.State
---@return roost.engine.Kept?
local function borrow_kept(engine, state)
  local kept = engine.kept
  engine.kept = nil
  if kept and kept.plan.profile == engine.options.profile and kept:follow(state) then
    return kept
  end
end

--- Takes a description, a cluster, or the text of a file. After an error the engine has what it had before.
---@param source table|roost.Cluster|string
---@param name? string  of a text, for messages
function Engine:load(source, name)
  expect.type(source, "table|string", "the argument of engine:load")
  local cluster = source
  if type(source) == "string" then
    cluster = roost.parse(source, name)
  elseif not Cluster.is(source) then
    local given = check.in_file("description", check.snapshot, source)
    require("roost.description.json").unfold(given)
    cluster = roost.cluster(given)
  end
  ---@cast cluster roost.Cluster
  local profile = profile_of_descriptions(self.options)
  local state, kept = State.of(cluster, profile and profile.constraints or {}), nil
  if not profile then
    (self.options.profile or roost.profile("pacemaker")):read(cluster)
  elseif state then
    kept = Kept.new(state, cluster, profile)
  end
  self.cluster = cluster
  self.known = state
  self.kept = kept
  self.undo_to = nil
  self.decision = nil
end

--- Takes an update whole, or not at all.
---@param given table|string  a table, or JSON
function Engine:update(given)
  expect.type(given, "table|string", "the argument of engine:update")
  local profile, state = profile_for(self.options, "an update"), state_for(self, "an update")
  local kept, cluster
  self.undo_to = #state.log
  check.in_file("update", function()
    if type(given) == "string" and #given > MOST_MIB << 20 then
      check.fail("", ("larger than the limit of %d MiB"):format(MOST_MIB))
    elseif type(given) == "string" then
      given = require("roost.description.json").decode(given:gsub("^\u{FEFF}", ""), "update", roost.null)
    else
      given = check.snapshot(given, roost.null)
    end
    local dropped = update.apply(state, given, profile.constraints)
    kept = borrow_kept(self, state)
    if not kept then
      cluster = state:cluster()
      description.check_names(cluster.description)
      update.check_tags(state, dropped)
      kept = Kept.new(state, cluster, profile)
    end
  end)
  self.kept = kept
  self.cluster = cluster
  self.undo_to = nil
  self.decision = nil
end

---@param options roost.PlanOptions
---@return boolean
local function has_events(options)
  return options.events ~= nil and options.events[1] ~= nil
end

--- Plans only what has changed, if nothing that takes part may read more than that.
---@param engine roost.Engine
---@param decision roost.engine.Decision
local function plan_warm(engine, decision)
  local state, options = current_state(engine), decision.options
  local profile = profile_of_descriptions(options)
  local warm = profile and profile:find("warm")
  if not (state and profile and warm and warm.can_keep(profile)) then
    return
  elseif has_events(options) or options.policies and options.policies[1] then
    return
  end
  local kept = borrow_kept(engine, state) or assert(Kept.new(state, current_cluster(engine), profile))
  local tops = kept:replan()
  if tops then
    decision.changes, decision.afterwards = changes.of(kept.plan, tops)
  end
  engine.kept = kept
end

--- Decides what is to run where, on the state with its updates.
function Engine:plan()
  self.decision = nil
  local decision = { options = self.options }
  plan_warm(self, decision)
  if not decision.changes then
    decision.plan = current_cluster(self):plan(decision.options)
  end
  self.decision = decision
end

---@param engine roost.Engine
---@return roost.engine.Decision
local function last_decision(engine)
  return engine.decision or error(fault.new("usage", "there is no plan: make one first"))
end

---@param engine roost.Engine
---@param call string
---@return roost.engine.Decision
local function decision_with_changes(engine, call)
  local decision = last_decision(engine)
  if not decision.changes then
    profile_for(decision.options, call)
    decision.changes, decision.afterwards = changes.of(decision.plan, decision.plan.resources)
  end
  return decision
end

--- What to stop, move and start, in order, and what has to wait.
---@return roost.Changes
function Engine:changes()
  local decided = decision_with_changes(self, "the list of changes").changes --[[@as roost.Changes]]
  return { changes = tree.with(decided.changes), waiting = tree.with(decided.waiting) } -- a host may use them up
end

---@param engine roost.Engine
---@param options roost.PlanOptions
---@return roost.Plan
local function plan_again(engine, options)
  local earlier = last_decision(engine).earlier
  local cluster = earlier and state_for(engine, "a plan"):cluster(earlier) or current_cluster(engine)
  return cluster:plan(options)
end

--- The last plan with every resource and row. It costs what a fresh plan does.
---@return roost.Plan
function Engine:full_plan()
  local decision = last_decision(self)
  decision.plan = decision.plan or plan_again(self, decision.options)
  return decision.plan
end

--- What `roost explain --format json` prints, of the last plan.
---@param id string
---@param node? string
---@return table
function Engine:explain(id, node)
  local decision = last_decision(self)
  decision.journaled = decision.journaled or plan_again(self, tree.with(decision.options, { journal = true }))
  return self.explanation(decision.journaled, id, node)
end

--- The answer of "place" or "scores" for the last plan, in one of the profile's formats or as "json".
---@param verb string
---@param name string
---@return string
function Engine:format(verb, name)
  return self:full_plan():format(verb, name)
end

--- Makes the last plan the state, with the updates that it was made on.
function Engine:commit()
  local decision, state = decision_with_changes(self, "a commit"), state_for(self, "a commit")
  if has_events(decision.options) then
    fault.raise("usage", "a plan with events cannot be committed: say what has happened in an update")
  elseif decision.earlier then
    return
  end
  local earlier, log = {}, {}
  self.undo_to = #state.log
  for name, nodes in pairs(decision.afterwards) do
    earlier[name] = state.resources[name]
    update.record(state, name, nodes)
  end
  state.log = log
  decision.earlier = earlier
  self.cluster = nil
  self.undo_to = nil
end

--- Goes back to the last commit or load.
function Engine:discard()
  local state = current_state(self)
  if state and state.log[1] then
    self.undo_to = 0
    self.cluster = nil
  end
  self.decision = nil
end

--- The state with its updates, as a description that `load` takes.
---@return table
function Engine:state()
  return state_for(self, "the state"):document()
end

--- Drops all that scripts have worked out, for when they have been replaced.
function Engine:forget()
  self.kept = nil
  self.decision = nil
  local cluster = self.cluster or self.known and self.known.loaded
  for key in pairs(cluster and cluster.memo or {}) do
    assert(cluster).memo[key] = nil
  end
end

return Engine
