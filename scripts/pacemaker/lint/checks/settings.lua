--- Settings that Pacemaker takes without a word, and does not use.
local schema = require("roost.cib.schema")
local spelling = require("roost.pacemaker.lint.spelling")
local tree = require("roost.tree")
local upgrade = require("roost.pacemaker.config.upgrade")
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

---@type roost.pacemaker.Check[]
return {
  {
    name = "misspelt-setting",
    level = "warning",
    problem = '"{name}" is no setting (did you mean "{meant}"?)',
    consequence = "it is stored, and has no effect",
    mend = "rename it",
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
          found(nvpair, { name = name, meant = meant[name] })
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
    mend = "make it a meta-attribute of the resource, or a resource default",
    find = function(survey, found)
      for _, nvpair in ipairs(survey:all("nvpair")) do
        local name = nvpair.name or ""
        local set = survey.parents[nvpair]
        local owner = survey.parents[set]
        if set.tag == "instance_attributes" and ONLY_META[name] and owner.tag ~= "node" then
          local level = holds_anyway(survey.plan.by_id[owner.id], nvpair) and "note" or nil
          found(nvpair, { name = name, place = "the parameters of " .. (owner.id or owner.tag), level = level })
        elseif set.tag == "cluster_property_set" then
          if ONLY_META[name] or (ONLY_META[name:match("^default%-(.*)")] and not reads_old_names(survey)) then
            found(nvpair, { name = name, place = "the cluster's options" })
          end
        end
      end
    end,
  },
}
