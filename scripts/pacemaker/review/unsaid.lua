--- What shell text or a description leaves unsaid is taken from the running configuration. To leave it out would show
--- changes that nobody means.
local input = require("roost.cib.input")
local list = require("roost.list")
local tree = require("roost.tree")
local words = require("roost.words")

local unsaid = {}

--- The options that the cluster sets by itself.
local AUTOMATIC = { "dc-version", "have-watchdog", "cluster-infrastructure", "cluster-name" }

--- Borrows one kind of thing for a section. It gives the section itself if there is nothing to borrow.
---@alias roost.Borrowing fun(meant: roost.Element, present: roost.Element): roost.Element

---@param element roost.Element
---@param children roost.Element[]
---@return roost.Element
local function with_more(element, children)
  if not children[1] then
    return element
  end
  local copy = tree.with(element)
  list.append(copy, children)
  return copy
end

---@param section roost.Element
---@param test fun(element: roost.Element): any
---@return boolean
local function has_any(section, test)
  local is_found = false
  tree.walk(section, function(element)
    if test(element) then
      is_found = true
    end
  end)
  return is_found
end

--- Edits each element with a tag for which the running section has one with the same key.
---@param tag string
---@param key string
---@param edit fun(element: roost.Element, counterpart: roost.Element): roost.Element
---@return roost.Borrowing
local function for_each(tag, key, edit)
  return function(meant, present)
    local counterparts = {}
    tree.walk(present, function(element)
      if element.tag == tag and element[key] then
        counterparts[element[key]] = element
      end
    end)
    local function visit(element)
      if element.tag == tag and counterparts[element[key]] then
        return edit(element, counterparts[element[key]])
      end
      return tree.map(element, visit)
    end
    return visit(meant)
  end
end

--- Borrows an attribute for those that lack it.
---@param tag string
---@param attribute string
---@return roost.Borrowing
local function attributes(tag, attribute)
  return for_each(tag, "id", function(element, counterpart)
    if counterpart[attribute] and not element[attribute] then
      return tree.with(element, { [attribute] = counterpart[attribute] })
    end
    return element
  end)
end

--- Borrows a kind of set if the text shows none at all. If it shows some, the others are gone on purpose.
---@param tag string
---@param set string
---@return roost.Borrowing
local function unlisted(tag, set)
  local borrow = for_each(tag, "id", function(element, counterpart)
    return with_more(element, tree.children(counterpart, set))
  end)
  return function(meant, present)
    local is_listed = has_any(meant, function(element)
      return element.tag == set and element[1]
    end)
    return is_listed and meant or borrow(meant, present)
  end
end

---@type roost.Borrowing
local function automatic_options(meant, present)
  local set = { tag = "cluster_property_set", id = "set-by-the-cluster" }
  tree.walk(present, function(pair)
    local function is_same(other)
      return other.name == pair.name
    end
    if list.find(AUTOMATIC, pair.name) and not has_any(meant, is_same) then
      table.insert(set, pair)
    end
  end)
  return set[1] and with_more(meant, { set }) or meant
end

---@type roost.Borrowing
local function all_nodes(meant, present)
  if meant[1] or not present[1] then
    return meant
  end
  return present
end

local node_ids = for_each("node", "uname", function(node, counterpart)
  return node.id == counterpart.id and node or tree.with(node, { id = counterpart.id })
end)

---@param element roost.Element
---@return boolean
local function is_pair(element)
  return element.tag == "nvpair"
end

--- pcs lists a remote node only among the nodes' attributes.
---@type roost.Borrowing
local function remote_nodes(meant, present)
  if has_any(meant, is_pair) then
    return meant
  end
  local remotes = list.map(present, function(node)
    if node.type == "remote" then
      return { tag = "node", id = node.id, uname = node.uname, type = node.type }
    end
  end)
  return with_more(meant, remotes)
end

--- The sets of parameters that have any.
---@param primitive roost.Element
---@return roost.Element[]
local function parameter_sets(primitive)
  return list.filter(tree.children(primitive, "instance_attributes"), function(set)
    return set[1] or set["id-ref"]
  end)
end

local later_parameters = for_each("primitive", "id", function(primitive, counterpart)
  local sets = parameter_sets(counterpart)
  if #parameter_sets(primitive) ~= 1 then
    return primitive
  end
  return with_more(primitive, table.move(sets, 2, #sets, 1, {}))
end)

--- The order breaks ties. What is new comes last, as the shells add it.
---@type roost.Borrowing
local function resource_order(meant, present)
  local positions = {}
  for i, resource in ipairs(present) do
    positions[resource.id or ""] = i
  end
  local sorted = list.sort(table.move(meant, 1, #meant, 1, {}), function(a, b)
    return (positions[a.id] or #present + 1) - (positions[b.id] or #present + 1)
  end)
  local i = 0
  return tree.map(meant, function()
    i = i + 1
    return sorted[i]
  end)
end

local TEXT, PCS = { crm = true, pcs = true }, { pcs = true }

--- In order: the nodes must have their ids before anything is matched by those. Without `formats`, it is for all.
---@type { what: string, section: string, formats?: table<string, true>, borrow: roost.Borrowing }[]
local BORROWED = {
  { what = "the options that the cluster sets", section = "crm_config", borrow = automatic_options },
  { what = "the nodes", section = "nodes", borrow = all_nodes },
  { what = "the nodes' ids", section = "nodes", borrow = node_ids },
  { what = "the remote nodes", section = "nodes", formats = PCS, borrow = remote_nodes },
  { what = "the nodes' scores", section = "nodes", formats = PCS, borrow = attributes("node", "score") },
  {
    what = "the nodes' attributes (standby too)",
    section = "nodes",
    formats = PCS,
    borrow = unlisted("node", "instance_attributes"),
  },
  { what = "the nodes' utilization", section = "nodes", formats = PCS, borrow = unlisted("node", "utilization") },
  { what = "the order of resources", section = "resources", formats = TEXT, borrow = resource_order },
  {
    what = "the resources' utilization",
    section = "resources",
    formats = PCS,
    borrow = unlisted("primitive", "utilization"),
  },
  { what = "sets of parameters after the first", section = "resources", formats = PCS, borrow = later_parameters },
  {
    what = "the node-attribute of colocations",
    section = "constraints",
    formats = PCS,
    borrow = attributes("rsc_colocation", "node-attribute"),
  },
}

---@param cluster roost.Cluster
---@return boolean
function unsaid.is_text(cluster)
  return TEXT[cluster.format] == true
end

--- The changed configuration, with what its format does not say.
---@param present roost.Element  the running configuration
---@param changed roost.Cluster
---@param notes string[]  is added to
---@return roost.Element
function unsaid.borrow(present, changed, notes)
  local meant, taken = assert(tree.child(changed.root, "configuration")), {}
  if not (changed.is_described or unsaid.is_text(changed)) then
    return meant
  end
  for _, borrowed in ipairs(BORROWED) do
    local section, counterpart = tree.child(meant, borrowed.section), tree.child(present, borrowed.section)
    if section and counterpart and (not borrowed.formats or borrowed.formats[changed.format]) then
      local completed = borrowed.borrow(section, counterpart)
      if completed ~= section then
        table.insert(taken, borrowed.what)
        meant = tree.map(meant, function(other)
          return other == section and completed or other
        end)
      end
    end
  end
  if taken[1] then
    local note = "Taken from the running cluster, as %s does not say: %s."
    table.insert(notes, note:format(changed.name, words.list(taken, #taken)))
  end
  return meant
end

--- What may differ though an input cannot show it.
---@param cluster roost.Cluster
---@return roost.Unshown?
function unsaid.unshown(cluster)
  if not input.lacks_attributes(cluster) then
    return nil
  end
  local note = "Standby and the other attributes of nodes could not be compared, as pcs config does not print them. "
    .. "If a node has any, append what `pcs node attribute` prints to %s."
  return { things = { "standby", "another node attribute" }, note = note:format(cluster.name) }
end

return unsaid
