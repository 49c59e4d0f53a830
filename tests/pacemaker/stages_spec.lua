-- Each stage of planning writes only to its own records. A snapshot of them is taken when the stage ends, and must
-- still be true after every later stage, after the outcome, and after everything has been explained.
local Cib = require("tests.support.cib")
local RELEASES = require("tests.support.releases")
local explain = require("roost.explain")
local new_dice = require("tests.support.dice")
local random_cluster = require("tests.support.random_cluster")
local roost = require("roost")
local tree = require("roost.tree")
local xml = require("tests.support.xml")

-- Each stage: its last step, and the field that holds its record on the plan and on the nodes and resources.
local STAGES = {
  { last = "configuration", on_plan = "config" },
  { last = "status", on_plan = "status", on_parts = "status" },
  { last = "constraints", on_plan = "constraints", on_parts = "constraints" },
  { last = "place", on_plan = "placement", on_parts = "placement" },
}

-- How the nodes and resources hang together is final when the status has been read, too.
local STRUCTURE = {
  "definition",
  "exists",
  "connection",
  "attributes",
  "capacity",
  "active",
  "top",
  "unique",
  "orphan",
  "container",
  "fillers",
  "remote_node",
}

-- What the configuration works out from its elements when first asked. These hold no decision.
local CACHES = { tests = true, histories = true, identified = true, parents = true }

local function nodes_and_resources(plan)
  local parts = {}
  local function add(resource)
    parts[resource] = resource.id
    for _, child in ipairs(resource.children) do
      add(child)
    end
  end
  for _, node in ipairs(plan.space_nodes or {}) do
    parts[node] = node.name
  end
  for _, resource in ipairs(plan.resources) do
    add(resource)
  end
  return parts
end

-- The nodes of a set, or the nodes and scores of a row.
local function contents(value)
  local found = {}
  if value.get then
    for _, node in ipairs(value:nodes():nodes()) do
      found[node] = value:get(node)
    end
  elseif value.has then
    for _, node in ipairs(value:nodes()) do
      found[node] = true
    end
  end
  return found
end

local function fields_of(plan, value)
  if type(value) == "userdata" then
    return contents(value)
  end
  local fields = {}
  for key, field in next, value do
    if not (value == plan.config and CACHES[key]) then
      fields[key] = field
    end
  end
  return fields
end

local Watch = {}
Watch.__index = Watch

-- Keeps a copy of a value and of all that it leads to, short of the plan, the nodes and the resources themselves.
function Watch:keep(value, path)
  local has_fields = type(value) == "table" or type(value) == "userdata"
  if has_fields and not self.copies[value] and not self.parts[value] and value ~= self.plan then
    local fields = fields_of(self.plan, value)
    self.copies[value] = { path = path, fields = fields }
    for key, field in pairs(fields) do
      self:keep(field, path .. "." .. tostring(key))
    end
  end
end

function Watch:keep_field(holder, name, key)
  table.insert(self.fields, { holder = holder, key = key, value = holder[key], path = name .. "." .. key })
  self:keep(holder[key], name .. "." .. key)
end

function Watch:keep_records(stage)
  self.parts = nodes_and_resources(self.plan)
  self:keep_field(self.plan, "plan", stage.on_plan)
  for part, name in pairs(self.parts) do
    self:keep_field(part, name, stage.on_parts)
    if stage.last == "status" then
      for _, key in ipairs(STRUCTURE) do
        self:keep_field(part, name, key)
      end
    end
  end
end

function Watch:check(when)
  local function compare(before, now, path, key)
    if before ~= now then
      self.writes[("%s%s, by %s"):format(path, key and "." .. (self.parts[key] or tostring(key)) or "", when)] = true
    end
  end
  for _, field in ipairs(self.fields) do
    compare(field.value, field.holder[field.key], field.path)
  end
  for value, copy in pairs(self.copies) do
    local now = fields_of(self.plan, value)
    for key, before in pairs(copy.fields) do
      compare(before, now[key], copy.path, key)
    end
    for key, field in pairs(now) do
      compare(copy.fields[key], field, copy.path, key)
    end
  end
end

local function explain_all(result)
  local plan = result.plan
  for _, primitive in ipairs(plan:primitives()) do
    explain.reason(result, primitive)
  end
  for _, resource in ipairs(plan.resources) do
    explain.answer(result, resource)
    explain.answer(result, resource, plan.nodes[1])
  end
end

-- Plans and explains a cluster. Gives the writes that should not have happened, and the plan.
local function stray_writes(cluster, profile, policies)
  local watch = setmetatable({ copies = {}, fields = {}, parts = {}, writes = {} }, Watch)
  for _, stage in ipairs(STAGES) do
    profile = profile:replace(stage.last, function(plan, original)
      if not watch.plan then
        watch.plan = plan
        watch:keep(plan.cluster.root, "cluster")
      end
      original(plan)
      if plan == watch.plan then -- and not a trial plan of a policy
        watch:check(stage.on_plan)
        watch:keep_records(stage)
      end
    end)
  end
  local plan = cluster:plan({ profile = profile, policies = policies, journal = true })
  local result = plan:outcome()
  watch:check("the outcome")
  plan.profile:part("actions").graph(plan)
  watch:check("the graph of actions")
  explain_all(result)
  watch:check("an explanation")

  local writes = {}
  for write in pairs(watch.writes) do
    table.insert(writes, write)
  end
  table.sort(writes)
  return writes, plan
end

local function add_ticket(cib, dice)
  local ticket = { ticket = "site", rsc = dice:pick(cib.resources).id }
  ticket["loss-policy"] = dice:pick({ "stop", "demote", "freeze", "fence", "fence" })
  cib:item(cib.constraints, "rsc_ticket", ticket)
  Cib.add(Cib.add(cib.status, "tickets"), "ticket_state", { id = "site", granted = dice:percent(20) })
end

local function add_failures(cib, dice)
  local defaults = cib:item(Cib.add(cib.configuration, "op_defaults"), "meta_attributes")
  local on_fail = dice:pick({ "restart", "block", "stop", "standby", "fence", "ignore" })
  cib:item(defaults, "nvpair", { name = "on-fail", value = on_fail })
  cib:default("failure-timeout", dice:maybe(50, { 60, 100000 }))
  for _, state in ipairs(tree.children(cib.status, "node_state")) do
    local history = dice:pick(tree.find(state, "lrm", "lrm_resources") or {})
    if history then
      local action = dice:pick({ "start", "stop", "promote" })
      cib:record(state.uname, history, { action, result = dice:pick({ 1, 5, 6 }) })
      cib:fail_count(state.uname, history.id, action .. "_0", dice:pick({ 1, 1000000 }))
    end
  end
end

local function add_shutdown(cib)
  cib:option("shutdown-lock", true)
  cib:transient(cib.nodes[1].uname, "shutdown", Cib.NOW)
end

local function add_orphan(cib)
  cib:found(cib.nodes[1].uname, Cib.primitive({}, "removed"), "started")
end

local function varied_cluster(seed)
  local cib, dice = Cib.new(random_cluster(seed)), new_dice(-seed)
  for _, add in ipairs({ add_ticket, add_failures, add_shutdown, add_orphan }) do
    if dice:percent(40) then
      add(cib, dice)
    end
  end
  return roost.parse(xml.encode(cib.root))
end

local POLICIES = { "pack", "steady", "spread:attribute=zone" }
local CLUSTERS_PER_RELEASE = tonumber(os.getenv("STAGES_CLUSTERS")) or 10

-- Adds to `met` the features that a plan has, so that the test cannot go blind if the clusters change.
local function note_features(plan, met)
  met.ticket_loss = met.ticket_loss or plan.constraints.ticket_losses[1] ~= nil
  for part in pairs(nodes_and_resources(plan)) do
    met.bundle = met.bundle or part.kind == "bundle"
    met.remote_node = met.remote_node or part.remote_node ~= nil
    met.orphan = met.orphan or part.orphan
    met.failure = met.failure or part.status.failure ~= nil
    met.promotion = met.promotion or part.placement.promotion_score ~= nil
    met.lock = met.lock or part.placement.lock_node ~= nil
    met.late_fencing = met.late_fencing or (part.placement.unclean and not part.status.unclean)
  end
end

describe("the cluster and the records of a stage", function()
  it("are not written to once the stage is over, in any release", function()
    local met = {}
    for seed = 1, CLUSTERS_PER_RELEASE * #RELEASES do
      local release = RELEASES[seed % #RELEASES + 1]
      local policies = {}
      if seed % 4 == 0 then
        policies[1] = roost.policy(POLICIES[seed % #POLICIES + 1])
      end
      local writes, plan = stray_writes(varied_cluster(seed), roost.release(release), policies)
      assert.same({}, writes, ("seed %d, in %s"):format(seed, release))
      note_features(plan, met)
    end
    for feature in ("ticket_loss bundle remote_node orphan failure promotion lock late_fencing"):gmatch("%S+") do
      assert.is_true(met[feature], feature)
    end
  end)

  it("are watched closely enough to catch a write at any depth", function()
    local function first_write(write)
      local cluster = roost.cluster({ nodes = { "n1" }, resources = { "a" } })
      local profile = roost.release():replace("stickiness", function(plan, original)
        original(plan)
        write(plan, plan:resource("a"), plan:node("n1"))
      end)
      return stray_writes(cluster, profile)[1]
    end
    assert.is_nil(first_write(function() end))
    for path, write in pairs({
      ["a.status.blocked"] = function(_, resource)
        resource.status.blocked = true
      end,
      ["n1.status.known.a"] = function(_, resource, node)
        node.status.known[resource] = false
      end,
      ["plan.status.base.n1"] = function(plan, _, node)
        plan.status.base:put(node, 5)
      end,
      ["plan.config.options.stop_all"] = function(plan)
        plan.config.options.stop_all = true
      end,
      ["a.constraints"] = function(_, resource)
        resource.constraints = { primaries = {}, dependents = {} }
      end,
      ["cluster.1.note"] = function(plan)
        plan.cluster.root[1].note = "seen"
      end,
    }) do
      assert.equal(path, first_write(write):match("^[^,]+"))
    end
  end)
end)
