--- The Lua side of roost.h. A Lua state holds one engine; C calls its methods through the function returned here.
local events = require("roost.events")
local fault = require("roost.fault")
local json = require("roost.format.json")
local list = require("roost.list")
local roost = require("roost")
local tree = require("roost.tree")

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
  return list.find(known, needed(name, what)) or error(fault.new("usage", fault.unknown(what, name, known)))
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
  cluster = require("roost.pacemaker").read(roost.read(needed(path, "path"), trust()))
end

function methods.load(name, text)
  cluster, last = nil, nil
  cluster = require("roost.pacemaker").read(roost.parse(needed(text, "input"), name, trust()))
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
    if resource.kind == "primitive" then
      for _, node in ipairs(scores:nodes():nodes()) do
        scores:add(node, scorer(resource.id, node.name))
      end
    end
  end
  table.insert(policies, { name = name, score = score })
end

--- The kind of event with a name, which is spelled as the command's option is. Nothing for "then".
---@param name string?
---@return roost.EventKind?
local function kind_named(name)
  local kinds, names = {}, {}
  for _, kind in ipairs(roost.profile("pacemaker"):event_kinds()) do
    if kind.form then
      table.insert(kinds, kind)
      table.insert(names, (kind.name:gsub("_", "-")))
    end
  end
  table.insert(names, "then")
  return kinds[position_of(name, names, "event")]
end

function methods.add_event(name, value)
  local kind = kind_named(name)
  if kind and value then
    table.insert(happenings, events.parse(kind, value))
  elseif kind then
    fault.raise("usage", ("%s takes %s"):format(name, kind.form))
  elseif value then
    fault.raise("usage", "then takes no value")
  else
    table.insert(happenings, "then")
  end
end

function methods.clear()
  policies, happenings = {}, {}
end

function methods.plan()
  last = nil
  local loaded = needed(cluster, "cluster: load one first")
  local options = {
    release = settings.release,
    now = settings.now,
    -- Copies, since the host may add more while it still reads this plan.
    policies = list.join(policies, list.NONE),
    events = list.join(happenings, list.NONE),
  }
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
  return require("roost.analysis.place").document(made.plan:outcome())
end

--- The dump shows rows as they were along the way, so it takes a second plan, with an observer.
function DOCUMENTS.scores(made)
  local sheet = require("roost.analysis.scores").of(function(observer)
    return made.cluster:plan(tree.with(made.options, { observer = observer }))
  end)
  return require("roost.format.scores").document(sheet)
end

function DOCUMENTS.warnings(made)
  return list.join(made.cluster.notes, list.map(made.plan.warnings, tostring))
end

function methods.json(what)
  position_of(what, list.sorted_keys(DOCUMENTS), "document")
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
  return fault.diagnose(result)
end
