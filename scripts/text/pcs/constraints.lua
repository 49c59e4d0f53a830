--- The constraints of pcs. The old layout has options in brackets after each constraint; the new one writes
--- `resource 'ID'`, and has the options on a line below.
local element = require("roost.text.element")
local outline = require("roost.text.pcs.outline")
local sets = require("roost.text.pcs.sets")
local tree = require("roost.tree")

local constraints = {}

local unless_empty = outline.unless_empty

---@type roost.text.Reader
local function option_line(entry, owner)
  sets.options(owner, entry.text, entry.line)
end

--- Sets the options in `(NAME:VALUE)...` at the end of a line, and returns what comes before them.
---@param constraint roost.Element
---@param text string
---@return string
local function bracketed_options(constraint, text)
  local head, tail = text:match("^([^(]*)(.*)$")
  local unread = tail:gsub("%(([^()]*)%)", function(inside)
    local name, value = inside:match("^([%w-]*)[:=]?%s*(.*)$")
    if name == "non-symmetrical" then
      constraint.symmetrical = "false"
    elseif name == "Options" then
      sets.options(constraint, value)
    elseif name ~= "expired" then
      sets.option(constraint, name, unless_empty(value))
    end
    return ""
  end)
  if unread:find("%S") then
    element.refuse(constraint.line, "expected options in brackets")
  end
  return outline.trim(head)
end

--- Reads one side of a constraint: `[QUALIFIER] resource 'ID'`, or `[QUALIFIER] ID`.
---@param constraint roost.Element
---@param text string?
---@param side string
---@param qualifier string  the attribute for a role or an action
local function subject(constraint, text, side, qualifier)
  local words = (text or ""):gsub("resource '([^']+)'$", "%1")
  local before, id = words:match("^(%a+) ([^%s']+)$")
  constraint[side] = id or words:match("^[^%s']+$")
  if not constraint[side] then
    element.refuse(constraint.line, "this is not understood as a %s", constraint.tag)
  end
  sets.option(constraint, qualifier, before)
end

--- `set ID... [OPTION...] [(id:ID)]`, repeated, and then `setoptions OPTION...`.
---@param constraint roost.Element
---@param text string
local function old_sets(constraint, text)
  local owner -- of the next option: the last set, or after `setoptions` the constraint
  for word in text:gsub("%(id: ", "(id:"):gmatch("%S+") do
    local id = word:match("^%(id:(.*)%)$")
    if word == "set" then
      owner = element.add(constraint, "resource_set", constraint.line)
    elseif owner and word == "setoptions" then
      owner = constraint
    elseif owner and id then
      owner.id = unless_empty(id)
    elseif owner and word:find("=") then
      sets.options(owner, word)
    elseif owner and owner ~= constraint then
      element.add(owner, "resource_ref", constraint.line, { id = word })
    else
      element.refuse(constraint.line, "expected a set of resources, or its options")
    end
  end
end

--- `Resources: 'ID', 'ID'...`
---@type roost.text.Reader
local function members(entry, set)
  for word in entry.rest:gmatch("[^%s,]+") do
    local id = word:match("^'(.+)'$") or element.refuse(entry.line, "expected resources in quotes")
    element.add(set, "resource_ref", entry.line, { id = id })
  end
end

---@type roost.text.Reader
local function new_set(entry, constraint)
  local set = element.add(constraint, "resource_set", entry.line, { id = entry.rest:match("^%S+$") })
  outline.read(entry, { Resources = members }, set, option_line)
  if #set == 0 then
    element.refuse(entry.line, "pcs does not print the resources of this set: use the CIB")
  end
end

local rules = outline.list({ Rule = sets.rule })
local PARTS = {
  Rules = rules,
  Rule = sets.rule,
  ["Resource Set"] = new_set,
  Lifetime = function(entry, constraint)
    rules(entry, element.add(constraint, "lifetime", entry.line))
  end,
}

--- Refuses a constraint of which pcs has printed too little to tell what it means.
---@param constraint roost.Element
local function check_complete(constraint)
  local has_subject = constraint.rsc or constraint["rsc-pattern"] or constraint.first
  if not (has_subject or tree.child(constraint, "resource_set")) then
    element.refuse(constraint.line, "the text does not show the resources of this constraint: use the CIB")
  end
  local has_node_and_score = constraint.node and constraint.score
  if constraint.tag == "rsc_location" and not (has_node_and_score or tree.child(constraint, "rule")) then
    element.refuse(constraint.line, "the text shows neither a node and a score nor a rule for this constraint")
  end
end

--- The schema wants sets before rules, but pcs prints the rules first.
---@param a roost.Element
---@param b roost.Element
---@return boolean
local function sets_before_rules(a, b)
  if (a.tag == "resource_set") ~= (b.tag == "resource_set") then
    return a.tag == "resource_set"
  end
  return a.line < b.line
end

--- Adds the constraint of an entry. `head` reads the entry's own line.
---@param section roost.Element
---@param tag string
---@param entry roost.text.Entry
---@param head fun(constraint: roost.Element, text: string)
local function add(section, tag, entry, head)
  local constraint = element.add(section, tag, entry.line, { id = entry.id })
  head(constraint, (entry.rest:gsub("%s+", " ")))
  outline.read(entry, PARTS, constraint, option_line)
  check_complete(constraint)
  if constraint[1] and constraint[1].tag == "rule" then
    table.sort(constraint, sets_before_rules)
  end
end

---@param constraint roost.Element
---@param text string
local function id_and_options(constraint, text)
  constraint.id = bracketed_options(constraint, text):match("^%S+$") or constraint.id
end

--- The reader of the old layout's heading over the locations of one resource or pattern.
---@param attribute string
---@return roost.text.Reader
local function old_locations(attribute)
  return function(heading, section)
    local function location(entry, head)
      add(section, "rsc_location", entry, function(constraint, text)
        constraint[attribute] = unless_empty(heading.rest)
        head(constraint, text)
      end)
    end
    local function on_node(entry)
      location(entry, function(constraint, text)
        constraint.node = bracketed_options(constraint, text):match("^%S+$")
      end)
    end
    local function on_nodes(entry)
      if entry.rest ~= "" then
        on_node(entry)
      else
        outline.read(entry, { Node = on_node })
      end
    end
    local function by_rules(entry)
      location(entry, id_and_options)
    end
    outline.read(heading, { ["Enabled on"] = on_nodes, ["Disabled on"] = on_nodes, Constraint = by_rules })
  end
end

local SIGNS = { prefers = "", avoids = "-" }

--- `[ROLE] resource [pattern] 'ID' [prefers|avoids node 'NODE' with score SCORE]`
---@param constraint roost.Element
---@param text string
local function location(constraint, text)
  local who, verb, node, score = text:match("^(.*') (%l+) node '([^']+)' with score %+?(%S+)$")
  if SIGNS[verb] then
    constraint.node = node
    element.set(constraint, "score", SIGNS[verb] .. score)
    text = who
  end
  local role, pattern = text:match("^(%u?%l-) ?resource pattern '(.*)'$")
  if pattern then
    constraint["rsc-pattern"] = pattern
    sets.option(constraint, "role", unless_empty(role))
  else
    subject(constraint, text, "rsc", "role")
  end
end

--- `DEPENDENT with PRIMARY`
---@param constraint roost.Element
---@param text string
local function colocation(constraint, text)
  local dependent, primary = bracketed_options(constraint, text):match("^(.-) with (.*)$")
  subject(constraint, dependent, "rsc", "rsc-role")
  subject(constraint, primary, "with-rsc", "with-rsc-role")
  if not (text:find("'") or text:find("%(score:")) then
    constraint.score = "INFINITY" -- the oldest layout leaves this score out
  end
end

--- `FIRST then SECOND`
---@param constraint roost.Element
---@param text string
local function order(constraint, text)
  local first, second = bracketed_options(constraint, text):match("^(.-) then (.*)$")
  subject(constraint, first, "first", "first-action")
  subject(constraint, second, "then", "then-action")
end

--- `[ROLE] resource 'ID' depends on ticket 'TICKET'`, or `[ROLE] ID OPTION...`.
---@param constraint roost.Element
---@param text string
local function ticket(constraint, text)
  local who, name = text:match("^(.*) depends on ticket '([^']+)'$")
  if who then
    constraint.ticket = name
    subject(constraint, who, "rsc", "rsc-role")
  else
    local resource, options = text:match("^(.-)( [%w-]+=.*)$")
    subject(constraint, resource, "rsc", "rsc-role")
    sets.options(constraint, options)
  end
end

--- The reader of a section of constraints, in either layout.
---@param tag string
---@param head fun(constraint: roost.Element, text: string)
---@param readers table<string, roost.text.Reader>
---@return roost.text.Reader
local function section_of(tag, head, readers)
  local function reader(read_head)
    return function(entry, section)
      add(section, tag, entry, read_head)
    end
  end
  readers["Resource Sets"] = outline.list({}, reader(old_sets))
  readers["Set Constraint"] = reader(id_and_options)
  local plain = reader(head)
  return outline.list(readers, function(entry, section)
    if entry.label then
      element.refuse_word(entry.line, "a constraint", entry.label, readers)
    end
    plain(entry, section)
  end)
end

constraints.locations = section_of(
  "rsc_location",
  location,
  { Resource = old_locations("rsc"), ["Resource pattern"] = old_locations("rsc-pattern") }
)
constraints.colocations = section_of("rsc_colocation", colocation, {})
constraints.orders = section_of("rsc_order", order, {})
constraints.tickets = section_of("rsc_ticket", ticket, {})

return constraints
