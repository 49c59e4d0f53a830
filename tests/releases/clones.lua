-- Clones, bundles and promotion.
local INFINITY = require("roost").INFINITY

return {
  -- The instance that is placed second finds the other's node full. mail's wish for n2 made web:1 the first.
  drops_zero_colocations = {
    cluster = {
      resources = { { id = "web", running = { "n1", "n2" }, instances = 2 }, "db", "mail" },
      constraints = {
        { colocate = "web", with = "db", score = 0 },
        { colocate = "mail", with = "db" },
        { location = "mail", node = "n2", score = 100 },
      },
    },
    scores_of = "web:1",
    before = { n1 = 0, n2 = 1 },
    since = "2.1.4",
    after = { n1 = -INFINITY, n2 = 1 },
  },

  -- The connection's stickiness reached the container, at a hundredth.
  running_container_stays = {
    cluster = {
      defaults = { stickiness = 100 },
      resources = { { bundle = "box", "web", control_port = 3121, running = "n1" } },
    },
    scores_of = "box-podman-0",
    before = { n1 = 101, n2 = 0 },
    since = "2.1.5",
    after = { n1 = 100, n2 = 0 },
  },

  placed_instance_follows_roles = {
    cluster = {
      nodes = { "n1" },
      resources = {
        { id = "disk", promotable = true, promotion = { n1 = 5 } },
        { id = "db", promotable = true, promotion = { n1 = 100 } },
      },
      constraints = { { colocate = "db", role = "Unpromoted", with = "disk", with_role = "Promoted", score = -30 } },
    },
    promotion_of = "db:0",
    before = 100,
    since = "2.1.5",
    after = 130,
  },

  whole_inheritance = {
    cluster = {
      resources = { "db", { id = "web", instances = 2 } },
      constraints = { { colocate = "web", with = "db", score = 100 } },
    },
    scores_of = "web:0",
    before = { n1 = 0, n2 = 0 },
    since = "2.1.7",
    after = { n1 = 100, n2 = 0 },
  },

  container_has_instance_role = {
    cluster = {
      nodes = { "n1" },
      resources = {
        { bundle = "box", "db", control_port = 3121, promoted_max = 1, promoted = "n1", promotion = { ["box-0"] = 5 } },
        "web",
      },
      constraints = { { colocate = "web", with = "box", with_role = "Promoted", score = 100 } },
    },
    scores_of = "web",
    before = { n1 = 0 },
    since = "2.1.7",
    after = { n1 = 100 },
  },

  -- An anonymous clone has one instance for each node, whatever per_node says.
  real_node_limits = {
    cluster = {
      resources = { { id = "db", instances = 2 }, { id = "web", interleave = true, unique = false, per_node = 2 } },
      constraints = { { colocate = "web", with = "db" } },
    },
    scores_of = "web:0",
    before = { n1 = 0, n2 = 0 },
    since = "2.1.7",
    after = { n1 = 0, n2 = -INFINITY },
  },

  restriction_adds_no_nodes = {
    cluster = {
      options = { symmetric_cluster = false },
      resources = { { id = "db", instances = 2 }, "web" },
      constraints = {
        { location = "db", rule = "defined #uname", score = 0 },
        { location = "web", node = "n1", score = 0 },
        { colocate = "web", with = "db" },
      },
    },
    scores_of = "web",
    before = { n1 = 0, n2 = -INFINITY },
    since = "2.1.7",
    after = { n1 = 0 },
  },

  -- An instance with a negative colocated score went first, and so found no node full.
  plain_instance_order = {
    cluster = {
      resources = { "db", { id = "web", running = { "n1", "n2" }, instances = 2 } },
      constraints = {
        { colocate = "web", with = "db", score = 500000 },
        { location = "db", node = "n1", score = -100 },
      },
    },
    scores_of = "web:0",
    before = { n1 = 1, n2 = 0 },
    since = "2.1.5",
    after = { n1 = 1, n2 = -INFINITY },
  },

  repeated_attempts = {
    cluster = {
      resources = { { id = "web", instances = 2, running = "n1" } },
      constraints = { { location = "web", node = "n2", score = 100 } },
    },
    outcome_of = "web:0",
    before = "Started on n2",
    since = "2.1.7",
    after = "Started on n1",
  },

  plain_promotion_sum = {
    cluster = {
      nodes = { "n1" },
      resources = { { group = "store", { id = "disk", promotion = { n1 = 10 } }, "db", promotable = true } },
    },
    promotion_of = "store:0",
    before = 9,
    since = "2.1.5",
    after = 10,
  },

  promotion_by_new_host = {
    cluster = {
      nodes = { { name = "n1", transient = { ["master-db"] = 5 } } },
      resources = {
        { bundle = "box", { id = "db", container_attribute_target = "host" }, control_port = 3121, promoted_max = 1 },
      },
    },
    promotion_of = "db:0",
    before = -1,
    since = "2.1.7",
    after = 5,
  },

  stopped_primary_blocks_promotion = {
    cluster = {
      nodes = { "n1" },
      resources = { { id = "ip", managed = false }, { id = "db", promotable = true, promotion = { n1 = 5 } } },
      constraints = { { colocate = "db", role = "Promoted", with = "ip" } },
    },
    promotion_of = "db:0",
    before = 5,
    since = "2.1.9",
    after = -INFINITY,
  },

  groups_take_priority_changes = {
    cluster = {
      nodes = { "n1" },
      resources = { "ip", { group = "store", "db", promotable = true, promotion = { n1 = 5 } } },
      constraints = { { colocate = "store", role = "Promoted", with = "ip", score = 100 } },
    },
    promotion_of = "store:0",
    before = 5,
    since = "2.1.9",
    after = 105,
  },

  -- A tenth of ip's 300 was added to db's own 5 and the colocation's score.
  promotion_ignores_primaries = {
    cluster = {
      resources = { "ip", { id = "db", promotable = true, instances = 1, promotion = { n1 = 5 } } },
      constraints = {
        { colocate = "db", role = "Promoted", with = "ip", score = 100000 },
        { location = "ip", node = "n1", score = 300 },
      },
    },
    promotion_of = "db:0",
    before = 100035,
    since = "2.1.9",
    after = 100005,
  },

  inactive_instances_last = {
    cluster = { nodes = { "n1" }, resources = { { id = "db", promotable = true, instances = 2 } } },
    promotion_of = "db:1",
    before = 0,
    since = "2.1.9",
    after = -INFINITY,
  },
}
