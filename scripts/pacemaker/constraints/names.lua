--- What the names in a constraint stand for: resources, tags, templates and sets.
local fault = require("roost.fault")
local history_owners = require("roost.pacemaker.status.history_owners")
local limits = require("roost.pacemaker.limits")
local list = require("roost.list")
local references = require("roost.pacemaker.references")
local roles = require("roost.pacemaker.roles")
local tree = require("roost.tree")

local names = {}

local MOST_SUGGESTIONS = 20 -- each compares the name with every resource
local INSTANCE_OF =
  { rsc = "rsc-instance", ["with-rsc"] = "with-rsc-instance", first = "first-instance", ["then"] = "then-instance" }

--- The plain id of a cloned primitive means its clone, but only if some history uses that id.
---@param plan roost.pacemaker.Plan
---@param name string?
---@return roost.pacemaker.Resource?
local function find(plan, name)
  local resource = name and history_owners.named(plan, name)
  if resource and resource.id ~= name then
    return resource.top
  end
  return resource
end

--- Why a name stands for no resource.
---@param plan roost.pacemaker.Plan
---@param name string?
---@return string
local function complaint(plan, name)
  if not name then
    return "it names no resource"
  end
  local instance = plan:find(name) --[[@as roost.pacemaker.Resource?]]
  if instance then
    local whole = instance.top.parent or instance.top -- a bundle's clone has no id that a constraint could name
    return ('"%s" is cloned, so it must be named by its %s, "%s"'):format(name, whole.kind, whole.id)
  end
  local known = {}
  if #plan.warnings < MOST_SUGGESTIONS then
    known = list.sorted_keys(plan.by_id)
  end
  return fault.unknown("resource", name, known)
end

--- Warns that a constraint, or the rest of it, has no effect.
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@param reason string
function names.ignore(plan, constraint, reason)
  local id = constraint.id or constraint.tag
  local about = { kind = "ignored-constraint", id = id, line = constraint.line, reason = reason }
  plan:warn(("constraint %s is ignored: %s"):format(id, reason), about)
end

--- The resource that a constraint names, if there is one, and the id that was looked for.
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@param name string?
---@param side? string  the attribute that holds the name, which may have an instance number beside it
---@return roost.pacemaker.Resource?
---@return string?
function names.find(plan, constraint, name, side)
  local resource = find(plan, name)
  if resource and side and not plan.switches.strict_constraints then
    local number = constraint[INSTANCE_OF[side]]
    if number then
      local cloned = resource.kind == "clone" and resource.definition.parts[1].name or resource.id
      local id = cloned .. ":" .. number
      return plan.by_id[id], id
    end
  end
  return resource, name
end

--- As `names.find`, but warns if there is no such resource.
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@param name string?
---@param side? string
---@return roost.pacemaker.Resource?
function names.resource(plan, constraint, name, side)
  local resource, id = names.find(plan, constraint, name, side)
  if not resource then
    names.ignore(plan, constraint, complaint(plan, id))
  end
  return resource
end

--- The members of a tag or the users of a template. Nothing if the name is a resource's, or is unknown.
---@param plan roost.pacemaker.Plan
---@param name string?
---@return string[]?
function names.tag(plan, name)
  local members = plan.config.tags[name]
  if members and not find(plan, name) then
    return members
  end
end

--- The role that a constraint or a set asks for. Started is the same as none.
---@param plan roost.pacemaker.Plan
---@param text string?
---@return integer?
function names.role(plan, text)
  local role = text and roles.parse(plan.switches, text)
  if role ~= roles.STARTED then
    return role
  end
end

--- Whether the role is unknown, and the release drops a constraint for that.
---@param plan roost.pacemaker.Plan
---@param text string?
---@return boolean?
function names.refuses_role(plan, text)
  return text ~= nil and plan.switches.strict_constraints and not roles.parse(plan.switches, text)
end

---@class roost.ResourceSet
---@field element table  the `resource_set`, or what stands for it
---@field names string[]

--- Adds a name to a set, or the members if it is a tag.
---@param plan roost.pacemaker.Plan
---@param set roost.ResourceSet
---@param name string
---@param depth integer
---@return boolean resolved
local function expand(plan, set, name, depth)
  limits.check(plan.config, depth, limits.rule_depth, "nested tags (is one a member of itself?)", set.element)
  limits.check(plan.config, #set.names, limits.set_members, "members of a set", set.element)
  local members = names.tag(plan, name)
  if not members then
    table.insert(set.names, name)
    return find(plan, name) ~= nil
  end
  for _, member in ipairs(members) do
    if not expand(plan, set, member, depth + 1) then
      return false
    end
  end
  return true
end

--- A constraint's sets, with each tag replaced by its members. If any name is unknown, no tag is replaced.
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@return roost.ResourceSet[]?
function names.sets(plan, constraint)
  if not tree.child(constraint, "resource_set") then
    return nil
  end
  local written, expanded = {}, {}
  local resolved = true
  for i, element in ipairs(references.follow_children(plan.config, constraint, "resource_set")) do
    written[i] = { element = element, names = {} }
    expanded[i] = { element = element, names = {} }
    for j, member in ipairs(tree.children(element, "resource_ref")) do
      written[i].names[j] = member.id or ""
      resolved = resolved and expand(plan, expanded[i], member.id or "", 1)
    end
  end
  return resolved and expanded or written
end

--- Calls `visit` on each resource of a location or a ticket constraint, up to the first name that is unknown.
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@param visit fun(resource: roost.pacemaker.Resource, set: table?)
function names.each(plan, constraint, visit)
  local sets = names.sets(plan, constraint) ---@type { element: table?, names: string[] }[]?
  if not sets then
    local members = names.tag(plan, constraint.rsc)
    if not members then
      local resource = names.resource(plan, constraint, constraint.rsc, "rsc")
      if resource then
        visit(resource)
      end
      return
    end
    sets = { { names = members } }
  end
  for _, set in ipairs(sets) do
    for _, name in ipairs(set.names) do
      local resource = names.resource(plan, constraint, name)
      if not resource then
        return
      end
      visit(resource, set.element)
    end
  end
end

return names
