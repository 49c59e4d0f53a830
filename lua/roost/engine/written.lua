--- Edits of values as the host has written them. Each gives a new value, and shares what it leaves alone.
local keys = require("roost.description.keys")
local tree = require("roost.tree")

local written = {}

local NULL = require("roost").null
local ID_KEYS = { "group", "clone", "id" }

--- The name of a top-level resource's entry: the id that was written, and so not that of an implied clone.
---@param described roost.DescribedResource
---@return string
function written.name_of(described)
  if described.is_implied then
    return described.members[1].id
  end
  return described.id or described.path
end

--- The id of a resource, and the key that has it.
---@param resource any
---@return any, string?
function written.id_of(resource)
  if type(resource) ~= "table" then
    return resource
  end
  for _, key in ipairs(ID_KEYS) do
    if resource[key] ~= nil then
      return resource[key], key
    end
  end
end

--- A description may have a lone name in place of a list.
---@param given table
---@return table
function written.with_lists(given)
  local copy = tree.with(given)
  for _, key in ipairs({ "nodes", "resources", "clones" }) do
    if type(copy[key]) ~= "table" then
      copy[key] = { copy[key] }
    end
  end
  return copy
end

---@param value any
---@return boolean
local function has_keys(value)
  if type(value) == "table" then
    for key in pairs(value) do
      if type(key) == "string" then
        return true
      end
    end
  end
  return false
end

--- Merges as RFC 7386 does. What has no key counts as one list, which a patch may also give as `members`.
---@param target any
---@param patch any
---@return any
function written.merged(target, patch)
  if type(patch) ~= "table" then
    return patch
  end
  local result = {}
  if has_keys(target) and (patch[1] == nil or has_keys(patch)) then
    result = tree.with(target)
  end
  local items = patch[1] ~= nil and patch or nil
  for key, value in pairs(patch) do
    if key == "members" and type(value) == "table" and not has_keys(value) then
      items = value -- null is an empty table too
      result.members = nil
    elseif value == NULL then
      result[key] = nil
    elseif type(key) == "string" then
      result[key] = written.merged(result[key], value)
    end
  end
  if items then
    for i = #result, 1, -1 do
      result[i] = nil
    end
    for key, item in pairs(items) do
      if type(key) ~= "string" then
        result[key] = item ~= NULL and written.merged(nil, item)
      end
    end
  end
  return result
end

--- The same for a resource or the defaults, where a hyphen in a key may stand for an underscore.
---@param target table?
---@param patch any
---@return any
function written.merged_settings(target, patch)
  if target and type(patch) == "table" then
    target = tree.with(target)
    for key in pairs(keys.defaults) do
      local hyphenated = key:gsub("_", "-")
      if hyphenated ~= key and (patch[key] ~= nil or patch[hyphenated] ~= nil) then
        target[key] = nil
        target[hyphenated] = nil
      end
    end
  end
  return written.merged(target, patch)
end

--- A resource, as a table that can be changed.
---@param resource string|table
---@return table
local function opened(resource)
  return type(resource) == "table" and tree.with(resource) or { id = resource }
end

--- A resource in which each primitive runs where a function says, and nothing else has `running`.
---@param resource string|table
---@param nodes_of fun(id: string, before: any): any
---@return table
function written.running(resource, nodes_of)
  local function rewrite(part, inherited)
    local copy = opened(part)
    local id, key = written.id_of(copy)
    local before = copy.running or inherited
    copy.running = nil
    if key == "id" then
      copy.running = nodes_of(tostring(id), before)
    end
    for i, member in ipairs(copy) do
      copy[i] = rewrite(member, before)
    end
    return copy
  end
  return rewrite(resource, nil)
end

local function as_before(_, before)
  return before
end

local function nowhere() end

--- A member that a patch lists again is merged like any known entry. Taken as new, it would be started a second time.
---@param before table  a group or a clone
---@param after table  the same with the patch merged in; it is changed
---@param listed any[]  the members as the patch has them
local function keep_members(before, after, listed)
  local known = {}
  for _, member in ipairs(before) do
    known[tostring((written.id_of(member)))] = member
  end
  for i, member in ipairs(listed) do
    local id = tostring((written.id_of(member)))
    if known[id] and type(member) == "table" then
      after[i] = written.patched(known[id], id, member)
    elseif known[id] then
      after[i] = known[id]
    end
  end
end

--- Merges a patch into the part of a resource that has some id. `running` then holds for all of that part, wherever
--- in the resource it was said before. Without that, a new member runs nowhere.
---@param resource string|table
---@param id string
---@param patch table
---@return table
function written.patched(resource, id, patch)
  local listed = type(patch.members) == "table" and patch.members or patch
  local function visit(part)
    local own_id, key = written.id_of(part)
    if tostring(own_id) == id then
      local target = opened(part)
      if patch.running ~= nil and target[1] then
        target = written.running(target, nowhere)
      end
      local result = written.merged_settings(target, patch)
      keep_members(target, result, listed)
      if key and key ~= "id" then
        result.id = nil -- a patch may name a group or a clone by `id`
      end
      return result
    elseif type(part) ~= "table" then
      return part
    end
    local copy = tree.with(part)
    for i, member in ipairs(part) do
      copy[i] = visit(member)
    end
    return copy
  end
  if listed[1] ~= nil or (patch.running ~= nil and tostring((written.id_of(resource))) ~= id) then
    resource = written.running(resource, as_before)
  end
  return visit(resource)
end

--- A copy that JSON can say: `members` has what stands beside keys without one, and infinite scores are words.
---@param value any
---@return any
function written.folded(value)
  if value == math.huge or value == -math.huge then
    return value > 0 and "INFINITY" or "-INFINITY"
  elseif type(value) ~= "table" then
    return value
  end
  local copy = {}
  local items = copy
  if value[1] ~= nil and has_keys(value) then
    items = {}
    copy.members = items
  end
  for key, item in pairs(value) do
    if type(key) == "string" then
      copy[key] = written.folded(item)
    else
      items[key] = written.folded(item)
    end
  end
  return copy
end

return written
