-- The switches of versions that share a profile. switches_spec.lua says what a case holds.

--- The partition of n1 has no quorum, and a stop has failed on its remote node.
local function without_quorum(options)
  options.no_quorum_policy = "freeze"
  return {
    quorum = false,
    nodes = { "n1", { name = "n2", state = "offline" } },
    options = options,
    resources = {
      { id = "fence", agent = "stonith:fence_xvm" },
      { id = "far", agent = "ocf:pacemaker:remote", running = "n1" },
      { id = "web", running = "far" },
    },
  }
end
local FAILED_STOP = { { op_inject = "web_stop_0@far=1" } }

return {
  remote_fencing_option = {
    cluster = without_quorum({ fence_remote_without_quorum = false }),
    events = FAILED_STOP,
    summary_has = "Fence (reboot) far",
    sharing = "2.1.9",
    before = true,
    since = "2.1.10",
    after = false,
  },

  spares_remote_nodes = {
    cluster = without_quorum({}),
    events = FAILED_STOP,
    summary_has = "Fence (reboot) far",
    sharing = "3.0.0",
    before = true,
    since = "3.0.1",
    after = false,
  },

  fencing_names = {
    cluster = { options = { stonith_enabled = true, fencing_enabled = false }, resources = { { id = "web" } } },
    outcome_of = "web",
    sharing = "3.0.1",
    before = "Stopped",
    since = "3.0.2",
    after = "Started on n1",
  },
}
