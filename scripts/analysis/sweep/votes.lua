--- Quorum. A CIB only says whether there is quorum now, so after a failure it has to be counted from the votes.
local fault = require("roost.fault")
local list = require("roost.list")

---@class roost.Votes
---@field of table<string, integer>  by the name of the cluster node
---@field device integer
---@field needed integer
---@field assumption string
local Votes = {}
Votes.__index = Votes

---@param plan roost.pacemaker.Plan
---@param stated? table<string, integer>  the nodes that do not have one vote
---@param device? integer  the votes of a quorum device
---@return roost.Votes
function Votes.new(plan, stated, device)
  local of, names, unusual, down, total = {}, {}, {}, {}, device or 0
  stated = stated or {}
  for _, node in ipairs(plan.nodes) do
    if not node.definition.remote then
      names[#names + 1], of[node.name] = node.name, stated[node.name] or 1
      unusual[#unusual + 1] = stated[node.name] and ("%d for %s"):format(stated[node.name], node.name)
      down[#down + 1] = not node.placement.online and of[node.name] > 0 and node.name or nil
      total = total + of[node.name]
    end
  end
  for name in pairs(stated) do
    if not of[name] then
      fault.raise("usage", fault.unknown("cluster node", name, names))
    end
  end
  local shares = list.join(unusual, {})
  shares[#shares + 1] = #unusual < #names and (unusual[1] and "one for each other node" or "one for each node") or nil
  shares[#shares + 1] = device and ("%d for a quorum device that stays in reach"):format(device)
  local needed = total // 2 + 1
  local assumption = ("Quorum takes %d of %d votes: %s."):format(needed, total, table.concat(shares, ", "))
  if #names == 2 and not (device or unusual[1]) then
    needed, assumption = 1, "Either of the two nodes keeps quorum alone, as with corosync's two_node."
  end
  assumption = assumption .. (down[1] and (" Down already: %s."):format(table.concat(down, ", ")) or "")
  return setmetatable({ of = of, device = device or 0, needed = needed, assumption = assumption }, Votes)
end

--- Whether the cluster loses quorum when some nodes leave it.
---@param plan roost.pacemaker.Plan
---@param leaving table<string, true>
---@return boolean
function Votes:are_lost(plan, leaving)
  local left, gone = 0, 0
  for _, node in ipairs(plan.nodes) do
    local votes = node.placement.online and self.of[node.name] or 0
    left, gone = left + (leaving[node.name] and 0 or votes), gone + (leaving[node.name] and votes or 0)
  end
  return gone > 0 and (left == 0 or left + self.device < self.needed)
end

return Votes
