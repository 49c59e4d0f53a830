--- The step that warns of the keys and resources in a description that only another profile knows.
--- Constraints have a step of their own.
local tree = require("roost.tree")

--- Keys that cannot bear on where anything runs.
local HARMLESS = {
  agent = true,
  params = true,
  monitor = true,
  operations = true,
  operation_defaults = true,
  stopped = true,
  probed = true,
  release = true,
  schema = true,
  feature_set = true,
  dc = true,
  now = true,
}

--- Notes where each key stands, and gives those that have a plain value as settings.
---@param places table<string, string[]>  by key
---@param rest table<string, any>
---@param where string
---@return table<string, string>
local function note_keys(places, rest, where)
  local settings = {}
  for key, value in pairs(rest) do
    if not HARMLESS[key] then
      places[key] = places[key] or {}
      table.insert(places[key], where)
      if type(value) ~= "table" then
        settings[key:gsub("_", "-")] = tostring(value)
      end
    end
  end
  return settings
end

--- A key that stands in many places gets one warning.
---@param plan roost.Plan
---@param places table<string, string[]>
local function warn_of_keys(plan, places)
  local keys = {}
  for key in pairs(places) do
    table.insert(keys, key)
  end
  table.sort(keys)
  for _, key in ipairs(keys) do
    local where = places[key][1]
    if places[key][2] then
      where = ("%s and %d more"):format(where, #places[key] - 1)
    end
    plan:warn(('the simple profile ignores the key "%s" (%s)'):format(key, where), { kind = "ignored-key", id = key })
  end
end

---@param plan roost.Plan
return function(plan)
  local description, places, settings = plan.cluster.description, {}, {}
  note_keys(places, description.rest, "the cluster")
  for _, node in ipairs(description.nodes) do
    note_keys(places, node.rest, node.name)
  end

  local function visit(resources, inherited)
    for _, resource in ipairs(resources) do
      if resource.kind then
        settings[resource.id] = tree.with(inherited, note_keys(places, resource.rest, resource.id))
        visit(resource.members, settings[resource.id])
      else
        local message = "the simple profile ignores %s, which is no primitive, group or clone"
        local id = resource.id or resource.path
        plan:warn(message:format(id), { kind = "ignored-resource", id = id, line = tonumber(resource.rest.line) })
      end
    end
  end
  visit(description.resources, note_keys(places, description.defaults and description.defaults.rest or {}, "defaults"))
  warn_of_keys(plan, places)

  -- A policy may have a use for a setting that the profile does not heed.
  for _, resource in pairs(plan.by_id) do
    for name, value in pairs(settings[resource.name]) do
      resource.meta[name] = resource.meta[name] or value
    end
  end
end
