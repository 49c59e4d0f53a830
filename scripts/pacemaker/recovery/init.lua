--- The part `recovery`: follows a failure on an excerpt of a cluster at rest, with only what that failure can reach.
--- Whatever an excerpt cannot show is left to a plan of the whole. `failed_resources.lua` follows the failure of
--- resources, and `lost_nodes.lua` the loss of nodes.
local excerpt = require("roost.pacemaker.recovery.excerpt")
local list = require("roost.list")
local ties = require("roost.pacemaker.recovery.ties")
local tree = require("roost.tree")

--- What is known of the whole cluster.
---@class roost.RecoverySurvey
---@field rest roost.pacemaker.Result
---@field options roost.PlanOptions
---@field ties roost.Ties
---@field index roost.CibIndex

local NAMES_OF_ATTRIBUTES = { "attribute", "score-attribute", "node-attribute" }

--- Whether resources may be tied in a way that no constraint names: one refers to a part of another, or a rule reads
--- its promotion score or its failures. A name that a pattern completes could be any.
---@param element roost.Element
---@return boolean
local function has_hidden_ties(element)
  for _, key in ipairs(NAMES_OF_ATTRIBUTES) do
    local name = element[key]
    if name and (excerpt.subject_of(name) or name:find("%", 1, true)) then
      return true
    end
  end
  return element["id-ref"] ~= nil or list.any(element, has_hidden_ties)
end

---@param resource roost.pacemaker.Resource
---@return boolean
local function is_or_needs_host(resource)
  return resource.kind == "bundle"
    or resource.container ~= nil
    or resource.definition.is_connection
    or list.any(resource.children, is_or_needs_host)
end

--- Whether the constraints show all that ties the resources together, and the cluster has nothing left to do.
---@param rest roost.pacemaker.Result
---@return boolean
local function can_be_cut(rest)
  local plan = rest.plan
  if plan.hooks or plan.profile ~= require("roost.pacemaker").profile(plan.profile.name) then
    return false -- a user's policy or step may read anything
  elseif rest.has_chores or rest.fenced[1] or rest.unfenced[1] or rest.stalls[1] then
    return false
  end
  local configuration = tree.child(plan.cluster.root, "configuration") --[[@as roost.Element]]
  return not (list.any(plan.resources, is_or_needs_host) or has_hidden_ties(configuration))
end

---@param rest roost.pacemaker.Result
---@param options roost.PlanOptions
---@return roost.RecoverySurvey
local function survey_of(rest, options)
  local plan = rest.plan
  local tied = ties.of(plan, tree.find(plan.cluster.root, "configuration", "constraints") or list.NONE)
  return { rest = rest, options = options, ties = tied, index = excerpt.index(plan, tied.named) }
end

--- Each shortcut is made when it is first taken, and both stand on one survey.
---@param rest roost.pacemaker.Result
---@param options roost.PlanOptions
---@return roost.Shortcuts
return function(rest, options)
  local survey ---@type roost.RecoverySurvey|false|nil
  local function shortcut(name)
    local take
    return function(...)
      if survey == nil then
        survey = can_be_cut(rest) and survey_of(rest, options)
      end
      if survey then
        take = take or require("roost.pacemaker.recovery." .. name)(survey)
        return take(...)
      end
    end
  end
  return { recover = shortcut("failed_resources"), follow_loss = shortcut("lost_nodes") }
end
