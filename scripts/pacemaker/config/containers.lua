--- The parameters that a bundle gives its containers and addresses. They matter only to the digest of a failure.
--- The paths depend on how Pacemaker was built; these are Debian's.
local tree = require("roost.tree")
local values = require("roost.cib.values")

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
    mounts[i] = mapping
    has_log = has_log or mapping["target-dir"] == "/var/log"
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
---@param control_port string
---@return string[]  each as OUTER:INNER
local function ports_of(bundle, network, control_port)
  local ports = {}
  for i, mapping in ipairs(tree.children(network, "port-mapping")) do
    local outer = mapping.port or mapping.range
    ports[i] = ("%s:%s"):format(outer, mapping.port and mapping["internal-port"] or outer)
  end
  if bundle.parts[1] then
    table.insert(ports, control_port .. ":" .. control_port)
  end
  return ports
end

---@param bundle roost.Definition
---@param network roost.Element
---@return string
local function host_list(bundle, network)
  if not network["ip-range-start"] then
    return ""
  end
  local hosts = {}
  for i, replica in ipairs(bundle.replica_definitions) do
    if values.boolean(network["add-host"]) == false then
      hosts[i] = (" --hosts-entry=%s=%s"):format(replica.ip, replica.hostname)
    else
      hosts[i] = (" --add-host=%s:%s"):format(replica.hostname, replica.ip)
    end
  end
  return table.concat(hosts)
end

---@param bundle roost.Definition
---@param runtime roost.Element
---@param replica roost.ReplicaDefinition
---@return table<string, string>
function containers.container(bundle, runtime, replica)
  local network = tree.child(bundle.element, "network") or {}
  local name = replica.hostname
  local options, own_directories = { "" }, {}
  local function option(text)
    table.insert(options, text)
  end
  if runtime.tag == "docker" then
    option("--restart=no")
  end
  if replica.ip then
    option("-h " .. name)
  end
  option("-e PCMK_stderr=1")
  if runtime.network then
    option("--net=" .. runtime.network)
  end
  option("-e PCMK_remote_port=" .. replica.control_port)
  for _, mount in ipairs(mounts_of(bundle)) do
    local source = mount["source-dir"]
    if not source then
      source = ("%s/%s"):format(mount["source-dir-root"], name)
      table.insert(own_directories, source)
    end
    local suffix = mount.options and ":" .. mount.options or ""
    option(("-v %s:%s%s"):format(source, mount["target-dir"], suffix))
  end
  for _, port in ipairs(ports_of(bundle, network, replica.control_port)) do
    if replica.ip then
      option(("-p %s:%s"):format(replica.ip, port))
    elseif runtime.network ~= "host" then
      option("-p " .. port)
    end
  end
  if runtime.options then
    option(runtime.options)
  end
  option(host_list(bundle, network))
  local command = runtime["run-command"]
  if not command and bundle.parts[1] then
    command = "/usr/sbin/pacemaker-remoted"
  end
  return {
    image = runtime.image,
    allow_pull = "true",
    force_kill = "false",
    reuse = "false",
    monitor_cmd = "/bin/true",
    run_cmd = command,
    mount_points = table.concat(own_directories, ","),
    run_opts = table.concat(options, " "),
  }
end

return containers
