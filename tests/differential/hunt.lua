-- Compares Roost's scores, summary and graph with those of a real crm_simulate, on mutated clusters.
--
--   hunt.lua PEER FIRST_SEED COUNT FOLDER [CIB...]
--
-- The clusters are generated, or taken in turn from the CIBs given. Each that differs is shrunk and left in FOLDER.
local answers = require("tests.differential.answers")
local files = require("tests.support.files")
local mutate = require("tests.differential.mutations")
local new_dice = require("tests.support.dice")
local random_cluster = require("tests.support.random_cluster")
local roost = require("roost")
local command = require("tests.support.command")
local shrink = require("tests.differential.shrink")
local xml = require("tests.support.xml")

local quote = files.quote
local peer, first, count, folder = arg[1], tonumber(arg[2]), tonumber(arg[3]), arg[4]
local PEER_SECONDS, MOST_SHRUNK = 10, tonumber(os.getenv("MOST_SHRUNK")) or 10

local release = command.shell(quote(peer) .. " --version 2>&1").out:match("%d+%.%d+%.%d+")
  or error(peer .. " is no crm_simulate")

-- All kinds of answer from one run. Nothing if the peer refuses the file, crashes on it, or runs out of time.
local function ask_peer(path)
  local dot = files.write("graph.dot", "")
  local line = "exec timeout %d %s -sR -x %s -D %s"
  local result = command.shell(line:format(PEER_SECONDS, quote(peer), quote(path), quote(dot)))
  if result.status == 0 then
    return { scores = result.out, summary = result.out, graph = files.read(dot) }
  end
end

-- The first of these kinds of answer that differs, or else "passed" or "skipped".
local function compare(root, path, kinds)
  local file = assert(io.open(path, "w"))
  file:write(xml.encode(root))
  file:close()
  local texts = ask_peer(path)
  if not texts then
    return "skipped"
  end
  for _, kind in ipairs(kinds) do
    local expected, found = answers.read(kind, texts[kind]), answers.ask(kind, "--release", release, path)
    if table.concat(expected, "\n") ~= table.concat(found, "\n") then
      return kind
    end
  end
  return "passed"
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
  local outcome = compare(root, path, answers.KINDS)
  if totals[outcome] then
    totals[outcome] = totals[outcome] + 1
    os.remove(path)
  else
    totals.failed = totals.failed + 1
    if totals.failed <= MOST_SHRUNK then
      shrink(root, function()
        return compare(root, path, { outcome }) == outcome
      end)
      compare(root, path, {}) -- the file still holds the last attempt
    end
    print(("differs in its %s: %s"):format(outcome, path))
    io.stdout:flush()
  end
end
print(("%s: %d passed, %d failed, %d skipped"):format(release, totals.passed, totals.failed, totals.skipped))
os.exit(totals.failed == 0 and totals.passed > 0, true)
