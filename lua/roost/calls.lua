--- What the functions of `roost`, and `cluster:plan`, take. Each function here raises a usage fault for anything else.
local Cluster = require("roost.cluster")
local Profile = require("roost.profile")
local expect = require("roost.expect")
local fault = require("roost.fault")
local list = require("roost.list")

local calls = {}

--- The types of the fields of `roost.PlanOptions`.
calls.PLAN_OPTIONS = {
  profile = "table|string", -- a name gets a message of its own
  release = "string",
  now = "string|number",
  events = "table",
  policies = "table",
  journal = "boolean",
  observer = "table",
  corosync = "table",
  votes = "table",
  device_votes = "number",
}

---@param value? number
---@param what string
local function check_count(value, what)
  if value and (math.tointeger(value) or -1) < 0 then
    fault.raise("usage", ("%s must be a whole number from 0 up, not %s"):format(what, value))
  end
end

---@param options roost.PlanOptions
local function check_votes(options)
  local votes = options.votes or {}
  expect.map(votes, "number", "votes")
  for _, node in ipairs(list.sorted_keys(votes)) do
    check_count(votes[node], "votes." .. node)
  end
  check_count(options.device_votes, "device_votes")
end

---@param cluster any
---@param options any
function calls.plan(cluster, options)
  if not Cluster.is(cluster) then
    expect.refuse("what stands before :plan", "a cluster", cluster)
  end
  expect.options(options, calls.PLAN_OPTIONS, "cluster:plan")
  if options.profile and not Profile.is(options.profile) then
    expect.refuse("the option profile of cluster:plan", "what roost.profile gives", options.profile)
  end
  expect.list(options.events or {}, "the option events of cluster:plan")
  expect.list(options.policies or {}, "the option policies of cluster:plan")
  check_votes(options)
end

---@param options any
function calls.engine(options)
  local types = require("roost.tree").with(calls.PLAN_OPTIONS, { journal = false, observer = false })
  expect.options(options, types, "roost.engine")
  options = options or {}
  if type(options.profile) == "table" and not Profile.is(options.profile) then
    expect.refuse("the option profile of roost.engine", "a name, or what roost.profile gives", options.profile)
  end
  expect.list(options.events or {}, "the option events of roost.engine")
  expect.list(options.policies or {}, "the option policies of roost.engine")
  check_votes(options)
end

---@param definition any
---@param options any
function calls.profile(definition, options)
  expect.type(definition, "string|table", "the argument of roost.profile")
  if options ~= nil then
    fault.raise("usage", "roost.profile takes options only with a name or a file")
  end
  require("roost.profile.check").definition(definition)
end

---@param path any
---@param options any
function calls.read(path, options)
  expect.type(path, "string", "the path for roost.read")
  expect.options(options, require("roost.input").OPTIONS, "roost.read")
end

---@param path any
---@param visit any
---@param options any
function calls.read_each(path, visit, options)
  expect.type(path, "string", "the path for roost.read_each")
  expect.type(visit, "function", "the visitor for roost.read_each")
  expect.options(options, require("roost.input").OPTIONS, "roost.read_each")
end

---@param text any
---@param name any
---@param options any
function calls.parse(text, name, options)
  expect.type(text, "string", "the text for roost.parse")
  expect.type(name, "string|nil", "the name for roost.parse")
  expect.options(options, require("roost.input").OPTIONS, "roost.parse")
end

---@param options any
function calls.live(options)
  expect.options(options, require("roost.input").OPTIONS, "roost.live")
end

---@param version any
function calls.release(version)
  expect.type(version, "string|nil", "the version for roost.release")
end

---@param plan any
function calls.model(plan)
  expect.plan(plan, "roost.model")
end

---@param kind any
---@param message any
---@param file any
function calls.raise(kind, message, file)
  if kind ~= "usage" and kind ~= "input" then
    expect.refuse("the kind for roost.raise", '"usage" or "input"', kind)
  end
  expect.type(message, "string", "the message for roost.raise")
  expect.type(file, "string|nil", "the file for roost.raise")
end

---@param spec any
---@param options any
function calls.policy(spec, options)
  expect.type(spec, "string", "the argument of roost.policy")
  expect.options(options, { settings = "table", trust = "boolean" }, "roost.policy")
end

---@param plan any
---@param owner string
local function check_has_policies(plan, owner)
  expect.plan(plan, owner)
  if not plan.hooks then
    fault.raise("usage", owner .. " is for a policy's prepare, and this plan has no policy")
  end
end

---@param plan any
function calls.units(plan)
  check_has_policies(plan, "roost.units")
end

---@param plan any
function calls.draft(plan)
  check_has_policies(plan, "roost.draft")
end

---@param plan any
---@param order any
---@param targets any
function calls.stranded(plan, order, targets)
  expect.plan(plan, "roost.stranded")
  expect.list(order, "the order for roost.stranded")
  expect.type(targets, "table", "the targets for roost.stranded")
  for _, primitive in ipairs(order) do
    if type(primitive) ~= "table" or primitive.kind ~= "primitive" then
      expect.refuse("each entry of the order for roost.stranded", "a primitive", primitive)
    elseif type(targets[primitive]) ~= "table" or not targets[primitive].attributes then
      expect.refuse("the target of " .. tostring(primitive.id), "a node", targets[primitive])
    end
  end
end

return calls
