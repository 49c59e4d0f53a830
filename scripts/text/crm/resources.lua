--- crmsh's statements that define resources. Each stands alone, and a parent names its children.
local element = require("roost.text.element")
local fault = require("roost.fault")
local sets = require("roost.text.crm.sets")

local resources = {}

local params, meta = sets.clause("instance_attributes"), sets.clause("meta_attributes")

---@type roost.text.Clause
local function operation(words, primitive)
  local operations = element.part(primitive, "operations", words:line())
  local op = words:add(operations, "op", { name = words:id("the name of an operation"), interval = "0" })
  while (words:peek() or ""):find("^[^=]+=") do
    local line, name, value = words:line(), words:expect("an option", "^%$?([^=]+)=(.*)$")
    element.set_on_operation(op, name, value, line)
  end
end

---@param clause roost.text.Clause
---@return roost.text.Clause
local function of_last_operation(clause)
  return function(words, primitive, keyword)
    local operations = element.part(primitive, "operations", words:line())
    clause(words, operations[#operations] or element.refuse(words:line(), "%s has to follow an op", keyword), keyword)
  end
end

--- The clause that adds an element named after its keyword, to the bundle or to one of its parts.
---@param within? string
---@return roost.text.Clause
local function bundle_part(within)
  return function(words, bundle, keyword)
    words:options(words:add(within and element.part(bundle, within, words:line()) or bundle, keyword))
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

--- `@TEMPLATE` or `[CLASS:[PROVIDER:]]TYPE`, and then parameters, which need no keyword here.
---@type roost.text.Clause
local function agent(words, primitive)
  primitive.template = words:accept("^@(.+)$")
  if not primitive.template then
    local name = not words.keywords[words:peek()] and words:accept("^[^=]+$")
      or element.refuse(words:line(), "expected a resource agent")
    name = name:find(":") and name or "ocf:heartbeat:" .. name
    primitive.class, primitive.type = name:match("^([^:]*):(.*)$")
    if primitive.class == "ocf" then
      primitive.provider, primitive.type = name:match("^ocf:([^:]+):(.+)$")
    end
    if not primitive.type then
      element.refuse(primitive.line, "expected ocf:PROVIDER:TYPE")
    end
  end
  words:options(primitive)
  if (words:peek() or ""):find("^[^=]+=") then
    params(words, primitive, "params")
  end
end

---@type roost.text.Clause
local function members(words, group)
  for id in words.accept_id, words do
    words:add(group, MEMBER, { id = id })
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
    resource.id, words.keywords = words:id("an id"), keywords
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
    by_id[id], ids[#ids + 1] = resource, id
  end
  return by_id, ids
end

--- Moves each child into its parent. A parent printed as XML has its children already, and they are printed again.
---@param section roost.Element
function resources.nest(section)
  local by_id, ids = index(section)
  local parent_of = {}
  for _, parent in ipairs(section) do
    local is_clone = parent.tag == "clone" or parent.tag == "master"
    for i, child in ipairs(parent) do
      local id, line = child.id, child.line
      if child.tag == MEMBER and id then
        child = by_id[id] or element.refuse(line, "%s", fault.unknown("resource", id, ids))
        if child.tag ~= "primitive" and not (is_clone and child.tag == "group") then
          element.refuse(line, 'a %s cannot hold the %s "%s"', parent.tag, child.tag, id)
        elseif parent_of[id] then
          element.refuse(line, '"%s" is already in "%s"', id, parent_of[id])
        end
      end
      if id and (child.tag == "primitive" or child.tag == "group") then
        parent[i], parent_of[id] = child, parent.id
      end
    end
  end
  local top = {}
  for _, id in ipairs(ids) do
    top[#top + 1] = not parent_of[id] and by_id[id] or nil
  end
  table.move(top, 1, #ids, 1, section)
end

return resources
