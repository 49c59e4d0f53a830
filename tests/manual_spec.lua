-- Tries every fenced block of the manual. A page's blocks share one folder, and are taken in order.
local command = require("tests.support.command")
local files = require("tests.support.files")
local json = require("dkjson")

-- Lines that build, install or set up a shell. Other checks cover those.
local NOT_RUN = { "^make%f[%W]", "^sudo ", "^apt ", "^luarocks ", "^export " }

local SAVED_INPUTS = "/var/lib/pacemaker/pengine"
local TELLS_BAD_NEWS = { review = true, check = true, diff = true, lint = true, sweep = true }

-- The programs of a real cluster. None is ever run: these come first on the PATH.
local MOCKS = {
  cibadmin = "cat cib.xml",
  ssh = 'shift; exec "$@"',
  crm = "printf 'node n1\\nprimitive db Dummy\\n'",
  pcs = [[case "$*" in
    config) printf 'Cluster Name: c\nPacemaker Nodes:\n n1\nResources:\n  Resource: db (class=lsb type=db)\n' ;;
    "node attribute") printf 'Node Attributes:\n n1: rack=a\n' ;;
    "node utilization") printf 'Node Utilization:\n n1: cpu=4\n' ;;
    *) exit 1 ;;
  esac]],
}

-- Runs a Lua sample, and plans what it returns: a description, or a policy on the stand-in cluster.
local TRY_LUA = [[
  local roost, path = require("roost"), table.remove(arg, 1)
  local value = dofile(path)
  if type(value) == "table" and (value.nodes or value.resources) then
    local plan = roost.read(path):plan()
    assert(#plan.warnings == 0, tostring(plan.warnings[1]))
  elseif type(value) == "function" and debug.getlocal(value, 1) == "base" then
    roost.read("cib.xml"):plan({ profile = roost.profile(path) })
  elseif value ~= nil then
    roost.read("cib.xml"):plan({ policies = { roost.policy(path) } })
  end
]]

local function mock_folder()
  local folder = files.folder()
  for name, script in pairs(MOCKS) do
    files.write(name, "#!/bin/sh\n" .. script .. "\n", folder)
  end
  local line = 'B=%s; chmod +x "$B"/* && ln -s "$(realpath "$ROOST")" "$B/roost"'
  assert.equal(0, command.shell(line:format(files.quote(folder))).status)
  return folder
end

local MOCK_FOLDER = mock_folder()
local STAND_IN = command.output({ "convert", "--to", "xml", "examples/shop.lua" })

--- A folder with the examples, and with the stand-in cluster under the names that the manual gives a real one.
local function page_folder()
  local folder = files.folder()
  local line = 'F=%s; ln -s "$PWD/examples" "$F/examples" && ln -s %s "$F/build" && mkdir "$F/pengine"'
  assert.equal(0, command.shell(line:format(files.quote(folder), files.quote(MOCK_FOLDER))).status)
  for _, name in ipairs({ "cib.xml", "pe-input-42.bz2", "pengine/pe-input-42.bz2" }) do
    files.write(name, STAND_IN, folder)
  end
  return folder
end

local function run(page, line, input)
  local script = "PATH=%s:$PATH; cd %s && {\n%s\n}"
  local local_line = line:gsub(SAVED_INPUTS, "pengine")
  return command.shell(script:format(files.quote(MOCK_FOLDER), files.quote(page.folder), local_line), input)
end

local function succeeded(line, status)
  return status == 0 or (status == 1 and TELLS_BAD_NEWS[line:match("roost (%l+)")] == true)
end

local function is_run(line)
  for _, pattern in ipairs(NOT_RUN) do
    if line:find(pattern) then
      return false
    end
  end
  return true
end

local KINDS = {}

--- Each command prints what the page shows, on either stream. It fails only where the page shows an error.
function KINDS.console(page, text)
  assert.matches("^%$ ", text)
  local steps = {}
  for line in text:gmatch("[^\n]*\n") do
    if line:find("^%$ ") then
      table.insert(steps, { line = line:sub(3, -2), shown = "" })
    else
      steps[#steps].shown = steps[#steps].shown .. line
    end
  end
  for _, step in ipairs(steps) do
    local result = run(page, "exec 2>&1; " .. step.line)
    assert.equal(step.shown, result.out, step.line)
    assert(succeeded(step.line, result.status) or step.shown:find("^roost: "), step.line)
  end
end

function KINDS.sh(page, text)
  for line in text:gmatch("[^\n]+") do
    if is_run(line) then
      assert(line:find("^roost ") or line:find("| roost ") or line:find("pcs "), "no rule for the line: " .. line)
      local result = run(page, line)
      assert(succeeded(line, result.status), line .. "\n" .. result.err)
      page.last_output = result.out
    end
  end
end

--- It is what the last line of shell printed, apart from the layout.
function KINDS.json(page, text)
  assert.same(assert(json.decode(text, 1, json.null)), (json.decode(page.last_output, 1, json.null)))
end

--- Whether the page shows a command that has this file together with a profile.
local function is_shown_with_profile(page, name)
  for line in page.text:gmatch("\n%$ roost [^\n]*%-%-profile [^\n]*") do
    if (line .. " "):find(" " .. name .. " ", 1, true) then
      return true
    end
  end
  return false
end

--- A first line `-- NAME.lua` makes it that file. One that goes with a profile is tried by the command that has both,
--- and expectations by the check that names them.
function KINDS.lua(page, text)
  local name = text:match("^%-%- (%S+%.lua)\n") or "sample.lua"
  files.write(name, text, page.folder)
  local is_checked = page.text:find("roost check [^\n]*" .. name:gsub("%p", "%%%0") .. " ")
  if not (is_checked or is_shown_with_profile(page, name)) then
    local result = run(page, "roost run - " .. name, TRY_LUA)
    assert(result.status == 0, result.err)
  end
end

--- tests/host/installed_spec.lua also links it and runs it.
function KINDS.c(page, text)
  local line = 'cc -std=c11 -Wall -Wextra -Werror -I "$(dirname "$(find core -name roost.h)")" -c %s -o %s'
  local source = files.write("sample.c", text, page.folder)
  local result = command.shell(line:format(files.quote(source), files.quote(source .. ".o")))
  assert(result.status == 0, result.err)
end

local function blocks_of(path)
  local blocks, open, number = {}, nil, 0
  for line in io.lines(path) do
    number = number + 1
    local indent, kind = line:match("^(%s*)```(.*)")
    if kind and open then
      open = nil
    elseif kind then
      open = { kind = kind, line = number, indent = #indent, text = "" }
      table.insert(blocks, open)
    elseif open then
      open.text = open.text .. line:sub(open.indent + 1) .. "\n"
    end
  end
  assert(not open, path .. ": a block is not closed")
  return blocks
end

-- Only the map of the source has drawings. Elsewhere a block without a kind would be output that nothing checks.
local function is_drawing(path, block)
  return path == "docs/architecture.md" and block.kind == ""
end

for path in command.shell("ls README.md docs/*.md").out:gmatch("[^\n]+") do
  describe(path, function()
    local page = { text = files.read(path) }
    lazy_setup(function()
      page.folder = page_folder()
    end)

    for _, block in ipairs(blocks_of(path)) do
      if not is_drawing(path, block) then
        it(("has a true sample on line %d"):format(block.line), function()
          assert(KINDS[block.kind], ("a block of the unknown kind %q"):format(block.kind))
          KINDS[block.kind](page, block.text)
        end)
      end
    end
  end)
end
