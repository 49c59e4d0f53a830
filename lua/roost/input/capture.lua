--- Takes XML, Lua or JSON out of a capture from a terminal, a mail or a ticket. Each line keeps its number.
local fault = require("roost.fault")
local list = require("roost.list")
local terminal = require("roost.input.terminal")

local capture = {}

local NO_BREAK_SPACE = "\u{A0}"

--- Those of Markdown, Jira, forums and HTML.
local FENCES = {
  "^```+ ?[%w_+-]*$",
  "^~~~ ?[%w_+-]*$",
  "^{code[^}]*}$",
  "^{noformat[^}]*}$",
  "^%[/?[Cc][Oo][Dd][Ee][^%]]*%]$",
  "^</?pre>$",
  "^<pre><code[^>]*>$",
  "^</code></pre>$",
}

--- Whether a line opens or closes a block of code.
---@param line string  without blanks at either end
---@return boolean
function capture.is_fence(line)
  return line:find("^[`~{[<]") ~= nil and list.any(FENCES, function(fence)
    return line:find(fence)
  end)
end

--- Jira's marks may share a line with the text.
---@param text string
---@return string
function capture.without_inline_fences(text)
  for _, name in ipairs({ "{code", "{noformat" }) do
    if text:find(name, 1, true) then
      text = text:gsub("%f[^\n\0]" .. name .. "[^}\n]*}( *[^%s])", "%1"):gsub("([^%s>] ?)" .. name .. "}%f[\n\0]", "%1")
    end
  end
  return text
end

---@param text string
---@param position integer
---@return integer
local function line_at(text, position)
  return select(2, text:sub(1, position):gsub("\n", "")) + 1
end

--- Finds the signs that a text is still in the encoding of a mail or a web page.
---@param text string
---@return roost.Flaw?
function capture.encoding_flaw(text)
  local equals = text:find("=3D", 1, true)
  if equals and not text:find("=[^%x\n]") and not text:find("=%x[^%dA-F]") then
    local message = "this is the source of a mail, in quoted-printable: copy the text as a mail program shows it"
    return { line = line_at(text, equals), message = message }
  end
  local entity = text:find("&lt;cib ", 1, true) or text:find("=&quot;", 1, true)
  if entity and not text:find('="', 1, true) then
    local message = "this is the source of a web page: copy the text as a browser shows it"
    return { line = line_at(text, entity), message = message }
  end
end

---@param line string  without its indentation
---@return boolean
local function starts_code(line)
  local start = line:find("^<[%a?!][^@]*$") or line:find("^<cib%s") or line:find("^{") or line:find("^return%s*{")
  return (start or line:find("^local%s") or line:find("^%-%-%[=*%[")) ~= nil and not capture.is_fence(line)
end

--- The number of marks by which the first line of code is quoted.
---@param lines string[]
---@return integer
local function depth_of_quote(lines)
  for _, line in ipairs(lines) do
    local margin, rest = line:match("^([%s>]*)(.*)$")
    if starts_code(rest) then
      return select(2, margin:gsub(">", ""))
    end
  end
  return 0
end

--- Keeps only what a mail quotes. A line without marks in the middle of that may have been wrapped, so it stays.
---@param lines string[]
local function unquote(lines)
  local depth = math.min(depth_of_quote(lines), 16)
  if depth == 0 then
    return
  end
  local marks, first, last = "^" .. ("%s*>"):rep(depth) .. " ?", nil, nil
  for i, line in ipairs(lines) do
    if line:find(marks) then
      lines[i] = line:gsub(marks, "")
      first = first or i
      last = i
    end
  end
  for i = 1, #lines do
    if first and (i < first or i > last) then
      lines[i] = ""
    end
  end
end

---@param line string
---@return string
local function trim(line)
  return line:match("^.*%S", line:find("%S") or #line + 1) or ""
end

--- Keeps only what stands between fences. One after the start of the code is a part of a comment or a string.
---@param lines string[]
local function unfence(lines)
  local first = list.first(lines, function(line)
    return capture.is_fence(trim(line)) or starts_code(trim(line))
  end)
  if not first or starts_code(trim(first)) then
    return
  end
  local fences = list.filter(lines, function(line)
    return capture.is_fence(trim(line))
  end)
  local is_inside = false
  for i, line in ipairs(lines) do
    if capture.is_fence(trim(line)) then
      is_inside = not is_inside
      lines[i] = ""
    elseif fences[2] and not is_inside then
      lines[i] = ""
    end
  end
end

--- Blanks the prompts and the chatter from one end of the text on.
---@param lines string[]
---@param from integer
---@param step 1|-1
local function drop_session(lines, from, step)
  while lines[from] do
    local line = trim(lines[from])
    if line ~= "" and not terminal.command(line) and not terminal.is_chatter(line) then
      return
    end
    lines[from] = ""
    from = from + step
  end
end

--- Inside quotes, a non-breaking space is a part of the value.
---@param line string
---@return string
local function with_plain_spaces(line)
  local pieces, at = {}, 1
  while at <= #line do
    local bare, quote, start = line:match("^([^\"']*)(.?)()", at)
    local close = line:find(quote, start, true) or #line
    table.insert(pieces, (bare:gsub(NO_BREAK_SPACE, " ")))
    table.insert(pieces, quote .. line:sub(start, close))
    at = close + 1
  end
  return table.concat(pieces)
end

---@param text string
---@return string
local function without_hard_spaces(text)
  if not text:find(NO_BREAK_SPACE, 1, true) then
    return text
  elseif not text:find(" ", 1, true) then -- an editor has replaced them all
    return (text:gsub(NO_BREAK_SPACE, " "))
  end
  local in_long_string = false
  return (
    text:gsub("[^\n]+", function(line)
      in_long_string = in_long_string or line:find("%[=*%[") ~= nil
      if not in_long_string then
        return with_plain_spaces(line)
      end
      in_long_string = not line:find("%]=*%]")
    end)
  )
end

--- The code in a capture, with empty lines in place of all else.
---@param text string
---@return string
---@return roost.Flaw?
function capture.code(text)
  local plain, flaw = terminal.plain(text)
  plain = capture.without_inline_fences(without_hard_spaces(plain))
  local lines = {}
  for line in (plain .. "\n"):gmatch("([^\n]*)\n") do
    table.insert(lines, line)
  end
  unquote(lines)
  unfence(lines)
  drop_session(lines, 1, 1)
  drop_session(lines, #lines, -1)
  return table.concat(lines, "\n"), flaw or capture.encoding_flaw(plain)
end

--- The same, but a capture that may not be whole is refused.
---@param text string
---@param name string
---@return string
function capture.whole_code(text, name)
  local code, flaw = capture.code(text)
  if flaw then
    fault.raise("input", flaw.message, name, flaw.line)
  end
  return code
end

--- What precedes and what follows the CIB in a capture.
---@param text string
---@return string before
---@return roost.Excerpt? after
function capture.around_cib(text)
  local plain = terminal.plain(text)
  local start = plain:find("<cib[%s>]") or plain:find("<configuration[%s>]") or 1
  local stop = plain:match("^.*</cib>()") or plain:match("^.*</configuration>()")
  return plain:sub(1, start - 1), stop and { text = plain:sub(stop), line = line_at(plain, stop - 1) }
end

--- A text that is known to be Lua or JSON: as it is, unless it shows signs of a capture.
---@param text string
---@param name string
---@return string
function capture.code_if_any(text, name)
  local first_line = trim(text:match("%S[^\r\n]*") or "")
  local is_framed = capture.is_fence(first_line) or first_line:find("^>") or terminal.command(first_line)
  if is_framed or text:find("\27", 1, true) or text:find(NO_BREAK_SPACE, 1, true) then
    return capture.whole_code(text, name)
  end
  return text
end

return capture
