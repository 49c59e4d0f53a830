-- Tests that use only what the manual describes stay true when the source is rearranged.
local command = require("tests.support.command")
local files = require("tests.support.files")

local PUBLIC = {
  ["roost"] = true,
  ["roost.analysis.check"] = true,
  ["roost.analysis.sweep"] = true,
  ["roost.core"] = true,
  ["roost.explain"] = true,
  ["roost.lint"] = true,
  ["roost.simple"] = true,
  ["roost.text"] = true,
  ["roost.text.corosync"] = true,
  ["roost.text.crm"] = true,
  ["roost.text.pcs"] = true,
  ["roost.tree"] = true,
}

--- The private modules that a source requires. The start of a computed name counts as one.
local function private_modules(source)
  local found = {}
  for name in source:gmatch("require[%s(]*[\"'](roost[%w_.]*)") do
    if not PUBLIC[name] then
      table.insert(found, name)
    end
  end
  return found
end

describe("the tests", function()
  it("require private modules only through tests/support/private.lua", function()
    local offences, for_switches = {}, {}
    -- The spec of the rooms only quotes such calls.
    for path in command.shell("find tests -name '*.lua' ! -name rooms_spec.lua").out:gmatch("[^\n]+") do
      for _, name in ipairs(private_modules(files.read(path))) do
        if path:find("^tests/releases/") then
          for_switches[name] = true
        elseif path ~= "tests/support/private.lua" then
          table.insert(offences, path .. " requires " .. name)
        end
      end
    end
    assert.same({}, offences)
    assert.is_nil(next(for_switches, (next(for_switches))), "one module is enough to turn a switch off")
  end)

  it("are searched in a way that finds such a module", function()
    assert.not_same({}, private_modules(files.read("tests/support/private.lua")))
  end)
end)
