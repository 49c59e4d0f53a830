--- Finds the services that an expectation names in one cluster.
local expectations = require("roost.analysis.check.expectations")
local fault = require("roost.fault")
local list = require("roost.list")
local survival = require("roost.analysis.check.survival")

local subjects = {}

--- A subject, with the services that it stands for in one cluster.
---@class roost.KnownSubject: roost.Subject
---@field services string[]

--- An expectation of one cluster.
---@class roost.Claiming
---@field expectation roost.Expectation
---@field start roost.Start
---@field subjects roost.KnownSubject[]
---@field services string[]  of all the subjects
---@field discarded roost.Discarded[]  what would be among those, if the scheduler read it

---@param start roost.Start
---@param id string
---@return string[]
local function services_named(start, id)
  local result = start.result
  local plan, found = result.plan, {}
  if not plan:find(id) and plan.tags[id] then
    for _, member in ipairs(plan.tags[id]) do
      list.append(found, services_named(start, member))
    end
    return found
  end
  local primitives = plan:primitives(plan:resource(id))
  local namesakes = list.filter(primitives, function(primitive) -- a member of a cloned group is not the whole clone
    return primitive.name == id
  end)
  return list.map(namesakes[1] and namesakes or primitives, function(primitive)
    return result.fates[primitive].service
  end)
end

---@param service roost.Service
---@return boolean
function subjects.is_promotable(service)
  return list.any(service.fates, function(fate)
    return fate.promoted_max or fate.role == "Promoted" or fate.role == "Unpromoted"
  end)
end

--- Of a promotable bundle, only what is inside can be promoted.
---@param start roost.Start
---@param names string[]
---@return string[]
local function promotable_among(start, names)
  return list.filter(names, function(name)
    return subjects.is_promotable(start.services[name])
  end)
end

---@param start roost.Start
---@param claim roost.Claim
---@param subject roost.Subject
---@return roost.KnownSubject
local function known_subject(start, claim, subject)
  local names = list.distinct(services_named(start, subject.id))
  if not names[1] then
    fault.raise("usage", ('"%s" stands for no service'):format(subject.id))
  end
  local promotable, is_promoted = promotable_among(start, names), subject.promoted
  if claim == "promoted" or (claim == "single" and promotable[1]) then
    is_promoted = true
  end
  if is_promoted and promotable[1] and not start.result.plan.tags[subject.id] then
    names = promotable
  end
  return { id = subject.id, path = subject.path, promoted = is_promoted, services = names }
end

--- Without subjects, `survives` is about every service. A function is left to say for itself what it needs.
---@param expectation roost.Expectation
---@param start roost.Start
---@return roost.Discarded[]
local function discarded_among(expectation, start)
  local tags = start.result.plan.tags
  return list.filter(start.discarded, function(discarded)
    local function includes(id)
      return list.find(discarded.ids, id) ~= nil or list.any(tags[id] or list.NONE, includes)
    end
    return expectation.claim == "survives"
      or list.any(expectation.subjects, function(subject)
        return includes(subject.id)
      end)
  end)
end

--- Finds the names of an expectation in a cluster. One that is not there is an error.
---@param expectation roost.Expectation
---@param start roost.Start
---@return roost.Claiming
function subjects.claiming(expectation, start)
  local claiming = { expectation = expectation, start = start, subjects = {}, services = {} }
  local plan = start.result.plan
  for i, subject in ipairs(expectation.subjects) do
    claiming.subjects[i] = expectations.blaming(expectation, subject.path, plan.cluster, function()
      return known_subject(start, expectation.claim, subject)
    end)
    list.append(claiming.services, claiming.subjects[i].services)
  end
  if not expectation.subjects[1] then
    claiming.services = list.filter(start.names, function(name)
      return survival.is_wanted(start, name)
    end)
  end
  claiming.discarded = discarded_among(expectation, start)
  if expectation.within_ms then
    expectations.blaming(expectation, expectation.path .. ".within", plan.cluster, function()
      return plan.profile:part("actions")
    end)
  end
  return claiming
end

return subjects
