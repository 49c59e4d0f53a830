--- A directed graph whose links are labelled, for finding loops and paths. Vertices are any values.
---@class roost.Graph
---@field private vertices any[]
---@field private links table<any, { to: any, label: any }[]>
---@field private back_links table<any, { to: any }[]>
local Graph = {}
Graph.__index = Graph

---@return roost.Graph
function Graph.new()
  return setmetatable({ vertices = {}, links = {}, back_links = {} }, Graph)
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
  self.back_links[to] = self.back_links[to] or {}
  table.insert(self.back_links[to], { to = from })
end

--- Whether links lead from one vertex to another. It searches from both ends in turn, so that a long chain at one end
--- costs nothing if the other end leads nowhere.
---@param from any
---@param to any
---@return boolean
function Graph:leads(from, to)
  local search = { links = self.links, queue = { from }, seen = { [from] = true }, done = 0 }
  local opposite = { links = self.back_links, queue = { to }, seen = { [to] = true }, done = 0 }
  while search.done < #search.queue do
    search.done = search.done + 1
    for _, link in ipairs(search.links[search.queue[search.done]] or {}) do
      if opposite.seen[link.to] then
        return true
      elseif not search.seen[link.to] then
        search.seen[link.to] = true
        table.insert(search.queue, link.to)
      end
    end
    search, opposite = opposite, search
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
