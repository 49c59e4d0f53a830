-- A database on two nodes, with long names. Its address has just failed.
local DB = "rsc_database_production_main"

return {
  release = "2.1.5",
  now = "2024-03-01 08:00:00Z",
  defaults = { stickiness = 1000 },
  nodes = { "east", "west" },
  resources = {
    { id = "rsc_fence_production_main", agent = "stonith:fence_sbd", running = "east" },
    { id = DB, promotable = true, promoted = "east", running = "west", promotion = { east = 150, west = 100 } },
    { id = "rsc_topology_production_main", instances = 2, running = { "east", "west" } },
    { id = "rsc_exporter_production_main", running = "east", probed = true },
    { id = "rsc_address_production_main", agent = "ocf:heartbeat:IPaddr2", running = "east", failed = "east" },
  },
  constraints = {
    { colocate = "rsc_address_production_main", with = DB, with_role = "Promoted", score = 2000 },
    { colocate = "rsc_exporter_production_main", with = DB, with_role = "Promoted" },
  },
}
