--- Settings that Pacemaker takes without a word, and does not use.
local list = require("roost.list")
local vocabulary = require("roost.pacemaker.lint.vocabulary")
local spelling = require("roost.pacemaker.lint.spelling")

--- Calls `visit` on each cluster option and each meta-attribute of a resource.
---@param survey roost.Survey
---@param visit fun(pair: roost.Element, known: roost.Vocabulary)
local function each_setting(survey, visit)
  local is_for_resources =
    { primitive = true, template = true, group = true, clone = true, master = true, bundle = true, rsc_defaults = true }
  for _, tag in ipairs({ "cluster_property_set", "meta_attributes" }) do
    for _, set in ipairs(survey:all(tag)) do
      local counts = tag == "cluster_property_set" or is_for_resources[survey.parents[set].tag]
      for _, pair in ipairs(counts and set or list.NONE) do
        if pair.name and pair.value then
          visit(pair, vocabulary[tag])
        end
      end
    end
  end
end

--- Whether the upgrade from an old schema has made a setting of this pair after all.
---@param survey roost.Survey
---@return boolean
local function reads_old_names(survey)
  return (survey.plan.cluster.root["validate-with"] or ""):find("^pacemaker%-[012]%.") ~= nil
end

-- stylua: ignore
local ONLY_META = {
  ["resource-stickiness"] = true, ["migration-threshold"] = true, ["failure-timeout"] = true, ["target-role"] = true,
  ["is-managed"] = true, ["allow-migrate"] = true, ["clone-max"] = true, ["clone-node-max"] = true,
  ["multiple-active"] = true,
}
local SHORT_NAMES = { stickiness = "resource-stickiness", managed = "is-managed", colocated = "collocated" }

--- Whether the resource has the value that the pair was meant to give it.
---@param resource roost.pacemaker.Resource?
---@param pair roost.Element
---@return boolean?
local function holds_anyway(resource, pair)
  local counts = resource
      and { ["clone-max"] = resource.definition.total, ["clone-node-max"] = resource.definition.node_limit }
    or {}
  return resource and tostring(resource.meta[pair.name] or counts[pair.name]) == pair.value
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
      each_setting(survey, function(pair, known)
        local name = pair.name
        if meant[name] == nil and not known.kinds[name] then
          local is_upgraded = known == vocabulary.cluster_property_set and name:find("_") and reads_old_names(survey)
          meant[name] = not is_upgraded and (SHORT_NAMES[name] or spelling.meant(name:gsub("_", "-"), known.names))
            or false
        end
        if meant[name] and not known.kinds[name] then
          found(pair, { name = name, meant = meant[name] })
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
      each_setting(survey, function(pair, known)
        local kind = known.kinds[pair.name]
        if kind and not (kind.accepts(pair.value) or pair.value:lower():find("^#?default$") or pair.value == "") then
          found(pair, { name = pair.name, value = pair.value, wanted = kind.wanted })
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
      for _, pair in ipairs(survey:all("nvpair")) do
        local name, set = pair.name or "", survey.parents[pair]
        local owner = survey.parents[set]
        if set.tag == "instance_attributes" and ONLY_META[name] and owner.tag ~= "node" then
          local level = holds_anyway(survey.plan.by_id[owner.id], pair) and "note" or nil
          found(pair, { name = name, place = "the parameters of " .. (owner.id or owner.tag), level = level })
        elseif set.tag == "cluster_property_set" then
          if ONLY_META[name] or (ONLY_META[name:match("^default%-(.*)")] and not reads_old_names(survey)) then
            found(pair, { name = name, place = "the cluster's options" })
          end
        end
      end
    end,
  },
}
