--- The text of pcs as an outline: each line is an entry, and holds those that are indented under it.
local element = require("roost.text.element")

local outline = {}

---@class roost.text.Entry
---@field line integer
---@field indent integer
---@field text string  without the id at its end
---@field id? string
---@field label? string  of the form `LABEL [(REMARK)]: REST`
---@field remark? string
---@field rest string  all of the text, if there is no label
---@field opened? boolean  whether a reader has asked for its children
---@field [integer] roost.text.Entry

---@alias roost.text.Reader fun(entry: roost.text.Entry, owner: any)

local DEEPEST = 64

-- Indents that put the headings under the root, and all else under the headings.
local ROOT_INDENT = -2
local HEADING_INDENT = -1

--- Without the blanks at its end.
---@param text string
---@return string
function outline.trim(text)
  return text:match("^.*%S") or ""
end

---@param text string?
---@return string?
function outline.unless_empty(text)
  return text ~= "" and text or nil
end

---@param line roost.text.Line
---@return roost.text.Entry
function outline.entry(line)
  local text, id = line.text:match("^(.*)%(id: ?([^()%s]*)%)$")
  text = outline.trim(text or line.text)
  local label, remark, rest = (text .. " "):match("^([^:=()']+)%(([%a ]+)%):%s+(.*)$")
  if not label then
    label, rest = (text .. " "):match("^([^:=()']+):%s+(.*)$")
  end
  return {
    line = line.number,
    indent = line.indent,
    text = text,
    id = outline.unless_empty(id),
    label = label and outline.trim(label),
    remark = remark,
    rest = outline.trim(rest or text),
  }
end

--- Headings are known by their words, since the first line of a paste often loses its indentation.
---@param lines roost.text.Line[]
---@param is_heading fun(entry: roost.text.Entry): boolean
---@return roost.text.Entry root
function outline.build(lines, is_heading)
  local root = { line = 1, indent = ROOT_INDENT, text = "", rest = "" }
  local path = { root }
  local margin = HEADING_INDENT -- the indent that the last heading had in the text
  for _, line in ipairs(lines) do
    local entry = outline.entry(line)
    if is_heading(entry) then
      margin = entry.indent
      entry.indent = HEADING_INDENT
    elseif entry.indent <= margin then
      entry.indent = HEADING_INDENT -- it stands where a heading would, so it is read as one
    end
    while path[#path].indent >= entry.indent do
      path[#path] = nil
    end
    if #path > DEEPEST then
      element.refuse(entry.line, "the text is nested more than %d deep", DEEPEST)
    end
    table.insert(path[#path], entry)
    path[#path + 1] = entry
  end
  return root
end

--- Iterates over the entries under one.
---@param entry roost.text.Entry
---@return fun(entry: roost.text.Entry, i: integer): integer, roost.text.Entry
---@return roost.text.Entry
---@return integer
function outline.children(entry)
  entry.opened = true
  return ipairs(entry)
end

--- Hands each entry under one to the reader for its label, or else to `otherwise`.
---@param entry roost.text.Entry
---@param readers table<string, roost.text.Reader>
---@param owner any
---@param otherwise? roost.text.Reader
function outline.read(entry, readers, owner, otherwise)
  for _, child in outline.children(entry) do
    local reader = readers[child.label] or otherwise
    if not reader then
      return element.refuse_word(child.line, "something that pcs prints here", child.label or "", readers)
    end
    reader(child, owner)
  end
end

--- The reader of an entry that only gathers others.
---@param readers table<string, roost.text.Reader>
---@param otherwise? roost.text.Reader
---@return roost.text.Reader
function outline.list(readers, otherwise)
  return function(entry, owner)
    if entry.rest ~= "" then
      element.refuse(entry.line, "expected nothing after the colon")
    end
    outline.read(entry, readers, owner, otherwise)
  end
end

--- Refuses the first entry that no reader has seen, so that none is ever passed over.
---@param entry roost.text.Entry
function outline.check_all_read(entry)
  for _, child in ipairs(entry) do
    if not entry.opened then
      element.refuse(child.line, "this is not understood as a part of line %d", entry.line)
    end
    outline.check_all_read(child)
  end
end

return outline
