-- A small shop, with a ban that somebody forgot. The picture in the manual shows it.
local IP, FENCE = "ocf:heartbeat:IPaddr2", "stonith:fence_ipmilan"

return {
  release = "2.1.7",
  options = { cluster_name = "shop" },
  defaults = { stickiness = 100 },
  nodes = { "ash", "beech", "cedar" },
  resources = {
    { id = "fence", agent = FENCE, params = { password = "correct-horse" }, running = "cedar" },
    {
      id = "db",
      agent = "ocf:heartbeat:pgsql",
      promotable = true,
      instances = 2,
      promoted = "ash",
      running = "beech",
      promotion = { ash = 1000, beech = 100 },
    },
    { id = "db-ip", agent = IP, running = "ash", probed = true },
    {
      group = "site",
      { id = "site-ip", agent = IP },
      { id = "web", agent = "systemd:nginx" },
      running = "beech",
      probed = true,
    },
    {
      id = "backup",
      agent = "systemd:backup",
      probed = true,
      migration_threshold = 3,
      fail_count = { cedar = 3 },
      running = "cedar",
    },
  },
  constraints = {
    { ban = "db", node = "cedar" },
    { colocate = "db-ip", with = "db", with_role = "Promoted" },
    { order = "db", action = "promote", before = "db-ip" },
    { order = "db-ip", before = "site" },
    { location = "site", node = "cedar", score = 50 },
    { colocate = "backup", with = "site", score = -50 },
    { location = "backup", node = "ash", score = 20 },
    { id = "cli-ban-db-ip-on-beech", ban = "db-ip", node = "beech" },
  },
}
