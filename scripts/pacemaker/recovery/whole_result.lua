--- Makes a result of an excerpt stand for the whole, by adding the fates of the bystanders.
local list = require("roost.list")
local tree = require("roost.tree")

--- The fate of a bystander's instance that was on a lost node. Only a fencing stops it: otherwise it is just gone.
---@param at_rest roost.pacemaker.Fate
---@param is_fenced boolean
---@return roost.pacemaker.Fate
local function gone(at_rest, is_fenced)
  local fate = tree.with(at_rest, { after = list.NONE, node = false, role = "Stopped" })
  if is_fenced then
    fate.change = "stop"
  else
    fate.before = list.NONE
  end
  return fate
end

--- A fate of the excerpt on the nodes of the whole, so that it can be compared with a bystander's.
---@param whole roost.pacemaker.Plan
---@param fate roost.pacemaker.Fate
---@return roost.Fate
local function in_whole(whole, fate)
  local function moved(copy)
    return tree.with(copy, { node = whole.space_nodes[copy.node.index] })
  end
  return tree.with(fate, {
    node = fate.node and whole.space_nodes[fate.node.index],
    before = list.map(fate.before, moved),
    after = list.map(fate.after, moved),
  }) --[[@as roost.Fate]]
end

---@param loss roost.NodeLoss
---@param result roost.pacemaker.Result
---@return roost.Result
return function(loss, result)
  local survey, fates, is_fenced = loss.survey, {}, result.fenced[1] ~= nil
  local whole, own = survey.rest.plan, {} ---@type roost.pacemaker.Plan, table<string, roost.Fate[]>
  for _, fate in ipairs(result.resources) do
    local id = fate.resource.top.id
    own[id] = own[id] or {}
    table.insert(own[id], in_whole(whole, fate))
  end
  for _, top in ipairs(loss.order) do
    if loss.is_kept[top] then
      list.append(fates, own[top.id] or list.NONE)
    else
      for _, at_rest in ipairs(survey.fates_in[top]) do
        local is_gone = at_rest.node and loss.lost:has(at_rest.node)
        fates[#fates + 1] = is_gone and gone(at_rest, is_fenced) or at_rest
      end
    end
  end
  local nodes = tree.with(result.nodes)
  for _, node in ipairs(result.plan.nodes) do
    nodes[whole.space_nodes[node.index]] = result.nodes[node]
  end
  return tree.with(result, { resources = fates, nodes = nodes }) --[[@as roost.Result]]
end
