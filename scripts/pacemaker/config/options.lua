--- Cluster options. One that is absent, or is not valid for its type, has its default.
local core = require("roost.core")
local known = require("roost.cib.options")
local list = require("roost.list")
local settings = require("roost.pacemaker.settings")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local INFINITY = core.INFINITY

local options = {}

---@class roost.Options
---@field written table<string, string>  all of them, by their own names, and by the older ones
---@field new_names table<string, string>  by the older name, that of each option which is written under its new one
---@field origins? roost.Origins  of those, with the journal
---@field symmetric boolean
---@field fencing boolean
---@field startup_fencing boolean
---@field spares_remote_nodes boolean  from being fenced without quorum
---@field watchdog boolean
---@field quorum_policy "stop"|"freeze"|"ignore"|"demote"|"suicide"
---@field maintenance boolean
---@field stop_all boolean
---@field stop_orphans boolean
---@field startup_probes boolean
---@field start_failure_is_fatal boolean
---@field shutdown_lock boolean
---@field shutdown_lock_limit integer  in seconds
---@field pending_timeout integer  in seconds
---@field strategy "default"|"utilization"|"minimal"|"balanced"
---@field health_strategy string
---@field health_base roost.Score
---@field colours table<string, roost.Score>  as configured

--- Gives the value of each option that has its new name to the older name, whatever that had.
---@param written table<string, string>
---@param origins? roost.Origins
---@return table<string, string> new_names
local function take_new_names(written, origins)
  local new_names = {}
  for name, option in pairs(known) do
    if option.replaces and written[name] then
      new_names[option.replaces] = name
      written[option.replaces] = written[name]
      if origins then
        origins.given[option.replaces] = origins.given[name]
      end
    end
  end
  return new_names
end

---@param config roost.Config
---@return roost.Options
function options.read(config)
  local on = config.switches
  local origins = config.journal and require("roost.pacemaker.config.origins").new() or nil
  local section = tree.child(config.element, "crm_config")
  local written = settings.fill(config, {}, section, "cluster_property_set", nil, origins)
  local new_names = on.fencing_names and take_new_names(written, origins) or {}

  local function flag(name)
    local value = values.boolean(written[name])
    if value == nil then
      return known[name].default
    end
    return value
  end
  local function word(name)
    local value = written[name] and written[name]:lower()
    if value and list.find(known[name], value) then
      return value
    end
    return known[name].default
  end
  local function score(name, default)
    return written[name] and core.parse_score(written[name]) or default
  end

  local quorum_policy = word("no-quorum-policy")
  if quorum_policy == "fence" then
    quorum_policy = on.fence_quorum_policy and "suicide" or "stop"
  end
  local health_base = score("node-health-base", 0)
  if not on.custom_health and (written["node-health-base"] or ""):find("INFINITY") then
    health_base = -1
  end
  local spares_remote_nodes = on.spares_remote_nodes or false
  if on.remote_fencing_option and flag("fence-remote-without-quorum") ~= nil then
    spares_remote_nodes = not flag("fence-remote-without-quorum")
  end
  return {
    written = written,
    new_names = new_names,
    spares_remote_nodes = spares_remote_nodes,
    origins = origins,
    symmetric = flag("symmetric-cluster"),
    fencing = flag("stonith-enabled"),
    startup_fencing = flag("startup-fencing"),
    watchdog = flag("have-watchdog"),
    quorum_policy = quorum_policy,
    maintenance = flag("maintenance-mode"),
    stop_all = flag("stop-all-resources"),
    stop_orphans = flag("stop-orphan-resources"),
    startup_probes = flag("enable-startup-probes"),
    start_failure_is_fatal = flag("start-failure-is-fatal"),
    shutdown_lock = flag("shutdown-lock"),
    shutdown_lock_limit = values.seconds(on, written["shutdown-lock-limit"]),
    pending_timeout = on.membership_times and values.seconds(on, written["node-pending-timeout"]) or 0,
    strategy = word("placement-strategy"),
    health_strategy = word("node-health-strategy"),
    health_base = health_base,
    colours = {
      red = score("node-health-red", -INFINITY),
      yellow = score("node-health-yellow", 0),
      green = score("node-health-green", 0),
    },
  }
end

local FIXED_COLOURS = {
  ["none"] = { red = 0, yellow = 0, green = 0 },
  ["migrate-on-red"] = { red = -INFINITY, yellow = 0, green = 0 },
  ["only-green"] = { red = -INFINITY, yellow = -INFINITY, green = 0 },
}

--- What the colours are worth under the health strategy.
---@param config roost.Config
---@return table<string, roost.Score>
function options.health_colours(config)
  return FIXED_COLOURS[config.options.health_strategy] or config.options.colours
end

return options
