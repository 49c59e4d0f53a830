--- One HTML page that needs nothing else. All that comes from the cluster is in it as JSON, which the page's scripts
--- turn into text nodes, so no name is ever read as markup.
local json = require("roost.format.json")

local report = {}

local SCRIPTS = {
  "parts",
  "grid",
  "panel",
  "details",
  "nodes",
  "transition",
  "scores",
  "layout",
  "graph",
  "sweep",
  "findings",
  "totals",
  "search",
  "main",
}

---@param name string
---@return string
local function asset(name)
  return (require("roost.format.report." .. name))
end

---@param document table  from `roost.analysis.report`, with what the verb adds
---@return string
function report.page(document)
  local scripts = {}
  for i, name in ipairs(SCRIPTS) do
    scripts[i] = asset(name .. "_js")
  end
  local parts = { STYLE = asset("page_css"), DATA = json.encode(document), SCRIPT = table.concat(scripts, "\n") }
  return (asset("page_html"):gsub("@(%u+)@", parts))
end

return report
