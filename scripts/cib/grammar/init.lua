--- Holds a CIB against what a schema allows.
local elements = require("roost.cib.grammar.elements")
local forms = require("roost.cib.grammar.forms")
local list = require("roost.list")
local tree = require("roost.tree")
local types = require("roost.cib.grammar.types")

local grammar = {}

---@alias roost.cib.FlawKind
---| "unknown"    # an attribute or a child that no form of the element has
---| "excluded"   # one that does not go with the others
---| "missing"
---| "repeated"   # a second child where there may be only one
---| "misordered" # a child that must come before its sibling
---| "empty"      # an element that must have a child
---| "value"
---| "retired"    # a setting that may no longer stand there
---| "duplicate"  # an id
---| "dangling"   # a reference to an id that nothing has

---@class roost.cib.Flaw
---@field kind roost.cib.FlawKind
---@field element roost.Element
---@field attribute? string  the one at fault, or else
---@field tag? string  that of the child at fault
---@field child? roost.Element  that child, unless it is missing
---@field other? roost.Element  the sibling that it must precede, or the first with that id
---@field known? string[]  the names, or the words, that could stand there
---@field wanted? string  what the value should be
---@field setting? string  the one that is retired

---@class roost.cib.Validation
---@field schema string
---@field flaws roost.cib.Flaw[]
---@field owners table<string, roost.Element>  by id
---@field references { element: roost.Element, attribute: string }[]

---@param element roost.Element
---@param form roost.cib.Form
---@param schema string
---@param flaws roost.cib.Flaw[]  is added to
local function check_attributes(element, form, schema, flaws)
  for name, value in pairs(tree.attributes(element)) do
    local slot = form.attributes[name]
    if slot then
      local wanted = types.wanted(slot.kind, value, schema)
      if wanted then
        local known = types.words(slot.kind, schema)
        table.insert(flaws, { kind = "value", element = element, attribute = name, wanted = wanted, known = known })
      end
      local setting = name == "name" and types.retired(slot.kind, element, schema)
      if setting then
        table.insert(flaws, { kind = "retired", element = element, attribute = name, setting = setting })
      end
    elseif not name:find("^xmlns") then
      table.insert(flaws, { kind = "unknown", element = element, attribute = name })
    end
  end
end

--- The children that the input has. Those that Roost has added, to make it whole or for an event, have no line.
---@param element roost.Element
---@return roost.Element[]
local function written_children(element)
  if not element[1] then
    return list.NONE
  end
  return list.filter(element, function(child)
    return child.line
  end)
end

---@param element roost.Element
---@param form roost.cib.Form
---@param entry table
---@param flaws roost.cib.Flaw[]  is added to
local function check_children(element, form, entry, flaws)
  local seen, latest = {}, nil
  for _, child in ipairs(written_children(element)) do
    local slot, kind = form.children[child.tag], nil
    if not slot then
      kind = "unknown"
    elseif seen[slot] and not slot.is_repeatable then
      kind = "repeated"
    elseif entry.is_ordered and latest and slot.position < form.children[latest.tag].position then
      kind = "misordered"
    else
      seen[slot] = true
      latest = child
    end
    if kind then
      table.insert(flaws, { kind = kind, element = element, tag = child.tag, child = child, other = latest })
    end
  end
  if entry.is_never_empty and next(form.children) and not element[1] then
    table.insert(flaws, { kind = "empty", element = element })
  end
end

---@param element roost.Element
---@param form roost.cib.Form
---@param flaws roost.cib.Flaw[]  is added to
local function check_required(element, form, flaws)
  for _, slot in ipairs(form.required) do
    if slot.is_child then
      local child = tree.child(element, slot.name)
      if not (child and child.line) then
        table.insert(flaws, { kind = "missing", element = element, tag = slot.name })
      end
    elseif not element[slot.name] then
      table.insert(flaws, { kind = "missing", element = element, attribute = slot.name })
    end
  end
end

--- Tells a name that no form has from one that another form has.
---@param flaw roost.cib.Flaw  of the kind "unknown"
---@param all roost.cib.Form[]
local function look_in_other_forms(flaw, all)
  local known = {}
  for _, form in ipairs(all) do
    known = tree.with(known, flaw.attribute and form.attributes or form.children)
  end
  if known[flaw.attribute or flaw.tag] then
    flaw.kind = "excluded"
  else
    flaw.known = list.sorted_keys(known)
  end
end

--- An order for the flaws of one element.
---@param a roost.cib.Flaw
---@param b roost.cib.Flaw
---@return boolean
local function precedes(a, b)
  local line_a, line_b = (a.child or a.element).line, (b.child or b.element).line
  if line_a ~= line_b then
    return line_a < line_b
  elseif (a.kind == "missing") ~= (b.kind == "missing") then
    return b.kind == "missing" -- what is missing is often there under a wrong name
  end
  return (a.attribute or a.tag or "") < (b.attribute or b.tag or "")
end

--- The form that an element comes nearest to, and how it falls short of that.
---@param element roost.Element
---@param kind string
---@param schema string
---@return roost.cib.Form
---@return roost.cib.Flaw[]
local function nearest_form(element, kind, schema)
  local all, best, fewest = forms.of(kind, schema), nil, nil
  for _, form in ipairs(all) do
    local flaws = {}
    check_attributes(element, form, schema, flaws)
    check_children(element, form, elements[kind], flaws)
    check_required(element, form, flaws)
    if not flaws[1] then
      return form, flaws
    elseif not fewest or #flaws < #fewest then
      best, fewest = form, flaws
    end
  end
  ---@cast best -nil
  ---@cast fewest -nil
  for _, flaw in ipairs(fewest) do
    if flaw.kind == "unknown" then
      look_in_other_forms(flaw, all)
    end
  end
  table.sort(fewest, precedes) -- attributes were visited in no order
  return best, fewest
end

---@param validation roost.cib.Validation
---@param element roost.Element
---@param form roost.cib.Form
local function note_ids(validation, element, form)
  local slot, id = form.attributes.id, element.id
  if id and slot and slot.kind == "id" then
    local first = validation.owners[id]
    if first then
      table.insert(validation.flaws, { kind = "duplicate", element = element, attribute = "id", other = first })
    else
      validation.owners[id] = element
    end
  end
  for _, name in ipairs(form.references) do
    if element[name] then
      table.insert(validation.references, { element = element, attribute = name })
    end
  end
end

---@param validation roost.cib.Validation
---@param element roost.Element
---@param kind string
local function visit(validation, element, kind)
  local form, flaws = nearest_form(element, kind, validation.schema)
  list.append(validation.flaws, flaws)
  note_ids(validation, element, form)
  for _, child in ipairs(written_children(element)) do
    local slot = form.children[child.tag]
    if slot and slot.kind ~= "anything" then
      visit(validation, child, slot.kind)
    end
  end
end

--- All that a schema would refuse in a CIB that was read from XML. The status may hold anything.
---@param root roost.Element
---@param schema string  its number, such as "3.9"
---@return roost.cib.Flaw[]
function grammar.flaws(root, schema)
  local validation = { schema = schema, flaws = {}, owners = {}, references = {} }
  visit(validation, root, "cib")
  local ids ---@type table<string, roost.Element>?
  for _, reference in ipairs(validation.references) do
    local id = reference.element[reference.attribute]
    if not validation.owners[id] then
      -- What was added, or lies in a refused element, has not been visited.
      ids = ids or require("roost.cib.ids").of(assert(tree.child(root, "configuration")), 1).elements
      if not ids[id] or ids[id].tag == "node" then
        table.insert(validation.flaws, tree.with(reference, { kind = "dangling" }))
      end
    end
  end
  return validation.flaws
end

return grammar
