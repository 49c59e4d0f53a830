--- Small clusters, and their outcomes in a form that is easy to compare.
local clusters = require("tests.support.clusters")
local command = require("tests.support.command")

local check = {}

check.FENCER = { id = "fencer", agent = "stonith:fence_dummy", running = "n2", stickiness = 1000 }

--- The JSON of `roost place`, and its standard error. By default there are the nodes n1 and n2, and a stickiness.
function check.outcome(description, release)
  description.nodes = description.nodes or { "n1", "n2" }
  description.defaults = description.defaults or { stickiness = 100 }
  return command.json({ "place", clusters.file(description), release and "--release=" .. release })
end

function check.fate(result, id)
  for _, fate in ipairs(result.resources) do
    if fate.id == id then
      return fate
    end
  end
  error("no such resource: " .. id)
end

--- Such as "move n2 Started", or "- Stopped" for what stays stopped.
function check.state(result, id)
  local fate, words = check.fate(result, id), {}
  table.insert(words, fate.change or "-")
  for _, copy in ipairs(fate.after) do
    if not copy.unknown then
      table.insert(words, copy.node)
    end
  end
  table.insert(words, fate.role)
  return table.concat(words, " ")
end

--- The resource and the kind of each link in a chain of causes.
function check.chain(causes)
  local links = {}
  for i, cause in ipairs(causes) do
    links[i] = cause.resource .. " " .. cause.kind
  end
  return links
end

function check.why(result, id)
  return check.chain(check.fate(result, id).cause)
end

return check
