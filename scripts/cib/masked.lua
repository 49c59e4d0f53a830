--- Values that a shell or a support tool has masked. Loaded into a cluster, the mask would become the password.
local fault = require("roost.fault")
local list = require("roost.list")
local tree = require("roost.tree")
local values = require("roost.cib.values")
local words = require("roost.words")

local masked = {}

---@param element roost.Element
---@return boolean
local function is_masked(element)
  return element.tag == "nvpair" and values.is_masked(element.value or "")
end

--- Each masked value under an element, such as "passwd of fence1".
---@param element roost.Element
---@param owner string
---@param found string[]
---@return string[] found
local function gather(element, owner, found)
  for _, set in ipairs(element) do
    for _, pair in ipairs(list.filter(set, is_masked)) do
      table.insert(found, ("%s of %s"):format(pair.name, owner))
    end
    gather(set, set.uname or set.id or set.tag, found)
  end
  return found
end

--- Which values of a CIB's configuration are masked, as a phrase. Nothing if none is.
---@param root roost.Element
---@return string?
function masked.problem(root)
  local found = list.distinct(gather(tree.child(root, "configuration") or list.NONE, "the cluster", {}))
  if found[1] then
    return ("a mask stands for %s, and would replace the real value in a cluster"):format(words.list(found))
  end
end

--- A copy that Roost reads as before, but that no cluster takes: each masked pair has an attribute that no schema has.
---@param element roost.Element
---@return roost.Element
function masked.unloadable(element)
  if is_masked(element) then
    return tree.with(element, { masked = "write the real value, and remove this attribute" })
  elseif element.tag == "status" then
    return element
  end
  return tree.map(element, masked.unloadable)
end

--- For whoever is about to write a CIB to load: raises a fault if it has masked values.
---@param root roost.Element
---@param name string  of the input
---@param instead string  what else the user can do
function masked.refuse(root, name, instead)
  local problem = masked.problem(root)
  if problem then
    fault.raise("input", ("%s: give the real CIB (cibadmin --query), or %s"):format(problem, instead), name)
  end
end

return masked
