--- What corosync's sections `quorum` and `nodelist` say, whether they come from its own file or from pcs.
local element = require("roost.text.element")
local list = require("roost.list")

local settings = {}

---@class roost.text.Section
---@field name string
---@field line integer
---@field values table<string, { text: string, line: integer }>
---@field [integer] roost.text.Section

--- Only what was written: a setting that was left out is nil.
---@class roost.Corosync
---@field file string
---@field line integer  of the section `quorum`
---@field is_summary? boolean  it is what pcs shows, which leaves out what pcs decides by itself
---@field has_settings boolean  the section `quorum` says anything
---@field nodes roost.CorosyncNode[]
---@field expected_votes? integer
---@field votes? integer  of each node, if there is no list of nodes
---@field two_node? boolean
---@field wait_for_all? boolean
---@field auto_tie_breaker? boolean
---@field auto_tie_breaker_node? roost.TieBreaker
---@field last_man_standing? boolean
---@field allow_downscale? boolean
---@field device? roost.QuorumDevice
---@field warnings? roost.Fault[]  of a corosync.conf

---@class roost.CorosyncNode
---@field line integer
---@field name? string
---@field address? string
---@field id? integer
---@field votes? integer

---@class roost.QuorumDevice
---@field line? integer
---@field votes? integer
---@field algorithm? "ffsplit"|"lms"
---@field tie_breaker? roost.TieBreaker

---@alias roost.TieBreaker "lowest"|"highest"|integer[]

local COROSYNC = { __name = "roost.Corosync" }
local LARGEST = 0xFFFFFFFF
local FLAGS = { "two_node", "wait_for_all", "auto_tie_breaker", "last_man_standing", "allow_downscale" }

--- The keys of the section `quorum` that bear on a count.
settings.QUORUM_KEYS = list.join(FLAGS, { "provider", "expected_votes", "votes", "auto_tie_breaker_node" })

---@param name string
---@param line integer
---@param parent? roost.text.Section  gets it as its last part
---@return roost.text.Section
function settings.section(name, line, parent)
  local section = { name = name, line = line, values = {} }
  if parent then
    table.insert(parent, section)
  end
  return section
end

--- The one section with a name inside another.
---@param parent roost.text.Section
---@param name string
---@return roost.text.Section?
function settings.part(parent, name)
  local found = list.filter(parent, function(section)
    return section.name == name
  end)
  if found[2] then
    element.refuse(found[2].line, "the section %s is already on line %d", name, found[1].line)
  end
  return found[1]
end

---@param text string
---@return integer?
local function whole_number(text)
  local number = text:find("^%d+$") and math.tointeger(tonumber(text))
  if number and number <= LARGEST then
    return number
  end
end

---@param section roost.text.Section
---@param key string
---@return integer?
local function number(section, key)
  local value = section.values[key]
  return value and (whole_number(value.text) or element.refuse(value.line, "%s is a whole number", key))
end

---@param section roost.text.Section
---@param key string
---@param choices string[]
---@return string?
local function choice(section, key, choices)
  local value = section.values[key]
  if value and not list.find(choices, value.text) then
    element.refuse(value.line, "%s is %s", key, table.concat(choices, " or "))
  end
  return value and value.text
end

---@param section roost.text.Section
---@param key string
---@return roost.TieBreaker?
local function tie_breaker(section, key)
  local value = section.values[key]
  if not value then
    return nil
  elseif value.text == "lowest" or value.text == "highest" then
    return value.text
  end
  local ids = {}
  for word in value.text:gmatch("%S+") do
    table.insert(ids, whole_number(word) or element.refuse(value.line, "%s is lowest, highest or a node's id", key))
  end
  return ids[1] and ids
end

---@param section roost.text.Section
---@return roost.QuorumDevice
local function device_of(section)
  if not choice(section, "model", { "net" }) then
    element.refuse(section.line, "the quorum device has no model")
  end
  local net = settings.part(section, "net") or settings.section("net", section.line)
  return {
    line = section.line,
    votes = number(section, "votes"),
    algorithm = choice(net, "algorithm", { "ffsplit", "lms" }),
    tie_breaker = tie_breaker(net, "tie_breaker"),
  }
end

---@param section roost.text.Section
---@return roost.CorosyncNode?
local function node_of(section)
  if section.name ~= "node" then
    return nil
  end
  local name, address = section.values.name, section.values.ring0_addr
  return {
    line = section.line,
    name = name and name.text,
    address = address and address.text,
    id = number(section, "nodeid"),
    votes = number(section, "quorum_votes"),
  }
end

--- Keys that have no bearing on quorum are passed over, and so are those that corosync does not know.
---@param file string
---@param quorum? roost.text.Section
---@param nodelist? roost.text.Section
---@return roost.Corosync
function settings.read(file, quorum, nodelist)
  quorum = quorum or settings.section("quorum", 1)
  choice(quorum, "provider", { "corosync_votequorum" })
  local device = settings.part(quorum, "device")
  ---@type any
  local corosync = {
    file = file,
    line = quorum.line,
    has_settings = device ~= nil or next(quorum.values) ~= nil,
    nodes = list.map(nodelist or list.NONE, node_of),
    expected_votes = number(quorum, "expected_votes"),
    votes = number(quorum, "votes"),
    auto_tie_breaker_node = tie_breaker(quorum, "auto_tie_breaker_node"),
    device = device and device_of(device),
  }
  for _, flag in ipairs(FLAGS) do
    if quorum.values[flag] then
      corosync[flag] = choice(quorum, flag, { "0", "1" }) == "1"
    end
  end
  return setmetatable(corosync, COROSYNC)
end

--- Whether a value is what `read` gives.
---@param value any
---@return boolean
function settings.is(value)
  return getmetatable(value) == COROSYNC
end

return settings
