--- The resources and alerts of pcs.
local element = require("roost.text.element")
local list = require("roost.list")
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

local parameters = sets.reader("instance_attributes")
local meta = sets.reader("meta_attributes")

--- Adds the readers of what any definition may have: a description, parameters and meta-attributes.
---@param readers table<string, roost.text.Reader>
---@return table<string, roost.text.Reader>
local function with_sets(readers)
  readers.Description = option("description")
  readers.Attributes = parameters
  readers["Meta Attributes"] = meta
  readers["Meta Attrs"] = meta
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
    if name == "role" then
      sets.option(op, name, value, line)
    else
      element.set_on_operation(op, name, value, line)
    end
  end
end

--- `NAME OPTION... (ID)`
---@param operations roost.Element
---@param text string
---@param line integer
local function old_operation(operations, text, line)
  local rest, id = split_id(text)
  local name, options = rest:match("^([^%s=]+)(%s.*)$")
  if not name then
    element.refuse(line, "expected an operation and its options")
  end
  local op = element.add(operations, "op", line, { id = id, name = name, interval = "0" })
  operation_options(op, options, line)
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

--- The reader of a bundle's port or storage mappings, one on each line.
---@param within string
---@param tag string
---@return roost.text.Reader
local function mappings(within, tag)
  return outline.list({}, function(entry, bundle)
    local options, id = split_id(entry.text)
    local parent = element.part(bundle, within, entry.line)
    sets.options(element.add(parent, tag, entry.line, { id = id }), options)
  end)
end

--- Whether an element has an option or a child with one of these names.
---@param owner roost.Element
---@param names string[]
---@return boolean
local function has_any(owner, names)
  return list.any(names, function(name)
    return owner[name] or tree.child(owner, name)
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
    id = id or entry.rest:match("^[^%s=]+$")
    if not id then
      element.refuse(entry.line, "expected an id, and options in brackets")
    elseif options and options:find("%f[%w]template=") then
      element.refuse(entry.line, "pcs does not print the template that this resource uses: use the CIB")
    end
    local defined = sets.options(element.add(parent, tag, entry.line, { id = id }), options or "")
    outline.read(entry, parts, defined)
    if needs and not has_any(defined, needs) then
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

--- Puts the fence devices before the other resources: pcs prints them last, but users mostly create them first, and
--- the order of the CIB decides ties. Newer pcs also prints a device here that it has printed in its group.
---@type roost.text.Reader
function resources.fence_devices(entry, section)
  local printed = {}
  tree.walk(section, function(each)
    if each.class == "stonith" then
      printed[each.id] = true
    end
  end)
  local devices = { tag = "resources" } ---@type roost.Element
  resources.list(entry, devices)
  local added = list.filter(devices, function(device)
    return not printed[device.id]
  end)
  table.move(section, 1, #section, #added + 1)
  table.move(added, 1, #added, 1, section)
end

local EVENTS = { nodes = true, fencing = true, resources = true, attributes = true }

--- What an alert is sent for: `nodes`, `fencing`, `resources`, or `attributes[: 'NAME', ...]`.
local receives = outline.list({}, function(entry, alert)
  local kind = entry.label or entry.text
  if not EVENTS[kind] then
    element.refuse_word(entry.line, "something that an alert receives", kind, EVENTS)
  end
  local selected = element.add(element.part(alert, "select", entry.line), "select_" .. kind, entry.line)
  if entry.label then
    for name in entry.rest:gmatch("[^%s,']+") do
      element.add(selected, "attribute", entry.line, { name = name })
    end
  end
end)

local RECIPIENT = with_sets({ Options = parameters, ["Meta options"] = meta, Value = option("value") })
local ALERT = with_sets({
  Options = parameters,
  ["Meta options"] = meta,
  Path = option("path"),
  Receives = receives,
  Recipients = outline.list({ Recipient = definition("recipient", RECIPIENT) }),
})

resources.alerts = outline.list({ Alert = definition("alert", ALERT) })

return resources
