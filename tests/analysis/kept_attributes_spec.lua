-- What becomes of the attribute of a running ping when its parameters are edited.
local command = require("tests.support.command")
local files = require("tests.support.files")

local SITE = [[
return {
  options = { stonith_enabled = false },
  nodes = { { name = "a", transient = { uplink = %d, pingd = 1 } } },
  resources = {
    { id = "app", running = "a" },
    { id = "gateway", agent = "ocf:pacemaker:ping", running = "a" },
    %s
  },
  constraints = { { ban = "app", rule = "not_defined uplink or uplink lt 1000 or uplink gt 2000" } },
}
]]

local function ping(name, multiplier, hosts)
  local text = [[{ id = "reach", agent = "ocf:pacemaker:ping", running = "a",
    params = { name = %q, multiplier = %d, host_list = %q } }]]
  return text:format(name, multiplier, hosts)
end

local function stops_app(uplink, changed)
  local running = files.write("running.lua", SITE:format(uplink, ping("uplink", 1000, "x y")))
  local answer = command.json({ "review", running, files.write("changed.lua", SITE:format(uplink, changed)) })
  for _, outage in ipairs(answer.outages) do
    if outage.service == "app" then
      return not outage.returns
    end
  end
  return false
end

describe("an edit of ping", function()
  it("sets the attribute anew if the agent can no longer give the old value", function()
    assert.is_true(stops_app(2000, ping("uplink", 100, "x y")))
    assert.is_false(stops_app(2000, ping("uplink", 500, "x y")))
  end)

  it("keeps a value that says that some hosts are out of reach", function()
    assert.is_false(stops_app(1000, ping("uplink", 1000, "x y z"))) -- set anew, it would be 3000
  end)

  it("takes the old attribute away when it gets another name", function()
    assert.is_true(stops_app(2000, ping("other", 1000, "x y")))
  end)

  it("takes it away when the resource is removed, though another ping stays", function()
    assert.is_true(stops_app(2000, ""))
  end)
end)
