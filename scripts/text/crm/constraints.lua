--- crmsh's constraints.
local element = require("roost.text.element")
local sets = require("roost.text.crm.sets")

local constraints = {}

--- What the brackets around a set of resources say.
local BRACKETS = {
  ["("] = { close = ")", sequential = "false" },
  ["["] = { close = "]", sequential = "false", ["require-all"] = "false" },
}

---@class roost.text.Sets  the sets of a constraint, while they are read
---@field constraint roost.Element
---@field qualifier "role"|"action"  what the SUFFIX of `RESOURCE:SUFFIX` is
---@field bracket? table  the one that is open
---@field set? roost.Element  the one that takes more members
---@field suffix? string  the role or action of that set, as written

--- Neighbours are in one set for as long as they have the same role or action.
---@param state roost.text.Sets
---@param word string
---@param line integer
local function add_member(state, word, line)
  local id, suffix = word:match("^([^:]+):(.+)$")
  if not state.set or suffix ~= state.suffix then
    local bracket = state.bracket or {}
    local options = { sequential = bracket.sequential, ["require-all"] = bracket["require-all"] }
    state.set = element.add(state.constraint, "resource_set", line, options)
    state.suffix = suffix
    element.set(state.set, state.qualifier, suffix)
  end
  element.add(state.set, "resource_ref", line, { id = id or word })
end

--- A resource or an option, with perhaps a bracket before or after it.
---@param state roost.text.Sets
---@param word string
---@param line integer
local function read_set_word(state, word, line)
  local open, inner, close = word:match("^([(%[]?)(.-)([)%]]?)$")
  local name, value = inner:match("^([^=]+)=(.*)$")
  if open ~= "" then
    if state.bracket then
      element.refuse(line, "sets cannot be nested")
    end
    state.bracket = BRACKETS[open]
    state.set = nil
  end
  if name then
    local is_for_set = state.set and (state.bracket or name == "sequential" or name == "require-all")
    element.set(is_for_set and state.set or state.constraint, name, value, line)
  elseif inner ~= "" and inner ~= "_rsc_set_" then
    add_member(state, inner, line)
  end
  if close ~= "" then
    if not state.bracket or close ~= state.bracket.close then
      element.refuse(line, "this bracket closes none")
    end
    state.bracket, state.set = nil, nil
  end
end

--- Reads sets of resources up to the end of the statement, or to a closing brace.
---@param words roost.text.Words
---@param constraint roost.Element
---@param qualifier "role"|"action"
local function resource_sets(words, constraint, qualifier)
  local state = { constraint = constraint, qualifier = qualifier }
  while words:peek() and words:peek() ~= "}" do
    local line = words:line()
    read_set_word(state, words:expect("a resource", "^.*[^:]$"), line)
  end
  if state.bracket then
    element.refuse(words:line(), "expected a closing bracket")
  elseif #constraint == 0 then
    element.refuse(words:line(), "expected a resource")
  end
end

--- Whether the next words are this many resources, without brackets, and then at most the constraint's own options.
---@param words roost.text.Words
---@param constraint roost.Element
---@param count integer
---@return boolean
local function is_plain(words, constraint, count)
  for i = 0, count - 1 do
    local word = words:peek(i)
    if not word or word == "_rsc_set_" or not word:find("^[^=()%[%]]+$") then
      return false
    end
  end
  return not words:peek(count) or element.has_option(constraint.tag, words:peek_name(count))
end

--- Reads one `RESOURCE[:QUALIFIER]` for each of the attributes in `sides`, or else sets.
---@param words roost.text.Words
---@param constraint roost.Element
---@param qualifier "role"|"action"
---@param sides string[]
local function subjects(words, constraint, qualifier, sides)
  if not is_plain(words, constraint, #sides) then
    if not words:peek(1) then
      element.refuse(words:line(), "expected %s", #sides == 1 and "a resource" or "two resources")
    end
    return resource_sets(words, constraint, qualifier)
  end
  for _, side in ipairs(sides) do
    local id, suffix = words:expect("a resource", "^([^:]+):?(.*)$")
    constraint[side] = id
    if suffix:find("^%d+$") then
      element.set(constraint, side .. "-instance", suffix)
    elseif suffix ~= "" then
      element.set(constraint, side .. "-" .. qualifier, suffix)
    end
  end
  words:options(constraint)
end

--- `SCORE:`
---@param words roost.text.Words
---@param constraint roost.Element
---@param what string  for the refusal
local function read_score(words, constraint, what)
  local score = words:expect(what, "^(.+):$")
  element.set(constraint, "score", sets.score(score) or score)
end

--- `RESOURCE|/PATTERN/|{ SETS } [OPTION...]`, and then `SCORE: NODE` or rules.
---@type roost.text.Clause
local function location(words, constraint)
  if words:accept("^{$") then
    resource_sets(words, constraint, "role")
    words:expect("a closing brace", "^}$")
  else
    constraint["rsc-pattern"] = words:accept("^/(.*)/$")
    if not constraint["rsc-pattern"] then
      constraint.rsc = words:id("a resource")
    end
  end
  words:options(constraint)
  if words:peek() == "rule" then
    words.keywords = { rule = sets.rule }
  else
    read_score(words, constraint, "a score and a colon, or a rule")
    constraint.node = words:expect("a node")
    words:options(constraint)
  end
end

--- `SCORE: RESOURCES`
---@type roost.text.Clause
local function colocation(words, constraint)
  read_score(words, constraint, "a score and a colon")
  subjects(words, constraint, "role", { "rsc", "with-rsc" })
end

--- `[KIND:|SCORE:] RESOURCES`
---@type roost.text.Clause
local function order(words, constraint)
  local strength = words:accept("^(.+):$")
  if strength then
    local score = sets.score(strength)
    if score and strength:lower() ~= "mandatory" then
      element.set(constraint, "score", score)
    else
      element.set(constraint, "kind", strength)
    end
  end
  subjects(words, constraint, "action", { "first", "then" })
end

--- `TICKET: RESOURCES`
---@type roost.text.Clause
local function ticket(words, constraint)
  constraint.ticket = words:expect("a ticket and a colon", "^(.+):$")
  subjects(words, constraint, "role", { "rsc" })
end

--- The statement `KEYWORD ID BODY`.
---@param tag string
---@param body roost.text.Clause
---@return roost.text.Statement
local function statement(tag, body)
  return function(words, cib)
    local constraint = words:add(cib:section("constraints", 1), tag)
    constraint.id = words:expect("an id", "^[^=]*[^:=]$")
    body(words, constraint, tag)
    words:clauses(constraint)
  end
end

constraints.location = statement("rsc_location", location)
constraints.colocation = statement("rsc_colocation", colocation)
constraints.order = statement("rsc_order", order)
constraints.ticket = statement("rsc_ticket", ticket)

return constraints
