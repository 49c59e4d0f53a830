--- Reads elements back into the keys of a shape. A key is used only if it would give the very same text again,
--- and what is left goes under `xml`.
local Scope = require("roost.cib.build.scope")
local check = require("roost.description.check")
local ids = require("roost.cib.build.ids")
local tree = require("roost.tree")
local values = require("roost.cib.values")

---@class roost.cib.Reader
---@field scope roost.cib.Scope
---@field referenced table<string, true>  the ids that something refers to
---@field outdated table<string, true>  the resources whose digests are kept
local Reader = {}
Reader.__index = Reader

---@param root roost.Element
---@param outdated table<string, true>
---@return roost.cib.Reader
function Reader.new(root, outdated)
  local self = setmetatable({ scope = Scope.new(root["validate-with"]), referenced = {}, outdated = outdated }, Reader)
  tree.walk(root, function(element)
    self.referenced[element["id-ref"] or element.reference or ""] = true
  end)
  self.scope:add_resources(tree.find(root, "configuration", "resources"))
  return self
end

--- Text as the number or boolean that it spells, if any.
---@param text string
---@return string|integer|boolean
function Reader.value(text)
  if text == "true" or text == "false" then
    return text == "true"
  end
  local number = text:find("^%-?%d+$") and math.tointeger(tonumber(text))
  return tostring(number) == text and number or text
end

--- An element without the ids that mean nothing.
---@param element roost.Element
---@return table
function Reader:raw(element)
  local raw = tree.attributes(element)
  raw["@tag"] = raw.tag
  raw.tag = element.tag
  if (ids.SUFFIXES[element.tag] or element.tag == "operations") and not self.referenced[element.id] then
    raw.id = nil
  end
  for i, child in ipairs(tree.expand(element)) do
    raw[i] = self:raw(child)
  end
  return raw
end

--- What to write for a field so that it gives `text`.
---@param field roost.description.Field
---@param text string?
---@return any  nil if there is no such value
function Reader:friendly(field, text)
  if not text then
    return nil
  end
  local is_role, scope = field.refers == "role", self.scope
  local value = text
  local role = is_role and scope.old_roles and values.role(text)
  if role and values.OLD_ROLES[role] then
    value = role
  end
  local accepted, again = pcall(function()
    local checked = field.check(value, "")
    return field.refers and scope[field.refers](scope, checked, "") or checked
  end)
  if not accepted or (again ~= text and not (is_role and again:lower() == text:lower())) then
    return nil
  end
  if field.check == check.name then
    return value
  end
  return Reader.value(value)
end

--- The pairs of all sets of a kind, if nothing else about those sets matters.
---@param parent table  as `Reader:raw` gives it
---@param tag string
---@return table<string, string>?
function Reader.plain_pairs(parent, tag)
  local texts = {}
  for _, set in ipairs(tree.children(parent, tag)) do
    for _, pair in ipairs(set) do
      if
        pair.tag ~= "nvpair"
        or pair.id
        or (pair.name or "") == ""
        or not pair.value
        or pair["id-ref"]
        or texts[pair.name]
      then
        return nil
      end
      texts[pair.name] = pair.value
    end
    if next(tree.attributes(set)) then
      return nil
    end
  end
  return texts
end

--- Takes the children with a tag out of a raw element.
---@param rest table
---@param tag string
---@return table[]
function Reader.take(rest, tag)
  local taken, kept = tree.children(rest, tag), 0
  for i = 1, #rest do
    local child = rest[i]
    rest[i] = nil
    if child.tag ~= tag then
      kept = kept + 1
      rest[kept] = child
    end
  end
  return taken
end

---@param shape roost.description.Shape
---@param tag string  the kind of set
---@param free_key string  the key for pairs that have none of their own
---@param rest table
---@param result table
function Reader:take_pairs(shape, tag, free_key, rest, result)
  local texts, found, free = Reader.plain_pairs(rest, tag), {}, {}
  if not texts then
    return
  end
  for _, key in ipairs(check.names(shape)) do
    local field = shape[key]
    if field.set == tag and field.pair then
      found[key] = self:friendly(field, texts[field.pair])
      if found[key] ~= nil then
        texts[field.pair] = nil
      end
    end
  end
  for name, text in pairs(texts) do
    free[name] = Reader.value(text)
    found[free_key] = free
  end
  if pcall(shape[free_key].check, free, "") then
    Reader.take(rest, tag)
    for key, value in pairs(found) do
      result[key] = value
    end
  end
end

--- Takes out of a raw element all that the fields of a shape stand for.
---@param shape roost.description.Shape
---@param rest table
---@return table
function Reader:fields(shape, rest)
  local result = {}
  for _, key in ipairs(check.names(shape)) do
    local field = shape[key]
    if field.attribute then
      result[key] = self:friendly(field, rest[field.attribute])
      if result[key] ~= nil then
        rest[field.attribute] = nil
      end
    elseif field.set and not field.pair then
      self:take_pairs(shape, field.set, key, rest, result)
    end
  end
  return result
end

--- Puts what is left of a raw element under `xml`.
---@param result table
---@param rest table
---@return table result
function Reader.finish(result, rest)
  rest.tag = nil
  if next(rest) ~= nil then
    result.xml = rest
  end
  return result
end

--- The name of an agent, if it can be written as one.
---@param agent roost.cib.Agent
---@return string?
function Reader.agent_name(agent)
  if agent.class == "ocf" then
    return agent.provider and agent.type and ("ocf:%s:%s"):format(agent.provider, agent.type)
  end
  return agent.class and agent.type and agent.class .. ":" .. agent.type
end

return Reader
