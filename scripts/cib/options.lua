--- The cluster options. Planning, descriptions, lint and events all take them from here.

---@class roost.cib.Option: roost.cib.Setting
---@field default? boolean|string  if planning reads it
---@field is_inert? boolean  it has no bearing on what runs where
---@field replaces? string  the older name, by which Roost knows it

local ON, OFF = { type = "boolean", default = true }, { type = "boolean", default = false }
local SCORE, DURATION = { type = "score" }, { type = "duration" }

---@type table<string, roost.cib.Option>
return {
  ["cancel-removed-actions"] = { type = "boolean", replaces = "stop-orphan-actions" },
  ["cluster-name"] = { type = "text" },
  ["cluster-recheck-interval"] = { type = "duration", is_inert = true },
  ["concurrent-fencing"] = { type = "boolean", is_inert = true },
  ["enable-startup-probes"] = ON,
  ["fence-remote-without-quorum"] = { type = "boolean" },
  ["fencing-action"] = { replaces = "stonith-action", "reboot", "off" },
  ["fencing-enabled"] = { type = "boolean", replaces = "stonith-enabled" },
  ["fencing-timeout"] = { type = "duration", is_inert = true, replaces = "stonith-timeout" },
  ["fencing-watchdog-timeout"] = { type = "text", replaces = "stonith-watchdog-timeout" },
  ["have-watchdog"] = OFF,
  ["maintenance-mode"] = OFF,
  ["no-quorum-policy"] = { default = "stop", "stop", "freeze", "ignore", "demote", "suicide", "fence" },
  ["node-health-base"] = SCORE,
  ["node-health-green"] = SCORE,
  ["node-health-red"] = SCORE,
  ["node-health-strategy"] = { default = "none", "none", "migrate-on-red", "only-green", "progressive", "custom" },
  ["node-health-yellow"] = SCORE,
  ["node-pending-timeout"] = DURATION,
  ["placement-strategy"] = { default = "default", "default", "utilization", "minimal", "balanced" },
  ["priority-fencing-delay"] = DURATION,
  ["shutdown-lock"] = OFF,
  ["shutdown-lock-limit"] = DURATION,
  ["start-failure-is-fatal"] = ON,
  ["startup-fencing"] = ON,
  ["stonith-action"] = { "reboot", "off", "poweroff" },
  ["stonith-enabled"] = ON,
  ["stonith-timeout"] = { type = "duration", is_inert = true },
  ["stonith-watchdog-timeout"] = { type = "text" },
  ["stop-all-resources"] = OFF,
  ["stop-orphan-actions"] = ON,
  ["stop-orphan-resources"] = ON,
  ["stop-removed-resources"] = { type = "boolean", replaces = "stop-orphan-resources" },
  ["symmetric-cluster"] = ON,
}
