--- An excerpt of a CIB: all its nodes and options, but only some of its top-level resources. The CIB is indexed once,
--- so that an excerpt costs only as much as it holds.
local Draft = require("roost.pacemaker.events.draft")
local histories = require("roost.pacemaker.status.histories")
local list = require("roost.list")
local tree = require("roost.tree")
local without_number = require("roost.resource").without_number

local excerpt = {}

--- The positions of an element's children, under the top-level resource that each is about. Under `COMMON` are those
--- that every excerpt has.
---@alias roost.Shelf table<roost.pacemaker.Resource|string, integer[]>

---@class roost.CibIndex
---@field plan roost.pacemaker.Plan
---@field named table<integer, roost.pacemaker.Resource[]>  by each constraint, under its position
---@field shelves table<roost.Element, roost.Shelf>
---@field listings table<roost.Element, roost.Listing>  of each `lrm_resources`

local COMMON = "common"
local OWN_ATTRIBUTES = { "^master%-(.+)", "^fail%-count%-([^#]+)", "^last%-failure%-([^#]+)" }

--- The resource whose promotion score or failures a node attribute records, by name.
---@param attribute string
---@return string?
function excerpt.subject_of(attribute)
  for _, pattern in ipairs(OWN_ATTRIBUTES) do
    local name = attribute:match(pattern)
    if name then
      return name
    end
  end
end

---@param count integer
---@param owner_at fun(position: integer): roost.pacemaker.Resource?
---@return roost.Shelf
local function shelve(count, owner_at)
  local shelf = {}
  for position = 1, count do
    local owner = owner_at(position) or COMMON
    shelf[owner] = shelf[owner] or {}
    table.insert(shelf[owner], position)
  end
  return shelf
end

---@param index roost.CibIndex
---@param state roost.Element  a `node_state`
---@param owner_of fun(name: string?): roost.pacemaker.Resource?
local function index_state(index, state, owner_of)
  local section = tree.find(state, "lrm", "lrm_resources")
  if section then
    local listing = histories.of(index.plan.config, state)
    index.listings[section] = listing
    index.shelves[section] = shelve(#listing.names, function(position)
      return owner_of(listing.names[position])
    end)
  end
  for _, set in ipairs(tree.child(state, "transient_attributes") or list.NONE) do
    index.shelves[set] = shelve(#set, function(position)
      return owner_of(excerpt.subject_of(set[position].name or ""))
    end)
  end
end

---@param plan roost.pacemaker.Plan
---@param named table<integer, roost.pacemaker.Resource[]>  by each constraint
---@return roost.CibIndex
function excerpt.index(plan, named)
  local root, tops = plan.cluster.root, {}
  for _, primitive in ipairs(plan:primitives()) do
    tops[primitive.name] = tops[primitive.name] or primitive.top
  end
  local function owner_of(name)
    return name and (tops[name] or tops[without_number(name)])
  end

  local index = { plan = plan, named = named, shelves = {}, listings = {} }
  local resources = tree.find(root, "configuration", "resources")
  if resources then
    index.shelves[resources] = shelve(#resources, function(position)
      local resource = plan.by_id[resources[position].id]
      return resource and resource.top
    end)
  end
  local constraints = tree.find(root, "configuration", "constraints")
  if constraints then
    -- A leader may have many followers, so a constraint is looked up under the last that it names.
    index.shelves[constraints] = shelve(#constraints, function(position)
      return named[position][#named[position]]
    end)
  end
  for _, state in ipairs(tree.children(tree.child(root, "status"), "node_state")) do
    index_state(index, state, owner_of)
  end
  return index
end

---@param shelf roost.Shelf
---@param kept roost.pacemaker.Resource[]
---@return integer[]  in the order of the document
local function positions_on(shelf, kept)
  local positions = list.join(shelf[COMMON] or list.NONE, list.NONE)
  for _, top in ipairs(kept) do
    list.append(positions, shelf[top] or list.NONE)
  end
  table.sort(positions)
  return positions
end

---@param listing roost.Listing
---@param positions integer[]
---@return integer[]
local function among_compact(listing, positions)
  local count = #(listing.base or listing).names
  return list.filter(positions, function(position)
    return position <= count
  end)
end

--- Of some constraints, those that name only resources of the excerpt.
---@param index roost.CibIndex
---@param positions integer[]
---@param kept roost.pacemaker.Resource[]
---@return integer[]
local function among_kept(index, positions, kept)
  local is_kept = {}
  for _, top in ipairs(kept) do
    is_kept[top] = true
  end
  local function is_left_out(top)
    return not is_kept[top]
  end
  return list.filter(positions, function(position)
    return not list.any(index.named[position], is_left_out)
  end)
end

local HOLDS_SHELVES =
  { configuration = true, status = true, node_state = true, lrm = true, transient_attributes = true }

---@param index roost.CibIndex
---@param element roost.Element
---@param kept roost.pacemaker.Resource[]
---@return roost.Element
local function cut(index, element, kept)
  local shelf, listing = index.shelves[element], index.listings[element]
  if shelf then
    local part = { tag = element.tag, id = element.id, score = element.score, line = element.line }
    local positions = positions_on(shelf, kept)
    if element.tag == "constraints" then
      positions = among_kept(index, positions, kept)
    end
    local children = listing and listing.elements or element
    for _, position in ipairs(positions) do
      part[#part + 1] = children[position]
    end
    if element.compact then
      part.compact = element.compact:only(among_compact(listing, positions))
    end
    return part
  elseif element.tag == "cib" or HOLDS_SHELVES[element.tag] then
    return tree.map(element, function(child)
      return cut(index, child, kept)
    end)
  end
  return element
end

---@param index roost.CibIndex
---@param kept roost.pacemaker.Resource[]
---@param pinned roost.pacemaker.Resource[]  primitives that are to keep their nodes, unless they are banned there
---@return roost.Cluster
function excerpt.of(index, kept, pinned)
  local plan = index.plan
  local draft = Draft.new(plan.cluster:edited(cut(index, plan.cluster.root, kept)), plan.options)
  local constraints = draft:section("constraints")
  for _, primitive in ipairs(pinned) do
    table.insert(constraints, {
      tag = "rsc_location",
      id = "pin " .. primitive.id, -- no real id has a space
      rsc = primitive.id,
      node = assert(primitive.node).name,
      score = "INFINITY",
    })
  end
  return draft:finish()
end

return excerpt
