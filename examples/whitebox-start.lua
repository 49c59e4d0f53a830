-- Two containers that are nodes themselves (guest nodes), one of which is down and about to be started.
-- A guest can take resources as soon as its container has a place: A is to run on a guest, B on a cluster node,
-- and the clone M gets an instance on each of the five.
local container = "ocf:heartbeat:VirtualDomain"

return {
  release = "2.1.4",
  defaults = { stickiness = 100 },
  nodes = { "18node1", "18node2", "18node3" },
  resources = {
    { id = "container1", agent = container, guest = "lxc1" },
    { id = "container2", agent = container, guest = "lxc2", running = "18node2" },
    { id = "shoot1", agent = "stonith:fence_xvm", running = "18node3" },
    { clone = "M-clone", "M", running = { "18node1", "18node2", "18node3", "lxc2" } },
    { id = "A", running = "18node1" },
    { id = "B", running = "lxc2" },
    { id = "C", running = "lxc2" },
    { id = "D", running = "18node1" },
  },
  constraints = {
    { location = "A", rule = "#kind eq container" },
    { location = "B", rule = "#kind eq cluster" },
  },
}
