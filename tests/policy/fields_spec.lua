local files = require("tests.support.files")
local roost = require("roost")

-- Runs the body of a sandboxed `placed` hook, and gives the first warning that it has made.
local function said(body)
  local text = ("return { placed = function(plan, resource, node) %s end }"):format(body)
  local cluster = roost.cluster({
    nodes = { "n1" },
    resources = { { id = "web", instances = 1, running = "n1", params = { password = "hush" } } },
  })
  return cluster:plan({ policies = { roost.policy(files.write("look.lua", text)) } }).warnings[1].message
end

local function listed(object)
  local body = "local keys = {} for key in pairs(%s) do keys[#keys + 1] = key end "
    .. "table.sort(keys) plan:warn(table.concat(keys, ' '))"
  return said(body:format(object))
end

describe("a sandboxed policy", function()
  it("lists only the documented fields", function()
    assert.equal("by_id capacity nodes resources space tags usable warnings", listed("plan"))
    assert.equal("attributes capacity name", listed("node"))
    assert.equal(
      "active children id is_fence_device kind meta name needs node parent placed priority row siblings",
      listed("resource")
    )
  end)

  it("finds nothing under another name", function()
    for _, field in ipairs({ "plan.cluster", "plan.config", "plan.hooks", "resource.definition", "node.index" }) do
      assert.equal("nil", said(("plan:warn(tostring(%s))"):format(field)), field)
    end
  end)

  it("comes upon no agent's parameter, however deep it looks", function()
    local search = [[
      local seen, found = {}, 0
      local function visit(value)
        if value == "hush" or value == "web:0" then
          found = found | (value == "hush" and 2 or 1)
        elseif type(value) == "table" and not seen[value] then
          seen[value] = true
          pcall(function() for _, inner in pairs(value) do visit(inner) end end)
        end
      end
      visit(plan)
      plan:warn(found == 1 and "only the id" or "found " .. found)]]
    assert.equal("only the id", said(search))
  end)
end)
