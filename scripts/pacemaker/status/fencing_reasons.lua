--- The words for why a node's own state calls for its fencing. The status records only the key.

---@alias roost.FencingReason string  a key of this table

--- `brief` is for where the node has just been named.
---@type table<roost.FencingReason, { text: string, brief?: string }>
return {
  ["never-seen"] = { text = "it has never been seen", brief = "never been seen" },
  ["refused"] = { text = "it was refused when it tried to join" },
  ["requested"] = { text = "its fencing was requested" },
  ["overdue"] = { text = "it did not join within node-pending-timeout" },
  ["left"] = { text = "it is no longer part of the cluster", brief = "no longer part of the cluster" },
  ["no-controller"] = { text = "its controller is gone" },
  ["unknown-state"] = { text = "it is in an unknown state", brief = "in an unknown state" },
  ["no-quorum"] = { text = "there is no quorum, and no-quorum-policy is suicide" },
  ["seems-active"] = {
    text = "it is offline, but resources seem to run there",
    brief = "offline, but resources seem to run there",
  },
  ["stop-required"] = { text = "a resource must be stopped there, but it is offline" },
}
