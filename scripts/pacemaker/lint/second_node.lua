--- The edits that let a resource run on one more node.
local INFINITY = require("roost.core").INFINITY
local edits = require("roost.pacemaker.lint.edits")
local list = require("roost.list")

--- Whether a constraint is about one resource on one node, so that nothing else is lost with it.
---@param location roost.Location
---@return boolean
local function is_plain(location)
  local element = assert(location.element)
  return element.id ~= nil and element.node ~= nil and element.rsc == location.resource.name
end

---@param survey roost.Survey
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param score roost.Score
---@return roost.Edit
local function new_location(survey, resource, node, score)
  local id = edits.new_id(survey, ("location-%s-%s"):format(resource.name, node.name))
  return { kind = "location", id = id, resource = resource.name, node = node.name, score = score }
end

--- Nothing if a rule, a set or a pattern keeps the resource from the node.
---@param survey roost.Survey
---@param resource roost.pacemaker.Resource
---@param own roost.Range
---@param node roost.pacemaker.Node
---@return roost.Edit[]?
local function opening(survey, resource, own, node)
  local made, is_allowed, dislike = {}, survey.options.symmetric, 0
  for _, location in ipairs(own.locations) do
    local score = location.scores:get(node)
    if score and score >= 0 then
      is_allowed = true
    elseif score and not is_plain(location) then
      return nil
    elseif score then
      table.insert(made, { kind = "remove", id = location.element.id })
      if score > -INFINITY then
        dislike = math.max(dislike, -score)
      end
    end
  end
  if not is_allowed then
    table.insert(made, new_location(survey, resource, node, 0))
  end
  -- It goes on preferring its present node by as much. For a clone, that would only bias the promotion.
  if dislike > 0 and not survey.is_multiple(resource) then
    table.insert(made, new_location(survey, resource, own.nodes:nodes()[1], dislike))
  end
  return made[1] and made
end

--- Takes the first node that the resource's primaries can share. A primary with one node has a finding of its own.
---@param survey roost.Survey
---@param resource roost.pacemaker.Resource
---@param own roost.Range  with one node
---@return roost.pacemaker.Node?
---@return roost.Edit[]?
return function(survey, resource, own)
  for _, node in ipairs(survey.members) do
    local lacks_primary = list.any(own.primaries, function(primary)
      return primary.nodes:count() > 1 and not primary.nodes:has(node)
    end)
    if not (lacks_primary or own.allowed:has(node)) then
      local made = opening(survey, resource, own, node)
      if made then
        return node, made
      end
    end
  end
end
