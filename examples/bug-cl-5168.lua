-- A storage cluster at rest: cluster file systems on a cloned base group, and two DRBD pairs that share hex-2.
-- It shows how scores travel along colocations: dummy3 and dummy4 must stay apart, yet both depend on the base clone,
-- and r0-group follows the promoted DRBD instance. The location preferences count towards promotion too.
local all = { "hex-2", "hex-3", "hex-1" }

return {
  release = "2.0.5",
  options = { no_quorum_policy = "ignore" },
  nodes = all,
  resources = {
    { id = "fencing", agent = "stonith:external/sbd", running = "hex-1" },
    {
      clone = "baseclone",
      { group = "basegrp", "dlm", "clvmd", "o2cb", "vg1", "fs-ocfs-1" },
      interleave = true,
      running = all,
    },
    { id = "fs-xfs-1", running = "hex-2" },
    { clone = "fs2", "fs-ocfs-2", interleave = true, running = all },
    {
      clone = "ms-r0",
      "drbd-r0",
      promotable = true,
      instances = 2,
      running = "hex-2",
      promoted = "hex-1",
      promotion = { ["hex-1"] = 10000 },
    },
    { group = "md0-group", "md0", "vg-md0", "fs-md0", "dummy1", running = "hex-3" },
    { id = "dummy3", running = "hex-1" },
    { id = "dummy4", running = "hex-2" },
    { id = "dummy5", running = "hex-1" },
    { id = "dummy6", running = "hex-2" },
    { group = "r0-group", "fs-r0", "dummy2", running = "hex-1" },
    {
      clone = "ms-r1",
      "drbd-r1",
      promotable = true,
      instances = 2,
      running = "hex-2",
      promoted = "hex-3",
      stopped = "hex-1",
      promotion = { ["hex-2"] = 1000, ["hex-3"] = 1000 },
    },
  },
  constraints = {
    { colocate = "fs-xfs-1", with = "baseclone" },
    { colocate = "fs2", with = "baseclone" },
    { order = { { "baseclone" }, { "fs2", "fs-xfs-1", sequential = false } } },

    { colocate = "dummy3", with = "fs2" },
    { colocate = "dummy4", with = "fs-xfs-1" },
    { colocate = "dummy3", with = "dummy4", score = "-INFINITY" },
    { order = "fs2", before = "dummy3", kind = "Optional" },
    { order = "fs-xfs-1", before = "dummy4" },

    { colocate = "r0-group", with = "ms-r0", with_role = "Promoted" },
    { order = "ms-r0", action = "promote", before = "r0-group" },
    { location = "ms-r0", node = "hex-1" },
    { ban = "ms-r0", node = "hex-3" },
    { location = "ms-r1", node = "hex-3" },
    { ban = "ms-r1", node = "hex-1" },
  },
}
