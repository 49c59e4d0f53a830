-- Compares Roost's score lines with those of a real crm_simulate, on mutated clusters.
--
--   hunt.lua PEER FIRST_SEED COUNT FOLDER [CIB...]
--
-- The clusters are generated, or taken in turn from the CIBs given. Each that differs is shrunk and left in FOLDER.
local mutate = require("tests.differential.mutations")
local new_dice = require("tests.support.dice")
local quote = require("tests.support.files").quote
local random_cluster = require("tests.support.random_cluster")
local roost = require("roost")
local command = require("tests.support.command")
local shrink = require("tests.differential.shrink")
local xml = require("tests.support.xml")

local peer, first, count, folder = arg[1], tonumber(arg[2]), tonumber(arg[3]), arg[4]
local PEER_SECONDS, MOST_SHRUNK = 10, tonumber(os.getenv("MOST_SHRUNK")) or 10

local release = command.shell(quote(peer) .. " --version 2>&1").out:match("%d+%.%d+%.%d+")
  or error(peer .. " is no crm_simulate")

local function score_lines(text)
  local lines = {}
  for line in text:gmatch("[^\n]* score [^\n]*\n") do
    lines[#lines + 1] = line
  end
  return table.concat(lines)
end

-- Nothing if the peer refuses the file, crashes on it, or runs out of time.
local function peer_lines(path)
  local result = command.shell(("exec timeout %d %s -sQ -x %s"):format(PEER_SECONDS, quote(peer), quote(path)))
  return result.status == 0 and score_lines(result.out)
end

local function roost_lines(path)
  local result = command.run({ "scores", "--release", release, path })
  return result.status == 0 and score_lines(result.out)
end

local function compare(root, path)
  local file = assert(io.open(path, "w"))
  file:write(xml.encode(root))
  file:close()
  local expected = peer_lines(path)
  if not expected then
    return "skipped"
  end
  return expected == roost_lines(path) and "passed" or "failed"
end

local function cluster_for(seed)
  local path = #arg > 4 and arg[5 + seed % (#arg - 4)]
  local root = path and xml.plain(roost.read(path).root) or random_cluster(seed)
  -- Without a schema the peer is quicker and refuses less. With one, it upgrades the document first.
  if seed % 8 ~= 0 then
    root["validate-with"] = "none"
  end
  mutate(root, new_dice(-seed))
  return root
end

local totals = { passed = 0, failed = 0, skipped = 0 }
for seed = first, first + count - 1 do
  local root, path = cluster_for(seed), ("%s/%s-%d.xml"):format(folder, release, seed)
  local outcome = compare(root, path)
  totals[outcome] = totals[outcome] + 1
  if outcome ~= "failed" then
    os.remove(path)
  else
    if totals.failed <= MOST_SHRUNK then
      shrink(root, function()
        return compare(root, path) == "failed"
      end)
      compare(root, path)
    end
    print("differs: " .. path)
    io.stdout:flush()
  end
end
print(("%s: %d passed, %d failed, %d skipped"):format(release, totals.passed, totals.failed, totals.skipped))
os.exit(totals.failed == 0 and totals.passed > 0, true)
