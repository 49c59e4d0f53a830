-- Large running clusters, in the shapes that sites deploy. One node has just gone into standby.
local Cib = require("tests.support.cib")
local new_dice = require("tests.support.dice")

local SHAPES = {}

local function depend(site, dependent, primary, role)
  local cib = site.cib
  cib:item(
    cib.constraints,
    "rsc_colocation",
    { rsc = dependent, ["with-rsc"] = primary, ["with-rsc-role"] = role, score = "INFINITY" }
  )
  cib:item(
    cib.constraints,
    "rsc_order",
    { first = primary, ["first-action"] = role and "promote", ["then"] = dependent, ["then-action"] = "start" }
  )
end

-- A primitive, with its `states` by node.
local function primitive(site, parent, id, states, agent)
  local element = Cib.primitive(parent, id, agent)
  for _, node in ipairs(site.nodes) do
    local state = states[node] or states.everywhere or site.otherwise
    if state then
      site.cib:found(node, element, state)
    end
  end
  return element
end

local function clone(site, id, meta)
  local element = Cib.add(site.cib.resources, "clone", { id = id })
  for _, name in ipairs({ "interleave", "promotable", "clone-max" }) do
    site.cib:meta(element, name, meta[name])
  end
  return element
end

-- Virtual machines on shared storage, balanced by capacity.
function SHAPES.vms(site, size)
  local cib = site.cib
  cib:option("placement-strategy", "balanced")
  for _, node in ipairs(cib.nodes) do
    cib:set(node, "utilization", "cpu", 5 * size // #site.nodes + 4)
  end
  primitive(site, clone(site, "pool", { interleave = true }), "mount", { everywhere = "started" })
  for i = 1, size do
    local home = site.nodes[i % #site.nodes + 1]
    cib:set(
      primitive(site, cib.resources, "vm" .. i, { [home] = "started" }),
      "utilization",
      "cpu",
      site.dice:between(1, 4)
    )
    cib:item(cib.constraints, "rsc_location", { rsc = "vm" .. i, node = home, score = 20 })
    depend(site, "vm" .. i, "pool")
  end
end

-- Replicated databases on two nodes each, with a group of services beside the promoted copy.
function SHAPES.databases(site, size)
  local cib = site.cib
  for i = 1, size // 5 do
    local id, primary, standby = "db" .. i, table.unpack(site.dice:shuffled(site.nodes), 1, 2)
    local pair = clone(site, id .. "-pair", { promotable = true, ["clone-max"] = 2 })
    primitive(site, pair, id, { [primary] = "promoted", [standby] = "started" }, "ocf:pacemaker:Stateful")
    local rule = cib:item(cib:item(cib.constraints, "rsc_location", { rsc = pair.id }), "rule", { score = "-INFINITY" })
    for rank, node in ipairs({ standby, primary }) do
      cib:item(rule, "expression", { attribute = "#uname", operation = "ne", value = node })
      cib:transient(node, "master-" .. id, 10 * rank)
    end
    local group = Cib.add(cib.resources, "group", { id = id .. "-front" })
    for part = 1, 3 do
      primitive(site, group, ("%s-part%d"):format(id, part), { [primary] = "started" })
    end
    depend(site, group.id, pair.id, "Master")
  end
end

-- Stacks of four interleaved clones that run on every node.
function SHAPES.clones(site, size)
  for i = 1, math.max(size // #site.nodes, 4) do
    primitive(site, clone(site, "layer" .. i, { interleave = true }), "daemon" .. i, { everywhere = "started" })
    if i % 4 ~= 1 then
      depend(site, "layer" .. i, "layer" .. i - 1)
    end
  end
end

-- Applications of twenty resources, each with and after the one before.
function SHAPES.chains(site, size)
  local home
  for i = 1, size do
    home = i % 20 == 1 and site.dice:pick(site.nodes) or home
    primitive(site, site.cib.resources, "link" .. i, { [home] = "started" })
    if i % 20 ~= 1 then
      depend(site, "link" .. i, "link" .. i - 1)
    end
  end
end

return function(shape, node_count, size)
  local site = { cib = Cib.new(), dice = new_dice(1), nodes = {} }
  -- A settled cluster has probed everything everywhere. At 256 nodes that would take minutes to write.
  site.otherwise = node_count * size <= 100000 and "stopped" or nil
  site.cib:default("resource-stickiness", 100)
  for i = 1, node_count do
    site.nodes[i] = ("host%03d"):format(i)
    site.cib:set(
      site.cib:node(site.nodes[i]),
      "instance_attributes",
      "standby",
      i == node_count and i > 3 and "on" or nil
    )
  end
  primitive(site, site.cib.resources, "fence", { [site.nodes[1]] = "started" }, "stonith:fence_test")
  SHAPES[shape](site, size)
  return site.cib.root
end
