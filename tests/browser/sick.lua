-- A cluster in which nothing has to move, and yet little is well.
local degraded = { resource = "cache", "start", { "monitor", interval = 10, result = 190, expected = "ok" } }
local starting = { resource = "mail", { "start", status = "pending" } }

return {
  release = "2.1.5",
  now = "2024-03-01 08:00:00Z",
  defaults = { stickiness = 1000 },
  nodes = {
    { name = "ash", history = { degraded } },
    { name = "oak", history = { starting } },
    { name = "yew", transient = { ["#health-disk"] = "red", ["#health-cpu"] = "green" } },
  },
  resources = {
    { id = "fence", agent = "stonith:fence_sbd", running = "ash" },
    { id = "db", promotable = true, promoted = { "ash", "oak" }, running = "yew", managed = false },
    { id = "web", running = "oak", fail_count = { oak = 41 }, last_failure = { oak = "2024-03-01 07:30:00Z" } },
    {
      id = "proxy",
      running = "oak",
      failure_timeout = "1m",
      fail_count = { oak = 2 },
      last_failure = { oak = "2024-03-01 07:30:00Z" },
    },
    { id = "queue", running = "ash", fail_count = { yew = 1 } },
    {
      id = "backup",
      running = "yew",
      failed = "yew",
      operations = { { "monitor", interval = 10, on_fail = "ignore" } },
    },
    "cache",
    "mail",
  },
}
