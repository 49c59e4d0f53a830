--- A cluster to try policies on. Left to itself, it keeps `web` in the east and starts `mail` beside it.
return {
  defaults = { stickiness = 50 },
  nodes = {
    { name = "e1", site = "east" },
    { name = "e2", site = "east" },
    { name = "w1", site = "west", draining = "yes" },
    { name = "w2", site = "west" },
  },
  resources = { { id = "web", running = "e1" }, "mail" },
}
