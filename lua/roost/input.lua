--- Reads a file or a string, whatever its compression and encoding, and hands it to the reader of its format.
local core = require("roost.core")
local fault = require("roost.fault")
local recognize = require("roost.input.recognize")

local input = {}

---@class roost.InputOptions
---@field trust? boolean  run a Lua description outside the sandbox
---@field assume_online? boolean  `false`: assume nothing of a file that its own tools read, even if it has no status
---@field keep_text? boolean

input.OPTIONS = { assume_online = "boolean", keep_text = "boolean", trust = "boolean" }

---@class roost.Input
---@field description? roost.Description
---@field root? roost.Element  the tree, if the input is no description
---@field name string
---@field format roost.InputFormat
---@field notes string[]  what was assumed
---@field choice_notes? string[]  those of the notes that say which file of an archive was taken
---@field warnings? string[]  what else in an archive speaks against that file
---@field corosync? roost.Corosync
---@field is_literal? boolean
---@field text? string  with `keep_text`: the input, decompressed, without a byte order mark or what precedes its XML

---@class roost.Excerpt
---@field text string
---@field line integer  on which it starts

--- The readers of the formats that the library does not know. Each gives a tree, and notes of what it has assumed.
--- `literal` asks that nothing be assumed of a file which its own tools can read.
---@class roost.Readers
---@field xml fun(source: any, name: string, line: integer, literal: boolean): roost.Element, string[], roost.Excerpt?
---@field session fun(before: string, after: roost.Excerpt?): string[]  notes on the commands that stand around XML
---@field shell fun(format: string, text: string, name: string): roost.Element, string[], roost.Corosync?
---@field shell_of fun(head: string, or_script: boolean): roost.InputFormat?  which shell has printed some text, if any
---@field archive fun(packed: roost.Packed): roost.Input
---@field history fun(packed: roost.Packed, visit: roost.InputVisitor, visit_file: fun(path: string, name: string))

local MIB = 1024 * 1024
local MAX_PLAIN_FILE_SIZE = 1024 * MIB
local MAX_SIZE = 256 * MIB -- lower, so that a bomb is refused quickly
local MAX_UTF16_SIZE = 64 * MIB
local MAX_CAPTURE_SIZE = 32 * MIB
local MAX_TEXT_SIZE = 16 * MIB
local HEAD_SIZE = 512
local UTF8_MARK = "\xef\xbb\xbf"
local UTF16_MARKS = { ["\xff\xfe"] = true, ["\xfe\xff"] = true }

--- As `assert`, for the core's `fail, message, line`.
---@generic T
---@param name string
---@param value T?
---@param message? string
---@param line? integer
---@return T
local function check(name, value, message, line)
  return value or fault.raise("input", tostring(message), name, line)
end

---@param stream roost.Stream
---@param name string
---@param limit integer
---@param what string  that the limit is for
---@return string
local function read_whole(stream, name, limit, what)
  local bytes = check(name, stream:read(limit + 1))
  if #bytes > limit then
    fault.raise("input", ("larger than the limit of %d MiB for %s"):format(limit // MIB, what), name)
  end
  return bytes
end

--- The rest of a stream as UTF-8 without a byte order mark, unless its XML declaration says otherwise.
---@param stream roost.Stream
---@param name string
---@return roost.Stream
local function decoded(stream, name)
  local head = check(name, stream:peek(#UTF8_MARK))
  if UTF16_MARKS[head:sub(1, 2)] then
    local text = check(name, core.from_utf16(read_whole(stream, name, MAX_UTF16_SIZE, "UTF-16")), "not valid UTF-16")
    return core.string_stream((text:gsub("(<%?xml%s+version%s*=%s*.1%.%d.)%s+encoding%s*=%s*.[%w_.-]*.", "%1", 1)))
  end
  if head == UTF8_MARK then
    stream:read(#UTF8_MARK)
  end
  return stream
end

--- Gives an input its tree and its notes.
---@param result roost.Input
---@param source string|roost.Stream  from the start of the XML
---@param readers roost.Readers
---@param before string  the text that precedes it
---@param captured? string  the capture that it was taken out of
local function read_xml(result, source, readers, before, captured)
  local _, skipped_lines = before:gsub("\n", "")
  local literal = result.is_literal == true and before == "" and not captured
  local root, notes, after = readers.xml(source, result.name, skipped_lines + 1, literal)
  if captured then
    before, after = require("roost.input.capture").around_cib(captured)
  end
  if before ~= "" or after then
    require("roost.list").append(notes, readers.session(before, after))
  end
  result.root = root
  result.notes = notes
end

---@param source roost.Stream
---@param name string
---@param options roost.InputOptions
---@param readers roost.Readers
---@param is_member? boolean  it comes from an archive, where nothing may be run
---@return roost.Input
local function read_stream(source, name, options, readers, is_member)
  local stream = decoded(source, name)
  local format, start = recognize(check(name, stream:peek()), name, readers.shell_of)
  local captured
  if format == "capture" then
    captured = read_whole(stream, name, MAX_CAPTURE_SIZE, "a capture from a terminal or a mail")
    stream = core.string_stream(require("roost.input.capture").whole_code(captured, name))
    format, start = recognize(check(name, stream:peek()), name, readers.shell_of, true)
  end
  if is_member and (format == "lua" or format == "json") then
    fault.raise("input", "this is neither a CIB nor the text of crm or pcs", name)
  end
  local result, text = { name = name, format = format, notes = {} }, nil
  result.is_literal = options.assume_online == false
  if format == "xml" then
    local before = check(name, stream:read(start - 1))
    if options.keep_text then
      text = check(name, stream:read())
    end
    read_xml(result, text or stream, readers, before, captured)
  else
    text = read_whole(stream, name, MAX_TEXT_SIZE, "input that is not XML")
    if format == "lua" then
      local given = require("roost.sandbox").run(text, name, { trust = options.trust, has_secrets = true })
      result.description = require("roost.description").new(given, name)
    elseif format == "json" then
      result.description = require("roost.description").adopt(require("roost.description.json").parse(text, name), name)
    else
      result.root, result.notes, result.corosync = readers.shell(format, text, name)
    end
  end
  if options.keep_text then
    result.text = text
  end
  return result
end

--- What a stream holds, if that is several files.
---@param stream roost.Stream
---@param name string
---@param path string?  if it is on disk
---@param options roost.InputOptions
---@param readers roost.Readers
---@return roost.Packed?
local function packed_in(stream, name, path, options, readers)
  local head = stream:peek(HEAD_SIZE)
  local is_xml = head and head:find("^<")
  local packing = not is_xml and require("roost.input.packed").packing(head, path, name)
  if not packing then
    return nil
  end
  local function parse(text, member_name)
    local member <close> = core.string_stream(text, MAX_SIZE)
    return read_stream(member, member_name, options, readers, true)
  end
  return { packing = packing, name = name, stream = stream, parse = parse }
end

---@param stream roost.Stream
---@param name string
---@param path string?  if it is on disk
---@param options roost.InputOptions
---@param readers roost.Readers
---@param part? string  of an archive
---@return roost.Input
local function read_one(stream, name, path, options, readers, part)
  local packed = packed_in(stream, name, path, options, readers)
  if packed then
    packed.part = part
    return readers.archive(packed)
  end
  return read_stream(stream, name, options, readers)
end

---@param path string  "-" is standard input
---@param shown? string  what messages call the file, if not its path
---@return roost.Stream
---@return string name
---@return string? path  if it is on disk
---@return string? part  if the path leads into a tar file, which is then what is opened
local function open(path, shown)
  local name, file = shown or path, path ---@type string, string?
  if path == "-" then
    name, file = "(standard input)", nil
  end
  local stream, message = core.open_stream(file, MAX_PLAIN_FILE_SIZE, MAX_SIZE)
  if not stream then
    local archive, part = require("roost.input.packed").split(path)
    if archive then
      return open(archive), archive, archive, part
    end
  end
  return check(name, stream, message), name, file
end

---@param path string
---@param options roost.InputOptions?
---@param readers roost.Readers
---@return roost.Input
function input.read(path, options, readers)
  local stream <close>, name, file, part = open(path)
  return read_one(stream, name, file, options or {}, readers, part)
end

--- Gives what a function gives, or else hands its fault to a visitor.
---@param visit roost.InputVisitor
---@param name string
---@param read function
---@return any ...
local function attempt(visit, name, read, ...)
  local results = table.pack(pcall(read, ...))
  if results[1] then
    return table.unpack(results, 2, results.n)
  elseif not fault.is(results[2]) then
    error(results[2], 0)
  end
  visit(name, nil, results[2])
end

--- Visits each scheduler input of a folder or an archive. Any other file stands for itself.
---@param path string
---@param options roost.InputOptions
---@param readers roost.Readers
---@param visit roost.InputVisitor
---@param shown? string  what messages call the file, if not its path
function input.each(path, options, readers, visit, shown)
  local stream <close>, name, file, part = attempt(visit, shown or path, open, path, shown)
  if not stream then
    return
  end
  local found = attempt(visit, name, function()
    return packed_in(stream, name, file, options, readers) or read_stream(stream, name, options, readers)
  end)
  if found and found.packing then
    found.part = part
    readers.history(found, visit, function(inner, inner_name)
      input.each(inner, options, readers, visit, inner_name)
    end)
  elseif found then
    visit(name, found)
  end
end

--- The text of a file that goes with a cluster.
---@param path string
---@return string text
---@return string name
function input.text(path)
  local stream <close>, name, _, part = open(path)
  if part then
    fault.raise("input", "this is inside an archive: unpack it first", path)
  end
  return read_whole(decoded(stream, name), name, MAX_TEXT_SIZE, "input that is not XML"), name
end

---@param text string  whatever a file may hold
---@param name string  for messages
---@param options roost.InputOptions?
---@param readers roost.Readers
---@return roost.Input
function input.parse(text, name, options, readers)
  local stream <close> = core.string_stream(text, MAX_SIZE)
  return read_one(stream, name, nil, options or {}, readers)
end

return input
