--- The commands of `pcs`, in the forms that 0.10, 0.11 and 0.12 all take.
local list = require("roost.list")
local score = require("roost.words").score
local tree = require("roost.tree")
local words = require("roost.text.commands.words")

local named = words.named

---@type roost.CommandWriters
local pcs = {}

--- `name=value`, or `name=`, which removes it. Nothing if pcs would not change just that setting.
---@param edit roost.Edit
---@param target roost.CommandTarget
---@return string?
local function setting(edit, target)
  if edit.value ~= "" and words.are_plain(edit.name, edit.resource, edit.node) and target:is_in_usual_place(edit) then
    return named(edit.name, edit.value or "")
  end
end

--- pcs holds the watchdog's timeout against SBD's own settings, and takes no negative one.
function pcs.option(edit, target)
  if edit.name:find("%-watchdog%-timeout$") then
    return nil
  end
  local word = setting(edit, target)
  return word and { "pcs", "property", "set", word }
end

function pcs.meta(edit, target)
  local word, resource = setting(edit, target), target:element(edit.resource)
  if not word or not resource or resource.tag == "template" or resource.tag == "master" then
    return nil
  elseif edit.name:find("^remote%-") then -- pcs guards what makes a guest node
    return nil
  elseif target:is_fence_device(edit.resource) then -- 0.10 has no `stonith meta`, and later ones want it
    return nil
  elseif resource.tag == "bundle" then
    return { "pcs", "resource", "bundle", "update", edit.resource, "meta", word }
  end
  return { "pcs", "resource", "meta", edit.resource, word }
end

local LIFTING = { standby = "unstandby", maintenance = "unmaintenance" }

function pcs.attribute(edit, target)
  local word = not edit.transient and setting(edit, target)
  if not word then
    return nil
  elseif LIFTING[edit.name] and not edit.value then
    return { "pcs", "node", LIFTING[edit.name], edit.node }
  end
  return { "pcs", "node", "attribute", edit.node, word }
end

function pcs.capacity(edit, target)
  local word = target:node(edit.node) and setting(edit, target)
  return word and { "pcs", "node", "utilization", edit.node, word }
end

local IS_RESOURCE = { primitive = true, group = true, clone = true, bundle = true }

--- In a constraint pcs refuses a tag, a guest's connection, and what is inside a clone or a bundle.
---@param target roost.CommandTarget
---@param id string
---@return boolean
local function can_constrain(target, id)
  local element, parent = target:element(id), target:parent(id)
  if not (element and parent and IS_RESOURCE[element.tag] and words.are_plain(id)) then
    return false
  end
  return parent.tag == "resources" or (parent.tag == "group" and can_constrain(target, parent.id))
end

--- pcs refuses a second rule on the same node, whatever its score and role.
---@param edit roost.Edit
---@param target roost.CommandTarget
---@return boolean
local function repeats_a_rule(edit, target)
  local is_found = list.any(target.earlier, function(other)
    return other.kind == "location" and other.resource == edit.resource and other.node == edit.node
  end)
  for _, constraint in ipairs(target:constraints_of(edit.resource)) do
    tree.walk(constraint, function(element)
      is_found = is_found or (element.attribute == "#uname" and element.value == edit.node)
    end)
  end
  return is_found
end

--- It is a rule, since `location add` first removes every location with the same resource and node.
function pcs.location(edit, target)
  if
    can_constrain(target, edit.resource)
    and words.are_plain(edit.id, edit.node)
    and not repeats_a_rule(edit, target)
  then
    local options = words.of(
      named("constraint-id", edit.id),
      named("role", target:role(edit.role)),
      named("score", score(edit.score))
    )
    local command = list.join({ "pcs", "constraint", "location", edit.resource, "rule" }, options)
    return list.join(command, { "#uname", "eq", edit.node })
  end
end

--- Whether pcs takes a constraint between two resources. It may refuse a second one as a duplicate.
---@param target roost.CommandTarget
---@param tag string
---@param one string
---@param other string
---@return boolean
local function can_tie(target, tag, one, other)
  local is_tied = list.any(target:constraints_of(one), function(constraint)
    return constraint.tag == tag and (constraint["with-rsc"] or constraint["then"]) == other
  end)
  local are_siblings = target:parent(one) == target:parent(other) and (target:parent(one) or {}).tag == "group"
  return can_constrain(target, one) and can_constrain(target, other) and not is_tied and not are_siblings
end

function pcs.colocation(edit, target)
  if not (can_tie(target, "rsc_colocation", edit.resource, edit.with) and words.are_plain(edit.id)) then
    return nil
  end
  local written = score(edit.score)
  if edit.score < 0 and target.has_new_pcs then -- it would be taken for an option
    written = "score=" .. written
  end
  local pair = words.of(target:role(edit.role), edit.resource, "with", target:role(edit.with_role), edit.with)
  return list.join(list.join({ "pcs", "constraint", "colocation", "add" }, pair), { written, "id=" .. edit.id })
end

function pcs.order(edit, target)
  if can_tie(target, "rsc_order", edit.first, edit.next) and words.are_plain(edit.id) then
    local first_action = edit.first_action or "start"
    local command =
      { "pcs", "constraint", "order", first_action, edit.first, "then", edit.next_action or first_action, edit.next }
    local options = words.of(named("kind", edit.strength), named("symmetrical", edit.symmetrical), "id=" .. edit.id)
    return list.join(command, options)
  end
end

function pcs.monitor(edit, target)
  local monitors = list.filter(tree.child(target:element(edit.resource), "operations") or list.NONE, function(op)
    return op.name == "monitor" and (op.role == nil) == (edit.role == nil)
  end)
  if words.are_plain(edit.resource) and not target:is_fence_device(edit.resource) and not monitors[1] then
    local options =
      words.of(named("interval", edit.interval), named("timeout", edit.timeout), named("role", target:role(edit.role)))
    return list.join({ "pcs", "resource", "op", "add", edit.resource, "monitor" }, options)
  end
end

function pcs.remove(edit, target)
  if target:is_constraint(edit.id) and words.are_plain(edit.id) then
    return { "pcs", "constraint", "remove", edit.id }
  end
end

function pcs.upgrade()
  return { "pcs", "cluster", "cib-upgrade" }
end

function pcs.cleanup(edit, target)
  if words.are_plain(edit.resource, edit.node) then
    local noun = target:is_fence_device(edit.resource) and "stonith" or "resource"
    return words.of("pcs", noun, "cleanup", edit.resource, named("node", edit.node))
  end
end

function pcs.start(edit)
  if words.are_plain(edit.node) then
    return { "pcs", "cluster", "start", edit.node }
  end
end

return pcs
