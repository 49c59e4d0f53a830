--- The `configuration` section as one release understands it at one time.
--- It is worked out once and shared by every plan of a cluster, so no plan may change it.
local core = require("roost.core")
local fault = require("roost.fault")
local tree = require("roost.tree")
local upgrade = require("roost.pacemaker.config.upgrade")
local values = require("roost.cib.values")

---@class roost.Config
---@field element roost.Element  upgraded to the release's schema
---@field file string
---@field switches table<string, boolean>
---@field now roost.Time
---@field journal boolean  the origins of options and meta-attributes are recorded
---@field options roost.Options
---@field colours table<string, roost.Score>  what red, yellow and green are worth as scores
---@field rsc_defaults? roost.Element
---@field op_defaults? roost.Element
---@field nodes roost.NodeDefinition[]
---@field node_names table<string, true>  in lower case
---@field guest_connections roost.Element[]
---@field resources roost.Definition[]  the top-level ones, in document order
---@field size integer  the number of resources, with instances and members
---@field uses_unfencing boolean
---@field templates table<string, roost.Element>
---@field tags table<string, string[]>  the members of each tag, and the users of each template
---@field dimensions table<string, true>  the names of utilization
---@field warnings roost.EarlyWarning[]  every plan repeats them
---@field tests table<roost.Element, roost.Test>  compiled rules
---@field histories table  the listings and histories that have been read, by their elements
---@field identified? table<string, roost.Element>
---@field parents table<roost.Element, roost.Element>
local Config = {}
Config.__index = Config

--- Nothing if the text is no score.
---@param text string
---@return roost.Score?
function Config:valid_score(text)
  return core.parse_score(text) or self.colours[text:lower()]
end

---@param text string?
---@return roost.Score
function Config:score(text)
  if not text then
    return 0
  end
  local score = self:valid_score(text)
  if score then
    return score
  end
  return self.switches.invalid_number_is_zero and 0 or -1
end

---@param message string
---@param about roost.WarningSubject
function Config:warn(message, about)
  table.insert(self.warnings, { message = message, about = about })
end

local LAST_SECOND = 253402300799 -- of the year 9999

--- The time asked for, else the one at which the CIB was scheduled, else the clock's.
---@param plan roost.pacemaker.Plan
---@return roost.Time
local function effective_time(plan)
  local now = plan.options.now
  if type(now) == "string" then
    return require("roost.pacemaker.dates").parse(now)
      or error(fault.new("usage", ('"%s" is not a time, such as "2025-01-31 12:00:00Z"'):format(now)))
  elseif now then
    return { seconds = now }
  end
  local recorded = values.integer(plan.cluster.root["execution-date"]) or 0
  if recorded > 0 then
    return { seconds = math.min(recorded, LAST_SECOND) }
  end
  return { seconds = plan.cluster.read_at }
end

---@param plan roost.pacemaker.Plan
---@param element roost.Element
---@param now roost.Time
---@return roost.Config
local function understand(plan, element, now)
  local upgraded = upgrade.apply(element, plan.cluster.root["validate-with"], plan.switches)
  local config = setmetatable({
    element = upgraded,
    file = plan.cluster.name,
    switches = plan.switches,
    now = now,
    journal = plan.journal,
    colours = {},
    rsc_defaults = tree.child(upgraded, "rsc_defaults"),
    op_defaults = tree.child(upgraded, "op_defaults"),
    size = 0,
    templates = {},
    tags = {},
    dimensions = {},
    warnings = {},
    tests = {},
    histories = setmetatable({}, { __mode = "k" }),
  }, Config)
  local options = require("roost.pacemaker.config.options")
  config.options = options.read(config)
  if config.switches.early_health_colours then
    config.colours = options.health_colours(config)
  else
    config.colours = config.options.colours
  end
  require("roost.pacemaker.config.nodes").read(config)
  require("roost.pacemaker.config.resources").read(config)
  config.colours = options.health_colours(config)
  return config
end

---@param plan roost.pacemaker.Plan
local function read(plan)
  plan.switches = plan.profile.switches or {}
  if not plan.cluster.root then -- a user's profile may have these steps without the part `read`
    plan.cluster = require("roost.pacemaker").read(plan.cluster)
  end
  local root, memo = plan.cluster.root, plan.cluster.memo
  local now = effective_time(plan)
  local element = tree.child(root, "configuration") --[[@as roost.Element]]
  memo[element] = memo[element] or {}
  local config = memo[element][plan.switches]
  local is_current = config and config.now.seconds == now.seconds and config.now.offset == now.offset
  if not is_current or (plan.journal and not config.journal) then
    local earlier = config
    config = understand(plan, element, now)
    if earlier then -- the histories are read alike at any time
      config.histories = earlier.histories
    end
    memo[element][plan.switches] = config
  end
  for _, warning in ipairs(config.warnings) do
    plan:warn(warning.message, warning.about)
  end
  plan.config = config
  plan.tags = config.tags
end

return { read = read }
