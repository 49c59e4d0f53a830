--- Builds CIB elements from a shell's words, and refuses those that a CIB has no place for.
--- No message here or in the parsers repeats a word that was not understood: it may be a piece of a password.
local fault = require("roost.fault")
local list = require("roost.list")
local schema = require("roost.cib.schema")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local element = {}

--- How many children a resource or an operation may have. Finding one takes a search through them all.
local MOST_PARTS = 256

--- The word among `known` that this is, in any case.
---@param known string[]
---@param word string
---@return string?
local function spelling(known, word)
  return list.first(known, function(each)
    return each:lower() == word:lower()
  end)
end

--- A score as a CIB spells it. The shells also take "inf", in any case.
---@param word string
---@return string?
function element.score(word)
  local sign, size = word:lower():match("^([+-]?)(%w+)$")
  if size == "inf" or size == "infinity" then
    return sign .. "INFINITY"
  end
  return word:match("^[+-]?%d+$")
end

--- The value of an attribute as a CIB spells it, or nothing if it is not valid.
---@param name string
---@param word string
---@return string?
local function spelled(name, word)
  local attribute = schema.attributes[name]
  if not (attribute and attribute.is_strict) then
    return word
  elseif attribute.type == "score" then
    return element.score(word)
  elseif attribute.type == "boolean" then
    local value = values.boolean(word)
    if value == nil then
      return nil
    end
    return tostring(value)
  elseif attribute.type == "role" then
    local role, is_new = values.role(word)
    if is_new then
      return role
    end
    return values.OLD_ROLES[role] or role
  end
  return spelling(attribute, word)
end

local COMPARISONS = { "lt", "gt", "lte", "gte", "eq", "ne" }

--- The type that a rule compares values as, if the word is one.
---@param word string
---@return string?
function element.value_type(word)
  return spelling(schema.VALUE_TYPES, word)
end

--- Raises an input fault. `document.read` adds the name of the file.
---@param line integer?
---@param message string
---@param ... any  for the message's format
---@return any # never, so it can follow an `or`
function element.refuse(line, message, ...)
  error(fault.new("input", message:format(...), nil, line))
end

--- Refuses a word that is none of a table's keys, and suggests a key if the word is nearly that.
---@param line integer
---@param what string
---@param word string
---@param known table<string, any>
---@return any # never
function element.refuse_word(line, what, word, known)
  local nearest, edits = fault.nearest(word, list.sorted_keys(known))
  local hint = ""
  if edits <= 2 and edits < #word / 2 then
    hint = (' (did you mean "%s"?)'):format(nearest)
  end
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
  return list.find(schema.elements[tag] or list.NONE, name) ~= nil
end

---@param target roost.Element
---@param name string
---@param value string?  nothing leaves the option unset
---@param line? integer  if it is not the element's
function element.set(target, name, value, line)
  line = line or target.line
  if not element.has_option(target.tag, name) then
    local known = table.concat(schema.elements[target.tag] or list.NONE, " ")
    element.refuse(line, "an option is not understood: %s takes %s", target.tag, known)
  elseif value then
    target[name] = spelled(name, value) or element.refuse(line, "the %s of this %s is not valid", name, target.tag)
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
  parts.operation = spelling(COMPARISONS, parts.operation)
    or element.refuse(line, "expected lt, gt, lte, gte, eq or ne")
  if parts.type then
    parts.type = element.value_type(parts.type) or element.refuse(line, "expected string, integer, number or version")
  end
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
  elseif target.kind == "pattern" then
    level["target-pattern"] = target.text
  else
    level.target = target.text
  end
end

return element
