local list = require("roost.list")
local masked = require("roost.cib.masked")
local output = require("roost.cli.output")
local planning = require("roost.cli.planning")
local tree = require("roost.tree")
local words = require("roost.words")

---@param arguments roost.Arguments
---@return roost.Cluster
local function run(arguments)
  -- A CIB without a status has scores of its own, which the result is to keep.
  local cluster = planning.cluster(arguments, nil, { assume_online = false })
  if cluster.corosync and cluster.corosync.has_settings then
    output.say("note", { "the result cannot hold the Quorum section: give --corosync when you plan it" })
  end
  return cluster
end

---@param cluster roost.Cluster
---@param for_pacemaker boolean
---@return roost.Element
local function cib_of(cluster, for_pacemaker)
  return cluster:profile_for({}):part("cib").of(cluster, for_pacemaker)
end

--- The resources that a plan restarts or reloads.
---@param plan roost.Plan
---@return string[]
local function restarted_in(plan)
  return list.distinct(plan:outcome().resources, function(fate)
    if fate.change == "restart" or fate.change == "reload" then
      return fate.resource.name
    end
  end)
end

--- What runs by a description has its present parameters, unless a digest says otherwise. A CIB may have none.
---@param plan roost.Plan
---@param description table
local function note_lost_restarts(plan, description)
  local pending = restarted_in(plan)
  local kept = pending[1] and restarted_in(require("roost").cluster(description):plan({}))
  local lost = list.filter(pending, function(name)
    return not list.find(kept, name)
  end)
  if lost[1] then
    local text = "the cluster is about to restart %s, and the description does not say so (see roost actions)"
    output.say("note", { text:format(words.list(lost)) })
  end
end

---@type roost.Format
local function as_description(cluster, to)
  local describe = require("roost.cib.describe")
  local plan = cluster:plan({})
  local description, is_friendly = describe.cluster(cib_of(cluster, false), plan.profile:part("cib").outdated(plan))
  note_lost_restarts(plan, description)
  if not is_friendly then
    output.say("note", { "the CIB lacks or repeats an id or a name, so all of it is written as raw elements" })
  end
  to:write(require("roost.format.lua").encode(description, describe.ORDER))
end

---@type roost.Format
local function as_xml(cluster, to)
  local cib = cib_of(cluster, true)
  local problem = masked.problem(cib)
  if problem then
    output.say("warning", { problem .. ": the result is marked so that Pacemaker refuses it, and only Roost reads it" })
    cib = masked.unloadable(cib)
  end
  to:write(require("roost.cib.xml").encode(cib))
end

---@param element roost.Element
---@return table
local function as_data(element)
  local children = {}
  for i, child in ipairs(tree.expand(element)) do
    children[i] = as_data(child)
  end
  local attributes = require("roost.format.json").object(tree.attributes(element))
  return { tag = element.tag, attributes = attributes, children = children }
end

---@type roost.Verb
return {
  summary = "write a cluster as a Lua description, or as a CIB",
  description = "The result has the same scores. It holds the agents' parameters, passwords included.",
  operands = { "FILE" },
  shared = { "live", "trust" },
  run = run,
  document = function(cluster)
    return { cib = as_data(cib_of(cluster, true)) }
  end,
  formats = { lua = as_description, xml = as_xml },
  private = { lua = true, xml = true, json = true },
  default_format = "lua",
  format_alias = "to",
}
