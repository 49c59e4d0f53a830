--- The current state of resources as a description has it: on the resource where that says all, else on the node.
local Reader = require("roost.cib.describe.reader")
local check = require("roost.description.check")
local histories = require("roost.cib.describe.histories")
local tree = require("roost.tree")
local values = require("roost.cib.values")
local without_number = require("roost.resource").without_number

local state = {}

--- A node as it is described, and what the status records of it.
---@class roost.cib.Host
---@field node table
---@field online boolean  whether it is a cluster node, and online
---@field histories roost.Element[]

---@param node table
---@return table<string, true>  the resources that have one there
local function fail_counts_of(node)
  local counted = {}
  for name in pairs(node.transient or {}) do
    counted[without_number(name:match("^fail%-count%-([^#]*)") or "")] = true
  end
  return counted
end

---@param reader roost.cib.Reader
---@param resource roost.Element
---@return table  the start of an item of `history`
local function header_of(reader, resource)
  local agent, rest = Reader.agent_name(resource), tree.attributes(resource)
  local known = reader.scope:agent(resource.id) or {}
  local header = { resource = resource.id }
  if agent ~= Reader.agent_name(known) then
    header.agent = agent
  end
  return Reader.finish(header, tree.with(rest, { id = false, class = false, provider = false, type = false }))
end

--- What happens on one node can undo what happened on another, so each resource is as plain as its worst history.
---@param hosts roost.cib.Host[]
---@param outdated table<string, true>
---@return table<string, true> irregular
---@return table<string, true> eventful
local function classify(hosts, outdated)
  local irregular, eventful = {}, {}
  for _, host in ipairs(hosts) do
    local counted, seen = fail_counts_of(host.node), {}
    for _, resource in ipairs(host.histories) do
      local base = without_number(resource.id)
      if outdated[base] or not histories.is_regular(resource) then
        irregular[base] = true
        eventful[base] = true
      elseif not histories.ending(resource) or counted[base] or seen[resource.id] then
        eventful[base] = true
      end
      seen[resource.id] = true
    end
  end
  return irregular, eventful
end

--- A described resource that can take keys for its state.
---@class roost.cib.Owner
---@field owner table
---@field ids string[]  the primitives that it speaks for
---@field clone? table

--- Whether keys for its state would record nothing but its own history, under its plain id.
---@param resource table
---@return boolean
local function is_simple(resource)
  local special = resource.tag or resource.bundle or resource.template or resource.guest or resource.unique
  return not special and not tree.child(resource.xml, "meta_attributes")
end

--- Instances of a cloned group are matched in the order of their histories, so its members go together or not at all.
---@param described table[]
---@param clone table?  the one that they are in
---@param found roost.cib.Owner[]
---@return roost.cib.Owner[]
local function owners_of(described, clone, found)
  for _, resource in ipairs(described) do
    local ids, simple = {}, is_simple(resource)
    local primitives = { resource }
    if resource.group then
      primitives = resource
    end
    for i, primitive in ipairs(primitives) do
      ids[i] = primitive.id or primitive.remote
      simple = simple and is_simple(primitive)
    end
    if simple and ids[1] then
      table.insert(found, { owner = resource, ids = ids, clone = clone })
    end
    if is_simple(resource) and (resource.clone or (resource.group and not clone)) then
      owners_of(resource, resource.clone and resource, found)
    end
  end
  return found
end

--- How the histories of some primitives end on a node, if they all end alike.
---@param endings table<string, string>
---@param ids string[]
---@return string|false|nil  false if they differ
local function common_ending(endings, ids)
  for _, id in ipairs(ids) do
    if endings[id] ~= endings[ids[1]] then
      return false
    end
  end
  return endings[ids[1]]
end

---@param owner table
---@param node table
---@param id string
local function move_promotion(owner, node, id)
  local score = (node.transient or {})["master-" .. id]
  if score ~= nil and pcall(check.score, score, "") then
    owner.promotion = tree.with(owner.promotion or {}, { [node.name] = score })
    node.transient["master-" .. id] = nil
  end
end

--- A list with one more name. A lone name stands for itself.
---@param names string|string[]|nil
---@param name string
---@return string|string[]
local function with_name(names, name)
  if type(names) ~= "table" then
    return names and { names, name } or name
  end
  names[#names + 1] = name
  return names
end

--- Moves the endings of histories to the resources, and takes them out of `endings`.
---@param described table[]
---@param hosts roost.cib.Host[]
---@param endings table<string, string>[]  for each host, by resource
local function move_to_resources(described, hosts, endings)
  for _, found in ipairs(owners_of(described, nil, {})) do
    local owner, alike, probed = found.owner, true, true
    for i, host in ipairs(hosts) do
      probed = probed and (endings[i][found.ids[1]] ~= nil or not host.online)
      alike = alike and common_ending(endings[i], found.ids) ~= false
    end
    local is_promotable = found.clone and values.is_true(tostring(found.clone.promotable))
    for i, host in ipairs(hosts) do
      local ending = endings[i][found.ids[1]]
      if alike and ending then
        if ending == "found" then
          ending = is_promotable and "unpromoted" or "running"
        end
        if ending == "stopped" and probed and host.online then
          owner.probed = true
        else
          owner[ending] = with_name(owner[ending], host.node.name)
        end
        for _, id in ipairs(found.ids) do
          endings[i][id] = nil
        end
        if found.clone and #found.ids == 1 then
          move_promotion(owner, host.node, found.ids[1])
        end
      end
    end
  end
end

--- Writes the histories into the described nodes and resources.
---@param reader roost.cib.Reader
---@param hosts roost.cib.Host[]
---@param described table[]  the resources
function state.describe(reader, hosts, described)
  local irregular, eventful = classify(hosts, reader.outdated)
  local endings, movable = {}, {}
  for i, host in ipairs(hosts) do
    endings[i] = {}
    for _, resource in ipairs(host.histories) do
      local header = header_of(reader, resource)
      if not (eventful[without_number(resource.id)] or header.agent or header.xml) then
        endings[i][resource.id] = histories.ending(resource)
        movable[resource] = true
      end
    end
  end
  move_to_resources(described, hosts, endings)

  for i, host in ipairs(hosts) do
    local list = {}
    for _, resource in ipairs(host.histories) do
      local base = without_number(resource.id)
      if endings[i][resource.id] or not movable[resource] then
        local entries
        if irregular[base] then
          entries = histories.raw_entries(reader, resource)
        elseif eventful[base] then
          entries = histories.entries(reader, resource)
        else
          entries = { histories.ENDINGS[histories.ending(resource)] }
        end
        list[#list + 1] = table.move(entries, 1, #entries, 1, header_of(reader, resource))
      end
    end
    host.node.history = list[1] and list
    if host.node.transient and not next(host.node.transient) then
      host.node.transient = nil
    end
  end
end

return state
