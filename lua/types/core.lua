---@meta roost.core

--- An integer from -INFINITY to INFINITY. A larger one, given to the core, is cut to that range.
---@alias roost.Score integer

--- Whatever object explains a change to a row. The journal keeps it; with the journal off it is not looked at.
---@alias roost.Cause any

---@class (partial) roost.core
---@field INFINITY roost.Score  1,000,000
---@field version string  Roost's own
local core = {}

--- Both ends absorb, and -INFINITY beats INFINITY. So the order of additions can matter.
---@param a roost.Score
---@param b roost.Score
---@return roost.Score
function core.add(a, b) end

--- Multiplies in single precision and rounds. A score that is not 0 never vanishes: it becomes the factor's sign.
---@param score roost.Score
---@param factor number  from -1 to 1
---@return roost.Score
function core.scale(score, factor) end

--- `of * score / INFINITY`, in single precision.
---@param score roost.Score
---@param of? number  default 1
---@return number
function core.factor(score, of) end

--- Reads `INFINITY`, with or without a sign, or the integer that the text starts with.
---@param text string
---@return roost.Score?
function core.parse_score(text) end

---@param score roost.Score
---@return string
function core.format_score(score) end

--- Reads true, on, yes, y or 1, and false, off, no, n or 0, in any case.
---@param text string
---@return boolean?
function core.parse_boolean(text) end

--- A fixed list of nodes. A node is a string, or a table with a `name`; the methods take a node or its name.
--- `hashes`, one for each node, is for imitating Pacemaker: rows then keep their slot order, which is the order in
--- which a GLib hash table would hold their nodes.
---@param nodes any[]  at most 16,384
---@param options? { journal?: boolean, hashes?: integer[] }
---@return roost.Space
function core.space(nodes, options) end

---@param text string
---@return string  in lower-case hex
function core.md5(text) end

--- The text with a space for each control character (C0, C1, and those that end a line or set the direction of
--- writing), and U+FFFD for each byte that is not UTF-8.
---@param text string
---@return string
function core.printable(text) end

--- As `printable`, for a format that can spell such characters.
---@param text string
---@param escape fun(code_point: integer): string
---@return string
function core.escape_controls(text, escape) end

--- Reads a complete ISO 8601 date and time. Without an offset it is local time.
---@param text string
---@return integer? seconds  since 1970
---@return integer offset  from UTC, in seconds
function core.parse_time(text) end

--- Reads an object or an array, at most 100 levels deep and with no key twice. A `null` in an array is `false`.
---@param text string
---@param null? any  stands for `null` in an object
---@return table?
---@return string? message
---@return integer? line
function core.parse_json(text, null) end

--- Compiles a POSIX extended regular expression, or gives nothing if it is invalid.
---@param pattern string
---@return roost.Regex?
function core.regex(pattern) end

---@class roost.Regex
local Regex = {}

--- The matched text at index 0, and the groups from 1 to 9. One that matched nothing is empty.
---@param text string
---@return string[]?
function Regex:match(text) end

return core
