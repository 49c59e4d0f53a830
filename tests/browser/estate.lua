-- Six nodes, a remote node, a guest and a bundle, with some sixty resources of every kind. Not all is well: a resource
-- fits nowhere, an address cannot start, and there is no profile for the release.
local IP = "ocf:heartbeat:IPaddr2"

local nodes = {}
for i = 1, 6 do
  nodes[i] = { name = "pg0" .. i, rack = i <= 3 and "east" or "west", capacity = { cpu = 12 } }
end

local resources = {
  {
    id = "db",
    agent = "ocf:heartbeat:pgsql",
    params = { repuser_password = "correct-horse" },
    promotable = true,
    notify = true,
    instances = 3,
    promoted = "pg01",
    running = { "pg02", "pg03" },
    promotion = { pg01 = 1000, pg02 = 100, pg03 = 50 },
  },
  { id = "db-ip", agent = IP, running = "pg01" },
  { id = "exporter-of-the-production-database-for-the-monitoring", running = "pg01" },
  { id = "ping", instances = 6, running = { "pg01", "pg02", "pg03", "pg04", "pg05", "pg06" } },
  { remote = "edge", running = "pg04" },
  { id = "cache", running = "edge" },
  { id = "vm", guest = "tenant", running = "pg05" },
  { bundle = "api", image = "api:1", replicas = 2, control_port = 3121, { id = "api-server" } },
  { id = "archive", target_role = "Stopped" },
  { id = "giant", needs = { cpu = 64 } },
  { id = "old-ip", agent = IP, failed = { node = "pg06", action = "start", result = "not configured" } },
}
local constraints = {
  { colocate = "db-ip", with = "db", with_role = "Promoted", score = 2000 },
  { colocate = "exporter-of-the-production-database-for-the-monitoring", with = "db", with_role = "Promoted" },
  { order = "db", action = "promote", before = "db-ip" },
  { id = "east-only", ban = "db-ip", rule = "rack ne east" },
  { id = "home", location = "db-ip", node = "pg01", score = 10 },
  { id = "licence", ticket = "main", resource = "db-ip" },
  { id = "cli-ban-cache-on-pg01", ban = "cache", node = "pg01" },
  { location = "cache", node = "edge", score = 50 },
  { location = "giant", node = "pg02", score = 7 },
}

for i, node in ipairs(nodes) do
  local device = "shoot-" .. node.name
  local params = { pcmk_host_list = node.name, password = "correct-horse" }
  table.insert(
    resources,
    { id = device, agent = "stonith:fence_ipmilan", params = params, running = nodes[i % 6 + 1].name }
  )
  table.insert(constraints, { ban = device, node = node.name })
end
for i = 1, 10 do
  local shop = "shop" .. i
  local server = { id = shop .. "-web", needs = { cpu = 3 } }
  table.insert(resources, { group = shop, shop .. "-disk", shop .. "-ip", server, running = nodes[i % 6 + 1].name })
  table.insert(constraints, { order = "db-ip", before = shop, kind = i > 3 and "Optional" or "Mandatory" })
end

return {
  release = "1.1.24",
  options = { placement_strategy = "utilization" },
  defaults = { stickiness = 100 },
  tickets = { main = "granted" },
  nodes = nodes,
  resources = resources,
  constraints = constraints,
}
