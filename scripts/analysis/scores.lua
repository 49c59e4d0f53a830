--- The scores of a plan, as data.
local core = require("roost.core")

local scores = {}

---@class roost.ScoreSheet
---@field release string
---@field allocations { resource: string, stage: string, label: string, scores: table<string, roost.Score> }[]
---@field promotions { resource: string, node?: string, score: roost.Score }[]

--- Each row that the profile shows its observer along the way. If it shows none, each primitive's row as it was left.
---@param plan_with roost.Planner
---@return roost.ScoreSheet
function scores.of(plan_with)
  local allocations, promotions = {}, {}

  local function add_row(plan, stage, resource)
    local dump = plan.profile:find("dump") ---@type roost.Dump?
    local label = dump and dump.label(plan, stage) or stage
    table.insert(
      allocations,
      { resource = resource.id, stage = stage, label = label, scores = plan:scores_of(resource) }
    )
  end

  local function add_promotion(_, instance, node, score)
    table.insert(promotions, { resource = instance.id, node = node and node.name, score = core.add(score, 0) })
  end

  local plan = plan_with({ scores = add_row, promotion = add_promotion })
  if not allocations[1] then
    for _, primitive in ipairs(plan:primitives()) do
      add_row(plan, "primitive", primitive)
    end
  end
  return { release = plan.profile.name, allocations = allocations, promotions = promotions }
end

return scores
