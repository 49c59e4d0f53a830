-- Times whole runs of the command, beside a crm_simulate if there is one.
--
--   bench.lua FOLDER PEER WARM_HOST
local files = require("tests.support.files")
local large_cluster = require("tests.bench.clusters")
local xml = require("tests.support.xml")

local folder, peer, warm_host, roost = arg[1], files.quote(arg[2]), files.quote(arg[3]), files.quote(os.getenv("ROOST"))
local SHAPES = { "vms", "databases", "clones", "chains" }

local function output_of(command)
  local pipe <close> = assert(io.popen(command))
  return pipe:read("a")
end

local release = output_of(peer .. " --version 2>&1"):match("^Pacemaker (%d+%.%d+%.%d+)")
local as_peer = release and " --release " .. release or ""

local function cluster(shape, nodes, size)
  local path = ("%s/%s-%dx%d.xml"):format(folder, shape, nodes, size)
  local file <close> = assert(io.open(path, "w"))
  file:write(xml.encode(large_cluster(shape, nodes, size)))
  return files.quote(path)
end

-- The least wall time of some runs, in seconds, and the peak memory in MiB. Exit 1 is a sweep's bad news.
local function measure(command, runs)
  local least, peak = math.huge, 0
  for _ = 1, runs do
    local timed = ("TIMEFORMAT=%%3R; time env time -f '%%x %%M' %s >/dev/null"):format(command)
    local status, kibibytes, seconds =
      output_of("bash -c " .. files.quote(timed) .. " 2>&1"):match("(%d+) (%d+)\n([%d.]+)\n$")
    assert(status == "0" or status == "1", "failed: " .. command)
    least, peak = math.min(least, tonumber(seconds)), kibibytes / 1024
  end
  return least, peak
end

local function report(what, seconds, peak, peer_seconds, peer_peak)
  local line = ("%-34s %7.3f s %5.0f MiB"):format(what, seconds, peak)
  local ratios = peer_seconds and ("   %5.1fx faster, %4.1fx smaller"):format(peer_seconds / seconds, peer_peak / peak)
  print(line .. (ratios or ""))
  io.stdout:flush()
end

local function scores(shape, nodes, size, with_peer)
  local path = cluster(shape, nodes, size)
  local ours, theirs = ("%s scores%s %s"):format(roost, as_peer, path), ("%s -sQ -x %s"):format(peer, path)
  local what, seconds, peak = ("scores, %s, %d x %d"):format(shape, nodes, size), measure(ours, 3)
  if not (release and with_peer) then
    return report(what, seconds, peak)
  end
  local checksum = " 2>/dev/null | grep ' score ' | cksum"
  assert(output_of(ours .. checksum) == output_of(theirs .. checksum), "the scores differ from the peer's: " .. path)
  report(what, seconds, peak, measure(theirs, 1))
end

local function actions(shape)
  local path = cluster(shape, 32, 1000)
  local seconds, peak = measure(("%s actions --format summary%s %s"):format(roost, as_peer, path), 3)
  local what = ("actions, %s, 32 x 1000"):format(shape)
  if not release then
    return report(what, seconds, peak)
  end
  report(what, seconds, peak, measure(("%s -R -x %s"):format(peer, path), 1))
end

-- The peer fails one node a run, and does not let the cluster settle.
local function sweep(shape)
  local path, peer_seconds, peer_peak = cluster(shape, 16, 300), release and 0, nil
  for node = 1, release and 16 or 0 do
    local seconds, peak = measure(("%s -RQ -x %s --node-fail host%03d"):format(peer, path, node), 1)
    peer_seconds, peer_peak = peer_seconds + seconds, peak
  end
  local seconds, peak = measure(("%s sweep --only nodes%s %s"):format(roost, as_peer, path), 3)
  report(("sweep, %s, 16 x 300"):format(shape), seconds, peak, peer_seconds, peer_peak)
end

local function journal(shape)
  local script = ("%s run tests/bench/plan.lua %s"):format(roost, cluster(shape, 32, 1000))
  local seconds, peak = measure(script, 3)
  local with_seconds, with_peak = measure(script .. " journal", 3)
  print(
    ("%-34s %7.2fx the time, %.2fx the memory"):format(
      "the journal, " .. shape,
      with_seconds / seconds,
      with_peak / peak
    )
  )
end

print(release and "Ratios are to crm_simulate " .. release or "There is no crm_simulate, so there are no ratios.")
for _, shape in ipairs(SHAPES) do
  scores(shape, 32, 1000, true)
  actions(shape)
  sweep(shape)
  journal(shape)
  scores(shape, 256, 5000, false)
end
scores("chains", 3, 20, true)
io.write(output_of(warm_host .. " " .. cluster("chains", 3, 20)))
