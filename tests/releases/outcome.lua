-- What holds a resource back although it has a node.

return {
  -- disk cannot start, and web is to stop after that.
  set_gates_by_earlier_action = {
    cluster = {
      nodes = { "n1" },
      resources = { "disk", { id = "web", running = "n1", target_role = "Stopped" } },
      constraints = {
        { ban = "disk", node = "n1" },
        { order = { { "disk", action = "start" }, { "web", action = "stop" } } },
      },
    },
    outcome_of = "web",
    before = "Stopped",
    since = "2.1.6",
    after = "Started on n1",
  },

  unmanaged_actions_are_checked = {
    cluster = {
      quorum = false,
      nodes = { "n1" },
      resources = { { id = "db", managed = false, running = "n1" }, { id = "web", requires = "nothing" } },
      constraints = { { order = "db", before = "web" } },
    },
    outcome_of = "web",
    before = "Started on n1",
    since = "2.1.4",
    after = "Stopped",
  },

  demotion_needs_quorum = {
    cluster = {
      quorum = false,
      options = { no_quorum_policy = "demote" },
      nodes = { "n1" },
      resources = { { id = "db", promotable = true, requires = "nothing", promoted = "n1", promotion = { n1 = 5 } } },
    },
    outcome_of = "db:0",
    before = "Unpromoted on n1",
    since = "2.1.4",
    after = "Promoted on n1",
  },

  colocation_blocks_collectives = {
    cluster = {
      nodes = { "n1" },
      resources = { { id = "disk", target_role = "Stopped" }, "db", { group = "site", "web" } },
      constraints = { { order = "disk", before = "db" }, { colocate = "site", with = "db" } },
    },
    outcome_of = "web",
    before = "Started on n1",
    since = "2.1.5",
    after = "Stopped",
  },

  group_blocks_dependents = {
    cluster = {
      nodes = { "n1" },
      resources = { { id = "disk", target_role = "Stopped" }, { group = "store", "db" }, "web" },
      constraints = { { order = "disk", before = "store" }, { colocate = "web", with = "store" } },
    },
    outcome_of = "web",
    before = "Started on n1",
    since = "2.1.6",
    after = "Stopped",
  },

  blocked_member_bars_earlier = {
    cluster = {
      nodes = { "n1" },
      resources = { { group = "site", "ip", { id = "web", running = "n1", managed = false } } },
    },
    outcome_of = "ip",
    before = "Started on n1",
    since = "2.1.6",
    after = "Stopped",
  },

  probes_hold_inactive_instances = {
    cluster = {
      nodes = { "n1", "n2", { name = "n3", state = "pending" } },
      resources = { { id = "fence", agent = "stonith:fence_xvm" }, { id = "web", instances = 2, running = "n1" } },
    },
    outcome_of = "web:1",
    before = "Started on n2",
    since = "2.1.6",
    after = "Stopped",
  },

  -- Only the instance on n1 is promoted.
  interleaves_bundled_instances = {
    cluster = {
      resources = {
        {
          bundle = "box",
          "db",
          control_port = 3121,
          replicas = 2,
          promoted_max = 1,
          running = { "n1", "n2" },
          promotion = { ["box-0"] = 5 },
        },
        { id = "web", interleave = true },
      },
      constraints = { { order = "box", action = "promote", before = "web" } },
    },
    outcome_of = "web:1",
    before = "Started on n2",
    since = "2.1.6",
    after = "Stopped",
  },
}
