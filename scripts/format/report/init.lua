--- One HTML page that needs nothing else. All that comes from the cluster is in it as JSON, which the page's scripts
--- turn into text nodes, so no name is ever read as markup.
local json = require("roost.format.json")

local report = {}

local SCRIPTS = { "parts", "details", "nodes", "scores", "layout", "graph", "sweep", "findings", "main" }

---@param name string
---@return string
local function asset(name)
  return (require("roost.format.report." .. name))
end

--- All that the page shows, as plain data.
---@param result roost.pacemaker.Result  of a plan with the journal on
---@param findings roost.LintFinding[]
---@param sweep? table  as `roost.format.report.sweep` gives it
---@return table
function report.document(result, findings, sweep)
  local document = require("roost.format.report.document").of(result)
  document.findings, document.sweep = findings, sweep
  return document
end

---@param document table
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
