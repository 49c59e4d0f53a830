--- What one scheduler input says of a cluster, as facts that can be compared with the next input's.
local core = require("roost.core")
local histories = require("roost.pacemaker.status.histories")
local list = require("roost.list")
local schema = require("roost.cib.schema")
local secrets = require("roost.cib.secrets")
local tree = require("roost.tree")
local values = require("roost.cib.values")
local xml = require("roost.cib.xml")

local facts = {}

--- A fact has a phrase for when it appears, changes its value or goes. Where it has no phrase, nothing is told.
---@class roost.Fact
---@field key string
---@field value any
---@field appeared? string
---@field changed? string
---@field gone? string
---@field about? table<string, true>  the ids of the resources that it concerns
---@field lasting? boolean  it is told even of the first input
---@field within? string  the key of the fact that it is part of. It is not told when that one comes or goes

---@param key string
---@param value string
---@param is_hidden boolean  only that it changes is told, and only a digest is kept
---@return roost.Fact
local function setting(key, value, is_hidden)
  local gone = key .. " was removed"
  if is_hidden then
    local digest = core.md5(value)
    return { key = key, value = digest, appeared = key .. " was set", changed = key .. " was changed", gone = gone }
  end
  local phrase = ("%s became %s"):format(key, value)
  return { key = key, value = value, appeared = phrase, changed = phrase, gone = gone }
end

---@param node roost.pacemaker.Node
---@param is_lost boolean?
---@return string
local function state_of(node, is_lost)
  if not node.placement.online then
    return is_lost and "was lost" or "left"
  elseif node.placement.shutting_down then
    return "is shutting down"
  elseif is_lost then
    return "is to be fenced"
  elseif node.status.pending then
    return "is joining"
  end
  return "joined"
end

---@param node roost.pacemaker.Node
---@param attribute string
---@return roost.Fact
local function attribute_fact(node, attribute)
  local key, value = ("%s on %s"):format(attribute, node.name), node.attributes[attribute]
  local failed = attribute:match("^fail%-count%-([^#:]+)")
  if failed then
    local gone = ("the fail count of %s on %s was cleared"):format(failed, node.name)
    return { key = key, value = value, gone = gone, about = { [failed] = true } }
  end
  local fact = setting(key, value, secrets.is_secret(attribute, value))
  local promotable = attribute:match("^master%-([^:]+)")
  if promotable then
    fact.about = { [promotable] = true }
  end
  return fact
end

---@param found roost.Fact[]
---@param node roost.pacemaker.Node
local function add_node(found, node)
  local is_lost = node.placement.unclean and not node.status.unseen
  local key, state = "node " .. node.name, state_of(node, is_lost)
  local phrase = key .. " " .. state
  table.insert(found, {
    key = key,
    value = state,
    appeared = state == "left" and key .. " was added" or phrase,
    changed = phrase,
    gone = key .. " was removed",
    lasting = is_lost,
  })
  for _, attribute in ipairs(list.sorted_keys(node.attributes)) do
    local is_routine = attribute:find("^#") or attribute:find("^last%-failure%-") or attribute == "shutdown"
    if not is_routine then
      local fact = attribute_fact(node, attribute)
      fact.within = key
      table.insert(found, fact)
    end
  end
end

-- stylua: ignore
local RESULTS = {
  "error", "invalid parameter", "unimplemented", "no permission", "not installed", "not configured", "not running",
  "promoted", "failed while promoted", [0] = "running",
}
local TIMED_OUT = 2

--- A probe that finds a resource running is recorded as a failure too, but is none.
---@param entry roost.Entry
---@return boolean
local function has_failed(entry)
  local is_finding = entry.is_probe and (entry.result == 0 or entry.result == 7 or entry.result == 8)
  return entry.is_failure_record and not (is_finding and entry.status == 0)
end

---@param entry roost.Entry
---@param name string  of the resource's history
---@param node roost.pacemaker.Node
---@return roost.Fact
local function failure(entry, name, node)
  local how = RESULTS[entry.result] or ("result %s"):format(entry.result)
  if entry.status == TIMED_OUT then
    how = "timed out"
  end
  local action = entry.is_probe and "probe" or entry.action
  local phrase = ("%s of %s failed on %s (%s)"):format(action, name, node.name, how)
  return {
    key = ("failure %s %s"):format(name, node.name),
    value = ("%s %s"):format(entry.call, entry.time),
    appeared = phrase,
    changed = phrase,
    about = { [name:match("^[^:]*")] = true },
    lasting = true,
  }
end

---@param found roost.Fact[]
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
local function add_failures(found, plan, node)
  local listing = histories.of(plan.config, node.status.state)
  for i, name in ipairs(listing.names) do
    if not listing.quiet[i] then
      for _, entry in ipairs(list.filter(histories.at(plan.config, listing, i).entries, has_failed)) do
        table.insert(found, failure(entry, name, node))
      end
    end
  end
end

--- Only a digest is kept, and only the id is told: a resource's parameters may be passwords.
---@param what string
---@param element roost.Element
---@param own roost.Element  the part of it in which a change counts
---@return roost.Fact
local function definition(what, element, own)
  local key, about = ("%s %s"):format(what, element.id), {}
  tree.walk(element, function(part)
    about[part.id or ""] = true
    for _, attribute in ipairs(schema.RESOURCE_KEYS) do
      about[part[attribute] or ""] = true
    end
  end)
  return {
    key = key,
    value = core.md5(xml.encode(own)),
    about = about,
    appeared = key .. " was added",
    changed = key .. " was changed",
    gone = key .. " was removed",
  }
end

--- A word that Pacemaker does not know among a resource's settings is often a parameter in the wrong place.
---@param set roost.Element
---@param nvpair roost.Element
---@return boolean
local function is_hidden(set, nvpair)
  local name, value = nvpair.name, nvpair.value
  local is_known = set.tag == "cluster_property_set" or schema.meta[name] or schema.attributes[name]
  local is_plain = tonumber(value) or core.parse_boolean(value) ~= nil
  return secrets.is_secret(name, value) or not (is_known or is_plain)
end

---@param found roost.Fact[]
---@param sets roost.Element[]
---@param subject string  a format for the name
---@param owner? roost.Fact
local function add_settings(found, sets, subject, owner)
  for _, set in ipairs(sets) do
    for _, nvpair in ipairs(set) do
      if nvpair.name and nvpair.value and nvpair.name ~= "last-lrm-refresh" then
        local fact = setting(subject:format(nvpair.name), nvpair.value, is_hidden(set, nvpair))
        if owner then
          fact.within, fact.about = owner.key, owner.about
        end
        table.insert(found, fact)
      end
    end
  end
end

local RESOURCES = tree.with(schema.RESOURCES, { template = true })

--- A resource less what has facts of its own: its meta-attributes, and all of its members but their ids.
---@param element roost.Element
---@return roost.Element
local function own_part(element)
  return tree.map(element, function(child)
    if RESOURCES[child.tag] then
      return { tag = child.tag, id = child.id }
    elseif child.tag ~= "meta_attributes" then
      return child
    end
  end)
end

---@param found roost.Fact[]
---@param parent roost.Element
---@param within? string
local function add_resources(found, parent, within)
  for _, element in ipairs(parent) do
    if RESOURCES[element.tag] and element.id then
      local fact = definition("resource", element, own_part(element))
      fact.within = within
      table.insert(found, fact)
      add_settings(found, tree.children(element, "meta_attributes"), "%s of " .. element.id:gsub("%%", "%%%%"), fact)
      add_resources(found, element, fact.key)
    end
  end
end

---@param found roost.Fact[]
---@param plan roost.pacemaker.Plan
local function add_status(found, plan)
  if not plan.status.has_quorum then
    found[#found + 1] = { key = "quorum", appeared = "quorum was lost", gone = "quorum was regained", lasting = true }
  end
  for _, node in ipairs(plan.nodes) do
    add_node(found, node)
    if node.status.state then
      add_failures(found, plan, node)
    end
  end
  for _, ticket in ipairs(tree.find(plan.cluster.root, "status", "tickets") or list.NONE) do
    local state = "revoked"
    if values.is_true(ticket.standby) then
      state = "put in standby"
    elseif values.is_true(ticket.granted) then
      state = "granted"
    end
    local phrase = ("ticket %s was %s"):format(ticket.id, state)
    found[#found + 1] = { key = "ticket " .. tostring(ticket.id), value = state, appeared = phrase, changed = phrase }
  end
end

---@param plan roost.pacemaker.Plan
---@return roost.Fact[]
function facts.of(plan)
  local found, configuration = {}, plan.config.element
  add_status(found, plan)
  add_settings(found, tree.child(configuration, "crm_config") or list.NONE, "option %s")
  add_settings(found, tree.child(configuration, "rsc_defaults") or list.NONE, "the default %s")
  add_settings(found, tree.child(configuration, "op_defaults") or list.NONE, "the operations' default %s")
  add_resources(found, tree.child(configuration, "resources") or list.NONE)
  for _, constraint in ipairs(tree.child(configuration, "constraints") or list.NONE) do
    found[#found + 1] = definition("constraint", constraint, constraint)
  end
  return found
end

return facts
