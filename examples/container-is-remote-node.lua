-- A virtual machine on shared GFS2 storage is both a guest node and the container of the group that runs inside it.
-- The storage clones follow dlm, which is banned from the guest, so their third instances have nowhere to go.
-- Each fence device keeps off the node that it fences.
local hosts = { "lama2", "lama3" }

return {
  release = "2.0.5",
  options = { no_quorum_policy = "ignore" },
  defaults = { stickiness = 5000 },
  nodes = hosts,
  resources = {
    { id = "restofencelama2", agent = "stonith:fence_ipmilan", running = "lama3" },
    { id = "restofencelama3", agent = "stonith:fence_ipmilan", running = "lama2" },
    { id = "dlm", interleave = true, ordered = true, running = hosts },
    { id = "clvmd", interleave = true, ordered = true, running = hosts },
    { id = "gfs2-lv_1_1", interleave = true, running = hosts },
    { id = "gfs2-lv_1_2", interleave = true, target_role = "Stopped" },
    { id = "VM1", agent = "ocf:heartbeat:VirtualDomain", guest = "RNVM1", running = "lama2" },
    { group = "RES1", "FSdata1", "RES1-IP", "res-rsyslog", container = "VM1", running = "RNVM1" },
  },
  constraints = {
    { location = "restofencelama2", node = "lama3" },
    { location = "restofencelama3", node = "lama2" },
    { ban = "restofencelama2", node = "lama2" },
    { ban = "restofencelama3", node = "lama3" },

    { ban = "dlm", node = "RNVM1" },
    { colocate = "clvmd", with = "dlm" },
    { colocate = "gfs2-lv_1_1", with = "clvmd" },
    { colocate = "gfs2-lv_1_2", with = "clvmd" },
    { order = { "dlm", "clvmd", "gfs2-lv_1_1", "VM1" } },
    { order = "clvmd", before = "gfs2-lv_1_2" },

    { location = "RES1", node = "RNVM1" },
    { ban = "RES1", node = "lama2" },
    { ban = "RES1", node = "lama3" },
  },
}
