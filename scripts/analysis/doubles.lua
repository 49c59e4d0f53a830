--- What runs, or is promoted, on more nodes than it may as a transition begins, and whether the cluster ends that.
local list = require("roost.list")
local services = require("roost.analysis.services")
local words = require("roost.words")

local doubles = {}

---@class roost.ShownDouble
---@field resource string
---@field service? string  that it counts for
---@field promoted boolean  what there is too much of is promoted instances
---@field nodes string[]
---@field stays boolean  it is still so after the transition
---@field text string  all that, in a sentence without a full stop

--- Under a profile without the part `doubles`, every copy on a node that is up is taken to run.
---@param result roost.Result
---@return roost.Double[]
local function by_copies(result)
  return list.map(result.resources, function(fate)
    local copies = list.map(fate.before, function(copy)
      if result.nodes[copy.node].up and not copy.unknown then
        return { resource = fate.resource, node = copy.node }
      end
    end)
    if copies[2] and not fate.surplus then
      return { name = services.label(fate), promoted = false, most = 1, copies = copies }
    end
  end)
end

---@param double roost.Double
---@return string[]
local function nodes_of(double)
  return list.distinct(double.copies, function(copy)
    return copy.node.name
  end)
end

--- Such as "db is promoted on n1 and n2 at once".
---@param double roost.Double
---@return string
function doubles.claim(double)
  local nodes, role = nodes_of(double), double.promoted and "promoted" or "active"
  local text = ("%s is %s on %s at once"):format(double.name, role, words.list(nodes))
  if #nodes < #double.copies then
    text = ("%s has %d promoted instances on %s"):format(double.name, #double.copies, words.list(nodes))
  end
  if double.most > 1 then
    return ("%s, where %d are allowed"):format(text, double.most)
  end
  return text
end

---@param result roost.Result
---@param double roost.Double
---@return boolean
function doubles.stays(result, double)
  local left = list.filter(double.copies, function(copy)
    return list.any(result.fates[copy.resource].after, function(after)
      return after.node == copy.node and (after.role == "Promoted" or not double.promoted)
    end)
  end)
  return #left > double.most
end

---@param result roost.Result
---@return roost.ShownDouble[]
function doubles.of(result)
  local find = result.plan.profile:find("doubles") ---@type roost.Doubles?
  return list.map(find and find(result.plan) or by_copies(result), function(double)
    local stays = doubles.stays(result, double)
    local ending = stays and "and the cluster leaves it so" or "until the cluster has reacted"
    return {
      resource = double.name,
      service = result.fates[double.copies[1].resource].service,
      promoted = double.promoted,
      nodes = nodes_of(double),
      stays = stays,
      text = ("%s, %s"):format(doubles.claim(double), ending),
    }
  end)
end

--- Those of a first transition that are over once the cluster rests.
---@param first roost.Result
---@param lasting roost.ShownDouble[]  at rest
---@return roost.ShownDouble[]
function doubles.ended(first, lasting)
  return list.filter(doubles.of(first), function(double)
    return not list.any(lasting, function(other)
      return other.resource == double.resource
    end)
  end)
end

return doubles
