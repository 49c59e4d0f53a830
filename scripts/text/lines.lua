--- The lines of a listing, without what the terminal and the clipboard added to them.
local lines = {}

---@class roost.text.Line
---@field number integer
---@field indent integer  in columns
---@field text string  never empty, and without blanks at either end

local TAB_WIDTH = 8
local LONGEST_PROMPT = 300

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
local CURLED_QUOTES = { { '"', "\xE2\x80[\x9C\x9D]" }, { "'", "\xE2\x80[\x98\x99]" } }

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

--- Without a prompt before them, these could be the names of nodes or resources.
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

--- Whether this is a prompt, the command that printed the listing, or both.
---@param text string
---@return boolean
local function is_command(text)
  if #text > LONGEST_PROMPT or not (text:find("[#$%%]") or text:find("crm") or text:find("pcs")) then
    return false
  end
  local prompted = lines.matches(text .. " ", PROMPTS)
  local command = (prompted or text .. " "):gsub("[|>].*", " ")
  command = command:gsub("^sudo%s+", ""):gsub("^CIB_%a+=%S+%s+", ""):gsub("^/%S*bin/", "")
  command = command:gsub("%s%-f%s+%S+", ""):gsub("%s%-%S+", ""):gsub("%s+", " ")
  return (lines.matches(command, LISTINGS) or prompted and lines.matches(command, AFTER_A_PROMPT)) ~= nil
end

---@param margin string
---@return integer
local function width(margin)
  local columns = 0
  for blank in margin:gmatch("%s") do
    columns = columns + (blank == "\t" and TAB_WIDTH - columns % TAB_WIDTH or 1)
  end
  return columns
end

---@param text string
---@return string
local function repair(text)
  for _, change in ipairs(REPAIRS) do
    text = text:gsub(change[1], change[2])
  end
  -- Beside straight quotes, curled ones are part of a value. Without them, an editor has curled them all.
  for _, quote in ipairs(CURLED_QUOTES) do
    text = text:find(quote[1], 1, true) and text or text:gsub(quote[2], quote[1])
  end
  return text
end

--- The lines that say something. A margin may hold the `>` of a quoted mail.
---@param text string
---@return roost.text.Line[]
function lines.split(text)
  local found, number = {}, 0
  for margin, rest in (repair(text) .. "\n"):gmatch("([ \t>]*)([^\n]*)\n") do
    local said = rest:match("^.*%S")
    number = number + 1
    if said and not lines.matches(said, NOISE) and not is_command(said) then
      found[#found + 1] = { number = number, indent = width(margin), text = said }
    end
  end
  return found
end

return lines
