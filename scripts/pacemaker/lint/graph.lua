--- A directed graph whose links are labelled, for finding loops. Vertices are any values.
---@class roost.Graph
---@field private vertices any[]
---@field private links table<any, { to: any, label: any }[]>
local Graph = {}
Graph.__index = Graph

---@return roost.Graph
function Graph.new()
  return setmetatable({ vertices = {}, links = {} }, Graph)
end

---@param from any
---@param to any
---@param label any
function Graph:link(from, to, label)
  if not self.links[from] then
    self.links[from], self.vertices[#self.vertices + 1] = {}, from
  end
  table.insert(self.links[from], { to = to, label = label })
end

--- Some loops, each as the labels of its links: at least one if there is any, and no two that share a vertex.
---@return any[][]
function Graph:loops()
  local loops, path, depth_of, spent = {}, {}, {}, 0
  local function visit(vertex, depth)
    depth_of[vertex] = depth
    for _, link in ipairs(self.links[vertex] or {}) do
      local back = depth_of[link.to]
      path[depth] = link.label
      if back == nil then
        visit(link.to, depth + 1)
      elseif back and back > spent then
        loops[#loops + 1], spent = table.move(path, back, depth, 1, {}), depth
      end
    end
    depth_of[vertex], spent = false, math.min(spent, depth - 1)
  end
  for _, vertex in ipairs(self.vertices) do
    if depth_of[vertex] == nil then
      visit(vertex, 1)
    end
  end
  return loops
end

return Graph
