--- The findings under a profile that has none of its own. They come from the journal and the result alone.
local assignment = require("roost.explain.assignment")
local headline = require("roost.explain.headline")
local journal = require("roost.explain.journal")
local list = require("roost.list")
local score_table = require("roost.explain.score_table")
local words = require("roost.words")

local MOST_INSTANCES = 3

---@param scene roost.Scene
---@param primitive roost.Resource
---@param asked? roost.Node
---@return roost.Finding
local function of_primitive(scene, primitive, asked)
  local claim = primitive.id .. " " .. headline(scene.result.fates[primitive], asked)
  return { claim = claim, clauses = assignment.clauses(scene, primitive, asked) }
end

--- A clause that leads on to a part of the speaker.
---@param scene roost.Scene
---@param noun string
---@param part roost.Resource
---@param asked? roost.Node
---@return roost.Clause
local function pointer(scene, noun, part, asked)
  local fate = scene.result.fates[scene.plan:primitives(part)[1]]
  return { text = ("its %s %s %s"):format(noun, part.id, headline(fate)), next = { { "state", part, asked } } }
end

--- The first member speaks for a group. Of the others, the first that does not go along is of interest.
---@param scene roost.Scene
---@param group roost.Resource
---@param asked? roost.Node
---@return roost.Finding
local function of_group(scene, group, asked)
  local members = scene.plan:primitives(group)
  local claim = group.id .. " " .. headline(scene.result.fates[members[1]], asked)
  local clauses = assignment.clauses(scene, members[1], asked)
  local apart = list.first(members, function(member)
    return member.node ~= members[1].node
  end)
  if apart then
    table.insert(clauses, pointer(scene, "member", apart, asked))
  end
  if apart and not apart.node then
    claim = claim .. ", but only in part"
  end
  return { claim = claim, clauses = clauses }
end

--- The instances that tell most: one on the node in question, else one that waits, else the last or the first few.
---@param plan roost.Plan
---@param instances roost.Resource[]
---@param asked? roost.Node
---@return roost.Resource[]
local function telling(plan, instances, asked)
  local there = asked and list.first(instances, function(instance)
    return plan:node_of(instance) == asked
  end)
  local waiting = list.first(instances, function(instance)
    return not plan:nodes_of(instance)[1]
  end)
  if there or waiting then
    return { there or waiting }
  elseif asked then
    return { instances[#instances] }
  end
  return table.move(instances, 1, MOST_INSTANCES, 1, {})
end

---@param scene roost.Scene
---@param clone roost.Resource
---@param asked? roost.Node
---@return roost.Finding
local function of_clone(scene, clone, asked)
  local plan, instances = scene.plan, clone.children
  local hosts = plan:nodes_of(clone)
  local running = list.filter(instances, function(instance)
    return plan:nodes_of(instance)[1]
  end)
  local wanted = clone.wanted or #instances
  local state = "runs on " .. words.list(hosts)
  if asked and not list.find(hosts, asked.name) then
    state = "does not run on " .. asked.name
  elseif not hosts[1] then
    state = "is stopped"
  elseif #running < wanted then
    state = ("%s, %d of %s"):format(state, #running, words.count(wanted, "instance"))
  end
  local clauses = list.map(telling(plan, instances, asked), function(instance)
    return pointer(scene, "instance", instance, asked)
  end)
  return { claim = clone.id .. " " .. state, clauses = clauses }
end

---@type roost.Findings
local findings = {
  questions = function(_, resource, node)
    return { { "state", resource, node } }
  end,

  find = function(result, question)
    local resource, asked = question[2], question[3]
    local scene = { plan = result.plan, result = result, speaker = resource }
    if resource.kind == "primitive" then
      return of_primitive(scene, resource, asked)
    elseif not result.plan:primitives(resource)[1] then
      return { claim = resource.id .. " runs nowhere", clauses = { { text = "there is nothing in it" } } }
    elseif resource.kind == "group" then
      return of_group(scene, resource, asked)
    end
    return of_clone(scene, resource, asked)
  end,

  -- A member that goes with the first of its group has no table, unless it is asked for by name.
  tables = function(plan, resource)
    return list.map(plan:primitives(resource), function(primitive)
      local group = primitive ~= resource and primitive.parent.kind == "group" and primitive.parent
      local first = group and group.children[1] or primitive
      if primitive == first or primitive.node ~= first.node then
        return score_table.new(plan, primitive, "allocation", journal.cells(plan, primitive, plan.nodes))
      end
    end)
  end,
}

return findings
