--- The part `export`: the locations that make Pacemaker, which knows no policies, choose what they chose.
local Pins = require("roost.pacemaker.export.pins")
local Variant = require("roost.pacemaker.harm.variant")
local commands = require("roost.pacemaker.commands")
local failover = require("roost.pacemaker.export.failover")
local fault = require("roost.fault")
local list = require("roost.list")
local locations = require("roost.pacemaker.export.locations")
local search = require("roost.pacemaker.export.search")
local side_effects = require("roost.explain.side_effects")
local tree = require("roost.tree")

--- An export is checked by planning it. That says nothing of a real cluster if the rules were not Pacemaker's own.
---@param cluster roost.Cluster
---@param profile roost.Profile
local function refuse_own_rules(cluster, profile)
  local own = cluster.own_constraints and cluster.own_constraints[1]
  if own then
    fault.raise("input", ("a CIB cannot say the constraint %s, so it cannot be exported"):format(own.id), cluster.name)
  elseif profile.steps ~= profile.origin.steps or profile.resource_steps ~= profile.origin.resource_steps then
    fault.raise(
      "usage",
      "the profile has replaced a step, which Pacemaker would not follow: only policies can be exported"
    )
  end
end

---@param miss roost.Miss
---@return string
local function not_followed(miss)
  local text = ("Pacemaker would not follow for %s: %s instead of %s"):format(miss.id, miss.found, miss.wanted)
  return miss.is_promotion and text .. ". The promotion is left to its agent" or text
end

---@param removed string[]
---@param added roost.Preference[]
---@return roost.Edit[]
local function edits_for(removed, added)
  local edits = list.map(removed, function(id)
    return { kind = "remove", id = id }
  end)
  for _, preference in ipairs(added) do
    table.insert(edits, tree.with(preference, { kind = "location", role = preference.role and "Promoted" }))
  end
  return edits
end

--- The input with these preferences in place of an earlier export's.
---@param cluster roost.Cluster
---@param added roost.Preference[]
---@return string
local function cib_with(cluster, added)
  require("roost.cib.masked").refuse(cluster.root, cluster.name, "print commands with --as crm or --as pcs")
  local spliced = cluster.format == "xml" and require("roost.pacemaker.export.splice")(assert(cluster.text), added)
  return spliced
    or require("roost.cib.xml").encode(require("roost.pacemaker.cib").of(locations.replace(cluster, added), true))
end

--- How some preferences would weaken a cluster, and what they would do to it at once.
---@param cluster roost.Cluster  which may hold an earlier export
---@param added roost.Preference[]
---@param options roost.PlanOptions  without policies
---@return string[] refusals
---@return roost.SideEffect[]
local function consequences(cluster, added, options)
  local function variant_of(edited)
    return Variant.new(edited:as_real():plan(options))
  end
  local given, with = variant_of(cluster), variant_of(locations.replace(cluster, added))
  local effects = side_effects.between(given.start.results, with.start.results)
  if not added[1] then
    return {}, effects
  elseif not locations.exported(cluster)[1] then
    return failover(with, given), effects
  end
  return failover(with, variant_of(locations.replace(cluster, list.NONE))), effects
end

---@type roost.Exporter
return function(input, options)
  local cluster = require("roost.pacemaker").read(input, options.profile)
  refuse_own_rules(cluster, cluster:profile_for(options))
  local clean = locations.replace(cluster, list.NONE)
  local pins = Pins.new(clean, options)
  local plan = pins.plan
  local scores, misses = search(pins)
  local removed, added = locations.exported(cluster), pins:preferences(scores)

  local refusals, effects = list.map(misses, not_followed), {}
  if not misses[1] and (added[1] or removed[1]) then
    refusals, effects = consequences(cluster, added, { profile = plan.profile, now = plan.options.now })
  end
  if refusals[1] then
    removed, added = {}, {}
    effects = {}
  end

  return {
    release = plan.profile.name,
    warnings = plan.warnings,
    removed = removed,
    added = added,
    commands = commands.scripts(plan, edits_for(removed, added), cluster.root),
    misses = list.map(misses, function(miss)
      return tree.with(miss, { is_promotion = false })
    end),
    refusals = refusals,
    side_effects = effects,
    cib = function()
      return cib_with(cluster, added)
    end,
  }
end
