--- Undoes what a terminal and a pager add to a text. Each line keeps its number.
local without_prefixes = require("roost.input.prefixes")

local terminal = {}

--- Why a text cannot be trusted to be whole.
---@class roost.Flaw
---@field line integer
---@field message string

local CONTROLS = {
  "\27%[[0-?]*[ -/]*[@-~]", -- colours, and movements of the cursor
  "\27%][^\a\27\n]*\a", -- a window's title
  "\27%][^\a\27\n]*\27\\",
  "\27[()][%w]", -- the other half of terminfo's "plain text"
  "\27[=>78]", -- the keypad's mode, and the saved cursor
}

--- What a pager shows while it waits for a key.
local PAUSES = {
  "^%-%-More%-%-%(%d+%%%)",
  "^%-%-More%-%-",
  "^:%s*$",
  "^lines %d+%-%d+/?%d*%s*$",
  "^lines %d+%-%d+/?%d* %d+%%%s*$",
}
local CUT_SHORT = "a pager has cut the text short here: send the output to a file, and give that"

--- Each captures the command after a prompt that names a user, a host or a program.
local PROMPTS = {
  "^%[[^%]]*%]%s?[#$%%]%s*(.*)",
  "^%a+%([^)]*%)%a*#%s*(.*)",
  "^%([^)]*%) %[[^%]]*%]%s?[#$%%]%s*(.*)",
  "^[%w_.\\-]+[@:][^%s=]*%s?[#$%%>]%s+(.*)",
  "^[%w_.-]+@[%w_.-]+ [^%s=]+ ?[#$%%>]%s+(.*)",
  "^PS [^>]*>%s+(.*)",
  "^\u{279C}%s+%S+%s+(.*)",
  "^\u{276F}%s+(.*)",
}

--- The command on a line that starts with a prompt, with a blank after it.
---@param line string  without its indentation
---@return string? command
---@return boolean? is_sure  false if the prompt is so short that the line may as well be a comment
function terminal.command(line)
  if not line:find("[#$%%>\xE2]") then
    return nil
  end
  line = line .. " "
  for _, pattern in ipairs(PROMPTS) do
    local command = line:match(pattern)
    if command then
      return command, true
    end
  end
  return line:match("^[%w.-]*%s?[#$%%]%s+(.*)"), false
end

--- What sudo, ssh, script, Ansible and pssh say for themselves.
local CHATTER = {
  "^sudo: unable to resolve host ",
  "^Password:$",
  "^%S+'s password:$",
  "^%(%S+%) Password:$",
  "^Sorry, try again%.$",
  "^Connection to %S+ closed",
  "^Shared connection to %S+ closed",
  "^Warning: Permanently added ",
  "^Pseudo%-terminal will not be allocated ",
  "^Last login: ",
  "^Script started",
  "^Script done",
  "^logout$",
  "^%S+ | %u+ | rc=0 >>$",
  "^%[%d+%] [%d:]+ %[SUCCESS%] %S+$",
}

---@param line string  without blanks at either end
---@return boolean
function terminal.is_chatter(line)
  for _, pattern in ipairs(CHATTER) do
    if line:find(pattern) then
      return true
    end
  end
  return false
end

--- A backspace takes back the character before it.
---@param line string
---@return string
local function without_backspaces(line)
  local kept = {}
  for character in line:gmatch(".[\x80-\xBF]*") do
    if character == "\b" then
      table.remove(kept)
    else
      table.insert(kept, character)
    end
  end
  return table.concat(kept)
end

---@param text string
---@return string
local function without_controls(text)
  if text:find("\27", 1, true) then
    for _, control in ipairs(CONTROLS) do
      text = text:gsub(control, "")
    end
  end
  if text:find("\a", 1, true) then
    text = text:gsub("\a", "")
  end
  if text:find("\b", 1, true) then
    text = text:gsub("[^\r\n]+", without_backspaces)
  end
  return text
end

--- What follows a pager's prompt. Nothing if the text starts with none.
---@param text string
---@return string?
local function after_pause(text)
  for _, pause in ipairs(PAUSES) do
    local _, last = text:find(pause)
    if last then
      return text:sub(last + 1)
    end
  end
end

--- Whether a pager says that it shows the end, or fills the screen below it.
---@param text string
---@return boolean
local function is_pagers_end(text)
  local is_end = text:find("^%S* ?%(END%)%s*$") or text:find("^lines 1%-%d+/%d+ %(END%)%s*$")
  return is_end ~= nil or text == "~"
end

--- A carriage return starts a line anew. It ends one only if there was more on it than a pager's prompt.
---@param line string
---@return string shown
---@return boolean has_paused
local function settle(line)
  local shown, has_paused = {}, false
  for stroke in line:gmatch("[^\r]+") do
    local rest = after_pause(stroke)
    has_paused = has_paused or rest ~= nil
    rest = rest or stroke
    if rest:find("%S") and not is_pagers_end(rest) then
      table.insert(shown, rest)
    end
  end
  return table.concat(shown, "\n"), has_paused
end

---@param text string
---@return string
---@return roost.Flaw?
local function without_pager(text)
  local lines, waits_at = {}, nil
  for line in (text .. "\n"):gmatch("([^\n]*)\n") do
    local shown, has_paused = settle(line)
    table.insert(lines, shown)
    if has_paused then
      waits_at = #lines
    elseif shown:find("^lines %d+%-%d+/%d+ %(END%)") then -- only the last screen
      return text, { line = #lines, message = CUT_SHORT }
    end
    local content = waits_at and shown:match("^%s*(.*%S)")
    if content and (select(2, terminal.command(content)) or terminal.is_chatter(content)) then
      break
    elseif content then
      waits_at = nil
    end
  end
  if waits_at then
    return text, { line = waits_at, message = CUT_SHORT }
  end
  return table.concat(lines, "\n")
end

local SIGNS_OF_A_PAGER = { "\r", "--More--", "(END)", "\n:", "\nlines " }

--- The text as it was printed, with "\n" at the ends of its lines.
---@param text string
---@return string
---@return roost.Flaw?
function terminal.plain(text)
  local chopped = text:find("\27[7m>\27[", 1, true)
  text = without_controls(text)
  if chopped then
    local _, line_breaks = text:sub(1, (text:find(">\r?\n"))):gsub("\n", "")
    return text, { line = line_breaks + 1, message = CUT_SHORT }
  end
  if text:find("[sudo", 1, true) then -- what the command prints may follow on the same line
    text = text:gsub("%[sudo[%]:][^\r\n:[]*: ?", "")
  end
  if text:find("\r", 1, true) then
    local line_end = text:find("\n", 1, true) and "\r\r?\n" or "\r"
    text = text:gsub(line_end, "\n")
  end
  local flaw
  text, flaw = without_prefixes(text)
  if flaw then
    return text, flaw
  end
  for _, sign in ipairs(SIGNS_OF_A_PAGER) do
    if text:find(sign, 1, true) then
      return without_pager(text)
    end
  end
  return text
end

return terminal
