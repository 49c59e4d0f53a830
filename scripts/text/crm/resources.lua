--- crmsh's statements that define resources. Each stands alone, and a parent names its children.
local element = require("roost.text.element")
local fault = require("roost.fault")
local list = require("roost.list")
local sets = require("roost.text.crm.sets")

local resources = {}

local params = sets.clause("instance_attributes")
local meta = sets.clause("meta_attributes")

---@type roost.text.Clause
local function operation(words, primitive)
  local operations = element.part(primitive, "operations", words:line())
  local op = words:add(operations, "op", { name = words:id("the name of an operation"), interval = "0" })
  while words:peek_name() do
    local line = words:line()
    local name, value = words:expect("an option", "^%$?([^=]+)=(.*)$")
    element.set_on_operation(op, name, value, line)
  end
end

--- The same clause, for the operation that was read last.
---@param clause roost.text.Clause
---@return roost.text.Clause
local function of_last_operation(clause)
  return function(words, primitive, keyword)
    local operations = element.part(primitive, "operations", words:line())
    local op = operations[#operations] or element.refuse(words:line(), "%s has to follow an op", keyword)
    clause(words, op, keyword)
  end
end

--- The clause that adds an element named after its keyword, to the bundle or to one of its parts.
---@param within? string
---@return roost.text.Clause
local function bundle_part(within)
  return function(words, bundle, keyword)
    local parent = within and element.part(bundle, within, words:line()) or bundle
    words:options(words:add(parent, keyword))
  end
end

--- Until `resources.nest`, a child is an element with this tag and the child's id.
local MEMBER = "resource_ref"

---@type roost.text.Clause
local function member(words, parent)
  words:add(parent, MEMBER, { id = words:id("the id of a resource") })
end

local PRIMITIVE = {
  params = params,
  meta = meta,
  utilization = sets.clause("utilization"),
  op = operation,
  op_params = of_last_operation(params),
  op_meta = of_last_operation(meta),
  operations = function(words, primitive)
    sets.identity(words, element.part(primitive, "operations", words:line()))
  end,
}
local COLLECTIVE = { params = params, meta = meta }
local BUNDLE = {
  params = params,
  meta = meta,
  primitive = member,
  docker = bundle_part(),
  podman = bundle_part(),
  rkt = bundle_part(),
  network = bundle_part(),
  storage = bundle_part(),
  ["port-mapping"] = bundle_part("network"),
  ["storage-mapping"] = bundle_part("storage"),
}

--- `[CLASS:[PROVIDER:]]TYPE`
---@param words roost.text.Words
---@param primitive roost.Element
local function agent_name(words, primitive)
  if words:at_keyword() then
    element.refuse(words:line(), "expected a resource agent")
  end
  local name = words:expect("a resource agent", "^[^=]+$")
  if not name:find(":") then
    name = "ocf:heartbeat:" .. name
  end
  primitive.class, primitive.type = name:match("^([^:]*):(.*)$")
  if primitive.class == "ocf" then
    primitive.provider, primitive.type = name:match("^ocf:([^:]+):(.+)$")
  end
  if not primitive.type then
    element.refuse(primitive.line, "expected ocf:PROVIDER:TYPE")
  end
end

--- `@TEMPLATE` or the name of an agent, and then parameters, which need no keyword here.
---@type roost.text.Clause
local function agent(words, primitive)
  primitive.template = words:accept("^@(.+)$")
  if not primitive.template then
    agent_name(words, primitive)
  end
  words:options(primitive)
  if words:peek_name() then
    params(words, primitive, "params")
  end
end

---@type roost.text.Clause
local function members(words, group)
  local id = words:accept_id()
  while id do
    words:add(group, MEMBER, { id = id })
    id = words:accept_id()
  end
end

--- The statement `KEYWORD ID HEAD [description=TEXT] CLAUSE...`.
---@param tag string
---@param head roost.text.Clause?
---@param keywords table<string, roost.text.Clause>
---@return roost.text.Statement
local function statement(tag, head, keywords)
  return function(words, cib)
    local resource = words:add(cib:section("resources", 1), tag)
    resource.id = words:id("an id")
    words.keywords = keywords
    if head then
      head(words, resource, tag)
    end
    words:options(resource)
    words:clauses(resource)
  end
end

resources.primitive = statement("primitive", agent, PRIMITIVE)
resources.template = statement("template", agent, PRIMITIVE)
resources.group = statement("group", members, COLLECTIVE)
resources.clone = statement("clone", member, COLLECTIVE)
resources.master = statement("master", member, COLLECTIVE)
resources.bundle = statement("bundle", nil, BUNDLE)

---@param section roost.Element
---@return table<string, roost.Element> by_id
---@return string[] ids
local function index(section)
  local by_id, ids = {}, {}
  for _, resource in ipairs(section) do
    local id = resource.id or element.refuse(resource.line, "this %s has no id", resource.tag)
    if by_id[id] then
      element.refuse(resource.line, '"%s" is already defined on line %d', id, by_id[id].line)
    end
    by_id[id] = resource
    ids[#ids + 1] = id
  end
  return by_id, ids
end

---@param parent roost.Element
---@param child roost.Element
---@return boolean
local function can_hold(parent, child)
  if child.tag == "group" then
    return parent.tag == "clone" or parent.tag == "master"
  end
  return child.tag == "primitive"
end

--- Moves each child into its parent. A parent printed as XML has its children already, and they are printed again.
---@param section roost.Element
function resources.nest(section)
  local by_id, ids = index(section)
  local parent_of = {}
  for _, parent in ipairs(section) do
    for i, child in ipairs(parent) do
      local id, line = child.id, child.line
      if child.tag == MEMBER and id then
        child = by_id[id] or element.refuse(line, "%s", fault.unknown("resource", id, ids))
        if not can_hold(parent, child) then
          element.refuse(line, 'a %s cannot hold the %s "%s"', parent.tag, child.tag, id)
        elseif parent_of[id] then
          element.refuse(line, '"%s" is already in "%s"', id, parent_of[id])
        end
      end
      if id and (child.tag == "primitive" or child.tag == "group") then
        parent[i] = child
        parent_of[id] = parent.id
      end
    end
  end
  local top = list.filter(section, function(resource)
    return not parent_of[resource.id]
  end)
  table.move(top, 1, #section, 1, section)
end

return resources
