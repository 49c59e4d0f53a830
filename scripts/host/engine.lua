--- The Lua side of roost.h. A Lua state holds one engine; C calls its methods through the function returned here.
local Engine = require("roost.engine")
local documents = require("roost.host.documents")
local events = require("roost.events")
local fault = require("roost.fault")
local list = require("roost.list")
local roost = require("roost")

local STATUS_MEMORY = 5
local SETTINGS = { "now", "profile", "release", "scripts", "trust" }

---@alias roost.ProfileLayer fun(base: roost.Profile?): roost.Profile

local settings, policies, happenings = {}, {}, {}
local profile ---@type roost.Profile?  nothing for the cluster's own release
local layers = {} ---@type roost.ProfileLayer[]  those that have made it
local engine = Engine.new({}, documents.explanation)
local answers = {} ---@type table<string, any>  about the last plan: all that C has been given pointers into
local state_text ---@type string?  the same for the state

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

---@return roost.Profile
local function current_profile()
  return profile or roost.profile("pacemaker")
end

---@param spec string
---@return roost.ProfileLayer
local function layer_named(spec)
  local is_trusted = trust().trust
  return function(base)
    return roost.profile(spec, { base = base, trust = is_trusted })
  end
end

--- If a layer fails, the engine keeps the profile that it had.
---@param wanted roost.ProfileLayer[]
local function use_layers(wanted)
  local made
  for _, layer in ipairs(wanted) do
    made = layer(made)
  end
  profile, layers = made, wanted
end

--- All that the scripts before have made is made again.
---@param folder string?
local function use_scripts(folder)
  require("roost.scripts").use(folder)
  engine:forget()
  use_layers(layers)
end

function methods.set(name, value)
  position_of(name, SETTINGS, "setting")
  if name == "trust" and value and value ~= "true" and value ~= "false" then
    fault.raise("usage", ('trust is "true" or "false", not "%s"'):format(value))
  elseif name == "profile" then
    use_layers({ value and layer_named(value) })
  elseif name == "scripts" then
    use_scripts(value)
  end
  settings[name] = value
end

function methods.add_profile(spec)
  use_layers(list.join(layers, { layer_named(needed(spec, "profile")) }))
end

function methods.add_profile_text(name, text)
  needed(text, "profile")
  local options = trust()
  local function layer(base)
    return require("roost.profile.file").parse(text, name or "profile", base or roost.profile("pacemaker"), options)
  end
  use_layers(list.join(layers, { layer }))
end

--- Hands the settings, policies and events to the engine.
local function configure()
  engine.options = {
    profile = profile,
    release = settings.release,
    now = settings.now,
    -- Copies, since the host may add more while it still reads a plan.
    policies = list.join(policies, list.NONE),
    events = list.join(happenings, list.NONE),
  }
end

local function drop_cluster()
  engine = Engine.new({}, documents.explanation)
  answers = {}
  configure()
end

function methods.load_file(path)
  drop_cluster()
  engine:load(roost.read(needed(path, "path"), trust()))
end

--- A fleet takes about 30 times the size of its JSON, and nearly all of that is kept. The collector would search it in
--- vain each time that it had doubled, so it is told to wait as long as it would once the fleet is there.
---@param text string
local function make_room_for(text)
  if #text > 1 << 16 and text:find("^%s*{") then
    collectgarbage()
    collectgarbage("step", -(#text * 60 >> 10)) -- in KiB
  end
end

function methods.load(name, text)
  drop_cluster()
  make_room_for(needed(text, "input"))
  engine:load(roost.parse(text, name, trust()))
end

function methods.update(_, text)
  configure()
  engine:update(needed(text, "update"))
end

function methods.commit()
  engine:commit()
end

function methods.discard()
  engine:discard()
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
  for _, kind in ipairs(current_profile():event_kinds()) do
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
  engine.decision = nil
  answers = {}
  if settings.release and profile and not profile.parts.releases then
    fault.raise("usage", ("the profile %s has no releases to choose from"):format(profile.name))
  end
  configure()
  engine:plan()
end

--- An answer about the last plan, which is made once.
---@generic T
---@param key string
---@param make fun(): T
---@return T
local function answer(key, make)
  needed(engine.decision, "plan: make one first")
  answers[key] = answers[key] or make()
  return answers[key]
end

function methods.score(id, node)
  local plan = engine:full_plan()
  local score = plan:resource(needed(id, "resource")).row:get(plan:node(needed(node, "node")))
  return score or -roost.INFINITY
end

function methods.placements()
  return answer("placements", function()
    return list.map(engine:full_plan():outcome().resources, function(fate)
      return { resource = fate.resource.id, node = fate.node and fate.node.name, role = fate.role }
    end)
  end)
end

---@param plan roost.Plan
---@return string[]
local function warnings_of(plan)
  local warnings = list.join(plan.cluster.notes, plan.cluster.warnings)
  list.append(warnings, list.map(plan.warnings, tostring))
  local taken = settings.scripts and require("roost.scripts").taken or list.NONE
  if taken[1] then
    table.insert(warnings, "altered scripts: " .. table.concat(taken, ", "))
  end
  return warnings
end

---@param value any
---@return string
local function encode(value)
  return require("roost.format.json").encode(value)
end

local OF_FULL_PLAN = { place = documents.of.place, scores = documents.of.scores, warnings = warnings_of }
local DOCUMENTS = { "changes", "place", "scores", "state", "warnings" }

function methods.json(what)
  position_of(what, DOCUMENTS, "document")
  if what == "state" then
    state_text = encode(documents.state(engine:state()))
    return state_text
  end
  return answer(what, function()
    return encode(what == "changes" and engine:changes() or OF_FULL_PLAN[what](engine:full_plan()))
  end)
end

function methods.explain(id, node)
  return answer(encode({ needed(id, "resource"), node }), function()
    return encode(engine:explain(id, node))
  end)
end

function methods.format(verb, name)
  return answer(("%s as %s"):format(needed(verb, "verb"), needed(name, "format")), function()
    return engine:format(verb, name)
  end)
end

---@param problem any
---@return any
local function on_error(problem)
  return settings.scripts and require("roost.scripts").blame(problem) or problem
end

---@param method string
---@return integer status, any result_or_message
return function(method, ...)
  local ok, result = xpcall(methods[method], on_error, ...)
  if ok then
    return 0, result
  elseif result == "not enough memory" then
    return STATUS_MEMORY, result
  end
  return fault.diagnose(result)
end
