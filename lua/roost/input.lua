--- Turns a file, a string or the running cluster into a CIB tree, whatever form it comes in.
local cib = require("roost.cib.input")
local core = require("roost.core")
local fault = require("roost.fault")
local recognize = require("roost.input.recognize")

local input = {}

---@class roost.InputOptions
---@field trust? boolean  run a Lua description outside the sandbox
---@field assume_online? boolean  `false`: a CIB that Pacemaker reads stays without status if it has none
---@field keep_text? boolean

---@class roost.Input
---@field root roost.Element  a `cib` with a `configuration`
---@field name string
---@field format roost.InputFormat
---@field notes string[]  what was assumed
---@field text? string  with `keep_text`: the input, decompressed, without a byte order mark or what precedes its XML

local MIB = 1024 * 1024
local MAX_PLAIN_FILE_SIZE = 1024 * MIB
local MAX_SIZE = 256 * MIB -- lower, so that a bomb is refused quickly
local MAX_UTF16_SIZE = 64 * MIB
local MAX_TEXT_SIZE = 16 * MIB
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
  local head = check(name, stream:peek())
  if UTF16_MARKS[head:sub(1, 2)] then
    local text = check(name, core.from_utf16(read_whole(stream, name, MAX_UTF16_SIZE, "UTF-16")), "not valid UTF-16")
    return core.string_stream((text:gsub("(<%?xml%s+version%s*=%s*.1%.%d.)%s+encoding%s*=%s*.[%w_.-]*.", "%1", 1)))
  end
  if head:sub(1, #UTF8_MARK) == UTF8_MARK then
    stream:read(#UTF8_MARK)
  end
  return stream
end

---@param stream roost.Stream
---@param name string
---@param start integer  where the XML starts
---@param options roost.InputOptions
---@return roost.Input
local function read_xml(stream, name, start, options)
  local _, skipped_lines = check(name, stream:read(start - 1)):gsub("\n", "")
  local text = options.keep_text and check(name, stream:read()) or nil
  local root = check(name, core.parse_xml(text or stream, "lrm_resources", skipped_lines + 1))
  return { root = root, name = name, format = "xml", notes = {}, text = text }
end

---@param stream roost.Stream
---@param name string
---@param format roost.InputFormat
---@param options roost.InputOptions
---@return roost.Input
local function read_text(stream, name, format, options)
  local text = read_whole(stream, name, MAX_TEXT_SIZE, "input that is not XML")
  local root, notes
  if format == "lua" then
    root = require("roost.cib.build").load(text, name, options)
  else
    root, notes = require("roost.text." .. format).parse(text, name)
  end
  return { root = root, name = name, format = format, notes = notes or {}, text = options.keep_text and text or nil }
end

---@param source roost.Stream
---@param name string
---@param options roost.InputOptions
---@return roost.Input
local function read_stream(source, name, options)
  local stream = decoded(source, name)
  local format, start = recognize(check(name, stream:peek()), name)
  local result = format == "xml" and read_xml(stream, name, start, options) or read_text(stream, name, format, options)

  local pacemaker_reads_it = format == "xml" and start == 1 and cib.is_whole(result.root)
  local left_alone = format == "lua" or (options.assume_online == false and pacemaker_reads_it)
  result.root = cib.complete(result.root, name)
  if not left_alone and not cib.has_status(result.root) then
    result.root = cib.with_nodes_online(result.root)
    table.insert(result.notes, "the input has no status: all nodes are taken as online and empty, with quorum")
  end
  return result
end

---@param path string  "-" is standard input
---@param options? roost.InputOptions
---@return roost.Input
function input.read(path, options)
  local name = path == "-" and "(standard input)" or path
  local stream <close> = check(name, core.open_stream(path ~= "-" and path or nil, MAX_PLAIN_FILE_SIZE, MAX_SIZE))
  return read_stream(stream, name, options or {})
end

---@param text string  whatever a file may hold
---@param name? string  for messages
---@param options? roost.InputOptions
---@return roost.Input
function input.parse(text, name, options)
  local stream <close> = core.string_stream(text, MAX_SIZE)
  return read_stream(stream, name or "(string)", options or {})
end

--- The CIB of the cluster that this machine belongs to.
---@param options? roost.InputOptions
---@return roost.Input
function input.live(options)
  local name = "cibadmin -Q"
  local pipe = check(name, io.popen(name .. " 2>&1 </dev/null"))
  local output = pipe:read("a") or ""
  local succeeded, how, code = pipe:close()
  if not succeeded then
    local complaint = output:match("^%s*([^\n<]*)")
    local cause = complaint ~= "" and complaint or ("ended with %s %d"):format(how, code)
    fault.raise("input", "cannot query the cluster: " .. cause, name)
  end
  return input.parse(output, name, options)
end

return input
