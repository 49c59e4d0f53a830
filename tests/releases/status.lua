-- The states of nodes, and the histories of resources.
local raw = require("tests.releases.raw")

local INFINITY = require("roost").INFINITY

local UNSEEN = { { name = "n1", state = "unseen" } }

-- A cluster in which web has these histories. Its stickiness shows whether it is taken to run on just one node.
local function with_history(on_n1, on_n2)
  on_n1.resource = "web"
  if on_n2 then
    on_n2.resource = "web"
  end
  return {
    now = 5000,
    nodes = { { name = "n1", history = { on_n1 } }, { name = "n2", history = { on_n2 } } },
    resources = { { id = "web", stickiness = 100, allow_migrate = true } },
  }
end

local MIGRATES = { "migrate_to", source = "n1", target = "n2", call = 10, time = 1000 }

-- Without fencing, a failed stop blocks the resource, which holds it where it is.
local EXPIRED_STOP = {
  now = 5000,
  nodes = {
    { name = "n1", history = { { resource = "web", "start", { "stop", result = "not installed", time = 1000 } } } },
    "n2",
  },
  resources = { { id = "web", failure_timeout = 60 } },
}

-- A failure bans n1, unless the digest says that the parameters have changed since.
local function with_digest(web, digest)
  local failure = { "monitor", interval = "10s", result = "not running", xml = { ["op-digest"] = digest } }
  return {
    defaults = { migration_threshold = 1 },
    nodes = {
      {
        name = "n1",
        transient = { ["fail-count-web#monitor_10000"] = 1 },
        history = { { resource = "web", "start", failure } },
      },
    },
    resources = { web },
  }
end

return {
  named_node_states = {
    cluster = { nodes = UNSEEN, resources = { "web" }, xml = { raw.status({ uname = "n1" }) } },
    outcome_of = "web",
    before = "Started on n1",
    since = "2.1.4",
    after = "Stopped",
  },

  nameless_node_states = {
    cluster = { nodes = UNSEEN, resources = { "web" }, xml = { raw.status({ id = "n1" }) } },
    outcome_of = "web",
    before = "Stopped",
    since = "2.1.7",
    after = "Started on n1",
  },

  membership_times = {
    cluster = {
      nodes = { { name = "n1", state = { in_ccm = "1000", crmd = "1000", join = "member", expected = "member" } } },
      resources = { "web" },
    },
    outcome_of = "web",
    before = "Stopped",
    since = "2.1.7",
    after = "Started on n1",
  },

  -- The probe on n2 is read after the remote node's wish to shut down.
  late_remote_shutdown = {
    cluster = {
      nodes = { "n1", { name = "far", transient = { shutdown = 1000 } }, "n2" },
      resources = { { remote = "far", running = "n1", stopped = "n2" } },
    },
    outcome_of = "far",
    before = "Started on n1",
    since = "2.1.4",
    after = "Stopped",
  },

  -- A failed resource counts as running, so web would be active twice.
  masked_probes = {
    cluster = with_history({ { "monitor", result = "invalid", expected = "not running" } }, { "start" }),
    scores_of = "web",
    before = { n1 = -INFINITY, n2 = 0 },
    since = "2.1.4",
    after = { n1 = -INFINITY, n2 = 100 },
  },

  -- The status 10 says that there was no fence device.
  fencing_statuses = {
    cluster = with_history({ { "start", status = 10, result = "error" } }),
    scores_of = "web",
    before = { n1 = 0, n2 = 0 },
    since = "2.1.4",
    after = { n1 = -INFINITY, n2 = 0 },
  },

  expired_results_count = {
    cluster = EXPIRED_STOP,
    scores_of = "web",
    before = { n1 = 0, n2 = 0 },
    since = "2.1.4",
    after = { n1 = INFINITY, n2 = 0 },
  },

  expired_results_are_void = {
    cluster = EXPIRED_STOP,
    scores_of = "web",
    before = { n1 = INFINITY, n2 = 0 },
    since = "2.1.6",
    after = { n1 = 0, n2 = 0 },
  },

  skips_cancelled = {
    cluster = with_history({ { "monitor", status = "cancelled", result = "not installed", expected = "not running" } }),
    scores_of = "web",
    before = { n1 = -INFINITY, n2 = 0 },
    since = "2.1.6",
    after = { n1 = 0, n2 = 0 },
  },

  -- The result 190 is "degraded".
  degraded_any_action = {
    cluster = {
      nodes = { { name = "n1", history = { { resource = "web", { "start", result = 190 } } } } },
      resources = { { id = "web", operations = { { "start", on_fail = "stop" } } } },
    },
    outcome_of = "web",
    before = "Stopped",
    since = "2.1.6",
    after = "Started on n1",
  },

  skips_stale_pending = {
    cluster = with_history({
      { "start", result = "error", time = 2000 },
      { "stop", time = 3000 },
      { "start", status = "pending", time = 1000, id = "web_start_0" },
    }),
    scores_of = "web",
    before = { n1 = 100, n2 = 0 },
    since = "2.1.6",
    after = { n1 = 0, n2 = 0 },
  },

  -- The start has no rc-code.
  huge_codes_are_unreadable = {
    cluster = with_history({ { "start", xml = { ["op-status"] = "4294967296" } } }),
    scores_of = "web",
    before = { n1 = 0, n2 = 0 },
    since = "2.1.4",
    after = { n1 = 100, n2 = 0 },
  },

  skips_unreadable_status = {
    cluster = with_history({ { "start", xml = { ["op-status"] = "soon" } } }),
    scores_of = "web",
    before = { n1 = 100, n2 = 0 },
    since = "2.1.6",
    after = { n1 = 0, n2 = 0 },
  },

  bad_result_is_error = {
    cluster = {
      nodes = {
        { name = "n1", history = { { resource = "web", raw.entry({ operation = "start", ["call-id"] = 1 }) } } },
      },
      resources = { { id = "web", operations = { { "start", on_fail = "stop" } } } },
    },
    outcome_of = "web",
    before = "Started on n1",
    since = "2.1.6",
    after = "Stopped",
  },

  skips_unknown_entries = {
    cluster = with_history({ "reload" }),
    scores_of = "web",
    before = { n1 = 100, n2 = 0 },
    since = "3.0.0",
    after = { n1 = 0, n2 = 0 },
  },

  -- The stop on the target is the later by time, and the earlier by call id.
  entries_know_their_node = {
    cluster = with_history({ MIGRATES }, { { "stop", call = 2, time = 2000 } }),
    scores_of = "web",
    before = { n1 = 0, n2 = 0 },
    since = "2.1.5",
    after = { n1 = 100, n2 = 0 },
  },

  -- The stop, which names no node, is the later by call id, and the earlier by time.
  entries_need_their_node = {
    cluster = with_history({
      { "start", call = 1, time = 2000 },
      raw.entry({ operation = "stop", ["rc-code"] = 0, ["call-id"] = 2, ["last-rc-change"] = 1000 }),
    }),
    scores_of = "web",
    before = { n1 = 0, n2 = 0 },
    since = "3.0.0",
    after = { n1 = 100, n2 = 0 },
  },

  operations_by_name = {
    cluster = {
      nodes = {
        {
          name = "n1",
          history = { { resource = "web", { "start", result = "error", xml = { operation_key = "old_start_0" } } } },
        },
      },
      resources = { { id = "web", operations = { { "start", on_fail = "stop" } } } },
    },
    outcome_of = "web",
    before = "Started on n1",
    since = "2.1.7",
    after = "Stopped",
  },

  migrations_by_time = {
    cluster = with_history({ MIGRATES }, { { "stop", call = 20, time = 2000 } }),
    scores_of = "web",
    before = { n1 = 0, n2 = 0 },
    since = "2.1.5",
    after = { n1 = 100, n2 = 0 },
  },

  cleaned_migration_target = {
    cluster = with_history({ MIGRATES }),
    scores_of = "web",
    before = { n1 = 0, n2 = 0 },
    since = "2.1.5",
    after = { n1 = 100, n2 = 0 },
  },

  long_fail_counts_only = {
    cluster = {
      feature_set = "3.0.10",
      nodes = { { name = "n1", transient = { ["fail-count-web"] = 1 } } },
      resources = { { id = "web", migration_threshold = 1 } },
    },
    scores_of = "web",
    before = { n1 = -INFINITY },
    since = "3.0.0",
    after = { n1 = 0 },
  },

  -- The digest is that of motd="it's" and a timeout of 20 seconds.
  plain_apostrophes = {
    cluster = with_digest(
      { id = "web", monitor = "10s", params = { motd = "it's" } },
      "58f5d091e2635926c35382af5d4627b5"
    ),
    scores_of = "web",
    before = { n1 = 0 },
    since = "2.1.9",
    after = { n1 = -INFINITY },
  },

  -- The digest is that of a timeout of 20 seconds.
  zero_timeout_is_default = {
    cluster = with_digest(
      { id = "web", operations = { { "monitor", interval = "10s", timeout = 0 } } },
      "4811cef7f7f94e3a35a70be7916cb2fd"
    ),
    scores_of = "web",
    before = { n1 = 0 },
    since = "2.1.9",
    after = { n1 = -INFINITY },
  },

  injected_failures_ban = {
    cluster = { resources = { { id = "web", running = "n1" } } },
    events = { { op_inject = "web_start_0@n1=1" } },
    simulated = true,
    scores_of = "web",
    before = { n1 = 0, n2 = 0 },
    since = "3.0.0",
    after = { n1 = -INFINITY, n2 = 0 },
  },
}
