--- A cluster whose failures have all happened by the time that it is planned at, so that their timeouts run from then.
--- An event dates a failure after the rest of its history, and that can be long after the time that was asked about.
local Draft = require("roost.pacemaker.events.draft")
local failcounts = require("roost.pacemaker.status.failcounts")
local histories = require("roost.pacemaker.status.histories")
local list = require("roost.list")
local recorder = require("roost.pacemaker.events.recorder")
local values = require("roost.cib.values")

--- A time in the status, and how to change it.
---@alias roost.Stamp { time: integer, set: fun(text: string) }

--- When a primitive's operations ended on a node, and when it last failed there.
---@param draft roost.Draft
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return roost.Stamp[]
local function stamps_of(draft, plan, primitive, node)
  local stamps, name = {}, recorder.name(primitive)
  local function add(text, set)
    table.insert(stamps, { time = values.integer(text) or 0, set = set })
  end

  local section = recorder.section(draft, node)
  local opened = recorder.numbered(draft, section, primitive)
  if histories.entries(plan.config, node.status.state, name)[1] then
    table.insert(opened, recorder.open_named(draft, section, primitive, name))
  end
  for _, history in ipairs(opened) do
    for i, entry in ipairs(history) do
      add(entry["last-rc-change"], function(text)
        draft:open_at(history, i)["last-rc-change"] = text
      end)
    end
  end

  local total = failcounts.of(primitive, node)
  for _, count in ipairs(total and total.attributes or list.NONE) do
    local attribute = count:gsub("^fail%-count%-", "last-failure-")
    add(draft:transient(node, attribute), function(text)
      draft:set_transient(node, attribute, text)
    end)
  end
  return stamps
end

--- Moves the times that are still to come to the seconds after now. Their order stays, as some releases go by it.
---@param stamps roost.Stamp[]
---@param now integer
local function close_up(stamps, now)
  table.sort(stamps, function(a, b)
    return a.time < b.time
  end)
  local old, new = now, now
  for _, stamp in ipairs(stamps) do
    if stamp.time > old then
      old = stamp.time
      new = new + 1
    end
    if stamp.time > new then
      stamp.set(tostring(new))
    end
  end
end

--- The primitives with a failure that can expire. Of instances that share a history, one is enough.
---@param plan roost.pacemaker.Plan
---@return roost.pacemaker.Resource[]
local function expiring(plan)
  local is_seen = {}
  return list.filter(plan:primitives(), function(primitive)
    local name = recorder.name(primitive)
    if primitive.definition.failure_timeout <= 0 or is_seen[name] then
      return false
    end
    is_seen[name] = true
    return list.any(plan.nodes, function(node)
      return failcounts.of(primitive, node)
    end)
  end)
end

---@param plan roost.pacemaker.Plan
---@return roost.Cluster
return function(plan)
  local draft = Draft.new(plan.cluster, plan.options)
  for _, primitive in ipairs(expiring(plan)) do
    local stamps = {}
    for _, node in ipairs(plan.nodes) do
      if node.status.state then
        list.append(stamps, stamps_of(draft, plan, primitive, node))
      end
    end
    close_up(stamps, plan.config.now.seconds)
  end
  return draft:finish()
end
