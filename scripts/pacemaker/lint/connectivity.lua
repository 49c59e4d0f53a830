--- The node attributes in which agents publish whether a node can reach the network.
local values = require("roost.cib.values")

--- For each such attribute, the highest value that it can have, or 0 if no configured agent sets it.
---@param survey roost.Survey
---@return table<string, integer>
return function(survey)
  local highest = { pingd = 0 }
  for _, primitive in ipairs(survey.primitives) do
    local agent = primitive.definition.element.type
    if agent == "ping" or agent == "pingd" or agent == "ethmonitor" then
      local given = survey:parameters(primitive)
      local default = "pingd"
      if agent == "ethmonitor" then
        default = "ethmonitor-" .. (given.interface or "")
      end
      local _, hosts = (given.host_list or ""):gsub("%S+", "")
      highest[given.name or default] = math.max(hosts, 1) * (values.integer(given.multiplier) or 1)
    end
  end
  return highest
end
