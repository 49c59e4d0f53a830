--- Altered copies of the bundled scripts, in a folder that is laid out like `scripts/`. They are trusted.
local core = require("roost.core")
local fault = require("roost.fault")
local list = require("roost.list")

local scripts = {}

--- The files that have been taken from the folder, in the order in which they were needed.
---@type string[]
scripts.taken = {}

---@type string?
scripts.folder = nil

--- The folders of `scripts/`. The library's own modules have names of the same form, but are no scripts.
local ROOMS = { "analysis", "cib", "cli", "explain", "format", "lint", "pacemaker", "policies", "simple", "text" }

---@param path string
---@return string?
local function text_of(path)
  local stream <close> = core.open_stream(path)
  return stream and stream:read()
end

--- The file in a folder that stands for a module, and its text. A module such as page_css is the file page.css.
---@param folder string
---@param module string
---@return string? path
---@return string? text
local function find(folder, module)
  local stem = module:match("^roost%.(.+)$")
  if not (stem and list.find(ROOMS, stem:match("^[^.]*"))) then
    return nil
  end
  stem = folder .. "/" .. stem:gsub("%.", "/")
  for _, path in ipairs({ stem .. ".lua", stem .. "/init.lua", (stem:gsub("_(%l+)$", ".%1")) }) do
    local text = text_of(path)
    if text then
      return path, text
    end
  end
end

---@param path string
---@param text string
---@param module string
---@return any
local function run(path, text, module)
  if not list.find(scripts.taken, path) then
    table.insert(scripts.taken, path)
  end
  if not path:find("%.lua$") then
    return text
  end
  local sandbox = require("roost.sandbox")
  return sandbox.call(sandbox.compile(text, path, _G), module)
end

local searcher ---@type function?

--- From now on `require` looks in a folder first. Scripts that are loaded already are loaded afresh.
---@param folder? string  nothing for the bundled scripts alone
---@param kept? string  a pattern for the modules that are running, and must stay
function scripts.use(folder, kept)
  if folder then
    local exists <close>, reason = io.open(folder .. "/.")
    if not exists then
      fault.raise("input", (tostring(reason):match("[^:]*$"):gsub("^ ", "")), folder)
    end
  end
  if searcher then
    table.remove(package.searchers, list.find(package.searchers, searcher))
    searcher = nil
  end
  scripts.folder = folder
  scripts.taken = {}
  for module in pairs(package.loaded) do
    if list.find(ROOMS, module:match("^roost%.([^.]*)")) and not (kept and module:find(kept)) then
      package.loaded[module] = nil
    end
  end
  if folder then
    folder = folder:gsub("(.)/+$", "%1")
    function searcher(module)
      local path, text = find(folder, module)
      if path and text then
        return function()
          return run(path, text, module)
        end
      end
    end
    table.insert(package.searchers, 1, searcher)
  end
end

--- An error from within a file that was taken is the user's, and no defect of Roost's.
---@param problem any
---@return any
function scripts.blame(problem)
  if type(problem) == "string" then
    local sandbox = require("roost.sandbox")
    for _, path in ipairs(scripts.taken) do
      local located = sandbox.fault_in(path, problem, sandbox.line(path))
      if located.line then
        return located
      end
    end
  end
  return problem
end

return scripts
