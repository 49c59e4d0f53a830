--- The part `recheck`: when a cluster at rest next plans by itself, because something has expired.
local expiries = require("roost.pacemaker.review.expiries")
local releases = require("roost.pacemaker.releases")
local values = require("roost.cib.values")

local DEFAULT_INTERVAL = "15min"

---@type roost.Rechecker
return function(plan)
  ---@cast plan roost.pacemaker.Plan
  local first
  for _, expiry in ipairs(expiries(plan)) do
    if not first or expiry.now < first.now then
      first = expiry
    end
  end
  if not first then
    return nil
  end
  local delay = 0
  if not releases.rechecks_on_time(plan.options.release or releases.writer_of(plan.cluster.root)) then
    delay = values.seconds(plan.switches, plan.config.options.written["cluster-recheck-interval"] or DEFAULT_INTERVAL)
    if delay <= 0 then
      return nil
    end
  end
  return { now = first.now + delay, wait_ms = (first.now + delay - plan.config.now.seconds) * 1000 }
end
