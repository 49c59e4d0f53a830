-- How the time of each verb grows with the length of a chain that runs, and whose first resource is then disabled.
--
--   chains.lua FOLDER
local files = require("tests.support.files")

local folder, roost = arg[1], files.quote(os.getenv("ROOST"))
local SHORT, LONG = 200, 800

local DESCRIPTION = [[
local shape, length, role = %q, %d, %q
local resources, constraints = { { id = "r1", running = "n1", target_role = role } }, {}
for i = 2, length do
  resources[i] = { id = "r" .. i, running = "n1" }
  if shape == "orderings" then
    constraints[i - 1] = { order = "r" .. i - 1, before = "r" .. i }
  elseif shape == "colocations" then
    constraints[i - 1] = { colocate = "r" .. i, with = "r" .. i - 1 }
  end
end
if shape == "group" then
  resources.group = "all"
  resources = { resources }
end
local options = { enable_startup_probes = false }
local nodes = { "n1", "n2" }
return { release = "2.1.5", options = options, nodes = nodes, resources = resources, constraints = constraints }
]]

local function chain(shape, length, role)
  local path = ("%s/%s-%d-%s.lua"):format(folder, shape, length, role)
  local file <close> = assert(io.open(path, "w"))
  file:write(DESCRIPTION:format(shape, length, role))
  return files.quote(path)
end

-- In seconds of CPU. Exit 1 is a review's bad news.
local function measure(verb, shape, length)
  local arguments = chain(shape, length, "Stopped")
  if verb:find("^explain") then
    arguments = ("r%d %s"):format(length, arguments)
  elseif verb == "review" then
    arguments = chain(shape, length, "Started") .. " " .. arguments
  end
  local output = files.quote(folder .. "/chain.out")
  local timed = ("TIMEFORMAT='%%3U %%3S'; time %s %s %s >%s 2>&1; echo $?"):format(roost, verb, arguments, output)
  local pipe <close> = assert(io.popen("bash -c " .. files.quote(timed) .. " 2>&1"))
  local user, system, status = pipe:read("n", "n", "n")
  assert(status == 0 or status == 1, "failed: " .. timed)
  return user + system
end

print(("Chains of %d and %d: a ratio of 4 is linear, and one of 16 is quadratic."):format(SHORT, LONG))
for _, shape in ipairs({ "orderings", "colocations", "group" }) do
  for _, verb in ipairs({ "place", "explain --brief", "explain", "actions", "review", "report" }) do
    local short, long = measure(verb, shape, SHORT), measure(verb, shape, LONG)
    print(("%-34s %7.3f s %7.3f s %5.1fx"):format(verb .. ", " .. shape, short, long, long / short))
  end
end
