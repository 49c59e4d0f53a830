--- Finds a listing among the prompts, banners and prose of a capture. What may belong to it is never passed over.
local capture = require("roost.input.capture")
local element = require("roost.text.element")
local lines = require("roost.text.lines")
local list = require("roost.list")
local terminal = require("roost.input.terminal")
local typed = require("roost.text.typed")

local listing = {}

--- How the lines of one kind of listing look.
---@class roost.text.Syntax
---@field begins fun(text: string): boolean  a listing can start with this line
---@field resembles fun(text: string): boolean  it may be a line of one, even if misspelt
---@field has_comments? boolean

--- What the shells say beside the listing.
local REMARKS = {
  "^INFO: ",
  "^WARNING: ",
  "^ERROR: ",
  "^Warning: ",
  "^Deprecation Warning: ",
  "^CIB has been upgraded ",
}
local OMISSIONS = { "^[[(<]?%.%.%.+[])>]?$", "^[[(<]?\u{2026}[])>]?$", "^[[(<-]+ ?snip%a* ?[])>-]+$" }

local LONGEST_CLOSE = 200 -- of a mail, in lines
local NARROWEST = 60 -- of the lines that a terminal or a mail program breaks

local SCRIPTS = {
  pcs = "this is a script of pcs commands, not a configuration: run them as `pcs -f FILE ...`, and give FILE",
  crm = "this is a script of crm commands, not a configuration: run them as `CIB_file=FILE crm ...`, and give FILE",
}
local MAY_CHANGE = "this command is not understood, and may have changed the cluster: list it anew, or take this out"

--- Whether a shell, ssh or sudo has said this beside the listing.
---@param line roost.text.Line
---@param margin integer
---@return boolean
local function is_aside(line, margin)
  if line.text:find("^[%l_-]+[ =][^|]") then -- a short cut: most lines of a listing start so, and no aside does
    return false
  end
  return lines.matches(line.text, REMARKS) ~= nil or (line.indent <= margin and terminal.is_chatter(line.text))
end

--- Bash repeats the word when it ends.
---@param line roost.text.Line
---@param before roost.text.Line?
---@return boolean
local function is_farewell(line, before)
  return line.text == "exit" and before ~= nil and terminal.command(before.text) ~= nil
end

--- Leaves out what the terminal's other programs have said, and the output of commands that list no configuration.
---@param all roost.text.Line[]
---@param has_comments? boolean
---@return roost.text.Line[]
---@return table<roost.text.Line, roost.text.Typed> commands  those among the lines
local function without_other_output(all, has_comments)
  local kept, commands, is_other = {}, {}, false
  for i, line in ipairs(all) do
    local is_continued = i > 1 and all[i - 1].text:sub(-1) == "\\"
    local command = typed.read(line.text)
    if command and not command.has_prompt then
      local is_comment = has_comments and command.effect == "unknown" and line.text:find("^#")
      if is_continued or is_comment then
        command = nil
      end
    end
    if command then
      commands[line] = command
      is_other = command.has_prompt and command.effect == "shows"
    elseif capture.is_fence(line.text) then
      is_other = false
    end
    if command or not (is_other or is_aside(line, all[1].indent) or is_farewell(line, all[i - 1])) then
      table.insert(kept, line)
    end
  end
  return kept, commands
end

--- Leaves out each file that is shown after the listing, unless one of its lines may belong to a listing.
---@param all roost.text.Line[]
---@param commands table<roost.text.Line, roost.text.Typed>
---@param syntax roost.text.Syntax
---@param note fun(note: string)
---@return roost.text.Line[]
local function without_other_files(all, commands, syntax, note)
  local function may_belong(line)
    return line.indent > all[1].indent or syntax.begins(line.text) or syntax.resembles(line.text)
  end
  local kept, has_begun, i = {}, false, 1
  while all[i] do
    local line, command, shown = all[i], commands[all[i]], {}
    table.insert(kept, line)
    has_begun = has_begun or (not command and syntax.begins(line.text))
    i = i + 1
    while has_begun and command and command.shows_file and all[i] and not commands[all[i]] do
      table.insert(shown, all[i])
      i = i + 1
    end
    if list.any(shown, may_belong) then
      list.append(kept, shown)
    elseif shown[1] then
      note(("the file that line %d shows is taken as no part of the listing"):format(line.number))
    end
  end
  return kept
end

--- Keeps what stands between fences, if there are any.
---@param all roost.text.Line[]
---@param syntax roost.text.Syntax
---@return roost.text.Line[]
local function fenced(all, syntax)
  local inside, outside, fences = {}, {}, 0
  for _, line in ipairs(all) do
    if capture.is_fence(line.text) then
      fences = fences + 1
    elseif fences % 2 == 1 then
      table.insert(inside, line)
    else
      table.insert(outside, line)
    end
  end
  if fences == 0 then
    return all
  elseif fences % 2 == 1 then
    return list.filter(all, function(line)
      return not capture.is_fence(line.text)
    end)
  end
  for _, line in ipairs(outside) do
    if syntax.begins(line.text) then
      element.refuse(line.number, "this stands outside the code fence, but reads like a part of the listing")
    end
  end
  return inside
end

--- Where the listing starts: at its command, or else at the first line that is neither a banner nor a greeting.
---@param all roost.text.Line[]
---@param commands table<roost.text.Line, roost.text.Typed>
---@param syntax roost.text.Syntax
---@return integer position
---@return boolean is_sure  a command shows it
local function start_of(all, commands, syntax)
  local listed, doubtful
  for i, line in ipairs(all) do
    local command = commands[line]
    if not command then
      if syntax.begins(line.text) then
        return listed or doubtful or i, listed ~= nil
      elseif not line.text:find("^Content%-") and not line.text:find("^#") and syntax.resembles(line.text) then
        doubtful = doubtful or i
      end
    elseif command.effect == "lists" then
      listed = listed or i
    elseif command.shell and command.effect == "unknown" then
      doubtful = doubtful or i
    end
  end
  return 1, false
end

--- The last line before the close of a mail: prose after an empty line, or a signature.
---@param all roost.text.Line[]
---@param syntax roost.text.Syntax
---@return integer
local function end_of(all, syntax)
  local last, margin = #all, math.huge
  for _, line in ipairs(all) do
    margin = math.min(margin, line.indent)
  end
  for i = #all, math.max(2, #all - LONGEST_CLOSE), -1 do
    local line, before = all[i], all[i - 1]
    if line.indent > margin or syntax.resembles(line.text) or syntax.begins(line.text) then
      break
    end
    local is_greeting = line.number > before.number + 1 and line.text:find("^%u")
    if (is_greeting or line.text == "--") and before.text:sub(-1) ~= "\\" then
      last = i - 1
    end
  end
  return last
end

---@param line roost.text.Line
---@param command roost.text.Typed
---@param is_first boolean  nothing has been listed before it
---@param note fun(note: string)
local function check_command(line, command, is_first, note)
  if command.effect == "unknown" then
    if is_first and command.shell then
      element.refuse(line.number, SCRIPTS[command.shell])
    end
    element.refuse(line.number, MAY_CHANGE)
  elseif command.effect ~= "lists" then
    return
  end
  local filter, loss = typed.filter(line.text), typed.loss(line.text)
  if filter == "head" or filter == "tail" then
    element.refuse(line.number, "%s has cut this listing short: give all of it", filter)
  elseif loss then
    note(("the listing of line %d %s, and may lack a part of the cluster"):format(line.number, loss))
  end
end

--- Refuses a text in which one command has listed the configuration twice. Either listing may be the one that is meant.
---@param all roost.text.Line[]
---@param commands table<roost.text.Line, roost.text.Typed>
---@param syntax roost.text.Syntax
local function check_listed_once(all, commands, syntax)
  local listed_on, latest = {}, nil
  for _, line in ipairs(all) do
    if commands[line] then
      latest = line
    elseif latest and syntax.begins(line.text) then
      local command = commands[latest]
      if command.effect == "lists" and not typed.filter(latest.text) then
        local earlier = listed_on[command.words]
        if earlier then
          element.refuse(latest.number, "this repeats the listing of line %d: keep only one of the two", earlier)
        end
        listed_on[command.words] = latest.number
      end
      latest = nil
    end
  end
end

--- The lines of the listing in a text.
---@param text string
---@param syntax roost.text.Syntax
---@param note fun(note: string)  is told of prose that was passed over
---@return roost.text.Line[]
function listing.find(text, syntax, note)
  local all, flaw = lines.split(text)
  if flaw then
    element.refuse(flaw.line, "%s", flaw.message)
  end
  local kept, commands = without_other_output(all, syntax.has_comments)
  kept = without_other_files(fenced(kept, syntax), commands, syntax, note)
  check_listed_once(kept, commands, syntax)
  local first, is_sure = start_of(kept, commands, syntax)
  local found, prose, has_begun = {}, nil, false
  for i, line in ipairs(kept) do
    if not line.text:find("^%w") and lines.matches(line.text, OMISSIONS) and (i >= first or not is_sure) then
      element.refuse(line.number, "a part of the listing has been left out here: give all of it")
    elseif commands[line] then
      if i >= first then
        check_command(line, commands[line], not has_begun, note)
      end
    elseif i >= first then
      has_begun = has_begun or syntax.begins(line.text)
      table.insert(found, line)
    elseif not is_sure and not line.text:find("^#") then
      prose = line
    end
  end
  if prose then
    note(("the text up to line %d is taken as no part of the listing"):format(prose.number))
  end
  local last = end_of(found, syntax)
  if last < #found then
    note(("the text from line %d on is taken as no part of the listing"):format(found[last + 1].number))
  end
  return table.move(found, 1, last, 1, {})
end

--- The line that a terminal or a mail program seems to have broken in two, if a fault is on either half.
---@param found roost.text.Line[]
---@param number integer  of the line with the fault
---@param syntax roost.text.Syntax
---@return integer?
function listing.broken_line(found, number, syntax)
  for i = 2, #found do
    local first, second = found[i - 1], found[i]
    local is_near = second.number == first.number + 1 and (number == first.number or number == second.number)
    local is_full = first.indent + #first.text >= NARROWEST and first.text:sub(-1) ~= "\\"
    if is_near and is_full and second.indent <= found[1].indent and not syntax.begins(second.text) then
      return first.number
    end
  end
end

--- The same lines without any of the checks, to tell whose listing it is.
---@param text string
---@return roost.text.Line[]
---@return table<roost.text.Line, roost.text.Typed> commands
function listing.glance(text)
  return without_other_output(lines.split(text), false)
end

return listing
