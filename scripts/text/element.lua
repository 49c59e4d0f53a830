--- Builds CIB elements from a shell's words, and refuses those that a CIB has no place for.
--- No message here or in the parsers repeats a word that was not understood: it may be a piece of a password.
local fault = require("roost.fault")
local tree = require("roost.tree")

local element = {}

--- Of a resource or an operation: its sets, and the like. Each is searched for among the others.
local MOST_PARTS = 256

local CONTAINER = "image replicas replicas-per-host promoted-max masters run-command network options"
local DATE = "years months weeks days hours minutes seconds monthdays weekdays yeardays weekyears moon"
local AGENT = "class provider type description"

--- The attributes that text may give to an element as NAME=VALUE.
local OPTIONS = {
  primitive = AGENT,
  template = AGENT,
  group = "description",
  clone = "description",
  master = "description",
  bundle = "description",
  node = "description",
  acl_role = "description",
  alert = "description path",
  recipient = "description value",
  op = "id interval timeout description enabled on-fail record-pending role start-delay interval-origin requires",
  docker = CONTAINER,
  podman = CONTAINER,
  rkt = CONTAINER,
  network = "ip-range-start control-port host-interface host-netmask add-host",
  ["port-mapping"] = "id port internal-port range",
  ["storage-mapping"] = "id source-dir source-dir-root target-dir options",
  cluster_property_set = "score",
  instance_attributes = "score",
  meta_attributes = "score",
  utilization = "score",
  rule = "id-ref score score-attribute role boolean-op",
  date_expression = "start end",
  date_spec = DATE,
  duration = DATE,
  op_expression = "interval",
  resource_set = "id-ref sequential require-all ordering action role score kind",
  rsc_location = "id node score role resource-discovery",
  rsc_colocation = "id score node-attribute influence rsc-role with-rsc-role rsc-instance with-rsc-instance",
  rsc_order = "id score kind symmetrical require-all first-action then-action first-instance then-instance",
  rsc_ticket = "id ticket loss-policy rsc-role",
}

--- A reader for one of these words, in any case.
---@param words string
---@return fun(word: string): string?
local function one_of(words)
  local spelling = {}
  for word in words:gmatch("%S+") do
    spelling[word:lower()] = word
  end
  return function(word)
    return spelling[word:lower()]
  end
end

local BOOLEANS = { ["1"] = "true", yes = "true", on = "true", ["0"] = "false", no = "false", off = "false" }
local true_or_false = one_of("true false")
local role = one_of("Stopped Started Promoted Unpromoted Master Slave")
local action = one_of("start stop promote demote")

---@param word string
---@return string?
local function boolean(word)
  return BOOLEANS[word:lower()] or true_or_false(word)
end

---@param word string
---@return string?
function element.score(word)
  local sign, size = word:lower():match("^([+-]?)(%w+)$")
  if size == "inf" or size == "infinity" then
    return sign .. "INFINITY"
  end
  return word:match("^[+-]?%d+$")
end

--- For the options that cannot be just any text: the CIB's spelling of a value, or nothing if it is not valid.
local VALUES = {
  score = element.score,
  role = role,
  ["rsc-role"] = role,
  ["with-rsc-role"] = role,
  action = action,
  ["first-action"] = action,
  ["then-action"] = action,
  sequential = boolean,
  symmetrical = boolean,
  ["require-all"] = boolean,
  kind = one_of("Mandatory Optional Serialize"),
  ["boolean-op"] = one_of("and or"),
  ["loss-policy"] = one_of("stop demote fence freeze"),
  ["resource-discovery"] = one_of("always never exclusive"),
}

local comparison = one_of("lt gt lte gte eq ne")
element.value_type = one_of("string integer number version")

--- Raises an input fault. `document.read` adds the name of the file.
---@param line integer?
---@param message string
---@param ... any  for the message's format
---@return any # never, so it can follow an `or`
function element.refuse(line, message, ...)
  error(fault.new("input", message:format(...), nil, line))
end

--- Refuses a word that is none of a table's keys, and suggests a key if it is a slip of the finger away.
---@param line integer
---@param what string
---@param word string
---@param known table<string, any>
---@return any # never
function element.refuse_word(line, what, word, known)
  local names = {}
  for name in pairs(known) do
    names[#names + 1] = name
  end
  local nearest, edits = fault.nearest(word, names)
  local hint = edits <= 2 and edits < #word / 2 and (' (did you mean "%s"?)'):format(nearest) or ""
  return element.refuse(line, "this is not understood as %s%s", what, hint)
end

--- Appends a child.
---@param parent roost.Element
---@param tag string
---@param line integer
---@param attributes? table
---@return roost.Element
function element.add(parent, tag, line, attributes)
  local child = attributes or {}
  child.tag, child.line = tag, line
  parent[#parent + 1] = child
  return child
end

--- The child with this tag, which is added if there is none.
---@param parent roost.Element
---@param tag string
---@param line integer
---@return roost.Element
function element.part(parent, tag, line)
  if #parent > MOST_PARTS then
    element.refuse(line, "this %s has more than the limit of %d parts", parent.tag, MOST_PARTS)
  end
  return tree.child(parent, tag) or element.add(parent, tag, line)
end

---@param tag string
---@param name string?
---@return boolean
function element.has_option(tag, name)
  return name ~= nil
    and not name:find(" ")
    and (" %s "):format(OPTIONS[tag] or ""):find(" " .. name .. " ", 1, true) ~= nil
end

---@param target roost.Element
---@param name string
---@param value string?  nothing leaves the option unset
---@param line? integer  if it is not the element's
function element.set(target, name, value, line)
  if not element.has_option(target.tag, name) then
    element.refuse(line or target.line, "an option is not understood: %s takes %s", target.tag, OPTIONS[target.tag])
  elseif value then
    target[name] = (VALUES[name] or tostring)(value)
      or element.refuse(line or target.line, "the %s of this %s is not valid", name, target.tag)
  end
end

--- Both shells print the options of an operation and the parameters that it passes to the agent as one list.
---@param op roost.Element
---@param name string
---@param value string
---@param line integer
function element.set_on_operation(op, name, value, line)
  if element.has_option("op", name) then
    element.set(op, name, value, line)
  else
    element.add(element.part(op, "instance_attributes", line), "nvpair", line, { name = name, value = value })
  end
end

--- Adds an expression that compares a node attribute with a value.
---@param rule roost.Element
---@param line integer
---@param parts { attribute: string, operation: string, type: string?, value: string }
---@return roost.Element
function element.compare(rule, line, parts)
  parts.operation = comparison(parts.operation) or element.refuse(line, "expected lt, gt, lte, gte, eq or ne")
  parts.type = parts.type
    and (element.value_type(parts.type) or element.refuse(line, "expected string, integer, number or version"))
  return element.add(rule, "expression", line, parts)
end

--- Adds a fencing level.
---@param topology roost.Element
---@param line integer
---@param target { kind: "node"|"pattern"|"attribute", text: string }
---@param index string
---@param devices string
function element.fencing_level(topology, line, target, index, devices)
  local level = element.add(topology, "fencing-level", line, { index = index, devices = devices })
  if target.kind == "attribute" then
    level["target-attribute"], level["target-value"] = target.text:match("^([^=]*)=?(.*)$")
  else
    level[target.kind == "node" and "target" or "target-pattern"] = target.text
  end
end

return element
