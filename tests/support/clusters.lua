--- Clusters in the forms that the command and the library read.
local command = require("tests.support.command")
local files = require("tests.support.files")
local random_cluster = require("tests.support.random_cluster")
local roost = require("roost")
local xml = require("tests.support.xml")

local clusters = {}

local function literal(value)
  if type(value) ~= "table" then
    return ("%q"):format(value)
  end
  local fields = {}
  for key, field in pairs(value) do
    table.insert(fields, ("[%q] = %s"):format(key, literal(field)))
  end
  return "{ " .. table.concat(fields, ", ") .. " }"
end

--- Saves a description, and gives the path.
function clusters.file(description)
  return files.write("cluster.lua", "return " .. literal(description))
end

--- The CIB of a description, as text.
function clusters.cib(description)
  return command.output({ "convert", "--to", "xml", clusters.file(description) })
end

--- The cluster of a CIB, to which events do what crm_simulate's do.
function clusters.as_simulated(text)
  return roost.parse(text, nil, { assume_online = false })
end

--- The generated CIB of a seed, as text.
function clusters.random_cib(seed)
  return xml.encode(random_cluster(seed))
end

function clusters.random(seed)
  return roost.parse(clusters.random_cib(seed), "seed " .. seed)
end

return clusters
