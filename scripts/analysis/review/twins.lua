--- A new resource whose probe finds the service of an old one. The cluster then has two names for one service, and
--- the stop of either takes it away from both.
local list = require("roost.list")

local twins = {}

local STOPS = { stop = true, move = true, migrate = true, restart = true, recover = true }

---@param results roost.Result[]
---@param resource roost.Resource  of any plan
---@param node roost.Node  likewise
---@return boolean
local function is_stopped(results, resource, node)
  local function is_there(copy)
    return copy.node.name == node.name
  end
  return list.any(results, function(result)
    return list.any(result.resources, function(fate)
      return STOPS[fate.change] and fate.resource.name == resource.name and list.any(fate.before, is_there)
    end)
  end)
end

--- Those that the probe is sure to find. The stop of any other runs at the same time, and may be done first.
---@param found roost.Twin[]
---@param first roost.Result  the transition with the probes
---@return roost.Twin[]
function twins.certain(found, first)
  return list.filter(found, function(twin)
    return not is_stopped({ first }, twin.old, twin.node)
  end)
end

--- The twins of which one is stopped, and notes on the rest.
---@param found roost.Twin[]
---@param results roost.Result[]  with the edit
---@return roost.Trouble[]
---@return string[] notes
function twins.harm(found, results)
  local troubles, notes = {}, {}
  for _, twin in ipairs(found) do
    local new, old, node = twin.new.id, twin.old.id, twin.node.name
    local stopped = list.first({ twin.old, twin.new }, function(resource)
      return is_stopped(results, resource, twin.node)
    end)
    if stopped then
      local reason = "its probe on %s can find the service that runs there as %s. The stop of %s then takes that away "
        .. "from both, which only a monitor would notice"
      table.insert(troubles, { kind = "shared", id = new, reason = reason:format(node, old, stopped.id) })
    else
      local note = "The probe of %s on %s finds the service that runs there as %s. A stop of either takes it from both."
      table.insert(notes, note:format(new, node, old))
    end
  end
  return troubles, notes
end

return twins
