--- What one scheduler input says of a cluster, as facts that can be compared with the next input's.
local core = require("roost.core")
local histories = require("roost.pacemaker.status.histories")
local list = require("roost.list")
local tree = require("roost.tree")
local values = require("roost.pacemaker.values")
local xml = require("roost.cib.xml")

local facts = {}

--- A phrase is told when a fact appears, changes its value or goes. One that is missing is not told.
---@class roost.Fact
---@field key string
---@field value any
---@field appeared? string
---@field changed? string
---@field gone? string
---@field about? table<string, true>  the ids of the resources that it concerns
---@field lasting? boolean  it is told even of the first input
---@field within? string  the key of a fact whose coming or going says it all

---@param found roost.Fact[]
---@param node roost.pacemaker.Node
local function add_node(found, node)
  local is_lost, name = node.placement.unclean and not node.status.unseen, node.name
  local state = node.placement.online
      and (is_lost and "is to be fenced" or node.status.pending and "is joining" or "joined")
    or is_lost and "was lost"
    or "left"
  state = node.placement.online and node.placement.shutting_down and "is shutting down" or state
  local phrase, key = ("node %s %s"):format(name, state), "node " .. name
  local fact = { key = key, value = state, changed = phrase, lasting = is_lost }
  fact.appeared, fact.gone = state == "left" and key .. " was added" or phrase, key .. " was removed"
  found[#found + 1] = fact

  local names = {}
  for attribute in pairs(node.attributes) do
    local is_routine = attribute:find("^#") or attribute:find("^last%-failure%-") or attribute == "shutdown"
    names[#names + 1] = not is_routine and attribute or nil
  end
  table.sort(names)
  for _, attribute in ipairs(names) do
    local value, counted = node.attributes[attribute], attribute:match("^fail%-count%-([^#:]+)")
    local subject = ("%s on %s"):format(attribute, name)
    fact = { key = subject, value = value, within = key }
    if counted then
      fact.gone, fact.about = ("the fail count of %s on %s was cleared"):format(counted, name), { [counted] = true }
    else
      fact.appeared, fact.gone = ("%s became %s"):format(subject, value), subject .. " was removed"
      fact.changed, fact.about = fact.appeared, { [attribute:match("^master%-([^:]+)") or ""] = true }
    end
    found[#found + 1] = fact
  end
end

-- stylua: ignore
local RESULTS = {
  "error", "invalid parameter", "unimplemented", "no permission", "not installed", "not configured", "not running",
  "promoted", "failed while promoted", [0] = "running",
}
local TIMED_OUT = 2

--- A probe that finds a resource running is recorded as a failure too, but is none.
---@param entry roost.Entry
---@return boolean
local function has_failed(entry)
  local is_finding = entry.is_probe and (entry.result == 0 or entry.result == 7 or entry.result == 8)
  return entry.is_failure_record and not (is_finding and entry.status == 0)
end

---@param found roost.Fact[]
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
local function add_failures(found, plan, node)
  local listing = histories.of(plan.config, node.status.state)
  for i, name in ipairs(listing.names) do
    for _, entry in ipairs(not listing.quiet[i] and histories.at(plan.config, listing, i).entries or list.NONE) do
      if has_failed(entry) then
        local how = entry.status == TIMED_OUT and "timed out"
          or RESULTS[entry.result]
          or "result " .. tostring(entry.result)
        local phrase = ("%s of %s failed on %s (%s)"):format(
          entry.is_probe and "probe" or entry.action,
          name,
          node.name,
          how
        )
        found[#found + 1] = {
          key = ("failure %s %s"):format(name, node.name),
          value = ("%s %s"):format(entry.call, entry.time),
          appeared = phrase,
          changed = phrase,
          about = { [name:match("^[^:]*")] = true },
          lasting = true,
        }
      end
    end
  end
end

--- Only a digest is kept, and only the id is told: a resource's parameters may be passwords.
---@param what string
---@param element roost.Element
---@param own roost.Element  the part of it in which a change counts
---@return roost.Fact
local function definition(what, element, own)
  local key, about = ("%s %s"):format(what, element.id), {}
  tree.walk(element, function(part)
    for _, attribute in ipairs({ "id", "rsc", "with-rsc", "first", "then" }) do
      about[part[attribute] or ""] = true
    end
  end)
  local fact = { key = key, value = core.md5(xml.encode(own)), about = about }
  fact.appeared, fact.changed, fact.gone = key .. " was added", key .. " was changed", key .. " was removed"
  return fact
end

---@param found roost.Fact[]
---@param sets roost.Element[]
---@param subject string  a format for the name
---@param owner? roost.Fact
local function add_pairs(found, sets, subject, owner)
  for _, set in ipairs(sets) do
    for _, pair in ipairs(set) do
      if pair.name and pair.value and pair.name ~= "last-lrm-refresh" then
        local key = subject:format(pair.name)
        local fact =
          { key = key, value = pair.value, appeared = key .. " became " .. pair.value, gone = key .. " was removed" }
        fact.changed, fact.within, fact.about = fact.appeared, owner and owner.key, owner and owner.about
        found[#found + 1] = fact
      end
    end
  end
end

local RESOURCES = { primitive = true, group = true, clone = true, master = true, bundle = true, template = true }

---@param found roost.Fact[]
---@param parent roost.Element
---@param within? string
local function add_resources(found, parent, within)
  for _, element in ipairs(parent) do
    if RESOURCES[element.tag] and element.id then
      local fact = definition(
        "resource",
        element,
        tree.map(element, function(child)
          return RESOURCES[child.tag] and { tag = child.tag, id = child.id }
            or child.tag ~= "meta_attributes" and child
            or nil
        end)
      )
      found[#found + 1], fact.within = fact, within
      add_pairs(found, tree.children(element, "meta_attributes"), "%s of " .. element.id:gsub("%%", "%%%%"), fact)
      add_resources(found, element, fact.key)
    end
  end
end

---@param found roost.Fact[]
---@param plan roost.pacemaker.Plan
local function add_status(found, plan)
  if not plan.status.has_quorum then
    found[#found + 1] = { key = "quorum", appeared = "quorum was lost", gone = "quorum was regained", lasting = true }
  end
  for _, node in ipairs(plan.nodes) do
    add_node(found, node)
    if node.status.state then
      add_failures(found, plan, node)
    end
  end
  for _, ticket in ipairs(tree.find(plan.cluster.root, "status", "tickets") or list.NONE) do
    local state = values.is_true(ticket.standby) and "put in standby" or values.is_true(ticket.granted) and "granted"
    local phrase = ("ticket %s was %s"):format(ticket.id, state or "revoked")
    found[#found + 1] = { key = "ticket " .. tostring(ticket.id), value = state, appeared = phrase, changed = phrase }
  end
end

---@param plan roost.pacemaker.Plan
---@return roost.Fact[]
function facts.of(plan)
  local found, configuration = {}, plan.config.element
  add_status(found, plan)
  add_pairs(found, tree.child(configuration, "crm_config") or list.NONE, "option %s")
  add_pairs(found, tree.child(configuration, "rsc_defaults") or list.NONE, "the default %s")
  add_pairs(found, tree.child(configuration, "op_defaults") or list.NONE, "the operations' default %s")
  add_resources(found, tree.child(configuration, "resources") or list.NONE)
  for _, constraint in ipairs(tree.child(configuration, "constraints") or list.NONE) do
    found[#found + 1] = definition("constraint", constraint, constraint)
  end
  return found
end

return facts
