-- Holds the source to the table of rooms in docs/architecture.md.
local command = require("tests.support.command")
local files = require("tests.support.files")

--- What a user's own profile or policy has.
local PUBLIC = { "roost", "roost.core", "roost.model", "roost.tree" }

--- What each room may require beside itself: other rooms, and single modules.
local ALLOWED = {
  library = {},
  simple = PUBLIC,
  policies = PUBLIC,
  cib = { "library" },
  text = { "library", "cib" },
  explain = { "library" },
  lint = { "library", "explain" },
  analysis = { "library", "explain", "lint" },
  pacemaker = { "library", "cib", "text", "explain", "lint", "analysis" },
  format = { "library" },
  host = { "library", "simple", "cib", "text", "explain", "lint", "analysis", "format", "roost.pacemaker" },
  cli = { "library", "simple", "cib", "text", "explain", "lint", "analysis", "format", "roost.pacemaker" },
}

--- The one file of the library that may name scripts, and the rooms whose modules it may name.
local FRONT_DOOR = "lua/roost/init.lua"
local BEHIND_THE_DOOR = { "cib", "text", "policies", "simple", "roost.pacemaker", "roost.host.documents" }

--- Hands a trusted script's own calls of `require` on.
local SANDBOX = "lua/roost/sandbox"

local function room_of_file(path)
  return path:match("^scripts/(%l+)/") or "library"
end

local function room_of_module(name)
  local folder = name:match("^roost%.(%l+)")
  return ALLOWED[folder] and folder or "library"
end

--- The modules that a source requires, wherever the call stands. Of a computed name this has the fixed beginning,
--- and "?" if that does not reach past the room.
local function required(source)
  local names = {}
  local code = source:gsub("%-%-[^\n]*", "")
  for before, rest in code:gmatch("(.?.?)%f[%w_]require%f[^%w_]([^\n]?[%s\"'%w_.]*)") do
    local name, is_computed = rest:match('^%(%s*"([%w_.]+)"'), rest:find('"%s*%.%.')
    if name and not (is_computed and not name:find("^roost%.%l+%.")) then
      table.insert(names, name)
    elseif rest:find("^[(,)]") or before:find("= $") then
      table.insert(names, "?")
    end
  end
  return names
end

local function is_among(name, allowed)
  for _, entry in ipairs(allowed) do
    if entry == name or entry == room_of_module(name) then
      return true
    end
  end
  return false
end

local function may_require(path, name)
  local room = room_of_file(path)
  if name == "?" then
    return path:sub(1, #SANDBOX) == SANDBOX
  elseif path == FRONT_DOOR and is_among(name, BEHIND_THE_DOOR) then
    return true
  end
  return room_of_module(name) == room or is_among(name, ALLOWED[room])
end

local function offences(path, source)
  local found = {}
  for _, name in ipairs(required(source)) do
    if not may_require(path, name) then
      table.insert(found, path .. " requires " .. name)
    end
  end
  if room_of_file(path) ~= "pacemaker" then
    for class in source:gmatch("roost%.pacemaker%.%u%a+") do -- the type checker then finds any field of Pacemaker's
      table.insert(found, path .. " uses the class " .. class)
    end
  end
  return found
end

local function sources()
  return command.shell("find lua/roost scripts -name '*.lua' | sort").out:gmatch("[^\n]+")
end

describe("the rooms", function()
  it("are all in the table", function()
    for path in sources() do
      assert(ALLOWED[room_of_file(path)], path .. " is in no room")
    end
  end)

  it("require only what the table allows", function()
    local found = {}
    for path in sources() do
      for _, offence in ipairs(offences(path, files.read(path))) do
        table.insert(found, offence)
      end
    end
    assert.equal("", table.concat(found, "\n"))
  end)

  for what, case in pairs({
    ["a script that the library names"] = { "lua/roost/plan.lua", 'local cib = require("roost.cib.xml")' },
    ["a lazy call"] = { "scripts/explain/x.lua", 'function f()\n  return require(\n"roost.pacemaker.rows")\nend' },
    ["a computed name"] = { "scripts/cli/x.lua", 'return require("roost.pacemaker." .. name)' },
    ["a computed room"] = { "scripts/cli/x.lua", 'return require("roost." .. name)' },
    ["a name in a variable"] = { "scripts/format/x.lua", "return require(name)" },
    ["a protected call"] = { "scripts/format/x.lua", 'return pcall(require, "roost.cib")' },
    ["a private module in a bundled policy"] = { "scripts/policies/x.lua", 'local list = require("roost.list")' },
    ["a class of Pacemaker's"] = { "scripts/format/x.lua", "---@param plan roost.pacemaker.Plan" },
  }) do
    it("are checked in a way that finds " .. what, function()
      assert.equal(1, #offences(case[1], case[2]))
    end)
  end
end)
