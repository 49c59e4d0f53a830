--- One statement of crmsh, as words to be taken from the left.
local element = require("roost.text.element")

---@alias roost.text.Clause fun(words: roost.text.Words, owner: roost.Element, keyword: string)

---@class roost.text.Words
---@field texts string[]  with their quotes undone
---@field lines integer[]
---@field position integer  of the next word
---@field keywords table<string, roost.text.Clause>  the words that start a clause of this statement
local Words = {}
Words.__index = Words

--- Reads up to the quote that matches the one at `start`.
---@param source string
---@param start integer
---@return string? text
---@return integer after
local function quoted(source, start)
  local quote = source:sub(start, start)
  local stop = quote == '"' and '["\\]' or "'"
  local close = source:find(stop, start + 1)
  while close and source:sub(close, close) == "\\" do
    close = source:find(stop, close + 2)
  end
  if not close then
    return nil, start
  end
  local text = source:sub(start + 1, close - 1)
  if quote == '"' then
    text = text:gsub('\\(["\\])', "%1")
  end
  return text, close + 1
end

--- Reads a word, which may be made of quoted and unquoted pieces.
---@param source string
---@param at integer
---@param line integer
---@return string word
---@return integer after
local function read_word(source, at, line)
  local pieces = {}
  while source:find("^%S", at) do
    local piece, after = source:match("^([^%s\"']+)()", at)
    if not piece then
      piece, after = quoted(source, at)
    end
    pieces[#pieces + 1] = piece or element.refuse(line, "a quotation is not closed")
    at = after
  end
  return table.concat(pieces), at
end

--- Splits a statement as a POSIX shell would, except that a backslash outside quotes is kept, as patterns need.
---@param source string
---@param line integer  of its start
---@return roost.text.Words
function Words.split(source, line)
  local words = setmetatable({ texts = {}, lines = {}, position = 1, keywords = {} }, Words)
  local at = 1
  while at <= #source do
    local word, after = read_word(source, at, line)
    table.insert(words.texts, word)
    table.insert(words.lines, line)
    local next_word = source:match("^%s*()", after)
    local _, line_breaks = source:sub(at, next_word - 1):gsub("\n", "")
    line = line + line_breaks
    at = next_word
  end
  return words
end

---@param ahead? integer
---@return string?
function Words:peek(ahead)
  return self.texts[self.position + (ahead or 0)]
end

--- The NAME of the next word, if that is NAME=VALUE.
---@param ahead? integer
---@return string?
function Words:peek_name(ahead)
  local word = self:peek(ahead)
  return word and word:match("^([^=]+)=")
end

---@return boolean
function Words:at_keyword()
  return self.keywords[self:peek()] ~= nil
end

--- The line of the next word, or of the last if none is left.
---@return integer
function Words:line()
  return self.lines[math.min(self.position, #self.lines)]
end

--- Whether the next word is the first of several on its line, as a keyword would be.
---@return boolean
function Words:starts_line()
  local line = self:line()
  return self.lines[self.position - 1] ~= line and self.lines[self.position + 1] == line
end

--- Takes the next word if it matches, and returns the captures.
---@param pattern string
---@return string? ...
function Words:accept(pattern)
  local word = self:peek()
  if word and word:find(pattern) then
    self.position = self.position + 1
    return word:match(pattern)
  end
end

--- Takes the next word, which has to match.
---@param what string
---@param pattern? string  by default, any word
---@return string ...
function Words:expect(what, pattern)
  local first, second = self:accept(pattern or "^.*$")
  if not first then
    return element.refuse(self:line(), "expected %s", what)
  end
  return first, second
end

--- Takes the next word if it can be an id and is no keyword.
---@return string?
function Words:accept_id()
  if self:at_keyword() then
    return nil
  end
  return self:accept("^[%w_\x80-\xFF][%w_.:\x80-\xFF-]*$")
end

---@param what string
---@return string
function Words:id(what)
  return self:accept_id() or element.refuse(self:line(), "expected %s", what)
end

--- Takes the NAME=VALUE words that come next, for as long as they are options of this element.
---@param target roost.Element
function Words:options(target)
  while element.has_option(target.tag, self:peek_name()) do
    local line = self:line()
    local name, value = self:expect("an option", "^([^=]+)=(.*)$")
    element.set(target, name, value, line)
  end
end

--- Reads the rest of the statement as clauses, each of which starts with one of `keywords`.
---@param owner roost.Element
function Words:clauses(owner)
  while self:peek() do
    local line = self:line()
    local keyword = self:expect("a keyword")
    local clause = self.keywords[keyword]
    if not clause then
      element.refuse_word(line, "a part of this " .. owner.tag, keyword, self.keywords)
    end
    clause(self, owner, keyword)
  end
end

--- Adds an element for the word that was taken last.
---@param parent roost.Element
---@param tag string
---@param attributes? table
---@return roost.Element
function Words:add(parent, tag, attributes)
  return element.add(parent, tag, self.lines[self.position - 1], attributes)
end

return Words
