--- A generated cluster that survives every single failure, and the same cluster in each input format.
local sites = {}

local function monitored(id, more)
  local resource = { id = id, agent = "ocf:heartbeat:" .. id, params = {}, meta = {}, monitors = { { interval = 20 } } }
  for key, value in pairs(more or {}) do
    resource[key] = value
  end
  return resource
end

local function add_fencing(site, dice)
  local kind = dice:pick({ "shared", "own", "watchdog" })
  if kind == "watchdog" and site.nodes[3] then -- of two nodes, neither ever loses quorum
    site.options["have-watchdog"] = "true"
    site.options["stonith-watchdog-timeout"] = "10s"
  elseif kind == "shared" then
    local params = { pcmk_host_map = table.concat(site.nodes, ":1;") .. ":1" }
    table.insert(site.devices, monitored("fence", { agent = "stonith:fence_apc", params = params, monitors = {} }))
  else
    for _, node in ipairs(site.nodes) do
      local more = { agent = "stonith:fence_ipmilan", params = { pcmk_host_list = node } }
      table.insert(site.devices, monitored("fence-" .. node, more))
      table.insert(site.bans, { "fence-" .. node, node })
    end
  end
end

--- `web` needs the network and `fs`, which runs with the promoted `db`. Each of the `shard`s has work of its own.
function sites.sound(dice)
  local site = { nodes = {}, options = { ["stonith-enabled"] = "true" }, devices = {}, bans = {} }
  for i = 1, dice:between(2, 4) do
    site.nodes[i] = "n" .. i
  end
  add_fencing(site, dice)
  site.rules = { { "web", "not_defined pingd or pingd lte 0" } }
  site.ping = monitored("ping", { agent = "ocf:pacemaker:ping", params = { host_list = "gateway" }, clone = {} })
  site.db = monitored("db", { clone = { promotable = "true" } })
  site.db.monitors =
    { { interval = 20, role = "Promoted" }, { interval = 21, role = dice:maybe(50, { "Unpromoted" }) } }
  site.shard = monitored("shard", { clone = { ["globally-unique"] = "true", ["clone-node-max"] = "2" } })
  site.fs = monitored("fs")
  site.web = monitored("web")
  site.spare = monitored("spare", { meta = { ["target-role"] = "Stopped" }, monitors = {} })
  site.resources = dice:shuffled({ site.ping, site.db, site.shard, site.fs, site.web, site.spare })
  return site
end

local function sorted(map)
  local names = {}
  for name in pairs(map) do
    table.insert(names, name)
  end
  table.sort(names)
  return names
end

local function assignments(map, form)
  local words = {}
  for i, name in ipairs(sorted(map)) do
    words[i] = (form or "%s=%s"):format(name, map[name])
  end
  return table.concat(words, " ")
end

local function all_resources(site)
  return table.move(site.resources, 1, #site.resources, #site.devices + 1, { table.unpack(site.devices) })
end

--- The name by which constraints know a resource.
local function top(site, id)
  return site[id] and site[id].clone and id .. "-clone" or id
end

function sites.crm(site)
  local lines = {}
  local function add(form, ...)
    table.insert(lines, form:format(...))
  end
  for i, node in ipairs(site.nodes) do
    add("node %d: %s", i, node)
  end
  for _, resource in ipairs(all_resources(site)) do
    local words = { "primitive", resource.id, resource.agent }
    for _, set in ipairs({ "params", "meta" }) do
      if next(resource[set]) then
        table.insert(words, set .. " " .. assignments(resource[set], '%s="%s"'))
      end
    end
    for _, monitor in ipairs(resource.monitors) do
      table.insert(words, "op monitor " .. assignments(monitor))
    end
    add("%s", table.concat(words, " "))
    if resource.clone then
      add("clone %s-clone %s meta interleave=true %s", resource.id, resource.id, assignments(resource.clone))
    end
  end
  for i, ban in ipairs(site.bans) do
    add("location ban%d %s -inf: %s", i, top(site, ban[1]), ban[2])
  end
  for i, rule in ipairs(site.rules) do
    add("location rule%d %s rule -inf: %s", i, rule[1], rule[2])
  end
  add("colocation fs-with-db inf: fs db-clone:Promoted")
  add("order db-then-fs Mandatory: db-clone:promote fs:start")
  add("colocation web-with-fs inf: web fs")
  add("property cib-bootstrap-options: %s", assignments(site.options))
  return table.concat(lines, "\n") .. "\n"
end

local function pcs_resource(add, resource)
  local indent = " "
  if resource.clone then
    add(" Clone: %s-clone", resource.id)
    add("  Meta Attrs: interleave=true %s", assignments(resource.clone))
    indent = "  "
  end
  local agent = resource.agent:gsub("^ocf:(.*):", "ocf provider=%1:"):gsub(":", " type=")
  add("%sResource: %s (class=%s)", indent, resource.id, agent)
  if next(resource.params) then
    add("%s Attributes: %s", indent, assignments(resource.params))
  end
  if next(resource.meta) then
    add("%s Meta Attrs: %s", indent, assignments(resource.meta))
  end
  for i, monitor in ipairs(resource.monitors) do
    local label = i == 1 and "Operations:" or "           "
    add("%s %s monitor %s (%s-monitor-%d)", indent, label, assignments(monitor), resource.id, i)
  end
end

local function pcs_rule(add, id, rule)
  add("  Resource: %s\n    Constraint: %s", rule[1], id)
  add("      Rule: boolean-op=or score=-INFINITY (id:%s-rule)", id)
  local count = 0
  for expression in (rule[2] .. " or "):gmatch("(.-) or ") do
    count = count + 1
    add("        Expression: %s (id:%s-%d)", expression, id, count)
  end
end

function sites.pcs(site)
  local lines = {}
  local function add(form, ...)
    table.insert(lines, form:format(...))
  end
  add("Cluster Name: site\nPacemaker Nodes:\n %s\nResources:", table.concat(site.nodes, " "))
  for _, resource in ipairs(site.resources) do
    pcs_resource(add, resource)
  end
  add("Stonith Devices:")
  for _, device in ipairs(site.devices) do
    pcs_resource(add, device)
  end
  add("Location Constraints:")
  for i, ban in ipairs(site.bans) do
    add("  Resource: %s\n    Disabled on: %s (score:-INFINITY) (id:ban%d)", top(site, ban[1]), ban[2], i)
  end
  for i, rule in ipairs(site.rules) do
    pcs_rule(add, "rule" .. i, rule)
  end
  add("Ordering Constraints:\n  promote db-clone then start fs (kind:Mandatory) (id:db-then-fs)")
  add("Colocation Constraints:\n  web with fs (score:INFINITY) (id:web-with-fs)")
  add("  fs with db-clone (score:INFINITY) (rsc-role:Started) (with-rsc-role:Promoted) (id:fs-with-db)")
  add("Cluster Properties:")
  for _, name in ipairs(sorted(site.options)) do
    add(" %s: %s", name, site.options[name])
  end
  return table.concat(lines, "\n") .. "\n"
end

--- A description that keeps to what JSON can say, so its members are under `members` if it is for that.
function sites.description(site, is_json)
  local function with_member(holder, member)
    if is_json then
      holder.members = { member }
    else
      holder[1] = member
    end
    return holder
  end
  local resources = {}
  for i, resource in ipairs(all_resources(site)) do
    local described = { id = resource.id, agent = resource.agent, monitor = false }
    described.params = next(resource.params) and resource.params
    described.meta = next(resource.meta) and resource.meta
    for j, monitor in ipairs(resource.monitors) do
      local operation = { interval = monitor.interval, role = monitor.role, enabled = monitor.enabled }
      operation.on_fail = monitor["on-fail"]
      described.monitor = nil
      described.operations = described.operations or {}
      described.operations[j] = with_member(operation, "monitor")
    end
    if resource.clone then
      local clone = { clone = resource.id .. "-clone", interleave = true }
      clone.promotable = resource.clone.promotable and true
      clone.unique = resource.clone["globally-unique"] and true
      clone.per_node = tonumber(resource.clone["clone-node-max"] or "1")
      described = with_member(clone, described)
    end
    resources[i] = described
  end
  local constraints = {
    { colocate = "fs", with = "db-clone", with_role = "Promoted" },
    { order = "db-clone", action = "promote", before = "fs" },
    { colocate = "web", with = "fs" },
  }
  for _, ban in ipairs(site.bans) do
    table.insert(constraints, { ban = top(site, ban[1]), node = ban[2] })
  end
  for _, rule in ipairs(site.rules) do
    for condition in (rule[2] .. " or "):gmatch("(.-) or ") do
      table.insert(constraints, { id = "rule" .. #constraints, ban = rule[1], rule = condition })
    end
  end
  return { nodes = site.nodes, properties = site.options, resources = resources, constraints = constraints }
end

--- The same while it runs: all on the first node, and each clone on every node.
function sites.running(site)
  local description, first = sites.description(site), site.nodes[1]
  description.nodes = {}
  local scores = {}
  for i, node in ipairs(site.nodes) do
    description.nodes[i] = { name = node, transient = { pingd = 1 } }
    scores[node] = 100
  end
  for _, resource in ipairs(description.resources) do
    if resource.promotable then
      resource.promoted = first
      resource.running = { table.unpack(site.nodes, 2) }
      resource.promotion = scores
    elseif resource.clone then
      resource.running = site.nodes
    elseif resource.id == "fs" or resource.id == "web" then
      resource.running = first
    end
  end
  return description
end

return sites
