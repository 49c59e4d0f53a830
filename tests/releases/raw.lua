-- Raw elements, for what a description has no key for.
local raw = {}

function raw.nvpair(name, value)
  return { tag = "nvpair", name = name, value = value }
end

-- A rule of a set of nvpairs, with one condition.
function raw.rule(condition)
  return { tag = "rule", score = 0, condition }
end

-- The status of a cluster whose only node, n1, is online. Describe that node as "unseen".
function raw.status(node_state)
  node_state.tag = "node_state"
  node_state.in_ccm = "true"
  node_state.crmd = "online"
  node_state.join = "member"
  node_state.expected = "member"
  return { tag = "status", node_state }
end

-- The same, with these sets of transient attributes or utilization.
function raw.transient(...)
  return raw.status({ id = "n1", uname = "n1", { tag = "transient_attributes", id = "n1", ... } })
end

-- An entry of web's history that lacks whatever is not given here.
function raw.entry(entry)
  entry.tag = "lrm_rsc_op"
  entry.id = ("web_%s_0"):format(entry.operation)
  entry.interval = 0
  entry["op-status"] = 0
  entry["transition-key"] = "1:1:0:00000000-0000-4000-8000-000000000000"
  return entry
end

return raw
