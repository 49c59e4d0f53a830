--- An agent's own reason for a failure. Agents quote their parameters, so each value gives way to its name.
local list = require("roost.list")
local references = require("roost.pacemaker.references")
local secrets = require("roost.cib.secrets")
local tree = require("roost.tree")
local words = require("roost.words")

local SHORT = 3 -- a value of up to so many bytes is also part of many a harmless word
local CUT_AT = 120 -- Pacemaker cuts a reason a little beyond this length, perhaps in the middle of a value

---@alias roost.Parameter { name: string, value: string }

--- Every parameter: also those of operations, and of sets whose rules do not hold.
---@param config roost.Config
---@param definition roost.Definition
---@return roost.Parameter[]
local function parameters_of(config, definition)
  local found, implied = {}, definition.implied_parameters and definition.implied_parameters() or {}
  for _, name in ipairs(list.sorted_keys(implied)) do
    table.insert(found, { name = name, value = implied[name] })
  end
  local holder = definition ---@type roost.Definition?
  while holder do
    for _, set in ipairs(references.within(config, holder.element, "instance_attributes")) do
      list.append(found, references.within(config, set, "nvpair"))
    end
    holder = holder.outer
  end
  return list.filter(found, function(parameter)
    return parameter.name and parameter.value and parameter.value ~= ""
  end)
end

---@type table<roost.Element, roost.Parameter[]>
local known_secrets = setmetatable({}, { __mode = "k" })

--- The secrets of the whole configuration, since an agent may also read those of other resources.
---@param configuration roost.Element
---@return roost.Parameter[]
local function secrets_in(configuration)
  if not known_secrets[configuration] then
    local found, is_found = {}, {}
    tree.walk(configuration, function(element)
      local name, value = element.name or element.attribute or element.tag, element.value
      if element.options then -- of a bundle's container
        name, value = "options", element.options
      end
      if value and value ~= "" and not is_found[value] and secrets.is_secret(name, value) then
        is_found[value] = true
        table.insert(found, { name = name, value = value })
      end
    end)
    known_secrets[configuration] = found
  end
  return known_secrets[configuration]
end

--- A reason in lower case, and for each of its bytes the parameter that it belongs to, if any.
---@alias roost.Masking { text: string, names: table<integer, string> }

---@param masking roost.Masking
---@param first integer
---@param last integer
---@param name string
local function cover(masking, first, last, name)
  for i = first, last do
    masking.names[i] = masking.names[i] or name
  end
end

---@param masking roost.Masking
---@param value string
---@param name string
---@param only_as_word boolean
local function cover_each(masking, value, name, only_as_word)
  local text = masking.text
  local first, last = text:find(value, 1, true)
  while first and last do
    local neighbours = text:sub(first - 1, first - 1) .. text:sub(last + 1, last + 1)
    if not (only_as_word and neighbours:find("%w")) then
      cover(masking, first, last, name)
    end
    first, last = text:find(value, first + 1, true)
  end
end

--- Covers the beginning of a value with which a reason breaks off.
---@param masking roost.Masking
---@param value string
---@param name string
local function cover_stump(masking, value, name)
  local text = masking.text:gsub("%.%.%.$", "")
  for length = math.min(#value, #text), SHORT + 1, -1 do
    if text:sub(-length) == value:sub(1, length) then
      return cover(masking, #text - length + 1, #text, name)
    end
  end
end

---@param reason string
---@param parameters roost.Parameter[]
---@return string
local function masked(reason, parameters)
  local masking, is_cut = { text = reason:lower(), names = {} }, #reason >= CUT_AT
  list.sort(parameters, function(a, b)
    return #b.value - #a.value
  end)
  for _, parameter in ipairs(parameters) do
    local value, name = parameter.value:lower(), parameter.name
    cover_each(masking, value, name, #value <= SHORT)
    for piece in value:gmatch("[^%s,;=:@'\"]+") do -- an agent may quote one item of a list, or one part of a URL
      if #piece > SHORT then
        cover_each(masking, piece, name, true)
        if is_cut then
          cover_stump(masking, piece, name)
        end
      end
    end
    if is_cut then
      cover_stump(masking, value, name)
    end
  end
  local pieces, names = {}, masking.names
  for i = 1, #reason do
    if not names[i] then
      table.insert(pieces, reason:sub(i, i))
    elseif names[i] ~= names[i - 1] then
      table.insert(pieces, "<" .. names[i] .. ">")
    end
  end
  return table.concat(pieces)
end

--- Nothing for a resource that is no longer configured: there is no telling which words were its parameters.
---@param plan roost.pacemaker.Plan
---@param entry roost.Entry
---@param name string  of its history
---@return string?
return function(plan, entry, name)
  local reason = entry.element["exit-reason"] or ""
  local resource = plan.by_id[name:gsub(":%d+$", "") .. ":0"] or plan.by_id[name]
  if reason:find("%S") and resource and not resource.orphan then
    local parameters = list.join(parameters_of(plan.config, resource.definition), secrets_in(plan.config.element))
    local text = masked(reason, parameters)
    return words.printable((text:gsub("%s+", " "):gsub(" $", "")))
  end
end
