--- The releases of Pacemaker that Roost imitates. No other file knows a version number.
local fault = require("roost.fault")
local options = require("roost.cib.options")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local releases = {}

--- One way in which a release differs from the one before. While it is off, the steps show the older behaviour.
---@alias roost.Switch { [1]: string, [2]: string }  its name, and what it does in an administrator's words

---@class roost.Release
---@field version string  the one that was compared with Pacemaker
---@field from string  the oldest version that gets this profile
---@field to string  the newest that it is known to fit
---@field schema string  the number of the newest schema that it has
---@field turns_on roost.Switch[]  they stay on in all later releases
---@field labels table<string, string>  those that change

---@type roost.Release[]
releases.all = {
  {
    version = "2.0.5",
    from = "2.0.0",
    to = "2.0.x",
    schema = "3.5",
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
    schema = "3.8",
    turns_on = {
      { "influence", "influence and critical can keep a dependent from moving or stopping its primary." },
      {
        "members_follow_past_unmanaged",
        "Group members after an unmanaged one keep the group's mandatory colocations.",
      },
      { "drops_zero_colocations", "A colocation with the score 0 no longer affects the order of clone instances." },
      { "ignores_negative_stickiness", "Negative stickiness is ignored." },
      { "unhealthy_nodes_allowed", "allow-unhealthy-nodes exempts a resource from negative node health." },
      { "custom_health", "node-health-strategy=custom is applied, and node-health-base may be INFINITY." },
      { "early_health_colours", "red, yellow and green have the strategy's values in meta-attributes too." },
      { "bundle_utilization", "The utilization of a bundle's primitive counts on the container's host." },
      { "creates_missing_capacity", "A capacity that a node lacks is counted from the second resource that needs it." },
      { "huge_codes_are_unreadable", "A recorded status or call id too large for 32 bits counts as pending." },
      { "masked_probes", "A probe that finds the agent missing or misconfigured bans the node, but is no failure." },
      { "promoted_role_names", "The roles Promoted and Unpromoted are understood, beside Master and Slave." },
      { "stop_unexpected", "multiple-active=stop_unexpected is understood." },
      { "defaults_by_agent", "A default for a member's own agent beats the default that its group or clone got." },
      { "priority_is_score", "priority is a score, so INFINITY is the highest and no longer -1." },
      { "value_source_everywhere", "value-source works in every location rule, not only under rsc-pattern." },
      { "late_remote_shutdown", "A remote node's shutdown stops its connection, whatever the histories say." },
      { "expired_results_count", "The result of an expired failure can still promote or block a resource." },
      { "fencing_statuses", "An operation that lacked a fence device or its secrets is a hard error." },
      {
        "named_node_states",
        "A node_state without an id is ignored, and the history of one without a uname is not read.",
      },
      { "invalid_number_is_zero", "A score or count that is not a number is 0, not -1." },
      { "set_references_resume", "After a set with id-ref, reading goes on with the sets that follow the reference." },
      { "bad_member_drops_neighbours", "An unknown member of a colocation set drops only the pairs next to it." },
      {
        "unmanaged_actions_are_checked",
        "An offline node or lost quorum also holds up what comes after an unmanaged resource.",
      },
      { "demotion_needs_quorum", "no-quorum-policy=demote spares resources with requires=nothing." },
      { "newer_wording", "The summary has no line for a shutdown, and has new words for roles, reloads and fencing." },
      { "unclean_nodes_run_nothing", "Nothing is done on a node that is online but unclean." },
      {
        "plainer_digests",
        "Digests keep text that is not ASCII, and the public one has only the resource's parameters.",
      },
    },
    labels = { assigned = "pcmk__assign_primitive", heading = "" },
  },
  {
    version = "2.1.5",
    from = "2.1.5",
    to = "2.1.5",
    schema = "3.9",
    turns_on = {
      { "running_container_stays", "A bundle's connection no longer moves a healthy container." },
      {
        "plain_group_dependents",
        "What depends on a group no longer influences the group's primary until the group is placed.",
      },
      { "sorted_inheritance", "Members and instances take their parent's colocations in the order of priority." },
      {
        "plain_instance_order",
        "Instances are placed in the order of their colocated scores, then by number, not as text.",
      },
      { "plain_promotion_sum", "A group member without a promotion score counts 0 towards its group's, not -1." },
      { "placed_instance_follows_roles", "An Unpromoted colocation with a role of another clone counts in promotion." },
      { "staying_needs_base_score", "A resource stays put in a tie only if the node's own score is not negative." },
      { "migrations_by_time", "An interrupted live migration is judged by what each node has done since." },
      -- Upstream has this from 2.1.6, but Debian's 2.1.5 carries the patch.
      { "cleaned_migration_target", "A live migration whose target has been cleaned up is no longer resumed." },
      { "entries_know_their_node", "Operations on different nodes are compared by time, not by call id." },
      { "colocation_blocks_collectives", "A primary that cannot start also holds back groups, clones and promotions." },
      { "plain_group_stop", "The stop of a group no longer forces that of its last member." },
      { "opening_before_closing", "A promotion that is not going to happen is no longer ordered after its clone's." },
      { "abandons_migrations", "A live migration that was cut short is either resumed or recovered." },
      {
        "monitors_need_a_node",
        "An unmanaged resource gets its monitors for the stopped role, and no others without a node.",
      },
      {
        "own_parameters_restart",
        "A change restarts, and no longer reloads, a resource whose start has parameters of its own.",
      },
      { "cluster_nodes_go_stale", "A cluster node is unfenced again when an unfencing device has changed." },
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
    schema = "3.9",
    turns_on = {
      {
        "effective_lists",
        "A group's or clone's colocations count for its parts at all times, not only once it is placed.",
      },
      { "mandatory_first", "Mandatory colocations are applied before optional ones." },
      { "factors_multiply", "Along a chain of optional colocations, the influence shrinks at each link." },
      { "transient_utilization", "Transient node utilization is read." },
      {
        "set_gates_by_earlier_action",
        "Between ordered sets, the earlier set's action decides whether it holds the later up.",
      },
      { "expired_results_are_void", "The result of an expired failure no longer promotes or blocks a resource." },
      { "skips_cancelled", "A cancelled operation is ignored altogether." },
      { "skips_stale_pending", "A pending operation is ignored if the same one has failed since." },
      { "degraded_any_action", "A degraded result is a success for every action, not only for a monitor." },
      { "skips_unreadable_status", "An operation whose op-status is no number is ignored, not pending." },
      { "bad_result_is_error", "An operation whose result is missing or out of range has failed." },
      { "group_blocks_dependents", "A group that cannot start holds back what is colocated with it." },
      { "blocked_member_bars_earlier", "A group member that cannot stop keeps an earlier member from starting." },
      { "bundle_runs_with_containers", "In sorting by capacity, a bundle counts as running where its containers do." },
      {
        "probes_hold_inactive_instances",
        "A pending node holds back a clone's inactive instances, instead of stopping all.",
      },
      { "interleaves_bundled_instances", "An interleaved ordering of a bundle can wait for its instance's promotion." },
      {
        "cloned_devices_wait_together",
        "With unfencing, a cloned fence device waits for all its probes, like any clone.",
      },
      {
        "restarts_count_by_primitive",
        "A cloned group counts as restarting only if one member both stops and starts.",
      },
      {
        "one_way_holds_required_stops",
        "An ordering that is not symmetrical also holds up the stop that a migration has left.",
      },
      {
        "maintenance_follows_node",
        "What is active on a node in maintenance is in maintenance on its other nodes too.",
      },
    },
    labels = { clone = "pcmk__clone_assign" },
  },
  {
    version = "2.1.7",
    from = "2.1.7",
    to = "2.1.7",
    schema = "3.9",
    turns_on = {
      { "repeated_attempts", "A running instance stays put if other instances will fill the better nodes." },
      { "whole_inheritance", "Clone instances take all their clone's colocations, and a bundle's count in promotion." },
      { "members_share_colocations", "A colocation with any member of a group counts for the whole group." },
      {
        "repeats_first_colocation",
        "A member or instance with colocations of its own takes only the first of its parent's.",
      },
      { "double_negatives", "A resource makes way for one that must avoid it and can run on one node only." },
      {
        "plain_negative_roles",
        "A negative colocation with a role applies when the role matches, not when it differs.",
      },
      {
        "container_has_instance_role",
        "A colocation with a role of a bundle looks at the role of the instance inside.",
      },
      {
        "host_values",
        "In a colocation, a bundle node or a guest with container-attribute-target=host stands for its host.",
      },
      {
        "promotion_by_new_host",
        "A bundle's promotion scores come from the host that it is going to, not the present one.",
      },
      {
        "real_node_limits",
        "Interleaving compares the real number of instances per node, not clone-node-max as written.",
      },
      {
        "restriction_adds_no_nodes",
        "A mandatory colocation with a clone no longer lists nodes that the dependent lacks.",
      },
      { "listed_sets_ask_primary", "In a set with ordering=listed, the primary's critical decides on influence." },
      { "bad_member_is_skipped", "An unknown member of a colocation set that is not sequential is skipped." },
      { "membership_times", "in_ccm and crmd may be times, and node-pending-timeout fences a node that never joins." },
      { "nameless_node_states", "A node_state without a uname still says whether its node is online." },
      { "operations_by_name", "on-fail is found by an operation's name and interval, not by its recorded key." },
      { "operation_rules_see_node", "Rules on an operation's options can test node attributes." },
      { "highest_set_overrides", "Among transient attributes, the set with the highest score wins, not the lowest." },
      { "orders_all_instances", "An ordered clone orders each instance before all later ones, not only the next." },
      { "says_unmigrateable", "A live migration that an ordering prevents has a reason of its own." },
      { "bare_serialize", "An ordering of the kind Serialize no longer hides another between the same actions." },
      { "groups_never_notify", "What is ordered after a group with notify waits for its end, as for any group." },
    },
    labels = { bundle = "pcmk__bundle_assign", assigned = "pcmk__assign_resource" },
  },
  {
    version = "2.1.9",
    from = "2.1.8",
    to = "2.1.10",
    schema = "3.10",
    turns_on = {
      {
        "promotion_ignores_primaries",
        "A primary's own scores are no longer added to the promotion scores of its dependent.",
      },
      {
        "stopped_primary_blocks_promotion",
        "A mandatory colocation with a stopped resource keeps an instance from promotion.",
      },
      { "groups_take_priority_changes", "Colocations count in the promotion score of a cloned group." },
      {
        "inactive_instances_last",
        "An instance without a node has the promotion score -INFINITY, and is shown as inactive.",
      },
      {
        "members_carry_locations",
        "A group's locations count when one of its later members is colocated with something.",
      },
      { "started_rules_apply", "A location rule with role=Started applies, instead of doing nothing." },
      { "plain_or_rules", "A location rule with boolean-op=or no longer adds the node's own score." },
      { "missing_capacity_is_zero", "A capacity that a node lacks is counted from 0." },
      { "guests_take_no_lock", "shutdown-lock no longer applies to a guest node's connection." },
      { "fence_quorum_policy", "no-quorum-policy=fence is understood, as suicide." },
      { "nodeless_expressions", "Where no node is in view, an expression sees no attributes instead of being false." },
      { "any_provider", "An rsc_expression without a provider matches agents of every provider." },
      {
        "references_stay_in_copy",
        "Inside a clone, a bundle or a template's user, an id-ref to the outside is not found.",
      },
      { "zero_timeout_is_default", "An operation timeout of 0 means the default." },
      { "plain_apostrophes", "Digests escape parameters as XML does, and leave apostrophes alone." },
    },
    labels = {},
  },
  {
    version = "3.0.0",
    from = "3.0.0",
    to = "3.0.x",
    schema = "4.0",
    turns_on = {
      { "lenient_score_attribute", "A node that lacks a rule's score-attribute is passed over, not banned." },
      { "unique_by_default", "A clone with clone-node-max above 1 is globally-unique unless it says otherwise." },
      { "invalid_threshold_is_infinity", "A negative or invalid migration-threshold means INFINITY, not 1." },
      { "modern_schema", "Ping nodes, nagios, upstart, rkt, lifetime, restart-type and role_after_failure are gone." },
      { "strict_rules", "A malformed expression, date or date_spec field makes its rule false, and moon is gone." },
      { "strict_constraints", "A constraint with an unknown role is dropped, and rsc-instance and its like are gone." },
      { "drops_empty_groups", "A group without members is ignored." },
      { "long_fail_counts_only", "Only fail counts per operation are read, whatever the feature set." },
      { "skips_unknown_entries", "An operation with an unknown action or result is ignored." },
      { "entries_need_their_node", "Operations are compared by call id only if their on_node attributes agree." },
      { "operation_rules_see_no_node", "Rules on an operation's options can no longer test node attributes." },
      {
        "first_nvpair_overrides",
        "Transient attributes with the same name are settled like any other name/value pairs.",
      },
      { "rounded_seconds", "A duration such as failure-timeout is rounded to the nearest second, not down." },
      { "injected_failures_ban", "A failed start or stop given to --op-inject sets the fail count to INFINITY." },
      { "ignores_probe_complete", "The node attribute probe_complete means nothing." },
      { "fences_concurrently", "concurrent-fencing is true by default." },
    },
    labels = {},
  },
}

--- The known changes of versions that share an older profile. Each is on from `from`, but not in `except`.
---@type { [1]: string, from: string, except: string? }[]
local LATER_SWITCHES = {
  { "remote_fencing_option", from = "2.1.10", except = "3.0.0" }, -- fence-remote-without-quorum is understood
  { "spares_remote_nodes", from = "3.0.1" }, -- and is false by default
  { "fencing_names", from = "3.0.2" }, -- fencing-enabled and its like are understood
}

--- The switches that a version has on beyond those of its profile.
---@param version? string
---@return string[]
function releases.later_switches(version)
  local numbers, found = version and releases.numbers_of(tostring(version)), {}
  if not numbers then
    return found
  end
  for _, switch in ipairs(LATER_SWITCHES) do
    local is_excepted = switch.except and values.compare_versions(numbers, switch.except) == 0
    if values.compare_versions(numbers, switch.from) >= 0 and not is_excepted then
      table.insert(found, switch[1])
    end
  end
  return found
end

--- The switches that are on in a release, and the labels of its dump.
---@param release roost.Release
---@return table<string, boolean> switches
---@return table<string, string> labels
function releases.behaviour_of(release)
  local switches, labels = {}, {}
  for _, earlier in ipairs(releases.all) do
    for _, switch in ipairs(earlier.turns_on) do
      switches[switch[1]] = true
    end
    for kind, label in pairs(earlier.labels) do
      labels[kind] = label
    end
    if earlier == release then
      break
    end
  end
  return switches, labels
end

--- The numbers that a version starts with, without the vendor's suffix.
---@param version string
---@return string?
function releases.numbers_of(version)
  version = version:gsub("^%s*[Pp]acemaker[%s-]*", ""):gsub("^%s*v?", "")
  return version:match("^%d+%.%d+%.%d+") or version:match("^%d+%.%d+") or version:match("^%d+%f[^%w]")
end

--- The version that wrote a CIB, if its `dc-version` says.
---@param root roost.Element
---@return string?
function releases.writer_of(root)
  for _, set in ipairs(tree.find(root, "configuration", "crm_config") or {}) do
    for _, nvpair in ipairs(set) do
      if nvpair.name == "dc-version" and releases.numbers_of(nvpair.value or "") then
        return nvpair.value
      end
    end
  end
end

--- The oldest version that knows all the options of a CIB, if the newest profile does not.
---@param root roost.Element
---@return string?
function releases.needed_by(root)
  local needed
  for _, set in ipairs(tree.find(root, "configuration", "crm_config") or {}) do
    for _, nvpair in ipairs(set) do
      if options[nvpair.name] and options[nvpair.name].replaces then
        return "3.0.2"
      elseif nvpair.name == "fence-remote-without-quorum" then
        needed = "3.0.1"
      end
    end
  end
  return needed
end

--- The release that stands for any version, and a note if that is not known to fit it.
---@param version? string  the default is the newest
---@return roost.Release
---@return string? note
function releases.nearest(version)
  local position = #releases.all
  if not version then
    return releases.all[position]
  end
  local numbers = releases.numbers_of(tostring(version))
  if not numbers then
    error(fault.new("usage", ('"%s" is not a version of Pacemaker, such as 2.1.5'):format(version)))
  end
  while position > 1 and values.compare_versions(numbers, releases.all[position].from) < 0 do
    position = position - 1
  end
  local release = releases.all[position]
  local is_too_old = values.compare_versions(numbers, release.from) < 0
  local is_too_new = values.compare_versions(numbers, (release.to:gsub("x", "999999"))) > 0
  if is_too_old or is_too_new then
    return release, ("there is no profile for Pacemaker %s; using the nearest, %s"):format(numbers, release.version)
  end
  return release
end

--- Whether a version plans again as soon as a failure expires. Older ones wait for `cluster-recheck-interval`.
---@param version string?
---@return boolean
function releases.rechecks_on_time(version)
  local numbers = version and releases.numbers_of(version)
  return not numbers or values.compare_versions(numbers, "2.0.3") >= 0
end

return releases
