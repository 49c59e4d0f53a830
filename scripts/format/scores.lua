--- A sheet of scores, as text and as a document for JSON.
local core = require("roost.core")
local json = require("roost.format.json")
local list = require("roost.list")
local tree = require("roost.tree")
local words = require("roost.words")

local scores = {}

---@param sheet roost.ScoreSheet
---@param sorted? boolean
---@return string
function scores.text(sheet, sorted)
  local lines = {}
  local function add(resource, kind, node, score)
    local line = ("%s %s score on %s: %s"):format(resource, kind, node, core.format_score(score))
    table.insert(lines, words.printable(line) .. "\n")
  end
  for _, row in ipairs(sheet.allocations) do
    for _, node in ipairs(list.sorted_keys(row.scores)) do
      add(row.resource, "allocation", node, row.scores[node])
    end
  end
  for _, promotion in ipairs(sheet.promotions) do
    add(promotion.resource, "promotion", promotion.node or "none", promotion.score)
  end
  if sorted then
    table.sort(lines)
  end
  return table.concat(lines)
end

--- INFINITY is the number 1000000.
---@param sheet roost.ScoreSheet
---@return table
function scores.document(sheet)
  return {
    release = sheet.release,
    allocations = list.map(sheet.allocations, function(row)
      return tree.with(row, { scores = json.object(row.scores) })
    end),
    promotions = list.map(sheet.promotions, function(promotion)
      return tree.with(promotion, { node = promotion.node or json.null })
    end),
  }
end

return scores
