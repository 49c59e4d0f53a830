--- What-if events. The profile has the table of them and applies them; this checks them, and puts them in order.
local fault = require("roost.fault")
local list = require("roost.list")
local tree = require("roost.tree")

local events = {}

--- A table with one key that says what happens, as in `{ ban = "db", node = "n1" }`, or the word "then".
---@alias roost.Event table<string, string|number|boolean>|"then"

---@class roost.EventKind
---@field name string
---@field details? table<string, "needed"|"optional">  the keys that it takes besides its name
---@field form? string  how its value is typed; see `events.parse`. Without one, the event is only for Lua
---@field short? string  the letter of its option
---@field help? string
---@field undone_by? string[]  the later kinds that would undo it, if they happened to its subject at the same time

--- An event that has been checked. All its values are text.
---@class roost.CheckedEvent
---@field kind roost.EventKind
---@field subject string  what stands after its name
---@field node? string
---@field resource? string
---@field role? string
---@field score? string
---@field value? string

--- The part `events` of a profile. `apply` gives the cluster after some events, and any warnings.
---@class roost.Events
---@field kinds roost.EventKind[]  events that happen at once are applied in this order
---@field apply fun(cluster: roost.Cluster, events: roost.CheckedEvent[], options): roost.Cluster, roost.EarlyWarning[]
---@field check_heeded? fun(plan: roost.Plan)  raises an error if the finished plan has passed one over

local DETAILS = { "node", "resource", "role", "score", "value" }

--- The event that some text stands for, as a command line or a C host gives it. Three forms are split into details.
--- With any other, such as "NODE", the whole text is the subject.
---@param kind roost.EventKind
---@param text string
---@return roost.Event
function events.parse(kind, text)
  local subject, node, value = text, nil, nil
  if kind.form == "RSC[@NODE]" and text:find("@") then
    subject, node = text:match("^([^@]+)@(.+)$")
  elseif kind.form == "NODE:NAME=VALUE" then
    node, subject, value = text:match("^([^:=]+):([^=]+)=(.*)$")
  elseif kind.form == "NAME=VALUE" then
    subject, value = text:match("^([^=]+)=(.*)$")
  end
  if (subject or "") == "" then
    fault.raise("usage", ('--%s takes %s, not "%s"'):format(kind.name:gsub("_", "-"), kind.form, text))
  end
  if value == "" then
    value = nil
  end
  return { [kind.name] = subject, node = node, value = value }
end

--- The known name that an unknown one is probably a slip for: it is a letter or two off, or has lost its end.
---@param name string
---@param known string[]
---@return string?
function events.meant(name, known)
  local nearest, edits = fault.nearest(name, known)
  if edits <= 1 or (edits == 2 and #name > 5) then
    return nearest
  end
  return list.first(known, function(other)
    return #name > 3 and other:sub(1, #name) == name
  end)
end

---@param value any
---@return string
local function text_of(value)
  if type(value) == "table" then
    return ""
  elseif value == math.huge then
    return "INFINITY"
  elseif value == -math.huge then
    return "-INFINITY"
  end
  return tostring(math.type(value) and math.tointeger(value) or value)
end

--- A name that is close to a known one is taken for a slip.
---@param name string
---@param known string[]
---@param profile roost.Profile
local function refuse(name, known, profile)
  local _, edits = fault.nearest(name, known)
  if edits <= 2 then
    fault.raise("usage", fault.unknown("event", name, known))
  end
  local message = 'the profile %s has no event "%s" (it has %s)'
  fault.raise("usage", message:format(profile.name, name, table.concat(known, ", ")))
end

--- The kind that an event's keys name.
---@param texts table<string, string>
---@param kinds roost.EventKind[]
---@param profile roost.Profile
---@return roost.EventKind
local function kind_of(texts, kinds, profile)
  local keys, known, named = list.sorted_keys(texts), {}, {}
  for i, kind in ipairs(kinds) do
    known[i] = kind.name
  end
  for _, key in ipairs(keys) do
    if not list.find(DETAILS, key) then
      local position = list.find(known, key)
      if not position then
        refuse(key, known, profile)
      end
      table.insert(named, kinds[position])
    end
  end
  if #named ~= 1 or texts[named[1].name] == "" then
    fault.raise("usage", ("an event names one thing that happens, unlike { %s }"):format(table.concat(keys, ", ")))
  end
  return named[1]
end

---@param event any
---@param kinds roost.EventKind[]
---@param profile roost.Profile
---@return roost.CheckedEvent
local function check(event, kinds, profile)
  if type(event) ~= "table" then
    fault.raise("usage", 'an event is "then", or a table such as { node_fail = "n1" }')
  end
  local texts = {}
  for key, value in pairs(event) do
    texts[tostring(key)] = text_of(value)
  end
  local kind = kind_of(texts, kinds, profile)
  local checked = { kind = kind, subject = texts[kind.name] }
  for _, detail in ipairs(DETAILS) do
    local rule = kind.details and kind.details[detail]
    if rule == "needed" and not texts[detail] then
      fault.raise("usage", ("the event %s needs a %s"):format(kind.name, detail))
    elseif not rule and texts[detail] then
      fault.raise("usage", ("the event %s takes no %s"):format(kind.name, detail))
    end
    checked[detail] = texts[detail]
  end
  return checked
end

--- Someone who gives both an event and its opposite probably means one to follow the other.
---@param happening roost.CheckedEvent[]
---@return roost.EarlyWarning[]
local function undone(happening)
  return list.map(happening, function(event)
    local opposite = event.kind.undone_by
      and list.first(happening, function(other)
        return list.find(event.kind.undone_by, other.kind.name) and other.subject:lower() == event.subject:lower()
      end)
    if opposite then
      local message = '%s of %s is undone by %s, which happens at the same time: put "then" between them'
      return {
        message = message:format(event.kind.name, event.subject, opposite.kind.name),
        about = { kind = "undone-event", id = event.subject },
      }
    end
  end)
end

--- The warnings that two clusters both get. An event that happens to both is idle only if it is so on both.
---@param one roost.Warning[]
---@param other roost.Warning[]
---@return roost.Warning[]
function events.common_warnings(one, other)
  local is_in_other = {}
  for _, warning in ipairs(other) do
    is_in_other[warning.message] = true
  end
  return list.filter(one, function(warning)
    return is_in_other[warning.message]
  end)
end

--- The cluster as it is just after `options.events`. At each "then" it first reacts to the events so far.
---@param cluster roost.Cluster
---@param profile roost.Profile
---@param options roost.PlanOptions
---@return roost.Cluster
---@return roost.EarlyWarning[] warnings
function events.apply(cluster, profile, options)
  local part = profile:part("events") ---@type roost.Events
  local quiet = tree.with(options, { profile = profile, events = false, observer = false, journal = false })
  local pending, warnings = {}, {}

  local function apply_pending()
    if pending[1] then
      list.sort(pending, function(a, b)
        return list.find(part.kinds, a.kind) - list.find(part.kinds, b.kind)
      end)
      local edited, more = part.apply(cluster, pending, quiet)
      list.append(warnings, more)
      list.append(warnings, undone(pending))
      cluster, pending = edited, {}
    end
  end

  for _, event in ipairs(options.events) do
    if event == "then" then
      apply_pending()
      cluster = profile:part("next_status")(cluster:plan(quiet):outcome())
    else
      table.insert(pending, check(event, part.kinds, profile))
    end
  end
  apply_pending()
  return cluster, warnings
end

return events
