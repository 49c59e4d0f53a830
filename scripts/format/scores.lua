--- Pacemaker's score dump. Each function here makes an observer for a plan.
local core = require("roost.core")
local values = require("roost.pacemaker.values")

local scores = {}

local SCORE_ON = " allocation score on "

---@param plan roost.pacemaker.Plan
---@param stage string
---@return string
local function label_of(plan, stage)
  return plan.profile.labels and plan.profile.labels[stage] or stage
end

---@param plan roost.pacemaker.Plan
---@param instance roost.pacemaker.Resource
---@param node roost.pacemaker.Node?
---@return string
local function promotion_line(plan, instance, node)
  local where = node and "on " .. node.name or plan.switches.inactive_instances_last and "(inactive)" or "on none"
  return ("%s promotion score %s: %s\n"):format(
    instance.id,
    where,
    core.format_score(instance.placement.promotion_score)
  )
end

--- Writes the lines to a file as they come, in Pacemaker's order.
---@param file roost.Output
---@return roost.Observer
function scores.streamed(file)
  return {
    scores = function(plan, stage, resource)
      file:write_row(resource.row, label_of(plan, stage) .. ": " .. resource.id .. SCORE_ON, ": ", "\n")
    end,
    promotion = function(plan, instance, node)
      file:write(promotion_line(plan, instance, node))
    end,
  }
end

--- Adds each line, with its newline, to a list.
---@param lines string[]
---@return roost.Observer
function scores.listed(lines)
  return {
    scores = function(plan, stage, resource)
      for line in
        resource.row:format(label_of(plan, stage) .. ": " .. resource.id .. SCORE_ON, ": ", "\n"):gmatch(".-\n")
      do
        lines[#lines + 1] = line
      end
    end,
    promotion = function(plan, instance, node)
      lines[#lines + 1] = promotion_line(plan, instance, node)
    end,
  }
end

--- What a release with headings says when it takes the time from the CIB.
---@param plan roost.pacemaker.Plan
---@return string?
function scores.date_line(plan)
  if not plan.options.now and (values.integer(plan.cluster.root["execution-date"]) or 0) > 0 then
    return tostring(os.date("!Using the original execution date of: %Y-%m-%d %H:%M:%SZ\n", plan.config.now.seconds))
  end
end

--- The form in which Pacemaker's own tests keep a dump: sorted bytewise, together with the release's headings.
---@param plan roost.pacemaker.Plan
---@param lines string[]  from `scores.listed`
---@return string
function scores.sorted(plan, lines)
  local heading = label_of(plan, "heading")
  lines[#lines + 1] = heading .. "\n"
  lines[#lines + 1] = heading ~= "" and scores.date_line(plan) or nil
  table.sort(lines)
  return table.concat(lines)
end

--- Fills a table for JSON, in which INFINITY is the number 1000000.
---@param document { allocations: table[], promotions: table[] }
---@return roost.Observer
function scores.tabulated(document)
  local json = require("roost.format.json")
  return {
    scores = function(plan, stage, resource)
      local row = json.object(plan:scores_of(resource))
      table.insert(
        document.allocations,
        { resource = resource.id, stage = stage, label = label_of(plan, stage), scores = row }
      )
    end,
    promotion = function(_, instance, node)
      local score = core.add(instance.placement.promotion_score, 0)
      table.insert(
        document.promotions,
        { resource = instance.id, node = node and node.name or json.null, score = score }
      )
    end,
  }
end

return scores
