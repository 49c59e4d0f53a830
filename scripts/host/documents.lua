--- A plan's answers for a program that embeds Roost: as the data that the command prints as JSON, or in a format.
local expect = require("roost.expect")
local fault = require("roost.fault")
local list = require("roost.list")
local tree = require("roost.tree")

local documents = {}

--- The same plan again, with further options.
---@param plan roost.Plan
---@param more roost.PlanOptions
---@return roost.Plan
local function again(plan, more)
  return plan.cluster:plan(tree.with(tree.with(plan.options, { events = false, observer = false }), more))
end

--- By verb.
---@type table<string, fun(plan: roost.Plan): table>
documents.of = {}

--- A reason needs the journal, so it may take a second plan.
function documents.of.place(plan)
  local place = require("roost.analysis.place")
  if not plan.journal and place.held_back(plan:outcome())[1] then
    plan = again(plan, { journal = true })
  end
  return place.document(plan:outcome())
end

--- The scores are the rows as they were along the way, so it takes a second plan, with an observer.
function documents.of.scores(plan)
  local sheet = require("roost.analysis.scores").of(function(observer)
    return again(plan, { observer = observer })
  end)
  return require("roost.format.scores").document(sheet)
end

---@param plan roost.Plan  with the journal
---@param id string
---@param node string?
---@return table
function documents.explanation(plan, id, node)
  return require("roost.format.explain").document(require("roost.analysis.explanation")(plan, id, node))
end

--- The same, as a reader of its JSON would have it.
---@type fun(plan: roost.Plan, id: string, node: string?): table
function documents.plain_explanation(plan, id, node)
  return require("roost.format.json").plain(documents.explanation(plan, id, node))
end

--- The keys of a description that have an object, and not a list, even when it is empty.
local OBJECTS =
  { attributes = true, capacity = true, defaults = true, meta = true, needs = true, options = true, params = true }

--- Marks the objects in an engine's state.
---@param value table  is changed
---@return table
function documents.state(value)
  for key, item in pairs(value) do
    if type(item) == "table" and key ~= "tags" then
      documents.state(OBJECTS[key] and require("roost.format.json").object(item) or item)
    end
  end
  return value
end

---@param plan roost.Plan
---@param verb string
---@param name string  "json", or one of the profile's formats
---@return string
function documents.format(plan, verb, name)
  expect.type(verb, "string", "the verb of a format")
  expect.type(name, "string", "the name of a format")
  if not documents.of[verb] then
    local verbs = table.concat(list.sorted_keys(documents.of), " and ")
    fault.raise("usage", ('a plan can be formatted for %s, not for "%s"'):format(verbs, verb))
  end
  local formats = plan.profile:formats_for(verb)
  if formats[name] then
    return require("roost.format.own").text(formats[name], documents.of[verb](plan))
  elseif name ~= "json" then
    local known = list.join(list.sorted_keys(formats), { "json" })
    fault.raise("usage", fault.unknown("format for " .. verb, name, known))
  end
  return require("roost.format.json").encode(documents.of[verb](plan)) .. "\n"
end

return documents
