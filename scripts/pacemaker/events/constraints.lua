--- Events that add or remove constraints. A ban or a move is written as `crm_resource` writes it.
local Draft = require("roost.pacemaker.events.draft")
local core = require("roost.core")
local fault = require("roost.fault")
local list = require("roost.list")
local values = require("roost.cib.values")

local constraints = {}

---@alias roost.Whereabouts { node?: string, role?: string, score?: string }

---@param id string
---@param node string
---@return string
local function ban_id(id, node)
  return ("cli-ban-%s-on-%s"):format(id, node)
end

---@param draft roost.Draft
---@param id string
---@return boolean found
local function remove(draft, id)
  return Draft.remove(draft:section("constraints"), function(constraint)
    return constraint.id == id
  end)
end

--- Adds a constraint, or replaces the one with its id.
---@param draft roost.Draft
---@param constraint roost.Element
local function put(draft, constraint)
  local section = draft:section("constraints")
  for i = 1, #section + 1 do
    if not section[i] or section[i].id == constraint.id then
      section[i] = constraint
      return
    end
  end
end

--- The old name of a role, which every release reads.
---@param draft roost.Draft
---@param id string  of the resource that is to have it
---@param role string
---@return string
local function role_name(draft, id, role)
  local name = values.role(role)
  if name ~= "Started" and name ~= "Promoted" then
    fault.raise("usage", ('the role is Started or Promoted, not "%s"'):format(role))
  elseif name == "Promoted" then
    if not list.any(draft:primitives(id), require("roost.pacemaker.events.slips").is_promotable) then
      fault.raise("usage", ("%s is not promotable"):format(id))
    end
  end
  return values.OLD_ROLES[name] or "Started"
end

---@param text string
---@return roost.Score
local function checked_score(text)
  return core.parse_score(text) or error(fault.new("usage", ('"%s" is not a score'):format(text)))
end

---@param draft roost.Draft
---@param location { id: string, rsc: string, node: string, score: string }|roost.Element
---@param role string?
local function locate(draft, location, role)
  draft:survey():resource(location.rsc)
  location.tag = "rsc_location"
  location.role = role_name(draft, location.rsc, role or "Started")
  put(draft, location)
end

--- Without a node, it is banned from where it runs.
---@param draft roost.Draft
---@param id string
---@param event roost.Whereabouts
function constraints.ban(draft, id, event)
  local node
  if event.node then
    node = draft:node(event.node).name
  else
    node = draft:only_node(id).name
  end
  locate(draft, { id = ban_id(id, node), rsc = id, node = node, score = "-INFINITY" }, event.role)
end

---@param draft roost.Draft
---@param id string
---@param event roost.Whereabouts
function constraints.move(draft, id, event)
  if not event.node then
    return constraints.ban(draft, id, event)
  end
  local node = draft:node(event.node).name
  remove(draft, ban_id(id, node))
  locate(draft, { id = "cli-prefer-" .. id, rsc = id, node = node, score = "INFINITY" }, event.role)
end

---@param draft roost.Draft
---@param id string
---@param event { node: string, score: string, role?: string }
function constraints.prefer(draft, id, event)
  local node = draft:node(event.node).name
  checked_score(event.score)
  locate(draft, { id = ("prefer-%s-on-%s"):format(id, node), rsc = id, node = node, score = event.score }, event.role)
end

--- The role is that of the resource which is followed.
---@param draft roost.Draft
---@param id string
---@param event { resource: string, score: string, role?: string }
function constraints.colocate(draft, id, event)
  local score = checked_score(event.score)
  draft:survey():resource(id)
  draft:survey():resource(event.resource)
  put(draft, {
    tag = "rsc_colocation",
    id = ("%s-%s-%s"):format(id, score < 0 and "apart-from" or "with", event.resource),
    rsc = id,
    ["with-rsc"] = event.resource,
    ["with-rsc-role"] = event.role and role_name(draft, event.resource, event.role),
    score = event.score,
  })
end

--- The node that a ban or a move names. One with a lifetime has it in a rule.
---@param element roost.Element
---@return string?
local function node_named(element)
  local name = element.node
  if not name and element.attribute == "#uname" then
    name = element.value
  end
  for _, child in ipairs(element) do
    name = name or node_named(child)
  end
  return name
end

---@param draft roost.Draft
---@param id string
---@param event roost.Whereabouts
function constraints.clear(draft, id, event)
  draft:survey():resource(id)
  local node = event.node and draft:node(event.node).name
  local ban = ban_id(id, "")
  local found = Draft.remove(draft:section("constraints"), function(constraint)
    local is_leftover = constraint.id == "cli-prefer-" .. id or (constraint.id or ""):sub(1, #ban) == ban
    return is_leftover and constraint.rsc == id and (not node or node_named(constraint) == node)
  end)
  if not found then
    draft:warn(("%s has no ban or move to clear"):format(id), { kind = "nothing-to-clear", id = id })
  end
end

---@param draft roost.Draft
---@param id string
function constraints.without(draft, id)
  local own = draft.own_constraints or list.NONE
  local others = list.filter(own, function(constraint)
    return constraint.id ~= id
  end)
  if #others < #own then
    draft.own_constraints = others
  elseif not remove(draft, id) then
    local known = {}
    for _, constraint in ipairs(list.join(draft:section("constraints"), own)) do
      known[#known + 1] = constraint.id
    end
    fault.raise("usage", fault.unknown("constraint", id, known))
  end
end

return constraints
