--- The lines of a listing, without what the terminal and the clipboard added to them.
local lines = {}

---@class roost.text.Line
---@field number integer
---@field indent integer  in columns
---@field text string  never empty, and without blanks at either end

local TAB_WIDTH = 8
local LONGEST_PROMPT = 300

--- Patterns, and what replaces them.
local REPAIRS = {
  { "\r\r?\n", "\n" },
  { "\r", "\n" },
  { "\27%[[%d;?]*%a", "" }, -- colours
  { "\27%(B", "" }, -- the other half of terminfo's "plain text"
  { "\27%][^\a\27\n]*\a", "" }, -- a prompt's window title
  { "\u{FEFF}", "" },
  { "\u{200B}", "" },
  { "\u{A0}", " " },
  { "\u{202F}", " " },
}

local QUOTES = {
  { straight = '"', curled = "\xE2\x80[\x9C\x9D]" },
  { straight = "'", curled = "\xE2\x80[\x98\x99]" },
}

--- A Markdown fence, and what the shells say beside the listing.
local NOISE = {
  "^```%w*$",
  "^INFO: ",
  "^WARNING: ",
  "^ERROR: ",
  "^Warning: ",
  "^Deprecation Warning: ",
  "^CIB has been upgraded ",
}

--- Each captures the command after the prompt.
local PROMPTS = {
  "^%[[^%]]*%]%s?[#$%%]%s*(.*)",
  "^crm%([^)]*%)%a*#%s*(.*)",
  "^[^%s=]*[@:][^%s=]*%s?[#$%%]%s+(.*)",
  "^[%w.-]*%s?[#$%%]%s+(.*)",
}

--- Commands that only print. Any other might change the cluster, and so cannot be passed over.
local LISTINGS = {
  "^crm conf%a* sh",
  "^pcs config $",
  "^pcs config show $",
  "^pcs constraints? %a* ?$",
  "^pcs property %a* ?$",
  "^pcs node attribute $",
  "^pcs node utilization $",
}

--- More commands that only print. They count only after a prompt, since they could be names of nodes or resources.
local AFTER_A_PROMPT =
  { "^$", "^cat ", "^crm %a* ?$", "^configure $", "^configure show ", "^show ", "^exit $", "^quit $" }

---@param text string
---@param patterns string[]
---@return string?  what the first pattern that fits matches or captures
function lines.matches(text, patterns)
  for _, pattern in ipairs(patterns) do
    local found = text:match(pattern)
    if found then
      return found
    end
  end
end

--- A command as the patterns above expect it: no pipe, `sudo`, path or options, and one blank after each word.
---@param command string
---@return string
local function bare_command(command)
  command = command:gsub("[|>].*", " ")
  command = command:gsub("^sudo%s+", ""):gsub("^CIB_%a+=%S+%s+", ""):gsub("^/%S*bin/", "")
  command = command:gsub("%s%-f%s+%S+", ""):gsub("%s%-%S+", "")
  return (command:gsub("%s+", " "))
end

--- Whether this is a prompt, the command that printed the listing, or both.
---@param text string
---@return boolean
local function is_command(text)
  if #text > LONGEST_PROMPT or not (text:find("[#$%%]") or text:find("crm") or text:find("pcs")) then
    return false
  end
  local after_prompt = lines.matches(text .. " ", PROMPTS)
  local command = bare_command(after_prompt or text .. " ")
  if after_prompt and lines.matches(command, AFTER_A_PROMPT) then
    return true
  end
  return lines.matches(command, LISTINGS) ~= nil
end

---@param margin string
---@return integer
local function width(margin)
  local columns = 0
  for blank in margin:gmatch("%s") do
    if blank == "\t" then
      columns = columns + TAB_WIDTH - columns % TAB_WIDTH
    else
      columns = columns + 1
    end
  end
  return columns
end

---@param text string
---@return string
local function repair(text)
  for _, change in ipairs(REPAIRS) do
    text = text:gsub(change[1], change[2])
  end
  -- If the text has no straight quotes, an editor has curled them all. Otherwise curled ones are part of a value.
  for _, quote in ipairs(QUOTES) do
    if not text:find(quote.straight, 1, true) then
      text = text:gsub(quote.curled, quote.straight)
    end
  end
  return text
end

--- The lines that belong to the listing. A margin may hold the `>` of a quoted mail.
---@param text string
---@return roost.text.Line[]
function lines.split(text)
  local found = {}
  local number = 0
  for margin, rest in (repair(text) .. "\n"):gmatch("([ \t>]*)([^\n]*)\n") do
    local content = rest:match("^.*%S")
    number = number + 1
    if content and not lines.matches(content, NOISE) and not is_command(content) then
      found[#found + 1] = { number = number, indent = width(margin), text = content }
    end
  end
  return found
end

return lines
