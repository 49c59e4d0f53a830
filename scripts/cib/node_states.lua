--- The attributes of `node_state` for each state of a cluster node. A node that is unseen has no such element.
return {
  online = { in_ccm = "true", crmd = "online", join = "member", expected = "member" },
  offline = { in_ccm = "false", crmd = "offline", join = "down", expected = "down" },
  lost = { in_ccm = "false", crmd = "offline", join = "down", expected = "member" },
  pending = { in_ccm = "true", crmd = "online", join = "pending", expected = "down" },
}
