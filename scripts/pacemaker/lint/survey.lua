--- What the checks look at: a plan, and the configuration as it is written, indexed once.
local agents = require("roost.pacemaker.agents")
local list = require("roost.list")
local ordering = require("roost.pacemaker.constraints.ordering")
local references = require("roost.pacemaker.references")
local schemas = require("roost.pacemaker.schemas")
local tree = require("roost.tree")

---@class roost.Survey
---@field plan roost.pacemaker.Plan
---@field options roost.Options
---@field configuration roost.Element  as written, before any upgrade of its schema
---@field parents table<roost.Element, roost.Element>
---@field primitives roost.pacemaker.Resource[]  each configured one once; in a clone, that of the first instance
---@field members roost.pacemaker.Node[]  the cluster nodes
---@field private tagged table<string, roost.Element[]>
---@field private memo table<function, any>
local Survey = {}
Survey.__index = Survey

---@param plan roost.pacemaker.Plan
---@return roost.pacemaker.Resource[]
local function configured_primitives(plan)
  local primitives, seen = {}, {}
  for _, primitive in ipairs(plan:primitives()) do
    if not (seen[primitive.definition] or primitive.orphan) then
      table.insert(primitives, primitive)
    end
    seen[primitive.definition] = true
  end
  return primitives
end

---@param plan roost.pacemaker.Plan
---@return roost.Survey
function Survey.new(plan)
  local configuration = tree.child(plan.cluster.root, "configuration") --[[@as roost.Element]]
  local tagged, parents = {}, {}
  tree.walk(configuration, function(element)
    tagged[element.tag] = tagged[element.tag] or {}
    table.insert(tagged[element.tag], element)
    for _, child in ipairs(element) do
      parents[child] = element
    end
  end)
  return setmetatable({
    plan = plan,
    options = plan.config.options,
    configuration = configuration,
    parents = parents,
    tagged = tagged,
    memo = {},
    primitives = configured_primitives(plan),
    members = list.filter(plan.nodes, function(node)
      return not (node.definition.remote or node.definition.ping)
    end),
  }, Survey)
end

--- The elements with a tag, in document order.
---@param tag string
---@return roost.Element[]
function Survey:all(tag)
  return self.tagged[tag] or list.NONE
end

--- Calls `work` on the survey the first time, and gives the same result from then on.
---@generic T
---@param work fun(survey: roost.Survey): T
---@return T
function Survey:once(work)
  self.memo[work] = self.memo[work] or work(self)
  return self.memo[work]
end

--- The nearest ancestor with a tag.
---@param element roost.Element
---@param tag string
---@return roost.Element?
function Survey:enclosing(element, tag)
  local parent = self.parents[element]
  while parent and parent.tag ~= tag do
    parent = self.parents[parent]
  end
  return parent
end

--- The elements with a tag in a rule or a constraint, at any depth and through any `id-ref`.
---@param element roost.Element
---@param tag string
---@return roost.Element[]
function Survey:within(element, tag)
  return references.within(self.plan.config, element, tag)
end

--- What a finding on a cluster option points to: the line of its nvpair, or of `crm_config` if it is not set.
---@param name string
---@return { id: string, line: integer? }
function Survey:option(name)
  name = self.plan.config.options.new_names[name] or name
  local section = tree.child(self.configuration, "crm_config")
  for _, set in ipairs(section or list.NONE) do
    for _, nvpair in ipairs(set) do
      if nvpair.name == name then
        return { id = name, line = nvpair.line }
      end
    end
  end
  return { id = name, line = section and section.line }
end

---@param resource roost.pacemaker.Resource
---@return boolean
function Survey.is_disabled(resource)
  return (resource.meta["target-role"] or ""):lower() == "stopped"
end

--- Whether it has instances: a clone, a bundle, or anything in one.
---@param resource roost.pacemaker.Resource
---@return boolean
function Survey.is_multiple(resource)
  return resource.definition.bundled or resource.top.kind == "clone" or resource.kind == "bundle"
end

--- What a resource is placed as: a member of a group goes where the group does.
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Resource
function Survey.placed_as(resource)
  if resource.parent and resource.parent.definition.collocated then
    return resource.parent
  end
  return resource
end

---@param resource roost.pacemaker.Resource
---@return boolean?
function Survey.is_promotable(resource)
  return (resource.inner or resource.top).definition.promotable
end

--- What the schema refuses.
---@param survey roost.Survey
---@return roost.cib.Flaw[]
function Survey.flaws(survey)
  return schemas.refused_content(survey.plan)
end

--- The kinds of the plan's warnings for what it could not read.
Survey.IGNORED = { "ignored-resource", "ignored-constraint" }

---@param survey roost.Survey
---@return roost.Warning[]
function Survey.ignored(survey)
  return list.filter(survey.plan.warnings, function(warning)
    return list.find(Survey.IGNORED, warning.about.kind)
  end)
end

--- For each attribute that says whether a node reaches the network, its highest value, or 0 if no agent here sets it.
---@param survey roost.Survey
---@return table<string, roost.Score>
function Survey.connectivity(survey)
  local highest = { [agents.PING_ATTRIBUTE] = 0 }
  for _, primitive in ipairs(survey.primitives) do
    local attribute = agents.attribute(survey.plan, primitive)
    if attribute and attribute.is_connectivity then
      highest[attribute.name] = survey.plan.config:score(attribute.running)
    end
  end
  return highest
end

--- The locations that come from a rule. Where a rule is for several resources, only that of the first.
---@param survey roost.Survey
---@return roost.Location[]
function Survey.rules(survey)
  local locations, seen = {}, {}
  for _, location in ipairs(survey.plan.constraints.locations) do
    if location.rule and not seen[location.rule] then
      seen[location.rule] = true
      table.insert(locations, location)
    end
  end
  return locations
end

--- The mandatory orderings between two named resources, in their forward direction.
---@param survey roost.Survey
---@return roost.Edge[]
function Survey.orderings(survey)
  return list.filter(ordering.edges(survey.plan), function(edge)
    return not (edge.inverse or edge.inputs) and ordering.is_mandatory(edge)
  end)
end

return Survey
