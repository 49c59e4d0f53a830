-- Colocations of primitives and groups.
local INFINITY = require("roost").INFINITY

local function resource_set(sequential, ...)
  local set = { tag = "resource_set", sequential = sequential }
  for i, id in ipairs({ ... }) do
    set[i] = { tag = "resource_ref", id = id }
  end
  return set
end

-- mail prefers n2, and depends on db through a group.
local THROUGH_A_GROUP = {
  resources = { "db", { group = "site", "web" }, "mail" },
  constraints = {
    { colocate = "site", with = "db" },
    { colocate = "mail", with = "site" },
    { location = "mail", node = "n2", score = 100 },
  },
}

return {
  influence = {
    cluster = {
      resources = { { id = "db", running = "n1" }, { id = "web", critical = false } },
      constraints = { { colocate = "web", with = "db" }, { location = "web", node = "n2", score = 100 } },
    },
    scores_of = "db",
    before = { n1 = 0, n2 = 100 },
    since = "2.1.4",
    after = { n1 = 0, n2 = 0 },
  },

  bad_member_drops_neighbours = {
    cluster = {
      schema = "none",
      resources = { "db", "web" },
      constraints = {
        { tag = "rsc_colocation", score = "INFINITY", resource_set(true, "gone"), resource_set(true, "db", "web") },
      },
    },
    scores_of = "web",
    before = { n1 = 0, n2 = 0 },
    since = "2.1.4",
    after = { n1 = 0, n2 = -INFINITY },
  },

  bad_member_is_skipped = {
    cluster = {
      schema = "none",
      resources = { "db", "web" },
      constraints = {
        { tag = "rsc_colocation", score = "INFINITY", resource_set(false, "gone", "web"), resource_set(true, "db") },
      },
    },
    scores_of = "web",
    before = { n1 = 0, n2 = 0 },
    since = "2.1.7",
    after = { n1 = 0, n2 = -INFINITY },
  },

  listed_sets_ask_primary = {
    cluster = {
      resources = { { id = "db", running = "n1", critical = false }, "web" },
      constraints = {
        { colocate = { "web", "db", ordering = "listed" } },
        { location = "web", node = "n2", score = 100 },
      },
    },
    scores_of = "db",
    before = { n1 = 0, n2 = 100 },
    since = "2.1.7",
    after = { n1 = 0, n2 = 0 },
  },

  members_follow_past_unmanaged = {
    cluster = {
      resources = { "db", { group = "site", { id = "ip", managed = false, running = "n2" }, "web" } },
      constraints = { { colocate = "site", with = "db" }, { ban = "db", node = "n2" } },
    },
    outcome_of = "web",
    before = "Started on n2",
    since = "2.1.4",
    after = "Stopped",
  },

  plain_group_dependents = {
    cluster = THROUGH_A_GROUP,
    scores_of = "db",
    before = { n1 = 0, n2 = 100 },
    since = "2.1.5",
    after = { n1 = 0, n2 = 0 },
  },

  effective_lists = {
    cluster = THROUGH_A_GROUP,
    scores_of = "db",
    before = { n1 = 0, n2 = 0 },
    since = "2.1.6",
    after = { n1 = 0, n2 = 100 },
  },

  -- Each colocation passes on a half.
  factors_multiply = {
    cluster = {
      resources = { "disk", "db", "web" },
      constraints = {
        { colocate = "db", with = "disk", score = 500000 },
        { colocate = "web", with = "db", score = 500000 },
        { location = "web", node = "n2", score = 100 },
      },
    },
    scores_of = "disk",
    before = { n1 = 0, n2 = 50 },
    since = "2.1.6",
    after = { n1 = 0, n2 = 25 },
  },

  repeats_first_colocation = {
    cluster = {
      nodes = { "n1" },
      resources = { "db", "disk", "mail", { group = "site", "web" } },
      constraints = {
        { colocate = "web", with = "mail", score = 1 },
        { colocate = "site", with = "db", score = 10 },
        { colocate = "site", with = "disk", score = 100 },
      },
    },
    scores_of = "web",
    before = { n1 = 111 },
    since = "2.1.7",
    after = { n1 = 21 },
  },

  members_share_colocations = {
    cluster = {
      resources = { "db", { group = "site", "ip", "web" } },
      constraints = { { colocate = "web", with = "db", score = 100 } },
    },
    scores_of = "ip",
    before = { n1 = 0, n2 = 0 },
    since = "2.1.7",
    after = { n1 = 100, n2 = 0 },
  },

  host_values = {
    cluster = {
      resources = {
        { id = "vm", guest = "guest", running = "n1" },
        "db",
        { id = "web", container_attribute_target = "host" },
      },
      constraints = {
        { location = "vm", node = "n1" },
        { location = "db", node = "n1" },
        { colocate = "web", with = "db", score = 100 },
      },
    },
    scores_of = "web",
    before = { guest = 0, n1 = 100, n2 = 0 },
    since = "2.1.7",
    after = { guest = 100, n1 = 100, n2 = 0 },
  },

  -- db is never promoted.
  plain_negative_roles = {
    cluster = {
      resources = { "db", "web" },
      constraints = { { colocate = "web", with = "db", with_role = "Promoted", score = -100 } },
    },
    scores_of = "web",
    before = { n1 = -100, n2 = 0 },
    since = "2.1.7",
    after = { n1 = 0, n2 = 0 },
  },

  double_negatives = {
    cluster = {
      resources = { "db", "web" },
      constraints = { { colocate = "web", with = "db", score = "-INFINITY" }, { ban = "web", node = "n2" } },
    },
    scores_of = "db",
    before = { n1 = 0, n2 = 0 },
    since = "2.1.7",
    after = { n1 = 0, n2 = INFINITY },
  },

  members_carry_locations = {
    cluster = {
      resources = { "db", { group = "site", "ip", "web" } },
      constraints = { { colocate = "web", with = "db" }, { location = "site", node = "n2", score = 100 } },
    },
    scores_of = "db",
    before = { n1 = 0, n2 = 0 },
    since = "2.1.9",
    after = { n1 = 0, n2 = 100 },
  },

  -- mail and db are on n1. web's dislike of mail gives way only once the mandatory colocation has closed n2.
  mandatory_first = {
    cluster = {
      resources = { { id = "mail", priority = 1 }, "db", "web" },
      constraints = {
        { location = "db", node = "n1" },
        { colocate = "web", with = "mail", score = -100 },
        { colocate = "web", with = "db" },
      },
    },
    scores_of = "web",
    before = { n1 = -100, n2 = -INFINITY },
    since = "2.1.6",
    after = { n1 = 0, n2 = -INFINITY },
  },

  -- As above, but mail's priority decides which colocation comes first.
  sorted_inheritance = {
    cluster = {
      resources = { { id = "mail", priority = 1 }, "db", { group = "site", "web" } },
      constraints = {
        { location = "db", node = "n1" },
        { colocate = "site", with = "mail", score = -100 },
        { colocate = "web", with = "db" },
      },
    },
    scores_of = "web",
    before = { n1 = 0, n2 = -INFINITY },
    since = "2.1.5",
    after = { n1 = -100, n2 = -INFINITY },
  },
}
