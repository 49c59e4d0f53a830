--- Takes off what a program has put before each line: the time in a terminal's log, or the host in the output of pdsh.

local TIMES = {
  "\n%[[%w /.-]*:%d%d:%d%d[%w .:+-]*%] ?",
  "\n%d%d%d%d%-%d%d%-%d%d[T ]%d%d:%d%d:%d%d[%d.:+Z-]* ?",
  "\n%u%l%l [ %d]%d %d%d:%d%d:%d%d[%d.]* ?",
}
local HOST = "\n([%w_.-]+):%f[ \n] ?"
local FEWEST_LINES = 3 -- from which a prefix can be told
local SEVERAL_HOSTS = "these lines start with the names of several hosts: give the output of one"

--- Whether so many lines are most of a text. The others may be prompts, or prose.
---@param count integer
---@param text string
---@return boolean
local function is_most(count, text)
  return count >= FEWEST_LINES and 2 * count > select(2, text:gsub("\n[^\n]", "%0"))
end

---@param text string  with a line break before its first line
---@return string
---@return roost.Flaw?
local function without_host(text)
  local counts, hosts, total = {}, {}, 0
  for host in text:gmatch(HOST) do
    if not host:find("^%u%l+$") then -- a heading of pcs, or a header of a mail
      total = total + 1
      counts[host] = (counts[host] or 0) + 1
      if counts[host] == FEWEST_LINES then
        table.insert(hosts, host)
      end
    end
  end
  if not hosts[1] or not is_most(total, text) then
    return text
  elseif hosts[2] then
    local _, line = text:sub(1, (text:find("\n" .. hosts[2] .. ":", 1, true))):gsub("\n", "")
    return text, { line = line, message = SEVERAL_HOSTS }
  end
  return (text:gsub(HOST, { [hosts[1]] = "\n" }))
end

---@param text string
---@return string
---@return roost.Flaw?
return function(text)
  text = "\n" .. text
  for _, time in ipairs(TIMES) do
    local bare, count = text:gsub(time, "\n")
    if is_most(count, text) then
      text = bare
    end
  end
  local bare, flaw = without_host(text)
  return bare:sub(2), flaw
end
