--- The resources and alerts of pcs.
local element = require("roost.text.element")
local outline = require("roost.text.pcs.outline")
local sets = require("roost.text.pcs.sets")
local tree = require("roost.tree")

local resources = {}

--- The reader of `LABEL: TEXT`, where the text is an option.
---@param name string
---@return roost.text.Reader
local function option(name)
  return function(entry, owner)
    element.set(owner, name, entry.rest, entry.line)
  end
end

local parameters, meta = sets.reader("instance_attributes"), sets.reader("meta_attributes")

--- Adds to some readers those of the parts that anything may have.
---@param readers table<string, roost.text.Reader>
---@return table<string, roost.text.Reader>
local function with_sets(readers)
  readers.Description, readers.Attributes = option("description"), parameters
  readers["Meta Attributes"], readers["Meta Attrs"] = meta, meta
  return readers
end

--- Old text ends the line of an operation or a mapping with its id in brackets.
---@param text string
---@return string text
---@return string? id
local function split_id(text)
  local before, id = text:match("^(.*)%s%(([^()%s]+)%)$")
  return before or text, id
end

---@param op roost.Element
---@param text string
---@param line integer
local function operation_options(op, text, line)
  for name, value in sets.pairs(text, line) do
    (name == "role" and sets.option or element.set_on_operation)(op, name, value, line)
  end
end

--- `NAME OPTION... (ID)`
---@param operations roost.Element
---@param text string
---@param line integer
local function old_operation(operations, text, line)
  local rest, id = split_id(text)
  local name, options = rest:match("^([^%s=]+)(%s.*)$")
  name = name or element.refuse(line, "expected an operation and its options")
  operation_options(element.add(operations, "op", line, { id = id, name = name, interval = "0" }), options, line)
end

local OPERATION = with_sets({})

--- `NAME: ID`, over its options.
---@type roost.text.Reader
local function new_operation(entry, operations)
  local op = element.add(operations, "op", entry.line, { id = entry.rest:match("^%S+$"), name = entry.label })
  op.interval = "0"
  outline.read(entry, OPERATION, op, function(options)
    operation_options(op, options.text, options.line)
  end)
end

---@type roost.text.Reader
local function operation_list(entry, primitive)
  local operations = element.part(primitive, "operations", entry.line)
  if entry.rest ~= "" then
    old_operation(operations, entry.rest, entry.line)
  end
  for _, child in outline.children(entry) do
    if child.label and not (child.label .. child.rest):find("[%s=]") then
      new_operation(child, operations)
    else
      old_operation(operations, child.text, child.line)
    end
  end
end

---@param within string
---@param tag string
---@return roost.text.Reader
local function mappings(within, tag)
  return outline.list({}, function(entry, bundle)
    local options, id = split_id(entry.text)
    sets.options(element.add(element.part(bundle, within, entry.line), tag, entry.line, { id = id }), options)
  end)
end

--- The reader of `LABEL: ID [(OPTION...)]`, over its parts.
---@param tag string
---@param parts table<string, roost.text.Reader>
---@param needs? string[]  options or children, of which it has to have one
---@return roost.text.Reader
local function definition(tag, parts, needs)
  return function(entry, parent)
    local id, options = entry.rest:match("^([^%s=]+)%s+%((.*)%)$")
    id = id or entry.rest:match("^[^%s=]+$") or element.refuse(entry.line, "expected an id, and options in brackets")
    if options and options:find("%f[%w]template=") then
      element.refuse(entry.line, "pcs does not print the template that this resource uses: use the CIB")
    end
    local defined = sets.options(element.add(parent, tag, entry.line, { id = id }), options or "")
    outline.read(entry, parts, defined)
    for _, name in ipairs(needs or {}) do
      if defined[name] or tree.child(defined, name) then
        return
      end
    end
    if needs then
      element.refuse(entry.line, "this %s has no %s", tag, table.concat(needs, " or "))
    end
  end
end

local primitive = definition(
  "primitive",
  with_sets({ Utilization = sets.reader("utilization"), Operations = operation_list }),
  { "type" }
)
local group = definition("group", with_sets({ Resource = primitive }))
local CLONE = with_sets({ Resource = primitive, Group = group })
local BUNDLE = with_sets({
  Resource = primitive,
  Docker = sets.leaf("docker"),
  Podman = sets.leaf("podman"),
  Rkt = sets.leaf("rkt"),
  Network = sets.leaf("network"),
  ["Port Mapping"] = mappings("network", "port-mapping"),
  ["Storage Mapping"] = mappings("storage", "storage-mapping"),
})

resources.list = outline.list({
  Resource = primitive,
  Group = group,
  Clone = definition("clone", CLONE, { "primitive", "group" }),
  Master = definition("master", CLONE, { "primitive", "group" }),
  Bundle = definition("bundle", BUNDLE, { "docker", "podman", "rkt" }),
})

--- Fence devices are printed last but mostly made first, and their place in the CIB decides ties.
--- Newer pcs prints one that is in a group twice: there, and here.
---@type roost.text.Reader
function resources.fence_devices(entry, section)
  local devices = { tag = "resources" } ---@type roost.Element
  local printed, added = {}, {}
  tree.walk(section, function(each)
    if each.class == "stonith" then
      printed[each.id] = true
    end
  end)
  resources.list(entry, devices)
  for _, device in ipairs(devices) do
    added[#added + 1] = not printed[device.id] and device or nil
  end
  table.move(section, 1, #section, #added + 1)
  table.move(added, 1, #added, 1, section)
end

local RECIPIENT = with_sets({ Options = parameters, ["Meta options"] = meta, Value = option("value") })
local ALERT = with_sets({
  Options = parameters,
  ["Meta options"] = meta,
  Path = option("path"),
  Recipients = outline.list({ Recipient = definition("recipient", RECIPIENT) }),
})

resources.alerts = outline.list({ Alert = definition("alert", ALERT) })

return resources
