--- The releases of Pacemaker that Roost imitates. No other file knows a version number.
local Profile = require("roost.profile")
local fault = require("roost.fault")
local tree = require("roost.tree")
local values = require("roost.pacemaker.values")

local releases = {}

---@class roost.Release
---@field version string  the one that was compared with Pacemaker
---@field from string  the oldest version that gets this profile
---@field to string  the newest that it is known to fit
---@field turns_on string[]  switches, which stay on in all later releases
---@field labels table<string, string>  those that change

---@type roost.Release[]
releases.all = {
  {
    version = "2.0.5",
    from = "2.0.0",
    to = "2.0.x",
    turns_on = {},
    labels = {
      primitive = "pcmk__native_allocate",
      group = "pcmk__group_allocate",
      clone = "pcmk__clone_allocate",
      bundle = "pcmk__bundle_allocate",
      assigned = "native_assign_node",
      heading = "Allocation scores:",
    },
  },
  {
    version = "2.1.4",
    from = "2.1.0",
    to = "2.1.4",
    turns_on = {
      "influence",
      "members_follow_past_unmanaged",
      "drops_zero_colocations",
      "ignores_negative_stickiness",
      "unhealthy_nodes_allowed",
      "custom_health",
      "early_health_colours",
      "bundle_utilization",
      "creates_missing_capacity",
      "masked_probes",
      "promoted_role_names",
      "stop_unexpected",
      "defaults_by_agent",
      "priority_is_score",
      "value_source_everywhere",
      "late_remote_shutdown",
      "expired_results_count",
      "fencing_statuses",
      "named_node_states",
      "invalid_number_is_zero",
      "set_references_resume",
      "bad_member_drops_neighbours",
      "unmanaged_actions_are_checked",
      "demotion_needs_quorum",
      "colocation_blocks_collectives",
    },
    labels = { assigned = "pcmk__assign_primitive", heading = "" },
  },
  {
    version = "2.1.5",
    from = "2.1.5",
    to = "2.1.5",
    turns_on = {
      "running_container_stays",
      "plain_group_dependents",
      "sorted_inheritance",
      "plain_instance_order",
      "plain_promotion_sum",
      "placed_instance_follows_roles",
      "staying_needs_base_score",
      "migrations_by_time",
      "cleaned_migration_target", -- upstream has it from 2.1.6, but Debian's 2.1.5 carries the patch
      "entries_know_their_node",
    },
    labels = {
      primitive = "pcmk__primitive_assign",
      group = "pcmk__group_assign",
      assigned = "pcmk__finalize_assignment",
    },
  },
  {
    version = "2.1.6",
    from = "2.1.6",
    to = "2.1.6",
    turns_on = {
      "effective_lists",
      "mandatory_first",
      "factors_multiply",
      "counts_order_instances",
      "transient_utilization",
      "set_gates_by_earlier_action",
      "maintenance_reaches_resources",
      "expired_results_are_void",
      "skips_cancelled",
      "skips_stale_pending",
      "degraded_any_action",
      "bad_result_is_error",
      "group_blocks_dependents",
      "blocked_member_bars_earlier",
      "bundle_runs_with_containers",
    },
    labels = { clone = "pcmk__clone_assign" },
  },
  {
    version = "2.1.7",
    from = "2.1.7",
    to = "2.1.7",
    turns_on = {
      "repeated_attempts",
      "whole_inheritance",
      "members_share_colocations",
      "repeats_first_colocation",
      "double_negatives",
      "plain_negative_roles",
      "container_has_instance_role",
      "host_values",
      "promotion_by_new_host",
      "real_node_limits",
      "restriction_adds_no_nodes",
      "listed_sets_ask_primary",
      "bad_member_is_skipped",
      "membership_times",
      "nameless_node_states",
      "operations_by_name",
      "operation_rules_see_node",
      "highest_set_overrides",
      "probes_hold_inactive_instances",
      "interleaves_bundled_instances",
    },
    labels = { bundle = "pcmk__bundle_assign", assigned = "pcmk__assign_resource" },
  },
  {
    version = "2.1.9",
    from = "2.1.8",
    to = "2.1.10",
    turns_on = {
      "promotion_ignores_primaries",
      "stopped_primary_blocks_promotion",
      "groups_take_priority_changes",
      "inactive_instances_last",
      "members_carry_locations",
      "started_rules_apply",
      "plain_or_rules",
      "missing_capacity_is_zero",
      "guests_take_no_lock",
      "fence_quorum_policy",
      "nodeless_expressions",
      "any_provider",
      "references_stay_in_copy",
      "zero_timeout_is_default",
      "plain_apostrophes",
    },
    labels = {},
  },
  {
    version = "3.0.0",
    from = "3.0.0",
    to = "3.0.x",
    turns_on = {
      "lenient_score_attribute",
      "unique_by_default",
      "invalid_threshold_is_infinity",
      "modern_schema",
      "strict_rules",
      "strict_constraints",
      "drops_empty_groups",
      "long_fail_counts_only",
      "skips_unknown_entries",
      "entries_need_their_node",
      "operation_rules_see_no_node",
      "first_nvpair_overrides",
      "rounded_seconds",
      "injected_failures_ban",
    },
    labels = {},
  },
}

local profiles = {} ---@type roost.Profile[]

---@param position integer
---@return roost.Profile
local function profile_at(position)
  if not profiles[position] then
    local switches, labels = {}, {}
    for i = 1, position do
      for _, name in ipairs(releases.all[i].turns_on) do
        switches[name] = true
      end
      for kind, label in pairs(releases.all[i].labels) do
        labels[kind] = label
      end
    end
    local name, steps = releases.all[position].version, require("roost.pacemaker.steps")
    profiles[position] = Profile.new({ name = name, steps = steps, switches = switches, labels = labels })
  end
  return profiles[position]
end

--- The numbers that a version starts with, without the vendor's suffix.
---@param version string
---@return string?
local function numbers_of(version)
  version = version:gsub("^%s*[Pp]acemaker[%s-]*", ""):gsub("^%s*v?", "")
  return version:match("^%d+%.%d+%.%d+") or version:match("^%d+%.%d+") or version:match("^%d+%f[^%w]")
end

--- The profile for any version, and a note if it is only the nearest one.
---@param version? string  the default is the newest
---@return roost.Profile
---@return string? note
function releases.profile(version)
  local position = #releases.all
  if not version then
    return profile_at(position)
  end
  local numbers = numbers_of(tostring(version))
  if not numbers then
    error(fault.new("usage", ('"%s" is not a version of Pacemaker, such as 2.1.5'):format(version)))
  end
  while position > 1 and values.compare_versions(numbers, releases.all[position].from) < 0 do
    position = position - 1
  end
  local release = releases.all[position]
  local too_old = values.compare_versions(numbers, release.from) < 0
  local too_new = values.compare_versions(numbers, (release.to:gsub("x", "999999"))) > 0
  local note = ("there is no profile for Pacemaker %s; using the nearest, %s"):format(numbers, release.version)
  return profile_at(position), (too_old or too_new) and note or nil
end

--- The profile for the version asked for, or else for the one that wrote the CIB.
---@param cluster roost.Cluster
---@param version? string
---@return roost.Profile
---@return string? note
function releases.profile_for(cluster, version)
  if version then
    return releases.profile(version)
  end
  for _, set in ipairs(tree.find(cluster.root, "configuration", "crm_config") or {}) do
    for _, pair in ipairs(set) do
      if pair.name == "dc-version" and numbers_of(pair.value or "") then
        return releases.profile(pair.value)
      end
    end
  end
  return releases.profile()
end

return releases
