--- Refuses a name or a value of an event that Pacemaker would store and never use, since the answer would pass for the
--- event's outcome. A name that is like no known one may be meant for a policy, and so gets only a warning.
local core = require("roost.core")
local fault = require("roost.fault")
local list = require("roost.list")
local meant = require("roost.events").meant
local options = require("roost.cib.options")
local schema = require("roost.cib.schema")
local tree = require("roost.tree")
local values = require("roost.cib.values")
local vocabulary = require("roost.pacemaker.lint.vocabulary")

local slips = {}

local KINDS = vocabulary.TYPES
local HEALTH = {
  wanted = "red, yellow, green or a score",
  accepts = function(text)
    return list.find({ "red", "yellow", "green" }, text:lower()) or core.parse_score(text)
  end,
}
local NUMBER = {
  wanted = "a number, as the rules read it",
  accepts = function(text)
    return values.number(text) or core.parse_score(text)
  end,
}

--- The node attributes that Pacemaker reads by itself.
---@type table<string, roost.ValueKind>
local BUILT_IN = {
  maintenance = KINDS.boolean,
  ["resource-discovery-enabled"] = KINDS.boolean,
  shutdown = KINDS.count,
  ["site-name"] = KINDS.text,
  standby = KINDS.boolean,
  terminate = {
    wanted = "true, false or a time",
    accepts = function(text)
      return KINDS.boolean.accepts(text) or values.integer(text)
    end,
  },
}

---@param name string
---@param value string?
---@param kind roost.ValueKind?
local function check_value(name, value, kind)
  if value and kind and not (value:lower():find("^#?default$") or kind.accepts(value)) then
    fault.raise("usage", ('%s is %s, not "%s"'):format(name, kind.wanted, value))
  end
end

--- For a name that is none of the known ones.
---@param draft roost.Draft
---@param what "attribute"|"capacity"|"meta-attribute"|"ticket"
---@param name string
---@param known string[]
---@param warning string  with a place for the name
local function unknown(draft, what, name, known, warning)
  local nearest = meant(name, known)
  local may_be_for_a_policy = what ~= "ticket" and draft.options.policies and draft.options.policies[1]
  if nearest and not may_be_for_a_policy then
    fault.raise("usage", fault.unknown(what, name, { nearest }))
  end
  local hint = nearest and (' (did you mean "%s"?)'):format(nearest) or ""
  draft:warn(warning:format(name) .. hint, { kind = "unused-" .. what, id = name })
end

---@param test roost.Element  an `expression`
---@return boolean
local function compares_numbers(test)
  if test.type then
    return test.type == "integer" or test.type == "number"
  end
  return (test.operation or ""):find("^[lg]te?$") ~= nil and tonumber(test.value or "") ~= nil
end

--- A reader that takes any text does not hide one that needs a number.
---@param read table<string, roost.ValueKind>
---@param name string?
---@param kind roost.ValueKind
local function add_read(read, name, kind)
  if name and (kind ~= KINDS.text or not read[name]) then
    read[name] = kind
  end
end

---@param section roost.Element
---@return table<string, roost.ValueKind>
local function read_in(section)
  local read = {}
  tree.walk(section, function(element)
    if element.tag == "expression" then
      add_read(read, element.attribute, compares_numbers(element) and NUMBER or KINDS.text)
    end
    add_read(read, element["score-attribute"], KINDS.score)
    add_read(read, element["node-attribute"], KINDS.text)
    add_read(read, element["target-attribute"], KINDS.text)
  end)
  return read
end

---@type table<roost.Element, table<string, roost.ValueKind>>
local read_by_section = setmetatable({}, { __mode = "k" })

--- The node attributes that the configuration reads, with what each must be. A scenario may set an attribute on every
--- node, so only the sections that the draft can still change are walked again.
---@param draft roost.Draft
---@return table<string, roost.ValueKind>
local function attributes_read(draft)
  local read = tree.with(BUILT_IN)
  for _, section in ipairs(assert(tree.child(draft.root, "configuration"))) do
    local found = read_by_section[section] or read_in(section)
    if not draft.opened[section] then
      read_by_section[section] = found
    end
    for name, kind in pairs(found) do
      add_read(read, name, kind)
    end
  end
  return read
end

--- Whether a name fits one that is made from the parts of an `rsc-pattern`, such as `ping-%1`.
---@param name string
---@param read table<string, roost.ValueKind>
---@return boolean
local function fits_a_pattern(name, read)
  return list.any(list.sorted_keys(read), function(template)
    local prefix = template:match("^(.-)%%%d")
    return prefix ~= nil and name:sub(1, #prefix) == prefix
  end)
end

--- Whether a resource is a promotable clone, or inside one.
---@param resource roost.pacemaker.Resource
---@return boolean
function slips.is_promotable(resource)
  if resource.parent and not resource.definition.promotable then
    return slips.is_promotable(resource.parent)
  end
  return resource.definition.promotable == true
end

--- The attributes that nodes have, and those in which agents would leave promotion scores.
---@param plan roost.pacemaker.Plan
---@return table<string, roost.ValueKind>
local function attributes_held(plan)
  local held = {}
  for _, node in ipairs(plan.nodes) do
    for name in pairs(node.attributes) do
      held[name] = KINDS.text
    end
  end
  for _, primitive in ipairs(list.filter(plan:primitives(), slips.is_promotable)) do
    held["master-" .. primitive.name] = KINDS.score
    held["master-" .. primitive.id] = KINDS.score
  end
  return held
end

---@type table<roost.pacemaker.Plan, table<string, roost.ValueKind>>
local held_by_plan = setmetatable({}, { __mode = "k" })

---@param draft roost.Draft
---@param name string
---@param value string?
function slips.attribute(draft, name, value)
  if BUILT_IN[name] then
    return check_value(name, value, BUILT_IN[name])
  elseif name:find("^#health") then
    return check_value(name, value, HEALTH)
  end
  local plan = draft:survey()
  local counted = name:match("^fail%-count%-([^#]+)") or name:match("^last%-failure%-([^#]+)")
  if counted then
    plan:resource(counted)
    return check_value(name, value, KINDS.score)
  end

  held_by_plan[plan] = held_by_plan[plan] or attributes_held(plan)
  local read = attributes_read(draft)
  local known = tree.with(held_by_plan[plan], read)
  if known[name] or fits_a_pattern(name, read) then
    return check_value(name, value, known[name])
  end
  local names = list.sorted_keys(known)
  if name:find("^master%-") and not plan.by_id[name:sub(#"master-" + 1)] then
    fault.raise("usage", fault.unknown("attribute", name, names))
  end
  unknown(draft, "attribute", name, names, 'no node has the attribute "%s", and the configuration does not read it')
end

--- The names in all sets with a tag.
---@param draft roost.Draft
---@param tag string
---@return string[]
local function names_in(draft, tag)
  local names = {}
  tree.walk(assert(tree.child(draft.root, "configuration")), function(set)
    if set.tag == tag then
      for _, pair in ipairs(set) do
        names[pair.name or ""] = true
      end
    end
  end)
  return list.sorted_keys(names)
end

---@param draft roost.Draft
---@param name string
---@param value string?
function slips.capacity(draft, name, value)
  if value and not value:find("^[+-]?%d+$") then
    fault.raise("usage", ('a capacity is an integer, not "%s"'):format(value))
  end
  local known = names_in(draft, "utilization")
  if not list.find(known, name) then
    unknown(draft, "capacity", name, known, 'no resource needs the capacity "%s"')
  end
end

---@param draft roost.Draft
---@param name string
---@param value string?
function slips.meta(draft, name, value)
  if schema.meta[name] then
    return check_value(name, value, vocabulary.meta_attributes.kinds[name])
  end
  local known = list.join(vocabulary.meta_attributes.names, names_in(draft, "meta_attributes"))
  if not list.find(known, name) then
    unknown(draft, "meta-attribute", name, known, 'Pacemaker does not read the meta-attribute "%s"')
  end
end

local LIKELY_SLIP = 3

--- These have no say in placement either, but the outages are worked out from them.
local TIMING = {
  ["batch-limit"] = true,
  ["concurrent-fencing"] = true,
  ["fencing-timeout"] = true,
  ["migration-limit"] = true,
  ["node-action-limit"] = true,
  ["stonith-timeout"] = true,
}

--- Refuses a name of an option that would change nothing: a new one too early, or an old one beside the new.
---@param draft roost.Draft
---@param name string
local function check_generation(draft, name)
  local plan, old_name = draft:survey(), options[name].replaces
  if old_name and not plan.switches.fencing_names then
    fault.raise("usage", ("this cluster's Pacemaker knows the option %s only as %s"):format(name, old_name))
  elseif plan.config.options.new_names[name] then
    local new_name = plan.config.options.new_names[name]
    fault.raise("usage", ("this cluster sets %s, which overrides %s: set that"):format(new_name, name))
  end
end

--- Any name can be a cluster option, so only one that is nearly that of a known option is refused.
---@param draft roost.Draft
---@param name string
---@param value string?
function slips.option(draft, name, value)
  local known = vocabulary.cluster_property_set
  if schema.meta[name] then
    fault.raise("usage", ("%s is a meta-attribute of resources, and no cluster option"):format(name))
  elseif not options[name] and select(2, fault.nearest(name, known.names)) <= LIKELY_SLIP then
    fault.raise("usage", fault.unknown("cluster option", name, known.names))
  elseif not TIMING[name] and (not options[name] or options[name].is_inert) then
    local warning = ('the cluster option "%s" has no bearing on what runs where'):format(name)
    draft:warn(warning, { kind = "unused-option", id = name })
  end
  check_value(name, value, known.kinds[name])
  if value and options[name] and (options[name].replaces or name:find("^stonith%-") or name:find("^stop%-orphan")) then
    check_generation(draft, name)
  end
  if name == "no-quorum-policy" and (value or ""):lower() == "fence" then
    local plan = draft:survey()
    if not plan.switches.fence_quorum_policy then
      fault.raise("usage", ('%s knows the no-quorum-policy "fence" only as "suicide"'):format(plan.profile.title))
    end
  end
end

---@param draft roost.Draft
---@param name string
function slips.ticket(draft, name)
  local known = {}
  for _, state in ipairs(tree.find(draft.root, "status", "tickets") or list.NONE) do
    known[#known + 1] = state.id
  end
  for _, constraint in ipairs(tree.find(draft.root, "configuration", "constraints") or list.NONE) do
    known[#known + 1] = constraint.ticket
  end
  if not list.find(known, name) then
    -- crm_simulate takes any name.
    unknown(draft, "ticket", name, draft.cluster.is_literal and {} or known, 'nothing depends on the ticket "%s"')
  end
end

--- Whether two names could be of one series, as n9 and n10 are, or web-a and web-b.
---@param one string
---@param other string
---@return boolean
local function are_of_a_series(one, other)
  return one:gsub("%d+", "0") == other:gsub("%d+", "0") or one:sub(1, -2) == other:sub(1, -2)
end

--- For a node that joins under a name that the cluster does not know.
---@param draft roost.Draft
---@param name string
function slips.new_node(draft, name)
  local known = list.map(draft:survey().nodes, function(node)
    return node.name
  end)
  local nearest = meant(name, known)
  local continues_a_series = list.any(known, function(other)
    return are_of_a_series(name, other)
  end)
  if nearest and not continues_a_series then
    fault.raise("usage", fault.unknown("node", name, { nearest }))
  end
end

return slips
