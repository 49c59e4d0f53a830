--- Checks what a user has written for `roost.profile` or `profile:with`.
local expect = require("roost.expect")
local fault = require("roost.fault")
local list = require("roost.list")

local check = {}

local ADDITIONS = { name = "string", constraints = "table", formats = "table", parts = "table" }
local FIELDS = { "assign", "constraints", "formats", "name", "parts", "place", "resource_steps", "steps", "title" }
local VERBS = { "actions", "check", "diff", "explain", "lint", "place", "report", "review", "scores", "sweep" }

---@param kinds any
local function check_kinds(kinds)
  expect.map(kinds, "table", "constraints")
  for _, name in ipairs(list.sorted_keys(kinds)) do
    local flaw = require("roost.constraint").flaw(name, kinds[name])
    if flaw then
      fault.raise("usage", ("the kind of constraint %s: %s"):format(name, flaw))
    end
  end
end

---@param formats any
local function check_formats(formats)
  expect.map(formats, "table", "formats")
  for _, name in ipairs(list.sorted_keys(formats)) do
    expect.map(formats[name], "function", "formats." .. name)
    for _, verb in ipairs(list.sorted_keys(formats[name])) do
      if not list.find(VERBS, verb) then
        fault.raise("usage", ("formats.%s: %s"):format(name, fault.unknown("verb", verb, VERBS)))
      end
    end
  end
end

---@param given roost.ProfileAdditions
local function check_additions(given)
  check_kinds(given.constraints or {})
  check_formats(given.formats or {})
  expect.map(given.parts or {}, "function", "parts")
end

---@param additions any
function check.additions(additions)
  expect.type(additions, "table", "the argument of profile:with")
  expect.options(additions, ADDITIONS, "profile:with")
  check_additions(additions)
end

---@param steps any
local function check_steps(steps)
  if steps == nil then
    fault.raise("usage", "a profile needs steps")
  end
  expect.list(steps, "the steps of a profile")
  local seen = {}
  for i, step in ipairs(steps) do
    if type(step) ~= "table" or type(step[1]) ~= "string" or type(step[2]) ~= "function" then
      fault.raise("usage", ("step %d of a profile is not { name, function }"):format(i))
    elseif seen[step[1]] then
      fault.raise("usage", ('a profile has two steps called "%s"'):format(step[1]))
    end
    seen[step[1]] = true
  end
end

--- A profile may have fields of its own. But one that is nearly the name of Roost's is taken for a slip.
---@param definition table
local function check_spelling(definition)
  expect.map(definition, "string|number|boolean|table|function|userdata", "profile")
  for _, key in ipairs(list.sorted_keys(definition)) do
    local _, edits = fault.nearest(key, FIELDS)
    if edits == 1 then
      fault.raise("usage", fault.unknown("field of a profile", key, FIELDS))
    end
  end
end

---@param definition table
function check.definition(definition)
  check_spelling(definition)
  check_steps(definition.steps)
  expect.type(definition.name, "string|nil", "the name of a profile")
  expect.type(definition.title, "string|nil", "the title of a profile")
  expect.type(definition.assign, "function|nil", "a profile's assign")
  expect.type(definition.place, "function|nil", "a profile's place")
  expect.map(definition.resource_steps or {}, "function", "resource_steps")
  check_additions(definition)
end

return check
