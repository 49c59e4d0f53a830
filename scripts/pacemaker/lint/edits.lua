--- Edits that several checks mend their findings with.
local Ids = require("roost.cib.ids")
local list = require("roost.list")
local schema = require("roost.cib.schema")
local tree = require("roost.tree")

local edits = {}

--- Nothing if the element has no id to find it by.
---@param element roost.Element
---@param attributes table<string, string>
---@return roost.Edit[]?
function edits.amend(element, attributes)
  return element.id and { { kind = "amend", id = element.id, attributes = attributes } }
end

---@param element roost.Element
---@return roost.Edit[]?
function edits.remove(element)
  return element.id and { { kind = "remove", id = element.id } }
end

---@param name string
---@param value? string  else it is removed
---@return roost.Edit[]
function edits.option(name, value)
  return { { kind = "option", name = name, value = value } }
end

---@param resource roost.pacemaker.Resource
---@param name string
---@param value string
---@return roost.Edit[]
function edits.meta(resource, name, value)
  return { { kind = "meta", resource = resource.definition.element.id, name = name, value = value } }
end

--- The first pair of this name in an element's sets with this tag.
---@param element roost.Element?
---@param tag string
---@param name string
---@return roost.Element?
function edits.written(element, tag, name)
  for _, set in ipairs(tree.children(element, tag)) do
    for _, nvpair in ipairs(set) do
      if nvpair.name == name then
        return nvpair
      end
    end
  end
end

--- The elements of resources and templates as they are written, by id.
---@param survey roost.Survey
---@return table<string, roost.Element>
local function resource_elements(survey)
  local by_id = {}
  for _, tag in ipairs(list.join(list.sorted_keys(schema.RESOURCES), { "template" })) do
    for _, element in ipairs(survey:all(tag)) do
      by_id[element.id or ""] = element
    end
  end
  return by_id
end

--- The element of a resource, as it is written.
---@param survey roost.Survey
---@param id string
---@return roost.Element?
function edits.element(survey, id)
  return survey:once(resource_elements)[id]
end

--- Removes a meta-attribute wherever some primitives have it from: themselves, their templates and what they are in.
--- Nothing if it is a default too, since others would feel that change.
---@param survey roost.Survey
---@param primitives roost.pacemaker.Resource[]
---@param name string
---@return roost.Edit[]?
function edits.unset(survey, primitives, name)
  if edits.written(survey:all("rsc_defaults")[1], "meta_attributes", name) then
    return nil
  end
  local by_id, found, seen = survey:once(resource_elements), {}, {}
  local function unset(element)
    if element and not seen[element] and edits.written(element, "meta_attributes", name) then
      seen[element] = true
      table.insert(found, { kind = "meta", resource = element.id, name = name })
    end
  end
  for _, primitive in ipairs(primitives) do
    local element = by_id[primitive.name]
    unset(element and by_id[element.template])
    while element and schema.RESOURCES[element.tag] do
      unset(element)
      element = survey.parents[element]
    end
  end
  return found[1] and found
end

---@param survey roost.Survey
---@return roost.cib.Ids
local function ids(survey)
  return Ids.of(survey.configuration, 1)
end

--- An id that the configuration does not have yet.
---@param survey roost.Survey
---@param stem string
---@return string
function edits.new_id(survey, stem)
  local element = {}
  survey:once(ids):give(element, stem)
  return element.id
end

return edits
