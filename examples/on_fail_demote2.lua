-- Two promotable clones on five nodes, both promoted on rhel7-4, where the monitor of rsc1 has just failed.
-- With on_fail = "demote" that instance keeps running, and a rule on its fail count sends the promoted role
-- elsewhere, although the agent still gives rhel7-4 the best promotion score. rsc2 is the control.
local nodes = { "rhel7-4", "rhel7-3", "rhel7-5", "rhel7-1", "rhel7-2" }

local function stateful(clone, id, failed)
  return {
    clone = clone,
    promotable = true,
    {
      id = id,
      operations = {
        { "monitor", interval = "10s", role = "Promoted", on_fail = "demote" },
        { "monitor", interval = "11s", role = "Unpromoted" },
      },
    },
    running = nodes,
    promoted = "rhel7-4",
    failed = failed,
    promotion = { ["rhel7-1"] = 5, ["rhel7-2"] = 5, ["rhel7-3"] = 5, ["rhel7-4"] = 10, ["rhel7-5"] = 5 },
  }
end

return {
  release = "2.0.5",
  now = "2020-06-16 19:23:21Z",
  nodes = nodes,
  resources = {
    { id = "Fencing", agent = "stonith:fence_xvm", running = "rhel7-1" },
    stateful("rsc1-clone", "rsc1", "rhel7-4"),
    stateful("rsc2-master", "rsc2"),
  },
  constraints = {
    { ban = "rsc1-clone", role = "Promoted", rule = "fail-count-rsc1#monitor_10000 gt 0" },
  },
}
