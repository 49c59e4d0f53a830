--- Resources as a description has them.
local Reader = require("roost.cib.describe.reader")
local checks = require("roost.cib.build.checks")
local keys = require("roost.cib.build.keys")
local tree = require("roost.tree")

local resources = {}

---@param reader roost.cib.Reader
---@param rest table
---@param result table
local function take_operations(reader, rest, result)
  local lists = tree.children(rest, "operations")
  if #lists ~= 1 or next(tree.attributes(lists[1])) then
    return
  end
  local operations = {}
  for i, op in ipairs(Reader.take(rest, "operations")[1]) do
    local name = op.name
    op.name = nil
    if name ~= "monitor" and checks.milliseconds(op.interval or "") == 0 then
      op.interval = nil
    end
    operations[i] = Reader.finish(reader:fields(keys.operation, op), op)
    operations[i][1] = name
  end
  local only = #operations == 1 and operations[1]
  if only and only[1] == "monitor" and only.interval and not next(tree.with(only, { false, interval = false })) then
    result.monitor = only.interval
  elseif operations[1] then
    result.operations = operations
  else
    result.monitor = false
  end
end

---@param reader roost.cib.Reader
---@param rest table
---@param inner boolean  whether it is inside another resource
---@return table?
local function primitive(reader, rest, inner)
  local agent = Reader.agent_name(rest)
  if (agent ~= nil) == (rest.template ~= nil) or (rest.template and not reader.scope.templates[rest.template]) then
    return nil
  end
  local is_remote = agent == "ocf:pacemaker:remote" and rest.tag == "primitive" and not inner
  local result = reader:fields(is_remote and keys.remote or keys[rest.tag], rest)
  if not is_remote then
    result.agent = agent
  end
  if rest.class == "ocf" then
    rest.provider = nil
  end
  rest.class = nil
  rest.type = nil
  take_operations(reader, rest, result)
  return result
end

--- Takes a child of a bundle, if the shape says all of it.
---@param reader roost.cib.Reader
---@param rest table
---@param tag string
---@param shape roost.description.Shape
---@param result table
local function take_part(reader, rest, tag, shape, result)
  local part = tree.with(tree.child(rest, tag) or {}, { tag = false })
  local fields = reader:fields(shape, part)
  if not next(part) then
    Reader.take(rest, tag)
    for key, value in pairs(fields) do
      result[key] = value
    end
  end
end

---@param reader roost.cib.Reader
---@param rest table
---@return table?
local function bundle(reader, rest)
  local container = tree.child(rest, "podman") or tree.child(rest, "docker") or tree.child(rest, "rkt")
  local network = tree.child(rest, "network") or {}
  local is_reachable = network["ip-range-start"] or network["control-port"]
  if not container or (tree.child(rest, "primitive") and not is_reachable) then
    return nil
  end
  local result = reader:fields(keys.bundle, rest)
  result.runtime = container.tag
  take_part(reader, rest, container.tag, keys.container, result)
  take_part(reader, rest, "network", keys.network, result)
  return result
end

---@param reader roost.cib.Reader
---@param rest table
---@return table?
local function clone(reader, rest)
  if #tree.children(rest, "primitive") + #tree.children(rest, "group") ~= 1 then
    return nil
  end
  local result = reader:fields(keys.clone, rest)
  if rest.tag == "master" then
    if tree.child(rest, "meta_attributes") or result.promotable == false or (result.meta or {}).promotable ~= nil then
      return nil
    end
    result.promotable = true
  end
  return result
end

---@type table<string, fun(reader: roost.cib.Reader, rest: table, inner: boolean): table?>
local KINDS = {
  primitive = primitive,
  template = primitive,
  bundle = bundle,
  clone = clone,
  master = clone,
  group = function(reader, rest)
    return reader:fields(keys.group, rest)
  end,
}

---@param reader roost.cib.Reader
---@param element roost.Element
---@param inner? boolean
---@return table
function resources.describe(reader, element, inner)
  local rest = reader:raw(element)
  local result = KINDS[element.tag] and KINDS[element.tag](reader, rest, inner or false)
  if not result or (result.container and not reader.scope.targets[result.container]) then
    return reader:raw(element)
  end
  for _, child in ipairs(element) do
    if child.tag == "primitive" or child.tag == "group" then
      table.insert(result, resources.describe(reader, child, true))
    end
  end
  Reader.take(rest, "primitive")
  Reader.take(rest, "group")
  return Reader.finish(result, rest)
end

return resources
