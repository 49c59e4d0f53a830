-- Reads a cluster and plans it once: plan.lua FILE [journal]
require("roost").read(arg[1]):plan({ journal = arg[2] == "journal" })
