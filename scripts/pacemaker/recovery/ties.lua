--- What constraints tie the top-level resources to. It goes by the names that a constraint writes, whether or not the
--- release heeds it, so it may find too many ties but never too few.
local list = require("roost.list")
local names = require("roost.pacemaker.constraints.names")
local tree = require("roost.tree")

local ties = {}

---@alias roost.Neighbours table<roost.pacemaker.Resource, roost.pacemaker.Resource[]>

---@class roost.Ties
---@field followers roost.Neighbours  those that may have to stop when a resource does
---@field leaders roost.Neighbours  the reverse
---@field colocated roost.Neighbours  in either direction
---@field named table<integer, roost.pacemaker.Resource[]>  by each constraint, under its position

local SUBJECTS = { "with-rsc", "rsc", "first", "then" } -- a leader comes before its follower
local IS_BEGINNING = { start = true, promote = true }

--- The names in a constraint, with those that its tags and templates stand for.
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@return string[]
local function names_in(plan, constraint)
  local written = list.map(SUBJECTS, function(attribute)
    return constraint[attribute]
  end)
  for _, set in ipairs(tree.children(constraint, "resource_set")) do
    for _, member in ipairs(set) do
      list.append(written, { member.id })
    end
  end
  local is_expanded = {}
  for _, name in ipairs(written) do -- it grows meanwhile
    if not is_expanded[name] then
      is_expanded[name] = true
      list.append(written, plan.config.tags[name] or list.NONE)
    end
  end
  return written
end

--- Whether the second of a constraint's two resources depends on the first, and nothing passes the other way.
---@param constraint roost.Element
---@return boolean
local function is_one_way(constraint)
  if tree.child(constraint, "resource_set") then
    return false
  elseif constraint.tag ~= "rsc_order" then
    return constraint.tag == "rsc_colocation"
  elseif (constraint.kind or ""):lower() == "serialize" or (constraint.score or ""):find("-", 1, true) then
    return false
  end
  return IS_BEGINNING[constraint["first-action"] or "start"] and IS_BEGINNING[constraint["then-action"] or "start"]
end

---@param neighbours roost.Neighbours
---@param from roost.pacemaker.Resource
---@param to roost.pacemaker.Resource
local function link(neighbours, from, to)
  neighbours[from] = neighbours[from] or {}
  table.insert(neighbours[from], to)
end

---@param plan roost.pacemaker.Plan
---@param constraints roost.Element
---@return roost.Ties
function ties.of(plan, constraints)
  local found = { followers = {}, leaders = {}, colocated = {}, named = {} }
  for position, constraint in ipairs(constraints) do
    local written = names_in(plan, constraint)
    local tops = list.map(written, function(name)
      -- The id of a cloned primitive counts once a history has it, which may be only after the failure.
      local resource = names.find(plan, constraint, name) or plan:find(name)
      return resource and resource.top
    end)
    found.named[position] = tops
    for i = 2, #tops do
      local leader, follower = tops[i - 1], tops[i]
      link(found.followers, leader, follower)
      link(found.leaders, follower, leader)
      if written[3] or not is_one_way(constraint) then
        link(found.followers, follower, leader)
        link(found.leaders, leader, follower)
      end
      if constraint.tag == "rsc_colocation" then
        link(found.colocated, leader, follower)
        link(found.colocated, follower, leader)
      end
    end
  end
  return found
end

--- Some resources, and all that can be reached from them.
---@param neighbours roost.Neighbours
---@param origins roost.pacemaker.Resource[]
---@return roost.pacemaker.Resource[]
---@return table<roost.pacemaker.Resource, true>  the same as a set
function ties.closure(neighbours, origins)
  local reached, is_reached = {}, {}
  local function reach(resources)
    for _, resource in ipairs(resources) do
      if not is_reached[resource] then
        is_reached[resource] = true
        table.insert(reached, resource)
      end
    end
  end
  reach(origins)
  for _, resource in ipairs(reached) do -- it grows meanwhile
    reach(neighbours[resource] or list.NONE)
  end
  return reached, is_reached
end

--- Divides some resources into those that are tied to each other, whichever way, by no resource outside them.
--- Each part keeps the order.
---@param tied roost.Ties
---@param tops roost.pacemaker.Resource[]
---@return roost.pacemaker.Resource[][]
function ties.components(tied, tops)
  local neighbours, components, component_with = {}, {}, {}
  local function is_among(top)
    return neighbours[top]
  end
  for _, top in ipairs(tops) do
    neighbours[top] = list.NONE
  end
  for _, top in ipairs(tops) do
    neighbours[top] = list.filter(list.join(tied.leaders[top] or list.NONE, tied.followers[top] or list.NONE), is_among)
  end
  for _, top in ipairs(tops) do
    if not component_with[top] then
      table.insert(components, {})
      for _, member in ipairs((ties.closure(neighbours, { top }))) do
        component_with[member] = components[#components]
      end
    end
    table.insert(component_with[top], top)
  end
  return components
end

return ties
