--- The part `recheck`: when a cluster at rest next plans by itself, because something has expired.
local Draft = require("roost.pacemaker.events.draft")
local backdated = require("roost.pacemaker.events.backdated")
local expiries = require("roost.pacemaker.review.expiries")
local releases = require("roost.pacemaker.releases")
local values = require("roost.cib.values")

local DEFAULT_INTERVAL = "15min"

--- How many seconds can pass until the cluster notices an expiry. Nothing if it never does.
---@param plan roost.pacemaker.Plan
---@return integer?
local function delay_of(plan)
  if releases.rechecks_on_time(plan.options.release or releases.writer_of(plan.cluster.root)) then
    return 0
  end
  local written = plan.config.options.written["cluster-recheck-interval"]
  local interval = values.seconds(plan.switches, written or DEFAULT_INTERVAL)
  return interval > 0 and interval or nil
end

---@type roost.Rechecker
return function(plan)
  ---@cast plan roost.pacemaker.Plan
  local cluster = backdated(plan)
  local first, delay = nil, delay_of(plan)
  for _, expiry in ipairs(expiries(Draft.new(cluster, plan.options):survey())) do
    first = math.min(first or expiry.now, expiry.now)
  end
  if not (first and delay) then
    return nil
  end
  local now = first + delay
  return { cluster = cluster, now = now, wait_ms = (now - plan.config.now.seconds) * 1000 }
end
