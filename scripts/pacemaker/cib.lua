--- The part `cib`: a cluster's tree, with what Pacemaker wants of a CIB and Roost does not.
local implied_monitors = require("roost.pacemaker.implied_monitors")
local list = require("roost.list")
local tree = require("roost.tree")

local FEATURE_SET = require("roost.cib.schema").FEATURE_SET

local cib = {}

--- A description says what runs where, and no more. This adds what a cluster would have recorded as well.
---@param cluster roost.Cluster
---@return roost.Element
function cib.completed(cluster)
  if cluster.format == "lua" or cluster.format == "json" then
    local monitored = cluster:edited(implied_monitors.spelt_out(cluster))
    return require("roost.pacemaker.events.described_status")(monitored)
  end
  return cluster.root
end

--- The primitives that run with other parameters than they now have, by their names in the configuration.
---@param plan roost.pacemaker.Plan
---@return table<string, true>
function cib.outdated(plan)
  local digests = require("roost.pacemaker.status.digests")
  local histories = require("roost.pacemaker.status.histories")
  local since_start = require("roost.pacemaker.status.history_facts").since_start
  local outdated = {}
  for _, primitive in ipairs(plan:primitives()) do
    for _, node in ipairs(primitive.orphan and list.NONE or primitive.active) do
      local entries = histories.entries(plan.config, node.status.state, primitive.status.history_name or primitive.id)
      for i = since_start(entries), #entries do
        if digests.differ(plan, primitive, node, entries[i]) then
          outdated[primitive.name] = true
        end
      end
    end
  end
  return outdated
end

local NEWER_WORDS = { "role", "rsc-role", "with-rsc-role", "influence" }

--- Pacemaker 3 insists on a schema, and under "none" it would drop what only an upgrade makes readable.
--- So this is the newest that every release knows, unless the tree uses words that came later.
---@param root roost.Element
---@return string
local function schema_for(root)
  local schema = "pacemaker-3.5"
  tree.walk(root, function(element)
    for _, key in ipairs(NEWER_WORDS) do
      if element[key] and (key == "influence" or element[key]:lower():find("promoted")) then
        schema = "pacemaker-3.7"
      end
    end
  end)
  return schema
end

--- Whether a CIB has histories or fail counts, which are read by its feature set, or by the lack of one.
---@param root roost.Element
---@return boolean
local function has_past(root)
  local is_found = false
  tree.walk(root, function(element)
    local name = element.tag == "nvpair" and element.name or ""
    if element.tag == "lrm" or name:find("^fail%-count%-") or name:find("^last%-failure%-") then
      is_found = true
    end
  end)
  return is_found
end

---@param cluster roost.Cluster
---@param for_pacemaker boolean  or else it is for making a description
---@return roost.Element
function cib.of(cluster, for_pacemaker)
  local root = cluster.root
  if for_pacemaker then
    root = cib.completed(cluster)
  elseif not cluster.is_described then
    root = implied_monitors.denied(root)
  end
  if not (root.crm_feature_set or cluster.is_described or has_past(root)) then
    root = tree.with(root, { crm_feature_set = FEATURE_SET }) -- without one, "pcs -f" cannot apply its changes
  end
  return tree.with(root, {
    ["validate-with"] = root["validate-with"] or schema_for(root),
    ["admin_epoch"] = root.admin_epoch or "0",
    ["epoch"] = root.epoch or "0",
    ["num_updates"] = root.num_updates or "0",
  })
end

return cib
