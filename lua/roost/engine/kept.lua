--- A plan that is kept from one decision to the next, and follows the changes of a state. It is only a cache: when it
--- cannot follow one, or meets an error, it is thrown away, and making the next one tells what is wrong.
local Plan = require("roost.plan")
local fault = require("roost.fault")
local list = require("roost.list")
local model = require("roost.model")
local outermost = require("roost.resource").outermost
local tree = require("roost.tree")
local update = require("roost.engine.update")

local NONE = list.NONE

--- The part `warm` of a profile.
---@class roost.Warm
---@field last_step string  a kept plan goes through the steps as far as this one
---@field can_keep fun(profile: roost.Profile): boolean  no step reads more than `replan` allows for
---@field can_follow fun(constraint: roost.Constraint): boolean  the same, of a constraint's hooks
---@field reads_attribute fun(constraint: roost.Constraint, name: string): boolean
---@field can_judge fun(constraint: roost.Constraint, node: roost.Node): boolean  if not, a fresh plan will say why
---@field check_node fun(plan: roost.Plan, described: roost.DescribedNode)
---@field check_resource fun(plan: roost.Plan, described: roost.DescribedResource)
---@field replan fun(plan: roost.Plan, touched: table<roost.Resource, true>): roost.Resource[]

---@class roost.engine.Kept
---@field plan roost.Plan  it has its `resources` only until it first follows or plans, and no description
---@field warm roost.Warm
---@field entries table<roost.engine.Section, table<string, roost.engine.Entry>>  those that the plan stands for
---@field constraints table<string, roost.Constraint>
---@field positions table<roost.Constraint, integer>
---@field strangers integer  how many of the constraints `warm` cannot follow
---@field naming table<"tags"|"constraints", table<string, table<string, true>>>  the entries that mention each name
---@field dimensions table<string, any>
---@field touched table<roost.Resource, true>  the top-level resources that the next plan must look at
local Kept = {}
Kept.__index = Kept

--- Notes, or forgets, that an entry mentions each text in a value. "db:1" also mentions "db".
---@param index table<string, table<string, true>>
---@param value any
---@param name string
---@param mentions true?
local function note(index, value, name, mentions)
  if type(value) == "table" then
    for key, item in pairs(value) do
      if key ~= "id" and key ~= "score" then
        note(index, item, name, mentions)
      end
    end
    return
  end
  local text = tostring(math.type(value) and math.tointeger(value) or value)
  local names = index[text] or {}
  names[name] = mentions
  index[text] = next(names) and names or nil
  local cloned = text:match("^(.+):%d+$")
  if cloned then
    note(index, cloned, name, mentions)
  end
end

---@param name string
---@param entry roost.engine.Entry
---@param constraint roost.Constraint
function Kept:enter_constraint(name, entry, constraint)
  self.entries.constraints[name] = entry
  self.constraints[name] = constraint
  self.positions[constraint] = entry.position
  note(self.naming.constraints, entry.written, name, true)
  if not self.warm.can_follow(constraint) then
    self.strangers = self.strangers + 1
  end
end

--- Takes a cluster through the steps that read it, which refuse what is wrong with it.
---@param cluster roost.Cluster
---@param profile roost.Profile
---@param last_step? string  by default the first that is `roost.model` or is called "read". With none, no step is taken
---@return roost.Plan
local function read(cluster, profile, last_step)
  local plan = Plan.new(cluster, profile, { profile = profile })
  local last = list.first(profile.steps, function(step)
    return step[1] == (last_step or "read") or step[2] == require("roost").model and not last_step
  end)
  for i = 1, last and list.find(profile.steps, last) or 0 do
    profile.steps[i][2](plan)
  end
  return plan
end

--- Checks a state as a whole. Gives nothing if the profile cannot keep a plan.
---@param state roost.engine.State
---@param cluster roost.Cluster  the same as the state
---@param profile roost.Profile
---@return roost.engine.Kept?
function Kept.new(state, cluster, profile)
  local warm = profile:find("warm") ---@type roost.Warm?
  state.changed = {}
  if not (warm and warm.can_keep(profile)) then
    read(cluster, profile)
    return nil
  end
  local plan = read(cluster, profile, warm.last_step)
  local kept = setmetatable({
    plan = plan,
    warm = warm,
    entries = { resources = {}, constraints = {} },
    constraints = {},
    positions = {},
    strangers = 0,
    naming = { tags = {}, constraints = {} },
    dimensions = plan.nodes[1] and plan.capacity:left(plan.nodes[1]) or {},
    touched = {},
  }, Kept)
  for _, section in ipairs({ "nodes", "tags", "settings" }) do
    kept.entries[section] = tree.with(state[section])
  end
  for name, entry in pairs(state.resources) do
    local top = plan.by_id[entry.described.id]
    kept.entries.resources[name] = entry
    top.position = entry.position
    kept.touched[top] = true
  end
  for name, entry in pairs(state.tags) do
    note(kept.naming.tags, entry.described, name, true)
  end
  for i, name in ipairs(state:names("constraints")) do
    kept:enter_constraint(name, state.constraints[name], plan.model.constraints[i])
  end
  plan.model.constraints = {}
  plan.cluster = state.loaded
  return kept
end

---@param parts roost.Resource[]
function Kept:touch(parts)
  for _, part in ipairs(parts) do
    self.touched[outermost(part)] = true
  end
end

---@param amounts table<string, string>?
---@return boolean
function Kept:has_dimensions(amounts)
  for name in pairs(amounts or NONE) do
    if not self.dimensions[name] then
      return false
    end
  end
  return true
end

---@param entry roost.engine.Entry
---@return boolean could
function Kept:set_node(entry)
  local plan, described = self.plan, entry.described
  if not self:has_dimensions(described.capacity) then
    return false
  end
  self.warm.check_node(plan, described)
  local before = plan:node(described.name).attributes
  local node = model.set_node(plan, described)
  for resident in pairs(node.residents) do
    self.touched[outermost(resident)] = true
  end
  for name in pairs(tree.with(before, node.attributes)) do
    if before[name] ~= node.attributes[name] then
      for _, constraint in pairs(self.constraints) do
        if self.warm.reads_attribute(constraint, name) then
          if not self.warm.can_judge(constraint, node) then
            return false
          end
          self:touch(constraint.primitives)
        end
      end
    end
  end
  self.entries.nodes[described.name] = entry
  return true
end

--- Whether the plan has the nodes and the capacities that a resource names, and no tag has one of its ids.
---@param described roost.DescribedResource
---@param state roost.engine.State
---@return boolean
function Kept:can_hold(described, state)
  for _, name in ipairs(described.running or NONE) do
    if not self.plan.nodes_by_name[name] then
      return false
    end
  end
  for _, member in ipairs(described.members) do
    if not self:can_hold(member, state) then
      return false
    end
  end
  return not state.tags[described.id] and self:has_dimensions(described.needs)
end

--- The names of the entries that must be made again.
---@alias roost.engine.Stale table<"resources"|"tags"|"constraints", table<string, true>>

--- What mentions a resource or a tag holds its primitives, and so goes stale with it.
---@param name string
---@param stale roost.engine.Stale
function Kept:spoil(name, stale)
  for constraint in pairs(self.naming.constraints[name] or NONE) do
    stale.constraints[constraint] = true
  end
  for tag in pairs(self.naming.tags[name] or NONE) do
    if not stale.tags[tag] then
      stale.tags[tag] = true
      self:spoil(tag, stale)
    end
  end
end

--- A resource that has only moved is changed in place, which leaves its constraints as they are.
---@param state roost.engine.State
---@return roost.engine.Stale
function Kept:find_stale(state)
  local changed, stale = state.changed, { resources = {}, tags = {}, constraints = {} }
  for name in pairs(changed.resources or NONE) do
    local old, new = self.entries.resources[name], state.resources[name]
    if old and new and old.shape == new.shape and new.described.kind ~= "clone" then
      local top = self.plan.by_id[new.described.id]
      model.set_running(self.plan, top, new.described)
      self.entries.resources[name] = new
      self.touched[top] = true
    elseif old ~= new then
      stale.resources[name] = true
      if next(self.naming.constraints) or next(self.naming.tags) then
        for id in pairs(tree.with(update.ids_of(old), update.ids_of(new))) do
          self:spoil(id, stale)
        end
      end
    end
  end
  for name in pairs(changed.tags or NONE) do
    stale.tags[name] = true
    self:spoil(name, stale)
  end
  for name in pairs(changed.constraints or NONE) do
    stale.constraints[name] = true
  end
  return stale
end

---@param stale roost.engine.Stale
function Kept:take_out(stale)
  local plan, entries = self.plan, self.entries
  for name in pairs(stale.constraints) do
    local constraint = self.constraints[name]
    if constraint then
      plan:remove_constraint(constraint)
      self:touch(constraint.primitives)
      note(self.naming.constraints, entries.constraints[name].written, name, nil)
      if not self.warm.can_follow(constraint) then
        self.strangers = self.strangers - 1
      end
      self.constraints[name] = nil
      self.positions[constraint] = nil
      entries.constraints[name] = nil
    end
  end
  for name in pairs(stale.tags) do
    note(self.naming.tags, entries.tags[name] and entries.tags[name].described or NONE, name, nil)
    plan.tags[name] = nil
    entries.tags[name] = nil
  end
  for name in pairs(stale.resources) do
    if entries.resources[name] then
      local top = plan.by_id[entries.resources[name].described.id]
      model.remove_resource(plan, top)
      self.touched[top] = nil
      entries.resources[name] = nil
    end
  end
end

---@param name string
---@param entry roost.engine.Entry
function Kept:add_constraint(name, entry)
  local constraint = self.plan:add_constraint(entry.written, entry.path)
  self:enter_constraint(name, entry, constraint)
  self:touch(constraint.primitives)
  self.plan.hooks.policies:put_in_order(constraint, self.positions)
end

---@param stale roost.engine.Stale
---@param state roost.engine.State
---@return boolean could
function Kept:put_in(stale, state)
  local plan = self.plan
  for name in pairs(stale.resources) do
    local entry = state.resources[name]
    if entry then
      self.warm.check_resource(plan, entry.described)
      if not self:can_hold(entry.described, state) then
        return false
      end
      self.touched[model.add_resource(plan, entry.described, entry.position)] = true
      self.entries.resources[name] = entry
    end
  end
  for name in pairs(stale.tags) do
    local entry = state.tags[name]
    if entry then
      if state.owners[name] or model.set_tag(plan, name, entry.described, state.tags)[1] then
        return false
      end
      note(self.naming.tags, entry.described, name, true)
      self.entries.tags[name] = entry
    end
  end
  for name in pairs(stale.constraints) do
    if state.constraints[name] then
      self:add_constraint(name, state.constraints[name])
    end
  end
  return true
end

--- The space of a plan is fixed, so it cannot follow a node that comes or goes.
---@param kept roost.engine.Kept
---@param state roost.engine.State
---@return boolean
local function follow(kept, state)
  kept.plan.resources = NONE
  if kept.entries.settings.defaults ~= state.settings.defaults then
    return false
  end
  for name in pairs(state.changed.nodes or NONE) do
    local old, new = kept.entries.nodes[name], state.nodes[name]
    if old ~= new and not (old and new and old.position == new.position and kept:set_node(new)) then
      return false
    end
  end
  local stale = kept:find_stale(state)
  state.changed = {}
  kept:take_out(stale)
  return kept:put_in(stale, state)
end

--- Brings the plan up to date with a state.
---@param state roost.engine.State
---@return boolean could  if not, it is of no more use
function Kept:follow(state)
  if not next(state.changed) then
    return true
  end
  local succeeded, result = pcall(follow, self, state)
  if not (succeeded or fault.is(result)) then
    error(result, 0)
  end
  return succeeded and result
end

--- Plans what has been touched.
---@return roost.Resource[]? tops  all that may change or wait. Nothing if it takes a plan in full
function Kept:replan()
  if self.strangers > 0 then
    return nil
  end
  local tops = self.warm.replan(self.plan, self.touched)
  self.touched = {}
  self:touch(tops)
  return tops
end

return Kept
