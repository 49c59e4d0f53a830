--- What an engine knows: a description, taken apart into entries by name. Every change is logged until it is
--- committed, so that it can be undone. An entry never changes: another takes its place.
local check = require("roost.description.check")
local constraint = require("roost.constraint")
local description = require("roost.description")
local keys = require("roost.description.keys")
local list = require("roost.list")
local tree = require("roost.tree")
local written = require("roost.engine.written")

local NONE = list.NONE

--- What is listed under `clones` comes after all other resources, even those that are added later.
local FIRST_CLONE = 1 << 60

---@class roost.engine.Entry
---@field written any  as the host gave it
---@field described? any  as a description has it
---@field position? integer  orders the entries of one section
---@field path? string  of a constraint, for messages
---@field shape? integer  two entries of a resource have the same if they differ only in where things run

--- `settings` has `defaults`. `owners` has, for each id at any depth, the name of the entry of `resources` with it.
---@alias roost.engine.Section "nodes"|"resources"|"constraints"|"tags"|"settings"|"owners"

---@class roost.engine.State
---@field nodes table<string, roost.engine.Entry>
---@field resources table<string, roost.engine.Entry>
---@field constraints table<string, roost.engine.Entry>
---@field tags table<string, roost.engine.Entry>
---@field settings table<string, roost.engine.Entry>
---@field owners table<string, string>
---@field loaded roost.Cluster  with none of those in its description
---@field others table  the description's other keys, as they were written
---@field log { [1]: roost.engine.Section, [2]: string, [3]: any }[]  each name with what it had before
---@field changed table<roost.engine.Section, table<string, true>>  for whoever follows the state to empty
---@field last_position integer
local State = {}
State.__index = State

---@param state roost.engine.State
---@param section roost.engine.Section
---@param name string
---@param entry any
local function set(state, section, name, entry)
  local changed = state.changed[section] or {}
  state.changed[section] = changed
  changed[name] = true
  state[section][name] = entry
end

--- Puts an entry in the place of another, or with none removes that.
---@param section roost.engine.Section
---@param name string
---@param entry any
function State:put(section, name, entry)
  self.log[#self.log + 1] = { section, name, self[section][name] }
  set(self, section, name, entry)
end

--- Goes back to when the log had some length. If memory runs out on the way, it can be called again.
---@param length integer
function State:undo(length)
  local log = self.log
  for i = #log, length + 1, -1 do
    set(self, log[i][1], log[i][2], log[i][3])
    log[i] = nil
  end
end

---@return integer
function State:next_position()
  self.last_position = self.last_position + 1
  return self.last_position
end

--- A constraint with no id is known by the one that its kind gives it, unless that is taken.
---@param kinds table<string, roost.ConstraintKind>
---@param given table
---@param position integer
---@return string
function State:name_constraint(kinds, given, position)
  local id = constraint.id_of(kinds, given)
  if id and not self.constraints[id] then
    return id
  end
  return check.below("constraints", position)
end

---@param entry roost.engine.Entry
---@return boolean
function State.is_under_clones(entry)
  return entry.position >= FIRST_CLONE
end

---@param state roost.engine.State
---@param given table
---@param resources roost.DescribedResource[]
local function load_resources(state, given, resources)
  local plain, clones = given.resources or NONE, given.clones or NONE
  local function own(resource, name)
    state.owners[resource.id or name] = name
    for i = 1, #resource.members do
      own(resource.members[i], name)
    end
  end
  for i, described in ipairs(resources) do
    local entry = { written = plain[i], described = described, position = i, shape = i }
    if i > #plain then
      entry.written = clones[i - #plain]
      entry.position = FIRST_CLONE + i
    end
    local name = written.name_of(described)
    state.resources[name] = entry
    own(described, name)
  end
end

---@param state roost.engine.State
---@param constraints table[]
---@param kinds table<string, roost.ConstraintKind>
local function load_constraints(state, constraints, kinds)
  for _, has_id in ipairs({ true, false }) do
    for i, given in ipairs(constraints) do
      if (given.id ~= nil) == has_id then
        local entry = { written = given, position = i, path = check.below("constraints", i) }
        state.constraints[state:name_constraint(kinds, given, i)] = entry
      end
    end
  end
end

--- Nothing if the cluster was not written as a description.
---@param cluster roost.Cluster
---@param kinds table<string, roost.ConstraintKind>
---@return roost.engine.State?
function State.of(cluster, kinds)
  if cluster.root then
    return nil
  end
  local described = cluster.description
  local given = description.as_written(described)
  if not given then
    return nil
  end
  local state = setmetatable({
    nodes = {},
    resources = {},
    constraints = {},
    tags = {},
    settings = { defaults = given.defaults and { written = given.defaults, described = described.defaults } },
    owners = {},
    loaded = cluster:redescribed({ nodes = {}, resources = {}, tags = {}, constraints = {}, rest = described.rest }),
    others = described.rest,
    log = {},
    changed = {},
    last_position = #described.nodes + #described.resources + #described.constraints,
  }, State)
  given = written.with_lists(given)
  for i, node in ipairs(described.nodes) do
    state.nodes[node.name] = { written = given.nodes[i], described = node, position = i }
  end
  for name, ids in pairs(described.tags) do
    state.tags[name] = { written = given.tags[name], described = ids }
  end
  load_resources(state, given, described.resources)
  load_constraints(state, described.constraints, kinds)
  return state
end

--- The names in a section, in the order of the description.
---@param section "nodes"|"resources"|"constraints"
---@return string[]
function State:names(section)
  local positions, name_at = {}, {}
  for name, entry in pairs(self[section]) do
    positions[#positions + 1] = entry.position
    name_at[entry.position] = name
  end
  table.sort(positions)
  for i, position in ipairs(positions) do
    positions[i] = name_at[position]
  end
  return positions
end

--- The state as a cluster. Its names have not been checked against each other.
---@param earlier? table<string, roost.engine.Entry>  entries of resources to take in place of the state's
---@return roost.Cluster
function State:cluster(earlier)
  local described = { nodes = {}, resources = {}, constraints = {}, paths = {}, tags = {}, rest = self.others }
  for i, name in ipairs(self:names("nodes")) do
    described.nodes[i] = self.nodes[name].described
  end
  for i, name in ipairs(self:names("resources")) do
    described.resources[i] = (earlier and earlier[name] or self.resources[name]).described
  end
  for i, name in ipairs(self:names("constraints")) do
    described.constraints[i] = self.constraints[name].written
    described.paths[self.constraints[name].written] = self.constraints[name].path
  end
  for name, entry in pairs(self.tags) do
    described.tags[name] = entry.described
  end
  described.defaults = self.settings.defaults and self.settings.defaults.described
  return self.loaded:redescribed(described)
end

--- The state as the host would have written it, with `members` for what has no key.
---@return table
function State:document()
  local document = tree.with(self.others, { version = keys.VERSION })
  for _, section in ipairs({ "nodes", "resources", "constraints" }) do
    document[section] = {}
    for _, name in ipairs(self:names(section)) do
      local entry = self[section][name]
      local key = State.is_under_clones(entry) and "clones" or section
      document[key] = document[key] or {}
      table.insert(document[key], entry.written)
    end
  end
  for name, entry in pairs(self.tags) do
    document.tags = document.tags or {}
    document.tags[name] = entry.written
  end
  document.defaults = self.settings.defaults and self.settings.defaults.written
  return written.folded(document)
end

return State
