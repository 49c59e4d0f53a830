--- crmsh's statements for what has no say in placement: fencing levels, alerts and access control.
local element = require("roost.text.element")
local sets = require("roost.text.crm.sets")

local services = {}

--- The target that a word names: `NODE:`, `pattern:PATTERN` or `attr:NAME=VALUE`.
---@param word string
---@return table?
local function fencing_target(word)
  local node = word:match("^(.+):$")
  local pattern = word:match("^pattern:(.+)$")
  local attribute = word:match("^attr:(.+)$")
  if node then
    return { kind = "node", text = node }
  elseif pattern then
    return { kind = "pattern", text = pattern }
  elseif attribute then
    return { kind = "attribute", text = attribute }
  end
end

--- `[TARGET] DEVICES...`, repeated.
---@type roost.text.Statement
function services.fencing_topology(words, cib)
  local topology = cib:section("fencing-topology", words:line())
  local target = { kind = "pattern", text = ".*" }
  local index = 0
  while words:peek() do
    local line = words:line()
    local word = words:expect("a device")
    local new_target = fencing_target(word)
    if new_target then
      target = new_target
      index = 0
    else
      index = index + 1
      element.fencing_level(topology, line, target, tostring(index), word)
    end
  end
end

local EVENTS = { nodes = true, fencing = true, resources = true }

--- Whether the next word is a kind of event. Without braces after it, `attributes` starts the alert's own attributes.
---@param words roost.text.Words
---@return boolean
local function at_event(words)
  if words:peek() == "attributes" then
    return words:peek(1) == "{"
  end
  return EVENTS[words:peek()] ~= nil
end

---@type roost.text.Clause
local function selection(words, alert)
  local select = words:add(alert, "select")
  while at_event(words) do
    local events = words:add(select, "select_" .. words:expect("a kind of event"))
    if words:accept("^{$") then
      while not words:accept("^}$") do
        words:add(events, "attribute", { name = words:expect("a closing brace") })
      end
    end
  end
end

local RECIPIENT = { attributes = sets.clause("instance_attributes"), meta = sets.clause("meta_attributes") }

---@type roost.text.Clause
local function recipient(words, alert)
  local braced = words:accept("^{$")
  local to = words:add(alert, "recipient", { value = words:expect("a recipient") })
  words:options(to)
  while RECIPIENT[words:peek()] do
    local keyword = words:expect("a keyword")
    RECIPIENT[keyword](words, to, keyword)
  end
  if braced then
    words:expect("a closing brace", "^}$")
  end
end

---@type roost.text.Statement
function services.alert(words, cib)
  local alert = words:add(cib:section("alerts", words:line()), "alert")
  alert.id = words:id("an id")
  alert.path = words:expect("the path of an alert agent")
  words.keywords = { attributes = RECIPIENT.attributes, meta = RECIPIENT.meta, select = selection, to = recipient }
  words:options(alert)
  words:clauses(alert)
end

--- The attribute of a permission that each prefix sets.
local PERMISSION_PARTS = {
  xpath = "xpath",
  ref = "reference",
  tag = "object-type",
  type = "object-type",
  attr = "attribute",
  attribute = "attribute",
  description = "description",
}

--- The XPath that a shorthand such as `meta:RESOURCE:NAME` stands for: its start, and a step for each name given.
local SHORTHANDS = {
  cib = { "/cib" },
  status = { "/cib/status" },
  meta = { "//primitive", "[@id='%s']/meta_attributes", "/nvpair[@name='%s']" },
  params = { "//primitive", "[@id='%s']/instance_attributes", "/nvpair[@name='%s']" },
  utilization = { "//primitive", "[@id='%s']/utilization" },
  location = { "//rsc_location", "[@id='cli-prefer-%s' and @rsc='%s']" },
  property = { "//crm_config/cluster_property_set", "/nvpair[@name='%s']" },
  node = { "//nodes/node", "[@uname='%s']" },
  nodeattr = { "//nodes/node/instance_attributes", "/nvpair[@name='%s']" },
  nodeutil = { "//nodes/node/utilization", "[@uname='%s']" },
}

---@param steps string[]
---@param names string  separated by colons
---@param line integer
---@return string
local function xpath(steps, names, line)
  local path = { steps[1] }
  for name in names:gmatch("[^:]+") do
    local step = steps[#path + 1] or element.refuse(line, "this shorthand has too many names")
    path[#path + 1] = step:format(name, name)
  end
  return table.concat(path)
end

---@type roost.text.Clause
local function permission(words, owner, kind)
  local granted = words:add(owner, "acl_permission", { kind = kind })
  repeat
    local line = words:line()
    local prefix, rest = words:expect("a part of the CIB", "^([%a_]+)[:=]?(.*)$")
    if PERMISSION_PARTS[prefix] then
      granted[PERMISSION_PARTS[prefix]] = rest
    elseif SHORTHANDS[prefix] then
      granted.xpath = xpath(SHORTHANDS[prefix], rest, line)
    else
      element.refuse_word(line, "a part of the CIB", prefix, SHORTHANDS)
    end
  until not words:peek() or words:at_keyword()
end

--- The statement `KEYWORD ID [ROLE...] [read|write|deny PART]...`.
---@param tag string
---@return roost.text.Statement
function services.access(tag)
  return function(words, cib)
    local owner = words:add(cib:section("acls", words:line()), tag)
    owner.id = words:expect("an id")
    words.keywords = { read = permission, write = permission, deny = permission }
    words:options(owner)
    if tag ~= "acl_role" then
      while words:peek() and not words:at_keyword() do
        words:add(owner, "role", { id = words:accept("^role:(.+)$") or words:id("a role") })
      end
    end
    words:clauses(owner)
  end
end

return services
