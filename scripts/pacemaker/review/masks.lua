--- Parameters whose values a shell or a support tool has replaced by asterisks. Each is taken to be unchanged.
local Draft = require("roost.pacemaker.events.draft")
local list = require("roost.list")
local operations = require("roost.pacemaker.operations")
local recorder = require("roost.pacemaker.events.recorder")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local masks = {}

--- For a value that neither side shows. Left as a mask, it would hide the changes of the other parameters too.
local STAND_IN = "(a value that neither input shows)"

local OWNERS = { primitive = true, template = true, group = true, clone = true, master = true, bundle = true }

--- Whether two values of a parameter are equal, or a mask hides whether they are.
---@param one? string
---@param other? string
---@return boolean
function masks.may_be_equal(one, other)
  if not (one and other) then
    return one == other
  end
  return one == other or one == STAND_IN or other == STAND_IN or values.is_masked(one) or values.is_masked(other)
end

--- Edits the nvpairs of the resources. Their keys hold in any format, as their ids do not.
---@param configuration roost.Element
---@param edit fun(pair: roost.Element, key: string, owner: string): roost.Element
---@return roost.Element
local function map_pairs(configuration, edit)
  local counts = {}
  local function visit(element, owner)
    if element.tag == "nvpair" and owner and element.name and element.value then
      local key = owner .. " " .. element.name
      counts[key] = (counts[key] or 0) + 1
      return edit(element, key .. " " .. counts[key], owner)
    end
    return tree.map(element, function(child)
      return visit(child, OWNERS[child.tag] and child.id or owner)
    end)
  end
  return visit(configuration)
end

---@class roost.pacemaker.Unmasked
---@field present roost.Element
---@field meant roost.Element
---@field uncompared roost.Uncompared[]
---@field revealed roost.Uncompared[]

---@param present roost.Element  the running configuration
---@param meant roost.Element  the changed one
---@return roost.pacemaker.Unmasked
function masks.resolve(present, meant)
  local known, is_hidden, uncompared, revealed = {}, {}, {}, {}
  map_pairs(present, function(pair, key)
    known[key] = pair.value
    return pair
  end)
  meant = map_pairs(meant, function(pair, key, owner)
    if not values.is_masked(pair.value) then
      if known[key] and values.is_masked(known[key]) then
        table.insert(revealed, { id = owner, parameter = pair.name })
      end
      return pair
    end
    table.insert(uncompared, { id = owner, parameter = pair.name })
    is_hidden[key] = not known[key] or values.is_masked(known[key])
    return tree.with(pair, { value = is_hidden[key] and STAND_IN or known[key] })
  end)
  present = map_pairs(present, function(pair, key)
    return is_hidden[key] and tree.with(pair, { value = STAND_IN }) or pair
  end)
  return { present = present, meant = meant, uncompared = uncompared, revealed = revealed }
end

---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return boolean
local function has_stand_in(plan, primitive, node)
  local parameters = operations.parameters(plan.config, primitive.definition, node)
  return list.any(list.sorted_keys(parameters), function(name)
    return parameters[name] == STAND_IN
  end)
end

--- The cluster as if what runs had been started with the stand-ins, and what has failed had failed with them.
---@param cluster roost.Cluster
---@param options roost.PlanOptions
---@return roost.Cluster
function masks.signed(cluster, options)
  local plan = cluster:plan(options) --[[@as roost.pacemaker.Plan]]
  local draft = Draft.new(cluster, options)
  local function sign(primitive, node)
    local history = recorder.open(draft, node, primitive)
    for i = 1, #history do
      recorder.sign(draft:open_at(history, i), plan, primitive, node)
    end
  end
  for _, primitive in ipairs(plan:primitives()) do
    for _, node in ipairs(primitive.active) do
      if has_stand_in(plan, primitive, node) then
        sign(primitive, node)
      end
    end
  end
  for _, note in ipairs(plan.status.notes) do
    local failed = note.kind == "comparison" and note.resource
    if failed and has_stand_in(plan, failed, note.node) then
      sign(failed, note.node)
    end
  end
  return draft:finish()
end

return masks
