--- What the checks look at: a plan, and the configuration as it is written, indexed once.
local list = require("roost.list")
local operations = require("roost.pacemaker.operations")
local references = require("roost.pacemaker.references")
local tree = require("roost.tree")

---@class roost.Survey
---@field plan roost.pacemaker.Plan
---@field options roost.Options
---@field configuration roost.Element  as written, before any upgrade of its schema
---@field parents table<roost.Element, roost.Element>
---@field primitives roost.pacemaker.Resource[]  one for each that is configured: of a clone, its first instance's
---@field members roost.pacemaker.Node[]  the cluster nodes
---@field private tagged table<string, roost.Element[]>
---@field private memo table<function, any>
local Survey = {}
Survey.__index = Survey

---@param plan roost.pacemaker.Plan
---@return roost.Survey
function Survey.new(plan)
  local configuration = tree.child(plan.cluster.root, "configuration") --[[@as roost.Element]]
  local tagged, parents, seen = {}, {}, {}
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
    primitives = list.filter(plan:primitives(), function(primitive)
      local is_first = not (seen[primitive.definition] or primitive.orphan)
      seen[primitive.definition] = true
      return is_first
    end),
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

--- What `work` makes of the survey, worked out only once.
---@generic T
---@param work fun(survey: roost.Survey): T
---@return T
function Survey:once(work)
  self.memo[work] = self.memo[work] or work(self)
  return self.memo[work]
end

--- The nearest element with a tag that this one is in.
---@param element roost.Element
---@param tag string
---@return roost.Element?
function Survey:enclosing(element, tag)
  local parent = self.parents[element]
  return parent and (parent.tag == tag and parent or self:enclosing(parent, tag))
end

--- The elements with a tag in a rule or a constraint, at any depth and through any `id-ref`.
---@param element roost.Element
---@param tag string
---@return roost.Element[]
function Survey:within(element, tag)
  local found, seen = {}, {}
  local function visit(written)
    local part = references.resolve(self.plan.config, written)
    if part and not seen[part] then
      seen[part], found[#found + 1] = true, part.tag == tag and part or nil
      for _, child in ipairs(part) do
        visit(child)
      end
    end
  end
  visit(element)
  return found
end

--- Where to point for a setting: its pair in the resource or among the cluster options, or else what lacks it.
---@param name string
---@param resource? roost.Definition
---@return table  with the setting's name as its id
function Survey:setting(name, resource)
  local holder = resource and resource.definition.element or tree.child(self.configuration, "crm_config")
  for _, set in ipairs(holder or list.NONE) do
    for _, pair in ipairs(set) do
      if pair.name == name then
        return { id = name, line = pair.line }
      end
    end
  end
  return { id = name, line = holder and holder.line }
end

--- A primitive's parameters. They may hold passwords, so no finding may show one.
---@param primitive roost.pacemaker.Resource
---@return table<string, string>
function Survey:parameters(primitive)
  return operations.parameters(self.plan.config, primitive.definition)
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

--- The rules of the location constraints, each once, with the first resource that it is for.
---@param survey roost.Survey
---@return roost.Location[]
function Survey.rules(survey)
  local seen = {}
  return list.filter(survey.plan.constraints.locations, function(entry)
    local is_first = entry.rule and not seen[entry.rule]
    seen[entry.rule or false] = true
    return is_first
  end)
end

--- The mandatory orderings between two named resources, in their forward direction.
---@param survey roost.Survey
---@return roost.Edge[]
function Survey.orderings(survey)
  return list.filter(require("roost.pacemaker.constraints.ordering").edges(survey.plan), function(edge)
    return not (edge.inverse or edge.inputs) and (edge.gates or edge.forces or edge.one_way)
  end)
end

return Survey
