-- An OpenStack controller on two nodes: a database, then a chain of clones, two of them cloned groups.
-- The message broker has just been disabled. Only its own scores show that: the clones after it keep their nodes,
-- and it is the ordering that stops them. The database cannot go back to rhos4-node4, where it failed to start.
local both = { "rhos4-node4", "rhos4-node3" }

return {
  release = "2.0.5",
  defaults = { stickiness = 100 },
  nodes = both,
  resources = {
    { id = "virt-fencing", agent = "stonith:fence_xvm", running = "rhos4-node3" },
    {
      group = "mysql-group",
      "mysql-vip",
      "mysql-fs",
      { id = "mysql-db", fail_count = { ["rhos4-node4"] = "INFINITY" } },
      running = "rhos4-node3",
    },
  },
  clones = {
    { id = "qpidd", running = both, target_role = "Stopped" },
    { id = "keystone", running = both },
    { group = "glance", "glance-fs", "glance-registry", "glance-api", running = both },
    { group = "cinder", "cinder-api", "cinder-scheduler", "cinder-volume", running = both },
  },
  constraints = {
    { order = "mysql-group", before = "qpidd" },
    { order = "qpidd", before = "keystone" },
    { order = "keystone", before = "glance" },
    { order = "glance", before = "cinder" },
  },
}
