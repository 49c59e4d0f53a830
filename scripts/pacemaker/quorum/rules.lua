--- How a cluster counts its votes: corosync's settings if they are known, with what the plan's options say on top.
local fault = require("roost.fault")
local list = require("roost.list")
local voters = require("roost.pacemaker.quorum.voters")

local rules = {}

--- An option is true only if it is in force.
---@class roost.QuorumRules
---@field source? string  the file that the settings came from
---@field voters roost.Voter[]
---@field expected integer  the expected votes as configured, with the device's
---@field device? { votes: integer, algorithm?: "ffsplit"|"lms", tie_breaker: roost.TieBreaker }
---@field tie_breaker? roost.TieBreaker  if there is `auto_tie_breaker`
---@field two_node? boolean
---@field wait_for_all? boolean
---@field last_man_standing? boolean
---@field allow_downscale? boolean

local NOT_WITH_A_DEVICE = { "two_node", "auto_tie_breaker", "last_man_standing", "allow_downscale" }

---@param all roost.Voter[]
---@return roost.Voter[]
local function listed(all)
  return list.filter(all, function(voter)
    return voter.is_listed
  end)
end

---@param all roost.Voter[]
---@return integer
local function listed_votes(all)
  local sum = 0
  for _, voter in ipairs(listed(all)) do
    sum = sum + voter.votes
  end
  return sum
end

---@param all roost.Voter[]
---@return boolean
local function have_one_vote_each(all)
  return not list.any(listed(all), function(voter)
    return voter.votes ~= 1
  end)
end

---@param corosync roost.Corosync
---@param reason string
---@param line? integer
local function refuse(corosync, reason, line)
  fault.raise("input", "corosync would not start: " .. reason, corosync.file, line or corosync.line)
end

--- The configured device with its defaults filled in.
---@param corosync roost.Corosync
---@param all roost.Voter[]
---@return table
local function device_of(corosync, all)
  local device = corosync.device --[[@as roost.QuorumDevice]]
  local algorithm, default = device.algorithm or "ffsplit", #listed(all) - 1
  local votes = device.votes or default
  if corosync.is_summary and algorithm == "ffsplit" then
    votes = device.votes or 1 -- pcs always sets that, but old versions do not show it
  end
  for _, option in ipairs(NOT_WITH_A_DEVICE) do
    if corosync[option] then
      refuse(corosync, option .. " does not go with a quorum device", device.line)
    end
  end
  if not device.votes and (corosync.expected_votes or not have_one_vote_each(all)) then
    refuse(corosync, "with expected_votes or quorum_votes, the quorum device must have its votes set", device.line)
  elseif algorithm == "ffsplit" and (votes ~= 1 or not have_one_vote_each(all)) then
    refuse(corosync, "ffsplit needs one vote for the quorum device, and one for each node", device.line)
  elseif algorithm == "lms" and votes ~= default then
    refuse(corosync, ("lms needs %d votes for the quorum device, one less than nodes"):format(default), device.line)
  end
  return { votes = votes, algorithm = algorithm, tie_breaker = device.tie_breaker or "lowest" }
end

--- Corosync's options, for a cluster without a quorum device.
---@param found roost.QuorumRules
---@param corosync roost.Corosync
local function take_options(found, corosync)
  found.two_node = corosync.two_node
  if corosync.is_summary and found.two_node == nil then
    found.two_node = #listed(found.voters) == 2 and have_one_vote_each(found.voters) -- as pcs sets it
  end
  found.two_node = found.two_node and not corosync.auto_tie_breaker
  found.wait_for_all = corosync.wait_for_all
  if found.wait_for_all == nil then
    found.wait_for_all = found.two_node
  end
  found.last_man_standing = corosync.last_man_standing
  found.allow_downscale = corosync.allow_downscale
  if corosync.auto_tie_breaker then
    if listed_votes(found.voters) % 2 == 0 or found.wait_for_all then
      found.tie_breaker = corosync.auto_tie_breaker_node or "lowest"
    elseif found.last_man_standing then
      refuse(corosync, "auto_tie_breaker and last_man_standing need wait_for_all if the votes are odd")
    end
  end
end

---@param all roost.Voter[]
---@param stated table<string, integer>
local function take_stated(all, stated)
  local names = {}
  for position, voter in ipairs(all) do
    names[position] = voter.name
    if stated[voter.name] then
      voter.votes = math.tointeger(stated[voter.name]) --[[@as integer]]
      voter.is_listed = voter.votes > 0
    end
  end
  for _, name in ipairs(list.sorted_keys(stated)) do
    if not list.find(names, name) then
      fault.raise("usage", fault.unknown("cluster node", name, names))
    end
  end
end

---@param root roost.Element  the CIB
---@param corosync? roost.Corosync  what the cluster's own input holds
---@param options roost.PlanOptions
---@param newcomers table<string, true>  the nodes that events have added
---@return roost.QuorumRules
function rules.of(root, corosync, options, newcomers)
  if options.corosync and not require("roost.text.corosync.settings").is(options.corosync) then
    require("roost.expect").refuse("the option corosync", "what roost.text.corosync gives", options.corosync)
  end
  corosync = options.corosync or corosync
  local stated = options.votes or list.NONE
  local all = voters.of(root, corosync, stated, newcomers)
  local found = { source = corosync and corosync.file, voters = all }
  if corosync and corosync.device then
    found.device = device_of(corosync, all)
  end
  take_stated(all, stated)
  if options.device_votes then
    found.device = found.device or { tie_breaker = "lowest" }
    found.device.votes = math.tointeger(options.device_votes)
  end

  if found.device then
    found.wait_for_all = corosync and corosync.wait_for_all
  elseif corosync then
    take_options(found, corosync)
  elseif #all == 2 and not next(stated) then
    found.two_node = true -- as pcs and crm set it
    found.wait_for_all = true
  end

  found.expected = listed_votes(all) + (found.device and found.device.votes or 0)
  if corosync and (corosync.expected_votes or 0) > 0 then
    found.expected = corosync.expected_votes
  end
  return found
end

return rules
