--- An export as a CIB, or as the commands that make the same change.
local export = require("roost.analysis.export")
local shell = require("roost.text.shell")
local xml = require("roost.cib.xml")

local format = {}

local OPAQUE = { { "<!--", "-->" }, { "<![CDATA[", "]]>" }, { "<?", "?>" } }

--- The next tag of a well-formed document, from a position on.
---@param text string
---@param from integer
---@return integer? first, integer last
local function next_tag(text, from)
  local first = text:find("<", from, true)
  if not first then
    return nil, #text
  end
  for _, marks in ipairs(OPAQUE) do
    if text:sub(first, first + #marks[1] - 1) == marks[1] then
      return next_tag(text, select(2, text:find(marks[2], first + #marks[1], true)) or #text)
    end
  end
  local last, mark = text:match("()([>\"'])", first)
  while mark and mark ~= ">" do -- a value may hold a ">"
    last, mark = text:match("()([>\"'])", (text:find(mark, last + 1, true) or #text) + 1)
  end
  return first, last or #text
end

---@param tag string
---@return string?
local function id_in(tag)
  for name, _, value in tag:gmatch("([^%s=]+)%s*=%s*([\"'])(.-)%2") do
    if name == "id" then
      return value
    end
  end
end

--- Where the white space before a position starts.
---@param text string
---@param position integer
---@return integer
local function gap_before(text, position)
  while position > 1 and text:find("^%s", position - 1) do
    position = position - 1
  end
  return position
end

--- The constraints, each on a new line, and in ASCII since the document may be in any encoding.
---@param added roost.Element[]
---@param gap string  the white space before the section
---@return string
local function lines_of(added, gap)
  local lines, start = {}, gap:match("\r?\n[ \t]*$") or "\n"
  for i, constraint in ipairs(added) do
    lines[i] = start
      .. "  "
      .. xml.encode(constraint):sub(1, -2):gsub("[\xc2-\xf4][\x80-\xbf]*", function(character)
        return ("&#%d;"):format(utf8.codepoint(character))
      end)
  end
  return table.concat(lines)
end

--- Edits the text of the `constraints` section, and leaves every other byte. Nothing if there is no such section.
---@param text string
---@param added roost.Element[]
---@return string?
local function splice(text, added)
  local first, last = next_tag(text, 1)
  while first and not text:find("^<constraints[%s/>]", first) do
    first, last = next_tag(text, last + 1)
  end
  if not first then
    return nil
  end
  local gap = text:sub(gap_before(text, first), first - 1)
  local lines, closing = lines_of(added, gap), gap:match("\r?\n[ \t]*$") or "\n"
  if text:sub(last - 1, last) == "/>" then
    return added[1]
        and text:sub(1, gap_before(text, last - 1) - 1) .. ">" .. lines .. closing .. "</constraints>" .. text:sub(
          last + 1
        )
      or text
  end
  local pieces, kept_from = {}, 1
  repeat
    first, last = next_tag(text, last + 1)
    local tag = text:sub(assert(first), last)
    if tag:find("^<rsc_location%s") and export.owns(id_in(tag)) then
      pieces[#pieces + 1] = text:sub(kept_from, gap_before(text, assert(first)) - 1)
      while not (tag:find("^<rsc_location.*/>$") or tag:find("^</rsc_location")) do
        first, last = next_tag(text, last + 1)
        tag = text:sub(assert(first), last)
      end
      kept_from = last + 1
    end
  until tag:find("^</constraints")
  local finish = gap_before(text, assert(first))
  return table.concat(pieces) .. text:sub(kept_from, finish - 1) .. lines .. text:sub(finish)
end

---@param result roost.Export
---@param cluster roost.Cluster  the input, with its text
---@return string
function format.xml(result, cluster)
  return cluster.format == "xml" and splice(assert(cluster.text), result.added)
    or xml.encode(require("roost.pacemaker.cib").of(result.cluster, true))
end

---@param result roost.Export
---@param remove string[]  the command that takes an id
---@param add fun(constraint: roost.Element): string[]
---@return string
local function commands(result, remove, add)
  local lines = {}
  for _, constraint in ipairs(result.removed) do
    lines[#lines + 1] = ("%s %s\n"):format(shell.line(remove), shell.quote(constraint.id))
  end
  for _, constraint in ipairs(result.added) do
    lines[#lines + 1] = shell.line(add(constraint)) .. "\n"
  end
  return table.concat(lines)
end

---@param result roost.Export
---@return string
function format.pcs(result)
  return commands(result, { "pcs", "constraint", "delete" }, function(it)
    local score = "score=" .. it.score
    if it.role then -- pcs takes a role only in a rule
      local id, role = "constraint-id=" .. it.id, "role=" .. it.role
      return { "pcs", "constraint", "location", it.rsc, "rule", id, role, score, "#uname", "eq", it.node }
    end
    score = result.plan.switches.modern_schema and score or it.score -- the pcs of Pacemaker 3 wants it named
    return { "pcs", "constraint", "location", "add", it.id, it.rsc, it.node, score }
  end)
end

---@param result roost.Export
---@return string
function format.crm(result)
  return commands(result, { "crm", "configure", "delete" }, function(it)
    local words = { "crm", "configure", "location", it.id, it.rsc, it.score .. ":", it.node }
    if it.role then
      table.insert(words, 6, "role=" .. it.role)
    end
    return words
  end)
end

return format
