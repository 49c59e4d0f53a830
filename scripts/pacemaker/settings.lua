--- Name/value sets: cluster options, node attributes, meta-attributes, parameters and utilization.
local list = require("roost.list")
local references = require("roost.pacemaker.references")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local settings = {}

local NO_VIEW = {}

--- What a set or an nvpair stands for, unless that cannot be seen from here.
---@param config roost.Config
---@param element roost.Element
---@param copy roost.Element?
---@return roost.Element?
local function resolve(config, element, copy)
  local target = references.resolve(config, element)
  if not target or target == element then
    return target
  elseif config.switches.references_stay_in_copy and references.is_outside(copy, target) then
    return nil
  end
  return target
end

--- The sets under an element in their order of precedence: the highest score first, and of equals the last.
---@param config roost.Config
---@param element roost.Element?
---@param tag string
---@param copy roost.Element?
---@param direction integer  -1 for the lowest score first
---@return roost.Element[]
local function ordered_sets(config, element, tag, copy, direction)
  local written = tree.children(element, tag)
  if #written == 0 or (#written == 1 and not written[1]["id-ref"]) then
    return written
  end
  local sets = {}
  if config.switches.set_references_resume then
    for _, set in ipairs(written) do
      local target = resolve(config, set, copy)
      if target then
        sets[#sets + 1] = target
      end
    end
  else
    sets = references.follow_children(config, element --[[@as roost.Element]], tag)
  end
  local function rank(set)
    if tag == "cluster_property_set" and set.id == "cib-bootstrap-options" then
      return 1 << 31
    end
    return config:score(set.score)
  end
  return list.sort(list.reversed(sets), function(a, b)
    return direction * (rank(b) - rank(a))
  end)
end

---@param config roost.Config
---@param set roost.Element
---@param view roost.View
---@return boolean
local function applies(config, set, view)
  local rule = tree.child(set, "rule")
  if not rule then
    return true
  end
  local copy = view.copy
  if references.is_outside(copy, set) then
    copy = nil
  end
  return require("roost.pacemaker.rules").compile(config, rule, copy)(view)
end

--- The name and the value of an nvpair that refers to another.
---@param config roost.Config
---@param nvpair roost.Element
---@param set roost.Element
---@param copy roost.Element?
---@return string?, string?
local function referred(config, nvpair, set, copy)
  -- The upgrade to the modern schema has written out each reference that has a name of its own.
  if (nvpair.name and config.switches.modern_schema) or references.is_outside(copy, set) then
    copy = nil
  end
  local target = resolve(config, nvpair, copy) or list.NONE
  return nvpair.name or target.name, target.value
end

---@param config roost.Config
---@param into table<string, string>
---@param sets roost.Element[]
---@param view roost.View
---@param overwrite boolean
---@param origins? roost.Origins
---@param element? roost.Element  that the sets are under, for the origins
local function store(config, into, sets, view, overwrite, origins, element)
  for i = 1, #sets do
    local set = sets[i]
    if applies(config, set, view) then
      for j = 1, #set do
        local nvpair = set[j]
        local name, value = nvpair.name, nvpair.value
        if nvpair["id-ref"] and nvpair.tag == "nvpair" then
          name, value = referred(config, nvpair, set, view.copy)
        end
        if name and value then
          if #value == 8 and value:lower() == "#default" then -- the length saves most calls
            into[name] = nil
            if origins then
              origins.given[name] = nil
            end
          elseif overwrite or not into[name] then
            into[name] = value
            if origins then
              origins.given[name] = { element = element, set = set }
            end
          end
        end
      end
    elseif origins then
      origins:pass_over(set, into)
    end
  end
end

--- Adds the names that `into` still lacks, from the sets with a tag under an element.
---@param config roost.Config
---@param into table<string, string>
---@param element roost.Element?
---@param tag string
---@param view? roost.View
---@param origins? roost.Origins  those of `into`
---@return table<string, string> into
function settings.fill(config, into, element, tag, view, origins)
  if element and element[1] then
    view = view or NO_VIEW
    store(config, into, ordered_sets(config, element, tag, view.copy, 1), view, false, origins, element)
  end
  return into
end

--- The same, but the sets replace what is there.
---@param config roost.Config
---@param into table<string, string>
---@param element roost.Element?
---@param tag string
---@param view? roost.View
function settings.override(config, into, element, tag, view)
  view = view or NO_VIEW
  if config.switches.first_nvpair_overrides then
    for name, value in pairs(settings.fill(config, {}, element, tag, view)) do
      into[name] = value
    end
  else
    local direction = config.switches.highest_set_overrides and -1 or 1
    store(config, into, ordered_sets(config, element, tag, view.copy, direction), view, true)
  end
end

--- The `utilization` of a node or a resource. Its names become dimensions of capacity.
---@param config roost.Config
---@param element roost.Element?
---@param copy? roost.Element
---@return roost.Amounts
function settings.amounts(config, element, copy)
  if not tree.child(element, "utilization") then
    return list.NONE
  end
  local amounts = {}
  local view = copy and { copy = copy }
  for name, text in pairs(settings.fill(config, {}, element, "utilization", view)) do
    amounts[name] = values.integer(text) or 0
    config.dimensions[name] = true
  end
  return amounts
end

--- A set for an element that no document spells out.
---@param tag string
---@param written table<string, string?>
---@return roost.Element
function settings.set(tag, written)
  local set = { tag = tag }
  for name, value in pairs(written) do
    set[#set + 1] = { tag = "nvpair", name = name, value = value }
  end
  return set
end

return settings
