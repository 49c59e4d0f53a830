--- Reads what `crm configure show` prints.
local Words = require("roost.text.crm.words")
local constraints = require("roost.text.crm.constraints")
local document = require("roost.text.document")
local element = require("roost.text.element")
local fault = require("roost.fault")
local list = require("roost.list")
local resources = require("roost.text.crm.resources")
local services = require("roost.text.crm.services")
local sets = require("roost.text.crm.sets")
local tree = require("roost.tree")

local crm = { has_comments = true }

---@alias roost.text.Statement fun(words: roost.text.Words, cib: roost.text.Document)

local NODE_TYPES = { normal = "member", member = "member", remote = "remote", ping = "ping" }

--- `node [ID:|$id=ID] NAME[:TYPE] CLAUSE...`
---@type roost.text.Statement
local function node(words, cib)
  local added = words:add(cib:section("nodes", 1), "node")
  local id = words:accept("^%$id=(.+)$") or words:accept("^([^=]+):$")
  local name = words:expect("the name of a node", "^[^=]+$")
  local bare, suffix = name:match("^(.+):(%a+)$")
  if suffix then
    added.type = NODE_TYPES[suffix] or element.refuse_word(added.line, "a type of node", suffix, NODE_TYPES)
  end
  added.uname = bare or name
  added.id = id or added.uname
  words.keywords = { attributes = sets.clause("instance_attributes"), utilization = sets.clause("utilization") }
  words:options(added)
  words:clauses(added)
end

--- `tag ID[:] RESOURCE...`
---@type roost.text.Statement
local function tag(words, cib)
  local added = words:add(cib:section("tags", words:line()), "tag")
  added.id = words:id("an id"):gsub(":$", "")
  repeat
    words:add(added, "obj_ref", { id = words:id("the id of a resource") })
  until not words:peek()
end

--- The statement `KEYWORD [ID:] SET`.
---@param section_tag string
---@param set_tag string
---@param usual_id string  for a set that has no id, score or rule
---@return roost.text.Statement
local function options(section_tag, set_tag, usual_id)
  return function(words, cib)
    local set = words:add(cib:section(section_tag, words:line()), set_tag)
    set.id = words:accept("^([%a_][^=]*):$")
    sets.fill(words, set)
    words:clauses(set)
    if not (set.id or set["id-ref"] or set.score or tree.child(set, "rule")) then
      set.id = usual_id
    end
  end
end

--- Where each name first stands in a set.
---@param set roost.Element
---@return table<string, integer>
local function positions_in(set)
  local positions = {}
  for i, nvpair in ipairs(set) do
    if nvpair.name and not positions[nvpair.name] then
      positions[nvpair.name] = i
    end
  end
  return positions
end

--- Adds the children of a later set to a set. One with a name that is there already takes that place.
---@param set roost.Element
---@param positions table<string, integer>  of the names in `set`; kept up to date
---@param later roost.Element
local function merge_into(set, positions, later)
  for _, child in ipairs(later) do
    local position = positions[child.name] or #set + 1
    set[position] = child
    if child.name then
      positions[child.name] = position
    end
  end
end

--- A statement that names a set again adds to it, and replaces its values, as it would in crmsh.
---@param section roost.Element
local function merge_sets(section)
  local kept, by_id = {}, {}
  for _, set in ipairs(section) do
    local first = by_id[set.id]
    if first then
      merge_into(first.set, first.positions, set)
    else
      kept[#kept + 1] = set
      if set.id then
        by_id[set.id] = { set = set, positions = positions_in(set) }
      end
    end
  end
  table.move(kept, 1, #section, 1, section)
end

local STATEMENTS = {
  node = node,
  primitive = resources.primitive,
  rsc_template = resources.template,
  group = resources.group,
  clone = resources.clone,
  ms = resources.master,
  master = resources.master,
  bundle = resources.bundle,
  tag = tag,
  location = constraints.location,
  colocation = constraints.colocation,
  collocation = constraints.colocation,
  order = constraints.order,
  rsc_ticket = constraints.ticket,
  property = options("crm_config", "cluster_property_set", "cib-bootstrap-options"),
  rsc_defaults = options("rsc_defaults", "meta_attributes", "rsc-options"),
  op_defaults = options("op_defaults", "meta_attributes", "op-options"),
  fencing_topology = services.fencing_topology,
  alert = services.alert,
  role = services.access("acl_role"),
  acl_target = services.access("acl_target"),
  acl_group = services.access("acl_group"),
  user = services.access("acl_target"),
}

local KEYWORDS = list.sorted_keys(STATEMENTS)

--- The commands of a batch that leave its statements as they are.
local FRAME = { "configure", "verify", "commit", "commit force", "show", "end", "up", "cd", "quit", "exit", "bye" }

--- Those whose result depends on what the cluster had before, or on another file.
local EDITS = { "delete", "rename", "erase", "edit", "load", "modgroup", "set", "filter", "cib", "resource" }

---@param source string
---@param line integer
---@param cib roost.text.Document
local function read_statement(source, line, cib)
  if list.find(FRAME, source) then
    return
  end
  source = source:gsub("^configure%s+", "")
  local markup = source:match("^xml(%s.*)$")
  if markup then
    return require("roost.text.crm.xml")(markup, line, cib)
  end
  local words = Words.split(source, line)
  local keyword = words:expect("a statement")
  if list.find(EDITS, keyword) then
    element.refuse(line, "this command edits a configuration: run the batch with `CIB_file=FILE crm`, and give FILE")
  end
  local statement = STATEMENTS[keyword] or element.refuse_word(line, "a statement of crmsh", keyword, STATEMENTS)
  statement(words, cib)
end

--- Joins the lines of the statement that starts at `first`. The line breaks stay, so that each word keeps its line.
---@param lines roost.text.Line[]
---@param first integer
---@return string source
---@return integer last
local function join_statement(lines, first)
  local pieces = {}
  local last = first
  while lines[last].text:find("\\$") do
    local line = lines[last]
    local following = lines[last + 1] or element.refuse(line.number, "the text ends in the middle of a statement")
    pieces[#pieces + 1] = line.text:sub(1, -2) .. ("\n"):rep(following.number - line.number)
    last = last + 1
  end
  pieces[#pieces + 1] = lines[last].text
  return table.concat(pieces), last
end

---@param cib roost.text.Document
---@param lines roost.text.Line[]
local function read(cib, lines)
  local at = 1
  while lines[at] do
    if lines[at].text:find("^#") then
      at = at + 1
    else
      local source, last = join_statement(lines, at)
      read_statement(source, lines[at].number, cib)
      at = last + 1
    end
  end
  resources.nest(cib:section("resources", 1))
  for _, section in ipairs(cib.configuration) do
    if section.tag == "crm_config" or section.tag:find("_defaults$") then
      merge_sets(section)
    end
  end
end

--- Whether a line looks like the start of a statement.
---@param line string
---@return boolean
function crm.begins(line)
  line = line:gsub("^configure%s+", "")
  return STATEMENTS[line:match("^([%l_]+)%s+[%w_$\\]")] ~= nil or line:find("^xml%s+<") ~= nil
end

--- Whether a line may be a piece of a statement, or one with a misspelt keyword.
---@param line string
---@return boolean
function crm.resembles(line)
  local word = (line:match("^([%a_]+)%s") or line:match("^%l+$") or ""):lower()
  if line:find("[%w_]=") or line:find("\\$") or list.find(EDITS, word) or word == "configure" then
    return true
  end
  local _, edits = fault.nearest(word, KEYWORDS)
  return edits <= 2 and edits < #word / 2
end

---@param text string
---@param name string  for faults
---@return roost.Element root  a `cib` without a status
---@return string[] notes  what the text has lost
function crm.parse(text, name)
  return document.read(text, name, crm, read)
end

return crm
