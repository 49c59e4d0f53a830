--- Runs a line of shell with a file for a cluster.
local command = require("tests.support.command")
local files = require("tests.support.files")

local PCS = command.shell("command -v pcs").out:match("[^\n]+") or error("pcs is missing: run make setup-dev")

--- Every call of pcs that names no file gets the one that stands for the cluster. crm may try to reach a node even so.
local STAND_INS = {
  pcs = ('[ "$1" = -f ] || set -- -f "$CIB_file" "$@"\nunset CIB_file\nexec %s "$@"\n'):format(PCS),
  ping = "exit 1\n",
  ssh = "exit 1\n",
}

--- `mocks` has the text of more programs that replace real ones. The second result is the folder for temporary files.
return function(text, cib, mocks)
  local folder, temporary = files.folder(), files.folder()
  for _, programs in ipairs({ STAND_INS, mocks or {} }) do
    for name, body in pairs(programs) do
      files.write(name, "#!/bin/sh\n" .. body, folder)
    end
  end
  local setup = "chmod +x %s/*; export PATH=%s:$PATH HOME=%s TMPDIR=%s CIB_file=%s\n"
  return command.shell(setup:format(folder, folder, folder, temporary, cib) .. text), temporary
end
