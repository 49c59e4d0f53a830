--- The commands of `pcs` and `crm` that remove some locations and add others.
local shell = require("roost.text.shell")

---@param preference roost.Preference
---@param switches table<string, boolean>
---@return string[]
local function pcs_words(preference, switches)
  local id, resource, node = preference.id, preference.resource, preference.node
  local score = "score=" .. preference.score
  if preference.role then -- pcs takes a role only in a rule
    local role = "role=" .. preference.role
    return {
      "pcs",
      "constraint",
      "location",
      resource,
      "rule",
      "constraint-id=" .. id,
      role,
      score,
      "#uname",
      "eq",
      node,
    }
  elseif not switches.modern_schema then -- only the pcs of Pacemaker 3 wants the score named
    score = tostring(preference.score)
  end
  return { "pcs", "constraint", "location", "add", id, resource, node, score }
end

---@param preference roost.Preference
---@return string[]
local function crm_words(preference)
  local words = { "crm", "configure", "location", preference.id, preference.resource }
  if preference.role then
    table.insert(words, "role=" .. preference.role)
  end
  table.insert(words, preference.score .. ":")
  table.insert(words, preference.node)
  return words
end

---@param removed string[]
---@param added roost.Preference[]
---@param switches table<string, boolean>
---@return { pcs: string[], crm: string[] }
return function(removed, added, switches)
  local pcs, crm = {}, {}
  for _, id in ipairs(removed) do
    table.insert(pcs, shell.line({ "pcs", "constraint", "delete", id }))
    table.insert(crm, shell.line({ "crm", "configure", "delete", id }))
  end
  for _, preference in ipairs(added) do
    table.insert(pcs, shell.line(pcs_words(preference, switches)))
    table.insert(crm, shell.line(crm_words(preference)))
  end
  return { pcs = pcs, crm = crm }
end
