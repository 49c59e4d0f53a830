--- The part `votes`. A CIB only says whether there is quorum now, so after a failure it has to be counted.
local fault = require("roost.fault")
local list = require("roost.list")

--- How the votes are shared out, in words.
---@param names string[]
---@param stated table<string, integer>
---@param device integer?
---@return string
local function shares_text(names, stated, device)
  local shares = list.map(names, function(name)
    return stated[name] and ("%d for %s"):format(stated[name], name)
  end)
  if #shares < #names then
    local others = shares[1] and "each other node" or "each node"
    table.insert(shares, "one for " .. others)
  end
  if device then
    table.insert(shares, ("%d for a quorum device that stays in reach"):format(device))
  end
  return table.concat(shares, ", ")
end

---@param first roost.pacemaker.Plan
---@param stated table<string, integer>  the nodes that do not have one vote
---@param device? integer  the votes of a quorum device
---@return roost.Votes
return function(first, stated, device)
  local votes, names, down = {}, {}, {}
  local total = device or 0
  for _, node in ipairs(first.nodes) do
    if not node.definition.remote then
      table.insert(names, node.name)
      votes[node.name] = stated[node.name] or 1
      total = total + votes[node.name]
      if not node.placement.online and votes[node.name] > 0 then
        table.insert(down, node.name)
      end
    end
  end
  for _, name in ipairs(list.sorted_keys(stated)) do
    if not votes[name] then
      fault.raise("usage", fault.unknown("cluster node", name, names))
    end
  end

  local needed = total // 2 + 1
  local assumption = ("Quorum takes %d of %d votes: %s."):format(needed, total, shares_text(names, stated, device))
  if #names == 2 and not device and not next(stated) then
    needed = 1
    assumption = "Either of the two nodes keeps quorum alone, as with corosync's two_node."
  end
  if down[1] then
    assumption = ("%s Down already: %s."):format(assumption, table.concat(down, ", "))
  end

  ---@param plan roost.pacemaker.Plan
  local function events_after(plan, leaving)
    local left, gone = 0, 0
    for _, node in ipairs(plan.nodes) do
      local count = node.placement.online and votes[node.name] or 0
      if leaving[node.name] then
        gone = gone + count
      else
        left = left + count
      end
    end
    if gone > 0 and (left == 0 or left + (device or 0) < needed) then
      return { { quorum = false } }
    end
    return {}
  end

  return { assumption = assumption, events_after = events_after }
end
