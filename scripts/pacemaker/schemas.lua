--- What a release makes of the schema that a CIB's `validate-with` names, and of the CIB under that schema.
local list = require("roost.list")
local releases = require("roost.pacemaker.releases")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local schemas = {}

--- Of each major number of the schemas that have been closed, the last minor one.
local LAST_MINOR = { 3, 10, 10 }

--- Names that stand for no schema of their own. They went with the modern schema.
local RETIRED = { "pacemaker-0.6", "transitional-0.6", "pacemaker-0.7", "pacemaker-1.1", "pacemaker-next" }

--- The number in a schema's name, if there is or may come to be such a schema.
---@param schema string
---@return string?
local function number_of(schema)
  local number, major, minor = schema:match("^pacemaker%-(([1-9])%.(%d%d?))$")
  if number and not minor:find("^0.") and tonumber(minor) <= (LAST_MINOR[tonumber(major)] or math.huge) then
    return number
  end
end

--- A later version than the one that is imitated may have later schemas, and it reads what it has written.
---@param plan roost.pacemaker.Plan
---@param release roost.Release
---@return boolean
local function is_from_later_version(plan, release)
  local writer = releases.writer_of(plan.cluster.root)
  if not writer or releases.nearest(writer) ~= release then
    return false
  end
  return values.compare_versions(releases.numbers_of(writer) --[[@as string]], release.version) > 0
end

--- A bare configuration has no place for a schema. A CIB that names no release either may be for any.
---@param plan roost.pacemaker.Plan
---@return boolean
local function needs_schema(plan)
  local root = plan.cluster.root
  return plan.switches.modern_schema and root.epoch and (plan.options.release or releases.writer_of(root)) ~= nil
end

---@param plan roost.pacemaker.Plan
---@return string
local function upgrade_advice(plan)
  return ("run %s before Pacemaker is upgraded"):format(require("roost.pacemaker.commands").upgrade(plan))
end

---@param plan roost.pacemaker.Plan
---@param release roost.Release
---@return string? flaw
---@return string? mend
local function flaw_of(plan, release)
  local schema, is_strict = plan.cluster.root["validate-with"], plan.switches.modern_schema
  local rename = ("name a schema up to pacemaker-%s"):format(release.schema)
  if not schema then
    if needs_schema(plan) then
      return "it has no validate-with", "name a schema, and " .. upgrade_advice(plan)
    end
    return nil
  elseif schema == "none" then
    return nil
  elseif schema:lower() == "none" or list.find(RETIRED, schema) then
    if is_strict then
      return ("validate-with=%s is no longer supported"):format(schema), upgrade_advice(plan)
    end
    return nil
  end
  local number = number_of(schema)
  if not number then
    return ("validate-with=%.64s names no schema"):format(schema), rename
  elseif values.compare_versions(number, release.schema) > 0 and not is_from_later_version(plan, release) then
    return ("validate-with=%s is too new for it"):format(schema), rename
  end
end

--- No shell prints the schema.
---@param plan roost.pacemaker.Plan
---@return boolean
local function is_shell_text(plan)
  return plan.cluster.format == "crm" or plan.cluster.format == "pcs"
end

--- Why the release refuses the CIB for the name of its schema.
---@param plan roost.pacemaker.Plan
---@return { problem: string, mend: string }?
function schemas.refused_name(plan)
  if is_shell_text(plan) then
    return nil
  end
  local release = releases.nearest(plan.profile.origin.name)
  local flaw, mend = flaw_of(plan, release)
  if flaw then
    return { problem = ("Pacemaker %s refuses this CIB: %s"):format(release.version, flaw), mend = mend }
  end
end

--- The schemas whose content is known. The first also stands for all before it.
local KNOWN = { "2.10", "3.0", "3.1", "3.2", "3.3", "3.4", "3.5", "3.6", "3.7", "3.8", "3.9", "3.10", "4.0" }

--- The schemas, of which the CIB must meet one. A release that has to upgrade it takes any from the named one on.
---@param plan roost.pacemaker.Plan
---@return string[]
local function tried(plan)
  local number = number_of(plan.cluster.root["validate-with"] or "")
  if not number or list.find(RETIRED, "pacemaker-" .. number) then
    return list.NONE
  end
  local newest = releases.nearest(plan.profile.origin.name).schema
  local is_upgraded = values.compare_versions(number, plan.switches.modern_schema and "4.0" or "3.0") < 0
  return list.filter(KNOWN, function(other)
    local is_later = values.compare_versions(other, number) > 0 and values.compare_versions(other, newest) <= 0
    return other == number or (is_upgraded and is_later)
  end)
end

--- What the release refuses in a CIB that was given as XML, under the schema that it comes nearest to.
---@param plan roost.pacemaker.Plan
---@return roost.cib.Flaw[]
function schemas.refused_content(plan)
  local root, fewest = plan.cluster.root, nil
  if is_shell_text(plan) or not root.line then
    return list.NONE
  end
  for _, number in ipairs(tried(plan)) do
    local flaws = require("roost.cib.grammar").flaws(root, number)
    if not flaws[1] then
      return flaws
    elseif not fewest or #flaws < #fewest then
      fewest = flaws
    end
  end
  return fewest or list.NONE
end

---@param referrer roost.Element  a constraint or a tag
---@return string[]
local function names_in(referrer)
  local names = list.map(require("roost.cib.schema").RESOURCE_KEYS, function(key)
    return referrer[key]
  end)
  tree.walk(referrer, function(element)
    if element.tag == "resource_ref" or element.tag == "obj_ref" then
      list.append(names, { element.id })
    end
  end)
  return names
end

--- The first name in a constraint or a tag that stands for nothing, in an input whose content is not checked
--- against a schema. Every schema refuses that.
---@param plan roost.pacemaker.Plan
---@return { element: roost.Element, name: string }?
function schemas.unknown_name(plan)
  local root = plan.cluster.root
  local is_validated = root.line and not is_shell_text(plan) and tried(plan)[1]
  if is_validated or (root["validate-with"] or ""):lower() == "none" then
    return nil
  end
  local configuration, is_known = tree.child(root, "configuration"), {}
  local tags = tree.child(configuration, "tags") or list.NONE
  local referrers = list.join(tree.child(configuration, "constraints") or list.NONE, tags)
  tree.walk(tree.child(configuration, "resources") or list.NONE, function(element)
    is_known[element.id or ""] = true
  end)
  for _, referrer in ipairs(referrers) do
    is_known[referrer.id or ""] = true
  end
  for _, referrer in ipairs(referrers) do
    for _, name in ipairs(names_in(referrer)) do
      local made = plan.by_id[name] -- such as a guest's connection, which an event may name
      if not is_known[name] and (not made or made.orphan) then
        return { element = referrer, name = name }
      end
    end
  end
end

return schemas
