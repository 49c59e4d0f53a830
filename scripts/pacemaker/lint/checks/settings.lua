--- Settings that Pacemaker takes without a word, and that do not work.
local agents = require("roost.pacemaker.agents")
local edits = require("roost.pacemaker.lint.edits")
local releases = require("roost.pacemaker.releases")
local schema = require("roost.cib.schema")
local secrets = require("roost.cib.secrets")
local settings = require("roost.pacemaker.settings")
local spelling = require("roost.pacemaker.lint.spelling")
local tree = require("roost.tree")
local upgrade = require("roost.pacemaker.config.upgrade")
local values = require("roost.cib.values")
local vocabulary = require("roost.pacemaker.lint.vocabulary")

local HOLDS_RESOURCE_META = tree.with(schema.RESOURCES, { template = true, rsc_defaults = true })

--- Calls `visit` on each cluster option and each meta-attribute of a resource.
---@param survey roost.Survey
---@param visit fun(nvpair: roost.Element, known: roost.Vocabulary)
local function each_setting(survey, visit)
  local function visit_set(set)
    for _, nvpair in ipairs(set) do
      if nvpair.name and nvpair.value then
        visit(nvpair, vocabulary[set.tag])
      end
    end
  end
  for _, set in ipairs(survey:all("cluster_property_set")) do
    visit_set(set)
  end
  for _, set in ipairs(survey:all("meta_attributes")) do
    if HOLDS_RESOURCE_META[survey.parents[set].tag] then
      visit_set(set)
    end
  end
end

--- Whether the schema is so old that its upgrade translates the former names of cluster options.
---@param survey roost.Survey
---@return boolean
local function reads_old_names(survey)
  return upgrade.is_before(survey.plan.cluster.root["validate-with"], "3")
end

-- stylua: ignore
local ONLY_META = {
  ["resource-stickiness"] = true, ["migration-threshold"] = true, ["failure-timeout"] = true, ["target-role"] = true,
  ["is-managed"] = true, ["allow-migrate"] = true, ["clone-max"] = true, ["clone-node-max"] = true,
  ["multiple-active"] = true,
}

--- Settings that can stop services, freeze them or take away a guard. Nobody has missed one that has had no effect,
--- so no command brings it to life.
-- stylua: ignore
local IS_DRASTIC = {
  ["target-role"] = true, ["is-managed"] = true, maintenance = true, ["maintenance-mode"] = true,
  ["stop-all-resources"] = true, ["stonith-enabled"] = true, ["startup-fencing"] = true, requires = true,
  ["no-quorum-policy"] = true, ["enable-startup-probes"] = true, ["multiple-active"] = true,
}

local SHORT_NAMES = { stickiness = "resource-stickiness", managed = "is-managed", colocated = "collocated" }

--- Whether the resource has the value that the nvpair was meant to give it.
---@param resource roost.pacemaker.Resource?
---@param nvpair roost.Element
---@return boolean
local function holds_anyway(resource, nvpair)
  if not resource then
    return false
  end
  local counts = { ["clone-max"] = resource.definition.total, ["clone-node-max"] = resource.definition.node_limit }
  return tostring(resource.meta[nvpair.name] or counts[nvpair.name]) == nvpair.value
end

--- The setting that an unknown name was probably meant to be.
---@param survey roost.Survey
---@param name string
---@param known roost.Vocabulary
---@return string?
local function setting_meant(survey, name, known)
  if known == vocabulary.cluster_property_set and name:find("_") and reads_old_names(survey) then
    return nil
  end
  return SHORT_NAMES[name] or spelling.meant(name:gsub("_", "-"), known.names)
end

--- Gives a pair its right name. Nothing if that setting is there already, since one of the two has to go.
---@param survey roost.Survey
---@param nvpair roost.Element
---@param name string
---@return roost.Edit[]?
local function renaming(survey, nvpair, name)
  local set = survey.parents[nvpair]
  if not edits.written(survey.parents[set], set.tag, name) then
    return edits.amend(nvpair, { name = name })
  end
end

--- Adds the mend for a setting that has no effect: to give it one, or to delete it where that could do harm.
---@param facts table<string, any>
---@param nvpair roost.Element
---@param name string  that it was meant to have
---@param revival { mend: string, edits: roost.Edit[]? }
---@param deletion roost.Edit[]?
---@return table<string, any> facts
local function with_mend(facts, nvpair, name, revival, deletion)
  facts.setting = ("%s=%s"):format(name, secrets.shown(name, nvpair.value or ""))
  if IS_DRASTIC[name] then
    facts.instead = ("delete it; set %s only if you want that now"):format(facts.setting)
    facts.edits = deletion
    facts.is_harmless = true
  else
    facts.instead = ("%s, which sets %s"):format(revival.mend, facts.setting)
    facts.edits = revival.edits
    facts.fallback = deletion and { mend = "delete it; do not just set {setting}", edits = deletion }
  end
  return facts
end

--- Reports a meta-attribute among a resource's parameters. No command moves it, since that would show its value.
---@param survey roost.Survey
---@param found roost.Found
---@param nvpair roost.Element
---@param owner roost.Element
local function report_parameter(survey, found, nvpair, owner)
  local facts = { name = nvpair.name, place = "the parameters of " .. (owner.id or owner.tag) }
  if holds_anyway(survey.plan.by_id[owner.id], nvpair) then
    facts.level = "note"
    facts.instead = "delete it: the resource has that value anyway"
    facts.edits = { { kind = "parameter", resource = owner.id, name = nvpair.name } }
  else
    facts.instead = "make it a meta-attribute of the resource"
  end
  found(nvpair, facts)
end

--- Reports a meta-attribute among the cluster's options.
---@param survey roost.Survey
---@param found roost.Found
---@param nvpair roost.Element
local function report_option(survey, found, nvpair)
  local name = nvpair.name:gsub("^default%-", "")
  local facts, deletion = { name = nvpair.name, place = "the cluster's options" }, edits.option(nvpair.name)
  if not nvpair.value or edits.written(survey:all("rsc_defaults")[1], "meta_attributes", name) then
    facts.instead = ("delete it: only the %s of the resource defaults counts"):format(name)
    facts.edits = deletion
    return found(nvpair, facts)
  end
  local move = { deletion[1], { kind = "default", name = name, value = nvpair.value } }
  found(nvpair, with_mend(facts, nvpair, name, { mend = "make it a resource default", edits = move }, deletion))
end

--- Whether a clone may have several instances on a node, and leaves it to the release whether it is unique.
---@param survey roost.Survey
---@param clone roost.pacemaker.Resource
---@return boolean
local function leaves_uniqueness_open(survey, clone)
  local config, written = survey.plan.config, {}
  settings.fill(config, written, clone.definition.element, "meta_attributes")
  settings.fill(config, written, survey:all("rsc_defaults")[1], "meta_attributes")
  return (values.integer(written["clone-node-max"]) or 1) > 1
    and not (written["globally-unique"] or clone.definition.made_anonymous)
end

--- Whether the CIB comes from a release in which such a clone is anonymous.
---@param plan roost.pacemaker.Plan
---@return boolean
local function is_being_upgraded(plan)
  local writer = releases.writer_of(plan.cluster.root)
  return writer ~= nil and not releases.behaviour_of((releases.nearest(writer))).unique_by_default
end

---@type roost.pacemaker.Check[]
return {
  {
    name = "misspelt-setting",
    level = "warning",
    problem = '"{name}" is no setting (did you mean "{meant}"?)',
    consequence = "it is stored, and has no effect",
    mend = "{instead}",
    find = function(survey, found)
      local meant = {}
      each_setting(survey, function(nvpair, known)
        local name = nvpair.name
        if known.kinds[name] then
          return
        elseif meant[name] == nil then
          meant[name] = setting_meant(survey, name, known) or false
        end
        if meant[name] then
          local facts = { name = name, meant = meant[name] }
          local revival = { mend = "rename it", edits = renaming(survey, nvpair, facts.meant) }
          found(nvpair, with_mend(facts, nvpair, facts.meant, revival, edits.remove(nvpair)))
        end
      end)
    end,
  },
  {
    name = "invalid-setting",
    level = "warning",
    problem = '{name} is "{value}", which is not {wanted}',
    consequence = "Pacemaker takes a default or 0 instead",
    mend = "correct the value",
    find = function(survey, found)
      each_setting(survey, function(nvpair, known)
        local kind = known.kinds[nvpair.name]
        local asks_for_default = nvpair.value == "" or nvpair.value:lower():find("^#?default$")
        if kind and not (asks_for_default or kind.accepts(nvpair.value)) then
          found(nvpair, { name = nvpair.name, value = nvpair.value, wanted = kind.wanted })
        end
      end)
    end,
  },
  {
    name = "misplaced-setting",
    level = "warning",
    problem = "{name} is among {place}",
    consequence = "it has no effect there",
    mend = "{instead}",
    find = function(survey, found)
      for _, nvpair in ipairs(survey:all("nvpair")) do
        local name = nvpair.name or ""
        local set = survey.parents[nvpair]
        local owner = survey.parents[set]
        if set.tag == "instance_attributes" and ONLY_META[name] and owner.tag ~= "node" then
          report_parameter(survey, found, nvpair, owner)
        elseif set.tag == "cluster_property_set" then
          if ONLY_META[name] or (ONLY_META[name:match("^default%-(.*)")] and not reads_old_names(survey)) then
            report_option(survey, found, nvpair)
          end
        end
      end
    end,
  },
  {
    name = "agent-refuses",
    level = "error",
    problem = "the agent of {id} will not start it: {objection}",
    consequence = "it fails on every node, and all that depends on it stays stopped",
    mend = "change that parameter, or the resource",
    find = function(survey, found)
      local is_seen = {}
      for _, primitive in ipairs(survey.plan:primitives()) do
        local objection = not is_seen[primitive.name] and agents.objection(survey.plan, primitive)
        is_seen[primitive.name] = true
        if objection then
          found(primitive.definition.element, { id = primitive.name, objection = objection })
        end
      end
    end,
  },
  {
    name = "unique-by-default",
    level = "note",
    problem = "{clone} has clone-node-max above 1 and no globally-unique, so Pacemaker 3 makes it globally unique",
    consequence = "the upgrade stops all its instances, and starts them under new names{promotion}",
    mend = "set globally-unique=false to keep it as Pacemaker 2 has it, or true if its agent tells instances apart",
    find = function(survey, found)
      local plan = survey.plan
      for _, clone in ipairs(plan.resources) do
        if clone.kind == "clone" and leaves_uniqueness_open(survey, clone) then
          local is_promotable = clone.definition.promotable
          local bites = plan.switches.unique_by_default and is_being_upgraded(plan)
          found(clone.definition.element, {
            clone = clone,
            promotion = is_promotable and ", for which there may be no promotion scores" or "",
            level = bites and "warning" or nil,
            edits = edits.meta(clone, "globally-unique", tostring(clone.definition.unique and not bites)),
          })
        end
      end
    end,
  },
}
