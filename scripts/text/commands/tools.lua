--- The commands of Pacemaker's own tools. They are on every node, take any text, and do no more than they are told.
local constraint = require("roost.text.commands.constraint")
local join = require("roost.words").join
local list = require("roost.list")
local tree = require("roost.tree")
local words = require("roost.text.commands.words")
local xml = require("roost.cib.xml")

local named = words.named

---@type roost.CommandWriters
local tools = {}

--- `cibadmin`, with an element on one line.
---@param options string[]
---@param element roost.Element
---@return roost.Words
local function cibadmin(options, element)
  local markup = xml.encode(element):gsub("\n *", "")
  return list.join(list.join({ "cibadmin" }, options), { "--xml-text", markup })
end

---@param text string
---@return string
local function xpath_string(text)
  if not text:find('"') then
    return '"' .. text .. '"'
  end
  return ([[concat("%s")]]):format((text:gsub('"', [[", '"', "]])))
end

--- Removes all the elements of the configuration with these ids.
---@param elements roost.Element[]
---@return roost.Words
local function deletion(elements)
  local paths = list.map(elements, function(element)
    return ("/cib/configuration//%s[@id=%s]"):format(element.tag, xpath_string(element.id))
  end)
  return { "cibadmin", "--delete-all", "--force", "--xpath", table.concat(paths, " | ") }
end

--- Merges elements into the configuration. Each is put inside its ancestors, of which only the ids are given.
---@param target roost.CommandTarget
---@param additions { parent: roost.Element, element: roost.Element }[]
---@return roost.Words
local function merger(target, additions)
  local configuration = { tag = "configuration" }
  local outlines = { [assert(tree.child(target.root, "configuration"))] = configuration }
  local function outline_of(element)
    if not outlines[element] then
      outlines[element] = { tag = element.tag, id = element.id }
      table.insert(outline_of(target.index.parents[element]), outlines[element])
    end
    return outlines[element]
  end
  for _, addition in ipairs(additions) do
    table.insert(outline_of(addition.parent), addition.element)
  end
  return cibadmin({ "--modify", "--scope", "configuration" }, configuration)
end

--- A setting that stands in several sets, or in one that the tools would not pick, is changed wherever it stands.
---@param edit roost.Edit
---@param target roost.CommandTarget
---@return roost.Words?
local function by_ids(edit, target)
  local nvpairs = list.map(target:nvpairs(edit), function(nvpair)
    return target:element(nvpair["id-ref"]) or nvpair
  end)
  if not nvpairs[1] then
    return nil
  elseif not edit.value then
    return deletion(nvpairs)
  end
  local additions = list.map(nvpairs, function(nvpair)
    local element = { tag = "nvpair", id = nvpair.id, value = tostring(edit.value) }
    return { parent = target.index.parents[nvpair], element = element }
  end)
  return merger(target, additions)
end

---@param target roost.CommandTarget
---@param stem string
---@return string
local function free_id(target, stem)
  local id = stem:gsub("[^%w_.-]", "_")
  while target:element(id) do
    id = id .. "-1"
  end
  return id
end

local SET_TAGS = {
  option = "cluster_property_set",
  default = "meta_attributes",
  meta = "meta_attributes",
  parameter = "instance_attributes",
  attribute = "instance_attributes",
  capacity = "utilization",
}

--- A new setting in a set of its own. Nothing if the CIB has no element for its node.
---@param edit roost.Edit
---@param target roost.CommandTarget
---@return roost.Words?
local function in_new_set(edit, target)
  local id = free_id(target, ("%s-%s"):format(edit.kind, join("-", edit.resource or edit.node, edit.name)))
  local value = tostring(edit.value)
  local set = { tag = SET_TAGS[edit.kind], id = id }
  set[1] = { tag = "nvpair", id = free_id(target, id .. "-value"), name = edit.name, value = value }
  local owner = tree.child(target.root, "configuration")
  if edit.kind == "option" or edit.kind == "default" then
    set = { tag = edit.kind == "option" and "crm_config" or "rsc_defaults", set }
  else
    owner = edit.node and target:node(edit.node) or target:element(edit.resource)
  end
  return owner and merger(target, { { parent = owner, element = set } })
end

--- Whether `crm_attribute` or `crm_resource` would change just this setting. They know no templates, take an empty
--- value for none, and look for the local node even to set a default.
---@param edit roost.Edit
---@param target roost.CommandTarget
---@return boolean
local function is_usual(edit, target)
  local is_template = (target:element(edit.resource) or list.NONE).tag == "template"
  local has_quote = (edit.name .. (edit.node or "")):find("['\"]")
  return target:is_in_usual_place(edit) and not (is_template or has_quote or edit.value == "" or edit.kind == "default")
end

--- Makes the writer for a kind of setting, from the command that changes it in its usual place.
---@param usual fun(edit: roost.Edit): roost.Words
---@return fun(edit: roost.Edit, target: roost.CommandTarget): roost.Words
local function setter(usual)
  return function(edit, target)
    local command
    if not (edit.transient or is_usual(edit, target)) then
      command = by_ids(edit, target)
      if edit.value and not command then
        command = in_new_set(edit, target)
      end
    end
    return command or usual(edit)
  end
end

---@param edit roost.Edit
---@param ... string?  the options that say where it is
---@return roost.Words
local function crm_attribute(edit, ...)
  local change = { "--name=" .. edit.name, named("--update", edit.value) or "--delete" }
  return list.join(words.of("crm_attribute", ...), change)
end

--- Without `--force` it may change a parent or a child instead.
---@param edit roost.Edit
---@return roost.Words
local function crm_resource(edit)
  local command = { "crm_resource", "--resource=" .. edit.resource, "--force" }
  if edit.kind == "meta" then
    table.insert(command, "--meta")
  end
  if edit.value then
    return list.join(command, { "--set-parameter=" .. edit.name, "--parameter-value=" .. edit.value })
  end
  return list.join(command, { "--delete-parameter=" .. edit.name })
end

tools.meta = setter(crm_resource)
tools.parameter = setter(crm_resource)

tools.option = setter(function(edit)
  return crm_attribute(edit, "--type=crm_config")
end)

tools.default = setter(function(edit)
  return crm_attribute(edit, "--type=rsc_defaults")
end)

tools.attribute = setter(function(edit)
  return crm_attribute(edit, "--node=" .. edit.node, edit.transient and "--lifetime=reboot" or "--lifetime=forever")
end)

tools.capacity = setter(function(edit)
  return crm_attribute(edit, "--node=" .. edit.node, "--utilization")
end)

---@param edit roost.Edit
---@param target roost.CommandTarget
---@return roost.Words
local function add_constraint(edit, target)
  local element = constraint(edit, function(role)
    return target:role(role)
  end)
  return cibadmin({ "--create", "--scope", "constraints" }, element)
end

tools.location = add_constraint
tools.colocation = add_constraint
tools.order = add_constraint

function tools.monitor(edit, target)
  local resource = assert(target:element(edit.resource))
  local id = free_id(target, ("%s-monitor-interval-%s"):format(edit.resource, edit.interval))
  local op = {
    tag = "op",
    id = id,
    name = "monitor",
    interval = edit.interval,
    timeout = edit.timeout,
    role = target:role(edit.role),
  }
  local operations = { tag = "operations", id = (tree.child(resource, "operations") or {}).id, op }
  return merger(target, { { parent = resource, element = operations } })
end

function tools.amend(edit, target)
  local element = { tag = assert(target:element(edit.id)).tag, id = edit.id }
  for name, value in pairs(edit.attributes) do
    element[name] = tostring(name:find("role$") and target:role(value) or value)
  end
  return cibadmin({ "--modify", "--scope", "configuration" }, element)
end

function tools.remove(edit, target)
  return deletion({ target:element(edit.id) or { tag = "*", id = edit.id } })
end

function tools.upgrade()
  return { "cibadmin", "--upgrade", "--force" }
end

function tools.cleanup(edit)
  return words.of("crm_resource", "--cleanup", named("--resource", edit.resource), named("--node", edit.node))
end

function tools.start(edit)
  return { "ssh", "--", edit.node, "systemctl", "start", "pacemaker" }
end

--- To grant it in the CIB would go round booth, which sees to it that only one site has a ticket.
function tools.grant(edit)
  return { "booth", "grant", "--", edit.ticket }
end

function tools.activate(edit)
  return { "crm_ticket", "--ticket=" .. edit.ticket, "--activate" }
end

return tools
