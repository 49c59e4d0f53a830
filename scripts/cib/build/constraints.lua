--- The `constraints` and `tags` sections of a description.
local check = require("roost.description.check")
local element = require("roost.cib.build.element")
local keys = require("roost.cib.build.keys")
local raw = require("roost.cib.build.raw")
local rules = require("roost.cib.build.rules")
local values = require("roost.cib.values")

local constraints = {}

local FORMS = { "tag", "location", "ban", "colocate", "order", "ticket" }

---@param parent roost.Element
---@param tag string
---@param names any[]
---@param path string
---@param scope roost.cib.Scope
---@return roost.Element
local function add_references(parent, tag, names, path, scope)
  if not names[1] then
    check.fail(path, "expected at least one resource")
  end
  for i, name in ipairs(names) do
    local at = check.below(path, i)
    element.append(parent, { tag = tag, id = scope:resource(check.name(name, at), at) })
  end
  return parent
end

--- Adds a set, or each of a list of sets.
---@param made roost.Element
---@param value table
---@param path string
---@param scope roost.cib.Scope
local function add_sets(made, value, path, scope)
  local function add_set(given, at)
    local set, record = element.read("resource_set", keys.set, given, at, scope)
    element.append(made, add_references(set, "resource_ref", record, at, scope))
  end
  if type(value[1]) == "table" then
    for i, given in ipairs(check.list(check.any)(value, path)) do
      add_set(given, check.below(path, i))
    end
  else
    add_set(value, path)
  end
end

---@param made roost.Element
---@param record roost.description.Record
---@param scope roost.cib.Scope
local function complete_location(made, record, scope)
  if (record.node == nil) == (record.rule == nil) then
    check.fail(record.path, "expected either node or rule")
  elseif record.score_attribute and (record.score or record.node) then
    check.fail(record.path, "score_attribute goes with a rule, in place of score")
  end
  if record.ban then
    made.score = "-INFINITY"
  elseif not record.score_attribute then
    made.score = record.score or "INFINITY"
  end
  if record.rule ~= nil then
    local rule = rules.make(record.rule, record.path .. ".rule", scope)
    for _, name in ipairs({ "score", "score-attribute", "role" }) do
      rule[name] = made[name]
      made[name] = nil
    end
    element.append(made, rule)
  end
end

---@param made roost.Element
local function complete_colocation(made)
  made.score = made.score or "INFINITY"
end

--- Left to itself, Pacemaker would go on to promote the second resource too.
---@param made roost.Element
local function complete_order(made)
  if made["first-action"] == "promote" and not made["then-action"] then
    made["then-action"] = "start"
  end
end

--- For each form: its element, and the key and the attribute that name its first resource. The keys in `lone` cannot go
--- with resource sets. Without sets, the key `partner` is required.
constraints.KINDS = {
  location = { tag = "rsc_location", key = "location", attribute = "rsc", complete = complete_location },
  ban = { tag = "rsc_location", key = "ban", attribute = "rsc", complete = complete_location },
  ticket = { tag = "rsc_ticket", key = "resource", attribute = "rsc", lone = { "role" } },
  colocate = {
    tag = "rsc_colocation",
    key = "colocate",
    attribute = "rsc",
    partner = "with",
    lone = { "with", "role", "with_role", "attribute" },
    complete = complete_colocation,
  },
  order = {
    tag = "rsc_order",
    key = "order",
    attribute = "first",
    partner = "before",
    lone = { "before", "action", "then_action" },
    complete = complete_order,
  },
}

---@param value any
---@param path string
---@param scope roost.cib.Scope
---@return roost.Element
function constraints.make(value, path, scope)
  local form = check.form(value, FORMS, path)
  if form == "tag" then
    return raw.element(value, path)
  end
  local kind, record = constraints.KINDS[form], check.record(keys[form], value, path)
  local made = element.make(kind.tag, keys[form], record, scope)
  local subject, at = record[kind.key], check.below(path, kind.key)
  if values.is_true(record.pattern) then
    made["rsc-pattern"] = check.name(subject, at)
  elseif type(subject) == "table" then
    for _, key in ipairs(kind.lone or {}) do
      if record[key] then
        check.fail(path, ("%s goes with a single resource, not with sets"):format(key))
      end
    end
    add_sets(made, subject, at, scope)
  elseif kind.partner and not record[kind.partner] then
    check.fail(path, ('the key "%s" is missing'):format(kind.partner))
  else
    made[kind.attribute] = scope:resource(check.name(subject, at), at)
  end
  if kind.complete then
    kind.complete(made, record, scope)
  end
  return element.extend(made, record)
end

---@param tags table<string, string[]>
---@param scope roost.cib.Scope
---@return roost.Element?
function constraints.tags(tags, scope)
  local section, names = { tag = "tags" }, check.names(tags)
  for _, name in ipairs(names) do
    check.claim(scope.ids, name, check.below("tags", name))
    scope.targets[name] = name
  end
  for i, name in ipairs(names) do
    section[i] = add_references({ tag = "tag", id = name }, "obj_ref", tags[name], check.below("tags", name), scope)
  end
  return section[1] and section
end

return constraints
