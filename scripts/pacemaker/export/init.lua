--- The part `export`: the locations that make Pacemaker, which knows no policies, choose what they chose.
local commands = require("roost.pacemaker.export.commands")
local fault = require("roost.fault")
local list = require("roost.list")
local locations = require("roost.pacemaker.export.locations")
local roles = require("roost.pacemaker.roles")
local tree = require("roost.tree")
local upgrade = require("roost.pacemaker.config.upgrade")

--- Each resource gets the first that is enough, so that its other preferences keep what weight they can.
local SCORES = { 100, 1000, 10000, 100000, 900000 }
local MOST_ROUNDS = 20

--- The resources that a constraint can name and move: the top-level ones, or the members of a group that is not
--- collocated. A guest's connection follows its container.
---@param plan roost.pacemaker.Plan
---@return roost.pacemaker.Resource[]  in the order of the CIB
local function movable(plan)
  local found = {}
  for _, definition in ipairs(plan.config.resources) do
    local top = plan.by_id[definition.name]
    if top.definition.collocated == false then
      list.append(found, top.children)
    else
      table.insert(found, top)
    end
  end
  return list.filter(found, function(resource)
    return not (resource.definition.is_connection and resource.container)
  end)
end

--- Of a bundle, only the containers choose their nodes.
---@param primitive roost.pacemaker.Resource
---@return boolean
local function chooses_node(primitive)
  return primitive.replica ~= nil or not primitive.definition.bundled
end

---@param primitive roost.pacemaker.Resource
---@return boolean
local function is_to_be_promoted(primitive)
  return primitive.placement.next_role == roles.PROMOTED
end

--- Where a resource's primitives are, in words. It does not matter which instance is where.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return string
local function whereabouts(plan, resource)
  local phrases = {}
  for _, primitive in ipairs(plan:primitives(resource)) do
    local node = primitive.node
    if node and (chooses_node(primitive) or is_to_be_promoted(primitive)) then
      local host = node.replica and node.replica.container.node
      local phrase = "on " .. (host or node).name
      if is_to_be_promoted(primitive) then
        phrase = "promoted " .. phrase
      end
      if primitive ~= resource and not primitive.replica then
        phrase = primitive.name .. " " .. phrase
      end
      table.insert(phrases, phrase)
    end
  end
  table.sort(phrases)
  return phrases[1] and table.concat(phrases, ", ") or "stopped"
end

--- Whether a policy has had an opinion on a resource, or on anything in it.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return boolean
local function is_advised(plan, resource)
  local policies = plan.hooks and plan.hooks.policies
  if policies and (policies.advised[resource] or policies.tie_breakers[resource]) then
    return true
  end
  return list.any(resource.children, function(child)
    return is_advised(plan, child)
  end)
end

--- The name of the promoted role that both the release and the CIB's schema know.
---@param plan roost.pacemaker.Plan
---@return string
local function promoted_role(plan)
  local is_old_schema = upgrade.is_before(plan.cluster.root["validate-with"], "3.7")
  if is_old_schema or not plan.switches.promoted_role_names then
    return "Master"
  end
  return "Promoted"
end

--- A preference for each node that a resource was given, and for each where it is to be promoted.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param score roost.Score
---@param taken table<string, true>  ids
---@return roost.Preference[]
local function preferences_for(plan, resource, score, taken)
  local hosts, promoted = plan.space:set(), plan.space:set()
  for _, primitive in ipairs(plan:primitives(resource)) do
    if primitive.node and chooses_node(primitive) then
      hosts:add(primitive.node)
    end
    if primitive.node and is_to_be_promoted(primitive) then
      promoted:add(primitive.node)
    end
  end

  local preferences = {}
  local function prefer(nodes, word, role)
    for _, node in ipairs(nodes:nodes()) do
      local id = locations.take_id(("%s-%s-%s"):format(resource.id, word, node.name), taken)
      table.insert(preferences, { id = id, resource = resource.id, node = node.name, role = role, score = score })
    end
  end
  prefer(hosts, "on")
  prefer(promoted, "promoted-on", promoted_role(plan))
  return preferences
end

--- Gives each resource that a policy has advised a preference for its node, and then plans without the policies.
--- Whatever goes elsewhere gets a higher score in the next round. The best round is the one with fewest misses.
---@param cluster roost.Cluster  with no earlier export in it
---@param plan roost.pacemaker.Plan  with the policies
---@return { added: roost.Preference[], misses: table[], cluster: roost.Cluster }
local function best_round(cluster, plan)
  local resources, ids = movable(plan), locations.taken_ids(cluster)
  local levels = {} -- positions in SCORES, or 0 for no preference
  for _, resource in ipairs(resources) do
    levels[resource] = is_advised(plan, resource) and 1 or 0
  end

  local best
  for _ = 1, MOST_ROUNDS do
    local added, taken = {}, tree.with(ids)
    for _, resource in ipairs(resources) do
      if levels[resource] > 0 then
        list.append(added, preferences_for(plan, resource, SCORES[levels[resource]], taken))
      end
    end

    local exported = locations.replace(cluster, added)
    local followed = exported:plan({ profile = plan.profile, now = plan.options.now }) --[[@as roost.pacemaker.Plan]]
    local misses, has_risen = {}, false
    for _, resource in ipairs(resources) do
      local wanted, found = whereabouts(plan, resource), whereabouts(followed, followed.by_id[resource.id])
      if wanted ~= found then
        table.insert(misses, { id = resource.id, wanted = wanted, found = found })
        if levels[resource] < #SCORES then
          levels[resource] = levels[resource] + 1
          has_risen = true
        end
      end
    end

    if not best or #misses < #best.misses then
      best = { added = added, misses = misses, cluster = exported }
    end
    if not has_risen then
      break
    end
  end
  return best
end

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

---@type roost.Exporter
return function(input, options)
  local cluster = require("roost.pacemaker").read(input, options.profile)
  refuse_own_rules(cluster, cluster:profile_for(options))
  local clean = locations.replace(cluster, list.NONE)
  local plan = clean:plan(options) --[[@as roost.pacemaker.Plan]]
  local round = best_round(clean, plan)
  local removed = locations.exported(cluster)

  local function cib()
    require("roost.cib.masked").refuse(cluster.root, cluster.name, "print commands with --as crm or --as pcs")
    local spliced = cluster.format == "xml"
      and require("roost.pacemaker.export.splice")(assert(cluster.text), round.added)
    return spliced or require("roost.cib.xml").encode(require("roost.pacemaker.cib").of(round.cluster, true))
  end

  return {
    release = plan.profile.name,
    warnings = plan.warnings,
    removed = removed,
    added = round.added,
    commands = commands(removed, round.added, plan.switches),
    misses = round.misses,
    cib = cib,
  }
end
