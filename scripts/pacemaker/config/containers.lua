--- The parameters that a bundle gives its containers and addresses. They matter only to the digest of a failure.
--- The paths depend on how Pacemaker was built; these are Debian's.
local tree = require("roost.tree")
local values = require("roost.pacemaker.values")

local containers = {}

---@param bundle roost.Definition
---@param replica roost.ReplicaDefinition
---@return table<string, string>
function containers.address(bundle, replica)
  local network = tree.child(bundle.element, "network") or {}
  return { ip = replica.ip, nic = network["host-interface"], cidr_netmask = network["host-netmask"] or "32" }
end

---@param bundle roost.Definition
---@return table[]  like `storage-mapping` elements
local function mounts_of(bundle)
  local mounts, has_log = {}, false
  for i, mapping in ipairs(tree.children(tree.child(bundle.element, "storage"), "storage-mapping")) do
    mounts[i], has_log = mapping, has_log or mapping["target-dir"] == "/var/log"
  end
  if bundle.parts[1] then
    mounts[#mounts + 1] = { ["source-dir"] = "/etc/pacemaker/authkey", ["target-dir"] = "/etc/pacemaker/authkey" }
    if not has_log then
      mounts[#mounts + 1] = { ["source-dir-root"] = "/var/log/pacemaker/bundles", ["target-dir"] = "/var/log" }
    end
  end
  return mounts
end

---@param bundle roost.Definition
---@param network roost.Element
---@return string[]  each as OUTER:INNER
local function ports_of(bundle, network)
  local ports = {}
  for i, mapping in ipairs(tree.children(network, "port-mapping")) do
    local outer = mapping.port or mapping.range
    ports[i] = ("%s:%s"):format(outer, mapping.port and mapping["internal-port"] or outer)
  end
  ports[#ports + 1] = bundle.parts[1] and (network["control-port"] or "3121"):rep(2, ":")
  return ports
end

---@param bundle roost.Definition
---@param network roost.Element
---@return string
local function host_list(bundle, network)
  local hosts = {}
  for _, replica in ipairs(network["ip-range-start"] and bundle.replica_definitions or {}) do
    local name = ("%s-%d"):format(bundle.name, replica.number)
    hosts[#hosts + 1] = values.boolean(network["add-host"]) == false
        and (" --hosts-entry=%s=%s"):format(replica.ip, name)
      or (" --add-host=%s:%s"):format(name, replica.ip)
  end
  return table.concat(hosts)
end

---@param bundle roost.Definition
---@param runtime roost.Element
---@param replica roost.ReplicaDefinition
---@return table<string, string>
function containers.container(bundle, runtime, replica)
  local network, name = tree.child(bundle.element, "network") or {}, ("%s-%d"):format(bundle.name, replica.number)
  local options, own_directories = { "" }, {}
  local function option(text)
    options[#options + 1] = text or nil
  end
  option(runtime.tag == "docker" and "--restart=no")
  option(replica.ip and "-h " .. name)
  option("-e PCMK_stderr=1")
  option(runtime.network and "--net=" .. runtime.network)
  option("-e PCMK_remote_port=" .. (network["control-port"] or "3121"))
  for _, mount in ipairs(mounts_of(bundle)) do
    local own = not mount["source-dir"] and ("%s/%s"):format(mount["source-dir-root"], name)
    own_directories[#own_directories + 1] = own or nil
    option(
      ("-v %s:%s%s"):format(
        own or mount["source-dir"],
        mount["target-dir"],
        mount.options and ":" .. mount.options or ""
      )
    )
  end
  for _, port in ipairs(ports_of(bundle, network)) do
    option(replica.ip and ("-p %s:%s"):format(replica.ip, port) or runtime.network ~= "host" and "-p " .. port)
  end
  option(runtime.options)
  option(host_list(bundle, network))
  return {
    image = runtime.image,
    allow_pull = "true",
    force_kill = "false",
    reuse = "false",
    monitor_cmd = "/bin/true",
    run_cmd = runtime["run-command"] or bundle.parts[1] and "/usr/sbin/pacemaker-remoted",
    mount_points = table.concat(own_directories, ","),
    run_opts = table.concat(options, " "),
  }
end

return containers
