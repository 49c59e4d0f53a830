--- The little of a cluster that the simple profile knows: nodes, primitives, groups, clones, tags and locations.
local core = require("roost.core")
local fault = require("roost.fault")
local list = require("roost.list")
local tree = require("roost.tree")

local read = {}

local MOST_INSTANCES = 100000

---@param plan roost.Plan
---@param name string
---@return roost.Element
local function section(plan, name)
  return tree.find(plan.cluster.root, "configuration", name) or list.NONE
end

--- The names and values in the sets of one kind.
---@param element roost.Element?
---@param tag string
---@param convert? fun(text: string): any
---@return table<string, any>
local function values(element, tag, convert)
  local found = {}
  for _, set in ipairs(tree.children(element, tag)) do
    for _, pair in ipairs(tree.children(set, "nvpair")) do
      if pair.name and pair.value then
        found[pair.name] = found[pair.name] or (convert or tostring)(pair.value)
      end
    end
  end
  return found
end

---@param text string?
---@return integer?
local function integer(text)
  return math.tointeger(tonumber(text or ""))
end

---@param plan roost.Plan
function read.nodes(plan)
  local dimensions, seen = {}, {}
  for _, element in ipairs(tree.children(section(plan, "nodes"), "node")) do
    local attributes = values(element, "instance_attributes")
    attributes["#uname"] = element.uname or element.id
    local node =
      { name = attributes["#uname"], attributes = attributes, capacity = values(element, "utilization", integer) }
    table.insert(plan.nodes, node)
  end
  tree.walk(tree.child(plan.cluster.root, "configuration") --[[@as roost.Element]], function(element)
    for _, pair in ipairs(element.tag == "utilization" and element or list.NONE) do
      if pair.name and not seen[pair.name] then
        dimensions[#dimensions + 1], seen[pair.name] = pair.name, true
      end
    end
  end)
  plan:use_nodes(plan.nodes, dimensions)
  plan.base = plan.space:row()
  for _, node in ipairs(plan.nodes) do
    plan.base:put(node, 0)
    plan.capacity:grow(node, node.capacity)
  end
end

local KINDS = { primitive = true, group = true, clone = true }

--- Each member must run with the one before it.
---@param group roost.Resource
local function chain(group)
  group.collocated = true
  for i = 2, #group.children do
    local primary, dependent = group.children[i - 1], group.children[i]
    local pair =
      { primary = primary, dependent = dependent, score = core.INFINITY, attribute = "#uname", has_influence = true }
    primary.dependents, dependent.primaries = { pair }, { pair }
  end
end

---@param plan roost.Plan
---@param element roost.Element
---@param parent? roost.Resource
---@param suffix string  the `:N` of an instance
---@return roost.Resource
local function new_resource(plan, element, parent, suffix)
  local meta = values(element, "meta_attributes")
  for name, value in pairs(parent and parent.meta or values(section(plan, "rsc_defaults"), "meta_attributes")) do
    meta[name] = meta[name] or value
  end
  local resource = {
    id = element.id .. suffix,
    name = element.id,
    kind = element.tag,
    parent = parent,
    children = {},
    siblings = parent and (parent.kind == "clone" and parent.children or parent.siblings) or list.NONE,
    meta = meta,
    needs = values(element, "utilization", integer),
    priority = integer(meta.priority) or 0,
    managed = true,
    row = plan.base:copy(),
    active = {},
    primaries = list.NONE,
    dependents = list.NONE,
    total = element.tag == "clone" and (integer(meta["clone-max"]) or #plan.nodes) or 1,
    node_limit = integer(meta["clone-node-max"]) or 1,
  }
  if resource.total > MOST_INSTANCES then
    fault.raise("input", ("a clone may have %d instances"):format(MOST_INSTANCES), plan.cluster.name, element.line)
  end
  plan.by_id[resource.id] = resource
  for number = 0, resource.total - 1 do
    for _, part in ipairs(element) do
      if KINDS[part.tag] and part.id then
        table.insert(
          resource.children,
          new_resource(plan, part, resource, element.tag == "clone" and ":" .. number or suffix)
        )
      end
    end
  end
  if resource.kind == "group" then
    chain(resource)
  end
  return resource
end

---@param plan roost.Plan
---@param element roost.Element
local function ignore(plan, element)
  plan:warn(("the simple profile ignores the %s %s"):format(element.tag, element.id), element)
end

---@param plan roost.Plan
function read.resources(plan)
  for _, element in ipairs(section(plan, "resources")) do
    if KINDS[element.tag] and element.id then
      table.insert(plan.resources, new_resource(plan, element, nil, ""))
    else
      ignore(plan, element)
    end
  end
  plan.tags = {}
  for _, tag in ipairs(section(plan, "tags")) do
    local ids = {}
    for _, member in ipairs(tag) do
      ids[#ids + 1] = member.id
    end
    plan.tags[tag.id or ""] = ids
  end
end

--- The first primitive of this name that is not yet known to run.
---@param plan roost.Plan
---@param name string
---@return roost.Resource?
local function idle(plan, name)
  local resource, number = plan.by_id[name] or plan.by_id[name .. ":0"], 0
  while resource and resource.active[1] do
    number = number + 1
    resource = plan.by_id[name .. ":" .. number]
  end
  return resource
end

--- Which nodes are up, and what runs on them.
---@param plan roost.Plan
function read.state(plan)
  local by_name = {}
  for _, node in ipairs(plan.nodes) do
    by_name[node.name] = node
  end
  for _, state in ipairs(tree.children(tree.child(plan.cluster.root, "status"), "node_state")) do
    local node = by_name[state.uname]
    if node and state.crmd == "online" and not list.find({ "on", "true" }, node.attributes.standby) then
      plan.usable:add(node)
    end
    local histories = node and tree.find(state, "lrm", "lrm_resources")
    for _, history in ipairs(histories and tree.unfold(histories) or list.NONE) do
      local last = history[#history]
      local resource = last and last["rc-code"] == "0" and last.operation ~= "stop" and idle(plan, history.id or "")
      if resource then
        resource.active[1] = node
        resource.row:add(
          node,
          core.parse_score(resource.meta["resource-stickiness"] or "") or 0,
          plan:cause("stickiness", resource)
        )
      end
      if resource and resource.parent and resource.parent.kind == "group" then
        resource.parent.active[1] = node
      end
    end
  end
end

---@param plan roost.Plan
function read.constraints(plan)
  for _, element in ipairs(section(plan, "constraints")) do
    local resource, score = plan.by_id[element.rsc], core.parse_score(element.score or "")
    local is_node = element.node and pcall(plan.usable.has, plan.usable, element.node)
    if element.tag == "rsc_location" and resource and score and is_node and not element.role then
      for _, part in ipairs(resource.kind == "clone" and resource.children or { resource }) do
        for _, primitive in ipairs({ plan:primitives(part)[1] }) do
          primitive.row:add(element.node, score, { kind = "location", element = element })
        end
      end
    else
      ignore(plan, element)
    end
  end
end

return read
