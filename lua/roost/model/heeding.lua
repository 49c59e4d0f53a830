--- Refuses an event that a profile has no rule for, since the answer would pass for the event's outcome.
local core = require("roost.core")
local fault = require("roost.fault")
local list = require("roost.list")

local heeding = {}

--- The kind of constraint that an event adds.
---@param event table
---@return string?
local function kind_added_by(event)
  local name = event.kind.name
  if name == "ban" or (name == "move" and not event.node) then
    return "ban"
  elseif name == "move" or name == "prefer" then
    return "location"
  end
end

---@param profile roost.Profile
---@param name string  of the event
---@param why string
local function refuse(profile, name, why)
  fault.raise("usage", ('the profile %s does not heed the event "%s": %s'):format(profile.name, name, why))
end

---@param primitive roost.Resource
---@return boolean
local function is_in_maintenance(primitive)
  return core.parse_boolean(primitive.meta.maintenance or "")
    or list.any(primitive.active, function(node)
      return node.state == "maintenance"
    end)
end

---@param node roost.Node
---@return boolean
local function is_up(node)
  return node.state ~= "lost" and node.state ~= "offline"
end

--- For each event that only sets something, what shows that a profile has passed it over.
---@type table<string, fun(primitive: roost.Resource): string?>
local BREACHES = {}

function BREACHES.disable(primitive)
  local node, role = primitive.node, primitive.meta["target-role"] or ""
  if role:lower() == "stopped" and node and node.state == "online" and not primitive.unmanaged then
    return ("it puts %s on %s"):format(primitive.id, node.name)
  end
end

function BREACHES.maintenance(primitive)
  local node = primitive.node
  if not is_in_maintenance(primitive) then
    return nil
  elseif node and not list.find(primitive.active, node) then
    return ("it puts %s on %s"):format(primitive.id, node.name)
  elseif not node and list.any(primitive.active, is_up) then
    return "it stops " .. primitive.id
  end
end

---@param profile roost.Profile
---@param event roost.CheckedEvent
function heeding.check_event(profile, event)
  local kind = kind_added_by(event)
  if kind and not profile.constraints[kind] then
    refuse(profile, event.kind.name, ('it has no kind of constraint "%s"'):format(kind))
  end
end

--- Whether a word stands anywhere in some constraints, whatever their kinds.
---@param value any
---@param word string
---@return boolean
local function mentions(value, word)
  if type(value) == "table" then
    for _, part in pairs(value) do
      if mentions(part, word) then
        return true
      end
    end
    return false
  end
  return type(value) == "string" and (" " .. value:gsub("[()]", " ") .. " "):find(" " .. word .. " ", 1, true) ~= nil
end

--- Refuses a slip in the name or the value of a node attribute. A policy may read any name, so with one it only warns.
---@param description roost.Description
---@param event roost.CheckedEvent
---@param options roost.PlanOptions
---@param warnings table[]
function heeding.check_attribute(description, event, options, warnings)
  local name, known = event.subject, { "standby", "maintenance" }
  if list.find(known, name) and event.value and core.parse_boolean(event.value) == nil then
    fault.raise("usage", ('%s is true or false, not "%s"'):format(name, event.value))
  end
  for _, node in ipairs(description.nodes) do
    list.append(known, list.join(list.sorted_keys(node.attributes or list.NONE), list.sorted_keys(node.labels)))
  end
  if list.find(known, name) or mentions(description.constraints, name) then
    return
  end
  local meant = require("roost.events").meant(name, list.distinct(known))
  if meant and not (options.policies and options.policies[1]) then
    fault.raise("usage", fault.unknown("attribute", name, { meant }))
  end
  table.insert(warnings, { message = ('no node has the attribute "%s", and no constraint names it'):format(name) })
end

---@param plan roost.Plan
function heeding.check_plan(plan)
  if not plan.model then
    return
  end
  local given = {}
  for _, event in ipairs(plan.options.events) do
    for name in pairs(BREACHES) do
      given[name] = given[name] or event[name]
    end
  end
  for _, name in ipairs(list.sorted_keys(given)) do
    for _, primitive in ipairs(plan:primitives()) do
      local breach = BREACHES[name](primitive)
      if breach then
        refuse(plan.profile, name, breach)
      end
    end
  end
end

return heeding
