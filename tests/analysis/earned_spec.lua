-- A sound cluster passes a sweep, and broken in any one way it does not, in whichever form it is given.
local Dice = require("tests.support.dice")
local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local files = require("tests.support.files")
local roost = require("roost")
local sites = require("tests.support.sites")
local sweep = require("roost.analysis.sweep")

local function json(value)
  if type(value) ~= "table" then
    return ("%q"):format(value)
  end
  local items = {}
  for key, item in pairs(value) do
    table.insert(items, value[1] and json(item) or ("%q: %s"):format(key, json(item)))
  end
  return (value[1] and "[%s]" or "{%s}"):format(table.concat(items, ", "))
end

local function converted(text, to)
  return command.run({ "convert", "--to", to, files.write("site", text) }).out
end

local function without_status(site)
  return (converted(sites.crm(site), "xml"):gsub("<status>.*</status>", "<status/>"))
end

local FORMS = {
  { "crm text", sites.crm },
  { "pcs text", sites.pcs },
  { "a CIB without a status", without_status },
  {
    "a CIB with a status",
    function(site)
      return clusters.cib(sites.running(site))
    end,
  },
  {
    "Lua",
    function(site)
      return files.read(clusters.file(sites.running(site)))
    end,
  },
  {
    "JSON",
    function(site)
      return json(sites.description(site, true))
    end,
  },
  {
    "Lua from a CIB without a status",
    function(site)
      return converted(without_status(site), "lua")
    end,
  },
}

local function ban_from_all_but(site, id, spared)
  for _, node in ipairs(site.nodes) do
    if node ~= spared then
      table.insert(site.bans, { id, node })
    end
  end
end

local function with_one_device(site, params)
  site.options = { ["stonith-enabled"] = "true" }
  site.bans = {}
  site.devices = { { id = "fence", agent = "stonith:fence_apc", params = params, meta = {}, monitors = {} } }
end

-- Each breaks a site, and gives what the sweep must then blame: a service, or "stall".
local BREAKS = {}

function BREAKS.pinned(site, node)
  ban_from_all_but(site, "fs", node)
  return "web"
end

function BREAKS.banned_everywhere(site)
  ban_from_all_but(site, "web")
  return "web"
end

function BREAKS.no_monitor(site)
  site.fs.monitors = {}
  return "fs"
end

function BREAKS.disabled_monitor(site)
  site.web.monitors[1].enabled = false
  return "web"
end

function BREAKS.no_monitor_when_promoted(site)
  site.db.monitors = { { interval = 20 } }
  return "db"
end

function BREAKS.no_monitor_when_unpromoted(site)
  site.db.monitors[2].role = "Started"
  return "db"
end

for _, response in ipairs({ "ignore", "block", "stop" }) do
  BREAKS["on_fail_" .. response] = function(site)
    site.web.monitors[1]["on-fail"] = response
    return "web"
  end
end

function BREAKS.unmanaged(site)
  site.web.meta["is-managed"] = "false"
  return "web"
end

function BREAKS.maintenance(site)
  site.options["maintenance-mode"] = "true"
  return "web"
end

function BREAKS.needs_what_is_disabled(site)
  site.fs.meta["target-role"] = "Stopped"
  return "web"
end

function BREAKS.no_room_for_a_shard(site)
  site.shard.clone["clone-node-max"] = "1"
  return "shard"
end

function BREAKS.one_node_pings(site, node)
  ban_from_all_but(site, "ping", node)
  return "web"
end

function BREAKS.nothing_pings(site)
  site.ping.meta["target-role"] = "Stopped"
  return "web"
end

function BREAKS.unknown_attribute(site)
  table.insert(site.rules, { "fs", "zone ne lan" })
  return "fs"
end

function BREAKS.node_not_covered(site, node)
  with_one_device(site, { pcmk_host_list = (table.concat(site.nodes, ","):gsub(node, node .. ".example.com")) })
  return "stall"
end

function BREAKS.device_only_on_its_target(site, node)
  with_one_device(site, {})
  ban_from_all_but(site, "fence", node)
  return "stall"
end

function BREAKS.device_disabled(site)
  with_one_device(site, {})
  site.devices[1].meta["target-role"] = "Stopped"
  return "stall"
end

function BREAKS.watchdog_without_timeout(site)
  site.options = { ["have-watchdog"] = "true" }
  site.devices = {}
  site.bans = {}
  return "stall"
end

local function blamed(answer)
  local names = {}
  local function add(losses)
    for _, loss in ipairs(losses) do
      names[loss.resource] = true
    end
  end
  add(answer.stopped)
  add(answer.untested)
  for _, failure in ipairs(answer.failures) do
    add(failure.losses)
    names.stall = names.stall or failure.stalls[1] ~= nil
  end
  return names
end

-- Each form takes every third way to break a site, so that each way is tried in two or three forms.
local STRIDE = 3

local NAMES = {}
for name in pairs(BREAKS) do
  table.insert(NAMES, name)
end
table.sort(NAMES)

for number, form in ipairs(FORMS) do
  local function swept(site)
    local text = form[2](site)
    return sweep.run(roost.parse(text, "site")), text
  end

  describe("a sweep of " .. form[1], function()
    it("passes sound clusters", function()
      for seed = 1, 3 do
        local answer, text = swept(sites.sound(Dice(100 * number + seed)))
        assert.is_true(answer.passed, text)
        assert.same({ "spare" }, answer.disabled)
      end
    end)

    it("fails broken ones, and blames the right thing", function()
      for seed = number % STRIDE + 1, #NAMES, STRIDE do
        local name, dice = NAMES[seed], Dice(100 * number + seed)
        local site = sites.sound(dice)
        local culprit = BREAKS[name](site, dice:pick(site.nodes))
        local answer, text = swept(site)
        assert.is_false(answer.passed, name .. "\n" .. text)
        assert.is_true(blamed(answer)[culprit], name .. "\n" .. text)
      end
    end)
  end)
end
