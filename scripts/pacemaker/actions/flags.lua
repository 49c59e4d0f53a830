--- The flags of an edge, as bits. They say what passes between its first action and the one that comes after.
return {
  PLAIN = 1 << 0, -- the first comes before the other
  FORCES = 1 << 1, -- if the first is required, so is the other
  GATES = 1 << 2, -- if the first is unrunnable, so is the other
  BACKWARD = 1 << 3, -- the other cannot do without the first
  ONE_WAY = 1 << 4, -- it gates, but leaves alone what is done already
  RESTART = 1 << 5, -- if the other is required or unrunnable, the first is required
  DEMOTES = 1 << 6, -- what is promoted is demoted before it stops
  RELAY = 1 << 7, -- holds the parts of a live migration together
  UNFENCES = 1 << 8, -- it forces, but neither hides an edge that forces nor is hidden by one
  INNER_PROBE = 1 << 9, -- it gates, unless the container is active
  COUNTS = 1 << 10, -- the first counts towards the minimum of a gate
  CANCELS = 1 << 11, -- if the other is required, the first is not
  SAME_NODE = 1 << 12, -- the edge dies if the two are on different nodes
  SHOWS_FIRST = 1 << 13, -- the first is in the transition if the other is required
  SHOWS_AFTER = 1 << 14, -- the other is in the transition if the first is required
  GUEST = 1 << 15, -- the edge may lead from a guest to its container
  -- Nothing passes along these. They decide whether the other action waits.
  LOAD = 1 << 16,
  APART = 1 << 17,
  UNLESS_MIGRATING = 1 << 18,
  SERIAL = 1 << 19,
}
