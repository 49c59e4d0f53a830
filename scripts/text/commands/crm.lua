--- The commands of `crm`. It parses its arguments again, and hands some to a shell, so it gets only plain words.
local join = require("roost.words").join
local list = require("roost.list")
local score = require("roost.words").score
local words = require("roost.text.commands.words")

local named = words.named

---@type roost.CommandWriters
local crm = {}

---@param edit roost.Edit
---@param target roost.CommandTarget
---@return boolean
local function can_set(edit, target)
  return words.are_plain(edit.name, edit.resource, edit.node)
    and words.is_plain_value(edit.value)
    and target:is_in_usual_place(edit)
end

--- A command that ends in `set NAME VALUE` or `delete NAME`.
---@param command roost.Words
---@param edit roost.Edit
---@param target roost.CommandTarget
---@return roost.Words?
local function setting(command, edit, target)
  if can_set(edit, target) then
    return list.join(command, words.of(edit.value and "set" or "delete", edit.name, edit.value))
  end
end

function crm.option(edit, target)
  if edit.value and can_set(edit, target) then
    return { "crm", "configure", "property", named(edit.name, edit.value) }
  end
end

--- Inside a group or a clone, `crm resource meta` may change the parent instead.
function crm.meta(edit, target)
  local parent = target:parent(edit.resource)
  if parent and parent.tag == "resources" and target:element(edit.resource).tag ~= "template" then
    return setting({ "crm", "resource", "meta", edit.resource }, edit, target)
  end
end

function crm.default(edit, target)
  if edit.value and can_set(edit, target) and not target:sets(edit)[1] then
    return { "crm", "configure", "rsc_defaults", named(edit.name, edit.value) }
  end
end

function crm.parameter(edit, target)
  local resource = target:element(edit.resource)
  if resource and resource.tag == "primitive" then
    return setting({ "crm", "resource", "param", edit.resource }, edit, target)
  end
end

--- `crm node online` leaves the attribute in place, and replaces the whole CIB.
function crm.attribute(edit, target)
  if not edit.transient then
    return setting({ "crm", "node", "attribute", edit.node }, edit, target)
  end
end

function crm.capacity(edit, target)
  return setting({ "crm", "node", "utilization", edit.node }, edit, target)
end

---@param value roost.Score
---@return string
local function score_word(value)
  return score(value):gsub("INFINITY", "inf") .. ":"
end

--- Of a node that the CIB does not list, such as a guest, `crm` asks whether it is meant.
function crm.location(edit, target)
  if words.are_plain(edit.id, edit.resource, edit.node) and target:node(edit.node) then
    local role = named("role", target:role(edit.role))
    return words.of("crm", "configure", "location", edit.id, edit.resource, role, score_word(edit.score), edit.node)
  end
end

function crm.colocation(edit, target)
  if words.are_plain(edit.id, edit.resource, edit.with) then
    local dependent = join(":", edit.resource, target:role(edit.role))
    local primary = join(":", edit.with, target:role(edit.with_role))
    return { "crm", "configure", "colocation", edit.id, score_word(edit.score), dependent, primary }
  end
end

function crm.order(edit)
  if words.are_plain(edit.id, edit.first, edit.next) then
    local first, next = join(":", edit.first, edit.first_action), join(":", edit.next, edit.next_action)
    local strength = (edit.strength or "Mandatory") .. ":"
    return words.of("crm", "configure", "order", edit.id, strength, first, next, named("symmetrical", edit.symmetrical))
  end
end

--- `crm` refuses to edit a fence device on a node that lacks its agent.
function crm.monitor(edit, target)
  if words.are_plain(edit.resource) and not target:is_fence_device(edit.resource) then
    return {
      "crm",
      "configure",
      "monitor",
      join(":", edit.resource, target:role(edit.role)),
      join(":", edit.interval, edit.timeout),
    }
  end
end

function crm.remove(edit, target)
  if target:is_constraint(edit.id) and words.are_plain(edit.id) then
    return { "crm", "configure", "delete", edit.id }
  end
end

function crm.cleanup(edit)
  if edit.resource and words.are_plain(edit.resource, edit.node) then
    return words.of("crm", "resource", "cleanup", edit.resource, edit.node)
  end
end

--- Before 4.4, `crm cluster start` takes no node.
function crm.start(edit)
  if words.are_plain(edit.node) then
    return { "ssh", edit.node, "crm", "cluster", "start" }
  end
end

return crm
