-- Values, rules and sets of nvpairs.
local raw = require("tests.releases.raw")

local INFINITY = require("roost").INFINITY

local STICKY = { tag = "meta_attributes", id = "sticky", raw.nvpair("resource-stickiness", 50) }
local BY_WEIGHT = { location = "web", rule = "defined weight", score_attribute = "weight" }
local DUMMY = { tag = "rsc_expression", class = "ocf", provider = "pacemaker", type = "Dummy" }

local STOPS_AFTER_FAILING_ON_N1 = {
  resources = { { id = "web", monitor = "10s", running = "n1", failed = "n1" } },
  xml = {
    {
      tag = "op_defaults",
      {
        tag = "meta_attributes",
        raw.rule({ tag = "expression", attribute = "#uname", operation = "eq", value = "n1" }),
        raw.nvpair("on-fail", "stop"),
      },
    },
  },
}

return {
  invalid_number_is_zero = {
    cluster = { nodes = { { name = "n1", weight = "heavy" } }, resources = { "web" }, constraints = { BY_WEIGHT } },
    scores_of = "web",
    before = { n1 = -1 },
    since = "2.1.4",
    after = { n1 = 0 },
  },

  -- The first to be placed takes n1.
  priority_is_score = {
    cluster = { resources = { "web", { id = "db", priority = "INFINITY" } } },
    outcome_of = "db",
    before = "Started on n2",
    since = "2.1.4",
    after = "Started on n1",
  },

  promoted_role_names = {
    cluster = {
      resources = {
        {
          id = "db",
          promotable = true,
          instances = 1,
          promotion = { n1 = 5 },
          meta = { ["target-role"] = "Unpromoted" },
        },
      },
    },
    outcome_of = "db:0",
    before = "Promoted on n1",
    since = "2.1.4",
    after = "Unpromoted on n1",
  },

  -- The last failure is eleven seconds old.
  rounded_seconds = {
    cluster = {
      now = 1010,
      defaults = { migration_threshold = 1, failure_timeout = "10600ms" },
      resources = { { id = "web", fail_count = { n1 = 1 }, last_failure = { n1 = 999 } } },
    },
    scores_of = "web",
    before = { n1 = 0, n2 = 0 },
    since = "3.0.0",
    after = { n1 = -INFINITY, n2 = 0 },
  },

  set_references_resume = {
    cluster = {
      resources = {
        { id = "db", xml = { { tag = "meta_attributes", id = "shared", raw.nvpair("priority", 1) } } },
        { id = "web", running = "n1", xml = { { tag = "meta_attributes", ["id-ref"] = "shared" }, STICKY } },
      },
    },
    scores_of = "web",
    before = { n1 = 0, n2 = 0 },
    since = "2.1.4",
    after = { n1 = 50, n2 = 0 },
  },

  references_stay_in_copy = {
    cluster = {
      nodes = { "n1" },
      resources = {
        { id = "db", xml = { STICKY } },
        {
          clone = "webs",
          { id = "web", running = "n1", xml = { { tag = "meta_attributes", ["id-ref"] = "sticky" } } },
        },
      },
    },
    scores_of = "web:0",
    before = { n1 = 50 },
    since = "2.1.9",
    after = { n1 = 1 },
  },

  highest_set_overrides = {
    cluster = {
      nodes = { { name = "n1", state = "unseen" } },
      resources = { "web" },
      constraints = { BY_WEIGHT },
      xml = {
        raw.transient(
          { tag = "instance_attributes", score = 1, raw.nvpair("weight", 10) },
          { tag = "instance_attributes", score = 2, raw.nvpair("weight", 20) }
        ),
      },
    },
    scores_of = "web",
    before = { n1 = 10 },
    since = "2.1.7",
    after = { n1 = 20 },
  },

  first_nvpair_overrides = {
    cluster = {
      nodes = { { name = "n1", state = "unseen" } },
      resources = { "web" },
      constraints = { BY_WEIGHT },
      xml = { raw.transient({ tag = "instance_attributes", raw.nvpair("weight", 10), raw.nvpair("weight", 20) }) },
    },
    scores_of = "web",
    before = { n1 = 20 },
    since = "3.0.0",
    after = { n1 = 10 },
  },

  value_source_everywhere = {
    cluster = {
      nodes = { { name = "n1", rack = "a" } },
      resources = { { id = "web", params = { home = "a" } } },
      constraints = { { location = "web", rule = { test = "rack eq home", source = "param" }, score = 50 } },
    },
    scores_of = "web",
    before = { n1 = 0 },
    since = "2.1.4",
    after = { n1 = 50 },
  },

  nodeless_expressions = {
    cluster = {
      resources = { { id = "web", running = "n1" } },
      xml = {
        {
          tag = "rsc_defaults",
          {
            tag = "meta_attributes",
            raw.rule({ tag = "expression", attribute = "rack", operation = "not_defined" }),
            raw.nvpair("resource-stickiness", 50),
          },
        },
      },
    },
    scores_of = "web",
    before = { n1 = 0, n2 = 0 },
    since = "2.1.9",
    after = { n1 = 50, n2 = 0 },
  },

  any_provider = {
    cluster = {
      resources = { { id = "web", running = "n1" } },
      xml = {
        {
          tag = "rsc_defaults",
          {
            tag = "meta_attributes",
            raw.rule({ tag = "rsc_expression", type = "Dummy" }),
            raw.nvpair("resource-stickiness", 50),
          },
        },
      },
    },
    scores_of = "web",
    before = { n1 = 0, n2 = 0 },
    since = "2.1.9",
    after = { n1 = 50, n2 = 0 },
  },

  -- The group has no agent, so it gets the general default.
  defaults_by_agent = {
    cluster = {
      resources = { { group = "site", "web", running = "n1" } },
      xml = {
        {
          tag = "rsc_defaults",
          { tag = "meta_attributes", score = 2, raw.rule(DUMMY), raw.nvpair("resource-stickiness", 50) },
          { tag = "meta_attributes", score = 1, raw.nvpair("resource-stickiness", 5) },
        },
      },
    },
    scores_of = "web",
    before = { n1 = 5, n2 = 0 },
    since = "2.1.4",
    after = { n1 = 50, n2 = 0 },
  },

  -- The operation "defined" takes no value.
  strict_rules = {
    cluster = {
      nodes = { { name = "n1", rack = "a" } },
      resources = { "web" },
      constraints = {
        {
          location = "web",
          score = 50,
          rule = { tag = "expression", attribute = "rack", operation = "defined", value = "a" },
        },
      },
    },
    scores_of = "web",
    before = { n1 = 50 },
    since = "3.0.0",
    after = { n1 = 0 },
  },

  operation_rules_see_node = {
    cluster = STOPS_AFTER_FAILING_ON_N1,
    outcome_of = "web",
    before = "Started on n1",
    since = "2.1.7",
    after = "Stopped",
  },

  operation_rules_see_no_node = {
    cluster = STOPS_AFTER_FAILING_ON_N1,
    outcome_of = "web",
    before = "Stopped",
    since = "3.0.0",
    after = "Started on n1",
  },
}
