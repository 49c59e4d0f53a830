--- Checks a constraint, as it was written, against the kinds that a profile has.
local check = require("roost.description.check")
local core = require("roost.core")
local fault = require("roost.fault")
local list = require("roost.list")

local constraint = {}

--- A policy whose hooks get the checked constraint last.
---@class roost.ConstraintKind
---@field name? string  what explanations call it, if not by its key
---@field keys table<string, string>  the type of each key, with "?" after it if the key may be left out
---@field prepare? fun(plan: roost.Plan, constraint: table): any
---@field filter? fun(plan: roost.Plan, resource: roost.Resource, scores: roost.Row, role: string, constraint: table)
---@field score? fun(plan: roost.Plan, resource: roost.Resource, scores: roost.Row, role: string, constraint: table)
---@field prefer? fun(plan: roost.Plan, resource: roost.Resource, tied: roost.Set, role: string, constraint: table): any
---@field placed? fun(plan: roost.Plan, resource: roost.Resource, node: roost.Node, constraint: table)
---@field locate? fun(plan: roost.Plan, primitive: roost.Resource, scores: roost.Row, constraint: table)
---@field depends_on? "resources"  its hooks read only the constraint, the nodes, and where its own resources are
---@field default_id? fun(written: table): string?
---@field check? fun(plan: roost.Plan, constraint: table): string?  what is wrong with one, beyond its types

--- A constraint in a plan.
---@class roost.Constraint
---@field id string
---@field name string  of its kind
---@field kind roost.ConstraintKind
---@field values table  by key, with the `id`: what the hooks get
---@field primitives roost.Resource[]  those that its hooks are asked about
---@field names_resources boolean  if not, those are all that the plan had

local FUNCTIONS = { "prepare", "locate", "filter", "score", "prefer", "placed", "default_id", "check" }

--- Calls a method of the plan, and blames the description for a name that it does not know.
---@param path string
---@param method function
---@return any
local function look_up(path, method, ...)
  local is_known, found = pcall(method, ...)
  if is_known then
    return found
  elseif fault.is(found) then
    check.fail(path, found.message)
  end
  error(found, 0)
end

---@param plan roost.Plan
---@param names string[]  ids or tags
---@param path string
---@param found roost.Resource[]
---@param seen table<string, true>
local function gather(plan, names, path, found, seen)
  for _, name in ipairs(names) do
    if not seen[name] then
      seen[name] = true
      if plan.tags[name] then
        gather(plan, plan.tags[name], path, found, seen)
      elseif not (plan.model and plan.model.hollow[name]) then
        list.append(found, look_up(path, plan.primitives, plan, name))
      end
    end
  end
end

local names = check.list(check.name)

---@type table<string, fun(value: any, path: string, plan: roost.Plan): any>
local TYPES = { any = check.any, string = check.text }

function TYPES.integer(value, path)
  return math.tointeger(tonumber(check.integer(value, path))) or check.fail(path, "too large")
end

function TYPES.number(value, path)
  return tonumber(value) or check.mismatch(path, "a number", value)
end

function TYPES.boolean(value, path)
  return core.parse_boolean(check.boolean(value, path))
end

function TYPES.score(value, path)
  return core.parse_score(check.score(value, path))
end

function TYPES.node(value, path, plan)
  return look_up(path, plan.node, plan, check.name(value, path))
end

function TYPES.nodes(value, path, plan)
  return list.map(names(value, path), function(name)
    return TYPES.node(name, path, plan)
  end)
end

function TYPES.resources(value, path, plan)
  local found = {}
  gather(plan, names(value, path), path, found, {})
  return list.distinct(found)
end

--- What keeps a value from being a kind of constraint.
---@param name string
---@param kind any
---@return string?
function constraint.flaw(name, kind)
  if type(kind) ~= "table" or type(kind.keys) ~= "table" or not kind.keys[name] then
    return ('it must be a table with `keys`, and "%s" among those'):format(name)
  elseif kind.depends_on ~= nil and kind.depends_on ~= "resources" then
    return '`depends_on` can only be "resources"'
  end
  for _, key in ipairs(check.names(kind.keys)) do
    local type_name = tostring(kind.keys[key]):gsub("%?$", "")
    if not TYPES[type_name] then
      return ('the key "%s" has the %s'):format(key, fault.unknown("type", type_name, check.names(TYPES)))
    end
  end
  for _, key in ipairs(check.names(kind)) do
    local is_function = type(kind[key]) == "function"
    if is_function and not list.find(FUNCTIONS, key) then
      return fault.unknown("hook", key, FUNCTIONS)
    elseif not is_function and list.find(FUNCTIONS, key) then
      return ('the hook "%s" is not a function'):format(key)
    end
  end
end

--- The name of a constraint's kind. One kind's name may be a key of another, so the one that knows most keys wins.
---@param kinds table<string, roost.ConstraintKind>
---@param written table
---@return string?
function constraint.kind_of(kinds, written)
  local keys, best, most = check.names(written), nil, -1
  for _, name in ipairs(keys) do
    if kinds[name] then
      local known = #list.filter(keys, function(key)
        return type(kinds[name].keys) == "table" and kinds[name].keys[key]
      end)
      if known > most then
        best, most = name, known
      end
    end
  end
  return best
end

--- A constraint's id, or else the one that its kind gives it.
---@param kinds table<string, roost.ConstraintKind>
---@param written table
---@return string?
function constraint.id_of(kinds, written)
  if written.id ~= nil then
    return tostring(written.id)
  end
  local kind = kinds[constraint.kind_of(kinds, written)]
  if kind and kind.default_id then
    return require("roost.sandbox").call(kind.default_id, written)
  end
end

---@param plan roost.Plan
---@param written table
---@param path string
local function refuse_kind(plan, written, path)
  local known = list.sorted_keys(plan.profile.constraints or list.NONE)
  local message = "the profile %s has no kind of constraint for the keys %s (its kinds: %s)"
  local kinds = known[1] and table.concat(known, ", ") or "none"
  check.fail(path, message:format(plan.profile.name, table.concat(check.names(written), ", "), kinds))
end

--- A table with a `tag` is an XML element, unless that is a key of its kind.
---@param kinds table<string, roost.ConstraintKind>
---@param written table
---@return boolean
local function is_element(kinds, written)
  if not written.tag then
    return false
  end
  local kind = kinds[constraint.kind_of(kinds, written)]
  return not (kind and kind.keys.tag)
end

---@type table<roost.ConstraintKind, true>
local sound = setmetatable({}, { __mode = "k" })

---@param plan roost.Plan
---@param written table
---@param path string
---@return roost.Constraint
local function read(plan, written, path)
  local kinds = plan.profile.constraints or list.NONE
  if is_element(kinds, written) then
    local message = "the profile %s does not take the constraint %s, which is an element %s"
    fault.raise(
      "input",
      message:format(plan.profile.name, written.id or path, written.tag),
      nil,
      tonumber(written.line)
    )
  elseif check.length(written, path) > 0 then
    check.fail(path, "unexpected value without a key")
  end
  local name = constraint.kind_of(kinds, written) or refuse_kind(plan, written, path) --[[@as string]]
  local kind = kinds[name]
  local flaw = not sound[kind] and constraint.flaw(name, kind)
  if flaw then
    fault.raise("script", ("the kind of constraint %s: %s"):format(name, flaw))
  end
  sound[kind] = true

  local keys = check.names(kind.keys)
  for _, key in ipairs(check.names(written)) do
    if key == "id" then
      check.name(written.id, check.below(path, key))
    elseif not kind.keys[key] then
      check.fail(path, fault.unknown("key", key, keys))
    end
  end

  local values, primitives = {}, nil
  for _, key in ipairs(keys) do
    local type_name, optional = kind.keys[key]:match("^(%a+)(%??)$")
    if written[key] ~= nil then
      values[key] = TYPES[type_name](written[key], check.below(path, key), plan)
      if type_name == "resources" then
        primitives = list.join(primitives or list.NONE, values[key])
      end
    elseif optional == "" then
      check.fail(path, ('the key "%s" is missing'):format(key))
    end
  end
  values.id = constraint.id_of(kinds, written) or path
  local problem = kind.check and require("roost.sandbox").call(kind.check, plan, values)
  if problem then
    check.fail(path, tostring(problem))
  end
  return {
    id = values.id,
    name = kind.name or name,
    kind = kind,
    values = values,
    primitives = primitives and list.distinct(primitives) or plan:primitives(),
    names_resources = primitives ~= nil,
  }
end

---@param plan roost.Plan
---@param written table
---@param path string  where it was written, for messages
---@return roost.Constraint
function constraint.read(plan, written, path)
  return check.in_file(plan.cluster.name, function()
    return read(plan, written, path)
  end)
end

return constraint
