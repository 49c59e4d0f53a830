--- Makes elements of checked records, as far as their shapes say how.
local check = require("roost.description.check")
local tree = require("roost.tree")

local element = {}

--- A set of name/value pairs, sorted by name.
---@param tag string
---@param values table<string, string>
---@return roost.Element?  nothing if there is no pair
function element.set(tag, values)
  local set = { tag = tag }
  for i, name in ipairs(check.names(values)) do
    set[i] = { tag = "nvpair", name = name, value = values[name] }
  end
  return set[1] and set
end

---@param parent roost.Element
---@param child roost.Element?
function element.append(parent, child)
  parent[#parent + 1] = child
end

--- Adds what a record has under `xml`.
---@param made roost.Element
---@param record table
---@return roost.Element
function element.extend(made, record)
  for key, value in pairs(record.xml or {}) do
    if type(key) == "string" then
      made[key] = value
    end
  end
  for _, child in ipairs(record.xml or {}) do
    element.append(made, child)
  end
  return made
end

--- The attributes and the sets of pairs that a record stands for. `xml` is left to `element.extend`.
---@param tag string
---@param shape roost.description.Shape
---@param record roost.description.Record
---@param scope roost.cib.Scope
---@return roost.Element
function element.make(tag, shape, record, scope)
  local made, sets = { tag = tag }, {}
  for _, key in ipairs(check.names(record)) do
    local field, value = shape[key] or {}, record[key]
    if field.refers then
      value = scope[field.refers](scope, value, check.below(record.path, key))
    end
    if field.attribute then
      made[field.attribute] = value
    elseif field.set then
      local set = sets[field.set] or {}
      local values = field.pair and { [field.pair] = value } or value
      for _, name in ipairs(check.names(values)) do
        if set[name] then
          check.fail(record.path, ('"%s" is given twice'):format(name))
        end
        set[name] = values[name]
      end
      sets[field.set] = set
    end
  end
  for _, set in ipairs(check.names(sets)) do
    element.append(made, element.set(set, sets[set]))
  end
  return made
end

--- The keys of something described in one table: those that the library has checked, and the rest.
---@param described roost.description.Record
---@param common roost.description.Shape  the library's shape of it
---@return table
function element.written(described, common)
  local value = tree.with(described.rest)
  for key in pairs(common) do
    if described[key] then
      value[key] = described[key]
    end
  end
  return value
end

--- Checks a table and makes its element, `xml` and all.
---@param tag string
---@param shape roost.description.Shape
---@param value any
---@param path string
---@param scope roost.cib.Scope
---@return roost.Element, roost.description.Record
function element.read(tag, shape, value, path, scope)
  local record = check.record(shape, value, path)
  return element.extend(element.make(tag, shape, record, scope), record), record
end

--- The value of the last pair of a name in the sets directly under an element.
---@param parent roost.Element?
---@param tag string
---@param name string
---@return string?
function element.value(parent, tag, name)
  local value
  for _, set in ipairs(tree.children(parent, tag)) do
    for _, pair in ipairs(set) do
      if pair.name == name and pair.value then
        value = pair.value
      end
    end
  end
  return value
end

return element
