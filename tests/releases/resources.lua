-- The settings of resources, locations, node health and utilization.
local raw = require("tests.releases.raw")

local INFINITY = require("roost").INFINITY

local BY_CAPACITY = { placement_strategy = "utilization" }

return {
  modern_schema = {
    cluster = {
      resources = {
        {
          id = "web",
          failed = "n1",
          operations = { { "monitor", interval = "10s", meta = { role_after_failure = "Stopped" } } },
        },
      },
    },
    outcome_of = "web",
    before = "Stopped",
    since = "3.0.0",
    after = "Started on n1",
  },

  -- Only the second copy stops.
  stop_unexpected = {
    cluster = { resources = { { id = "web", running = { "n1", "n2" }, multiple_active = "stop_unexpected" } } },
    change_of = "web",
    before = "restart",
    since = "2.1.4",
    after = "stop",
  },

  invalid_threshold_is_infinity = {
    cluster = { resources = { { id = "web", migration_threshold = -1, fail_count = { n1 = 1 } } } },
    scores_of = "web",
    before = { n1 = -INFINITY, n2 = 0 },
    since = "3.0.0",
    after = { n1 = 0, n2 = 0 },
  },

  unique_by_default = {
    cluster = {
      nodes = { "n1" },
      resources = { { clone = "webs", "web", meta = { ["clone-max"] = 2, ["clone-node-max"] = 2 } } },
    },
    outcome_of = "web:1",
    before = "Stopped",
    since = "3.0.0",
    after = "Started on n1",
  },

  -- A set with an unknown member ties nothing together.
  drops_empty_groups = {
    cluster = {
      schema = "none",
      resources = { { tag = "group", id = "empty" }, "db", "web" },
      constraints = { { colocate = { "empty", "db", "web" } } },
    },
    scores_of = "web",
    before = { n1 = 0, n2 = -INFINITY },
    since = "3.0.0",
    after = { n1 = 0, n2 = 0 },
  },

  fence_quorum_policy = {
    cluster = {
      quorum = false,
      options = { no_quorum_policy = "fence" },
      resources = {
        { id = "fence", agent = "stonith:fence_xvm" },
        { id = "web", requires = "nothing", running = "n1" },
      },
      xml = { ["no-quorum-panic"] = "1" },
    },
    outcome_of = "web",
    before = "Started on n2",
    since = "2.1.9",
    after = "Stopped",
  },

  -- With this strategy green is 0, whatever node-health-green says.
  early_health_colours = {
    cluster = {
      options = { node_health_strategy = "migrate-on-red", node_health_green = 10 },
      resources = { { id = "web", running = "n1", meta = { ["resource-stickiness"] = "green" } } },
    },
    scores_of = "web",
    before = { n1 = 10, n2 = 0 },
    since = "2.1.4",
    after = { n1 = 0, n2 = 0 },
  },

  custom_health = {
    cluster = {
      options = { node_health_strategy = "custom" },
      nodes = { { name = "n1", transient = { ["#health-disk"] = -50 } } },
      resources = { "web" },
    },
    scores_of = "web",
    before = { n1 = 0 },
    since = "2.1.4",
    after = { n1 = -50 },
  },

  unhealthy_nodes_allowed = {
    cluster = {
      options = { node_health_strategy = "migrate-on-red" },
      nodes = { { name = "n1", transient = { ["#health-disk"] = "red" } } },
      resources = { { id = "web", allow_unhealthy_nodes = true } },
    },
    scores_of = "web",
    before = { n1 = -INFINITY },
    since = "2.1.4",
    after = { n1 = 0 },
  },

  ignores_negative_stickiness = {
    cluster = { resources = { { id = "web", running = "n1", stickiness = -10 } } },
    scores_of = "web",
    before = { n1 = -10, n2 = 0 },
    since = "2.1.4",
    after = { n1 = 0, n2 = 0 },
  },

  started_rules_apply = {
    cluster = {
      resources = { "web" },
      constraints = { { location = "web", rule = "#uname eq n2", role = "Started", score = 50 } },
    },
    scores_of = "web",
    before = { n1 = 0, n2 = 0 },
    since = "2.1.9",
    after = { n1 = 0, n2 = 50 },
  },

  plain_or_rules = {
    cluster = {
      nodes = { { name = "n1", score = 7, rack = "a" } },
      resources = { "web" },
      constraints = { { location = "web", rule = { any = { "rack eq a", "rack eq b" } }, score = 50 } },
    },
    scores_of = "web",
    before = { n1 = 64 },
    since = "2.1.9",
    after = { n1 = 57 },
  },

  lenient_score_attribute = {
    cluster = {
      nodes = { { name = "n1", weight = 10 }, "n2" },
      resources = { "web" },
      constraints = { { location = "web", rule = "defined #uname", score_attribute = "weight" } },
    },
    scores_of = "web",
    before = { n1 = 10, n2 = -INFINITY },
    since = "3.0.0",
    after = { n1 = 10, n2 = 0 },
  },

  strict_constraints = {
    cluster = {
      schema = "none",
      resources = { "db", "web" },
      constraints = { { colocate = "web", with = "db", xml = { ["rsc-role"] = "Leader" } } },
    },
    scores_of = "web",
    before = { n1 = 0, n2 = -INFINITY },
    since = "3.0.0",
    after = { n1 = 0, n2 = 0 },
  },

  -- Only the connection is on the node that shuts down.
  guests_take_no_lock = {
    cluster = {
      options = { shutdown_lock = true },
      nodes = {
        { name = "n1", transient = { shutdown = 1000 }, history = { { resource = "guest", "start" } } },
        { name = "n2", history = { { resource = "vm", "start" } } },
      },
      resources = { { id = "vm", guest = "guest" } },
    },
    scores_of = "guest",
    before = { guest = -INFINITY, n1 = -INFINITY, n2 = -INFINITY },
    since = "2.1.9",
    after = { guest = -INFINITY, n1 = -INFINITY, n2 = 0 },
  },

  -- web has 90 on both nodes, and n1 has fewer resources.
  staying_needs_base_score = {
    cluster = {
      nodes = { "n1", { name = "n2", score = -10 } },
      resources = { "db", { id = "web", running = "n2", stickiness = 100 } },
      constraints = { { location = "db", node = "n2" }, { location = "web", node = "n1", score = 90 } },
    },
    outcome_of = "web",
    before = "Started on n2",
    since = "2.1.5",
    after = "Started on n1",
  },

  bundle_utilization = {
    cluster = {
      options = BY_CAPACITY,
      nodes = { "n1", { name = "n2", capacity = { cpu = 1 } } },
      resources = { { bundle = "box", { id = "web", needs = { cpu = 1 } }, control_port = 3121 } },
    },
    outcome_of = "box-podman-0",
    before = "Started on n1",
    since = "2.1.4",
    after = "Started on n2",
  },

  transient_utilization = {
    cluster = {
      options = BY_CAPACITY,
      nodes = { { name = "n1", state = "unseen" } },
      resources = { { id = "web", needs = { cpu = 1 } } },
      xml = { raw.transient({ tag = "utilization", raw.nvpair("cpu", 1) }) },
    },
    outcome_of = "web",
    before = "Stopped",
    since = "2.1.6",
    after = "Started on n1",
  },

  -- Unmanaged resources stay although there is no room. Once they are counted, even a need of 0 does not fit.
  creates_missing_capacity = {
    cluster = {
      options = BY_CAPACITY,
      nodes = { "n1" },
      resources = {
        { id = "db", needs = { cpu = 1 }, running = "n1", managed = false },
        { id = "mail", needs = { cpu = 1 }, running = "n1", managed = false },
        { id = "web", needs = { cpu = 0 } },
      },
    },
    outcome_of = "web",
    before = "Started on n1",
    since = "2.1.4",
    after = "Stopped",
  },

  missing_capacity_is_zero = {
    cluster = {
      options = BY_CAPACITY,
      nodes = { "n1" },
      resources = {
        { id = "db", needs = { cpu = 1 }, running = "n1", managed = false },
        { id = "web", needs = { cpu = 0 } },
      },
    },
    outcome_of = "web",
    before = "Started on n1",
    since = "2.1.9",
    after = "Stopped",
  },

  -- The only room goes to the one with the higher score where it runs. The bundle's connection runs on n1.
  bundle_runs_with_containers = {
    cluster = {
      options = BY_CAPACITY,
      nodes = {
        { name = "n1", history = { { resource = "box-0", "start" } } },
        { name = "n2", capacity = { cpu = 1 }, history = { { resource = "box-podman-0", "start" } } },
      },
      resources = {
        { id = "web", needs = { cpu = 1 }, running = "n2", stickiness = 5 },
        { bundle = "box", { id = "db", needs = { cpu = 1 } }, control_port = 3121 },
      },
      constraints = { { location = "box", node = "n2", score = 10 } },
    },
    outcome_of = "web",
    before = "Started on n2",
    since = "2.1.6",
    after = "Stopped",
  },
}
