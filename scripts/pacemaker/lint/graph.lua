--- A directed graph whose links are labelled, for finding loops and paths. Vertices are any values.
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
    self.links[from] = {}
    table.insert(self.vertices, from)
  end
  table.insert(self.links[from], { to = to, label = label })
end

--- Whether links lead from one vertex to another.
---@param from any
---@param to any
---@return boolean
function Graph:leads(from, to)
  local queue, seen = { from }, { [from] = true }
  for _, vertex in ipairs(queue) do
    for _, link in ipairs(self.links[vertex] or {}) do
      if link.to == to then
        return true
      elseif not seen[link.to] then
        seen[link.to] = true
        table.insert(queue, link.to)
      end
    end
  end
  return false
end

--- Some loops, each as the labels of its links: at least one if there is any, and no two that share a vertex.
---@return any[][]
function Graph:loops()
  local loops, visited = {}, {}
  local path = {} -- the labels of the links that lead to the vertex being visited
  local depth_of = {} -- of the vertices on that path
  local used = 0 -- down to this depth, no new loop may begin: it would share a vertex with one that was found
  local function visit(vertex, depth)
    visited[vertex] = true
    depth_of[vertex] = depth
    for _, link in ipairs(self.links[vertex] or {}) do
      local start = depth_of[link.to]
      path[depth] = link.label
      if not visited[link.to] then
        visit(link.to, depth + 1)
      elseif start and start > used then
        table.insert(loops, table.move(path, start, depth, 1, {}))
        used = depth
      end
    end
    depth_of[vertex] = nil
    used = math.min(used, depth - 1)
  end
  for _, vertex in ipairs(self.vertices) do
    if not visited[vertex] then
      visit(vertex, 1)
    end
  end
  return loops
end

return Graph
