--- The Lua side of roost.h. A Lua state holds one engine; C calls its methods through the function returned here.
local commands = require("roost.cli")
local events = require("roost.cli.events")
local fault = require("roost.fault")
local json = require("roost.format.json")
local roost = require("roost")

local STATUS_MEMORY = 5
local SETTINGS = { "now", "release", "trust" }

---@class roost.EnginePlan
---@field cluster roost.Cluster
---@field options roost.PlanOptions
---@field plan roost.Plan
---@field answers table<string, any>  all that C has been given pointers into

local settings, policies, happenings = {}, {}, {}
local cluster ---@type roost.Cluster?
local last ---@type roost.EnginePlan?

local methods = {}

---@generic T
---@param value T?
---@param what string
---@return T
local function needed(value, what)
  return value or error(fault.new("usage", "there is no " .. what))
end

---@param name string?
---@param known string[]
---@param what string
---@return integer
local function position_of(name, known, what)
  return require("roost.list").find(known, needed(name, what))
    or error(fault.new("usage", fault.unknown(what, name, known)))
end

---@return { trust: boolean }
local function trust()
  return { trust = settings.trust == "true" }
end

function methods.set(name, value)
  position_of(name, SETTINGS, "setting")
  if name == "trust" and value and value ~= "true" and value ~= "false" then
    fault.raise("usage", ('trust is "true" or "false", not "%s"'):format(value))
  end
  settings[name] = value
end

function methods.load_file(path)
  cluster, last = nil, nil
  cluster = roost.read(needed(path, "path"), trust())
end

function methods.load(name, text)
  cluster, last = nil, nil
  cluster = roost.parse(needed(text, "input"), name, trust())
end

function methods.add_policy(spec)
  table.insert(policies, roost.policy(needed(spec, "policy"), trust()))
end

function methods.add_policy_text(name, text)
  table.insert(policies, require("roost.policy").parse(needed(text, "policy"), name or "policy", trust()))
end

function methods.add_scorer(name, scorer)
  needed(scorer, "scorer")
  local function score(_, resource, scores)
    for _, node in ipairs(resource.kind == "primitive" and scores:nodes():nodes() or {}) do
      scores:add(node, scorer(resource.id, node.name))
    end
  end
  table.insert(policies, { name = name, score = score })
end

function methods.add_event(name, value)
  local names = {}
  for i, option in ipairs(events.options) do
    names[i] = option.name
  end
  local form = events.options[position_of(name, names, "event")].value
  if (form == nil) ~= (value == nil) then
    fault.raise("usage", ("%s takes %s"):format(name, form or "no value"))
  end
  table.insert(happenings, assert(events.from({ given = { { name = name, value = value } } }))[1])
end

function methods.clear()
  policies, happenings = {}, {}
end

function methods.plan()
  last = nil
  local loaded, options = needed(cluster, "cluster: load one first"), { release = settings.release, now = settings.now }
  options.policies, options.events =
    table.move(policies, 1, #policies, 1, {}), table.move(happenings, 1, #happenings, 1, {})
  last = { cluster = loaded, options = options, plan = loaded:plan(options), answers = {} }
end

---@return roost.EnginePlan
local function planned()
  return needed(last, "plan: make one first")
end

function methods.score(id, node)
  local plan = planned().plan
  local score = plan:resource(needed(id, "resource")).row:get(plan:node(needed(node, "node")))
  return score or -roost.INFINITY
end

function methods.placements()
  local answers = planned().answers
  if not answers.placements then
    local placements = {}
    for i, fate in ipairs(planned().plan:outcome().resources) do
      placements[i] = { resource = fate.resource.id, node = fate.node and fate.node.name, role = fate.role }
    end
    answers.placements = placements
  end
  return answers.placements
end

---@type table<string, fun(made: roost.EnginePlan): table>
local DOCUMENTS = {}

function DOCUMENTS.place(made)
  return require("roost.format.place").document(made.plan:outcome())
end

--- The dump shows rows as they were along the way, so it takes a second plan, with an observer.
function DOCUMENTS.scores(made)
  local document = { allocations = {}, promotions = {}, release = made.plan.profile.name }
  local observer = require("roost.format.scores").tabulated(document)
  made.cluster:plan(setmetatable({ observer = observer }, { __index = made.options }))
  return document
end

function DOCUMENTS.warnings(made)
  local lines = table.move(made.cluster.notes, 1, #made.cluster.notes, 1, {})
  for _, warning in ipairs(made.plan.warnings) do
    lines[#lines + 1] = tostring(warning)
  end
  return lines
end

function methods.json(what)
  position_of(what, { "place", "scores", "warnings" }, "document")
  local answers = planned().answers
  answers[what] = answers[what] or json.encode(DOCUMENTS[what](planned()))
  return answers[what]
end

---@param method string
---@return integer status, any result_or_message
return function(method, ...)
  local ok, result = pcall(methods[method], ...)
  if ok then
    return 0, result
  elseif result == "not enough memory" then
    return STATUS_MEMORY, result
  end
  return commands.diagnose(result)
end
