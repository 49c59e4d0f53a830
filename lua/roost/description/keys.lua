--- The keys of a description that every profile understands. A profile may give a meaning to others.
local check = require("roost.description.check")
local tree = require("roost.tree")

local keys = {}

---@class roost.description.Field
---@field check roost.description.Check
---@field meta? string  the name under which a resource's `meta` has it

--- Fields by key; at [1], how many unnamed items there may be.
---@alias roost.description.Shape { [string]: roost.description.Field, [1]: number? }

local texts, amounts = check.map(check.text), check.amounts
local names, any_items = check.list(check.name), check.list(check.any)

--- A list whose items are checked later. It may be long, so one that is plainly a list is not copied.
---@type roost.description.Check
local function items(value, path)
  if type(value) ~= "table" then
    return any_items(value, path)
  end
  local count = 0
  for key in pairs(value) do
    count = count + 1
    if key ~= count then
      return any_items(value, path)
    end
  end
  return value
end

--- A shape with the fields of all those given. A later one wins.
---@param ... roost.description.Shape
---@return roost.description.Shape
function keys.join(...)
  local shape = {}
  for _, part in ipairs({ ... }) do
    shape = tree.with(shape, part)
  end
  return shape
end

--- Of descriptions as a stored format. One that names none has this.
keys.VERSION = 1

---@type roost.description.Check
local function version(value, path)
  if check.count(value, path) ~= tostring(keys.VERSION) then
    check.fail(path, ("this Roost reads version %d of descriptions, not %s"):format(keys.VERSION, value))
  end
  return value
end

keys.cluster = {
  version = { check = version },
  nodes = { check = items },
  resources = { check = items },
  clones = { check = items },
  defaults = { check = check.any },
  tags = { check = check.map(names) },
  constraints = { check = items },
}

keys.node = {
  name = { check = check.name },
  state = { check = check.word("online", "offline", "lost", "pending", "unseen") },
  standby = { check = check.boolean },
  maintenance = { check = check.boolean },
  capacity = { check = amounts },
  attributes = { check = texts },
}

--- What a resource hands down to its members.
keys.settings = {
  priority = { check = check.score, meta = "priority" },
  stickiness = { check = check.score, meta = "resource-stickiness" },
  managed = { check = check.boolean, meta = "is-managed" },
  target_role = { check = check.role, meta = "target-role" },
  meta = { check = texts },
}

--- Any of these makes a clone of the primitive or group that has it.
keys.cloning = {
  instances = { check = check.count, meta = "clone-max" },
  per_node = { check = check.count, meta = "clone-node-max" },
  minimum = { check = check.count, meta = "clone-min" },
  unique = { check = check.boolean, meta = "globally-unique" },
  interleave = { check = check.boolean, meta = "interleave" },
  notify = { check = check.boolean, meta = "notify" },
  promotable = { check = check.boolean, meta = "promotable" },
  promoted_max = { check = check.count, meta = "promoted-max" },
  promoted_per_node = { check = check.count, meta = "promoted-node-max" },
}

keys.defaults = keys.join(keys.settings, keys.cloning)

--- Each of these names nodes where a resource is active.
keys.active = { running = { check = names }, promoted = { check = names }, unpromoted = { check = names } }

local RESOURCE = keys.join(keys.settings, keys.active)

keys.primitive = keys.join(RESOURCE, { id = { check = check.name }, needs = { check = amounts } })
keys.group = keys.join(RESOURCE, { math.huge, group = { check = check.name } })
keys.clone = keys.join(RESOURCE, keys.cloning, { 1, clone = { check = check.name } })

return keys
