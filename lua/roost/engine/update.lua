--- Puts an update, or what a plan has decided, into a state. Each entry is checked by itself, not against the others.
local check = require("roost.description.check")
local description = require("roost.description")
local fault = require("roost.fault")
local keys = require("roost.description.keys")
local list = require("roost.list")
local nodes = require("roost.description.nodes")
local resources = require("roost.description.resources")
local State = require("roost.engine.state")
local tree = require("roost.tree")
local written = require("roost.engine.written")

local update = {}

local NONE, NULL = list.NONE, require("roost").null

local KEYS = { nodes = true, resources = true, constraints = true, tags = true, defaults = true, remove = true }
local REMOVABLE = { nodes = "node", resources = "resource", constraints = "constraint" }

local names = check.list(check.name)

---@param value any
---@param known table<string, any>
---@param path string
local function check_keys(value, known, path)
  if check.length(value, path) > 0 then
    check.fail(path, "expected keys, got a list")
  end
  for _, key in ipairs(check.names(value)) do
    if not known[key] then
      check.fail(path, fault.unknown("key", key, check.names(known)))
    end
  end
end

--- The entries in one of an update's lists.
---@param given table
---@param section string
---@return any[]
local function entries_of(given, section)
  local entries = given[section]
  if entries == nil then
    return NONE
  elseif check.length(entries, section) == 0 and (entries == NULL or next(entries)) or check.names(entries)[1] then
    check.fail(section, "expected a list")
  end
  return entries
end

---@param section string
---@param name string
---@return string
local function path_of(section, name)
  return section .. '["' .. name .. '"]'
end

--- The ids in a resource, at any depth.
---@param entry roost.engine.Entry?
---@return table<string, true>
function update.ids_of(entry)
  local ids = {}
  local function add(described)
    if ids[described.id] then
      check.fail(described.path, ('the id "%s" is used twice'):format(described.id))
    elseif described.id then
      ids[described.id] = true
    end
    for _, member in ipairs(described.members) do
      add(member)
    end
  end
  if entry then
    add(entry.described)
  end
  return ids
end

--- What is left to check once the whole of an update is in the state.
---@class roost.engine.Doubts
---@field dropped string[]  ids that an entry has given up
---@field taken { id: string, from: string }[]  ids that an entry has taken from another

---@param state roost.engine.State
---@param name string
---@param entry roost.engine.Entry?
---@param doubts roost.engine.Doubts
local function put_resource(state, name, entry, doubts)
  local before, after = update.ids_of(state.resources[name]), update.ids_of(entry)
  for id in pairs(before) do
    if not after[id] and state.owners[id] == name then
      state:put("owners", id, nil)
      table.insert(doubts.dropped, id)
    end
  end
  for _, id in ipairs(check.names(after)) do
    local owner = state.owners[id]
    if owner ~= name then
      state:put("owners", id, name)
      if owner then
        table.insert(doubts.taken, { id = id, from = owner })
      end
    end
  end
  state:put("resources", name, entry)
end

---@param state roost.engine.State
---@param given any
---@param doubts roost.engine.Doubts
local function remove(state, given, doubts)
  check_keys(given, REMOVABLE, "remove")
  for _, section in ipairs(check.names(given)) do
    local path = check.below("remove", section)
    for _, name in ipairs(list.distinct(names(given[section], path))) do
      if section == "resources" and state.resources[name] then
        put_resource(state, name, nil, doubts)
      elseif section == "resources" and state.owners[name] then
        check.fail(path, ('"%s" is a part of %s: change or remove that'):format(name, state.owners[name]))
      elseif state[section][name] then
        state:put(section, name, nil)
      else
        check.fail(path, fault.unknown(REMOVABLE[section], name, check.names(state[section])))
      end
    end
  end
end

--- A key that is null leaves nothing to check after the merge, so a misspelt one would do nothing in silence.
---@param patch table
---@param shape roost.description.Shape
---@param path string
local function refuse_misspelt_nulls(patch, shape, path)
  for _, key in ipairs(check.names(patch)) do
    if patch[key] == NULL and not shape[key:gsub("-", "_")] then
      check.distinct(key, check.names(shape), path, "leave it out")
    end
  end
end

---@param state roost.engine.State
---@param patch any
---@param path string
local function merge_node(state, patch, path)
  if type(patch) ~= "table" then
    patch = { name = patch }
  end
  local name = check.name(patch.name, path .. ".name")
  refuse_misspelt_nulls(patch, keys.node, path)
  local old = state.nodes[name]
  local value = written.merged(old and old.written, patch)
  local described = nodes.read(value, path_of("nodes", name), {})
  local position = old and old.position or state:next_position()
  state:put("nodes", name, { written = value, described = described, position = position })
end

--- The list of changes names instances, so a host may well send such an id back. It must not become a new resource.
---@param state roost.engine.State
---@param id string
---@param path string
local function refuse_instance(state, id, path)
  local cloned = id:match("^(.+):%d+$")
  local entry = state.resources[state.owners[cloned]]
  if entry and entry.described.kind == "clone" then
    check.fail(path, ('"%s" is an instance: change "%s", whose `running` has the nodes of them all'):format(id, cloned))
  end
end

---@param state roost.engine.State
---@param patch any
---@param path string
---@param doubts roost.engine.Doubts
local function merge_resource(state, patch, path, doubts)
  if type(patch) ~= "table" then
    patch = { id = patch }
  end
  local id = check.name(written.id_of(patch), path .. ".id")
  refuse_misspelt_nulls(patch, keys.primitive, path)
  local name = state.owners[id] or id
  local old, shape = state.resources[name], state:next_position()
  local entry = { position = shape, shape = shape }
  if not old then
    refuse_instance(state, id, path)
    entry.written = written.merged(nil, patch)
  elseif old.described.is_implied and id == old.described.id then
    check.fail(path, ('the clone "%s" is implied by "%s": change that'):format(id, name))
  else
    entry.written = written.patched(old.written, id, patch)
    entry.position = old.position
  end
  entry.described = resources.read_top(entry.written, path_of("resources", name), State.is_under_clones(entry))
  if written.name_of(entry.described) ~= name then
    check.fail(path, ('expected a primitive, a group or a clone with the id "%s"'):format(name))
  end
  put_resource(state, name, entry, doubts)
end

---@param state roost.engine.State
---@param patch any
---@param path string
---@param kinds table<string, roost.ConstraintKind>
local function merge_constraint(state, patch, path, kinds)
  check.length(patch, path)
  local name = patch.id ~= nil and check.name(patch.id, path .. ".id") or nil
  local old = state.constraints[name]
  local value = written.merged(old and old.written, patch)
  local position = old and old.position or state:next_position()
  name = name or state:name_constraint(kinds, value, position)
  state:put("constraints", name, { written = value, position = position, path = path_of("constraints", name) })
end

---@param state roost.engine.State
---@param patch any
local function merge_tags(state, patch)
  if check.length(patch, "tags") > 0 then
    check.fail("tags", "expected NAME = VALUE pairs, got a list")
  end
  for _, name in ipairs(check.names(patch == NULL and state.tags or patch)) do
    local ids = patch[name]
    if patch == NULL or ids == NULL then
      state:put("tags", name, nil)
    else
      local described = names(ids, check.below("tags", name))
      state:put("tags", check.name(name, "tags"), { written = ids, described = described })
    end
  end
end

---@param state roost.engine.State
---@param patch any
local function merge_defaults(state, patch)
  if patch == NULL then
    return state:put("settings", "defaults", nil)
  end
  local old = state.settings.defaults
  local value = written.merged_settings(old and old.written, patch)
  state:put("settings", "defaults", { written = value, described = description.read_defaults(value) })
end

--- Removes, and then adds and merges. After an error the state must be undone.
---@param state roost.engine.State
---@param given any  plain data that nobody else holds
---@param kinds table<string, roost.ConstraintKind>
---@return string[] dropped  ids and tags that may be gone
function update.apply(state, given, kinds)
  check_keys(given, KEYS, "")
  local doubts = { dropped = {}, taken = {} }
  if given.remove ~= nil then
    remove(state, given.remove, doubts)
  end
  for i, patch in ipairs(entries_of(given, "nodes")) do
    merge_node(state, patch, check.below("nodes", i))
  end
  for i, patch in ipairs(entries_of(given, "resources")) do
    merge_resource(state, patch, check.below("resources", i), doubts)
  end
  for i, patch in ipairs(entries_of(given, "constraints")) do
    merge_constraint(state, patch, check.below("constraints", i), kinds)
  end
  if given.tags ~= nil then
    merge_tags(state, given.tags)
    list.append(doubts.dropped, check.names(given.tags))
  end
  if given.defaults ~= nil then
    merge_defaults(state, given.defaults)
  end
  for _, taken in ipairs(doubts.taken) do
    if update.ids_of(state.resources[taken.from])[taken.id] then
      check.fail("resources", ('the id "%s" is already in use, in %s'):format(taken.id, taken.from))
    end
  end
  return doubts.dropped
end

--- Refuses to drop what a tag still names. In a description that is only worth a warning.
---@param state roost.engine.State
---@param dropped string[]
function update.check_tags(state, dropped)
  local is_gone = {}
  for _, id in ipairs(dropped) do
    is_gone[id] = not (state.owners[id] or state.tags[id])
  end
  for _, name in ipairs(check.names(state.tags)) do
    for _, id in ipairs(state.tags[name].described) do
      if is_gone[id] then
        check.fail(check.below("tags", name), ('it still names "%s", which is to be removed'):format(id))
      end
    end
  end
end

--- Notes that a top-level resource runs where it was put.
---@param state roost.engine.State
---@param name string
---@param nodes_of table<string, string[]>  by the id of each primitive as it was written
function update.record(state, name, nodes_of)
  local old = state.resources[name]
  local value = written.running(old.written, function(id)
    if nodes_of[id] and old.described.kind ~= "clone" and not nodes_of[id][2] then
      return nodes_of[id][1]
    end
    return nodes_of[id]
  end)
  local described
  if old.described.kind == "primitive" then -- most are, and need not be read again
    described = tree.with(old.described, { running = nodes_of[name] or false })
  else
    described = resources.read_top(value, old.described.path, State.is_under_clones(old))
  end
  state:put("resources", name, { written = value, described = described, position = old.position, shape = old.shape })
end

return update
