-- What the cluster does to carry out a plan.

local FENCE = { id = "fence", agent = "stonith:fence_xvm" }
local UNFENCE = { id = "fence", agent = "stonith:fence_scsi", provides = "unfencing" }
local NO_PARAMETERS = "f2317cad3d54cec5d7d7aa7d0bf35cf8"
local MIGRATES = { "migrate_to", source = "n1", target = "n2" }

local function started_with(attributes)
  return { { name = "n1", history = { { resource = "web", { "start", xml = attributes } } } } }
end

-- `since` turns the switch on, and with it the text appears or disappears.
local function appears(since, case)
  case.since = since
  case.before = false
  case.after = true
  return case
end

local function disappears(since, case)
  case.since = since
  case.before = true
  case.after = false
  return case
end

return {
  newer_wording = disappears("2.1.4", {
    cluster = { nodes = { "n1", { name = "n2", transient = { shutdown = 1 } } } },
    summary_has = "Shutdown n2",
  }),

  -- There is no device to fence n1 with, and web's monitor there is for the wrong role.
  unclean_nodes_run_nothing = disappears("2.1.4", {
    cluster = {
      options = { stonith_enabled = true },
      nodes = {
        {
          name = "n1",
          transient = { terminate = "true" },
          history = { { resource = "web", "start", { "monitor", interval = "20s" } } },
        },
      },
      resources = { { id = "web", operations = { { "monitor", interval = "20s", role = "Stopped" } } } },
    },
    graph_has = '"Cancel web_monitor_20000 n1" [ style=bold',
  }),

  maintenance_follows_node = appears("2.1.6", {
    cluster = {
      nodes = {
        { name = "n1", history = { { resource = "web", "start", { "monitor", interval = "20s" } } } },
        { name = "n2", attributes = { maintenance = "true" }, history = { { resource = "web", "start" } } },
      },
      resources = { { id = "web", operations = { { "monitor", interval = "20s" } } } },
    },
    graph_has = '"Cancel web_monitor_20000 n1" [ style=bold',
  }),

  plainer_digests = disappears("2.1.4", {
    cluster = {
      nodes = started_with({ ["op-digest"] = "efbe59c8a404784e29c289f275adeef1" }),
      resources = { { id = "web", params = { motd = "é" } } },
    },
    summary_has = "Restart web",
  }),

  plain_group_stop = disappears("2.1.5", {
    cluster = {
      resources = {
        {
          group = "site",
          { id = "ip", target_role = "Stopped" },
          { id = "disk", managed = false },
          "web",
          running = "n1",
        },
      },
    },
    summary_has = "required site stop",
  }),

  opening_before_closing = disappears("2.1.5", {
    cluster = {
      resources = {
        { id = "disk", promotable = true, promoted_max = 2, promotion = { n1 = 5, n2 = 5 }, running = { "n1", "n2" } },
        { id = "db", promotable = true, interleave = true, promotion = { n1 = 5 }, running = { "n1", "n2" } },
      },
      constraints = { { order = "disk", action = "promote", before = "db", then_action = "promote" } },
    },
    graph_has = '"db-clone_promote_0" -> "db_promote_0 n2"',
  }),

  abandons_migrations = appears("2.1.5", {
    cluster = {
      nodes = {
        { name = "n1", history = { { resource = "web", "start", MIGRATES } } },
        { name = "n2", history = { { resource = "web", { "monitor", result = "not running", call = 1, time = 1 } } } },
      },
      resources = { { id = "web", allow_migrate = false } },
      constraints = { { ban = "web", node = "n1" } },
    },
    graph_has = '"web_stop_0 n2"',
  }),

  monitors_need_a_node = appears("2.1.5", {
    cluster = {
      resources = {
        { id = "web", managed = false, operations = { { "monitor", interval = "20s", role = "Stopped" } } },
      },
    },
    graph_has = '"web_monitor_20000 n2"',
  }),

  own_parameters_restart = appears("2.1.5", {
    cluster = {
      nodes = started_with({
        ["op-digest"] = NO_PARAMETERS,
        ["op-force-restart"] = "",
        ["op-restart-digest"] = NO_PARAMETERS,
      }),
      resources = { { id = "web", operations = { { "start", interval = 0, params = { depth = 1 } } } } },
    },
    summary_has = "Restart web",
  }),

  cluster_nodes_go_stale = appears("2.1.5", {
    cluster = {
      nodes = { { name = "n1", transient = { ["#node-unfenced"] = 1, ["#digests-all"] = "old:fence_scsi:0," } } },
      resources = { UNFENCE },
    },
    graph_has = "stonith 'on' n1",
  }),

  cloned_devices_wait_together = appears("2.1.6", {
    cluster = { clones = { UNFENCE } },
    graph_has = '"fence:0_monitor_0 n1" -> "fence-clone_start_0"',
  }),

  -- In the one instance, ip starts while web stops.
  restarts_count_by_primitive = appears("2.1.6", {
    cluster = {
      resources = {
        {
          clone = "sites",
          instances = 1,
          { group = "site", "ip", { id = "web", running = "n1", target_role = "Stopped" } },
        },
        { id = "vm", allow_migrate = true, running = "n1", meta = { ["restart-type"] = "restart" } },
      },
      constraints = { { ban = "vm", node = "n1" }, { order = "sites", before = "vm", kind = "Optional" } },
    },
    summary_has = "Migrate vm",
  }),

  -- vm has migrated to n2 and stopped there, but was never stopped on n1.
  one_way_holds_required_stops = appears("2.1.6", {
    cluster = {
      nodes = {
        { name = "n1", history = { { resource = "vm", "start", MIGRATES } } },
        {
          name = "n2",
          history = {
            {
              resource = "vm",
              { "migrate_from", source = "n1", target = "n2", result = "ok" },
              { "monitor", result = "not running" },
            },
          },
        },
      },
      resources = { { id = "disk", target_role = "Stopped" }, { id = "vm", target_role = "Stopped" } },
      constraints = { { order = "disk", before = "vm", then_action = "stop", symmetrical = false } },
    },
    graph_has = '"vm_stop_0 n1" [ style=dashed',
  }),

  orders_all_instances = appears("2.1.7", {
    cluster = { nodes = { "n1", "n2", "n3" }, resources = { { id = "web", instances = 3, ordered = true } } },
    graph_has = '"web:0_start_0 n1" -> "web:2_start_0 n3"',
  }),

  says_unmigrateable = appears("2.1.7", {
    cluster = {
      resources = { { id = "disk", running = "n1" }, { id = "vm", allow_migrate = true, running = "n1" } },
      constraints = { { ban = "disk", node = "n1" }, { ban = "vm", node = "n1" }, { order = "disk", before = "vm" } },
    },
    summary_has = "unmigrateable disk stop",
  }),

  bare_serialize = appears("2.1.7", {
    cluster = {
      nodes = { "n1" },
      resources = { "disk", { id = "web", running = "n1" } },
      constraints = {
        { id = "one", order = "disk", before = "web", kind = "Serialize" },
        { order = "disk", before = "web" },
      },
    },
    summary_has = "Restart web",
  }),

  groups_never_notify = appears("2.1.7", {
    cluster = {
      nodes = { "n1" },
      resources = { { group = "store", "disk", meta = { notify = true } }, "web" },
      constraints = { { order = "store", before = "web" } },
    },
    graph_has = '"store_running_0" -> "web_start_0 n1"',
  }),

  ignores_probe_complete = disappears("3.0.0", {
    cluster = { nodes = { { name = "n1", transient = { probe_complete = "false" } } }, resources = { "web" } },
    graph_has = "probe_again n1",
  }),

  fences_concurrently = disappears("3.0.0", {
    cluster = {
      nodes = { "n1", { name = "n2", state = "lost" }, { name = "n3", state = "lost" } },
      resources = { FENCE },
    },
    graph_has = [["stonith 'reboot' n2" -> "stonith 'reboot' n3"]],
  }),
}
