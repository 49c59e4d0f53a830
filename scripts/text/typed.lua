--- What a command that stands in a text does.
local lines = require("roost.text.lines")
local list = require("roost.list")
local terminal = require("roost.input.terminal")

local typed = {}

---@class roost.text.Typed
---@field effect "lists"|"shows"|"nothing"|"unknown"  it prints the configuration, or something else, or nothing
---@field shell? "crm"|"pcs"  whose command it is
---@field has_prompt boolean  one that cannot be the start of a comment
---@field shows_file boolean  which may be a saved listing, or anything else
---@field words string  without its prompt, options and pipe

local LONGEST = 300

local LISTINGS = {
  "^crm conf%a* sh",
  "^pcs config $",
  "^pcs config show $",
  "^pcs constraints? %a* ?$",
  "^pcs property %a* ?$",
  "^pcs node attribute $",
  "^pcs node utilization $",
  "^pcs resource config $",
  "^pcs stonith config $",
}
local REPORTS = { "^crm st[atus]* ", "^pcs status ", "^crm_mon ", "^pcs quorum status ", "^corosync%-quorumtool $" }

local FILE_VIEWERS = { "^cat ", "^less ", "^more " }

--- These count only after a prompt, since they could be names of nodes or resources.
local AFTER_A_PROMPT = {
  lists = list.join(FILE_VIEWERS, { "^configure show ", "^show " }),
  shows = {
    "^status ",
    "^ls ",
    "^date $",
    "^hostname $",
    "^uname $",
    "^uptime $",
    "^whoami $",
    "^pwd $",
    "^df ",
    "^free $",
    "^ps ",
    "^ip a%a* $",
    "^ip a%a* show ",
    "^systemctl status ",
    "^journalctl ",
    "^cat %S*corosync%.conf $", -- whose "node {" resembles a statement
    "^cat /proc/%S+ $",
    "^cat /etc/%S+%-release $",
  },
  nothing = {
    "^%s*$",
    "^verify $",
    "^commit $",
    "^up $",
    "^crm %a* ?$",
    "^configure $",
    "^exit $",
    "^quit $",
    "^bye $",
    "^logout $",
    "^cd ",
    "^clear $",
  },
}

--- A command as the patterns above expect it: no pipe, `ssh`, `sudo`, path or options, and one blank after each word.
---@param command string
---@return string
local function bare(command)
  command = command:match("^ssh%s.-[%s'\"]([cp][rc][ms]%s[^'\"]*)") or command
  command = (command .. " "):gsub("[|>].*", " "):gsub("%s%-f%s+%S+", ""):gsub("%s%-%S+", "")
  command = command:gsub("^sudo%s+", ""):gsub("^[%u_]+%a*=%S+%s+", ""):gsub("^/%S*bin/", "")
  return (command:gsub("%s+", " "))
end

---@param command string  bare
---@param after_prompt boolean
---@return string
local function effect_of(command, after_prompt)
  if lines.matches(command, LISTINGS) then
    return "lists"
  elseif lines.matches(command, REPORTS) then
    return "shows"
  end
  if after_prompt then
    for _, effect in ipairs({ "shows", "lists", "nothing" }) do
      if lines.matches(command, AFTER_A_PROMPT[effect]) then
        return effect
      end
    end
  end
  return "unknown"
end

local CLUSTER_TOOLS = { "^crm ", "^crm_", "^pcs ", "^cibadmin ", "^systemctl stop ", "^systemctl restart " }

--- The first of the cluster's own commands with an effect, of those that follow the first command of a line.
---@param line string  without its prompt
---@param effect string
---@return string? command  bare
local function later_command(line, effect)
  for later in line:gmatch("[|;&]%s*([^|;&'\"]+)") do
    local command = bare(later)
    if lines.matches(command, CLUSTER_TOOLS) and effect_of(command, false) == effect then
      return command
    end
  end
end

--- A line may have several commands, as in `cat FILE | crm configure load update -` or `df -h; pcs config`. One that
--- may change the cluster counts most, and then one that lists it.
---@param line string  without its prompt
---@param after_prompt boolean
---@return string command  bare
---@return string effect
local function main_command(line, after_prompt)
  local command = bare(line)
  local effect = effect_of(command, after_prompt)
  if later_command(line, "unknown") then
    return command, "unknown"
  end
  local listing = (effect == "shows" or effect == "nothing") and later_command(line, "lists")
  if listing then
    return listing, "lists"
  end
  return command, effect
end

local FILTERS = { head = true, tail = true, grep = true, egrep = true, fgrep = true, sed = true, awk = true }

--- The program that has kept only a part of a command's output.
---@param text string
---@return string?
function typed.filter(text)
  for program in text:gmatch("|%s*(%l+)") do
    if FILTERS[program] then
      return program
    end
  end
end

--- Whether `crm configure show` is given ids, types or tags, so that it prints only those.
---@param text string
---@return boolean
local function selects(text)
  local command = bare((terminal.command(text) or text):gsub("%d?[;&>#].*", ""))
  local operands = lines.matches(command, { "^crm conf%a* sh%a* (.*)", "^configure show (.*)", "^show (.*)" })
  for operand in (operands or ""):gmatch("%S+") do
    if operand ~= "xml" and not operand:find("^['\"]?obscure:") then
      return true
    end
  end
  return false
end

--- How a command may have lost a part of the configuration that it prints, as a phrase.
---@param text string
---@return string?
function typed.loss(text)
  text = text:sub(1, LONGEST)
  local filter = typed.filter(text)
  if filter then
    return "has gone through " .. filter
  elseif selects(text) then
    return "has only what its command selects"
  end
end

--- Nothing, unless the line is a prompt, a command, or both.
---@param text string
---@return roost.text.Typed?
function typed.read(text)
  text = text:sub(1, LONGEST)
  local after_prompt, has_prompt = terminal.command(text)
  if not (after_prompt or text:find("crm", 1, true) or text:find("pcs", 1, true)) then
    return nil
  end
  local command, effect = main_command(after_prompt or text, after_prompt ~= nil)
  local shell = command:match("^(pcs) %l") or command:match("^(crm) [%l<]") or text:match("^(crm)%(")
  if effect == "unknown" and not (has_prompt or shell) then
    return nil
  end
  local shows_file = lines.matches(command, FILE_VIEWERS) ~= nil
  return { effect = effect, shell = shell, has_prompt = has_prompt or false, shows_file = shows_file, words = command }
end

return typed
