--- Says what a schema refuses, and how to mend it. The value of a pair is never shown.
local fault = require("roost.fault")
local list = require("roost.list")

--- The known word that a wrong one was probably meant to be: it differs in case, or in a letter or two.
---@param word string
---@param known string[]?
---@return string?
local function meant(word, known)
  local same = list.first(known or list.NONE, function(other)
    return other:lower() == word:lower()
  end)
  if same or not (known and known[1]) then
    return same
  end
  local nearest, edits = fault.nearest(word, known)
  if edits <= math.min(#word // 3, 2) then
    return nearest
  end
end

---@param flaw roost.cib.Flaw
---@return string
local function part_of(flaw)
  if flaw.attribute then
    return ("attribute %.64s"):format(flaw.attribute)
  end
  return ("<%.64s>"):format(flaw.tag)
end

---@type table<roost.cib.FlawKind, fun(flaw: roost.cib.Flaw, owner: string): string, string>
local WORDINGS = {}

function WORDINGS.unknown(flaw, owner)
  local name = meant(flaw.attribute or flaw.tag --[[@as string]], flaw.known)
  return ("%s takes no %s"):format(owner, part_of(flaw)), name and "rename it to " .. name or "move it, or remove it"
end

function WORDINGS.excluded(flaw, owner)
  return ("%s takes no %s beside the rest of it"):format(owner, part_of(flaw)), "remove one or the other"
end

function WORDINGS.missing(flaw, owner)
  return ("%s has no %s"):format(owner, part_of(flaw)), "add it"
end

function WORDINGS.repeated(flaw, owner)
  return ("%s has a second %s"):format(owner, part_of(flaw)), "keep only one"
end

function WORDINGS.misordered(flaw, owner)
  return ("%s has %s after <%s>"):format(owner, part_of(flaw), flaw.other.tag), "swap them"
end

function WORDINGS.empty(_, owner)
  return owner .. " is empty", "give it a condition, or remove it"
end

function WORDINGS.value(flaw, owner)
  local value = flaw.element[flaw.attribute]
  local word = meant(value, flaw.known)
  if flaw.attribute == "score" and value:lower():find("^[+-]?inf") then -- as crm writes it
    word = value:match("^%-?") .. "INFINITY"
  end
  local problem = ('%s has %s="%.64s", which is not %s'):format(owner, flaw.attribute, value, flaw.wanted)
  return problem, word and "write " .. word or "correct the value"
end

function WORDINGS.retired(flaw)
  return flaw.setting .. " may no longer be set here", "remove it, or use the setting that has replaced it"
end

function WORDINGS.duplicate(flaw, owner)
  return ("%s has the id of the <%s> on line %d"):format(owner, flaw.other.tag, flaw.other.line), "rename one of them"
end

function WORDINGS.dangling(flaw, owner)
  local id = flaw.element[flaw.attribute]
  return ('%s has %s="%.64s", and nothing has that id'):format(owner, flaw.attribute, id), "correct it, or remove it"
end

---@param flaw roost.cib.Flaw
---@return { problem: string, mend: string, line: integer }
return function(flaw)
  local problem, mend = WORDINGS[flaw.kind](flaw, ("<%s>"):format(flaw.element.tag))
  return { problem = problem, mend = mend, line = (flaw.child or flaw.element).line }
end
