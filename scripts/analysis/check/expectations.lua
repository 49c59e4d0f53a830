--- Reads expectations and checks their form. A slip is an error that says where it is, since it must never pass.
local check = require("roost.description.check")
local fault = require("roost.fault")
local list = require("roost.list")
local words = require("roost.words")

local expectations = {}

---@alias roost.Claim "runs"|"promoted"|"apart"|"together"|"single"|"survives"|"holds"

--- A resource or a tag that an expectation names.
---@class roost.Subject
---@field id string
---@field promoted? true  only its promoted instances are meant
---@field path string

---@class roost.Expectation
---@field claim roost.Claim
---@field subjects roost.Subject[]
---@field holds? fun(result: table): any, any
---@field within_ms? integer
---@field after roost.After
---@field name string  its own, or else what it says
---@field file? string
---@field path string

local CLAIMS = { "runs", "promoted", "apart", "together", "single", "survives", "holds" }
local KEYS = list.join(CLAIMS, { "name", "within", "after" })
local IS_TIMED = { runs = true, promoted = true, survives = true }
local MILLISECONDS =
  { ms = 1, msec = 1, [""] = 1000, s = 1000, sec = 1000, m = 60000, min = 60000, h = 3600000, hr = 3600000 }

---@param value any
---@param path string
---@param known string[]
local function check_keys(value, path, known)
  if check.length(value, path) > 0 then
    check.fail(path, ("expected a table with keys such as %s, got a list"):format(known[1]))
  end
  for _, key in ipairs(check.names(value)) do
    if not list.find(known, key) then
      check.fail(path, fault.unknown("key", key, known))
    end
  end
end

---@type roost.description.Check
local function count(value, path)
  if value == true then
    return 1
  elseif type(value) ~= "number" or (math.tointeger(value) or 0) < 1 then
    check.fail(path, "expected a whole number from 1 up")
  end
  return math.tointeger(value)
end

---@type roost.description.Check
local function only_true(value, path)
  if value ~= true then
    check.fail(path, "expected true; or leave it out")
  end
  return true
end

---@type roost.description.Check
local function duration(value, path)
  local text = check.text(value, path)
  local number, unit = text:match("^(%d+%.?%d*) ?(%a*)$")
  local milliseconds = MILLISECONDS[unit] and math.tointeger((tonumber(number) * 1.0 * MILLISECONDS[unit] + 0.5) // 1)
  if not milliseconds then
    check.fail(path, ('expected seconds, or a duration such as "90s", "5m" or "1h", got "%s"'):format(text))
  end
  return milliseconds
end

---@param value any
---@param path string
---@param item roost.description.Check
---@return any[]
local function some(value, path, item)
  local items = check.list(item)(value, path)
  if not items[1] then
    check.fail(path, "the list is empty")
  end
  return items
end

--- What is in an event is the profile's to check.
---@type roost.description.Check
local function event_list(value, path)
  local events = some(value, path, check.any)
  if #list.distinct(events) == 1 and events[1] == "then" then
    check.fail(path, 'nothing happens: "then" is no event')
  end
  return events
end

local AFTER =
  { nodes = count, by = check.name, standby = count, resources = count, splits = only_true, events = event_list }

---@param value any
---@param path string
---@return roost.After
local function read_after(value, path)
  check_keys(value, path, { "nodes", "by", "standby", "resources", "splits", "events" })
  if not next(value) then
    check.fail(path, "it names no failure; leave it out to check only the cluster as it is")
  end
  local after = {}
  for _, key in ipairs(check.names(value)) do
    after[key] = AFTER[key](value[key], check.below(path, key))
  end
  return after
end

---@type roost.description.Check
local function whole_subject(value, path)
  return { id = check.name(value, path), path = path }
end

---@type roost.description.Check
local function subject_or_role(value, path)
  if type(value) ~= "table" then
    return whole_subject(value, path)
  end
  check_keys(value, path, { "promoted" })
  return { id = check.name(value.promoted, check.below(path, "promoted")), promoted = true, path = path }
end

---@param subject roost.Subject
---@return string
function expectations.label(subject)
  return subject.promoted and "the promoted " .. subject.id or subject.id
end

---@param claim roost.Claim
---@param value any
---@param path string
---@return roost.Subject[]
local function read_subjects(claim, value, path)
  if claim == "survives" then
    only_true(value, path)
    return {}
  elseif claim == "holds" then
    if type(value) ~= "function" then
      check.mismatch(path, "a function of a result", value)
    end
    return {}
  elseif claim == "apart" or claim == "together" then
    local subjects = some(value, path, subject_or_role)
    if #list.distinct(subjects, expectations.label) < math.max(2, #subjects) then
      check.fail(path, "expected two or more different resources")
    end
    return subjects
  end
  return some(value, path, whole_subject)
end

--- For one subject, and for several.
local PREDICATES = {
  runs = { "%s runs", "%s run" },
  promoted = { "%s is promoted", "%s are promoted" },
  apart = { "%s is apart", "%s are apart" },
  together = { "%s is together", "%s are together" },
  single = { "%s is single", "%s are single" },
  survives = { "every service survives" },
  holds = { "the function holds" },
}

---@param most integer
---@param noun string
---@return string
local function any_of(most, noun)
  return most == 1 and "any " .. noun or "up to " .. words.count(most, noun)
end

---@param after roost.After
---@return string[]
local function failures_in_words(after)
  local phrases = {}
  if after.by then
    table.insert(phrases, "the loss of " .. any_of(after.nodes or 1, after.by))
  elseif after.nodes then
    table.insert(phrases, "the loss of " .. any_of(after.nodes, "node"))
  end
  if after.standby then
    table.insert(phrases, "the standby of " .. any_of(after.standby, "node"))
  end
  if after.resources then
    table.insert(phrases, "the failure of " .. any_of(after.resources, "resource"))
  end
  if after.splits then
    table.insert(phrases, "any split")
  end
  if after.events then
    table.insert(phrases, "its events")
  end
  return phrases
end

---@param expectation roost.Expectation
---@return string
local function in_words(expectation)
  local labels = list.map(expectation.subjects, expectations.label)
  local failures = failures_in_words(expectation.after)
  return words.join(
    " ",
    PREDICATES[expectation.claim][labels[2] and 2 or 1]:format(words.list(labels)),
    expectation.within_ms and "within " .. words.span(expectation.within_ms),
    failures[1] and "after " .. table.concat(failures, " or ")
  )
end

---@param value any
---@param path string
---@return roost.Expectation
local function read_one(value, path)
  check_keys(value, path, KEYS)
  local claims = list.filter(CLAIMS, function(claim)
    return value[claim] ~= nil
  end)
  if #claims ~= 1 then
    check.fail(path, "expected exactly one of the keys " .. table.concat(CLAIMS, ", "))
  end
  local claim = claims[1]
  local subjects = read_subjects(claim, value[claim], check.below(path, claim))
  local expectation = { claim = claim, subjects = subjects, holds = value.holds, after = {}, path = path }
  if value.after ~= nil then
    expectation.after = read_after(value.after, check.below(path, "after"))
  end
  if value.within ~= nil then
    local place = check.below(path, "within")
    if not IS_TIMED[claim] then
      check.fail(place, "only runs, promoted and survives take a time")
    elseif not value.after then
      check.fail(place, 'a time needs a failure to count from: add "after"')
    end
    expectation.within_ms = duration(value.within, place)
  end
  if value.name == nil then
    expectation.name = in_words(expectation)
  else
    expectation.name = check.name(value.name, check.below(path, "name"))
  end
  return expectation
end

---@param written any  a list, as a user writes it
---@param file? string
---@return roost.Expectation[]
function expectations.of(written, file)
  local all = check.in_file(file, function()
    if type(written) ~= "table" then
      check.mismatch("", "a list of expectations", written)
    end
    return some(written, "expectations", read_one)
  end)
  for _, expectation in ipairs(all) do
    expectation.file = file
  end
  return all
end

--- What a file in Lua or JSON holds.
---@param path string  "-" is standard input
---@param trust? boolean
---@return any
---@return string name  for messages
function expectations.load(path, trust)
  local text, name = require("roost.input").text(path)
  text = require("roost.input.capture").code_if_any(text, name)
  if text:find("^%s*[%[{]") and not name:find("%.lua$") then
    local value, problem, line = require("roost.core").parse_json(text, false) -- a null is a slip, and must show
    return value or fault.raise("input", "not valid JSON: " .. tostring(problem), name, line), name
  end
  local limits = trust and { trust = true } or require("roost.policy.reach").sandbox
  return require("roost.sandbox").run(text, name, limits), name
end

--- Calls a function, and lays a wrong name or call in it at the door of an expectation.
---@generic T
---@param expectation roost.Expectation
---@param path string
---@param cluster roost.Cluster
---@param work fun(): T
---@return T
function expectations.blaming(expectation, path, cluster, work)
  local succeeded, result = pcall(work)
  local problem = result --[[@as roost.Fault]]
  if succeeded then
    return result
  elseif fault.is(problem) and problem.kind == "usage" then
    fault.raise("input", ("%s: %s, for %s"):format(path, problem.message, cluster.name), expectation.file)
  end
  error(problem, 0)
end

return expectations
