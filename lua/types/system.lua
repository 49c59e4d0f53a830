---@meta roost.cli.system

--- The calls to the operating system that only the command needs. The module is private, and only the command has it.
local system = {}

---@param file file*
---@return boolean
function system.isatty(file) end

---@param file file*
---@return integer? columns  nothing if the file is no terminal
function system.terminal_width(file) end

---@return integer
function system.cpu_count() end

---@class roost.FileStatus
---@field kind "file"|"directory"|"other"
---@field identity string  equal for two paths to one file

---@param path string
---@return roost.FileStatus?, string? reason
function system.stat(path) end

--- Writes a file whole, or leaves it as it was. One that exists keeps its mode and owner.
---@param path string
---@param text string
---@param is_private? boolean  if it is new, only its owner may read it
---@return true?, string? reason
function system.write_file(path, text, is_private) end

--- Calls `work` in a copy of this process, which ends when it returns. What it writes and flushes can be read from the
--- file that the caller gets, and closing that file ends the copy.
---@param work fun(file: file*)
---@return file*?, string? reason
function system.fork(work) end

--- Gives 1, 2, 3 and so on, each number only once among this process and its later copies.
---@return fun(): integer
function system.counter() end

--- Whether the other end has written something, or has closed.
---@param file file*
---@return boolean
function system.has_input(file) end

--- The C library's getopt_long.
---@param words string[]  the first is skipped
---@param options roost.Option[]
---@param stop_at_operand? boolean
---@return roost.Given[]? given  options and operands (which have no name), in order
---@return string refused  if nothing is given, the option at fault
function system.getopt(words, options, stop_at_operand) end

return system
